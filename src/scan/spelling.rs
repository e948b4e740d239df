//! Warns about spellings that have no effect in daBuild, and so none here: some in Gaijin's manual, and misnamed files.

use super::{Folder, RULE_FILE};
use crate::blk::{Block, Name};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::text;

fn no_effect(written: &str, working: &str, at: Option<Location>) -> Diagnostic {
    Diagnostic::warning(format!("`{written}` has no effect"))
        .with_code(Code::MisspeltKey)
        .at(at)
        .with_help(format!("write `{working}`"))
}

fn check_blocks(parent: &Block, spellings: &[(&str, &str)], diagnostics: &mut Vec<Diagnostic>) {
    for block in &parent.blocks {
        if let Some((_, working)) = spellings.iter().find(|(written, _)| block.name == *written) {
            diagnostics.push(no_effect(&format!("{}{{}}", block.name), working, block.at));
        }
    }
}

/// Checks a whole `.folder.blk`.
pub fn check_folder(settings: &Block, diagnostics: &mut Vec<Diagnostic>) {
    const TAG: (&str, &str) = ("tag", "contents{ \"tag:FOLDER\"{} }");
    check_blocks(settings, &[("Export", "export{}"), ("virtual_res", "virtual_res_blk{}")], diagnostics);
    for rule in settings.blocks_named("virtual_res_blk") {
        check_blocks(rule, &[("content", "contents{}"), TAG], diagnostics);
        let contents = rule.child("contents");
        check_blocks(contents, &[TAG], diagnostics);
        check_props(contents, diagnostics);
        for tag in &contents.blocks {
            check_props(tag, diagnostics);
        }
    }
}

/// Checks an asset's `export_P` switches.
pub fn check_props(props: &Block, diagnostics: &mut Vec<Diagnostic>) {
    for param in &props.params {
        let Some(target) = param.name.strip_prefix("export_") else { continue };
        let (platform, profile) = target.split_at(target.find('~').unwrap_or(target.len()));
        let unpadded = platform.trim_start_matches('_');
        let known = ["PC", "iOS", "and", "PS4"].into_iter().find(|code| code.eq_ignore_ascii_case(unpadded));
        if let Some(code) = known.filter(|&code| code != platform) {
            diagnostics.push(no_effect(&param.name, &format!("export_{code}{profile}"), param.at));
        }
    }
}

/// The files that count only under exactly these names, in any letter case.
const SETTINGS_FILES: [&str; 5] = [RULE_FILE, ".tex-hier.blk", ".tex-hq-split.blk", ".tex-tq-split.blk", ".dclignore"];

const PROJECT_FILES: [&str; 3] = ["application.blk", "scene.json", "mod.json"];

/// Editors add `.txt`, and Windows Explorer and web browsers drop the first dot or put `_` in its place.
fn meant_file(name: &str) -> Option<&'static str> {
    let stem = name.trim_start_matches(['.', '_', ' ']);
    SETTINGS_FILES.into_iter().find(|right| {
        let bare = right.trim_start_matches('.');
        let ending = text::strip_prefix_folded(stem, bare.trim_end_matches(".blk"));
        let is_slip = |ending: &str| {
            let endings: &[&str] = if bare.ends_with(".blk") {
                &[".blk", ".blk.txt", ".blk.blk", ".blk.rtf", ".blk.", ".blk ", "s.blk", ".bkl", "_blk"]
            } else {
                &["", ".txt"]
            };
            endings.iter().any(|slip| slip.eq_ignore_ascii_case(ending))
        };
        // macOS keeps a file's metadata beside it, under `._` and its name.
        ending.is_some_and(is_slip) && !name.eq_ignore_ascii_case(right) && !name.starts_with("._")
    })
}

/// A folder that is built by itself, because the file that would make it a project has an extension too many.
pub fn check_bare_folder(folder: &Folder, files: &[Name], diagnostics: &mut Vec<Diagnostic>) {
    for name in files {
        let is_meant = |right: &&str| {
            let rest = text::strip_prefix_folded(name, right).map(str::to_ascii_lowercase);
            matches!(rest.as_deref(), Some(".txt" | ".blk" | ".json"))
        };
        diagnostics.extend(PROJECT_FILES.into_iter().find(is_meant).map(|right| misnamed(folder, name, right)));
    }
}

fn misnamed(folder: &Folder, name: &str, right: &str) -> Diagnostic {
    Diagnostic::warning(format!("`{name}` is not read, because its name is not `{right}`"))
        .with_code(Code::MisnamedFile)
        .in_file(&folder.path_of(name))
        .with_help("rename it; Windows Explorer may hide the extension that is too many")
}

/// Beside the file that it resembles, such a file is a copy or an include, and is left alone.
pub fn check_file_names(folder: &Folder, files: &[Name], diagnostics: &mut Vec<Diagnostic>) {
    for name in files {
        let Some(right) = meant_file(name) else { continue };
        if !files.iter().any(|other| other.eq_ignore_ascii_case(right)) {
            diagnostics.push(misnamed(folder, name, right));
        }
    }
}
