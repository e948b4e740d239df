//! The compiled shader dump (`.shdump.bin`), version 11.3.

use std::cell::Cell;
use std::sync::OnceLock;

use indexmap::IndexMap;

use super::{
    Channel, Choice, Element, Feed, MaterialColour, Modifier, Selector, Shader, Slot, Subject, TEXTURE_SLOTS,
    TEXTURE_TYPES, TRANSPARENT_STAGE, Usage, Value, Variable, Variant, VariantMap,
};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::packing;
use crate::text;

const MARK: &[u8] = b"VSPSdump";
const VERSION: &[u8] = b"11.3";
const HASHED_FROM: usize = 64;
const FILE_FINGERPRINT: (usize, u64) = (76, 0x2FD1_2B65_5440_D038);
const BODY_FINGERPRINT: (usize, u64) = (204, 0xCB6A_6252_F882_364E);
/// The shaders' code is packed apart, so this is far above any game's.
const MAX_BODY_SIZE: u32 = 256 << 20;
/// Lists may overlap, so a small file can name far more than it holds. This many bytes are read for one shader at most.
const MAX_LISTED_BYTES: usize = 256 << 20;

/// Where a list's field lies in its record, and the size of its items.
type ListField = (usize, usize);

const BODY: ListField = (68, 1);
const INTERVALS: ListField = (96, 12);
const VARIABLE_NAMES: ListField = (104, 8);
const SHADER_NAMES: ListField = (132, 8);
const SHADERS: ListField = (140, 108);

const VARIANTS: ListField = (0, 72);
const VARIANT_MAP: ListField = (8, 2);
const SELECTORS: ListField = (16, 4);
const MAP_KIND: usize = 24;
const VARIABLES: ListField = (28, 8);
const SHADER_STEPS: ListField = (52, 4);
const SLOT_TYPES: ListField = (68, 4);

const CHANNELS: ListField = (36, 24);
const VARIANT_STEPS: ListField = (44, 4);
const VARIANT_FLAGS: usize = 60;

const THRESHOLDS: ListField = (0, 4);
const INTERVAL_SUBJECT: usize = 8;
const CHARACTERS: ListField = (0, 1);

/// A game has hundreds of shaders and a build uses few, so each is read when it is first asked for.
pub struct Dump {
    body: Vec<u8>,
    shaders: IndexMap<String, (usize, OnceLock<Result<Shader>>)>,
}

impl Dump {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut header = Reader::new(bytes);
        ensure!(bytes.starts_with(MARK), "it does not start with `VSPSdump`");
        let version = &header.take(MARK.len() + VERSION.len())?[MARK.len()..];
        if version != VERSION {
            return Err(other_layout(&format!("its version is {}, not 11.3", version.escape_ascii())));
        }
        let (hash, mut rest) = (header.array::<32>()?, Reader::at(bytes, HASHED_FROM)?);
        ensure!(blake3::hash(rest.rest()) == hash, "it is damaged: its checksum is wrong");

        let file = Records::new(bytes);
        file.check_fingerprint(FILE_FINGERPRINT)?;
        let body = match (rest.u32()?, file.span(0, BODY)?.1) {
            (0, stored) => stored.to_vec(),
            (MAX_BODY_SIZE.., _) => {
                bail!("it unpacks to more than the limit of {}", text::byte_size(MAX_BODY_SIZE.into()))
            }
            (size, stored) => packing::unpack_zstd(stored, size as usize)?,
        };
        let records = Records::new(&body);
        records.check_fingerprint(BODY_FINGERPRINT)?;
        let entry = |(name, shader)| Ok((records.string(name)?, (shader, OnceLock::new())));
        let shaders =
            records.list(0, SHADER_NAMES)?.zip(records.list(0, SHADERS)?).map(entry).collect::<Result<_>>()?;
        Ok(Self { body, shaders })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.shaders.keys().map(String::as_str)
    }

    pub fn find(&self, name: &str) -> Result<Option<&Shader>> {
        let Some((offset, shader)) = self.shaders.get(name) else { return Ok(None) };
        let shader = shader.get_or_init(|| Records::new(&self.body).shader(*offset));
        shader.as_ref().map(Some).map_err(|error| error.clone().about("cannot read it from the shader dump"))
    }
}

