//! The points, bones and clippers that actions refer to. Their names ignore case.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::keys::{self, Constraint, ObjectClass};
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::skeleton::{Node, Skeleton};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const PINNED_GROUP: i32 = 0;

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
    keys::OBJECT_NAME.get(block).to_ascii_lowercase()
}

impl<'a> Objects<'a> {
    pub fn read(context: &'a Context<'_>, skeleton: &'a Skeleton) -> Result<Self> {
        let (mut objects, nodes) = (Self::default(), skeleton.by_folded_name());
        let node_named = |name: Option<&str>| {
            let name = name.filter(|name| !name.is_empty())?;
            nodes.get(&name.to_ascii_lowercase()).copied()
        };
        for block in keys::OBJECT.all(context.settings()) {
            let in_object = |error: Diagnostic| {
                error
                    .about(format_args!("object `{}`", keys::OBJECT_NAME.key.get(block).unwrap_or_default()))
                    .at(block.at)
            };
            let node = node_named(keys::NODE.get(block));
            match keys::OBJECT_CLASS.given(block).map_err(in_object)? {
                Some(ObjectClass::Point) => {
                    let local = keys::LOCAL_POSITION.get(block).into();
                    objects.points.push(Point { block, number: 0, group: keys::GROUP.get(block), node, local });
                }
                Some(ObjectClass::Bone) => {
                    let controlled = node_named(keys::CONTROLLED_NODE.get(keys::CONTROL.get(block)));
                    let bone = Bone::read(block, controlled).map_err(in_object)?;
                    objects.bones.entry(folded_name(block)).or_insert(bone);
                }
                Some(ObjectClass::Clipper) => {
                    let is_cylinder = keys::IS_CYLINDER.get(block).map_err(in_object)?;
                    objects.clippers.entry(folded_name(block)).or_insert(Clipper { block, is_cylinder, node });
                }
                None => context.warn(in_object(Diagnostic::warning("it has no `class:t`, so it is left out"))),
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
        let first = self.point(keys::FIRST_POINT.get(bone.block)?)?;
        let second = self.point(keys::SECOND_POINT.get(bone.block)?)?;
        Some(if second.is_pinned() { [second, first] } else { [first, second] })
    }
}

impl<'a> Bone<'a> {
    fn read(block: &'a Block, node: Option<&'a Node>) -> Result<Self> {
        let constraint =
            keys::CONSTRAINT_TYPE.get(keys::CONSTRAINT.get(block)).map_err(|error| error.about("`constrAction{}`"))?;
        let name =
            keys::CONTROLLED_NODE.required(keys::CONTROL.get(block)).map_err(|error| error.about("`ctrlAction{}`"))?;
        let Some(node) = node else { bail!("the skeleton has no node `{name}`") };
        ensure!(keys::SPRING_AXIS.get(keys::SPRING.get(block)) != [0.0; 3], "its `localAxis` is zero");
        Ok(Self { block, constraint, node })
    }
}
