//! The head of a pack and the place of each resource, worked out from sizes alone so that packs can be streamed.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::pool::Pool;
use super::{EMPTY_SLOT, ENTRY_SIZE, PREAMBLE_SIZE, link_record_size, order};
use crate::bytes::Put;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::resource::{PutResource, TABLE_SIZE};
use crate::text;

const ALIGNMENT: usize = 16;
/// The engine keeps offsets in signed 32-bit numbers.
const MAX_FILE_SIZE: u64 = 2000 << 20;
const SPLIT_THE_PACK: &str = "spread its assets over several packs";

/// One resource that goes into a pack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub class_id: u32,
    /// `None` is an empty slot.
    pub references: Vec<Option<String>>,
    pub size: u64,
}

/// A pack is its head, then each resource at its offset, with zeros between.
#[derive(Clone, Debug)]
pub struct Layout {
    pub head: Vec<u8>,
    /// In the order in which the entries were given.
    pub offsets: Vec<u64>,
    pub file_size: u64,
}

/// Lays out a pack of version 2 or 3. `entries` are in scan order.
pub fn layout(version: u32, entries: &[Entry]) -> Result<Layout> {
    ensure!(matches!(version, 2 | 3), "resource pack version {version} does not exist, only 2 and 3");
    let targets = targets_in_pack(entries)?;
    let ranks = order::ranks_by_name(entries.iter().map(|entry| entry.name.as_str()));
    let link_order = order::link_order(&targets, &ranks);
    let entry_order =
        if version == 2 { (0..entries.len()).collect() } else { order::entry_order(&targets, &ranks, &link_order) };

    let mut names = Names::default();
    for &index in &entry_order {
        names.number(&entries[index].name)?;
    }
    let mut pool = Pool::new();
    let links = link_order.iter().map(|&index| Link::new(&entries[index], &mut names, &mut pool));
    let links = links.collect::<Result<Vec<_>>>()?;

    let (name_bytes, name_offsets) = names.to_bytes(PREAMBLE_SIZE + 3 * TABLE_SIZE);
    let name_table = (PREAMBLE_SIZE + 3 * TABLE_SIZE + name_bytes.len()).next_multiple_of(ALIGNMENT);
    let entry_table = name_table + 4 * name_offsets.len();
    let link_table = (entry_table + ENTRY_SIZE * entries.len()).next_multiple_of(ALIGNMENT);
    let pool_start = link_table + link_record_size(version) * links.len();
    let pool_end = pool_start + 2 * pool.numbers.len();
    let (offsets, file_size) = place_resources(entries, &entry_order, pool_end)?;

    let mut head = format!("GRP{version}").into_bytes();
    for end in [pool_start, pool_end, file_size as usize] {
        head.put_u32((end - PREAMBLE_SIZE) as u32);
    }
    head.put_table(name_table, name_offsets.len());
    head.put_table(entry_table, entries.len());
    head.put_table(link_table, links.len());
    head.extend(name_bytes);
    head.pad_to(ALIGNMENT);
    name_offsets.iter().for_each(|&offset| head.put_u32(offset));
    for (name_number, &index) in (0..).zip(&entry_order) {
        head.put_u32(entries[index].class_id);
        head.put_u32(offsets[index] as u32);
        head.put_u32(name_number);
    }
    head.pad_to(ALIGNMENT);
    links.iter().for_each(|link| link.write(version, pool_start, &mut head));
    pool.numbers.iter().for_each(|&number| head.put_u16(number));
    head.pad_to(ALIGNMENT);
    Ok(Layout { head, offsets, file_size })
}

fn targets_in_pack(entries: &[Entry]) -> Result<Vec<Vec<usize>>> {
    let mut indices = FxHashMap::default();
    for (index, entry) in entries.iter().enumerate() {
        if indices.insert(entry.name.to_ascii_lowercase(), index).is_some() {
            bail!("two resources of this pack are named `{}`", entry.name);
        }
    }
    let find = |name: &String| indices.get(&name.to_ascii_lowercase()).copied();
    Ok(entries.iter().map(|entry| entry.references.iter().flatten().filter_map(find).collect()).collect())
}

/// The offsets, and the size of the file.
fn place_resources(entries: &[Entry], entry_order: &[usize], head_size: usize) -> Result<(Vec<u64>, u64)> {
    let mut offsets = vec![0; entries.len()];
    let mut end = head_size.next_multiple_of(ALIGNMENT) as u64;
    for &index in entry_order {
        offsets[index] = end.next_multiple_of(ALIGNMENT as u64);
        end = offsets[index].saturating_add(entries[index].size);
        if end >= MAX_FILE_SIZE {
            return Err(Diagnostic::error("the pack would reach the limit of 2000 MiB").with_help(SPLIT_THE_PACK));
        }
    }
    Ok((offsets, end))
}

/// Names in the order of their numbers, by their lower-case form. The first spelling is stored.
#[derive(Default)]
struct Names<'a>(IndexMap<String, &'a str, FxBuildHasher>);

impl<'a> Names<'a> {
    fn number(&mut self, name: &'a str) -> Result<u16> {
        let entry = self.0.entry(name.to_ascii_lowercase());
        let number = u16::try_from(entry.index()).ok().filter(|&number| number != EMPTY_SLOT);
        entry.or_insert(name);
        number.ok_or_else(|| {
            Diagnostic::error(format!("the pack holds or refers to more than {EMPTY_SLOT} names"))
                .with_help(SPLIT_THE_PACK)
        })
    }

    /// The names with their terminators, and each one's offset if the first lies at `start`.
    fn to_bytes(&self, start: usize) -> (Vec<u8>, Vec<u32>) {
        let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
        for name in self.0.values() {
            offsets.push((start + bytes.len()) as u32);
            bytes.extend_from_slice(&text::to_bytes(name));
            bytes.push(0);
        }
        (bytes, offsets)
    }
}

struct Link {
    class_id: u32,
    name: u16,
    count: u16,
    pool_position: usize,
}

impl Link {
    fn new<'a>(entry: &'a Entry, names: &mut Names<'a>, pool: &mut Pool) -> Result<Self> {
        let Ok(count) = u16::try_from(entry.references.len()) else {
            bail!("`{}` has {} references, and the limit is {}", entry.name, entry.references.len(), u16::MAX);
        };
        let numbers =
            entry.references.iter().map(|name| name.as_ref().map_or(Ok(EMPTY_SLOT), |name| names.number(name)));
        let pool_position = pool.place(&numbers.collect::<Result<Vec<_>>>()?);
        Ok(Self { class_id: entry.class_id, name: names.number(&entry.name)?, count, pool_position })
    }

    fn write(&self, version: u32, pool_start: usize, head: &mut Vec<u8>) {
        let offset = if self.count == 0 { 0 } else { pool_start + 2 * self.pool_position };
        head.put_u32(self.class_id);
        head.put_u16(self.name);
        if version == 2 {
            head.put_u16(self.name);
            head.put_table(offset, self.count.into());
        } else {
            head.put_u16(self.count);
            head.put_pointer(offset);
        }
    }
}
