//! A scanned folder and its `.folder.blk`.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use compact_str::CompactStringExt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Rule, ok_or_report, spelling};
use crate::blk::{Block, Document, Name};
use crate::diagnostic::{Diagnostic, Result};
use crate::pattern::{PatternSet, Sieve};
use crate::{files, text};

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
    /// With every link resolved.
    pub real_path: PathBuf,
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
    /// A subfolder, before it is visited.
    pub(super) fn child(&self, name: &str, real_path: PathBuf) -> Self {
        Self {
            path: self.path_of(name),
            real_path,
            shown_path: self.shown_path_of(name),
            path_from_base: format!("{}/{name}", self.path_from_base),
            parent: None,
            base: self.base,
            config: None,
        }
    }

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

    /// A switch of its `.folder.blk`, such as `exported` or `scan_assets`. All are on by default, and none is inherited.
    pub fn switch(&self, name: &str) -> bool {
        self.settings().bool(name).unwrap_or(true)
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path.join(files::os_name(file))
    }

    /// Where an entry really lies. If it is a link itself, that is not followed.
    pub(super) fn real_path_of(&self, name: &str) -> PathBuf {
        self.real_path.join(files::os_name(name))
    }

    pub fn shown_path_of(&self, file: &str) -> String {
        [self.shown_path.as_str(), if self.shown_path.is_empty() { "" } else { "/" }, file].concat()
    }

    /// A file's path from the base folder, with `/`.
    pub fn path_below_base(&self, file: &str) -> String {
        self.path_from_base.split_once('/').map_or_else(|| file.to_owned(), |(_, below)| format!("{below}/{file}"))
    }

    /// The names, in lower case, of all tags of up to `most_parts` folders that apply here.
    pub fn tag_names(&self, most_parts: usize) -> FxHashSet<Name> {
        if most_parts == 0 {
            return FxHashSet::default();
        }
        let path = self.path_from_base.to_ascii_lowercase();
        let parts: Vec<_> = path.split('/').skip(1).collect();
        (1..=most_parts.min(parts.len()))
            .flat_map(|length| parts.windows(length))
            .map(|run| run.join_compact("/"))
            .collect()
    }
}

/// Above this many rules in one file, a name is tried only on those that a sieve lets through.
const MOST_RULES_UNSIEVED: usize = 128;

/// A loaded `.folder.blk`.
#[derive(Debug)]
pub struct FolderConfig {
    pub settings: Block,
    pub rules: Vec<Arc<Rule>>,
    /// Every pattern of every rule, in order.
    patterns: Arc<OnceLock<PatternSet>>,
    /// Of the rules' `find` patterns.
    sieve: Option<Sieve>,
    /// Set by an audited scan, once it offers a file in a folder that these rules reach.
    pub(super) has_file_in_reach: AtomicBool,
}

/// Compiled sets by their patterns. Projects repeat the same rules in thousands of folders, mostly through includes.
#[derive(Default)]
pub(super) struct KnownSets(Mutex<FxHashMap<Vec<Name>, Arc<OnceLock<PatternSet>>>>);

impl FolderConfig {
    /// `None` if the file or one of its rules is faulty, so that no file is then judged by the wrong rules.
    pub(super) fn new(loaded: Result<Document>, sets: &KnownSets, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut settings = ok_or_report(loaded, diagnostics)?.root;
        spelling::check_folder(&settings, diagnostics);
        let blocks: Vec<Block> = settings.blocks.extract_if(.., |block| block.name == "virtual_res_blk").collect();
        let mut next_pattern = 0;
        let rules: Vec<_> = blocks.into_iter().map(|block| Rule::new(block, &mut next_pattern, diagnostics)).collect();
        let rules: Vec<_> = rules.into_iter().map(|rule| rule.map(Arc::new)).collect::<Option<_>>()?;
        let written =
            rules.iter().flat_map(|rule| rule.patterns()).map(|pattern| Name::new(&pattern.written)).collect();
        let patterns = sets.0.lock().unwrap_or_else(PoisonError::into_inner).entry(written).or_default().clone();
        let sieve =
            if rules.len() > MOST_RULES_UNSIEVED { Sieve::new(rules.iter().map(|rule| &rule.find)) } else { None };
        Some(Self { settings, rules, patterns, sieve, has_file_in_reach: AtomicBool::new(false) })
    }

    /// In order, the rules that might match a file. The others surely miss it.
    pub(super) fn likely_rules(&self, folder: &Folder, file: &str) -> Cow<'_, [Arc<Rule>]> {
        let Some(sieve) = &self.sieve else { return Cow::Borrowed(&self.rules) };
        // The path holds the name, so it serves the rules with `findInPath` and those without.
        let passed = sieve.pass(&text::to_bytes(&folder.path_below_base(file)));
        passed.into_iter().map(|number| self.rules[number].clone()).collect()
    }

    /// For an audited scan. With a sieve, it is quicker to try the likely rules than to ask them all.
    pub(super) fn may_have_rule_without_hit(&self) -> bool {
        self.sieve.is_some() || self.rules.iter().any(|rule| !rule.has_hit.load(Ordering::Relaxed))
    }

    pub(super) fn pattern_set(&self) -> &PatternSet {
        self.patterns.get_or_init(|| PatternSet::new(self.rules.iter().flat_map(|rule| rule.patterns())))
    }
}
