//! A scanned folder and its `.folder.blk`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::{Rule, spelling};
use crate::blk::{Block, Document, Name};
use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::pattern::PatternSet;

/// A position in [`super::Scan::folders`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FolderId(pub(super) u32);

impl FolderId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Folder {
    pub path: PathBuf,
    /// From the project folder, with `/`; empty for the project folder itself.
    pub shown_path: String,
    /// From the base folder's own name down, with `/`.
    pub path_from_base: String,
    pub parent: Option<FolderId>,
    /// Which of the project's bases it lies in.
    pub base: usize,
    pub config: Option<Arc<FolderConfig>>,
}

impl Folder {
    pub fn name(&self) -> &str {
        self.path_from_base.rsplit('/').next().unwrap_or_default()
    }

    /// Its `.folder.blk` without the rules; empty if it has none.
    pub fn settings(&self) -> &Block {
        self.config.as_ref().map_or(Block::empty(), |config| &config.settings)
    }

    /// The rules of its own `.folder.blk`.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.config.iter().flat_map(|config| &config.rules).map(Arc::as_ref)
    }

    /// Its `export{}`.
    pub fn export(&self) -> &Block {
        self.settings().child("export")
    }

    /// One of the four switches, all of which are on by default and never inherited.
    pub fn switch(&self, name: &str) -> bool {
        self.settings().bool(name).unwrap_or(true)
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path.join(files::os_name(file))
    }

    pub fn shown_path_of(&self, file: &str) -> String {
        [self.shown_path.as_str(), if self.shown_path.is_empty() { "" } else { "/" }, file].concat()
    }

    /// A file's path from the base folder, with `/`.
    pub fn path_below_base(&self, file: &str) -> String {
        self.path_from_base.split_once('/').map_or_else(|| file.to_owned(), |(_, below)| format!("{below}/{file}"))
    }

    /// Whether `/tag/` occurs in the path below the base, ignoring case.
    pub fn has_tag(&self, tag: &str) -> bool {
        let below_base = self.path_from_base.find('/').map_or("", |slash| &self.path_from_base[slash..]);
        format!("{below_base}/").to_ascii_lowercase().contains(&format!("/{}/", tag.to_ascii_lowercase()))
    }
}

/// A loaded `.folder.blk`.
#[derive(Debug)]
pub struct FolderConfig {
    pub settings: Block,
    pub rules: Vec<Arc<Rule>>,
    /// Every pattern of every rule, in order.
    pub(super) patterns: Arc<OnceLock<PatternSet>>,
}

/// Compiled sets by their patterns. Projects repeat the same rules in thousands of folders, mostly through includes.
#[derive(Default)]
pub(super) struct KnownSets(Mutex<FxHashMap<Vec<Name>, Arc<OnceLock<PatternSet>>>>);

impl FolderConfig {
    /// `None` if the file or one of its rules is faulty, so that no file is then judged by the wrong rules.
    pub(super) fn new(loaded: Result<Document>, sets: &KnownSets, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut settings = loaded.map_err(|error| diagnostics.push(error)).ok()?.root;
        spelling::check_folder(&settings, diagnostics);
        let blocks: Vec<Block> = settings.blocks.extract_if(.., |block| block.name == "virtual_res_blk").collect();
        let mut next_pattern = 0;
        let rules: Vec<_> = blocks.into_iter().map(|block| Rule::new(block, &mut next_pattern, diagnostics)).collect();
        let rules: Vec<_> = rules.into_iter().map(|rule| rule.map(Arc::new)).collect::<Option<_>>()?;
        let written =
            rules.iter().flat_map(|rule| rule.patterns()).map(|pattern| Name::new(&pattern.written)).collect();
        let patterns = sets.0.lock().unwrap_or_else(PoisonError::into_inner).entry(written).or_default().clone();
        Some(Self { settings, rules, patterns })
    }

    pub(super) fn pattern_set(&self) -> &PatternSet {
        self.patterns.get_or_init(|| PatternSet::new(self.rules.iter().flat_map(|rule| rule.patterns())))
    }
}
