//! `ragdoll:b=yes`: scripts for the nodes of a skeleton, written from rules.

use super::{BodyNumbers, NAME, keys, put_tagged};
use crate::blk::{self, Block, Precedence};
use crate::bytes::Put;
use crate::classes::Context;
use crate::classes::keys::Defaulted;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Node, Scene};
use crate::formats::resource::PutResource;
use crate::text;

/// The `ragdoll{}` blocks of the asset and of the project.
pub struct Rules<'a> {
    asset: &'a Block,
    project: &'a Block,
}

impl<'a> Rules<'a> {
    pub fn new(context: &'a Context<'_>) -> Self {
        let project = context.project_block(&["assets", "build", NAME, keys::PROJECT_RAGDOLL.name]);
        Self { asset: keys::RAGDOLL.get(context.settings()), project }
    }

    fn rule_for(&self, name: &str) -> Option<&'a Block> {
        let by_name = |rules: &'a Block| {
            let mut tails = keys::BY_ENDING.get(rules).blocks.iter();
            keys::BY_NAME.get(rules).block(name).or_else(|| tails.find(|rule| ends_with(name, &rule.name)))
        };
        let both = [self.asset, self.project];
        both.into_iter()
            .find_map(by_name)
            .or_else(|| both.into_iter().find_map(|rules| keys::FOR_OTHER_NODES.find(rules)))
    }

    pub fn write_scripts(&self, scene: &Scene, scripts: &mut [Option<Block>]) {
        // As in daBuild, only a body that a rule applies to can be the default other end of a joint.
        let mut is_body = vec![false; scripts.len()];
        for (index, node) in scene.nodes.iter().enumerate() {
            let Some(mut script) = self.rule_for(&node.name).cloned() else { continue };
            blk::merge(&mut script, scripts[index].as_ref().unwrap_or(Block::empty()), Precedence::Source);
            self.add_defaults(&mut script);
            is_body[index] = keys::IS_BODY.get(&script);
            place_joint(&mut script, node, scene, &is_body);
            scripts[index] = Some(script);
        }
    }

    fn add_defaults(&self, script: &mut Block) {
        for Defaulted { key, .. } in [keys::IS_BODY, keys::IS_HELPER] {
            script.set(key.name, key.get(script).unwrap_or(true));
        }
        script.set(keys::DENSITY.name, keys::DENSITY.get(script).unwrap_or(keys::DEFAULT_DENSITY.get(self.project)));
        for (key, default) in [(keys::MASS_TYPE.key, keys::DEFAULT_MASS_TYPE), (keys::SHAPE.key, keys::DEFAULT_SHAPE)] {
            if key.get(script).is_none() {
                script.set(key.name, default.get(self.project));
            }
        }
    }

    /// Appends the twist controllers, and the pairs of bodies that do not collide.
    pub fn put_controllers(&self, context: &Context<'_>, data: &mut Vec<u8>, numbers: &BodyNumbers<'_>) -> Result<()> {
        for twist in keys::TWIST.all(self.project) {
            put_tagged(data, b"Nt1c", |data| {
                data.put_str(keys::FIRST_NODE.get(twist));
                data.put_str(keys::SECOND_NODE.get(twist));
                data.put_f32(keys::TWIST_ANGLE.get(twist).to_radians());
                for (node, _) in keys::TWISTED_NODE.all(twist) {
                    data.put_str(node);
                }
            })?;
        }
        let mut pairs = Vec::new();
        let list = keys::NO_COLLISION.find(self.asset).unwrap_or(keys::NO_COLLISION.get(self.project));
        for pair in keys::PAIR.all(list) {
            let first = keys::FIRST_BODY.get(pair);
            let second = keys::SECOND_BODY.get(pair);
            match (numbers.get(first), numbers.get(second)) {
                (Some(&first), Some(&second)) if first != second => pairs.extend([first, second]),
                _ => context.warn(
                    Diagnostic::warning(format!(
                        "`{first}` and `{second}` are not two bodies, so the pair is left out"
                    ))
                    .at(pair.at),
                ),
            }
        }
        if pairs.is_empty() {
            return Ok(());
        }
        put_tagged(data, b"NCol", |data| pairs.into_iter().for_each(|number| data.put_u32(number)))
    }
}

fn ends_with(name: &str, end: &str) -> bool {
    text::strip_suffix_folded(name, end).is_some()
}

/// Puts the joint at its node and ties it to the nearest body above, or drops it if there is none.
fn place_joint(script: &mut Block, node: &Node, scene: &Scene, is_body: &[bool]) {
    let Some(joint) = script.blocks.iter_mut().find(|block| block.name == keys::JOINT.name) else { return };
    let is_passed_over = |name: &str| keys::PASSED_OVER.get(joint).is_some_and(|end| ends_with(name, end));
    let mut ancestors = std::iter::successors(node.parent, |&index| scene.nodes[index].parent);
    let Some(above) = ancestors.find(|&index| is_body[index] && !is_passed_over(&scene.nodes[index].name)) else {
        return script.remove_blocks(keys::JOINT.name);
    };
    if keys::OTHER_BODY.get(joint).is_none() {
        joint.set(keys::OTHER_BODY.name, scene.nodes[above].name.as_str());
    }
    joint.set(keys::PLACE.name, node.world.to_cols_array());
}
