//! Looks inside texture packs, resource packs and vromfs archives, whoever wrote them.

pub mod diff;
pub mod equivalence;
pub mod extract;
mod file_names;
mod header_copies;
pub mod memory;
pub mod outputs;
mod pack_lists;
mod preview;
mod resource;
mod texture;
pub mod verify;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

pub use preview::{texture_as_dds, thumbnails};

use crate::blk::Name;
use crate::classes;
use crate::diagnostic::{Diagnostic, Result, bail, causes, ensure};
use crate::formats::{ddsx, dxp, grp, vromfs};
use crate::{files, text};

/// Names and lists of references can share their bytes in a pack, so a small file could ask for any amount of memory.
const MAX_LISTING_SIZE: usize = 128 << 20;
/// Room for an archive's header, digest and signature.
const ARCHIVE_OVERHEAD: u64 = 1 << 20;

/// An open pack or archive. Of a pack, only the index has been read.
pub struct Pack {
    pub path: PathBuf,
    pub size: u64,
    pub kind: Kind,
    /// In the order of the index.
    pub entries: Vec<Entry>,
    store: Store,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Textures {
        version: u32,
    },
    Resources {
        version: u32,
    },
    Archive {
        platform: String,
    },
    /// One `.ddsx` file.
    LooseTexture,
}

enum Store {
    /// It is opened for each read, since a game has more packs than a process may have open files.
    File,
    Archive(vromfs::Archive),
}

#[derive(Debug)]
pub struct Entry {
    /// For a texture, the part of the stored name before the `*`.
    pub name: Name,
    /// As stored. That of a resource includes the padding after it.
    pub size: u64,
    pub content: Content,
    /// The offset in a pack, or the place among an archive's files.
    position: u64,
}

#[derive(Debug)]
pub enum Content {
    /// `fields` is what follows `*?` in the stored name.
    Texture {
        header: ddsx::Header,
        fields: Name,
    },
    /// A reference that is `None` is an empty slot.
    Resource {
        class_id: u32,
        references: Vec<Option<Name>>,
    },
    File,
}

impl Kind {
    pub fn noun(&self) -> &'static str {
        match self {
            Self::Textures { .. } => "texture pack",
            Self::Resources { .. } => "resource pack",
            Self::Archive { .. } => "vromfs archive",
            Self::LooseTexture => "DDSx file",
        }
    }

    pub fn entry_noun(&self) -> &'static str {
        match self {
            Self::Textures { .. } | Self::LooseTexture => "texture",
            Self::Resources { .. } => "resource",
            Self::Archive { .. } => "file",
        }
    }
}

impl Entry {
    pub fn header(&self) -> Option<&ddsx::Header> {
        if let Content::Texture { header, .. } = &self.content { Some(header) } else { None }
    }

    /// A resource's class by name, or else by its number in hexadecimal.
    pub fn class(&self) -> Option<Cow<'static, str>> {
        let Content::Resource { class_id, .. } = self.content else { return None };
        Some(classes::with_id(class_id).map_or_else(|| format!("{class_id:08X}").into(), |class| class.name.into()))
    }
}

impl Pack {
    /// The content decides what kind of file it is.
    pub fn open(path: &Path) -> Result<Self> {
        Self::read_index(path).map_err(|error| error.in_file(path))
    }

    fn read_index(path: &Path) -> Result<Self> {
        let failed = |error: io::Error| Diagnostic::io("read", path, &error);
        let metadata = path.metadata().map_err(failed)?;
        ensure!(metadata.is_file(), "this is not a file, so it is no pack");
        let (mut file, size) = (File::open(path).map_err(failed)?, metadata.len());
        let preamble = read_span(&mut file, 0, size.min(dxp::PREAMBLE_SIZE as u64)).map_err(failed)?;
        let mut head = |head_size: usize| {
            ensure!(
                head_size as u64 <= size,
                "the file is cut short: its index takes {head_size} bytes, but it has {size}"
            );
            ensure!(head_size <= MAX_LISTING_SIZE, "the index {}", past_the_limit());
            read_span(&mut file, 0, head_size as u64).map_err(failed)
        };
        let (kind, entries) = match preamble.first_chunk() {
            Some(&dxp::MAGIC) => texture_entries(&head(dxp::head_size(&preamble)?)?, size)?,
            Some([b'G', b'R', b'P', _]) => resource_entries(&head(grp::head_size(&preamble)?)?, size)?,
            Some(b"DDSx") => (Kind::LooseTexture, vec![loose_texture(path, &head(ddsx::HEADER_SIZE)?, size)?]),
            Some(vromfs::MAGIC | vromfs::EXTENDED_MAGIC) => return Self::read_archive(path, size),
            Some(mark) => {
                causes::refuse_lfs_pointer(&head(size.min(causes::MAX_LFS_POINTER_SIZE) as usize)?)?;
                bail!("this is no .dxp.bin, .grp, .ddsx or vromfs file: it starts with `{}`", mark.escape_ascii())
            }
            None => bail!("the file is cut short: it has {}", text::counted(preamble.len(), "byte")),
        };
        Ok(Self { path: path.to_owned(), size, kind, entries, store: Store::File })
    }

