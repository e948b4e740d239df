//! The changes to `application.blk` that count for one target.

use super::{Difference, settings};
use crate::blk::Block;
use crate::project::{KNOWN_PLATFORMS, Project, Target, budgets};

/// The other blocks at the top of the file are for the editors.
const BLOCKS_READ: [&str; 4] = ["assets", "game", "mountPoints", budgets::BLOCK];

pub fn compare_projects(old: &Project, new: &Project, target: &Target) -> Vec<Difference> {
    settings::differences(&effective(old, target), &effective(new, target), new.settings.at)
}

fn effective(project: &Project, target: &Target) -> Block {
    let mut settings = project.settings.clone();
    settings.blocks.retain(|block| BLOCKS_READ.contains(&block.name.as_str()));
    let mut platforms = project.platforms();
    platforms.extend(KNOWN_PLATFORMS.map(String::from));
    remove_other_targets(&mut settings, target, &platforms);
    settings
}

fn remove_other_targets(block: &mut Block, target: &Target, platforms: &[String]) {
    let lists_profiles = block.name == "profiles";
    let counts = |name: &str| {
        if lists_profiles {
            return name == target.profile.as_deref().unwrap_or("*");
        }
        let named = Target::from_key(name);
        !platforms.contains(&named.platform) || named == *target || name == target.platform
    };
    block.params.retain(|param| counts(&param.name));
    block.blocks.retain(|child| counts(&child.name));
    for child in &mut block.blocks {
        remove_other_targets(child, target, platforms);
    }
    // A block that is only there for other targets is no change either.
    block.blocks.retain(|child| !child.is_empty());
}
