//! Writes entries to files: textures as DDS or PNG, and all else as it is stored.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::texture::{Library, Record, decode};
use super::{Entry, Pack, file_names};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::formats::dds;
use crate::formats::ddsx::{Format, Header, Texture, flag};
use crate::pixels::stored;
use crate::text;

/// What textures are written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    /// Every stored level, not decoded.
    Dds,
    /// The top level in 8 bits, with faces or slices stacked.
    Png,
}

pub struct Options<'a> {
    pub folder: &'a Path,
    /// None means all.
    pub names: &'a [String],
    pub image_format: ImageFormat,
    /// Other packs in which to look for the bases of differences.
    pub others: &'a [Pack],
    /// Phones hold 16-bit colour in another order under the same format code, and a pack does not name its platform.
    pub for_phone: bool,
    pub overwrite: bool,
}

#[derive(Default)]
pub struct Extraction<'a> {
    /// Each with its file and that file's size.
    pub written: Vec<(&'a Entry, PathBuf, u64)>,
    /// Texture records that hold nothing, and so give no file.
    pub empty: Vec<&'a Entry>,
    pub diagnostics: Vec<Diagnostic>,
}

/// An entry that fails does not stop the others.
pub fn extract<'a>(pack: &'a Pack, options: &Options<'_>) -> Extraction<'a> {
    let mut extraction = Extraction::default();
    let unknown = options.names.iter().filter(|name| !pack.entries.iter().any(|entry| is_called(entry, name)));
    extraction.diagnostics.extend(unknown.map(|name| no_such_entry(pack, name)));

    // All entries get their names, so that the choice of entries changes none of them.
    let paths = file_names::distinct(pack.entries.iter().map(|entry| file_name(entry, options.image_format)));
    let is_chosen = |entry| options.names.is_empty() || options.names.iter().any(|name| is_called(entry, name));
    let chosen = pack.entries.iter().zip(paths).filter(|(entry, _)| is_chosen(entry));
    let (empty, chosen): (Vec<_>, Vec<_>) = chosen.partition(|(entry, _)| entry.header().is_some_and(Header::is_empty));
    extraction.empty = empty.into_iter().map(|(entry, _)| entry).collect();

    let library = Library::new([pack].into_iter().chain(options.others));
    let write = |(entry, relative): (&'a Entry, String)| {
        let write = || {
            let path = free_path(&relative, options)?;
            let bytes = match Record::of(pack, entry) {
                Some(record) => Cow::Owned(image_file(library.texture(record)?, record.header, options)?),
                None => pack.read(entry)?,
            };
            files::write_atomically(&path, &bytes).map(|()| (entry, path, bytes.len() as u64))
        };
        write().map_err(|error| pack.blame(entry, error))
    };
    for result in chosen.into_par_iter().map(write).collect::<Vec<_>>() {
        match result {
            Ok(written) => extraction.written.push(written),
            Err(error) => extraction.diagnostics.push(error),
        }
    }
    extraction
}

fn is_called(entry: &Entry, name: &str) -> bool {
    entry.name.eq_ignore_ascii_case(name) || entry.name.eq_ignore_ascii_case(&name.replace('\\', "/"))
}

fn no_such_entry(pack: &Pack, name: &str) -> Diagnostic {
    let help = match text::nearest(name, pack.entries.iter().map(|entry| entry.name.as_str())) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => "`blkbuild pack list` shows the names".to_owned(),
    };
    let message = format!("there is no {} `{name}`", pack.kind.entry_noun());
    Diagnostic::error(message).with_help(help).in_file(&pack.path)
}

fn file_name(entry: &Entry, image_format: ImageFormat) -> String {
    let texture_extension = if image_format == ImageFormat::Dds { "dds" } else { "png" };
    match entry.class().or(entry.header().map(|_| texture_extension.into())) {
        Some(extension) => format!("{}.{extension}", entry.name),
        None => entry.name.to_string(),
    }
}

fn free_path(relative: &str, options: &Options<'_>) -> Result<PathBuf> {
    let path = options.folder.join(relative);
    files::refuse_links_below(options.folder, &path)?;
    if !options.overwrite && path.symlink_metadata().is_ok() {
        return Err(Diagnostic::error("this file already exists").with_help("--force replaces it").in_file(&path));
    }
    Ok(path)
}

fn image_file(mut texture: Texture, header: &Header, options: &Options<'_>) -> Result<Vec<u8>> {
    if options.for_phone && matches!(texture.shape.format, Format::Argb1555 | Format::Argb4) {
        texture.shape.format = stored::with_alpha_in_low_bits(texture.shape.format);
    }
    if options.image_format == ImageFormat::Dds {
        return dds::write(&texture, !header.has(flag::LINEAR));
    }
    let decoded = decode(texture.shape, &texture.levels[0]);
    let (image, _) = decoded.map_err(|error| error.with_help("extract it as DDS"))?;
    image.to_png()
}
