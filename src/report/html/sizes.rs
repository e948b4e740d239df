//! The treemap of a build: packages, their packs, and the assets in each, as far as each tile can hold its name.

use std::cmp::Reverse;

use super::markup::{Html, element, labelled, text};
use super::packs::{self, Package};
use super::treemap::{self, Rect};
use crate::build::{PackOutcome, TargetOutcome};
use crate::text::{byte_size, counted};

/// The map's size at full width, in pixels. Places and letters scale with the page, so what fits here always does.
const CANVAS: Rect = Rect { x: 0.0, y: 0.0, width: 1200.0, height: 700.0 };
/// Those of the style sheet's font, in which all letters are equally wide.
const LETTER_WIDTH: f64 = 6.8;
const LINE_HEIGHT: f64 = 14.0;
/// A tile's border and padding, on each side.
const MARGIN: f64 = 3.0;
/// A name that is broken into shorter lines cannot be read.
const SHORTEST_LINE: usize = 7;
const MOST_MEMBERS: usize = 200;
/// Spreads the colours of neighbouring packs round the circle.
const GOLDEN_ANGLE: usize = 137;

#[derive(Clone)]
struct Node {
    kind: &'static str,
    name: String,
    size: u64,
    hue: usize,
    /// The id of the part of the page that lists it.
    target: String,
    children: Vec<Node>,
    /// Of a tile that stands for several: the name and size of each, the largest first.
    members: Vec<String>,
}

pub fn map(number: usize, target: &TargetOutcome) -> Html {
    let packages = packs::packages(target).iter().map(|package| package_node(number, package)).collect();
    let tiles = lay_out(packages, CANVAS, &format!("packs-{number}"));
    element("div", &[("class", "map")], tiles.into_iter().map(|(node, tile)| draw(node, tile, "")))
}

fn hue(position: usize) -> usize {
    (210 + position * GOLDEN_ANGLE) % 360
}

fn package_node(number: usize, package: &Package<'_>) -> Node {
    Node {
        kind: "package",
        name: packs::package_name(package).to_owned(),
        size: packs::package_size(package),
        hue: hue(package[0].0),
        target: packs::package_id(number, package[0].0),
        children: package.iter().map(|&(position, pack)| pack_node(number, position, pack)).collect(),
        members: Vec::new(),
    }
}

fn pack_node(number: usize, position: usize, pack: &PackOutcome) -> Node {
    let node = |kind, name: &str, size: Option<u64>| Node {
        kind,
        name: name.to_owned(),
        size: size.unwrap_or(0),
        hue: hue(position),
        target: packs::pack_id(number, position),
        children: Vec::new(),
        members: Vec::new(),
    };
    let assets = pack.assets.iter().map(|asset| node("asset", &asset.name, asset.size.or(asset.previous_size)));
    Node { children: assets.collect(), ..node("pack", &pack.name, pack.size) }
}

fn letters_per_line(width: f64) -> usize {
    ((width - 2.0 * MARGIN) / LETTER_WIDTH) as usize
}

/// Letters outside ASCII may be twice as wide.
fn letter_count(text: &str) -> usize {
    text.chars().map(|letter| if letter.is_ascii() { 1 } else { 2 }).sum()
}

impl Node {
    /// As many as there is room for below the label, in columns.
    fn member_list(&self, tile: Rect) -> Option<Html> {
        let rows = ((tile.height - self.label_height(tile.width)?) / LINE_HEIGHT) as usize;
        let column_width = self.members.iter().map(|member| letter_count(member)).max()? + 2;
        let count = rows * (letters_per_line(tile.width) / column_width);
        let members = self.members.iter().take(count).map(|member| labelled("i", "", member));
        (count > 0).then(|| element("div", &[("style", &format!("--column:{column_width}ch"))], members))
    }

    /// The height of its name and size in a tile of this width. `None` if that is too narrow.
    fn label_height(&self, width: f64) -> Option<f64> {
        let per_line = letters_per_line(width);
        let name = letter_count(&self.name);
        let size = byte_size(self.size).len();
        if per_line < size.max(name.min(SHORTEST_LINE)) {
            return None;
        }
        let lines = if name + 1 + size <= per_line { 1 } else { name.div_ceil(per_line) + 1 };
        Some(lines as f64 * LINE_HEIGHT + 2.0 * MARGIN)
    }

