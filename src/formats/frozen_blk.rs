//! Frozen BLK: a tree that the game uses in place.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::resource::{
    self, Codec, POINTER_SIZE, PutResource, TABLE_SIZE, read_pointer, read_reals, read_words, table_at, text_at,
};
use crate::blk::{Block, Kind, NO_NAME, Value};
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};
use crate::text;

const RECORD_SIZE: usize = 48;
/// Where the table of names is. The offsets of values count from there.
const BASE: usize = RECORD_SIZE;
const PARAM_SIZE: usize = 8;
const SLOT_SIZE: usize = 4;
const MAX_NAMES: usize = 1 << 16;
const ROOT_NAME: i32 = -1;

/// Appends a tree as one block.
pub fn put(bytes: &mut Vec<u8>, root: &Block) -> Result<()> {
    let mut records = vec![(root, 0)];
    number_children(&mut records, 0);
    let params = || records.iter().flat_map(|(block, _)| &block.params);
    let block_names = records[1..].iter().map(|(block, _)| block.name.as_str());
    let names: BTreeSet<_> = params().map(|param| param.name.as_str()).chain(block_names).map(name_bytes).collect();
    ensure!(names.len() <= MAX_NAMES, "it has {} different names, and the limit is {MAX_NAMES}", names.len());
    let names = Vec::from_iter(names);
    let number = |name: &str| names.partition_point(|other| *other < name_bytes(name));

    let mut data = vec![0; BASE + TABLE_SIZE];
    let mut strings: BTreeMap<_, _> = names.iter().map(|name| (name.clone(), put_text(&mut data, name))).collect();
    data.pad_to(POINTER_SIZE);
    let pointers_at = data.len();
    strings.values().for_each(|&offset| data.put_pointer(offset));
    let mut slots: Vec<u32> = params().map(|param| put_numbers(&mut data, &param.value)).collect();
    for (slot, value) in slots.iter_mut().zip(params().map(|param| param.value.as_str())) {
        if let Some(value) = value {
            let offset = strings.entry(text::to_bytes(value)).or_insert_with_key(|value| put_text(&mut data, value));
            *slot = (*offset - BASE) as u32;
        }
    }
    data.pad_to(POINTER_SIZE);

    let (records_at, mut table) = (data.len(), Vec::new());
    let mut params_at = records_at + RECORD_SIZE * (records.len() - 1);
    for (index, &(block, first_child)) in records.iter().enumerate() {
        table.put_table(params_at, block.params.len());
        table.put_table(records_at + RECORD_SIZE * (first_child - 1), block.blocks.len());
        table.put_pointer(BASE);
        table.put_i32(if index == 0 { ROOT_NAME } else { number(&block.name) as i32 });
        table.put_u32(0);
        params_at += PARAM_SIZE * block.params.len();
    }
    data.extend(table.drain(RECORD_SIZE..));
    table.put_table(pointers_at, names.len());
    data[..table.len()].copy_from_slice(&table);
    for (param, slot) in params().zip(slots) {
        data.put_u32(slot);
        data.put_u16(number(&param.name) as u16);
        data.put_u16(param.value.kind() as u16);
    }
    bytes.put_block(Codec::None, &data)
}

/// Adds a block's children side by side, then those below each. Each record has the number of its first child.
/// Recurses as deep as the blocks nest, which the BLK reader bounds.
fn number_children(records: &mut Vec<(&Block, usize)>, index: usize) {
    let (block, first) = (records[index].0, records.len());
    records[index].1 = first;
    records.extend(block.blocks.iter().map(|child| (child, 0)));
    (first..first + block.blocks.len()).for_each(|child| number_children(records, child));
}

fn name_bytes(name: &str) -> Cow<'_, [u8]> {
    text::to_bytes(if name == NO_NAME { "" } else { name })
}

fn put_text(data: &mut Vec<u8>, text: &[u8]) -> usize {
    let offset = data.len();
    data.extend(text.iter().chain(&[0]));
    offset
}

