//! One pack on its way through a build.

use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::assemble::{self, PackFormat};
use super::item::Item;
use super::ledger::{AssetRecord, PackRecord};
use super::stage::{self, StagedFile, Stager, Written};
use super::target::TargetBuild;
use super::{AssetStatus, Mode, PackOutcome, PackStatus, Reason, Rebuild, keys};
use crate::blk::{Document, binary};
use crate::classes::{Form, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;
use crate::output::{Place, descriptions};
use crate::plan::Pack;
use crate::text::counted;

pub struct PackJob<'a> {
    /// The pack's position in the plan.
    pub index: usize,
    pub pack: &'a Pack,
    pub place: &'a Place,
    pub format: PackFormat,
    pub items: Vec<Item<'a>>,
    /// Whether its items have been through `results::obtain`.
    pub has_results: bool,
    /// `Written` from the moment that it is staged.
    pub status: PackStatus,
    /// Whether the released copy is the right one, so that the patch needs none.
    pub is_released: bool,
    /// Set in a run that writes nothing, if it must still build the assets, in memory, to say which files are deleted.
    pub keeps_payloads: bool,
    /// Why a partial build covers it, though it was not selected.
    pub joined_because: Option<Reason>,
    /// Whether another pack depends on what it holds today. Known only after a failure.
    pub is_linked: bool,
    pub previous: Option<&'a PackRecord>,
    /// Whether the pack that the game loads today is the one in `previous`.
    is_as_recorded: bool,
    pub new_record: Option<PackRecord>,
    pub staged: Vec<StagedFile>,
    previous_size: Option<u64>,
    pub error: Option<Diagnostic>,
}

impl<'a> PackJob<'a> {
    pub fn compare_with_last_build(build: &'a TargetBuild<'a>, index: usize, rebuild: &Rebuild) -> Self {
        let TargetBuild { session, world, ledger, .. } = build;
        let pack = &world.plan.packs[index];
        let place = &build.destinations.places[index];
        let released = place.released.as_deref().and_then(|path| Some((path, build.record_of(path)?)));
        let previous = build.record_of(&place.path).or(released.map(|(_, record)| record));
        let compare = |(position, &id)| {
            let last_build = ledger.previous(world.asset(id), previous, position);
            Item::compare_with_last_build(world, id, last_build, rebuild)
        };
        let in_use = place.file_in_use();
        let mut job = Self {
            index,
            pack,
            place,
            format: build.formats.of(pack.kind),
            items: pack.assets.par_iter().with_min_len(64).enumerate().map(compare).collect(),
            has_results: false,
            status: PackStatus::Stale,
            is_released: false,
            keeps_payloads: false,
            joined_because: None,
            is_linked: false,
            previous,
            is_as_recorded: previous.zip(in_use).is_some_and(|(record, file)| record.written.is_intact(session, file)),
            new_record: None,
            staged: Vec::new(),
            previous_size: in_use.and_then(stage::size_of),
            error: None,
        };
        job.keeps_payloads = session.options.mode.writes_nothing() && job.bytes_decide_removals(build);
        job.compare_keys(build);
        job
    }

    fn bytes_decide_removals(&self, build: &TargetBuild<'_>) -> bool {
        let plan = build.world.plan;
        let package = &build.destinations.packages[&self.pack.package];
        let has_patched_models = |class: &&str| {
            descriptions::has_models(plan, std::slice::from_ref(self.pack), class)
                && descriptions::path(plan, &package.layout.folder, class).exists()
        };
        let names_files_by_content = matches!(self.format, PackFormat::Files | PackFormat::Scene { .. });
        names_files_by_content
            || (package.patch.is_some()
                && (self.place.path.exists() || descriptions::described_classes(plan).iter().any(has_patched_models)))
    }

    /// Finds the pack up to date if the ledger shows that its file, or the released one, has these very results.
    fn compare_keys(&mut self, build: &'a TargetBuild<'a>) {
        let Some(key) = self.key(build.world) else { return };
        let current_record = |path: &Path| {
            build
                .record_of(path)
                .filter(|record| record.written.key == key && record.written.is_intact(build.session, path))
        };
        if let Some(released) = self.place.released.as_deref().and_then(current_record) {
            self.is_released = true;
            self.previous = Some(released);
            self.status = PackStatus::UpToDate;
        } else if current_record(&self.place.path).is_some() {
            self.status = PackStatus::UpToDate;
        }
    }

    /// The hash of all that decides the pack's bytes. `None` until every asset's result is known.
    fn key(&self, world: &World<'_>) -> Option<Digest> {
        let members = self.items.iter().map(|item| Some((&world.asset(item.id).name, item.key()?)));
        Some(keys::digest(&(self.format, members.collect::<Option<Vec<_>>>()?)))
    }

