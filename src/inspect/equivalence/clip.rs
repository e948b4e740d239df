//! Animations: the same poses at every sample, however they are packed.

use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::numbers::{near, same, same_names};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::formats::a2d::Kind;
use crate::formats::a2d::read_clip::{self, Clip, Samples};
use crate::formats::resource::{self, read_pointer, read_words, text_at};

const KINDS: [Kind; 5] = [Kind::Position, Kind::Scale, Kind::LinearVelocity, Kind::AngularVelocity, Kind::Rotation];
const CHANNEL_SIZE: usize = 40;
const LABEL_SIZE: usize = 16;
const NO_TRACK: u16 = u16::MAX;

pub struct Animation {
    version: u32,
    /// By their offsets.
    clips: FxHashMap<usize, Clip>,
    channels: Vec<Channel>,
    labels: Vec<(String, i32)>,
}

struct Channel {
    kind: Kind,
    clip: usize,
    nodes: Vec<Node>,
}

struct Node {
    name: String,
    weight: f32,
    track: u16,
}

/// Four times the precision to which clips are packed by default. That of a rotation is between unit quaternions.
fn tolerance(kind: Kind) -> f32 {
    match kind {
        Kind::Position => 4e-4,
        Kind::Scale => 2.7e-3,
        Kind::Rotation => 1.4e-3,
        Kind::LinearVelocity => 4e-3,
        Kind::AngularVelocity => 2.7e-2,
    }
}

impl Animation {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let unpacked = resource::read_block(&mut Reader::new(bytes))?;
        let mut reader = Reader::new(&unpacked);
        let [_mark, version, _header_size, size] = read_words(&mut reader)?;
        let data = reader.take(size as usize)?;
        let mut table = |item_size: usize| {
            let (offset, count) = resource::read_table(&mut reader)?;
            Reader::at(data, offset)?.items(count, item_size).map(|items| items.chunks(item_size).map(Reader::new))
        };
        let (vectors, rotations, scalars) = (table(CHANNEL_SIZE)?, table(CHANNEL_SIZE)?, table(CHANNEL_SIZE)?);
        ensure!(
            scalars.len() == 0 && vectors.len() + rotations.len() <= KINDS.len(),
            "it has channels that are not known"
        );
        let label = |mut record: Reader<'_>| Ok((text_at(data, read_pointer(&mut record)?)?, record.i32()?));
        let labels = table(LABEL_SIZE)?.map(label).collect::<Result<_>>()?;
        let mut channels: Vec<_> =
            vectors.chain(rotations).map(|record| read_channel(record, data)).collect::<Result<_>>()?;
        channels.sort_by_key(|channel| channel.kind);
        let mut clips = FxHashMap::default();
        for channel in &channels {
            if let std::collections::hash_map::Entry::Vacant(free) = clips.entry(channel.clip) {
                free.insert(read_clip::read(Reader::at(data, channel.clip)?.rest())?);
            }
        }
        Ok(Self { version, clips, channels, labels })
    }

    fn samples(&self, channel: &Channel, node: &Node) -> Result<Option<&Samples>> {
        if node.track == NO_TRACK {
            return Ok(None);
        }
        let part = match (&self.clips[&channel.clip].parts[..], channel.kind) {
            ([part], _) | ([part, _, _], Kind::Rotation) | ([_, part, _], Kind::Position) | ([_, _, part], _) => part,
            _ => bail!("its clip has no tracks"),
        };
        let Some(samples) = part.get(usize::from(node.track)) else { bail!("its track is not in the clip") };
        Ok(Some(samples))
    }
}

fn read_channel(mut record: Reader<'_>, data: &[u8]) -> Result<Channel> {
    let clip = read_pointer(&mut record)?;
    let mut tracks = Reader::at(data, read_pointer(&mut record)?)?;
    let [count, number] = read_words(&mut record)?;
    let Some(kind) = KINDS.into_iter().find(|&kind| kind as u32 == number) else {
        bail!("it has a channel of kind {number}")
    };
    let mut weights = Reader::at(data, read_pointer(&mut record)?)?;
    let mut names = Reader::at(data, read_pointer(&mut record)?)?;
    let mut node =
        || Ok(Node { name: text_at(data, read_pointer(&mut names)?)?, weight: weights.f32()?, track: tracks.u16()? });
    Ok(Channel { kind, clip, nodes: (0..count).map(|_| node()).collect::<Result<_>>()? })
}

pub fn compare(old: &Animation, new: &Animation) -> Result<()> {
    same("whether it is additive", old.version & 1 == 1, new.version & 1 == 1)?;
    let [old_labels, new_labels] = [old, new].map(|animation| animation.labels.iter().map(|(name, _)| name.as_str()));
    same_names("labels", old_labels, new_labels)?;
    for ((name, before), (_, now)) in old.labels.iter().zip(&new.labels) {
        same(format_args!("time of the label `{name}`"), before, now)?;
    }
    let [old_kinds, new_kinds] =
        [old, new].map(|animation| animation.channels.iter().map(|channel| channel.kind.word()));
    same_names("channels", old_kinds, new_kinds)?;
    for (before, now) in old.channels.iter().zip(&new.channels) {
        compare_channels((old, before), (new, now)).map_err(|difference| difference.about(before.kind.word()))?;
    }
    Ok(())
}

fn compare_channels((old, before): (&Animation, &Channel), (new, now): (&Animation, &Channel)) -> Result<()> {
    let (old_clip, new_clip) = (&old.clips[&before.clip], &new.clips[&now.clip]);
    same("number of samples", old_clip.sample_count, new_clip.sample_count)?;
    near("samples in a second", &[old_clip.rate], &[new_clip.rate])?;
    let [old_names, new_names] = [before, now].map(|channel| channel.nodes.iter().map(|node| node.name.as_str()));
    same_names("nodes", old_names, new_names)?;
    for (old_node, new_node) in before.nodes.iter().zip(&now.nodes) {
        let name = &old_node.name;
        near(format_args!("weight of `{name}`"), &[old_node.weight], &[new_node.weight])?;
        let (old_samples, new_samples) = (old.samples(before, old_node)?, new.samples(now, new_node)?);
        same(format_args!("whether `{name}` has a track"), old_samples.is_some(), new_samples.is_some())?;
        let Some((old_samples, new_samples)) = old_samples.zip(new_samples) else { continue };
        let value = |samples: &Samples, at: usize| {
            pose(samples.get(at).or(samples.first()).copied().unwrap_or_default(), before.kind)
        };
        for at in 0..old_samples.len().max(new_samples.len()) {
            let distance = value(old_samples, at).distance(value(new_samples, at));
            ensure!(
                distance <= tolerance(before.kind),
                "`{name}` is off by {distance:.4} at {:.3} s",
                at as f32 / old_clip.rate
            );
        }
    }
    Ok(())
}

fn pose(sample: Vec3, kind: Kind) -> Vec4 {
    sample.extend(if kind == Kind::Rotation { (1.0 - sample.length_squared()).abs().sqrt() } else { 0.0 })
}
