//! One asset on its way through a build.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::keys::Basis;
use super::ledger::Previous;
use super::stored_warnings::{self, Anchors, WarningDetails};
use super::{AssetOutcome, AssetStatus, Mode, Reason, Rebuild, reasons};
use crate::classes::{self, Exporter, Form, Read, World};
use crate::diagnostic::Diagnostic;
use crate::files::Digest;
use crate::scan::AssetId;

/// All of a result but its payload. Stored in the cache.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ResultHead {
    pub form: Form,
    /// `None` is an empty slot.
    pub references: Vec<Option<String>>,
    /// Each message with its help.
    pub warnings: Vec<(String, Option<String>)>,
    /// One for each warning, or none. Readers ignore what follows the fields that they know, so this must stay last.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "stored_warnings::if_present")]
    pub warning_details: Vec<WarningDetails>,
}

impl ResultHead {
    pub fn warnings(&self, world: &World<'_>, id: AssetId) -> Vec<Diagnostic> {
        let mut restored = Vec::new();
        for (position, (message, help)) in self.warnings.iter().enumerate() {
            let mut warning = Diagnostic::warning(message);
            if let Some(help) = help {
                warning = warning.with_help(help);
            }
            if let Some(details) = self.warning_details.get(position) {
                warning = Anchors { world, id }.restore(warning, details);
            }
            restored.push(warning);
        }
        restored
    }
}

/// What an exporter made of an asset. Its payload, the asset's bytes in a pack, stays in the local cache.
#[derive(Debug)]
pub struct AssetResult {
    pub key: Digest,
    pub reads: Vec<Read>,
    pub head: ResultHead,
    /// Of the payload.
    pub size: u64,
}

pub struct Item<'a> {
    pub id: AssetId,
    /// `None` if blkbuild does not build its class.
    pub exporter: Option<(&'static dyn Exporter, Basis)>,
    pub previous: Option<Previous<'a>>,
    /// Whether the cache is to be passed over.
    pub is_forced: bool,
    pub status: AssetStatus,
    pub reasons: Vec<Reason>,
    pub result: Option<Box<AssetResult>>,
    /// In a run that writes nothing, the bytes of a result that the cache lacks, if they are needed.
    pub unstored_payload: Option<Vec<u8>>,
    /// Whether it asks for something that only daBuild builds.
    pub needs_dabuild: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub duration: Option<Duration>,
}

impl<'a> Item<'a> {
    /// The item comes out up to date, stale, or failed for want of an exporter.
    pub fn compare_with_last_build(
        world: &World<'_>,
        id: AssetId,
        previous: Option<Previous<'a>>,
        rebuild: &Rebuild,
    ) -> Self {
        let asset = world.asset(id);
        let found = classes::required_exporter(world.plan.project.preset, &asset.class);
        let exporter = found.as_ref().ok().map(|&exporter| (exporter, Basis::new(world, id, exporter)));
        let is_forced = rebuild.covers(asset);
        let reasons = match &exporter {
            Some(_) if is_forced => vec![Reason::new("a rebuild was asked for")],
            Some((_, basis)) => reasons::for_change(world, id, basis, previous),
            None => Vec::new(),
        };
        let status = if reasons.is_empty() { AssetStatus::UpToDate } else { AssetStatus::Stale };
        let mut item = Self {
            id,
            exporter,
            previous,
            is_forced,
            status,
            reasons,
            result: None,
            unstored_payload: None,
            needs_dabuild: false,
            diagnostics: Vec::new(),
            duration: None,
        };
        if let Err(unsupported) = found {
            item.fail(unsupported);
        }
        item
    }

    pub fn fail(&mut self, mut error: Diagnostic) {
        self.status = AssetStatus::Failed;
        self.result = None;
        self.needs_dabuild |= error.is_unsupported;
        if error.is_unsupported && error.help.is_none() {
            error = error.with_help("let daBuild build its pack, and then export with --keep-foreign");
        }
        self.diagnostics.push(error);
    }

    /// Whether it failed only for what daBuild alone builds.
    pub fn is_foreign(&self) -> bool {
        self.status == AssetStatus::Failed
            && self.diagnostics.iter().all(|each| !each.is_error() || each.is_unsupported)
    }

    /// What its exporter read, apart from its settings and main source.
    pub fn reads(&self) -> &[Read] {
        match (&self.result, self.previous) {
            (Some(result), _) => &result.reads,
            (None, Some(previous)) if self.status == AssetStatus::UpToDate => previous.reads(),
            _ => &[],
        }
    }

    /// The key of its result, once that is known.
    pub fn key(&self) -> Option<Digest> {
        let last = self.previous.filter(|_| self.status == AssetStatus::UpToDate);
        self.result.as_ref().map(|result| result.key).or(last.map(|previous| previous.record.key))
    }

    pub fn into_outcome(mut self, world: &World<'_>, mode: Mode) -> AssetOutcome {
        // A dry run builds some assets only to learn the names of their files.
        if mode == Mode::DryRun && self.status == AssetStatus::Built {
            self.status = AssetStatus::Stale;
            self.duration = None;
        }
        let asset = world.asset(self.id);
        let previous_size = self.previous.map(|previous| previous.record.size);
        let kept_size = previous_size.filter(|_| self.status == AssetStatus::UpToDate);
        AssetOutcome {
            name: asset.name.clone(),
            class: asset.class.clone(),
            source: world.plan.scan.shown_source(asset),
            rule: asset.rule().map(|rule| (rule.at, rule.find.written.as_str().into())),
            status: self.status,
            reasons: self.reasons,
            size: self.result.map(|result| result.size).or(kept_size),
            previous_size,
            duration: self.duration,
        }
    }
}
