//! The `.dxp.bin` texture pack: an index of names, DDSx headers and records, followed by the payloads.

use super::ddsx::HEADER_SIZE;
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};
use crate::text;

pub const MAGIC: [u8; 4] = *b"DxP2";
/// Magic, version, texture count and index size. Offsets inside the index count from the end of these.
pub const PREAMBLE_SIZE: usize = 16;

/// Three table references and a pointer, which the engine overwrites when it loads the index.
const TABLE_REFERENCES_SIZE: usize = 56;
const PAYLOAD_ALIGNMENT: u64 = 8;
/// Payloads of larger packs start on such a boundary, so that binary patches stay small.
const PATCH_PAGE: usize = 65_536;
const CHEAP_PADDING: usize = 1024;
const LARGE_CONTENT: u64 = 131_072;
const MAX_CONTENT: u64 = 2000 << 20;
/// The game keeps a texture's place in its pack in 16 bits, and the last number means "none".
const MAX_TEXTURES: usize = u16::MAX as usize;

/// One texture of a pack.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The whole stored name, such as `icon*?ac`.
    pub name: String,
    pub header: [u8; HEADER_SIZE],
    /// Of the payload as it is stored.
    pub size: u64,
}

/// Where everything goes in the file. All gaps are zeros.
#[derive(Debug)]
pub struct Layout {
    /// The start of the file, up to the end of the index.
    pub head: Vec<u8>,
    /// Of each entry's payload, in the order given; they never fall.
    pub offsets: Vec<u64>,
    pub file_size: u64,
}

/// A pack's index, as read from a file.
#[derive(Debug)]
pub struct Index {
    pub version: u32,
    /// In name order, each with the offset of its payload in the file.
    pub entries: Vec<(Entry, u64)>,
}

fn record_size(version: u32) -> Result<usize> {
    match version {
        2 => Ok(24),
        3 => Ok(12),
        _ => bail!("texture pack version {version} does not exist: the versions are 2 and 3"),
    }
}

/// The base texture among the fields that follow a name's `?`. It is the last, `s` and a name; the only other `s` is the
/// value of the first, `f`.
pub fn base_in_fields(fields: &str) -> Option<&str> {
    fields.strip_prefix("fs").unwrap_or(fields).split_once('s').map(|(_, base)| base)
}

/// Refuses a pack of more textures than the game tells apart. Each `$hq` and `$tq` part counts.
pub fn check_count(textures: usize) -> Result<()> {
    ensure!(
        textures <= MAX_TEXTURES,
        "the pack has {textures} textures, but the game takes {MAX_TEXTURES} from one: move some to another pack"
    );
    Ok(())
}

/// Refuses an asset's name that the game would take apart in the wrong place.
pub fn check_name(name: &str) -> Result<()> {
    ensure!(!name.contains(['*', '?']), "the game reads `*` and `?` in `{name}` as the end of the name: rename it");
    Ok(())
}

