//! Errors and warnings as people see them, with the offending line quoted.

use std::path::PathBuf;

use super::output::{BAD, BOLD, DIM, NOTICE, PLACE, plain, styled};
use crate::diagnostic::{Diagnostic, FileName, Location};
use crate::{files, text};

/// A larger file is not read again just to quote it.
const MAX_QUOTED_FILE: u64 = 16 << 20;
/// How much of a long line is quoted on each side of the caret.
const QUOTED_REACH: usize = 60;

pub struct Renderer {
    root: PathBuf,
    /// The lines of the file quoted last, since messages come file by file.
    quoted: Option<(FileName, Vec<Vec<char>>)>,
}

impl Renderer {
    pub fn new(root: PathBuf) -> Self {
        Self { root, quoted: None }
    }

    pub fn render(&mut self, diagnostic: &Diagnostic) -> String {
        let style = if diagnostic.is_error() { BAD } else { NOTICE };
        let mut lines =
            vec![format!("{}: {}", styled(style, diagnostic.severity.word()), styled(BOLD, &diagnostic.message))];
        if let Some(at) = diagnostic.location {
            let column = if at.column == 0 { String::new() } else { format!(":{}", at.column) };
            lines.push(format!("  --> {}", styled(PLACE, format_args!("{}{column}", at.relative_to(&self.root)))));
            if let Some((before, rest)) = self.excerpt(at) {
                let (number, bar) = (format!("{:>4}", at.line), styled(DIM, "|"));
                lines.push(format!("{} {bar} {before}{rest}", styled(DIM, &number)));
                let (margin, gap) = (" ".repeat(number.len()), " ".repeat(before.chars().count()));
                lines.extend((at.column > 0).then(|| format!("{margin} {bar} {gap}{}", styled(style, "^"))));
            }
        }
        let related = diagnostic.related.iter();
        lines.extend(
            related.map(|(role, at)| format!("  {}: {}", plain(role), styled(PLACE, at.relative_to(&self.root)))),
        );
        let help = diagnostic.help.iter().map(|help| help.lines().map(plain).collect::<Vec<_>>().join("\n        "));
        lines.extend(help.map(|help| format!("  {}: {help}", styled(BOLD, "help"))));
        lines.join("\n") + "\n"
    }

    /// The line's text before the column, and from it on.
    fn excerpt(&mut self, at: Location) -> Option<(String, String)> {
        let index = at.line.checked_sub(1)? as usize;
        if self.quoted.as_ref().is_none_or(|(file, _)| *file != at.file) {
            let bytes = files::read_limited(at.file.path(), MAX_QUOTED_FILE).ok()?;
            let content = text::from_bytes(&bytes);
            self.quoted = Some((
                at.file,
                content.trim_start_matches('\u{FEFF}').lines().map(|line| line.chars().collect()).collect(),
            ));
        }
        let line = self.quoted.as_ref()?.1.get(index)?;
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
