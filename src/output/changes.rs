//! Decides every write and removal in a game's folder. It is a pure function, so a dry run and a build cannot disagree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::blk::Name;
use crate::files::Digest;

/// Stored by position. Files are written in this order, so that none names a file that is not there yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Pack,
    /// One file of a pack that is a folder.
    File,
    Description,
    Index,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    pub path: PathBuf,
    pub kind: Kind,
    /// The pack, index or description file that it makes up. That is `path` itself, unless the pack is a folder.
    pub output_path: PathBuf,
    pub package: Option<Name>,
}

impl OutputFile {
    pub fn new(path: &Path, kind: Kind, package: &Option<Name>) -> Self {
        Self { path: path.to_path_buf(), kind, output_path: path.to_path_buf(), package: package.clone() }
    }
}

/// A file that is to be there after the build.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub file: OutputFile,
    /// `None` where a dry run cannot know.
    pub hash: Option<Digest>,
    /// Whether it is not on disk as it should be.
    pub differs: bool,
}

/// What shows that a file on disk is this project's and target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// blkbuild wrote it for them, and it has not changed since.
    Written,
    /// Their old pack list names it.
    Listed,
    /// blkbuild wrote a file of that name for them, and someone has changed it since.
    NameOnly,
    None,
}

/// A file on disk that may have to go, or that lies in the way of a wanted one.
#[derive(Clone, Debug)]
pub struct FileOnDisk {
    pub file: OutputFile,
    pub size: u64,
    pub proof: Proof,
    /// Another target or project file that wrote it, in words.
    pub other_owner: Option<String>,
}

/// Why a file is written or deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Missing,
    Differs,
    /// A pack that no asset goes to.
    NoAssets,
    /// A file that no asset makes any more, in a pack that is a folder and stays.
    NotMade,
    /// A pack of a patch that no longer differs from the released one.
    SameAsRelease,
    Failed,
    /// An index or a description file that the package no longer has.
    NotNeeded,
}

impl Cause {
    /// For a pack that is retired: whether it leaves the game, as opposed to losing some of its files.
    pub fn takes_whole_pack(self) -> bool {
        self != Self::NotMade
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Missing => "it is not there",
            Self::Differs => "its content changes",
            Self::NoAssets => "no asset goes to it any more",
            Self::NotMade => "no asset makes it any more",
            Self::SameAsRelease => "the released pack is the same",
            Self::Failed => "it failed, and failed packs are to be erased",
            Self::NotNeeded => "the package no longer needs it",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Write,
    Delete,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub file: OutputFile,
    pub action: Action,
    pub why: Cause,
    /// Of the file that is replaced or deleted.
    pub old_size: Option<u64>,
}

/// Why nothing may be changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The file is part of a release that a patch depends on.
    Released(PathBuf),
    OwnedByAnother {
        path: PathBuf,
        owner: String,
    },
    /// A file that blkbuild never wrote would be replaced.
    NotOurs(PathBuf),
    /// A file that stays is where a folder is needed, or inside a folder that is where a file is needed.
    InTheWay {
        path: PathBuf,
        wanted: PathBuf,
    },
}

pub struct Facts<'a> {
    /// In the order in which files of one kind are to appear.
    pub wanted: &'a [Wanted],
    /// The packs and side files that lose every file that is not wanted. Whatever is not named here stays.
    pub retired: &'a BTreeMap<PathBuf, Cause>,
    pub found: &'a BTreeMap<PathBuf, FileOnDisk>,
    /// The packages whose folders may not change.
    pub protected: &'a BTreeSet<Option<Name>>,
    /// True for a Dagor game, where the packs of daBuild are there to be replaced.
    pub replaces_unowned_files: bool,
    pub replaces_files_of_others: bool,
}

/// The changes in the order to make them: removals that make room, writes, and last the other removals.
pub fn decide(facts: &Facts<'_>) -> Result<Vec<Change>, Vec<Refusal>> {
    let mut removals = removals(facts);
    let mut changes = Vec::new();
    let mut writes = Vec::new();
    let mut refusals = Vec::new();
    let mut making_room = BTreeSet::new();
    for wanted in facts.wanted.iter().filter(|wanted| wanted.differs) {
        let path = &wanted.file.path;
        let old = facts.found.get(path);
        refusals.extend(old.and_then(|old| refuse_to_replace(old, facts)));
        for obstacle in obstacles(path, facts.found) {
            if let Some(removal) = removals.remove(obstacle) {
                making_room.insert(obstacle);
                changes.push(removal);
            } else if !making_room.contains(obstacle) {
                refusals.push(Refusal::InTheWay { path: obstacle.to_path_buf(), wanted: path.clone() });
            }
        }
        let why = if old.is_some() { Cause::Differs } else { Cause::Missing };
        let old_size = old.map(|old| old.size);
        writes.push(Change { file: wanted.file.clone(), action: Action::Write, why, old_size });
    }
    writes.sort_by_key(|write| write.file.kind);
    changes.extend(writes);
    // An index goes before the packs that it names.
    let mut removals: Vec<_> = removals.into_values().collect();
    removals.sort_by_key(|removal| removal.file.kind != Kind::Index);
    changes.extend(removals);

    let in_releases = changes.iter().filter(|change| facts.protected.contains(&change.file.package));
    refusals.extend(in_releases.map(|change| Refusal::Released(change.file.path.clone())));
    if refusals.is_empty() { Ok(changes) } else { Err(refusals) }
}

fn removals<'a>(facts: &Facts<'a>) -> BTreeMap<&'a Path, Change> {
    let wanted: BTreeSet<_> = facts.wanted.iter().map(|wanted| &wanted.file.path).collect();
    let mut removals = BTreeMap::new();
    for (path, found) in facts.found {
        let Some(&why) = facts.retired.get(&found.file.output_path) else { continue };
        let is_ours = matches!(found.proof, Proof::Written | Proof::Listed) && found.other_owner.is_none();
        if is_ours && !wanted.contains(path) {
            let removal = Change { file: found.file.clone(), action: Action::Delete, why, old_size: Some(found.size) };
            removals.insert(path.as_path(), removal);
        }
    }
    removals
}

fn refuse_to_replace(old: &FileOnDisk, facts: &Facts<'_>) -> Option<Refusal> {
    let path = old.file.path.clone();
    if facts.replaces_files_of_others {
        return None;
    }
    if let Some(owner) = &old.other_owner {
        return Some(Refusal::OwnedByAnother { path, owner: owner.clone() });
    }
    if old.proof == Proof::None && !facts.replaces_unowned_files {
        return Some(Refusal::NotOurs(path));
    }
    None
}

/// The files above a path, and those below it.
fn obstacles<'a>(path: &Path, found: &'a BTreeMap<PathBuf, FileOnDisk>) -> Vec<&'a Path> {
    let above = path.ancestors().skip(1).filter_map(|folder| found.get_key_value(folder));
    let from_here = found.range(path.to_path_buf()..).take_while(|(other, _)| other.starts_with(path));
    let below = from_here.filter(|(other, _)| *other != path);
    above.chain(below).map(|(other, _)| other.as_path()).collect()
}
