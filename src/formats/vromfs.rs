//! The vromfs archive. Every form is read, and the one written holds a pack list and the packs' headers.

use md5::{Digest, Md5};

use super::packing;
use crate::bytes::{Put, Reader};
use crate::diagnostic::{Result, bail, ensure};
use crate::text;

pub const MAGIC: &[u8; 4] = b"VRFs";
/// The mark of the form whose header has an extension.
pub const EXTENDED_MAGIC: &[u8; 4] = b"VRFx";
const ZSTD_FLAG: u32 = 0x4000_0000;
/// Set by the packer that follows the body with its digest, and perhaps a signature.
const SIGNED_FLAG: u32 = 0x8000_0000;
const PACKED_SIZE_MASK: u32 = 0x3FFF_FFFF;
const DIGEST_SIZE: usize = 16;
/// Its own size, flags and a version.
const LEAST_EXTENSION_SIZE: usize = 8;
const HAS_ATTRIBUTES: u16 = 2;
/// The archive is written again whenever any pack changes, and a higher level would take longer than most such builds.
const ZSTD_LEVEL: i32 = 3;
const MASK: [u32; 4] = [0xAA55_AA55, 0xF00F_F00F, 0xAA55_AA55, 0x1248_1248];
/// Far above the headers of any game's packs.
pub const MAX_BODY_SIZE: usize = 256 << 20;

/// An unpacked archive.
#[derive(Debug)]
pub struct Archive {
    pub platform: String,
    body: Vec<u8>,
    /// Where each name and each file lies in the body, in stored order.
    entries: Vec<[std::ops::Range<usize>; 2]>,
}

/// Its own inverse.
fn mask(frame: &mut [u8]) {
    fn apply(bytes: &mut [u8], words: impl Iterator<Item = u32>) {
        bytes.iter_mut().zip(words.flat_map(u32::to_le_bytes)).for_each(|(byte, key)| *byte ^= key);
    }
    let length = frame.len();
    if length >= 16 {
        apply(frame, MASK.into_iter());
    }
    if length >= 32 {
        apply(&mut frame[(length & !3) - 16..], MASK.into_iter().rev());
    }
}

/// An archive of these files. Their contents are stored in the order given, their names sorted.
pub fn write(platform: &str, files: &[(String, Vec<u8>)]) -> Result<Vec<u8>> {
    let mut sorted: Vec<usize> = (0..files.len()).collect();
    sorted.sort_by_key(|&index| text::to_bytes(&files[index].0));
    let mut body = vec![0; 32 + 8 * files.len()];
    body.pad_to(16);
    for (slot, &index) in sorted.iter().enumerate() {
        body.patch_u32(32 + 8 * slot, body.len() as u32);
        body.extend(text::to_bytes(&files[index].0).iter().chain(&[0]));
    }
    body.pad_to(16);
    let spans = body.len();
    for (table, offset) in [(0, 32), (16, spans)] {
        body.patch_u32(table, offset as u32);
        body.patch_u32(table + 4, files.len() as u32);
    }
    body.resize(spans + 16 * files.len(), 0);
    let mut slots = vec![0; files.len()];
    sorted.iter().enumerate().for_each(|(slot, &index)| slots[index] = slot);
    for ((_, content), slot) in files.iter().zip(slots) {
        body.pad_to(16);
        body.patch_u32(spans + 16 * slot, body.len() as u32);
        body.patch_u32(spans + 16 * slot + 4, content.len() as u32);
        body.extend_from_slice(content);
    }
    let mut frame = packing::pack_zstd(&body, packing::Search::Level(ZSTD_LEVEL), None)?;
    ensure!(body.len() <= MAX_BODY_SIZE && frame.len() <= PACKED_SIZE_MASK as usize, "the index archive is too large");
    mask(&mut frame);
    let mut archive = MAGIC.to_vec();
    archive.extend(std::iter::repeat_n(0, 4usize.saturating_sub(platform.len())).chain(platform.bytes()).take(4));
    archive.put_u32(body.len() as u32);
    archive.put_u32(ZSTD_FLAG | frame.len() as u32);
    archive.extend(frame);
    Ok(archive)
}

