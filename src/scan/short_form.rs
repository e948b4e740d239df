//! The short form of a texture rule that Gaijin's manual prints: no `className`, and properties beside `find`.

use super::Rule;
use super::rule::Contents;
use crate::blk::{Block, write};
use crate::code::Code;
use crate::diagnostic::Diagnostic;

/// The keys that belong to the rule itself.
pub const RULE_KEYS: [&str; 10] = [
    "find",
    "exclude",
    "onlyBuildTagged",
    "name",
    "className",
    "stopProcessing",
    "addSrcFileAsBlk",
    "replaceContentStrings",
    "ignoreDupAsset",
    "overrideDupAsset",
];

const IMAGE_EXTENSIONS: [&str; 11] = ["tif", "tiff", "tga", "png", "jpg", "jpeg", "psd", "dds", "avif", "hdr", "exr"];

fn has_extension(file: &str, wanted: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

pub fn is_image(file: &str) -> bool {
    IMAGE_EXTENSIONS.iter().any(|extension| has_extension(file, extension))
}

/// The contents that a classless rule gives this image, if it has no `contents{}` of its own.
pub(super) fn contents(rule: &Rule, file: &str) -> Option<Contents> {
    let expands = rule.block.bool("replaceContentStrings").unwrap_or(true);
    implied_props(rule, file).map(|props| Contents::new(props, expands, &mut Vec::new()))
}

fn implied_props(rule: &Rule, file: &str) -> Option<Block> {
    if rule.block.block("contents").is_some() {
        return None;
    }
    let mut props = rule.block.clone();
    props.params.retain(|param| !RULE_KEYS.contains(&param.name.as_str()));
    if !has_extension(file, "dds") {
        if props.param("convert").is_none() {
            props.set_at("convert", true, rule.at);
        }
        if props.param("fmt").is_none() {
            props.set_at("fmt", "DXT1|DXT5", rule.at);
        }
    }
    Some(props)
}

/// Shows the full form, which daBuild accepts too.
pub(super) fn warning(rule: &Rule, file: &str) -> Diagnostic {
    let mut full = rule.block.clone();
    if let Some(props) = implied_props(rule, file) {
        full.params.retain(|param| RULE_KEYS.contains(&param.name.as_str()));
        full.blocks = vec![Block { name: "contents".into(), ..props }];
    }
    full.set("className", "tex");
    let text = write::text(&Block { blocks: vec![full], ..Block::default() }, write::Reals::Exact);
    let lines: Vec<_> = text.lines().filter(|line| !line.is_empty()).collect();
    Diagnostic::warning("this rule has no `className`, so its images are taken as `tex`; daBuild would refuse it")
        .with_code(Code::ShortForm)
        .at(rule.at)
        .with_help(format!("the full form is:\n{}", lines.join("\n")))
}
