//! An explanation for programs.

use std::path::Path;

use serde_json::{Value, json};

use super::{Explanation, Placed};
use crate::blk::Block;
use crate::cli::list::Listed;
use crate::diagnostic::{Location, shown_path};
use crate::plan::{Plan, Trail};
use crate::scan::MountedAsset;
use crate::scan::trace::{Attempt, Handling, Outcome};
use crate::text::readable;

fn place(at: Option<Location>, root: &Path) -> Option<String> {
    at.map(|at| at.relative_to(root))
}

pub fn explanation(explanation: &Explanation<'_>, plan: &Plan<'_>) -> Value {
    let root = &plan.project.folder;
    let (handling, skipped, rules) = match &explanation.handling {
        Handling::Skipped { reason, at } => {
            ("skipped", json!({"reason": readable(reason), "at": place(*at, root)}), vec![])
        }
        Handling::Explicit => ("explicit", Value::Null, vec![]),
        Handling::Offered(attempts) => {
            ("rules", Value::Null, attempts.iter().map(|each| attempt(each, root)).collect())
        }
    };
    let dropped = explanation.displaced.iter().map(|(displaced, winner)| {
        json!({
            "name": readable(&displaced.asset.name),
            "class": readable(&displaced.asset.class),
            "reason": displaced.reason.describe(),
            "winner": winner.map(|winner| readable(&plan.scan.shown_source(winner)).into_owned()),
        })
    });
    let readers =
        explanation.readers.iter().map(|asset| json!({"name": readable(&asset.name), "class": readable(&asset.class)}));
    json!({
        "file": shown_path(explanation.path, root),
        "exists": explanation.path.exists(),
        "handling": handling,
        "skipped": skipped,
        "rules": rules,
        "assets": explanation.assets.iter().map(|placed| asset(placed, plan)).collect::<Vec<_>>(),
        "dropped": dropped.collect::<Vec<_>>(),
        "read_by": readers.collect::<Vec<_>>(),
    })
}

/// It has the keys of a file's explanation, with the pack as the file.
pub fn mounted(asset: &MountedAsset, plan: &Plan<'_>) -> Value {
    let unmounted = asset.unmounted.map(|why| json!({"reason": why.explain(asset.class), "at": null}));
    json!({
        "file": shown_path(&asset.pack, &plan.project.folder),
        "exists": true,
        "handling": if unmounted.is_some() { "skipped" } else { "mounted" },
        "skipped": unmounted,
        "rules": [],
        "assets": [],
        "dropped": [],
        "read_by": [],
        "mounted": {"name": readable(&asset.name), "class": asset.class},
    })
}

fn attempt(Attempt { rule, outcome }: &Attempt, root: &Path) -> Value {
    let (word, cause) = match outcome {
        Outcome::Hit(_) => ("hit", None),
        Outcome::Missed => ("missed", None),
        Outcome::Excluded(index) => ("excluded", rule.excludes[*index].at),
        Outcome::Untagged => ("untagged", None),
        Outcome::Failed(_) => ("error", None),
        Outcome::Stopped(at) => ("stopped", *at),
        Outcome::NotInherited(at) => ("not_inherited", *at),
    };
    let mut value = json!({"at": place(rule.at, root), "find": readable(&rule.find.written), "outcome": word, "cause": place(cause, root)});
    if let Outcome::Hit(hit) = outcome {
        let tags = hit
            .tags
            .iter()
            .map(|tag| json!({"tag": readable(&tag.name), "at": place(tag.at, root), "merged": tag.applies}));
        value["asset"] = json!({"name": readable(&hit.name), "class": readable(&hit.class)});
        value["groups"] = hit.groups.iter().map(|group| group.as_deref().map(readable)).collect();
        value["tags"] = tags.collect();
    }
    value
}

fn asset(placed: &Placed, plan: &Plan<'_>) -> Value {
    let root = &plan.project.folder;
    let steps = |trail: &Trail| -> Value {
        trail.steps().iter().map(|(text, at)| json!({"step": readable(text), "at": place(*at, root)})).collect()
    };
    let mut origins = Vec::new();
    collect_origins(&plan.scan.assets[placed.id].props, "", root, &mut origins);
    let mut value = json!(Listed::new(plan, placed.id));
    value["output"] = json!(placed.output.as_ref().map(|path| shown_path(path, root)));
    value["hides"] =
        placed.hides.iter().map(|(source, reason)| json!({"source": readable(source), "reason": reason})).collect();
    value["origins"] = origins.into();
    value["pack_steps"] = steps(&placed.steps.pack);
    value["package_steps"] = steps(&placed.steps.package);
    value["left_out"] = steps(&placed.steps.exported);
    if let Some(texture) = &placed.texture {
        value["texture"] = texture.to_json(root);
    }
    if let Some(selection) = &placed.selection {
        value["selection"] = selection.to_json(root);
    }
    value
}

fn collect_origins(block: &Block, path: &str, root: &Path, origins: &mut Vec<Value>) {
    for param in &block.params {
        origins.push(json!({"property": readable(&format!("{path}{}", param.name)), "at": place(param.at, root)}));
    }
    block.blocks.iter().for_each(|child| collect_origins(child, &format!("{path}{}/", child.name), root, origins));
}
