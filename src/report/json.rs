//! A build's outcome as JSON. Keys may be added, but none is renamed or removed.

use std::path::Path;

use serde_json::{Value, json};

use crate::build::{AssetOutcome, BudgetOutcome, DroppedAsset, Outcome, PackOutcome, REPORT_VERSION, Reason};
use crate::diagnostic::shown_path;
use crate::output::Change;
use crate::text::readable;

pub fn outcome(outcome: &Outcome) -> Value {
    let root = &outcome.project_folder;
    let targets = outcome.targets.iter().map(|target| {
        let removed = target.removed.iter().map(|(path, size)| json!({"path": shown_path(path, root), "size": size}));
        json!({
            "platform": target.target.platform,
            "profile": target.target.profile,
            "packs": target.packs.iter().map(|each| pack(each, root)).collect::<Vec<_>>(),
            "removed": removed.collect::<Vec<_>>(),
            "changes": target.changes.iter().map(|each| change(each, root)).collect::<Vec<_>>(),
            "dropped_assets": target.dropped_assets.iter().map(|each| dropped_asset(each, root)).collect::<Vec<_>>(),
            "gone": target.gone.iter().map(|pack| json!({"path": pack.path, "size": pack.size})).collect::<Vec<_>>(),
            "size": target.size(),
            "previous_size": target.previous_size(),
            "download_size": target.download_size(),
            "budgets": target.budgets.iter().map(|each| budget(each, root)).collect::<Vec<_>>(),
        })
    });
    json!({
        "version": REPORT_VERSION,
        "succeeded": outcome.succeeded(),
        "dry_run": outcome.is_dry_run,
        "partial": outcome.is_partial,
        "draft": outcome.is_draft,
        "seconds": outcome.duration.as_secs_f64(),
        "diagnostics": outcome.diagnostics.iter().map(|each| each.to_json(root)).collect::<Vec<_>>(),
        "targets": targets.collect::<Vec<_>>(),
    })
}

fn change(change: &Change, root: &Path) -> Value {
    json!({
        "path": shown_path(&change.file.path, root),
        "action": change.action,
        "kind": change.file.kind,
        "why": change.why.words(),
        "previous_size": change.old_size,
    })
}

fn budget(budget: &BudgetOutcome, root: &Path) -> Value {
    json!({
        "scope": budget.scope.key(),
        "pattern": readable(&budget.pattern),
        "name": readable(&budget.name),
        "key": budget.measure.key(),
        "used": budget.used,
        "limit": budget.limit,
        "over": budget.is_over(),
        "at": budget.at.map(|at| at.relative_to(root)),
    })
}

fn dropped_asset(asset: &DroppedAsset, root: &Path) -> Value {
    json!({"name": readable(&asset.name), "class": readable(&asset.class), "pack": shown_path(&asset.pack, root)})
}

fn reasons(reasons: &[Reason], root: &Path) -> Vec<String> {
    reasons.iter().map(|reason| readable(&reason.shown(root)).into_owned()).collect()
}

fn pack(pack: &PackOutcome, root: &Path) -> Value {
    json!({
        "name": readable(&pack.name),
        "package": pack.package.as_deref().map(readable),
        "path": shown_path(&pack.path, root),
        "status": pack.status,
        "reasons": reasons(&pack.reasons, root),
        "size": pack.size,
        "previous_size": pack.previous_size,
        "hash": pack.hash,
        "previous_hash": pack.previous_hash,
        "assets": pack.assets.iter().map(|each| asset(each, root)).collect::<Vec<_>>(),
    })
}

fn asset(asset: &AssetOutcome, root: &Path) -> Value {
    json!({
        "name": readable(&asset.name),
        "class": readable(&asset.class),
        "source": readable(&asset.source),
        "rule": asset.rule.as_ref().and_then(|(at, _)| Some(at.as_ref()?.relative_to(root))),
        "status": asset.status,
        "reasons": reasons(&asset.reasons, root),
        "size": asset.size,
        "previous_size": asset.previous_size,
        "seconds": asset.duration.map(|duration| duration.as_secs_f64()),
    })
}
