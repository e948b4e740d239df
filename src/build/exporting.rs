//! Runs an exporter, and keeps what it made.

use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use super::item::{Item, ResultHead};
use super::keys::OWN_SOURCE;
use super::session::Session;
use super::stored_warnings::Anchors;
use super::{AssetStatus, look_up, references, validate};
use crate::classes::{Context, World};
use crate::diagnostic::{Diagnostic, Result};

/// Afterwards the item is built or failed. If it is built, this gives its bytes.
pub fn run_exporter(session: &Session<'_>, world: &World<'_>, item: &mut Item<'_>) -> Option<Vec<u8>> {
    let started = Instant::now();
    // A fault of ours fails one pack, like any other error of an exporter.
    let attempt = panic::catch_unwind(AssertUnwindSafe(|| try_export(session, world, item)));
    let payload = attempt.unwrap_or_else(|_panic| {
        Err(Diagnostic::error("blkbuild met an internal error").with_help("please report it, with this asset"))
    });
    match &payload {
        Ok(_) => item.status = AssetStatus::Built,
        Err(error) => item.fail(error.clone()),
    }
    item.duration = Some(started.elapsed());
    payload.ok()
}

fn try_export(session: &Session<'_>, world: &World<'_>, item: &mut Item<'_>) -> Result<Vec<u8>> {
    let Some((exporter, basis)) = &mut item.exporter else { return Ok(Vec::new()) };
    let context = Context::new(world, item.id);
    let artifact = exporter.export(&context);
    let references =
        references::stored_names(world.plan, *exporter, &context, world.asset(item.id), &mut item.diagnostics);
    let recording = context.finish();
    item.diagnostics.extend_from_slice(&recording.warnings);
    let mut errors = recording.errors;
    errors.extend(artifact.as_ref().err().cloned());
    errors.extend(references.as_ref().err().cloned());
    if !errors.is_empty() {
        errors = validate::as_checked(world, item.id, *exporter, errors);
    }
    crate::diagnostic::remove_repeats(&mut errors);
    if let Some(last) = errors.pop() {
        item.diagnostics.append(&mut errors);
        return Err(last);
    }
    let artifact = artifact?;
    let references = references?;
    let mut reads = recording.reads.ok_or_else(|| {
        Diagnostic::error("one of its files was saved while it was being read").with_help("run the build again")
    })?;
    // The source may have been saved since it was compared with the last build, and the key must describe the bytes that were read.
    if let Some(source) = &mut basis.source
        && let Some(position) = reads.iter().position(|read| read.query == OWN_SOURCE)
    {
        *source = reads.remove(position).answer;
    }
    let first_key = basis.first_key(world, item.id, *exporter);
    let anchors = Anchors { world, id: item.id };
    let head = ResultHead {
        form: artifact.form,
        references,
        warnings: recording.warnings.iter().map(|warning| (warning.message.clone(), warning.help.clone())).collect(),
        warning_details: recording.warnings.iter().map(|warning| anchors.store(warning, &reads)).collect(),
    };
    item.result = Some(Box::new(look_up::store(session, &first_key, reads, head, &artifact.data)?));
    Ok(artifact.data)
}
