//! From a record in a pack to its levels.

use rustc_hash::FxHashMap;

use super::{Content, Entry, Pack};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::ddsx::difference::{self, Blocks, MAX_CHAIN};
use crate::formats::ddsx::{Header, Shape, Texture, flag};
use crate::formats::dxp;
use crate::pixels::{Image, Linear, MAX_SIDE, Rgba8, stored};

/// A payload is held as it grows, split into levels, and as a file.
const COPIES_IN_FLIGHT: u64 = 4;

/// A texture's entry, and the pack that holds it.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub pack: &'a Pack,
    pub entry: &'a Entry,
    pub header: &'a Header,
}

impl<'a> Record<'a> {
    pub fn of(pack: &'a Pack, entry: &'a Entry) -> Option<Self> {
        Some(Self { pack, entry, header: entry.header()? })
    }

    pub fn size(self) -> (u16, u16) {
        (self.header.width, self.header.height)
    }

    /// Without its packing. Nothing is unpacked unless the stated size is one that the texture can have.
    pub fn payload(self) -> Result<Vec<u8>> {
        self.header.check_sizes(self.entry.size)?;
        let (width, height) = self.size();
        ensure!(
            usize::from(width.max(height)) <= MAX_SIDE,
            "it is {width}x{height}, but no side may exceed {MAX_SIDE}"
        );
        crate::memory::check_fits(COPIES_IN_FLIGHT * u64::from(self.header.unpacked_size))?;
        let mut payload = Vec::new();
        self.header.unpack(&self.pack.read(self.entry)?, &mut payload)?;
        Ok(payload)
    }

    /// The name of the texture to which this one belongs, if it is a part such as `wall$hq`.
    pub fn stem(self) -> &'a str {
        self.entry.name.split('$').next().unwrap_or_default()
    }

    fn base_field(self) -> Option<&'a str> {
        let Content::Texture { fields, .. } = &self.entry.content else { return None };
        dxp::base_in_fields(fields)
    }
}

/// Like [`stored::decode_level`], with a limit: a small stream can unpack to a level that fits in no memory once decoded.
pub fn decode(shape: Shape, bytes: &[u8]) -> Result<(Image, Option<Image<Linear>>)> {
    let texels = shape.width * shape.height * shape.surface_count();
    ensure!(
        texels <= MAX_SIDE * MAX_SIDE,
        "it has {texels} texels, but no more than {MAX_SIDE}x{MAX_SIDE} are decoded"
    );
    crate::memory::check_fits(COPIES_IN_FLIGHT * (texels * size_of::<Rgba8>()) as u64)?;
    stored::decode_level(shape, bytes)
}

/// The textures of some packs by name, for the records that depend on others.
pub struct Library<'a>(FxHashMap<&'a str, Vec<Record<'a>>>);

impl<'a> Library<'a> {
    /// Where packs have the same name, the earlier pack wins.
    pub fn new(packs: impl IntoIterator<Item = &'a Pack>) -> Self {
        let mut records = FxHashMap::<_, Vec<_>>::default();
        for pack in packs {
            for record in pack.entries.iter().filter_map(|entry| Record::of(pack, entry)) {
                records.entry(record.entry.name.as_str()).or_default().push(record);
            }
        }
        Self(records)
    }

    pub fn named(&self, name: &str) -> &[Record<'a>] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }

    /// The records of a texture and of its parts, given by these suffixes.
    fn parts<const N: usize>(&self, stem: &str, suffixes: [&str; N]) -> impl Iterator<Item = Record<'a>> {
        suffixes.map(|suffix| self.named(&format!("{stem}{suffix}"))).into_iter().flatten().copied()
    }

    /// A `$hq` part has no fields, and a forced thumbnail takes those of its texture.
    pub fn base_name(&self, record: Record<'a>) -> Option<&'a str> {
        record.base_field().or_else(|| self.parts(record.stem(), ["", "$tq"]).find_map(Record::base_field))
    }

    /// The records that could hold the top level of the base with this name.
    pub fn base_records(&self, name: &str) -> impl Iterator<Item = Record<'a>> {
        self.parts(name, ["$hq", ""])
    }

    /// The levels that are stored. A difference is applied to its base.
    pub fn texture(&self, record: Record<'a>) -> Result<Texture> {
        self.texture_at_depth(record, 0)
    }

    fn texture_at_depth(&self, record: Record<'a>, depth: usize) -> Result<Texture> {
        ensure!(!record.header.is_empty(), "the record is empty");
        let (payload, shape) = (record.payload()?, record.header.shape()?);
        if !record.header.has(flag::DIFFERENCE) {
            let levels = record.header.split_levels(&payload)?.into_iter().map(<[u8]>::to_vec).collect();
            return Ok(Texture { shape, levels });
        }
        ensure!(depth < MAX_CHAIN, "its base textures form a circle, or a chain of more than {MAX_CHAIN}");
        let name = self.base_name(record);
        let base = name.and_then(|name| self.base_records(name).find(|base| base.size() == record.size()));
        let base = base.ok_or_else(|| {
            let base = name.map_or("a texture that is named in another pack".to_owned(), |name| {
                format!("`{name}`, which is not in this pack at that size")
            });
            Diagnostic::error(format!("it is stored as a difference from {base}"))
                .with_help("name the other pack to `pack extract` with --with")
        })?;
        let base = self.texture_at_depth(base, depth + 1)?;
        ensure!(base.shape.kind == shape.kind, "its base texture is a cube or a volume");
        let top = difference::apply(shape.format, &payload, Blocks::new(base.shape.format, &base.levels[0])?)?;
        Ok(Texture { shape, levels: vec![top] })
    }
}
