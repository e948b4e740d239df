//! A Decentraland scene.

use super::{Preset, PresetKind};
use crate::project::Base;

pub const PRESET: Preset = Preset {
    kind: PresetKind::Decentraland,
    platform: "dcl",
    classes: &["file"],
    rules: include_str!("decentraland.blk"),
    names_keep_case: false,
    output: "dcl",
    is_at: |folder| folder.join("scene.json").is_file(),
    bases: |folder, _| Ok(vec![Base { path: folder.to_path_buf(), at: None, layer: 0 }]),
};
