//! The parts of a damage model, and the planes that choose among them.

use glam::{Affine3, Vec3};
use rustc_hash::FxHashMap;

use super::keys;
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::dagor::collision_source::{self, SourceNode};
use crate::classes::dagor::geometry::Bounds;
use crate::classes::dagor::numbered_name::NumberedName;
use crate::diagnostic::Result;

pub struct Part {
    pub name: String,
    pub world: Affine3,
    /// In node space. The corners of an empty box take part in the tests below like any others.
    bounds: Bounds,
}

/// The source nodes of a collision asset.
pub struct Parts {
    pub list: Vec<Part>,
    by_name: FxHashMap<String, usize>,
}

impl Parts {
    pub fn read(collision: &Context<'_>) -> Result<Self> {
        let list: Vec<Part> = collision_source::read(collision, &collision_source::keys::SCRIPT)?
            .0
            .into_iter()
            .map(|node| Part::new(node, collision.settings()))
            .collect();
        let by_name = list.iter().enumerate().rev().map(|(index, part)| (part.name.clone(), index)).collect();
        Ok(Self { list, by_name })
    }

    pub fn find(&self, name: &str) -> Option<&Part> {
        self.by_name.get(name).map(|&index| &self.list[index])
    }

    /// The part of that name, or those numbered from 1 up to the first gap.
    fn series(&self, name: &str) -> Result<Vec<&Part>> {
        Ok(match NumberedName::parse(name)? {
            Some(pattern) => (1..).map_while(|number| self.find(&pattern.with_number(number))).collect(),
            None => self.find(name).into_iter().collect(),
        })
    }
}

impl Part {
    fn new(node: SourceNode, collision: &Block) -> Self {
        let bounds = node.as_trunk(collision, Bounds::EMPTY).unwrap_or_else(|| node.mesh.bounds());
        Self { name: node.name, world: node.world, bounds }
    }

    /// The middle of its box along `axis`, plus `side` half-widths.
    fn threshold(&self, axis: Vec3, side: f32) -> f32 {
        // daBuild takes the axis into node space by the inverse matrix, so a scaled node's width is not its true one.
        let local_axis = self.world.inverse().transform_vector3(axis);
        let along = self.bounds.corners().into_iter().map(|corner| corner.dot(local_axis));
        let (least, most) = along.fold((f32::MAX, f32::MIN), |(least, most), at| (least.min(at), most.max(at)));
        axis.dot(self.world.translation) + 0.5 * (least + most) + 0.5 * (most - least) * side
    }
}

/// A plane that a part must reach beyond, or must not.
pub struct Filter {
    axis: Vec3,
    threshold: f32,
    positive: bool,
}

impl Filter {
    /// From `axis1`, `axis2` and so on. A filter none of whose parts exists is left out.
    pub fn read_all(block: &Block, parts: &Parts, default_part: &Part) -> Result<Vec<Self>> {
        let mut filters = Vec::new();
        for number in 1.. {
            let Some((axis, _)) = keys::FILTER_AXIS.with_ending(block, number) else { break };
            let axis = Vec3::from(axis);
            let side =
                keys::FILTER_SIDE.key.with_ending(block, number).map_or(keys::FILTER_SIDE.default, |given| given.0);
            let positive = keys::FILTER_IS_POSITIVE
                .key
                .with_ending(block, number)
                .map_or(keys::FILTER_IS_POSITIVE.default, |given| given.0);
            let key = format!("{}{number}", keys::FILTER_PARTS.stem());
            let mut measured = if block.param(&key).is_some() { Vec::new() } else { vec![default_part] };
            for name in block.strings(&key) {
                measured.extend(parts.series(name)?);
            }
            let thresholds = measured.iter().map(|part| part.threshold(axis, side));
            let threshold = thresholds.reduce(if side > 0.0 { f32::max } else { f32::min });
            filters.extend(threshold.map(|threshold| Self { axis, threshold, positive }));
        }
        Ok(filters)
    }

    pub fn passes(&self, part: &Part) -> bool {
        part.bounds
            .corners()
            .into_iter()
            .any(|corner| part.world.transform_point3(corner).dot(self.axis) > self.threshold)
            == self.positive
    }
}
