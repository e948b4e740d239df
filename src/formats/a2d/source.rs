//! Reads `.a2d` files.

use glam::{DVec4, Vec3, Vec4};

use super::{Animation, Channel, Curve, Key, Kind, Label, Track};
use crate::bytes::Reader;
use crate::diagnostic::{Result, bail, ensure};
use crate::text;

pub const MARK: &[u8; 4] = b"ANIM";
pub const VERSION: u32 = 0x200;
pub const VECTOR_KEYS: u32 = 0x5770_84E5;
pub const ROTATION_KEYS: u32 = 0x3905_6464;
const SCALAR_KEYS: u32 = 0xEE0B_D66A;
pub const KINDS: [(u32, Kind); 5] = [
    (0xE66C_F0CC, Kind::Position),
    (0x48D4_3D77, Kind::Scale),
    (0x31DE_5F48, Kind::LinearVelocity),
    (0x09FD_7093, Kind::AngularVelocity),
    (0x8D49_0AE4, Kind::Rotation),
];
/// Any number of entries can share a name, so its length bounds what a small file expands to.
const MAX_NAME_LENGTH: usize = 1024;
/// The game numbers tracks in 16 bits.
const MAX_TRACKS: usize = u16::MAX as usize;

/// What the tracks take their names, times and keys from.
struct Pools<'a> {
    names: &'a [u8],
    times: Reader<'a>,
    keys: Reader<'a>,
}

impl Animation {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.starts_with(MARK), "this is no .a2d animation: it does not start with `ANIM`");
        read(Reader::at(bytes, MARK.len())?).map_err(|error| error.about("cannot read the animation"))
    }
}

fn read(mut reader: Reader<'_>) -> Result<Animation> {
    let version = reader.u32()?;
    ensure!(version == VERSION, "its version is {version:#x}, and only {VERSION:#x} is known");
    let _unused = reader.u64()?;
    let mut count = || reader.u32().map(|count| count as usize);
    let (names_size, time_count, keys_size, label_count, group_count) =
        (count()?, count()?, count()?, count()?, count()?);
    let (names, times, keys) = (reader.take(names_size)?, reader.items(time_count, 4)?, reader.take(keys_size)?);
    let mut pools = Pools { names, times: Reader::new(times), keys: Reader::new(keys) };

    let mut entries = Reader::new(reader.items(label_count, 8)?);
    let label = |_| Ok(Label { name: pools.name(entries.u32()?)?, time: entries.i32()?.into() });
    let labels = (0..label_count).map(label).collect::<Result<_>>()?;
    let mut channels: Vec<Channel> = Vec::new();
    for _ in 0..group_count {
        let (key_type, _unused, channel_count) = (reader.u32()?, reader.u64()?, reader.u32()?);
        for _ in 0..channel_count {
            let Some(channel) = pools.channel(&mut reader, key_type)? else { continue };
            ensure!(
                channels.iter().all(|other| other.kind != channel.kind),
                "it has two {} channels",
                channel.kind.word()
            );
            channels.push(channel);
        }
    }
    channels.sort_by_key(|channel| channel.kind);
    let times = times.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes).into()).collect();
    Ok(Animation { times, labels, channels })
}

impl Pools<'_> {
    fn name(&self, offset: u32) -> Result<String> {
        let name = Reader::at(self.names, offset as usize)?.until_nul()?;
        ensure!(name.len() <= MAX_NAME_LENGTH, "a name has {} bytes, and the limit is {MAX_NAME_LENGTH}", name.len());
        Ok(text::from_bytes(name).into_owned())
    }

    /// `None` for a channel with no nodes.
    fn channel(&mut self, reader: &mut Reader<'_>, key_type: u32) -> Result<Option<Channel>> {
        let (code, count) = (reader.u32()?, reader.u32()? as usize);
        if count == 0 {
            return Ok(None);
        }
        ensure!(key_type != SCALAR_KEYS, "it has a channel of single numbers, which the game cannot play");
        let Some(&(_, kind)) = KINDS.iter().find(|row| row.0 == code) else {
            bail!("channel type {code:08X} is not known")
        };
        let wanted = if kind == Kind::Rotation { ROTATION_KEYS } else { VECTOR_KEYS };
        ensure!(key_type == wanted, "its {} channel has keys of type {key_type:08X}, not {wanted:08X}", kind.word());
        let mut column = || reader.items(count, 4).map(Reader::new);
        let (mut key_counts, mut names, mut weights) = (column()?, column()?, column()?);
        ensure!(count <= MAX_TRACKS, "a channel has {count} nodes, and the limit is {MAX_TRACKS}");
        let track = |_| {
            let (node, weight) = (self.name(names.u32()?)?, weights.f32()?);
            let curve = self.curve(kind, key_counts.u32()?);
            Ok(Track {
                curve: curve.map_err(|error| error.about(format_args!("{} of `{node}`", kind.word())))?,
                node,
                weight,
            })
        };
        Ok(Some(Channel { kind, tracks: (0..count).map(track).collect::<Result<_>>()? }))
    }

    fn curve(&mut self, kind: Kind, count: u32) -> Result<Curve> {
        let mut keys: Vec<Key> = Vec::new();
        for _ in 0..count {
            let time = self.times.i32()?.into();
            let key = if kind == Kind::Rotation { self.rotation_key(time)? } else { self.vector_key(time)? };
            ensure!(key.value.is_finite(), "its key at tick {time} is not a number");
            if let Some(previous) = keys.last_mut() {
                ensure!(previous.time <= time, "its key at tick {time} follows a later one");
                ensure!(
                    previous.handles.iter().all(|handle| handle.is_finite()) && previous.end.is_finite(),
                    "its curve before tick {time} is not a number"
                );
                if kind == Kind::Rotation {
                    previous.end = key.value;
                }
            }
            keys.push(key);
        }
        Ok(Curve { kind, keys })
    }

    fn floats<const N: usize>(&mut self) -> Result<[f32; N]> {
        let words = self.keys.items(N, 4)?.as_chunks().0;
        Ok(std::array::from_fn(|index| f32::from_le_bytes(words[index])))
    }

    /// The file has the coefficients of a cubic, which become the points of a Bézier curve.
    fn vector_key(&mut self, time: i64) -> Result<Key> {
        let mut vector = || self.floats().map(|floats| Vec3::from(floats).as_dvec3().extend(0.0));
        let (value, linear, square, cube) = (vector()?, vector()?, vector()?, vector()?);
        let handles = [value + linear / 3.0, value + (2.0 * linear + square) / 3.0];
        Ok(Key { time, value, handles, end: value + linear + square + cube })
    }

    fn rotation_key(&mut self, time: i64) -> Result<Key> {
        let _unused = self.floats::<4>()?;
        let unit = |raw: DVec4| if raw.is_finite() { raw.normalize_or(DVec4::W) } else { raw };
        let mut rotation = || self.floats().map(|floats| unit(Vec4::from(floats).as_dvec4()));
        let value = rotation()?;
        Ok(Key { time, value, handles: [rotation()?, rotation()?], end: value })
    }
}
