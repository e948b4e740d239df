//! Frozen BLK: a tree that the game uses in place.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::resource::{Codec, POINTER_SIZE, PutResource, TABLE_SIZE};
use crate::blk::{Block, Kind, NO_NAME, Value};
use crate::bytes::Put;
use crate::diagnostic::{Result, ensure};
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
