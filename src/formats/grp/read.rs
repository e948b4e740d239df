//! The head of a pack, checked for all that the game's loader relies on.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{EMPTY_SLOT, ENTRY_SIZE, PREAMBLE_SIZE, link_record_size};
use crate::bytes::Reader;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::resource::{read_pointer, read_table};
use crate::text;

/// Far above any real name. Names may overlap, so without a limit a small file could take long to read.
const MAX_NAME_LENGTH: usize = 4096;

/// What a pack holds. It borrows from the pack's bytes, so its size is bounded by theirs.
#[derive(Clone, Debug)]
pub struct Header<'a> {
    pub version: u32,
    /// The size of the head, up to the end of the references.
    pub size: usize,
    /// In the order of the file.
    pub resources: Vec<Resource<'a>>,
    names: Vec<&'a [u8]>,
}

#[derive(Clone, Debug)]
pub struct Resource<'a> {
    pub class_id: u32,
    /// 0 if it has no data.
    pub offset: u64,
    /// The bytes up to the next resource, padding included: a pack does not store sizes.
    pub size_bound: u64,
    /// Its place among the link records, which is the order in which the game creates resources.
    pub link_position: usize,
    name: u16,
    references: &'a [[u8; 2]],
}

/// How many bytes of the file [`Header::read`] needs, from its first 16.
pub fn head_size(preamble: &[u8]) -> Result<usize> {
    Ok(PREAMBLE_SIZE + Reader::at(preamble, 8)?.u32()? as usize)
}

impl<'a> Header<'a> {
    /// `start` is the file, or at least its head.
    pub fn read(start: &'a [u8], file_size: u64) -> Result<Self> {
        let mut reader = Reader::new(start);
        let version = match &reader.array()? {
            b"GRP2" => 2,
            b"GRP3" => 3,
            other => bail!("this is no resource pack: it starts with `{}`, not GRP2 or GRP3", other.escape_ascii()),
        };
        let mut end = || reader.u32().map(|length| (length as usize).saturating_add(PREAMBLE_SIZE));
        let (tables_end, size, stated_size) = (end()?, end()?, end()? as u64);
        ensure!(
            stated_size == file_size,
            "the pack is cut short or damaged: it has {file_size} bytes, but says {stated_size}"
        );
        ensure!(tables_end <= size, "the pack is damaged: its tables end at {tables_end}, past its head at {size}");
        let head = Reader::new(start).take(size)?;
        let tables = &head[..tables_end];

        let mut reader = Reader::at(tables, PREAMBLE_SIZE)?;
        let mut table = |item_size: usize| {
            let (offset, count) = read_table(&mut reader)?;
            Reader::at(tables, offset)?.items(count, item_size).map(|items| items.chunks(item_size).map(Reader::new))
        };
        let (name_offsets, entries, links) = (table(4)?, table(ENTRY_SIZE)?, table(link_record_size(version))?);
        ensure!(
            entries.len() == links.len(),
            "the pack has {} entries but {} link records",
            entries.len(),
            links.len()
        );
        let names = name_offsets.map(|mut offset| read_name(tables, offset.u32()? as usize)).collect::<Result<_>>()?;
        let mut header = Self { version, size, resources: Vec::new(), names };
        header.read_entries(entries, file_size)?;
        header.read_links(links, head)?;
        Ok(header)
    }

    pub fn name(&self, resource: &Resource<'_>) -> Cow<'a, str> {
        text::from_bytes(self.names[usize::from(resource.name)])
    }

    /// `None` is an empty slot.
    pub fn references(&self, resource: &Resource<'a>) -> impl Iterator<Item = Option<Cow<'a, str>>> {
        let numbers = resource.references.iter().map(|&bytes| u16::from_le_bytes(bytes));
        numbers.map(|number| (number != EMPTY_SLOT).then(|| text::from_bytes(self.names[usize::from(number)])))
    }

    fn read_entries(&mut self, entries: impl DoubleEndedIterator<Item = Reader<'a>>, file_size: u64) -> Result<()> {
        let mut next_offset = file_size;
        for mut entry in entries.rev() {
            let (class_id, offset, name) = (entry.u32()?, u64::from(entry.u32()?), entry.u16()?);
            ensure!(usize::from(name) < self.names.len(), "an entry has name number {name}, which the pack lacks");
            let mut resource = Resource { class_id, offset, size_bound: 0, link_position: 0, name, references: &[] };
            if offset != 0 {
                let room = self.size as u64..=next_offset;
                ensure!(room.contains(&offset), "`{}` lies at {offset}, outside {room:?}", self.name(&resource));
                (resource.size_bound, next_offset) = (next_offset - offset, offset);
            }
            self.resources.push(resource);
        }
        self.resources.reverse();
        Ok(())
    }

    fn read_links(&mut self, links: impl Iterator<Item = Reader<'a>>, head: &'a [u8]) -> Result<()> {
        let mut unlinked: FxHashMap<_, _> = self.resources.iter().map(|it| (it.name, it.class_id)).zip(0..).collect();
        // Lists may share all their bytes, so each place is checked once: this is how far a valid list can run from it.
        let mut valid_run = vec![0_u32; head.len() + 2];
        for (at, pair) in head.windows(2).enumerate().rev() {
            let number = u16::from_le_bytes([pair[0], pair[1]]);
            if number == EMPTY_SLOT || usize::from(number) < self.names.len() {
                valid_run[at] = valid_run[at + 2] + 1;
            }
        }
        for (position, mut link) in links.enumerate() {
            let (class_id, name, third) = (link.u32()?, link.u16()?, link.u16()?);
            let (offset, count) =
                if self.version == 2 { read_table(&mut link)? } else { (read_pointer(&mut link)?, third.into()) };
            let Some(index): Option<usize> = unlinked.remove(&(name, class_id)) else {
                bail!("link record {position} matches no entry, or one that is already linked");
            };
            let list = Reader::at(head, offset)?.items(count, 2)?;
            let owner = self.name(&self.resources[index]);
            ensure!(count <= valid_run[offset] as usize, "`{owner}` refers to a name number that the pack lacks");
            self.resources[index].references = list.as_chunks().0;
            self.resources[index].link_position = position;
        }
        Ok(())
    }
}

fn read_name(tables: &[u8], offset: usize) -> Result<&[u8]> {
    let rest = Reader::at(tables, offset)?.rest();
    let name = Reader::new(&rest[..rest.len().min(MAX_NAME_LENGTH)]).until_nul();
    name.map_err(|_| Diagnostic::error(format!("the name at {offset} has no end within {MAX_NAME_LENGTH} bytes")))
}
