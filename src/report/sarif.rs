//! Findings as SARIF 2.1.0, which code hosts show beside the lines of a change.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::{files, text};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub code scanning rejects a log with more results in a run, or with more locations in a result.
const MAX_RESULTS: usize = 25_000;
const MAX_LOCATIONS: usize = 1000;

pub struct Log {
    pub json: Value,
    /// Says what was left out, if anything was.
    pub cut: Option<Diagnostic>,
}

/// Paths count from `root`. A finding with no place of its own goes to `fallback`, since some hosts require one.
pub fn log(diagnostics: &[Diagnostic], root: &Path, fallback: Location) -> Log {
    let mut shown = Vec::from_iter(diagnostics);
    shown.sort_by_key(|diagnostic| !diagnostic.is_error());
    // Hosts show only results, so the last place goes to one that counts the rest.
    let cut = (shown.len() > MAX_RESULTS).then(|| summary_of_cut(&shown.split_off(MAX_RESULTS - 1)));
    let mut places = Places::new(root);
    let results: Vec<_> = shown.into_iter().chain(&cut).map(|each| result(each, &mut places, fallback)).collect();
    let rules: Vec<_> = Code::ALL.iter().map(|&code| rule(code)).collect();
    let json = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "blkbuild", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    Log { json, cut }
}

/// Code hosts look for a finding's file from there.
pub fn repository_root(project: &Path) -> &Path {
    project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(project)
}

fn summary_of_cut(left_out: &[&Diagnostic]) -> Diagnostic {
    let errors = left_out.iter().filter(|diagnostic| diagnostic.is_error()).count();
    Diagnostic::warning(format!(
        "the SARIF log leaves out {} and {}, since GitHub takes at most {MAX_RESULTS} results",
        text::counted(errors, "error"),
        text::counted(left_out.len() - errors, "warning")
    ))
    .with_help("--format json has them all")
}

fn rule(code: Code) -> Value {
    let help = format!(
        "{}. Each finding says what to change. `blkbuild check --allow {}` leaves out the warnings of this kind.",
        code.summary(),
        code.id()
    );
    json!({
        "id": code.id(),
        "shortDescription": {"text": code.summary()},
        "fullDescription": {"text": format!("{}.", code.summary())},
        "help": {"text": help},
    })
}

fn result(diagnostic: &Diagnostic, places: &mut Places<'_>, fallback: Location) -> Value {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let location = json!({"physicalLocation": places.place(diagnostic.location.unwrap_or(fallback))});
    let mut related = Vec::new();
    for (id, (role, at)) in diagnostic.related.iter().enumerate().take(MAX_LOCATIONS - 1) {
        related.push(json!({"id": id, "message": message(role), "physicalLocation": places.place(*at)}));
    }
    json!({
        "ruleId": diagnostic.code.id(),
        "ruleIndex": diagnostic.code as usize,
        "level": diagnostic.severity.word(),
        "message": message(&format!("{}{help}", diagnostic.message)),
        "locations": [location],
        "relatedLocations": related,
    })
}

/// In SARIF braces mark placeholders and brackets mark links, so a project's own are escaped.
fn message(plain: &str) -> Value {
    let escaped = text::readable(plain).replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]");
    json!({"text": escaped})
}

/// Turns locations into places in the repository.
struct Places<'a> {
    root: &'a Path,
    real_root: PathBuf,
    uris: FxHashMap<&'static Path, String>,
}

impl<'a> Places<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, real_root: root.canonicalize().unwrap_or_else(|_| root.to_owned()), uris: FxHashMap::default() }
    }

    /// A finding about a whole file is put at its start, since GitHub requires a region.
    fn place(&mut self, at: Location) -> Value {
        let file = at.file.path();
        if !self.uris.contains_key(file) {
            self.uris.insert(file, uri(&self.path_from_root(file)));
        }
        json!({
            "artifactLocation": {"uri": self.uris[file]},
            "region": {"startLine": at.line.max(1), "startColumn": at.column.max(1)},
        })
    }

    /// A host cannot show a path through a link, so the file that it reaches is named, if that is in the repository.
    fn path_from_root(&self, file: &Path) -> String {
        let written = self.root.join(file);
        match written.canonicalize() {
            Ok(real) if real.starts_with(&self.real_root) => files::relative_text(&real, &self.real_root),
            _ => files::relative_text(&written, self.root),
        }
    }
}

fn uri(path: &str) -> String {
    let path = if path.is_empty() { "." } else { path };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    let encode = |&byte: &u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    text::to_bytes(path).iter().map(encode).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_log_keeps_its_errors_and_says_what_it_left_out() {
        let mut diagnostics = vec![Diagnostic::warning("odd"); MAX_RESULTS - 1];
        diagnostics.push(Diagnostic::error("broken"));
        let log_of =
            |diagnostics: &[Diagnostic]| log(diagnostics, Path::new("."), Location::of_file(Path::new("a.blk")));
        assert!(log_of(&diagnostics).cut.is_none());

        diagnostics.push(Diagnostic::error("broken too"));
        let json = log_of(&diagnostics).json;
        let results = json["runs"][0]["results"].as_array().unwrap();
        let text = |place: usize| results[place]["message"]["text"].as_str().unwrap();
        assert_eq!((results.len(), text(0), text(1)), (MAX_RESULTS, "broken", "broken too"));
        assert!(text(MAX_RESULTS - 1).contains("leaves out 0 errors and 2 warnings"));
    }
}
