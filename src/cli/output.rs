//! Where results and messages go, and how they look.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::messages::Renderer;
use crate::diagnostic::{self, Diagnostic, Location};
use crate::text;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const PLACE: Style = AnsiColor::Cyan.on_default();

/// Text from a project, safe for a terminal: control characters are shown, not obeyed.
pub fn plain(value: impl Display) -> String {
    let text = text::readable(&value.to_string()).into_owned();
    if !text.contains(char::is_control) {
        return text;
    }
    text.chars()
        .map(|letter| if letter.is_control() { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

/// Like [`plain`], in a style. The style is dropped later where the output is no terminal.
pub fn styled(style: Style, value: impl Display) -> String {
    format!("{style}{}{style:#}", plain(value))
}

fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

pub struct Console {
    pub json: bool,
    /// Paths are shown from here.
    pub root: PathBuf,
    /// daBuild prints its messages with its results, and scripts read them there.
    pub reports_to_stdout: bool,
    out: BufWriter<Stdout>,
    has_colour: bool,
    write_error: Option<io::Error>,
    has_failed: bool,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let has_colour = AutoStream::auto(io::stdout()).current_choice() != ColorChoice::Never;
        let (root, out) =
            (std::env::current_dir().unwrap_or_default(), BufWriter::with_capacity(1 << 16, io::stdout()));
        Self { json, root, reports_to_stdout: false, out, has_colour, write_error: None, has_failed: false }
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        if self.write_error.is_none() {
            self.write_error = self.out.write_all(bytes).err();
        }
    }

    /// A console of Windows takes only UTF-8, so there other bytes are shown as in messages.
    pub fn file_content(&mut self, bytes: &[u8]) {
        if cfg!(windows) && io::IsTerminal::is_terminal(&io::stdout()) {
            self.bytes(crate::text::readable(&crate::text::from_bytes(bytes)).as_bytes());
        } else {
            self.bytes(bytes);
        }
    }

    /// Text from a project must have been through [`plain`] or [`styled`].
    pub fn line(&mut self, line: impl Display) {
        let line = if self.has_colour { line.to_string() } else { unstyled(&line.to_string()) };
        self.bytes(line.trim_end_matches(' ').as_bytes());
        self.bytes(b"\n");
    }

    /// Aligns the columns. A row's last cell may run on without widening its column.
    pub fn table(&mut self, indent: &str, rows: &[Vec<String>]) {
        let width = |cell: &str| unstyled(cell).chars().count();
        let mut widths = Vec::new();
        for (_, cells) in rows.iter().filter_map(|row| row.split_last()) {
            widths.resize(widths.len().max(cells.len()), 0);
            cells.iter().zip(&mut widths).for_each(|(cell, widest)| *widest = width(cell).max(*widest));
        }
        for row in rows {
            let Some((last, cells)) = row.split_last() else { continue };
            let padded = cells
                .iter()
                .zip(&widths)
                .map(|(cell, widest)| format!("{cell}{}", " ".repeat(widest - width(cell) + 2)));
            self.line(format_args!("{indent}{}{last}", padded.collect::<String>()));
        }
    }

    pub fn json(&mut self, value: &impl Serialize) {
        if self.write_error.is_none() {
            self.write_error = serde_json::to_writer_pretty(&mut self.out, value).err().map(io::Error::from);
        }
        self.bytes(b"\n");
    }

    /// JSON on one line.
    pub fn json_line(&mut self, value: &impl Serialize) {
        if self.write_error.is_none() {
            self.write_error = serde_json::to_writer(&mut self.out, value).err().map(io::Error::from);
        }
        self.bytes(b"\n");
    }

    /// `path:line` in its style, or nothing.
    pub fn place(&self, at: Option<Location>) -> String {
        at.map(|at| styled(PLACE, at.relative_to(&self.root))).unwrap_or_default()
    }

    /// A line that is not part of the result.
    pub fn note(&mut self, line: impl Display) {
        if self.reports_to_stdout {
            return self.line(line);
        }
        self.flush();
        let _ = writeln!(anstream::stderr().lock(), "{line}");
    }

    /// Prints errors and warnings, each cause once. Any error makes the program fail.
    pub fn report(&mut self, diagnostics: &[Diagnostic]) {
        self.report_with(Renderer::new(self.root.clone()), diagnostics);
    }

    /// For messages about files as they once were, whose lines on disk may be others.
    pub fn report_unquoted(&mut self, diagnostics: &[Diagnostic]) {
        self.report_with(Renderer::new(self.root.clone()).without_quotes(), diagnostics);
    }

    fn report_with(&mut self, mut renderer: Renderer, diagnostics: &[Diagnostic]) {
        for diagnostic in &diagnostic::by_cause(diagnostics) {
            self.has_failed |= diagnostic.is_error();
            self.note(renderer.render(diagnostic));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// Makes the program fail for a reason that was printed in another way.
    pub fn fail(&mut self) {
        self.has_failed = true;
    }

    /// Whether nobody reads the results any more.
    pub fn is_closed(&self) -> bool {
        self.write_error.is_some()
    }

    pub fn flush(&mut self) {
        if self.write_error.is_none() {
            self.write_error = self.out.flush().err();
        }
    }

    /// A reader that stops early, as `head` does, is no failure.
    pub fn finish(mut self) -> ExitCode {
        self.flush();
        self.reports_to_stdout = false;
        if let Some(error) = self.write_error.as_ref().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
            self.report(&[Diagnostic::error(format!("cannot print the result: {error}"))]);
        }
        if self.has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }
}