    fn fits(&self, tile: Rect) -> bool {
        self.label_height(tile.width).is_some_and(|height| height <= tile.height)
    }
}

/// The largest nodes, and one tile for the rest that leads to `target`: as many as can all show their names.
fn lay_out(mut nodes: Vec<Node>, room: Rect, target: &str) -> Vec<(Node, Rect)> {
    nodes.retain(|node| node.size > 0);
    nodes.sort_by_key(|node| Reverse(node.size));
    let area_per_byte = room.width * room.height / nodes.iter().map(|node| node.size).sum::<u64>() as f64;
    let least_area = (SHORTEST_LINE as f64 * LETTER_WIDTH) * 2.0 * LINE_HEIGHT;
    let most = nodes.partition_point(|node| node.size as f64 * area_per_byte >= least_area);
    for count in (1..=most).rev() {
        let rest = merged(&nodes[count..], target);
        let sizes: Vec<u64> = nodes[..count].iter().chain(&rest).map(|node| node.size).collect();
        let tiles = treemap::divide(room, &sizes);
        // However few of the others join it, a sliver cannot hold a name. It has one when it is pointed at.
        let is_sliver = |tile: &Rect| tile.width * tile.height < room.width * room.height / 20.0 && count <= 2;
        let rest_fits = rest.iter().zip(&tiles[count..]).all(|(node, tile)| node.fits(*tile) || is_sliver(tile));
        if rest_fits && nodes[..count].iter().zip(&tiles).all(|(node, tile)| node.fits(*tile)) {
            nodes.truncate(count);
            return nodes.into_iter().chain(rest).zip(tiles).collect();
        }
    }
    merged(&nodes, target).map(|node| (node, room)).into_iter().collect()
}

fn merged(nodes: &[Node], target: &str) -> Option<Node> {
    let [first, _, ..] = nodes else { return nodes.first().cloned() };
    Some(Node {
        kind: first.kind,
        name: counted(nodes.len(), first.kind),
        size: nodes.iter().map(|node| node.size).sum(),
        hue: first.hue,
        target: target.to_owned(),
        children: Vec::new(),
        members: nodes
            .iter()
            .take(MOST_MEMBERS)
            .map(|node| format!("{} {}", node.name, byte_size(node.size)))
            .collect(),
    })
}

fn draw(mut node: Node, tile: Rect, path: &str) -> Html {
    let [left, width] = [tile.x, tile.width].map(|length| 100.0 * length / CANVAS.width);
    let [top, height] = [tile.y, tile.height].map(|length| 100.0 * length / CANVAS.height);
    let style = format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%;--hue:{}", node.hue);
    let path = format!("{path}{}", node.name);
    let size = byte_size(node.size);
    let label = [labelled("b", "", &node.name), text(" "), labelled("span", "", &size)];
    let attributes = [
        ("class", node.kind),
        ("href", &format!("#{}", node.target)),
        ("style", &style),
        ("title", &format!("{path}: {size}")),
    ];
    let own = element("a", &attributes, label.into_iter().filter(|_| node.fits(tile)).chain(node.member_list(tile)));

    let above = node.label_height(tile.width).unwrap_or(tile.height);
    let inside = Rect {
        x: tile.x + MARGIN,
        y: tile.y + above,
        width: tile.width - 2.0 * MARGIN,
        height: tile.height - above - MARGIN,
    };
    if inside.width <= 0.0 || inside.height <= 0.0 {
        return own;
    }
    let mut children = lay_out(std::mem::take(&mut node.children), inside, &node.target);
    if matches!(&children[..], [(only, tile)] if !only.fits(*tile) || (!only.members.is_empty() && only.member_list(*tile).is_none()))
    {
        children.clear();
    }
    [own]
        .into_iter()
        .chain(children.into_iter().map(|(child, tile)| draw(child, tile, &format!("{path} / "))))
        .collect()
}
