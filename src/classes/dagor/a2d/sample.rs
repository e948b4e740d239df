//! Samples curves at even steps and gathers them into clips.

use glam::{Affine3, Mat3, Quat, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::keys;
use crate::blk::Block;
use crate::classes::dagor::geometry::{axis_lengths, orthonormal};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::a2d::clip::{self, Timing};
use crate::formats::a2d::part::Part;
use crate::formats::a2d::{
    Animation, Channel, Curve, Kind, STEPS_PER_FRAME, TICKS_PER_FRAME, TICKS_PER_SECOND, Track, built,
};

/// A minute.
const LONGEST_STEP: i64 = 288_000;
/// Of all tracks together. It is over half an hour of 200 bones at 30 samples a second.
const MAX_SAMPLES: i64 = 1 << 25;
/// One damaged key time can stretch a tiny file to hours. So beyond this many samples, the keys must account for them.
const FREE_SAMPLES: i64 = 1 << 22;
const SAMPLES_PER_KEY: i64 = 1024;
/// What stands for a precision or distance that is not positive.
const LEAST_PRECISION: f32 = 1e-5;
/// The errors of a node's rotation, position and scale add up.
const PARTS_PER_NODE: f32 = 3.0;

pub struct Sampler {
    /// In ticks.
    step: i64,
    timing: Timing,
    position_precision: f32,
    velocity_precision: f32,
    /// How far from a node the precisions must hold.
    shell_distance: f32,
    /// For the nodes that get a new parent: the matrix from the old parent's frame.
    changes_of_parent: FxHashMap<String, Affine3>,
}

impl Sampler {
    /// Cuts constant tracks to their first key, since the length depends on that.
    pub fn new(
        settings: &Block,
        animation: &mut Animation,
        changes_of_parent: FxHashMap<String, Affine3>,
    ) -> Result<Self> {
        let positive = |value: f32| if value > 0.0 { value } else { LEAST_PRECISION };
        let gaps = animation.times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0);
        let step = match keys::SAMPLE_RATE.get(settings).filter(|&rate| rate > 0.0) {
            Some(rate) => i64::from((TICKS_PER_SECOND / rate).round() as i32).max(1),
            None => gaps.fold(LONGEST_STEP, i64::min),
        };
        let mut sampler = Self {
            step,
            timing: Timing { samples: 0, rate: TICKS_PER_SECOND / step as f32 },
            position_precision: positive(keys::POSITION_PRECISION.get(settings)),
            velocity_precision: positive(keys::VELOCITY_PRECISION.get(settings)),
            shell_distance: positive(keys::SHELL_DISTANCE.get(settings)),
            changes_of_parent,
        };
        let mut curves: Vec<&mut Curve> = animation
            .channels
            .iter_mut()
            .flat_map(|channel| &mut channel.tracks)
            .map(|track| &mut track.curve)
            .collect();
        let samples =
            |curves: &[&mut Curve]| (curves.iter().map(|curve| end_of(curve)).max().unwrap_or(0) + step / 2) / step + 1;
        let total = samples(&curves) * curves.len() as i64;
        let keys: usize = curves.iter().map(|curve| curve.keys.len()).sum();
        let limit = (keys as i64 * SAMPLES_PER_KEY).clamp(FREE_SAMPLES, MAX_SAMPLES);
        if total > limit {
            return Err(Diagnostic::error(format!(
                "its tracks need {total} samples, and the limit is {limit} for {keys} keys"
            ))
            .with_help("set a lower `sampleRate`, or split the animation"));
        }
        curves.par_iter_mut().filter(|curve| sampler.is_constant(curve)).for_each(|curve| curve.keys.truncate(1));
        sampler.timing.samples = samples(&curves) as usize;
        Ok(sampler)
    }

    fn is_constant(&self, curve: &Curve) -> bool {
        let is_relative = matches!(curve.kind, Kind::Scale | Kind::Rotation);
        let precision = f64::from(self.position_precision / if is_relative { self.shell_distance } else { 1.0 });
        let half = (self.step / 2).max(1);
        let mut times = (1..=end_of(curve) / half).map(|index| index * half);
        curve.keys.first().is_none_or(|first| times.all(|time| curve.at(time).distance(first.value) <= precision))
    }

    /// The clips, with the one of transforms first, and what each channel finds in them.
    pub fn clips<'a>(&self, channels: &'a [Channel]) -> (Vec<Vec<u8>>, Vec<built::Channel<'a>>) {
        let rotations =
            channels.iter().find(|channel| channel.kind == Kind::Rotation).map(|channel| &channel.tracks[..]);
        let (mut clips, mut built) = (Vec::from_iter(rotations.map(|_| Vec::new())), Vec::new());
        // The rotation, position and scale of each node in the clip of transforms.
        let mut nodes: Vec<[Option<&Track>; 3]> = vec![[None; 3]; rotations.map_or(0, <[Track]>::len)];
        for channel in channels {
            let part = [Kind::Rotation, Kind::Position, Kind::Scale].iter().position(|&kind| kind == channel.kind);
            let mut numbers = vec![None; channel.tracks.len()];
            if let Some((rotations, part)) = rotations.zip(part) {
                for (number, index) in partners(rotations, &channel.tracks) {
                    (nodes[number][part], numbers[index]) = (Some(&channel.tracks[index]), Some(number));
                }
            } else {
                numbers = (0..numbers.len()).map(Some).collect();
                let parts: Vec<Part> = channel.tracks.par_iter().map(|track| self.vector(track)).collect();
                clips.push(clip::of_vectors(&parts, self.timing));
            }
            let clip = rotations.zip(part).map_or(clips.len() - 1, |_| 0);
            built.push(built::Channel {
                kind: channel.kind,
                clip,
                nodes: channel.tracks.iter().zip(numbers).collect(),
            });
        }
        if rotations.is_some() {
            let transforms: Vec<_> = nodes.par_iter().map(|&node| self.transform(node)).collect();
            clips[0] = clip::of_transforms(&transforms, self.timing);
        }
        (clips, built)
    }

    /// What the parts that stand still leave of the node's precision is shared among those that move.
    fn transform(&self, tracks: [Option<&Track>; 3]) -> [Part; 3] {
        let mut share_left = 1.0;
        let mut parts = tracks.map(|track| {
            let Some(track) = track else { return (Part::Neutral, 0.0) };
            let kind = track.curve.kind;
            let precision = self.precision(kind);
            let (part, error) = match kind {
                Kind::Rotation => Part::of_rotations(self.samples(track), precision / PARTS_PER_NODE),
                _ => {
                    let neutral = kind.neutral().truncate().as_vec3();
                    Part::of_vectors(self.vectors(track), Some(neutral), precision / PARTS_PER_NODE)
                }
            };
            share_left -= error / precision;
            (part, precision)
        });
        let moving_count = parts.iter().filter(|(part, _)| part.moving().is_some()).count();
        for (part, precision) in &mut parts {
            if let Part::Moving(moving) = part {
                moving.tolerance = *precision * share_left / moving_count as f32;
            }
        }
        parts.map(|(part, _)| part)
    }

    fn vector(&self, track: &Track) -> Part {
        Part::of_vectors(self.vectors(track), None, self.precision(track.curve.kind)).0
    }

    fn precision(&self, kind: Kind) -> f32 {
        match kind {
            Kind::Position => self.position_precision,
            Kind::Scale => self.position_precision / self.shell_distance,
            // Quaternions are half as far apart as the angle between their rotations.
            Kind::Rotation => self.position_precision / self.shell_distance / 2.0,
            Kind::LinearVelocity => self.velocity_precision,
            Kind::AngularVelocity => self.velocity_precision / self.shell_distance,
        }
    }

    fn vectors(&self, track: &Track) -> Vec<Vec3> {
        let factor = if track.curve.kind.is_velocity() { TICKS_PER_FRAME as f32 / STEPS_PER_FRAME as f32 } else { 1.0 };
        self.samples(track).map(|sample| sample.truncate() * factor).collect()
    }

    fn samples(&self, track: &Track) -> impl Iterator<Item = Vec4> {
        let change = self.changes_of_parent.get(&track.node);
        (0..self.timing.samples as i64).map(move |index| {
            let value = track.curve.at(index * self.step).as_vec4();
            change.map_or(value, |change| moved(track.curve.kind, value, change))
        })
    }
}

