//! The points, bones and clippers that actions refer to. Their names ignore case.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::resource::{keyword, required_text};
use crate::classes::dagor::skeleton::{Node, Skeleton};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const PINNED_GROUP: i32 = 0;
pub const MOVING_GROUP: i32 = 1;

pub struct Point<'a> {
    pub block: &'a Block,
    pub number: u32,
    pub group: i32,
    pub node: Option<&'a Node>,
    pub local: Vec3,
}

impl Point<'_> {
    pub fn is_pinned(&self) -> bool {
        self.group == PINNED_GROUP
    }

    /// Where it is in the bind pose.
    pub fn position(&self) -> Vec3 {
        self.node.map_or(self.local, |node| node.world.transform_point3(self.local))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    Directional,
    Hinge,
    Length,
}

#[derive(Clone, Copy)]
pub struct Bone<'a> {
    pub block: &'a Block,
    pub constraint: Constraint,
    pub node: &'a Node,
}

#[derive(Clone, Copy)]
pub struct Clipper<'a> {
    pub block: &'a Block,
    pub is_cylinder: bool,
    pub node: Option<&'a Node>,
}

/// Each map has the first object of each name, by that name in lower case.
#[derive(Default)]
pub struct Objects<'a> {
    /// In order of their groups.
    pub points: Vec<Point<'a>>,
    point_numbers: FxHashMap<String, usize>,
    bones: FxHashMap<String, Bone<'a>>,
    clippers: FxHashMap<String, Clipper<'a>>,
}

fn folded_name(block: &Block) -> String {
    block.str("name").unwrap_or("Object").to_ascii_lowercase()
}

pub fn vector(block: &Block, key: &str, default: Vec3) -> Vec3 {
    block.point3(key).map_or(default, Vec3::from)
}

impl<'a> Objects<'a> {
    pub fn read(context: &'a Context<'_>, skeleton: &'a Skeleton) -> Result<Self> {
        let (mut objects, nodes) = (Self::default(), skeleton.by_folded_name());
        let node_of = |block: &Block| {
            let name = block.str("node").filter(|name| !name.is_empty())?;
            nodes.get(&name.to_ascii_lowercase()).copied()
        };
        for block in context.settings().blocks_named("obj") {
            let in_object = |error: Diagnostic| {
                error.about(format_args!("object `{}`", block.str("name").unwrap_or_default())).at(block.at)
            };
            match block.str("class").unwrap_or_default() {
                "point" => {
                    let (group, local) =
                        (block.int("groupId").unwrap_or(MOVING_GROUP), vector(block, "localPos", Vec3::ZERO));
                    objects.points.push(Point { block, number: 0, group, node: node_of(block), local });
                }
                "bone" => {
                    let bone = Bone::read(block, node_of(block.child("ctrlAction"))).map_err(in_object)?;
                    objects.bones.entry(folded_name(block)).or_insert(bone);
                }
                "clipper" => {
                    let types = [("spherical", false), ("cylindrical", true)];
                    let is_cylinder =
                        keyword("type", block.str("type").unwrap_or_default(), &types).map_err(in_object)?;
                    objects.clippers.entry(folded_name(block)).or_insert(Clipper {
                        block,
                        is_cylinder,
                        node: node_of(block),
                    });
                }
                class => context.warn(in_object(Diagnostic::warning(format!(
                    "its class `{class}` is not known, so it is left out"
                )))),
            }
        }
        objects.points.sort_by_key(|point| point.group);
        for (number, point) in objects.points.iter_mut().enumerate() {
            point.number = number as u32;
            objects.point_numbers.entry(folded_name(point.block)).or_insert(number);
        }
        Ok(objects)
    }

    pub fn point(&self, name: &str) -> Option<&Point<'a>> {
        self.point_numbers.get(&name.to_ascii_lowercase()).map(|&number| &self.points[number])
    }

    pub fn bone(&self, name: &str) -> Option<&Bone<'a>> {
        self.bones.get(&name.to_ascii_lowercase())
    }

    pub fn clipper(&self, name: &str) -> Option<&Clipper<'a>> {
        self.clippers.get(&name.to_ascii_lowercase())
    }

    /// A bone's two points, exchanged if the second is pinned.
    pub fn ends(&self, bone: &Bone<'_>) -> Option<[&Point<'a>; 2]> {
        let (first, second) = (self.point(bone.block.str("point1")?)?, self.point(bone.block.str("point2")?)?);
        Some(if second.is_pinned() { [second, first] } else { [first, second] })
    }
}

impl<'a> Bone<'a> {
    fn read(block: &'a Block, node: Option<&'a Node>) -> Result<Self> {
        let types =
            [("directional", Constraint::Directional), ("hinge", Constraint::Hinge), ("lenconstr", Constraint::Length)];
        let constraint = keyword("type", block.child("constrAction").str("type").unwrap_or_default(), &types)
            .map_err(|error| error.about("`constrAction{}`"))?;
        let name = required_text(block.child("ctrlAction"), "node").map_err(|error| error.about("`ctrlAction{}`"))?;
        let Some(node) = node else { bail!("the skeleton has no node `{name}`") };
        ensure!(vector(block.child("angSprAction"), "localAxis", Vec3::X) != Vec3::ZERO, "its `localAxis` is zero");
        Ok(Self { block, constraint, node })
    }
}