fn other_layout(message: &str) -> Diagnostic {
    Diagnostic::error(message).with_help("remove the dump and describe the shaders in a `.shaders.blk` file")
}

struct Records<'a> {
    bytes: &'a [u8],
    listed_bytes: Cell<usize>,
}

impl<'a> Records<'a> {
    fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, listed_bytes: Cell::new(0) }
    }

    fn at(&self, offset: usize) -> Result<Reader<'a>> {
        Reader::at(self.bytes, offset)
    }

    fn check_fingerprint(&self, (offset, expected): (usize, u64)) -> Result<()> {
        let is_known = self.at(offset)?.u64()? == expected;
        if is_known { Ok(()) } else { Err(other_layout("its layout is not that of the known version 11.3")) }
    }

    /// Where the distance stored at `field` leads.
    fn follow(&self, field: usize) -> Result<usize> {
        let target = field.checked_add_signed(self.at(field)?.i32()? as isize);
        target.ok_or_else(|| Diagnostic::error(format!("the distance at offset {field} leads outside the data")))
    }

    /// The offset and the bytes of a list.
    fn span(&self, record: usize, (field, size): ListField) -> Result<(usize, &'a [u8])> {
        let (start, count) = (self.follow(record + field)?, self.at(record + field + 4)?.u32()?);
        Ok((start, self.at(start)?.items(count as usize, size)?))
    }

    /// The offsets of a list's items.
    fn list(&self, record: usize, field: ListField) -> Result<impl Iterator<Item = usize> + use<>> {
        let (start, bytes) = self.span(record, field)?;
        self.listed_bytes.set(self.listed_bytes.get() + bytes.len());
        ensure!(self.listed_bytes.get() <= MAX_LISTED_BYTES, "its lists add up to more than the limit of 256 MiB");
        Ok((start..start + bytes.len()).step_by(field.1))
    }

    fn numbers<T>(&self, record: usize, field: ListField, read: fn(&mut Reader<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.list(record, field)?.map(|offset| read(&mut self.at(offset)?)).collect()
    }

    fn item(&self, list: ListField, number: u16) -> Result<usize> {
        let (start, bytes) = self.span(0, list)?;
        let offset = usize::from(number) * list.1;
        ensure!(offset < bytes.len(), "it names item {number} of a list of {}", bytes.len() / list.1);
        Ok(start + offset)
    }

    fn string(&self, field: usize) -> Result<String> {
        let bytes = self.numbers(field, CHARACTERS, Reader::u8)?;
        Ok(text::from_bytes(bytes.strip_suffix(&[0]).unwrap_or(&bytes)).into_owned())
    }

    fn shader(&self, record: usize) -> Result<Shader> {
        let variables = self.list(record, VARIABLES)?.map(|variable| self.variable(variable));
        let (name_numbers, mut variables): (Vec<u16>, Vec<Variable>) = variables.collect::<Result<_>>()?;
        let mut feeds = self.feeds(record, SHADER_STEPS)?;
        for &(target, feed) in &feeds {
            variables.get_mut(target).into_iter().for_each(|variable| variable.feed = Some(feed));
        }
        let mut variants = Vec::new();
        for variant in self.list(record, VARIANTS)? {
            feeds.extend(self.feeds(variant, VARIANT_STEPS)?);
            variants.push(self.variant(variant)?);
        }
        let types = self.numbers(record, SLOT_TYPES, Reader::u32)?;
        let type_of = |slot: usize| TEXTURE_TYPES.get(types.get(slot)?.checked_sub(1)? as usize).copied();
        let is_used = |slot| feeds.iter().any(|&(_, feed)| feed == Feed::Slot(slot));
        let slots: [Slot; TEXTURE_SLOTS] =
            std::array::from_fn(|slot| if is_used(slot) { Slot::Used(type_of(slot)) } else { Slot::Unused });

        let selectors = self.list(record, SELECTORS)?.filter_map(|at| self.selector(at, &name_numbers).transpose());
        let choice = Choice::Mapped(selectors.collect::<Result<_>>()?, self.variant_map(record)?);
        Ok(Shader { variables, slots, variants, choice })
    }

    /// With the number of its name.
    fn variable(&self, record: usize) -> Result<(u16, Variable)> {
        let mut fields = self.at(record + 4)?;
        let (number, kind) = (fields.u16()?, fields.u8()?);
        let name = self.string(self.item(VARIABLE_NAMES, number)?)?;
        let mut value = self.at(self.follow(record)?)?;
        let default = match kind {
            0 => Value::Int(value.i32()?),
            1 => Value::Real(value.f32()?),
            2 => Value::Colour([value.f32()?, value.f32()?, value.f32()?, value.f32()?]),
            3 => Value::Texture,
            7 => Value::Sampler(value.array()?),
            _ => bail!("its variable `{name}` has type {kind}, which a material cannot hold"),
        };
        Ok((number, Variable { name, default, feed: None }))
    }

    /// What a list of set-up steps takes from the material, each with the number of the variable that gets it.
    fn feeds(&self, record: usize, field: ListField) -> Result<Vec<(usize, Feed)>> {
        let feed = |operation: u32| match operation & 0xFF {
            16 => Some(Feed::Slot((operation >> 8 & 0x3FF) as usize)),
            58 => Some(Feed::Colour(MaterialColour::Diffuse)),
            59 => Some(Feed::Colour(MaterialColour::Emissive)),
            60 => Some(Feed::Colour(MaterialColour::Specular)),
            61 => Some(Feed::Colour(MaterialColour::Ambient)),
            _ => None,
        };
        let words = self.numbers(record, field, Reader::u32)?;
        Ok(words.as_chunks().0.iter().filter_map(|&[target, step]| Some((target as usize, feed(step)?))).collect())
    }

    fn variant(&self, record: usize) -> Result<Variant> {
        const STAGE_BITS: u16 = 7;
        const OLD_TRANSPARENT: u16 = 1;
        const HAS_STAGE: u16 = 1 << 12;
        let flags = self.at(record + VARIANT_FLAGS)?.u16()?;
        let is_old_transparent = flags & (OLD_TRANSPARENT | HAS_STAGE) == OLD_TRANSPARENT;
        let stage = if is_old_transparent { TRANSPARENT_STAGE } else { (flags & STAGE_BITS) as u8 };
        Ok(Variant::new(stage, self.numbers(record, CHANNELS, channel)?))
    }

    /// `None` for one that does not depend on the material.
    fn selector(&self, record: usize, name_numbers: &[u16]) -> Result<Option<Selector>> {
        const OF_FLAG: u8 = 0;
        const OF_VARIABLE: u8 = 1;
        let mut fields = self.at(record)?;
        let (interval, factor) = (self.item(INTERVALS, fields.u16()?)?, fields.u16()?.into());
        let mut fields = self.at(interval + INTERVAL_SUBJECT)?;
        let (subject, thresholds) = match (fields.u16()?, fields.u8()?) {
            (0, OF_FLAG) => (Subject::TwoSided, vec![1.0]),
            (1, OF_FLAG) => (Subject::RealTwoSided, vec![1.0]),
            (name, OF_VARIABLE) => match name_numbers.iter().position(|&number| number == name) {
                Some(variable) => (Subject::Variable(variable), self.numbers(interval, THRESHOLDS, Reader::f32)?),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some(Selector { subject, thresholds, factor }))
    }

    fn variant_map(&self, record: usize) -> Result<VariantMap> {
        let mut words = self.numbers(record, VARIANT_MAP, Reader::u16)?;
        Ok(match self.at(record + MAP_KIND)?.i32()? {
            0 => VariantMap::Identity,
            1 => VariantMap::Listed(words),
            kind @ (2 | 3) => {
                let variants = words.split_off(words.len() / 2);
                VariantMap::Keyed { keys: words, variants, is_exact: kind == 2 }
            }
            kind => bail!("its variant map is of the unknown kind {kind}"),
        })
    }
}

fn channel(fields: &mut Reader<'_>) -> Result<Channel> {
    let (source, _stream, source_index, _unused) = (fields.u16()?, fields.u16()?, fields.u16()?, fields.u16()?);
    Ok(Channel {
        source: Usage::from_number(source.into())?,
        source_index,
        element: Element::from_number(fields.i32()? >> Element::SHIFT)?,
        usage: Usage::from_number(fields.i32()?)?,
        usage_index: fields.i32()? as u16,
        modifier: Modifier::from_number(fields.i32()?)?,
    })
}
