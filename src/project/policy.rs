//! The ways in which a Dagor project is treated differently from a mod or a scene.

#[derive(Debug)]
pub struct Policy {
    /// Whether everything goes to one folder, so that no key chooses a pack or a package.
    pub has_one_pack: bool,
    /// Whether the game finds a resource by its name alone, so that two classes cannot share a name.
    pub has_one_name_space: bool,
    /// Whether rule files count that lie between the project's folder and a base.
    pub has_rules_above_bases: bool,
    /// Whether an output may be written over a file that blkbuild never wrote, as a pack is over daBuild's.
    pub replaces_unowned_files: bool,
    /// Whether `check` judges keys, letter case and unused files. Otherwise the engine's own conventions decide those.
    pub is_linted_as_dagor: bool,
}

pub const DAGOR: Policy = Policy {
    has_one_pack: false,
    has_one_name_space: true,
    has_rules_above_bases: false,
    replaces_unowned_files: true,
    is_linted_as_dagor: true,
};

pub const FOLDER_OF_FILES: Policy = Policy {
    has_one_pack: true,
    has_one_name_space: false,
    has_rules_above_bases: true,
    replaces_unowned_files: false,
    is_linted_as_dagor: false,
};
