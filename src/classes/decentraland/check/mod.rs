//! What would go wrong when the scene is deployed or entered. No web address is ever fetched.

mod content;
mod entities;
mod limits;
mod model;
mod stale;

use super::settings::Settings;
use super::{SETTINGS_CLASS, given_crdt, sources};
use crate::classes::Context;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Severity};
use content::Content;
pub use limits::Budget;

/// The findings, and the use of each budget.
pub fn scene(context: &Context<'_>) -> (Vec<Diagnostic>, Vec<Budget>) {
    let mut findings = Vec::new();
    let mut budgets = Vec::new();
    let compiled = sources::of_project(context, Severity::Error, &mut findings);
    // After any error but an unknown field, some values are missing, which would make sound entities look lost and main.crdt stale.
    let is_whole = compiled.is_some() && findings.iter().all(|each| !each.is_error() || each.code == Code::MisspeltKey);
    let crdt = compiled.as_ref().map_or_else(|| given_crdt(context), |scene| Ok(scene.to_crdt()));
    let crdt = crdt.map_err(|error| findings.push(error)).unwrap_or_default();
    let scene = compiled.unwrap_or_default();
    let content = Content::check(context, &scene, &mut findings);
    if is_whole {
        entities::check(&scene, &mut findings);
        findings.extend(stale::check(context, &scene));
    }
    // Its own asset reports what is wrong with it.
    let read_settings = |asset: &Context<'_>| Settings::read(&asset.source().ok()?, &mut Vec::new()).ok();
    if let Some(settings) = context.exported_assets(SETTINGS_CLASS).first().and_then(read_settings) {
        findings.extend(content.check_script(&settings));
        findings.extend(content.check_thumbnail(&settings));
        budgets.extend(limits::check_files(&content, crdt.len() as u64, &settings, &mut findings));
        budgets.extend(limits::check_drawn(&scene, &content, &settings, &mut findings));
    }
    (findings, budgets)
}
