//! The file that is being read, and the files that it names.
//!
//! Models come from strangers, and what they name ends up in a game. So a name is followed only as a relative path,
//! and out of the model's folder only to a file of the expected kind, with a warning.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::warnings::Warnings;
use crate::diagnostic::{Diagnostic, Result, causes};
use crate::files::{self, Finder};
use crate::text;

pub struct Input<'a> {
    /// Absolute.
    pub path: &'a Path,
    pub warnings: &'a Warnings,
    /// If not, a reader only warns of the clips.
    pub keeps_clips: bool,
    finder: Finder,
    found: RefCell<BTreeSet<PathBuf>>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Buffer,
    Image,
    MaterialLibrary,
}

impl Kind {
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Buffer => &["bin", "glbin", "glbuf"],
            Self::Image => &["png", "jpg", "jpeg", "tga", "tif", "tiff", "psd", "hdr", "exr", "dds", "bmp"],
            Self::MaterialLibrary => &["mtl"],
        }
    }
}

/// Whether it has no scheme, drive or share, and does not start at the root, on any system.
pub fn is_relative(written: &str) -> bool {
    let first_part = written.split(['/', '\\']).next().unwrap_or_default();
    !first_part.is_empty() && !first_part.contains(':')
}

/// In lower case.
pub fn extension_of(path: &Path) -> String {
    files::folded(path.extension().unwrap_or_default())
}

pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    let bytes = files::read_limited(path, files::MAX_SOURCE_SIZE)?;
    causes::refuse_lfs_pointer(&bytes).map_err(|error| error.in_file(path))?;
    Ok(bytes)
}

impl<'a> Input<'a> {
    pub fn new(path: &'a Path, warnings: &'a Warnings, keeps_clips: bool) -> Self {
        Self { path, warnings, keeps_clips, finder: Finder::default(), found: RefCell::default() }
    }

    /// Every file that the model names and that exists, whether or not it was read.
    pub fn into_named_files(self) -> BTreeSet<PathBuf> {
        self.found.into_inner()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(self.path)
    }

    /// Finds a file as Windows would: with either slash, and in any case.
    pub fn find(&self, written: &str) -> Result<Option<PathBuf>> {
        self.find_from(self.folder(), written)
    }

    fn find_from(&self, folder: &Path, written: &str) -> Result<Option<PathBuf>> {
        if !is_relative(written) {
            return Ok(None);
        }
        // Cleaning the text first could bring a drive to its start, as in `a/../C:/b`.
        let path = files::clean(&folder.join(files::path_from_text(written)));
        let stays_on_drive = path.components().next() == folder.components().next();
        let found = if stays_on_drive { self.finder.find(&path)? } else { None };
        self.found.borrow_mut().extend(found.clone());
        Ok(found)
    }

    /// Looks from `folder`, which is that of the file that has the name, and from the model's. Then it does the same
    /// with the bare name, since exporters write the author's own paths.
    pub fn find_or_beside(&self, written: &str, folder: &Path) -> Result<Option<PathBuf>> {
        let bare_name = written.rsplit(['/', '\\']).next().unwrap_or(written);
        for attempt in [written, bare_name] {
            for start in [folder, self.folder()] {
                if let Some(path) = self.find_from(start, attempt)?.filter(|path| !path.is_dir()) {
                    return Ok(Some(path));
                }
            }
        }
        Ok(None)
    }

    /// A name in a Windows code page matches no file, and nothing says which code page it is.
    pub fn warn_of_missing(&self, message: &'static str, written: &str) {
        let shown = text::readable(written);
        let cause =
            if shown == written { "" } else { " (its name is not UTF-8: save the file that names it as UTF-8)" };
        self.warnings.add(message, format!("`{shown}`{cause}"));
    }

    /// Reads a file that was found.
    pub fn read(&self, path: &Path, kind: Kind) -> Result<Vec<u8>> {
        let real_folder = files::real_path(self.folder());
        let real = files::real_path(path);
        let way = files::relative_text(&real, &real_folder);
        let is_hidden = way.split('/').any(|part| part.starts_with('.'));
        let is_in_folder = real.starts_with(&real_folder) && !is_hidden;
        let has_usual_extension = kind.extensions().contains(&extension_of(&real).as_str());
        match (is_in_folder, has_usual_extension) {
            (true, true) => {}
            (true, false) => {
                self.warnings.add("a file with an unusual extension went into the model", format!("`{way}`"));
            }
            (false, true) => {
                let message = "a file that is hidden, or outside the model's folder, went into the model";
                self.warnings.add(message, format!("`{way}`"));
            }
            (false, false) => {
                let usual = kind.extensions()[0];
                let message =
                    format!("it names `{way}`, which is hidden or outside its folder, and is no .{usual} file");
                let help = "if that file really belongs to the model, put it beside the model and correct the path";
                return Err(Diagnostic::error(message).with_help(help));
            }
        }
        read_source(path)
    }
}