    /// Where the right copy of the pack is, or will be.
    pub fn path(&self) -> &'a Path {
        self.place.released.as_ref().filter(|_| self.is_released).unwrap_or(&self.place.path)
    }

    /// The record that describes the pack after this run. `None` if it failed, or a dry run cannot know.
    pub fn record(&self) -> Option<&PackRecord> {
        self.new_record.as_ref().or(self.previous.filter(|_| self.status == PackStatus::UpToDate))
    }

    /// Whether the pack on disk is known to hold the result that this item has now.
    pub fn holds_current(&self, item: &Item<'_>) -> bool {
        let in_this_pack = item.previous.filter(|last| self.previous.is_some_and(|own| std::ptr::eq(own, last.pack)));
        self.is_as_recorded && in_this_pack.is_some_and(|last| item.key() == Some(last.record.key))
    }

    pub fn would_change(&self) -> bool {
        matches!(self.status, PackStatus::Written | PackStatus::Stale) || (self.is_released && self.place.path.exists())
    }

    pub fn keep_old_file(&mut self) {
        self.status = PackStatus::Failed;
        self.is_released = false;
        self.new_record = None;
        self.staged.clear();
    }

    /// Stages a pack that is stale, or in a run that writes no packs finds out what it can.
    pub fn stage_if_stale(&mut self, build: &'a TargetBuild<'a>) {
        if self.items.iter().any(|item| item.status == AssetStatus::Failed) {
            self.keep_old_file();
            return;
        }
        if self.status != PackStatus::Stale {
            return;
        }
        if build.session.options.mode != Mode::Write && !self.keeps_payloads {
            self.compare_keys(build);
            return;
        }
        let Some(key) = self.key(build.world) else {
            self.keep_old_file();
            return;
        };
        if let Err(error) = self.stage(build, key) {
            self.error = Some(error.in_file(&self.place.path));
            self.keep_old_file();
        }
    }

    fn stage(&mut self, build: &TargetBuild<'_>, key: Digest) -> Result<()> {
        let TargetBuild { session, world, .. } = build;
        // What was exported again on request is written again too, in case it came out differently.
        let is_forced = self.items.iter().any(|item| item.is_forced);
        let previous = self.previous.filter(|_| !is_forced).map(|record| &record.written);
        let members =
            self.items.iter().filter_map(|item| Some((world.asset(item.id).name.as_str(), item.result.as_deref()?)));
        let files = assemble::files(self.format, &members.collect::<Vec<_>>())?;
        let unstored = self.items.iter().filter_map(|item| item.key().zip(item.unstored_payload.as_deref())).collect();
        let output = stage::pack_file(&self.place.path, &self.pack.package);
        let (written, staged) = Stager { session, staging: &build.folder.staging, output: &output, unstored }
            .stage(key, &files, previous)?;
        self.is_released = self.place.released.as_ref().is_some_and(|path| written.is_intact(session, path));
        if !self.is_released {
            self.staged = staged;
        }
        self.status = PackStatus::UpToDate;
        if self.staged.iter().any(|file| file.wanted.differs) {
            self.mark_changed(session.options.mode);
        }
        self.new_record = Some(self.make_record(world, written));
        Ok(())
    }

    pub fn mark_changed(&mut self, mode: Mode) {
        self.status = if mode.writes_nothing() { PackStatus::Stale } else { PackStatus::Written };
    }

    fn make_record(&self, world: &World<'_>, written: Written) -> PackRecord {
        let mut record = PackRecord {
            written,
            assets: Vec::new(),
            read_lists: Vec::new(),
            settings: Default::default(),
            shared_with: None,
        };
        let mut read_lists = IndexSet::new();
        for item in &self.items {
            let Some(result) = &item.result else { continue };
            let asset = world.asset(item.id);
            let basis =
                item.exporter.as_ref().filter(|_| item.status != AssetStatus::Carried).map(|(_, basis)| basis.clone());
            if let Some(basis) = &basis {
                let as_binary = || binary::write(&Document::new(world.settings(item.id)), binary::Form::Fat);
                record.settings.entry(basis.settings).or_insert_with(|| as_binary().unwrap_or_default());
            }
            record.assets.push(AssetRecord {
                name: asset.name.clone(),
                class: asset.class.clone(),
                basis,
                read_list: read_lists.insert_full(&result.reads).0,
                key: result.key,
                size: result.size,
                has_warnings: !result.head.warnings.is_empty(),
                description: match &result.head.form {
                    Form::Resource { description, .. } => description.clone(),
                    _ => None,
                },
            });
        }
        record.read_lists = read_lists.into_iter().cloned().collect();
        record
    }

    /// Why the pack needs writing, beyond its assets needing to be built.
    fn reasons(&self, world: &World<'_>) -> Vec<Reason> {
        if self.previous_size.is_none() {
            return vec![Reason::new("it is not there")];
        }
        let Some(previous) = self.previous else { return vec![Reason::new("it was not written here")] };
        let now: IndexSet<_> = self.items.iter().map(|item| &world.asset(item.id).name).collect();
        let stayed = previous.assets.iter().filter(|asset| now.contains(&asset.name)).count();
        let mut reasons = Vec::new();
        for (count, verb) in [(now.len().saturating_sub(stayed), "joined"), (previous.assets.len() - stayed, "left")] {
            if count > 0 {
                reasons.push(Reason::new(format!("{} {verb} it", counted(count, "asset"))));
            }
        }
        if reasons.is_empty() && self.items.iter().all(|item| item.status == AssetStatus::UpToDate) {
            reasons.push(Reason::new("the file, its format or the order of its assets changed"));
        }
        reasons
    }

    pub fn into_outcome(mut self, world: &World<'_>, mode: Mode) -> PackOutcome {
        let mut reasons = Vec::new();
        if matches!(self.status, PackStatus::Written | PackStatus::Stale) {
            reasons = self.reasons(world);
            reasons.extend(self.joined_because.take());
        }
        let record = self.record().filter(|_| self.status != PackStatus::Stale);
        let hash = record.map(|record| record.written.hash());
        let previous_hash = self.previous.map(|record| record.written.hash());
        PackOutcome {
            name: self.pack.name.clone(),
            package: self.pack.package.clone(),
            path: self.path().to_path_buf(),
            status: self.status,
            reasons,
            size: record.map_or_else(|| stage::size_of(self.path()), |record| Some(record.written.size())),
            previous_size: self.previous_size,
            has_changed: self.status == PackStatus::Written && hash != previous_hash,
            hash,
            previous_hash,
            assets: self.items.into_iter().map(|item| item.into_outcome(world, mode)).collect(),
        }
    }
}
