//! Warns about the spellings in Gaijin's manual that have no effect in daBuild, and so none here.

use crate::blk::Block;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};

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
        std::iter::once(contents).chain(&contents.blocks).for_each(|props| check_props(props, diagnostics));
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
