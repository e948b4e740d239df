//! Findings as SARIF 2.1.0, which code hosts show beside the lines of a change.

use std::path::Path;

use serde_json::{Value, json};

use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::{files, text};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Paths count from `root`. A finding with no place of its own goes to `fallback`, since some hosts require one.
pub fn log(diagnostics: &[Diagnostic], root: &Path, fallback: Option<Location>) -> Value {
    let rules = Code::ALL.iter().map(|code| json!({"id": code.id(), "shortDescription": {"text": code.summary()}}));
    let results = diagnostics.iter().map(|diagnostic| result(diagnostic, root, fallback));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "blkbuild", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)}},
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(results),
        }],
    })
}

fn result(diagnostic: &Diagnostic, root: &Path, fallback: Option<Location>) -> Value {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let locations = diagnostic.location.or(fallback).map(|at| json!({"physicalLocation": place(at, root)}));
    let related = (diagnostic.related.iter().enumerate())
        .map(|(id, (role, at))| json!({"id": id, "message": message(role), "physicalLocation": place(*at, root)}));
    json!({
        "ruleId": diagnostic.code.id(),
        "ruleIndex": diagnostic.code as usize,
        "level": diagnostic.severity.word(),
        "message": message(&format!("{}{help}", diagnostic.message)),
        "locations": Vec::from_iter(locations),
        "relatedLocations": Vec::from_iter(related),
    })
}

/// In SARIF braces mark placeholders and brackets mark links, so a project's own are escaped.
fn message(plain: &str) -> Value {
    let escaped = text::readable(plain).replace('{', "{{").replace('}', "}}").replace('[', "\\[").replace(']', "\\]");
    json!({"text": escaped})
}

fn place(at: Location, root: &Path) -> Value {
    let path = files::relative_text(&root.join(at.file.path()), root);
    let mut place = json!({"artifactLocation": {"uri": uri(if path.is_empty() { "." } else { &path })}});
    if at.line > 0 {
        place["region"] = json!({"startLine": at.line, "startColumn": at.column.max(1)});
    }
    place
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    let encode = |&byte: &u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    text::to_bytes(path).iter().map(encode).collect()
}
