//! `attachSubSkel{}` and `mergeSkel{}`: nodes from other scenes.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::keys::{self, ATTACH, FILE, MERGE};
use super::read_tree;
use super::tree::{ROOT, Tree};
use crate::blk::Block;
use crate::classes::Context;
use crate::classes::keys::{Optional, Text};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::dag::Detail;

const OWN_SCENE: &str = "the skeleton";
const REPEATS_SHOWN: usize = 10;

fn steps(block: &Block) -> impl Iterator<Item = &Block> {
    block.blocks.iter().filter(|step| step.name == ATTACH.name || step.name == MERGE.name)
}

/// Adds the scenes that the blocks name.
pub fn list_files(block: &Block, files: &mut Vec<String>) {
    for step in steps(block) {
        files.extend(FILE.get(step).map(String::from));
        if step.name == ATTACH.name {
            list_files(step, files);
        }
    }
}

pub fn apply(context: &Context<'_>, detail: Detail, tree: &mut Tree) -> Result<()> {
    let Some(first) = steps(context.settings()).next() else { return Ok(()) };
    apply_steps(context, detail, tree, context.settings(), "")?;
    check_names_differ(tree).map_err(|error| error.at(first.at))
}

/// Recurses as deep as the blocks nest, which the BLK reader bounds.
fn apply_steps(context: &Context<'_>, detail: Detail, tree: &mut Tree, block: &Block, prefix: &str) -> Result<()> {
    for step in steps(block) {
        let in_step = |error: Diagnostic| error.at(step.at);
        let file = required(step, FILE)?;
        let other = read_tree(&context.read_file(file).map_err(in_step)?, detail)?;
        if step.name == ATTACH.name {
            let target =
                find(tree, &format!("{prefix}{}", required(step, keys::ATTACH_TO)?), step, keys::ATTACH_TO, OWN_SCENE)?;
            let source = find(&other, required(step, keys::ATTACH_FROM)?, step, keys::ATTACH_FROM, file)?;
            let prefix = format!("{prefix}{}", keys::ATTACH_PREFIX.get(step));
            other[source]
                .children
                .iter()
                .try_for_each(|&child| tree.graft(target, &other, child, &prefix))
                .map_err(in_step)?;
            drop(other);
            apply_steps(context, detail, tree, step, &prefix)?;
        } else {
            merge(tree, &other, step, file).map_err(in_step)?;
        }
    }
    Ok(())
}

fn required(step: &Block, key: Optional<Text>) -> Result<&str> {
    key.get(step).ok_or_else(|| Diagnostic::error(format!("`{}{{}}` needs `{}:t`", step.name, key.name)).at(step.at))
}

fn find(tree: &Tree, name: &str, step: &Block, key: Optional<Text>, scene: &str) -> Result<usize> {
    tree.find(ROOT, name).ok_or_else(|| {
        let error = Diagnostic::error(format!("`{}` names the node `{name}`, which {scene} does not have", key.name));
        let error = error.at(key.at(step)).at(step.at);
        match crate::text::nearest(name, tree.subtree(ROOT).map(|id| tree[id].name())) {
            Some(nearest) => error.with_help(format!("did you mean `{nearest}`?")),
            None => error,
        }
    })
}

fn merge(tree: &mut Tree, other: &Tree, step: &Block, file: &str) -> Result<()> {
    let start = |tree: &Tree, key: Optional<Text>, scene: &str| {
        key.get(step).map_or(Ok(ROOT), |name| find(tree, name, step, key, scene))
    };
    let target = start(tree, keys::MERGE_TO, OWN_SCENE)?;
    let source = start(other, keys::MERGE_FROM, file)?;
    let prefix = keys::MERGE_PREFIX.get(step);
    let only_existing_tops = keys::ONLY_EXISTING_TOPS.get(step);

    let size_before = tree.len();
    // Each source node still to place, with our node that its parent is paired with.
    let children_of =
        |source: usize, target: usize| other[source].children.iter().rev().map(move |&child| (child, target));
    let mut pending: Vec<_> = children_of(source, target).collect();
    while let Some((child, target)) = pending.pop() {
        let must_exist = only_existing_tops && other[child].parent == Some(source);
        match tree.find(target, &format!("{prefix}{}", other[child].name())) {
            Some(found) if must_exist || tree[found].parent == Some(target) => {
                pending.extend(children_of(child, found))
            }
            None if !must_exist => tree.graft(target, other, child, prefix)?,
            _ => {}
        }
    }
    ensure!(tree.len() > size_before, "merging {file} adds no node");
    Ok(())
}

fn check_names_differ(tree: &Tree) -> Result<()> {
    let mut seen = FxHashSet::default();
    let names = tree.subtree(ROOT).map(|id| tree[id].name());
    let repeats: IndexSet<&str> = names.filter(|name| !name.is_empty() && !seen.insert(*name)).collect();
    if repeats.is_empty() {
        return Ok(());
    }
    let mut list = repeats.iter().take(REPEATS_SHOWN).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
    if repeats.len() > REPEATS_SHOWN {
        list += &format!(" and {} more", repeats.len() - REPEATS_SHOWN);
    }
    Err(Diagnostic::error(format!("duplicate node names after attaching and merging: {list}"))
        .with_help("rename the nodes, or set `add_prefix` or `dest_prefix`"))
}