/// Lays out a pack whose payloads follow in the order of `entries`. Names are stored in lower case.
pub fn layout(version: u32, entries: &[Entry]) -> Result<Layout> {
    check_count(entries.len())?;
    for entry in entries {
        check_name(entry.name.rsplit_once('*').map_or(&entry.name, |(name, _fields)| name))?;
    }
    let records_size = record_size(version)? * entries.len();
    let content = entries.iter().fold(0_u64, |sum, entry| sum.saturating_add(entry.size + HEADER_SIZE as u64));
    ensure!(
        content < MAX_CONTENT,
        "the textures take {}, but a pack holds less than {}: move some to another pack",
        text::byte_size(content),
        text::byte_size(MAX_CONTENT)
    );

    let names: Vec<_> = entries.iter().map(|entry| text::to_bytes(&entry.name).to_ascii_lowercase()).collect();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&entry| &names[entry]);
    if let Some(pair) = order.windows(2).find(|pair| names[pair[0]] == names[pair[1]]) {
        bail!("two textures have the stored name \"{}\"", text::readable(&entries[pair[0]].name));
    }

    let mut index = vec![0; TABLE_REFERENCES_SIZE];
    let mut name_offsets = Vec::with_capacity(order.len());
    for &entry in &order {
        name_offsets.push(index.len() as u64);
        index.extend_from_slice(&names[entry]);
        index.push(0);
    }
    let start_table = |index: &mut Vec<u8>, table: usize, alignment: usize| {
        index.pad_to(alignment);
        index.patch_u32(16 * table, index.len() as u32);
        index.patch_u32(16 * table + 4, entries.len() as u32);
    };
    start_table(&mut index, 0, 8);
    name_offsets.into_iter().for_each(|offset| index.put_u64(offset));
    start_table(&mut index, 1, 32);
    order.iter().for_each(|&entry| index.extend_from_slice(&entries[entry].header));
    start_table(&mut index, 2, 1);

    let mut file_size = first_payload_offset(PREAMBLE_SIZE + index.len() + records_size, entries.len(), content);
    let mut offsets = Vec::with_capacity(entries.len());
    for entry in entries {
        let offset = file_size.next_multiple_of(PAYLOAD_ALIGNMENT);
        offsets.push(offset);
        file_size = offset + entry.size;
    }
    ensure!(i32::try_from(file_size).is_ok(), "the pack would be larger than its 32-bit offsets can address");
    for &entry in &order {
        let (offset, size) = (offsets[entry] as i32, entries[entry].size as i32);
        let record: &[i32] = if version == 2 { &[0, 0, -1, offset, size, 0] } else { &[0, offset, size] };
        record.iter().for_each(|&field| index.put_i32(field));
    }

    let mut head = MAGIC.to_vec();
    [version, entries.len() as u32, index.len() as u32].into_iter().for_each(|field| head.put_u32(field));
    head.append(&mut index);
    Ok(Layout { head, offsets, file_size })
}

fn first_payload_offset(index_end: usize, count: usize, content: u64) -> u64 {
    let page = index_end.next_multiple_of(PATCH_PAGE);
    let paged = count > 1 && (page - index_end < CHEAP_PADDING || content > LARGE_CONTENT);
    (if paged { page } else { index_end.next_multiple_of(32) }) as u64
}

/// How many bytes of the file [`read_index`] needs, from its first [`PREAMBLE_SIZE`].
pub fn head_size(preamble: &[u8]) -> Result<usize> {
    ensure!(preamble.starts_with(&MAGIC), "not a texture pack: it does not start with \"DxP2\"");
    Ok(PREAMBLE_SIZE + Reader::at(preamble, 12)?.u32()? as usize)
}