/// The slot of a value that is no string: the value if it fits, and else the offset at which it is appended.
fn put_numbers(data: &mut Vec<u8>, value: &Value) -> u32 {
    match value.kind() {
        Kind::Str => 0,
        kind if kind.size() <= SLOT_SIZE => {
            let mut bytes = Vec::new();
            value.append_bytes(&mut bytes);
            bytes.iter().rev().fold(0, |slot, &byte| slot << 8 | u32::from(byte))
        }
        kind => {
            data.pad_to(if kind == Kind::Int64 { kind.size() } else { SLOT_SIZE });
            let offset = data.len() - BASE;
            value.append_bytes(data);
            offset as u32
        }
    }
}

/// The inverse of [`put`].
pub fn read(reader: &mut Reader<'_>) -> Result<Block> {
    let data = resource::read_block(reader)?;
    let base = read_pointer(&mut Reader::at(&data, 2 * TABLE_SIZE)?)?;
    let names = table_at(&data, base, POINTER_SIZE)?.map(|mut pointer| text_at(&data, read_pointer(&mut pointer)?));
    let mut frozen = Frozen { data: &data, base, names: names.collect::<Result<_>>()?, entries_left: data.len() };
    frozen.block(0, 0)
}

struct Frozen<'a> {
    data: &'a [u8],
    base: usize,
    names: Vec<String>,
    /// Records can point at each other, so a small damaged tree could have no end.
    entries_left: usize,
}

impl Frozen<'_> {
    fn block(&mut self, offset: usize, depth: usize) -> Result<Block> {
        const MAX_DEPTH: usize = 256;
        let mut record = Reader::at(self.data, offset)?;
        let params = table_at(self.data, offset, PARAM_SIZE)?;
        record.take(TABLE_SIZE)?;
        let (first_child, child_count) = resource::read_table(&mut record)?;
        record.take(POINTER_SIZE)?;
        let name = self.name(record.u32()? as usize);
        let entries = 1 + params.len();
        ensure!(depth <= MAX_DEPTH && entries <= self.entries_left, "a frozen BLK leads in a circle");
        self.entries_left -= entries;
        let mut block = Block::named(name);
        for mut param in params {
            let slot = param.array()?;
            let name = self.name(param.u16()?.into());
            let Some(kind) = Kind::from_code(param.u8()?) else { bail!("a frozen BLK has a value of no known type") };
            block.push(name, self.value(kind, slot)?);
        }
        for child in 0..child_count {
            block.blocks.push(self.block(first_child + RECORD_SIZE * child, depth + 1)?);
        }
        Ok(block)
    }

    fn name(&self, number: usize) -> String {
        self.names.get(number).cloned().unwrap_or_default()
    }

    fn value(&self, kind: Kind, slot: [u8; SLOT_SIZE]) -> Result<Value> {
        let offset = self.base + u32::from_le_bytes(slot) as usize;
        if kind == Kind::Str {
            return Ok(text_at(self.data, offset)?.as_str().into());
        }
        let mut reader = if kind.size() <= SLOT_SIZE { Reader::new(&slot) } else { Reader::at(self.data, offset)? };
        let reader = &mut reader;
        Ok(match kind {
            Kind::Str | Kind::Int => Value::Int(reader.i32()?),
            Kind::Real => Value::Real(reader.f32()?),
            Kind::Bool => Value::Bool(reader.u8()? != 0),
            Kind::Color => Value::Color(reader.array().map(|[blue, green, red, alpha]| [red, green, blue, alpha])?),
            Kind::Int64 => Value::Int64(reader.u64()? as i64),
            Kind::Point2 => Value::Point2(read_reals(reader)?),
            Kind::Point3 => Value::Point3(read_reals(reader)?),
            Kind::Point4 => Value::Point4(read_reals(reader)?),
            Kind::Matrix => Value::Matrix(Box::new(read_reals(reader)?)),
            Kind::IntPoint2 => Value::IntPoint2(read_words(reader)?.map(u32::cast_signed)),
            Kind::IntPoint3 => Value::IntPoint3(read_words(reader)?.map(u32::cast_signed)),
            Kind::IntPoint4 => Value::IntPoint4(read_words(reader)?.map(u32::cast_signed)),
        })
    }
}
