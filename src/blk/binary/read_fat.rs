//! Reads the fat binary form.

use std::ops::Range;

use super::{Allowance, NAME_REFERENCE};
use crate::blk::{Block, Document, Kind, MAX_DEPTH, MAX_ENTRIES, NO_NAME, Name, Param, Value};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::text;

struct BlockRecord {
    /// The name's index plus one, or 0 for none.
    name: usize,
    params: Range<usize>,
    children: Range<usize>,
}

struct Tables<'a> {
    names: Vec<Name>,
    pool: &'a [u8],
    params: &'a [[u8; 8]],
    /// Each is taken when it joins the tree, so a second parent finds it gone.
    blocks: Vec<Option<BlockRecord>>,
    allowance: Allowance,
}

/// `body` starts after the tag byte. Its own names are numbered after the shared `names`.
pub fn read(body: &[u8], shared_runs: bool, mut names: Vec<Name>) -> Result<Document> {
    let mut reader = Reader::new(body);
    let mut allowance = Allowance::default();
    names.extend(read_names(&mut reader, &mut allowance)?);
    let (block_count, param_count, pool_size) = (uleb(&mut reader)?, uleb(&mut reader)?, uleb(&mut reader)?);
    let pool = reader.take(pool_size)?;
    let params = reader.items(param_count, 8)?.as_chunks().0;
    allowance.take(block_count.saturating_mul(size_of::<Block>() + size_of::<BlockRecord>()))?;
    let mut blocks = Vec::new();
    let mut next_param = 0;
    for _ in 0..block_count {
        let (name, param_count, child_count) = (uleb(&mut reader)?, uleb(&mut reader)?, uleb(&mut reader)?);
        ensure!(param_count.max(child_count) <= MAX_ENTRIES, "a block holds more than {MAX_ENTRIES} entries");
        let first_child = if child_count > 0 { uleb(&mut reader)? } else { 0 };
        let first_param = if shared_runs && param_count > 0 { uleb(&mut reader)? } else { next_param };
        next_param = if shared_runs { 0 } else { first_param + param_count };
        let (params, children) = (first_param..first_param + param_count, first_child..first_child + child_count);
        blocks.push(Some(BlockRecord { name, params, children }));
    }
    let mut tables = Tables { names, pool, params, blocks, allowance };
    let root = if block_count == 0 { Block::default() } else { tables.block(0, 0)? };
    Ok(Document { root, names: tables.names.into_iter().collect() })
}

fn uleb(reader: &mut Reader<'_>) -> Result<usize> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = reader.u8()?;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number as usize);
        }
    }
    bail!("the binary BLK is damaged: a number at offset {} does not end", reader.position())
}

pub(super) fn read_names(reader: &mut Reader<'_>, allowance: &mut Allowance) -> Result<Vec<Name>> {
    let count = uleb(reader)?;
    if count == 0 {
        return Ok(Vec::new());
    }
    let size = uleb(reader)?;
    let mut table = Reader::new(reader.take(size)?);
    allowance.take(count.saturating_mul(2 * size_of::<Name>()))?;
    (0..count).map(|_| Ok(text::from_bytes(table.until_nul()?).into())).collect()
}

fn out_of_range(what: &str) -> Diagnostic {
    Diagnostic::error(format!("the binary BLK is damaged: {what} is out of range"))
}

impl Tables<'_> {
    fn name(&self, index: usize) -> Result<Name> {
        self.names.get(index).cloned().ok_or_else(|| out_of_range("a name index"))
    }

    fn block(&mut self, index: usize, depth: usize) -> Result<Block> {
        ensure!(depth <= MAX_DEPTH, "blocks are nested deeper than the limit of {MAX_DEPTH}");
        let slot = self.blocks.get_mut(index).ok_or_else(|| out_of_range("a child index"))?;
        let Some(record) = slot.take() else { bail!("the binary BLK is damaged: block {index} has two parents") };
        let name = record.name.checked_sub(1).map_or(Ok(NO_NAME.into()), |index| self.name(index))?;
        self.allowance.take(name.len())?;
        let run = self.params.get(record.params).ok_or_else(|| out_of_range("a run of parameters"))?;
        Ok(Block {
            name,
            params: run.iter().map(|&param| self.param(param)).collect::<Result<_>>()?,
            blocks: record.children.map(|child| self.block(child, depth + 1)).collect::<Result<_>>()?,
            at: None,
        })
    }

    fn param(&mut self, [low, middle, high, code, slot @ ..]: [u8; 8]) -> Result<Param> {
        let Some(kind) = Kind::from_code(code) else { bail!("the binary BLK has the unknown type code {code}") };
        let offset = u32::from_le_bytes(slot);
        let value = match kind {
            Kind::Str if offset & NAME_REFERENCE != 0 => {
                Some(Value::Str(self.name((offset ^ NAME_REFERENCE) as usize)?))
            }
            Kind::Int | Kind::Real | Kind::Color | Kind::Bool => Value::from_bytes(kind, &slot),
            _ => self.pool.get(offset as usize..).and_then(|bytes| Value::from_bytes(kind, bytes)),
        };
        let name = self.name(u32::from_le_bytes([low, middle, high, 0]) as usize)?;
        let param = Param { name, value: value.ok_or_else(|| out_of_range("a value's offset"))?, at: None };
        self.allowance.take_param(&param)?;
        Ok(param)
    }
}