/// Passes over the header's extension. Returns where the body holds the files' attributes, if it has any.
fn read_extension(reader: &mut Reader<'_>) -> Result<Option<usize>> {
    let size = usize::from(reader.clone().u16()?);
    ensure!(size >= LEAST_EXTENSION_SIZE, "the archive's extended header has only {size} bytes");
    let mut extension = Reader::new(reader.take(size)?);
    let (_size, flags, _version) = (extension.u16()?, extension.u16()?, extension.u32()?);
    (flags & HAS_ATTRIBUTES != 0).then(|| Ok(extension.u32()? as usize)).transpose()
}

impl Archive {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let magic = &reader.array()?;
        ensure!(magic == MAGIC || magic == EXTENDED_MAGIC, "this is not a vromfs archive");
        let platform = String::from_utf8_lossy(reader.take(4)?).replace('\0', "");
        let (size, word) = (reader.u32()? as usize, reader.u32()?);
        ensure!(
            size <= MAX_BODY_SIZE,
            "the archive unpacks to more than the limit of {}",
            text::byte_size(MAX_BODY_SIZE as u64)
        );
        let attributes = if magic == EXTENDED_MAGIC { read_extension(&mut reader)? } else { None };
        let body = match (word & PACKED_SIZE_MASK) as usize {
            0 => reader.take(size)?.to_vec(),
            packed if word & ZSTD_FLAG == 0 => packing::unpack_zlib(reader.take(packed)?, size)?,
            packed => {
                let mut frame = reader.take(packed)?.to_vec();
                mask(&mut frame);
                packing::unpack_zstd(&frame, size)?
            }
        };
        if word & SIGNED_FLAG != 0 || !reader.rest().is_empty() {
            let digest = reader.take(DIGEST_SIZE)?;
            ensure!(digest == &Md5::digest(&body)[..], "the archive is damaged: its content does not match its MD5");
        }
        let table = |at: usize, item_size: usize| {
            let mut reference = Reader::at(&body, at)?;
            Reader::at(&body, reference.u32()? as usize)?.items(reference.u32()? as usize, item_size)
        };
        let (names, spans) = (table(0, 8)?, table(16, 16)?);
        ensure!(names.is_empty() || !spans.is_empty(), "the archive is only an index of files that are kept elsewhere");
        if let Some(start) = attributes {
            Reader::at(&body, start)?.take(1 + names.len() / 8).map_err(|error| error.about("file attributes"))?;
        }
        ensure!(names.len() * 2 == spans.len(), "the archive has different numbers of names and files");
        let mut name_bytes = 0;
        let locate = |(name, span): (&[u8], &[u8])| {
            let (name_start, mut span) = (Reader::new(name).u32()? as usize, Reader::new(span));
            let name_length = Reader::at(&body, name_start)?.until_nul()?.len();
            let (start, size) = (span.u32()? as usize, span.u32()? as usize);
            name_bytes += name_length;
            if name_bytes > body.len() || Reader::at(&body, start)?.take(size).is_err() {
                bail!("the archive's names overlap, or a file lies outside it");
            }
            Ok([name_start..name_start + name_length, start..start + size])
        };
        let entries = names.chunks(8).zip(spans.chunks(16)).map(locate).collect::<Result<_>>()?;
        Ok(Self { platform, body, entries })
    }

    /// Each file's name and content, in stored order.
    pub fn files(&self) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, &[u8])> {
        self.entries
            .iter()
            .map(|[name, content]| (text::from_bytes(&self.body[name.clone()]), &self.body[content.clone()]))
    }

    /// The content of the file at this place in [`Self::files`].
    pub fn content(&self, position: usize) -> &[u8] {
        &self.body[self.entries[position][1].clone()]
    }

    pub fn file(&self, name: &str) -> Option<&[u8]> {
        self.files().find(|(stored, _)| stored.eq_ignore_ascii_case(name)).map(|(_, content)| content)
    }
}