/// Reads the index from the start of a file, and checks all of it that the engine's loader relies on.
/// The DDSx headers are passed on unchecked.
pub fn read_index(head: &[u8], file_size: u64) -> Result<Index> {
    let head_size = head_size(head)?;
    let mut reader = Reader::at(head, MAGIC.len())?;
    let (version, count) = (reader.u32()?, reader.u32()? as usize);
    let record_size = record_size(version)?;
    let index = Reader::at(head, PREAMBLE_SIZE)?.take(head_size - PREAMBLE_SIZE)?;
    ensure!(index.len() >= TABLE_REFERENCES_SIZE, "the index has only {} bytes", index.len());

    let mut spans = vec![(0, TABLE_REFERENCES_SIZE as u64)];
    let mut table = |number: usize, what: &str, item_size: usize, alignment: usize| {
        let mut reference = Reader::at(index, 16 * number)?;
        let (start, items) = (reference.u32()? as usize, reference.u32()? as usize);
        ensure!(items == count, "the {what} table has {items} entries, but the pack has {count} textures");
        ensure!(start.is_multiple_of(alignment), "the {what} table is not aligned to {alignment} bytes");
        let bytes = Reader::at(index, start)?.items(count, item_size)?;
        spans.push((start as u64, (start + bytes.len()) as u64));
        Ok(Reader::new(bytes))
    };
    let mut names = table(0, "name", 8, 8)?;
    let mut headers = table(1, "header", HEADER_SIZE, 4)?;
    let mut records = table(2, "record", record_size, 4)?;
    ensure!(version != 2 || spans[3].1 == index.len() as u64, "the record table does not end the index");

    let mut entries = Vec::with_capacity(count);
    let (mut previous, mut name_bytes) = (None, 0);
    for _ in 0..count {
        let name_start = names.u64()?;
        let name = Reader::at(index, name_start.try_into().unwrap_or(usize::MAX))?.until_nul()?;
        name_bytes += name.len();
        ensure!(name_bytes <= index.len(), "the names overlap");
        spans.push((name_start, name_start + name.len() as u64 + 1));
        let shown = String::from_utf8_lossy(name);
        ensure!(previous < Some(name), "the names are not in rising order at \"{shown}\"");
        previous = Some(name);

        let mut record = Reader::at(records.take(record_size)?, if version == 2 { 12 } else { 4 })?;
        let (offset, size) = (u64::from(record.u32()?), u64::from(record.u32()?));
        ensure!(
            offset + size <= file_size,
            "the file is cut short: \"{shown}\" ends at byte {}, but there are {file_size}",
            offset + size
        );
        if size > 0 {
            ensure!(offset >= head_size as u64, "the payload of \"{shown}\" lies inside the index");
            spans.push((offset - PREAMBLE_SIZE as u64, offset + size - PREAMBLE_SIZE as u64));
        }
        entries.push((Entry { name: text::from_bytes(name).into_owned(), header: headers.array()?, size }, offset));
    }
    spans.sort_unstable();
    ensure!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "tables, names or payloads overlap");
    Ok(Index { version, entries })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(name: &str, size: u64) -> Entry {
        Entry { name: name.to_owned(), header: [size as u8; HEADER_SIZE], size }
    }

    #[test]
    fn payloads_keep_their_order_and_the_index_is_sorted() {
        let entries = [entry("b*", 5), entry("c$hq*", 0), entry("a*?ac", 9)];
        for (version, start) in [(2, 288), (3, 256)] {
            let pack = layout(version, &entries).unwrap();
            assert_eq!((pack.offsets, pack.file_size), (vec![start, start + 8, start + 8], start + 17));
            let index = read_index(&pack.head, pack.file_size).unwrap();
            let expected =
                [(2, start + 8), (0, start), (1, start + 8)].map(|(at, offset)| (entries[at].clone(), offset));
            assert_eq!((index.version, &index.entries[..]), (version, &expected[..]));
        }
    }

    #[test]
    fn large_packs_of_several_textures_start_on_a_page() {
        assert_eq!(layout(3, &[entry("a*", 200_000), entry("b*", 8)]).unwrap().offsets[0], 65_536);
        assert_eq!(layout(3, &[entry("a*", 200_000)]).unwrap().offsets[0], 160);
    }

    #[test]
    fn refuses_what_the_format_cannot_hold() {
        assert!(layout(4, &[]).is_err());
        assert!(layout(3, &[entry("a*", 1), entry("A*", 1)]).is_err());
        assert!(layout(3, &[entry("a*", MAX_CONTENT)]).is_err());
        assert!(layout(3, &[entry("what?*", 1)]).is_err());
        assert!(layout(3, &[entry("a*b*?ac", 1)]).is_err());
    }

    #[test]
    fn a_pack_holds_as_many_textures_as_sixteen_bits_can_number() {
        let entries: Vec<_> = (0..65_536).map(|number| entry(&format!("t{number}*"), 0)).collect();
        assert!(layout(3, &entries[1..]).is_ok());
        assert!(layout(3, &entries).unwrap_err().message.contains("65536 textures"));
    }

    #[test]
    fn damage_is_an_error_and_never_a_panic() {
        let pack = layout(3, &[entry("a*", 40), entry("b*", 40)]).unwrap();
        assert!(read_index(&pack.head, pack.file_size - 1).is_err());
        for at in 0..pack.head.len() {
            assert!(read_index(&pack.head[..at], pack.file_size).is_err());
            let mut head = pack.head.clone();
            head[at] ^= 0xFF;
            assert!(read_index(&head, pack.file_size).is_err() || at >= PREAMBLE_SIZE + 8);
        }
    }
}
