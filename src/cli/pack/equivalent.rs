//! `blkbuild pack diff --equivalent`.

use std::path::Path;

use serde_json::{Value, json};

use crate::cli::output::{BAD, BOLD, Console, GOOD, plain, styled};
use crate::diagnostic::Result;
use crate::inspect::equivalence::{self, Difference, Findings, Tolerance};
use crate::text::{counted, readable};

pub fn run(old: &Path, new: &Path, tolerance: Tolerance, console: &mut Console) -> Result<()> {
    let findings = equivalence::compare(old, new, tolerance)?;
    if console.json {
        console.json(&to_json(&findings, tolerance, &console.root));
    }
    console.report(&findings.errors);
    if !console.json {
        print(&findings, tolerance, console);
    }
    if !findings.are_equivalent() {
        console.fail();
    }
    Ok(())
}

fn print(findings: &Findings, tolerance: Tolerance, console: &mut Console) {
    for differences in findings.differences.chunk_by(|left, right| left.file == right.file) {
        console.line(styled(BOLD, &differences[0].file));
        let row = |difference: &Difference| {
            let cells = [difference.name.as_deref(), difference.class.as_deref(), Some(&difference.what)];
            cells.into_iter().flatten().map(plain).collect()
        };
        console.table("  ", &differences.iter().map(row).collect::<Vec<_>>());
    }
    console.line(format_args!("Pictures count as the same {tolerance}."));
    if let Some((name, decibels)) = &findings.furthest_texture {
        console.line(format_args!("Of those, {} is the furthest apart, at {:.1} dB.", plain(name), decibels));
    }
    let compared = format!("{} in {}", counted(findings.asset_count, "asset"), counted(findings.file_count, "file"));
    if findings.are_equivalent() {
        console.line(format_args!("{}: {compared}", styled(GOOD, "Equivalent")));
    } else {
        let unread = if findings.errors.is_empty() {
            String::new()
        } else {
            format!(" and {}", counted(findings.errors.len(), "error"))
        };
        let differences = counted(findings.differences.len(), "difference");
        console.line(format_args!("{}: {differences}{unread} among {compared}", styled(BAD, "Not equivalent")));
    }
}

/// Keys may be added, but none is renamed or removed.
fn to_json(findings: &Findings, tolerance: Tolerance, root: &Path) -> Value {
    let difference = |difference: &Difference| {
        json!({
            "file": readable(&difference.file),
            "name": difference.name.as_deref().map(readable),
            "class": difference.class,
            "what": readable(&difference.what),
        })
    };
    let furthest = findings.furthest_texture.as_ref();
    json!({
        "equivalent": findings.are_equivalent(),
        "files": findings.file_count,
        "assets": findings.asset_count,
        "differences": findings.differences.iter().map(difference).collect::<Vec<_>>(),
        "tolerance": tolerance,
        "furthest_texture": furthest.map(|(name, decibels)| json!({"name": readable(name), "psnr_db": decibels})),
        "diagnostics": findings.errors.iter().map(|error| error.to_json(root)).collect::<Vec<_>>(),
    })
}