fn end_of(curve: &Curve) -> i64 {
    curve.keys.last().map_or(0, |key| key.time)
}

/// For each rotation that has one, its index and that of its node among `tracks`. The same index is tried first.
fn partners(rotations: &[Track], tracks: &[Track]) -> Vec<(usize, usize)> {
    let by_node: FxHashMap<&str, usize> =
        tracks.iter().enumerate().rev().map(|(index, track)| (track.node.as_str(), index)).collect();
    let partner = |(number, rotation): (usize, &Track)| {
        let alongside = tracks.get(number).filter(|track| track.node == rotation.node).map(|_| number);
        Some((number, alongside.or_else(|| by_node.get(rotation.node.as_str()).copied())?))
    };
    rotations.iter().enumerate().filter_map(partner).collect()
}

/// A value as seen from another parent.
fn moved(kind: Kind, value: Vec4, change: &Affine3) -> Vec4 {
    match kind {
        Kind::Rotation => {
            Quat::from_mat3(&orthonormal(&(change.matrix3 * Mat3::from_quat(Quat::from_vec4(value))))).into()
        }
        Kind::Position => change.transform_point3(value.truncate()).extend(0.0),
        Kind::Scale => (axis_lengths(&change.matrix3) * value.truncate().abs()).extend(0.0),
        Kind::LinearVelocity | Kind::AngularVelocity => change.transform_vector3(value.truncate()).extend(0.0),
    }
}
