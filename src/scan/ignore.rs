//! The gitignore-style patterns that keep files out of a preset's scan.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{EntryKind, Folder, ok_or_report};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::project::{IgnoreRules, Project};
use crate::text;

const MAX_FILE_SIZE: u64 = 1 << 20;

pub struct IgnoreList {
    rules: &'static IgnoreRules,
    matcher: Gitignore,
    /// The last line of each pattern. Those that always apply have none.
    lines: FxHashMap<String, Option<Location>>,
}

impl IgnoreList {
    /// `None` if this kind of project ignores nothing.
    pub fn of(project: &Project, diagnostics: &mut Vec<Diagnostic>) -> Option<Self> {
        let rules = project.preset?.ignore_rules()?;
        let mut lines = ok_or_report(own_lines(project, rules.file), diagnostics).unwrap_or_default();
        lines.extend(rules.always.split_whitespace().map(|pattern| (pattern.to_owned(), None)));
        let mut builder = GitignoreBuilder::new(&project.folder);
        // The official tools ignore case too.
        builder.case_insensitive(true).ok()?;
        let faulty = |error| Diagnostic::error(format!("{} cannot be used: {error}", rules.file));
        for (pattern, at) in &lines {
            diagnostics.extend(builder.add_line(None, pattern).err().map(|error| faulty(error).at(*at)));
        }
        let matcher = ok_or_report(builder.build().map_err(faulty), diagnostics)?;
        let lines = lines.into_iter().map(|(pattern, at)| (pattern.trim_end().to_owned(), at)).collect();
        Some(Self { rules, matcher, lines })
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.rules.source_suffixes.iter().any(|suffix| text::strip_suffix_folded(name, suffix).is_some())
    }

    /// Like [`Self::reason`], for a file.
    pub fn file_reason(&self, folder: &Folder, name: &str) -> Option<(String, Option<Location>)> {
        let is_exempt = folder.shown_path.is_empty() && name.eq_ignore_ascii_case(self.rules.never);
        self.reason(&folder.path_of(name), EntryKind::File).filter(|_| !is_exempt)
    }

    /// Why a path is ignored, if it is, and the line that says so. The folders above it are not looked at.
    pub fn reason(&self, path: &Path, kind: EntryKind) -> Option<(String, Option<Location>)> {
        let is_folder = kind == EntryKind::Folder;
        let ignore::Match::Ignore(glob) = self.matcher.matched(path, is_folder) else { return None };
        let pattern = glob.original();
        let at = self.lines.get(pattern.trim_end()).copied().flatten();
        let subject = if is_folder { "a folder above it" } else { "it" };
        let origin =
            if at.is_some() { format!("in {}", self.rules.file) } else { "which is always ignored".to_owned() };
        Some((format!("{subject} matches `{pattern}`, {origin}"), at))
    }
}

fn own_lines(project: &Project, file: &str) -> Result<Vec<(String, Option<Location>)>> {
    let Some(path) = project.find(&project.folder.join(file))? else { return Ok(Vec::new()) };
    let bytes = project.roots.finder.read(&path, MAX_FILE_SIZE)?;
    let file = Location::of_file(&path);
    if bytes.contains(&0) {
        return Err(Diagnostic::error("this file is UTF-16, or not text").at(file).with_help("save it as UTF-8"));
    }
    let content = text::from_bytes(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    let lines = content.trim_start_matches('\u{FEFF}').lines().zip(1..);
    Ok(lines.map(|(pattern, line)| (pattern.to_owned(), Some(Location { line, ..file }))).collect())
}
