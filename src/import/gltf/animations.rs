//! Reads the animations that move nodes of the scene.

use glam::{DVec3, DVec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::{Animation, Keys};
use super::nodes::Nodes;
use crate::diagnostic::{Result, bail, ensure};
use crate::import::clips::{Channel, Clip, Interpolation, Property};
use crate::import::input::Input;
use crate::import::warnings::{self, subject};

pub fn read(buffers: &Buffers<'_>, input: &Input<'_>, nodes: &Nodes<'_>) -> Result<Vec<Clip>> {
    let mut clips = Vec::new();
    for (number, animation) in buffers.document.animations.items.iter().enumerate() {
        let name = animation.name.clone().unwrap_or_default();
        let subject = subject("clip", &name, number);
        let channels = read_channels(buffers, input, nodes, animation, &subject);
        let channels = channels.map_err(|error| error.about(&subject))?;
        if !channels.is_empty() {
            let last_key = channels.iter().flat_map(|channel| channel.times.last()).copied().fold(0.0, f32::max);
            clips.push(Clip { name, number, seconds: last_key.into(), channels });
        }
    }
    Ok(clips)
}

fn read_channels(
    buffers: &Buffers<'_>,
    input: &Input<'_>,
    nodes: &Nodes<'_>,
    animation: &Animation,
    subject: &str,
) -> Result<Vec<Channel>> {
    let mut channels = Vec::new();
    for channel in &animation.channels {
        let Some(target) = channel.target.node else { continue };
        buffers.document.nodes.get(target)?;
        for &node in &nodes.places[target] {
            let property = match channel.target.path.as_str() {
                "translation" => Property::Translation,
                "rotation" => Property::Rotation,
                "scale" => Property::Scale,
                "weights" => {
                    input.warnings.add(warnings::MORPHS, subject);
                    continue;
                }
                _ => continue,
            };
            if !input.keeps_clips {
                input.warnings.add(warnings::CLIPS, subject);
                continue;
            }
            let Some(keys) = animation.samplers.get(channel.sampler) else {
                bail!("it refers to sampler {}, which does not exist", channel.sampler)
            };
            channels.push(read_channel(buffers, keys, node, property)?);
        }
    }
    Ok(channels)
}

fn read_channel(buffers: &Buffers<'_>, keys: &Keys, node: usize, property: Property) -> Result<Channel> {
    let (interpolation, values_per_key) = match keys.interpolation.as_deref().unwrap_or("LINEAR") {
        "STEP" => (Interpolation::Step, 1),
        "LINEAR" => (Interpolation::Linear, 1),
        "CUBICSPLINE" => (Interpolation::CubicSpline, 3),
        other => bail!("there is no interpolation `{other}`"),
    };
    let is_rotation = property == Property::Rotation;
    let times = Accessor::open(buffers, keys.input, &["SCALAR"])?;
    let values = Accessor::open(buffers, keys.output, &[if is_rotation { "VEC4" } else { "VEC3" }])?;
    let (key_count, value_count) = (times.count, times.count * values_per_key);
    ensure!(key_count == 1 || (key_count > 1 && !times.is_blank()), "a channel has no key times");
    ensure!(values.count >= value_count, "a channel has {key_count} keys, but only {} values", values.count);

    let times: Vec<f32> = (0..key_count).map(|index| times.get::<1>(index)[0] as f32).collect();
    let value =
        |index| if is_rotation { DVec4::from(values.get(index)) } else { DVec3::from(values.get(index)).extend(0.0) };
    let values: Vec<DVec4> = (0..value_count).map(value).collect();
    let is_finite = times.iter().all(|time| time.is_finite()) && values.iter().all(|value| value.is_finite());
    ensure!(is_finite, "a key has a number that is not finite");
    ensure!(times.is_sorted(), "the keys of a channel are not in the order of time");
    Ok(Channel { node, property, interpolation, times, values })
}
