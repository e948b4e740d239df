//! Reads BBF3, the binary form of older games.

use rustc_hash::FxHashMap;

use super::Allowance;
use crate::blk::{Block, Document, Kind, MAX_DEPTH, Name, Param, Value};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::text;

const PLAIN: &[u8] = b"\0BBF";
const ZLIB: &[u8] = b"\0BBz";
const ID_MASK: u32 = 0xFF_FFFF;
const TRUE_BIT: u32 = 1 << 31;

pub fn is_bbf(bytes: &[u8]) -> bool {
    bytes.len() >= 12 && (bytes.starts_with(PLAIN) || bytes.starts_with(ZLIB))
}

pub fn read(bytes: &[u8]) -> Result<Document> {
    ensure!(is_bbf(bytes), "this is not a binary BLK");
    let mut reader = Reader::new(bytes);
    if reader.take(4)? == ZLIB {
        let (_unpacked_size, packed_size) = (reader.u32()?, reader.u32()?);
        let inner = super::unpack(flate2::bufread::ZlibDecoder::new(reader.take(packed_size as usize)?))?;
        ensure!(!inner.starts_with(ZLIB), "the packed BLK holds another packed one");
        let roots = crate::blk::Roots::default();
        return crate::blk::load_bytes(&inner, "packed BLK".as_ref(), &roots, &mut Vec::new());
    }
    let (version, _, size) = (reader.u16()?, reader.u16()?, reader.u32()?);
    ensure!(version == 3, "BBF version {version} is not supported; only version 3 is");
    ensure!(
        size as usize == reader.rest().len(),
        "the header promises {size} bytes, but {} follow",
        reader.rest().len()
    );

    let mut allowance = Allowance::default();
    let word = reader.u16()?;
    let listed = read_strings(&mut reader, u32::from(word >> 14), &mut allowance)?;
    let count_width = reader.u32()? >> 30;
    let strings = read_strings(&mut reader, count_width, &mut allowance)?;
    let names = names_by_id(&listed, u32::from(word & 0x3FFF))?;
    let root = Tables { names, strings, allowance }.block(&mut reader, Block::default().name, 0)?;
    Ok(Document::with_names(root, listed.iter().map(Name::as_str).filter(|name| !name.is_empty())))
}

fn read_strings(reader: &mut Reader<'_>, count_width: u32, allowance: &mut Allowance) -> Result<Vec<Name>> {
    let count = match count_width {
        0 => 0,
        1 => reader.u8()?.into(),
        2 => reader.u16()?.into(),
        _ => reader.u32()?,
    };
    allowance.take(count as usize * 2 * size_of::<Name>())?;
    let read_string = |_| {
        let first = usize::from(reader.u8()?);
        let (high_bits, more) =
            if first < 0x80 { (first, 0) } else { (first & 0x3F, if first < 0xC0 { 1 } else { 2 }) };
        let length = reader.take(more)?.iter().fold(high_bits, |length, &byte| length << 8 | usize::from(byte));
        let before_nul = reader.take(length)?.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(text::from_bytes(before_nul).into())
    };
    let strings = (0..count).map(read_string).collect::<Result<_>>()?;
    reader.take(reader.position().next_multiple_of(4) - reader.position())?;
    Ok(strings)
}

/// A name's id is its place in a hash table that the reader has to rebuild.
fn names_by_id(listed: &[Name], bucket_count: u32) -> Result<FxHashMap<u32, Name>> {
    ensure!(bucket_count > 0 || listed.is_empty(), "the binary BLK is damaged: its name table has no buckets");
    let mut bucket_sizes = vec![0u32; bucket_count as usize];
    let with_id = |name: &Name| {
        let hash =
            text::to_bytes(name).iter().fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()));
        let bucket = hash % bucket_count;
        bucket_sizes[bucket as usize] += 1;
        (bucket.wrapping_add(bucket_count.wrapping_mul(bucket_sizes[bucket as usize] - 1)), name.clone())
    };
    Ok(listed.iter().map(with_id).collect())
}

struct Tables {
    names: FxHashMap<u32, Name>,
    strings: Vec<Name>,
    allowance: Allowance,
}

impl Tables {
    fn name(&self, id: u32) -> Result<Name> {
        let name = self.names.get(&id).cloned();
        name.ok_or_else(|| Diagnostic::error(format!("the binary BLK is damaged: no name has the id {id}")))
    }

    fn block(&mut self, reader: &mut Reader<'_>, name: Name, depth: usize) -> Result<Block> {
        ensure!(depth <= MAX_DEPTH, "blocks are nested deeper than the limit of {MAX_DEPTH}");
        self.allowance.take(size_of::<Block>() + name.len())?;
        let (param_count, child_count) = (reader.u16()?, reader.u16()?);
        let mut block = Block::named(name);
        for &word in reader.items(param_count.into(), 4)?.as_chunks().0 {
            let param = self.param(reader, u32::from_le_bytes(word))?;
            self.allowance.take_param(&param)?;
            block.params.push(param);
        }
        for _ in 0..child_count {
            let name = self.name(reader.u32()?)?;
            block.blocks.push(self.block(reader, name, depth + 1)?);
        }
        Ok(block)
    }

    fn param(&self, reader: &mut Reader<'_>, word: u32) -> Result<Param> {
        let code = ((word & !TRUE_BIT) >> 24) as u8;
        let value = match Kind::from_code(code) {
            Some(Kind::Bool) => Some(Value::Bool(word & TRUE_BIT != 0)),
            Some(Kind::Str) => self.strings.get(reader.u32()? as usize).cloned().map(Value::Str),
            // The engine's reader takes this order, although its writer uses another.
            Some(Kind::Color) => Some(reader.array().map(|[a, b, g, r]| Value::Color([r, g, b, a]))?),
            Some(kind) => Value::from_bytes(kind, reader.take(kind.size())?),
            None => bail!("the binary BLK has the unknown type code {code}"),
        };
        let Some(value) = value else { bail!("the binary BLK is damaged: a string index is out of range") };
        let name = self.name(word & ID_MASK)?;
        ensure!(!name.is_empty(), "the binary BLK is damaged: a parameter has an empty name");
        Ok(Param { name, value, at: None })
    }
}
