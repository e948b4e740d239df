//! The names of assets and nodes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files;

/// These two keep the name of every file within 255 bytes.
const MAX_MODEL_NAME: usize = 128;
const MAX_PART_NAME: usize = 100;
const MAX_NODE_NAME: usize = 255;
/// What the engine calls a skeleton's root.
pub const ROOT_NODE: &str = "@root";

/// Lower case, with one `_` for each run of other characters than `a-z` and `0-9`, and none at either end.
pub fn plain(text: &str) -> String {
    let lowered = text.to_lowercase();
    let words = lowered.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// Why a model cannot have this plain name.
pub fn why_unfit(name: &str) -> Option<String> {
    if name.is_empty() {
        Some("its name has no letter from a to z, and no digit, to make an asset's name of".to_owned())
    } else if name.len() > MAX_MODEL_NAME {
        Some(format!("the model's name has {} characters, and the limit is {MAX_MODEL_NAME}", name.len()))
    } else {
        files::windows::is_device(name).then(|| format!("no file can be named `{name}` on Windows"))
    }
}

/// Hands out ASCII names that are distinct, ignoring case.
pub struct Namer {
    taken: FxHashSet<String>,
    last_numbers: FxHashMap<String, usize>,
    max_length: usize,
}

impl Namer {
    fn new(reserved: &[&str], max_length: usize) -> Self {
        let taken = reserved.iter().map(|&name| name.to_owned()).collect();
        Self { taken, last_numbers: FxHashMap::default(), max_length }
    }

    /// For what follows the model's name in the name of a clip or a texture.
    pub fn for_parts() -> Self {
        Self::new(&["skeleton", "collision"], MAX_PART_NAME)
    }

    /// The plain form of `written`, or `fallback` and the part's `number` if that is empty.
    pub fn part(&mut self, written: &str, fallback: &str, number: usize) -> String {
        let wanted = plain(written);
        self.distinct(&if wanted.is_empty() { format!("{fallback}{number}") } else { wanted })
    }

    fn take_if_free(&mut self, name: &str) -> Option<String> {
        let name = &name[..name.len().min(self.max_length)];
        self.taken.insert(name.to_ascii_lowercase()).then(|| name.to_owned())
    }

    /// `wanted`, or else that with `_2`, `_3` and so on.
    pub fn distinct(&mut self, wanted: &str) -> String {
        if let Some(name) = self.take_if_free(wanted) {
            return name;
        }
        let number = self.last_numbers.entry(wanted.to_ascii_lowercase()).or_insert(1);
        loop {
            *number += 1;
            let suffix = format!("_{number}");
            let name = format!("{}{suffix}", &wanted[..wanted.len().min(self.max_length - suffix.len())]);
            if self.taken.insert(name.to_ascii_lowercase()) {
                return name;
            }
        }
    }
}

/// The names for nodes, each given with its number in the file, and a namer for further nodes.
/// Game code asks for nodes by name, so one that is changed never takes the name that another node has in the file.
pub fn for_nodes<'a>(nodes: impl Iterator<Item = (&'a str, usize)> + Clone) -> (Vec<String>, Namer) {
    let is_printable = |letter: char| (' '..='~').contains(&letter);
    let mut namer = Namer::new(&["", ROOT_NODE], MAX_NODE_NAME);
    let mut kept = Vec::new();
    for (name, _) in nodes.clone() {
        kept.push(if name.chars().all(is_printable) { namer.take_if_free(name) } else { None });
    }
    let mut names = Vec::new();
    for ((name, number), kept) in nodes.zip(kept) {
        names.push(match kept {
            Some(name) => name,
            None if name.is_empty() => namer.distinct(&format!("node{number}")),
            None => namer.distinct(&name.replace(|letter| !is_printable(letter), "_")),
        });
    }
    (names, namer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_forms() {
        assert_eq!(plain("Old Door (v2)"), "old_door_v2");
        assert_eq!(plain("__Tür--1__"), "t_r_1");
        assert_eq!(plain("дверь"), "");
    }

    #[test]
    fn nodes_keep_their_names_where_they_can() {
        let long = "x".repeat(300);
        let written = ["Arm", "arm", "arm_2", "", "node3", "@ROOT", "é\n", &long, &long];
        let (names, _) = for_nodes(written.into_iter().zip(0..));
        assert_eq!(names[..7], ["Arm", "arm_3", "arm_2", "node3_2", "node3", "@ROOT_2", "__"]);
        assert_eq!(names[7..], ["x".repeat(255), "x".repeat(253) + "_2"]);
    }
}
