//! Turns the references of a resource into the names that its pack stores.

use crate::classes::{Context, Exporter, Reference};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, Severity, causes, shown_path};
use crate::plan::Plan;
use crate::scan::Asset;

/// Each name is looked up through the context, so the resource is rebuilt when the asset that it names appears or goes.
/// Where several references are broken, all but the last go to `more_errors`.
pub fn stored_names(
    plan: &Plan<'_>,
    exporter: &dyn Exporter,
    context: &Context<'_>,
    asset: &Asset,
    more_errors: &mut Vec<Diagnostic>,
) -> Result<Vec<Option<String>>> {
    if asset.is_texture() {
        return Ok(Vec::new());
    }
    let mut names = Vec::new();
    let mut errors = Vec::from_iter(name_clash(context, asset));
    for reference in exporter.references(context)?.iter().filter(|reference| reference.listed) {
        match stored_name(plan, reference, context, asset) {
            Ok(name) => names.push(name),
            Err(warning) if !warning.is_error() => context.warn(warning),
            Err(error) => errors.push(error),
        }
    }
    let last = errors.pop();
    more_errors.append(&mut errors);
    match last {
        Some(error) => Err(error),
        None => Ok(names),
    }
}

/// `None` for an empty slot. The error is only a warning if the reference is optional.
fn stored_name(plan: &Plan<'_>, reference: &Reference, context: &Context<'_>, asset: &Asset) -> Result<Option<String>> {
    let Some(name) = &reference.name else { return Ok(None) };
    let class = reference.class;
    let Some(stored) = context.stored_name(name, class) else {
        let severity = if reference.optional { Severity::Warning } else { Severity::Error };
        return Err(broken(plan, reference, name, severity));
    };
    if let Some(error) = to_itself(asset, reference) {
        return Err(error);
    }
    Ok(Some(stored.to_owned()))
}

pub fn to_itself(asset: &Asset, reference: &Reference) -> Option<Diagnostic> {
    let name = reference.name.as_ref().filter(|_| reference.listed)?;
    let is_itself = asset.class.eq_ignore_ascii_case(reference.class) && asset.name.eq_ignore_ascii_case(name);
    is_itself.then(|| Diagnostic::error("it refers to itself").at(reference.at))
}

/// For a reference that names no asset.
pub fn broken(plan: &Plan<'_>, reference: &Reference, name: &str, severity: Severity) -> Diagnostic {
    let message = format!("it refers to the {} `{name}`, and there is no such asset", reference.class);
    let diagnostic = Diagnostic::error(message).with_severity(severity);
    let prebuilt = plan.scan.mounted.find_any(name, reference.class);
    let help = match prebuilt.and_then(|asset| Some((asset, asset.unmounted?))) {
        Some((asset, why)) => {
            format!("it is in {}, but {}", shown_path(&asset.pack, &plan.project.folder), why.explain(asset.class))
        }
        None => causes::look_alike(name)
            .or_else(|| causes::other_accent_form(name, plan.scan.assets.as_slice().iter().map(|asset| &asset.name)))
            .unwrap_or_else(|| {
                "correct the name, or add the asset; `blkbuild explain FILE` shows what a file becomes".to_owned()
            }),
    };
    diagnostic.with_code(Code::BrokenReference).at(reference.at).with_help(help)
}

pub fn name_clash(context: &Context<'_>, asset: &Asset) -> Option<Diagnostic> {
    if !context.policy().has_one_name_space {
        return None;
    }
    let is_rival = |class: &&str| {
        !class.eq_ignore_ascii_case(&asset.class) && !class.eq_ignore_ascii_case("tex") && context.exports_class(class)
    };
    let rival = context.classes_of(&asset.name).into_iter().find(is_rival)?;
    let error = Diagnostic::error(format!("a {rival} has the same name, and the game finds resources by name alone"));
    let other = context.asset(&asset.name, rival).and_then(|other| other.location());
    Some(error.with_related(format!("the {rival} is defined here"), other).with_help("rename one of them"))
}
