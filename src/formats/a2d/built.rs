//! The form of an animation that the game loads.

use indexmap::IndexMap;

use super::source::MARK;
use super::{Kind, Label, STEPS_PER_FRAME, TICKS_PER_FRAME, Track};
use crate::bytes::Put;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::resource::{POINTER_SIZE, PutResource};
use crate::text;

const VERSION: u32 = 0x300;
const HEADER_SIZE: u32 = 16;
const CHANNEL_SIZE: usize = 40;
const ALIGNMENT: usize = 16;
const NO_TRACK: u16 = u16::MAX;

pub struct Channel<'a> {
    pub kind: Kind,
    /// An index into the clips.
    pub clip: usize,
    /// Each node with its track in the clip, if it has one.
    pub nodes: Vec<(&'a Track, Option<usize>)>,
}

/// `channels` are in the order of their kinds.
pub fn write(clips: &[Vec<u8>], channels: &[Channel<'_>], labels: &[Label], is_additive: bool) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    let clip_offsets = put_each(&mut data, clips, ALIGNMENT, |data, clip| {
        data.extend(clip);
        data.pad_to(ALIGNMENT);
    });
    let node_names = channels.iter().flat_map(|channel| &channel.nodes).map(|(track, _)| &track.node);
    let mut names: IndexMap<_, _> =
        node_names.chain(labels.iter().map(|label| &label.name)).map(|name| (name, 0)).collect();
    for (name, offset) in &mut names {
        *offset = data.len();
        data.extend(text::to_bytes(name).iter().chain(&[0]));
    }
    data.pad_to(POINTER_SIZE);
    let name_lists = put_each(&mut data, channels, POINTER_SIZE, |data, channel| {
        channel.nodes.iter().for_each(|(track, _)| data.put_pointer(names[&track.node]));
    });
    let index_lists = put_each(&mut data, channels, ALIGNMENT, |data, channel| {
        channel.nodes.iter().for_each(|(_, index)| data.put_u16(index.map_or(NO_TRACK, |index| index as u16)));
    });
    let weight_lists = put_each(&mut data, channels, ALIGNMENT, |data, channel| {
        channel.nodes.iter().for_each(|(track, _)| data.put_f32(track.weight));
    });

    let channels_at = data.len();
    for (index, channel) in channels.iter().enumerate() {
        data.put_pointer(clip_offsets[channel.clip]);
        data.put_pointer(index_lists[index]);
        data.put_u32(channel.nodes.len() as u32);
        data.put_u32(channel.kind as u32);
        data.put_pointer(weight_lists[index]);
        data.put_pointer(name_lists[index]);
    }
    let labels_at = data.len();
    for label in labels {
        let steps = i32::try_from((label.time + TICKS_PER_FRAME / 2) / TICKS_PER_FRAME * STEPS_PER_FRAME);
        data.put_pointer(names[&label.name]);
        data.put_i32(
            steps.map_err(|_| Diagnostic::error(format!("the label `{}` is too late for the game", label.name)))?,
        );
        data.put_u32(0);
    }

    let mut bytes = MARK.to_vec();
    [VERSION + u32::from(is_additive), HEADER_SIZE, data.len() as u32].into_iter().for_each(|word| bytes.put_u32(word));
    bytes.extend(data);
    let vectors = channels.iter().filter(|channel| channel.kind != Kind::Rotation).count();
    bytes.put_table(channels_at, vectors);
    bytes.put_table(channels_at + CHANNEL_SIZE * vectors, channels.len() - vectors);
    bytes.put_table(0, 0);
    bytes.put_table(labels_at, labels.len());
    Ok(bytes)
}

/// Appends the items, pads after the last, and gives the offset of each.
fn put_each<T>(data: &mut Vec<u8>, items: &[T], alignment: usize, put: impl Fn(&mut Vec<u8>, &T)) -> Vec<usize> {
    let put_one = |item| {
        let offset = data.len();
        put(data, item);
        offset
    };
    let offsets = items.iter().map(put_one).collect();
    data.pad_to(alignment);
    offsets
}
