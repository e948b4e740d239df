//! File names for entries: below the output folder, valid on every system, and different even if case is ignored.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::windows::{is_device, is_forbidden_letter};
use crate::text;

/// Leaves room for a number within the 255 bytes that file systems allow.
const MAX_PART_LENGTH: usize = 200;
const MAX_DEPTH: usize = 32;

/// A relative path with `/` that cannot lead upward.
pub fn confined(name: &str) -> String {
    let name = text::readable(name);
    let parts = name.splitn(MAX_DEPTH, ['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    let path = parts.map(valid_part).collect::<Vec<_>>().join("/");
    if path.is_empty() { "_".to_owned() } else { path }
}

fn valid_part(part: &str) -> String {
    let part = &part[part.ceil_char_boundary(part.len().saturating_sub(MAX_PART_LENGTH))..];
    // Windows drops dots and spaces at the end. This also does away with `..`.
    let kept = part.trim_end_matches(['.', ' ']);
    let mut valid = kept.replace(is_forbidden_letter, "_");
    valid += &"_".repeat(part.len() - kept.len());
    if is_device(&valid) { format!("_{valid}") } else { valid }
}

/// A [`confined`] path for each name. One that is taken, by a file or a folder, gets `~2`, `~3` and so on.
pub fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let paths: Vec<_> = names.map(|name| confined(&name)).collect();
    let folders = paths.iter().flat_map(|path| path.match_indices('/').map(|(slash, _)| path[..slash].to_lowercase()));
    let mut taken: FxHashSet<_> = folders.collect();
    let mut last_numbers = FxHashMap::default();
    let free = |path: &String| {
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let (stem, extension) = path.split_at(path.rfind('.').filter(|&dot| dot > name_start).unwrap_or(path.len()));
        let mut candidate = path.clone();
        while !taken.insert(candidate.to_lowercase()) {
            let number = last_numbers.entry(path.to_lowercase()).or_insert(1_usize);
            *number += 1;
            candidate = format!("{stem}~{number}{extension}");
        }
        candidate
    };
    paths.iter().map(free).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_made_valid() {
        for (name, path) in [
            ("ui/icon.png", "ui/icon.png"),
            ("../../up", "__/__/up"),
            ("/root//./a", "root/a"),
            (r"C:\a\b?.txt", "C_/a/b_.txt"),
            ("Aux.dds", "_Aux.dds"),
            ("com1/x. ", "_com1/x__"),
            ("", "_"),
        ] {
            assert_eq!(confined(name), path);
        }
        assert_eq!(confined(&"я".repeat(300)).len(), MAX_PART_LENGTH);
    }

    #[test]
    fn no_two_paths_are_the_same() {
        let paths = distinct(["a.x", "A.x", "a~2.x", "d", "D/e", "a.x"].into_iter().map(str::to_owned));
        assert_eq!(paths, ["a.x", "A~2.x", "a~2~2.x", "d~2", "D/e", "a~3.x"]);
    }
}
