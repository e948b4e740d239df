//! The treemap of a build: packages, their packs, and the assets in each.

use std::cmp::Reverse;

use super::markup::{Html, element, labelled};
use super::treemap::{self, Rect};
use crate::build::{PackOutcome, TargetOutcome};
use crate::text::{byte_size, counted};

/// About the map's size in pixels. Places are given in percent, so it scales with the page.
const CANVAS: Rect = Rect { x: 0.0, y: 0.0, width: 1200.0, height: 600.0 };
const TITLE_HEIGHT: f64 = 20.0;
const MARGIN: f64 = 3.0;
/// Smaller tiles could not be pointed at, and so are merged. This also bounds the size of the page.
const LEAST_AREA: f64 = 150.0;
/// Spreads the colours of neighbouring packs round the circle.
const GOLDEN_ANGLE: usize = 137;

struct Node {
    kind: &'static str,
    name: String,
    size: u64,
    hue: usize,
    children: Vec<Node>,
}

pub fn map(target: &TargetOutcome) -> Html {
    let mut hues = (0..).map(|index| (210 + index * GOLDEN_ANGLE) % 360);
    let mut package = |packs: &[PackOutcome]| {
        let children: Vec<_> = packs.iter().zip(&mut hues).map(|(pack, hue)| pack_node(pack, hue)).collect();
        let name = packs[0].package.as_deref().unwrap_or("root package").to_owned();
        Node { kind: "package", name, size: children.iter().map(|pack| pack.size).sum(), hue: 0, children }
    };
    let packages = target.packs.chunk_by(|left, right| left.package == right.package).map(&mut package).collect();
    element("div", &[("class", "map")], [draw_all(packages, CANVAS, "")])
}

fn pack_node(pack: &PackOutcome, hue: usize) -> Node {
    let assets = pack.assets.iter().map(|asset| {
        let size = asset.size.or(asset.previous_size).unwrap_or(0);
        Node { kind: "asset", name: asset.name.to_string(), size, hue, children: Vec::new() }
    });
    Node { kind: "pack", name: pack.name.to_string(), size: pack.size.unwrap_or(0), hue, children: assets.collect() }
}

fn draw_all(mut nodes: Vec<Node>, room: Rect, path: &str) -> Html {
    nodes.retain(|node| node.size > 0);
    nodes.sort_by_key(|node| Reverse(node.size));
    let area_per_byte = room.width * room.height / nodes.iter().map(|node| node.size).sum::<u64>() as f64;
    let shown = nodes.partition_point(|node| node.size as f64 * area_per_byte >= LEAST_AREA);
    if nodes.len() > shown + 1 {
        let (small, kind, hue) = (&nodes[shown..], nodes[shown].kind, nodes[shown].hue);
        let (name, size) = (counted(small.len(), &format!("smaller {kind}")), small.iter().map(|node| node.size).sum());
        nodes.splice(shown.., [Node { kind, name, size, hue, children: Vec::new() }]);
        nodes.sort_by_key(|node| Reverse(node.size));
    }
    let tiles = treemap::divide(room, &nodes.iter().map(|node| node.size).collect::<Vec<_>>());
    nodes.into_iter().zip(tiles).map(|(node, tile)| draw(node, tile, path)).collect()
}

fn draw(node: Node, tile: Rect, path: &str) -> Html {
    let [left, width] = [tile.x, tile.width].map(|length| 100.0 * length / CANVAS.width);
    let [top, height] = [tile.y, tile.height].map(|length| 100.0 * length / CANVAS.height);
    let style = format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%;--hue:{}", node.hue);
    let (path, size) = (format!("{path}{}", node.name), byte_size(node.size));
    let has_title = tile.width > 2.0 * TITLE_HEIGHT
        && tile.height > if node.children.is_empty() { 1.0 } else { 2.0 } * TITLE_HEIGHT;
    let title = has_title.then(|| [labelled("b", "", &node.name), labelled("span", "", format_args!(" {size}"))]);
    let own = element(
        "div",
        &[("class", node.kind), ("style", &style), ("title", &format!("{path}: {size}"))],
        title.into_iter().flatten(),
    );
    let above = if has_title { TITLE_HEIGHT } else { MARGIN };
    let (width, height) = (tile.width - 2.0 * MARGIN, tile.height - above - MARGIN);
    let inside = Rect { x: tile.x + MARGIN, y: tile.y + above, width, height };
    let children = (width > MARGIN && height > MARGIN).then(|| draw_all(node.children, inside, &format!("{path} / ")));
    [own].into_iter().chain(children).collect()
}
