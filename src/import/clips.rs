//! Clips as a file has them, and their sampling at the game's frames.

use std::collections::BTreeSet;

use glam::{DQuat, DVec4};
use rustc_hash::FxHashMap;

use super::limits;
use super::scene::Scene;
use super::warnings::subject;
use crate::diagnostic::{Result, ensure};
use crate::formats::a2d::{self, SampledNode};

pub const FRAMES_PER_SECOND: f64 = a2d::TICKS_PER_SECOND as f64 / a2d::TICKS_PER_FRAME as f64;

pub struct Clip {
    pub name: String,
    /// Its index in the file.
    pub number: usize,
    pub seconds: f64,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent before it, its own, and the tangent after it.
    CubicSpline,
}

pub struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, and in order.
    pub times: Vec<f32>,
    /// A vector leaves `w` at 0.
    pub values: Vec<DVec4>,
}

/// The number of frames from time 0 to the first that reaches the end.
pub fn frame_count(seconds: f64) -> Result<usize> {
    ensure!(seconds <= limits::CLIP_SECONDS as f64, "it lasts {seconds:.0} seconds, and the limit is one hour");
    // A time in a file has single precision, and so may lie just past the frame that it means.
    let last = (seconds * (1.0 - f64::from(f32::EPSILON)) * FRAMES_PER_SECOND).ceil();
    Ok(last as usize + 1)
}

pub fn check_sample_count(nodes: usize, frames: usize) -> Result<()> {
    limits::check(nodes * frames, limits::CLIP_SAMPLES, "samples, which is its nodes times its frames")
}

pub fn time_of(frame: usize) -> f64 {
    frame as f64 / FRAMES_PER_SECOND
}

/// A quaternion of any length as a rotation.
pub fn rotation(value: DVec4) -> DQuat {
    DQuat::from_vec4(value.normalize_or(DVec4::W))
}

impl Channel {
    fn key(&self, number: usize) -> DVec4 {
        if self.interpolation == Interpolation::CubicSpline { self.values[3 * number + 1] } else { self.values[number] }
    }

    fn at(&self, time: f32) -> DVec4 {
        let next = self.times.partition_point(|&key_time| key_time <= time);
        let previous = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.key(previous);
        }
        let (from, to) = (self.key(previous), self.key(next));
        let span = f64::from(self.times[next]) - f64::from(self.times[previous]);
        let share = (f64::from(time) - f64::from(self.times[previous])) / span;
        match self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if self.property == Property::Rotation => {
                rotation(from).slerp(rotation(to), share).into()
            }
            Interpolation::Linear => from.lerp(to, share),
            Interpolation::CubicSpline => {
                let leaving = from + self.values[3 * previous + 2] * span / 3.0;
                let arriving = to - self.values[3 * next] * span / 3.0;
                let middle = leaving.lerp(arriving, share);
                let first_half = from.lerp(leaving, share).lerp(middle, share);
                let second_half = middle.lerp(arriving.lerp(to, share), share);
                first_half.lerp(second_half, share)
            }
        }
    }
}

/// The game blends clips node by node, so each clip has all the nodes that any of them moves.
pub fn moved_nodes(scene: &Scene) -> BTreeSet<usize> {
    scene.clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.node).collect()
}

impl Clip {
    pub fn subject(&self) -> String {
        subject("clip", &self.name, self.number)
    }

    /// The `.a2d` file. `names` has the written name of every node of the scene.
    pub fn to_a2d(&self, scene: &Scene, moved: &BTreeSet<usize>, names: &[String]) -> Result<Vec<u8>> {
        let frames = frame_count(self.seconds)?;
        check_sample_count(moved.len(), frames)?;
        let channels: FxHashMap<_, _> = self.channels.iter().map(|each| ((each.node, each.property), each)).collect();
        let mut nodes = Vec::new();
        for &node in moved {
            let samples = |property: Property, rest: DVec4| {
                let Some(channel) = channels.get(&(node, property)) else { return vec![rest] };
                let values: Vec<DVec4> = (0..frames).map(|frame| channel.at(time_of(frame) as f32)).collect();
                let is_constant = values.iter().all(|value| value.as_vec4() == values[0].as_vec4());
                if is_constant { vec![values[0]] } else { values }
            };
            let vectors = |values: Vec<DVec4>| values.into_iter().map(|value| value.truncate().as_vec3()).collect();
            let rest = scene.nodes[node].rest;
            let rotations = samples(Property::Rotation, rest.rotation.into());
            let sampled = SampledNode {
                name: names[node].clone(),
                positions: vectors(samples(Property::Translation, rest.translation.extend(0.0))),
                rotations: rotations.into_iter().map(|value| rotation(value).as_quat()).collect(),
                scales: vectors(samples(Property::Scale, rest.scale.extend(0.0))),
            };
            let mut all_vectors = sampled.positions.iter().chain(&sampled.scales);
            ensure!(all_vectors.all(|vector| (*vector * 2.0).is_finite()), "it has a number that is not finite");
            nodes.push(sampled);
        }
        // A project may drop the labels that lie past the last key, so one track must reach the end.
        let is_still = |node: &SampledNode| node.positions.len().max(node.rotations.len()).max(node.scales.len()) == 1;
        if nodes.iter().all(is_still)
            && let Some(first) = nodes.first_mut()
        {
            first.positions = first.positions.repeat(frames);
        }
        Ok(a2d::write_sampled(&nodes, frames - 1))
    }
}
