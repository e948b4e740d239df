//! Writes the fat binary form, byte for byte as the engine does.

use rustc_hash::FxHashMap;

use super::{FAT, FAT_SHARED_RUNS, NAME_REFERENCE};
use crate::blk::{Block, Document, Kind, MAX_ENTRIES, Param, Value};
use crate::bytes::Put;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::text;

/// Values wider than a slot, each stored once whatever its type.
#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    offsets: FxHashMap<Vec<u8>, u32>,
}

impl Pool {
    fn add(&mut self, value: &Value) -> u32 {
        *self.offsets.entry(bytes_of(value)).or_insert_with_key(|item| {
            self.bytes.extend_from_slice(item);
            (self.bytes.len() - item.len()) as u32
        })
    }
}

fn bytes_of(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.append_bytes(&mut bytes);
    bytes
}

fn put_uleb(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn write(document: &Document, share_runs: bool) -> Result<Vec<u8>> {
    let blocks = breadth_first(&document.root);
    let params: Vec<&Param> = blocks.iter().flat_map(|block| &block.params).collect();
    let mut pool = Pool::default();
    let records = param_records(document, &params, &mut pool)?;

    let (mut stored_records, mut block_records) = (Vec::new(), Vec::new());
    let mut run_starts: FxHashMap<&[[u8; 8]], usize> = FxHashMap::default();
    let (mut remaining, mut next_child) = (records.as_slice(), 1);
    for block in &blocks {
        ensure!(
            block.params.len().max(block.blocks.len()) <= MAX_ENTRIES,
            "a block holds more than {MAX_ENTRIES} entries"
        );
        put_uleb(&mut block_records, document.names.get_index_of(&block.name).map_or(0, |index| index + 1));
        put_uleb(&mut block_records, block.params.len());
        put_uleb(&mut block_records, block.blocks.len());
        if !block.blocks.is_empty() {
            put_uleb(&mut block_records, next_child);
            next_child += block.blocks.len();
        }
        let run;
        (run, remaining) = remaining.split_at(block.params.len());
        let mut start = stored_records.len();
        if share_runs && !run.is_empty() {
            start = *run_starts.entry(run).or_insert(start);
            put_uleb(&mut block_records, start);
        }
        if start == stored_records.len() {
            stored_records.extend_from_slice(run);
        }
    }

    let mut out = vec![if share_runs { FAT_SHARED_RUNS } else { FAT }];
    put_uleb(&mut out, document.names.len());
    if !document.names.is_empty() {
        let table: Vec<u8> =
            document.names.iter().flat_map(|name| [&text::to_bytes(name)[..], &[0]].concat()).collect();
        put_uleb(&mut out, table.len());
        out.extend(table);
    }
    for count in [blocks.len(), stored_records.len(), pool.bytes.len()] {
        put_uleb(&mut out, count);
    }
    Ok([&out, &pool.bytes, stored_records.as_flattened(), &block_records].concat())
}

fn breadth_first(root: &Block) -> Vec<&Block> {
    let mut blocks = vec![root];
    let mut next = 0;
    while let Some(&block) = blocks.get(next) {
        blocks.extend(&block.blocks);
        next += 1;
    }
    blocks
}

/// Strings enter the pool first, then the wide values.
fn param_records(document: &Document, params: &[&Param], pool: &mut Pool) -> Result<Vec<[u8; 8]>> {
    let mut slots = vec![0; params.len()];
    for (slot, param) in slots.iter_mut().zip(params) {
        if let Value::Str(string) = &param.value {
            let reference = document.names.get_index_of(string).map(|index| index as u32 | NAME_REFERENCE);
            *slot = reference.unwrap_or_else(|| pool.add(&param.value));
        }
    }
    if params.iter().any(|param| param.value.kind().size() > 4) {
        pool.bytes.pad_to(4);
    }
    let record = |(&slot, param): (&u32, &&Param)| {
        let kind = param.value.kind();
        let name = document.names.get_index_of(&param.name).ok_or_else(|| {
            Diagnostic::error("a parameter with no name cannot be stored in binary BLK")
                .at(param.at)
                .with_help("name it")
        })?;
        let mut record = (name as u32 | (kind as u32) << 24).to_le_bytes().to_vec();
        match kind {
            Kind::Str => record.put_u32(slot),
            _ if kind.size() > 4 => record.put_u32(pool.add(&param.value)),
            _ => param.value.append_bytes(&mut record),
        }
        Ok(std::array::from_fn(|index| record.get(index).copied().unwrap_or(0)))
    };
    slots.iter().zip(params).map(record).collect()
}
