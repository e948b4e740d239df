//! `ragdoll:b=yes`: scripts for the nodes of a skeleton, written from rules.

use super::{BodyNumbers, NAME, put_tagged};
use crate::blk::{self, Block, Precedence};
use crate::bytes::Put;
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::{Node, Scene};
use crate::formats::resource::PutResource;
use crate::text;

const DEFAULT_DENSITY: f32 = 950.0;

/// The `ragdoll{}` blocks of the asset and of the project.
pub struct Rules<'a> {
    asset: &'a Block,
    project: &'a Block,
}

impl<'a> Rules<'a> {
    pub fn new(context: &'a Context<'_>) -> Self {
        let project = context.project_block(&["assets", "build", NAME, "ragdoll"]);
        Self { asset: context.settings().child("ragdoll"), project }
    }

    fn rule_for(&self, name: &str) -> Option<&'a Block> {
        let by_name = |rules: &'a Block| {
            let mut tails = rules.child("name_tail").blocks.iter();
            rules.child("name_full").block(name).or_else(|| tails.find(|rule| ends_with(name, &rule.name)))
        };
        let both = [self.asset, self.project];
        both.into_iter().find_map(by_name).or_else(|| both.into_iter().find_map(|rules| rules.block("def_helper")))
    }

    pub fn write_scripts(&self, scene: &Scene, scripts: &mut [Option<Block>]) {
        // As in daBuild, only a body that a rule applies to can be the default other end of a joint.
        let mut is_body = vec![false; scripts.len()];
        for (index, node) in scene.nodes.iter().enumerate() {
            let Some(mut script) = self.rule_for(&node.name).cloned() else { continue };
            blk::merge(&mut script, scripts[index].as_ref().unwrap_or(Block::empty()), Precedence::Source);
            self.add_defaults(&mut script);
            is_body[index] = script.bool(NAME) == Some(true);
            place_joint(&mut script, node, scene, &is_body);
            scripts[index] = Some(script);
        }
    }

    fn add_defaults(&self, script: &mut Block) {
        for key in [NAME, "animated_node"] {
            script.set(key, script.bool(key).unwrap_or(true));
        }
        script.set("density", script.real("density").or(self.project.real("def_density")).unwrap_or(DEFAULT_DENSITY));
        for (key, default) in [("massType", "def_massType"), ("collType", "def_collType")] {
            if script.str(key).is_none() {
                script.set(key, self.project.str(default).unwrap_or("none"));
            }
        }
    }

    /// Appends the twist controllers, and the pairs of bodies that do not collide.
    pub fn put_controllers(&self, context: &Context<'_>, data: &mut Vec<u8>, numbers: &BodyNumbers<'_>) -> Result<()> {
        for twist in self.project.blocks_named("twist_ctrl") {
            put_tagged(data, b"Nt1c", |data| {
                ["node0", "node1"].into_iter().for_each(|key| data.put_str(twist.str(key).unwrap_or_default()));
                data.put_f32(twist.real("angDiff").unwrap_or(0.0).to_radians());
                twist.strings("twistNode").for_each(|node| data.put_str(node));
            })?;
        }
        let mut pairs = Vec::new();
        for pair in self.asset.block("no_collision").unwrap_or(self.project.child("no_collision")).blocks_named("pair")
        {
            let [first, second] = ["body0", "body1"].map(|key| pair.str(key).unwrap_or_default());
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
    let Some(joint) = script.blocks.iter_mut().find(|block| block.name == "joint") else { return };
    let is_passed_over = |name: &str| joint.str("exclParent").is_some_and(|end| ends_with(name, end));
    let mut ancestors = std::iter::successors(node.parent, |&index| scene.nodes[index].parent);
    let Some(above) = ancestors.find(|&index| is_body[index] && !is_passed_over(&scene.nodes[index].name)) else {
        return script.remove_blocks("joint");
    };
    if joint.str("body").is_none() {
        joint.set("body", scene.nodes[above].name.as_str());
    }
    joint.set("tm", node.world.to_cols_array());
}
