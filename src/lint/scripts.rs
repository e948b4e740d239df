//! Finds the strings in a scene's scripts that name a model, an image or a sound which the scene does not publish.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

use super::warning;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, causes};
use crate::plan::Plan;
use crate::{files, text};

const FOLDER: &str = "src";
const SCRIPT_ENDINGS: [&str; 4] = ["ts", "tsx", "js", "jsx"];
const MEDIA_ENDINGS: [&str; 8] = ["glb", "gltf", "png", "jpg", "jpeg", "mp3", "ogg", "wav"];
/// A larger script is a bundle of libraries.
const MAX_SCRIPT_SIZE: u64 = 1 << 20;
/// Looking for a near spelling compares with every file.
const MAX_SUGGESTIONS: usize = 100;

/// Comments come first, so that the strings in them are passed over.
static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"//.*|(?s:/\*.*?\*/)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`"#)
        .expect("a fixed pattern")
});

fn has_ending(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| endings.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

pub fn missing_files(plan: &Plan<'_>) -> Vec<Diagnostic> {
    let exported = plan.scan.assets.iter().filter(|&(id, _)| plan.placement(id).pack.is_some());
    let published: Vec<String> = exported.map(|(_, asset)| asset.name.as_str().to_lowercase()).collect();
    // A script may put a folder before a name, so the end of a path will do.
    let ends: FxHashSet<&str> = published
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).chain([path.as_str()]))
        .collect();
    let root = &plan.project.folder;
    let mut warnings = Vec::new();
    for entry in WalkDir::new(root.join(FOLDER)).sort_by_file_name().into_iter().flatten() {
        if !has_ending(&entry.file_name().to_string_lossy(), &SCRIPT_ENDINGS) {
            continue;
        }
        let Ok(bytes) = files::read_limited(entry.path(), MAX_SCRIPT_SIZE) else { continue };
        for (name, at) in named_files(&text::from_bytes(&bytes), entry.path()) {
            let path = files::clean_text(name.trim_start_matches('/')).to_lowercase();
            let is_imported = name.starts_with('.') && files::join(entry.path(), &format!("../{name}")).is_file();
            if ends.contains(path.as_str()) || is_imported {
                continue;
            }
            let (fault, help) = if files::join(root, name).is_file() {
                ("is not published", format!("`blkbuild explain {name}` says why"))
            } else {
                let known = published.iter().map(String::as_str).filter(|_| warnings.len() < MAX_SUGGESTIONS);
                let nearest = || text::nearest(&path, known.clone()).map(|near| format!("did you mean `{near}`?"));
                let help = causes::other_accent_form(&path, known.clone()).or_else(nearest);
                ("does not exist", help.unwrap_or_else(|| "add it, or correct the path".to_owned()))
            };
            let message = format!("the script names `{name}`, which {fault}");
            warnings.push(warning(Code::UnpublishedFile, Some(at), message).with_help(help));
        }
    }
    warnings
}

/// The strings that are, by themselves, the path of a media file.
fn named_files<'a>(script: &'a str, path: &Path) -> Vec<(&'a str, Location)> {
    let mut named = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for found in COMMENT_OR_STRING.find_iter(script).filter(|found| !found.as_str().starts_with('/')) {
        let name = &script[found.start() + 1..found.end() - 1];
        let before = &script[..found.start()];
        let is_piece = before.trim_end().ends_with('+') || name.contains("${") || name.starts_with(['_', '-']);
        let is_address = name.contains("://") || name.starts_with("//") || name.starts_with("data:");
        let file = name.rsplit('/').next().unwrap_or(name);
        let is_sentence = name.split('/').next().is_some_and(|start| start.contains(char::is_whitespace));
        let is_name = has_ending(file, &MEDIA_ENDINGS) && !file.starts_with('.') && !name.contains(['*', '\\']);
        if is_name && !is_piece && !is_address && !is_sentence {
            line += before[counted..].matches('\n').count() as u32;
            counted = before.len();
            let column = before.rsplit('\n').next().unwrap_or_default().chars().count() as u32 + 1;
            named.push((name, Location { line, column, ..Location::of_file(path) }));
        }
    }
    named
}
