//! Samples the animation stacks that move nodes.

use std::collections::BTreeSet;

use glam::DVec4;

use super::{Places, pose};
use crate::diagnostic::{Result, ensure};
use crate::import::clips::{self, Channel, Clip, Interpolation, Property};
use crate::import::input::Input;
use crate::import::scene::Pose;
use crate::import::warnings::{self, subject};

/// Exporters key every node, and round its rest values as they do so. Less than this is no movement.
const STILL: f64 = 1e-5;

pub fn read(source: &ufbx::Scene, input: &Input<'_>, places: &Places) -> Result<Vec<Clip>> {
    let mut clips = Vec::new();
    for (number, stack) in source.anim_stacks.iter().enumerate() {
        let name = stack.element.name.to_string();
        let subject = subject("clip", &name, number);
        let nodes = affected_nodes(source, stack);
        if nodes.is_empty() {
            continue;
        }
        if !input.keeps_clips {
            input.warnings.add(warnings::CLIPS, subject);
            continue;
        }
        let seconds = (stack.time_end - stack.time_begin).max(0.0);
        let channels = sample(source, stack, seconds, &nodes, places).map_err(|error| error.about(&subject))?;
        if !channels.is_empty() {
            clips.push(Clip { name, number, seconds, channels });
        }
    }
    Ok(clips)
}

/// The nodes that have curves, and those below them, whose transforms may make up for a scale that they do not inherit.
fn affected_nodes(source: &ufbx::Scene, stack: &ufbx::AnimStack) -> BTreeSet<usize> {
    let elements = stack.layers.iter().flat_map(|layer| layer.anim_props.iter()).map(|property| &property.element);
    let animated = elements.filter(|element| element.type_ == ufbx::ElementType::Node);
    let mut pending: Vec<usize> = animated.map(|element| element.typed_id as usize).collect();
    let mut nodes = BTreeSet::new();
    while let Some(node) = pending.pop() {
        if nodes.insert(node) {
            pending.extend(source.nodes[node].children.iter().map(|child| child.element.typed_id as usize));
        }
    }
    nodes
}

fn sample(
    source: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    seconds: f64,
    nodes: &BTreeSet<usize>,
    places: &Places,
) -> Result<Vec<Channel>> {
    let frames = clips::frame_count(seconds)?;
    let times: Vec<f32> = (0..frames).map(|frame| clips::time_of(frame) as f32).collect();
    let mut channels = Vec::new();
    let mut moved_count = 0;
    for node in nodes.iter().map(|&number| &source.nodes[number]) {
        let Some(&place) = places.get(&node.element.typed_id) else { continue };
        let pose_at = |frame| {
            let time = stack.time_begin + clips::time_of(frame).min(seconds);
            pose(ufbx::evaluate_transform(&stack.anim, node, time))
        };
        let poses: Vec<Pose> = (0..frames).map(pose_at).collect();
        let count_before = channels.len();
        for property in [Property::Translation, Property::Rotation, Property::Scale] {
            let values: Vec<DVec4> = poses.iter().map(|&pose| part_of(pose, property)).collect();
            ensure!(values.iter().all(|value| value.is_finite()), "a key has a number that is not finite");
            let rest = part_of(pose(node.local_transform), property);
            if !values.iter().all(|&value| is_same(value, rest, property)) {
                let interpolation = Interpolation::Linear;
                channels.push(Channel { node: place, property, interpolation, times: times.clone(), values });
            }
        }
        if channels.len() > count_before {
            moved_count += 1;
            clips::check_sample_count(moved_count, frames)?;
        }
    }
    Ok(channels)
}

fn part_of(pose: Pose, property: Property) -> DVec4 {
    match property {
        Property::Translation => pose.translation.extend(0.0),
        Property::Rotation => pose.rotation.into(),
        Property::Scale => pose.scale.extend(0.0),
    }
}

fn is_same(value: DVec4, rest: DVec4, property: Property) -> bool {
    let tolerance = STILL * rest.length().max(STILL.sqrt());
    value.distance(rest) <= tolerance || (property == Property::Rotation && value.distance(-rest) <= tolerance)
}