    /// An archive is packed as a whole, so all of it is read.
    fn read_archive(path: &Path, size: u64) -> Result<Self> {
        let bytes = files::read_limited(path, vromfs::MAX_BODY_SIZE as u64 + ARCHIVE_OVERHEAD)?;
        let archive = vromfs::Archive::read(&bytes)?;
        ensure!(archive.files().count() <= MAX_LISTING_SIZE / size_of::<Entry>(), "the index {}", past_the_limit());
        let entries = archive.files().zip(0..).map(|((name, content), position)| Entry {
            name: name.into(),
            size: content.len() as u64,
            content: Content::File,
            position,
        });
        let (kind, entries) = (Kind::Archive { platform: archive.platform.clone() }, entries.collect());
        Ok(Self { path: path.to_owned(), size, kind, entries, store: Store::Archive(archive) })
    }

    /// An entry's bytes as they are stored.
    fn read(&self, entry: &Entry) -> Result<Cow<'_, [u8]>> {
        match &self.store {
            Store::Archive(archive) => Ok(archive.content(entry.position as usize).into()),
            Store::File => {
                let bytes =
                    File::open(&self.path).and_then(|mut file| read_span(&mut file, entry.position, entry.size));
                bytes.map(Cow::Owned).map_err(|error| Diagnostic::io("read", &self.path, &error))
            }
        }
    }

    /// Names the file and the entry in a message about it.
    fn blame(&self, entry: &Entry, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.about(format_args!("{} `{}`", self.kind.entry_noun(), entry.name)).in_file(&self.path)
    }
}

fn past_the_limit() -> String {
    format!("takes more than the limit of {}", text::byte_size(MAX_LISTING_SIZE as u64))
}

fn read_span(file: &mut File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}

fn texture_entries(head: &[u8], file_size: u64) -> Result<(Kind, Vec<Entry>)> {
    let index = dxp::read_index(head, file_size)?;
    let entry = |(stored, position): (dxp::Entry, u64)| {
        let (name, tail) = stored.name.split_once('*').unwrap_or((&stored.name, ""));
        let header = ddsx::Header::parse(&stored.header);
        let header = header.map_err(|error| error.about(format_args!("texture `{name}`")))?;
        let content = Content::Texture { header, fields: tail.trim_start_matches('?').into() };
        Ok(Entry { name: name.into(), size: stored.size, content, position })
    };
    Ok((Kind::Textures { version: index.version }, index.entries.into_iter().map(entry).collect::<Result<_>>()?))
}

fn loose_texture(path: &Path, head: &[u8], file_size: u64) -> Result<Entry> {
    let header = ddsx::Header::parse(&crate::bytes::Reader::new(head).array()?)?;
    let position = ddsx::HEADER_SIZE as u64;
    Ok(Entry {
        name: files::name_as_text(path.file_stem().unwrap_or_default()).into(),
        size: file_size - position,
        content: Content::Texture { header, fields: Name::default() },
        position,
    })
}

fn resource_entries(head: &[u8], file_size: u64) -> Result<(Kind, Vec<Entry>)> {
    let header = grp::Header::read(head, file_size)?;
    let mut memory = 0;
    let mut keep = |name: Option<Cow<'_, str>>| {
        memory += size_of::<Name>() + name.as_ref().map_or(0, |name| name.len());
        ensure!(memory <= MAX_LISTING_SIZE, "the list of names and references {}", past_the_limit());
        Ok(name.map(Name::from))
    };
    let entry = |resource| {
        let references = header.references(resource).map(&mut keep).collect::<Result<_>>()?;
        Ok(Entry {
            name: keep(Some(header.name(resource)))?.unwrap_or_default(),
            size: resource.size_bound,
            content: Content::Resource { class_id: resource.class_id, references },
            position: resource.offset,
        })
    };
    Ok((Kind::Resources { version: header.version }, header.resources.iter().map(entry).collect::<Result<_>>()?))
}
