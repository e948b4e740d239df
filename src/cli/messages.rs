//! Errors and warnings as people see them, with the offending line quoted.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::output::{BAD, BOLD, DIM, NOTICE, PLACE, plain, styled};
use crate::diagnostic::{Diagnostic, FileName, Location};
use crate::{files, text};

/// A larger file is not read again just to quote it.
const MAX_QUOTED_FILE: u64 = 16 << 20;
/// How much of a long line is quoted on each side of the caret.
const QUOTED_REACH: usize = 60;

pub struct Renderer {
    root: PathBuf,
    /// The lines of the files quoted so far, since messages may go back and forth between files.
    quoted: FxHashMap<FileName, Vec<Vec<char>>>,
    quoted_size: u64,
    quotes: bool,
}

impl Renderer {
    pub fn new(root: PathBuf) -> Self {
        Self { root, quoted: FxHashMap::default(), quoted_size: 0, quotes: true }
    }

    pub fn without_quotes(self) -> Self {
        Self { quotes: false, ..self }
    }

    /// A file outside the root is easier to open by its whole path.
    fn place(&self, at: Location) -> String {
        at.relative_to(if at.file.path().starts_with(&self.root) { &self.root } else { Path::new("") })
    }

    pub fn render(&mut self, diagnostic: &Diagnostic) -> String {
        let style = if diagnostic.is_error() { BAD } else { NOTICE };
        let mut lines =
            vec![format!("{}: {}", styled(style, diagnostic.severity.word()), styled(BOLD, &diagnostic.message))];
        if let Some(at) = diagnostic.location {
            let column = if at.column == 0 { String::new() } else { format!(":{}", at.column) };
            lines.push(format!("  --> {}", styled(PLACE, format_args!("{}{column}", self.place(at)))));
            if let Some((before, rest)) = self.excerpt(at) {
                let (number, bar) = (format!("{:>4}", at.line), styled(DIM, "|"));
                lines.push(format!("{} {bar} {before}{rest}", styled(DIM, &number)));
                let (margin, gap) = (" ".repeat(number.len()), " ".repeat(before.chars().count()));
                lines.extend((at.column > 0).then(|| format!("{margin} {bar} {gap}{}", styled(style, "^"))));
            }
        }
        let related = diagnostic.related.iter();
        lines.extend(related.map(|(role, at)| format!("  {}: {}", plain(role), styled(PLACE, self.place(*at)))));
        let help = diagnostic.help.iter().map(|help| help.lines().map(plain).collect::<Vec<_>>().join("\n        "));
        lines.extend(help.map(|help| format!("  {}: {help}", styled(BOLD, "help"))));
        lines.join("\n") + "\n"
    }

    /// Empty for a file that cannot be read.
    fn lines_of(&mut self, file: FileName) -> &[Vec<char>] {
        if self.quoted_size > 2 * MAX_QUOTED_FILE && !self.quoted.contains_key(&file) {
            self.quoted.clear();
            self.quoted_size = 0;
        }
        self.quoted.entry(file).or_insert_with(|| {
            let bytes = files::read_limited(file.path(), MAX_QUOTED_FILE).unwrap_or_default();
            self.quoted_size += bytes.len() as u64;
            text::from_bytes(&bytes).trim_start_matches('\u{FEFF}').lines().map(|line| line.chars().collect()).collect()
        })
    }

    /// The line's text before the column, and from it on.
    fn excerpt(&mut self, at: Location) -> Option<(String, String)> {
        let index = at.line.checked_sub(1).filter(|_| self.quotes)? as usize;
        let line = self.lines_of(at.file).get(index)?;
        let column = at.column.saturating_sub(1) as usize;
        let part = |skipped: usize, count: usize| {
            plain(line.iter().skip(skipped).take(count).collect::<String>().replace('\t', " "))
        };
        let cut = |is_cut: bool| if is_cut { "..." } else { "" };
        let (start, reach) = (column.saturating_sub(QUOTED_REACH), 2 * QUOTED_REACH - column.min(QUOTED_REACH));
        let is_longer = line.len() > column + reach;
        Some((
            format!("{}{}", cut(start > 0), part(start, column - start)),
            format!("{}{}", part(column, reach), cut(is_longer)),
        ))
    }
}
