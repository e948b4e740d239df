//! One pack on its way through a build.

use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::destination::Place;
use super::item::Item;
use super::ledger::{AssetRecord, Ledger, PackRecord};
use super::publish::{self, Published};
use super::session::Session;
use super::{AssetStatus, PackOutcome, PackStatus, Reason, assemble, keys};
use crate::blk::{Document, binary};
use crate::classes::{Form, World};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};
use crate::plan::Pack;
use crate::text::counted;

pub struct PackJob<'a> {
    pub pack: &'a Pack,
    pub place: Place<'a>,
    pub items: Vec<Item<'a>>,
    pub status: PackStatus,
    /// Whether the released copy is the right one, so that the patch needs none.
    pub is_released: bool,
    previous: Option<&'a PackRecord>,
    pub written: Option<PackRecord>,
    previous_size: Option<u64>,
    pub error: Option<Diagnostic>,
}

/// The name of an output in the ledger.
pub fn ledger_name(path: &Path, world: &World<'_>) -> String {
    files::relative_text(path, &world.plan.project.folder)
}

impl PackRecord {
    /// Whether the output at `path` is the one that `key` stands for.
    fn holds(&self, key: Option<Digest>, session: &Session<'_>, path: &Path) -> bool {
        Some(self.published.key) == key && self.published.is_intact(session, path)
    }
}

impl<'a> PackJob<'a> {
    /// Compares the pack and each of its assets with the last build.
    pub fn survey(
        session: &Session<'_>,
        world: &World<'_>,
        ledger: &'a Ledger,
        pack: &'a Pack,
        place: Place<'a>,
    ) -> Self {
        let record_of = |path: &Path| ledger.packs.get(&ledger_name(path, world));
        let released = place.released.as_deref().and_then(record_of);
        let previous = record_of(&place.path).or(released);
        let survey = |(position, &id)| {
            Item::survey(world, id, ledger.previous(world.asset(id), previous, position), &session.options.rebuild)
        };
        let items = pack.assets.par_iter().with_min_len(64).enumerate().map(survey).collect();
        let previous_size = publish::size_of(&place.path).or_else(|| publish::size_of(place.released.as_ref()?));
        let (status, is_released) = (PackStatus::Stale, false);
        let mut job =
            Self { pack, place, items, status, is_released, previous, written: None, previous_size, error: None };
        let key = job.key(world);
        let holds =
            |record: Option<&PackRecord>, path: &Path| record.is_some_and(|record| record.holds(key, session, path));
        job.is_released = job.place.released.as_ref().is_some_and(|path| holds(released, path));
        if job.is_released {
            job.previous = released;
        }
        let own = record_of(&job.place.path);
        let has_strays =
            world.plan.project.preset.is_some() && own.is_some_and(|own| own.published.has_strays(&job.place.path));
        if job.is_released || (holds(own, &job.place.path) && !has_strays) {
            job.status = PackStatus::UpToDate;
        }
        job
    }

    /// Stands for all that decides the pack's bytes. `None` until every asset's result is known.
    fn key(&self, world: &World<'_>) -> Option<Digest> {
        let members = self.items.iter().map(|item| Some((&world.asset(item.id).name, item.key()?)));
        Some(keys::digest(&(self.place.format, members.collect::<Option<Vec<_>>>()?)))
    }

    /// Where the right copy of the pack is, or will be.
    pub fn path(&self) -> &Path {
        self.place.released.as_ref().filter(|_| self.is_released).unwrap_or(&self.place.path)
    }

    /// The record that describes the pack now. `None` unless it is up to date or was written.
    pub fn record(&self) -> Option<&PackRecord> {
        self.written.as_ref().or(self.previous.filter(|_| self.status == PackStatus::UpToDate))
    }

    /// Decides a stale pack's fate from that of its assets, in a run that writes no packs.
    pub fn predict(&mut self, session: &Session<'_>, world: &World<'_>) {
        if self.items.iter().any(|item| item.status == AssetStatus::Failed) {
            self.status = PackStatus::Failed;
        } else if self.previous.is_some_and(|record| record.holds(self.key(world), session, &self.place.path)) {
            self.status = PackStatus::UpToDate;
        }
    }

    pub fn write(&mut self, session: &Session<'_>, world: &World<'_>) {
        self.status = PackStatus::Failed;
        let Some(key) = self.key(world) else { return };
        match self.publish(session, world, key) {
            Ok((published, has_changed)) => {
                self.status = if has_changed { PackStatus::Written } else { PackStatus::UpToDate };
                self.written = Some(self.new_record(world, published));
            }
            Err(error) => self.error = Some(error.in_file(&self.place.path)),
        }
    }

    fn publish(&mut self, session: &Session<'_>, world: &World<'_>, key: Digest) -> Result<(Published, bool)> {
        // What was exported again on request is written again too, in case it came out differently.
        let is_forced = self.items.iter().any(|item| item.is_forced);
        let previous = self.previous.filter(|_| !is_forced).map(|record| &record.published);
        let members =
            self.items.iter().filter_map(|item| Some((world.asset(item.id).name.as_str(), item.made.as_deref()?)));
        let files = assemble::files(self.place.format, &members.collect::<Vec<_>>())?;
        let staged = publish::stage(session, &self.place.path, key, &files, previous)?;
        self.is_released = self.place.released.as_ref().is_some_and(|path| staged.published.is_intact(session, path));
        if self.is_released {
            return Ok((staged.published, false));
        }
        staged.commit(session, world.plan.project.preset.is_some())
    }

    fn new_record(&self, world: &World<'_>, published: Published) -> PackRecord {
        let mut record = PackRecord {
            published,
            assets: Vec::new(),
            read_lists: Vec::new(),
            settings: Default::default(),
            shared_with: None,
        };
        let mut read_lists = IndexSet::new();
        for (item, made) in self.items.iter().filter_map(|item| Some((item, item.made.as_ref()?))) {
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
                read_list: read_lists.insert_full(&made.reads).0,
                key: made.key,
                size: made.entry.size,
                has_warnings: !made.entry.head.warnings.is_empty(),
                description: match &made.entry.head.form {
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
        let Some(previous) = self.previous.filter(|_| self.previous_size.is_some()) else {
            return vec![Reason::new(if self.previous_size.is_none() {
                "it is not there"
            } else {
                "it was not written here"
            })];
        };
        let now: IndexSet<_> = self.items.iter().map(|item| &world.asset(item.id).name).collect();
        let stayed = previous.assets.iter().filter(|asset| now.contains(&asset.name)).count();
        let changes = [(now.len().saturating_sub(stayed), "joined"), (previous.assets.len() - stayed, "left")];
        let changes = changes.into_iter().filter(|(count, _)| *count > 0);
        let mut reasons: Vec<_> =
            changes.map(|(count, verb)| Reason::new(format!("{} {verb} it", counted(count, "asset")))).collect();
        if reasons.is_empty() && self.items.iter().all(|item| item.status == AssetStatus::UpToDate) {
            reasons.push(Reason::new("the file, its format or the order of its assets changed"));
        }
        reasons
    }

    pub fn into_outcome(self, world: &World<'_>) -> PackOutcome {
        let is_explained = matches!(self.status, PackStatus::Written | PackStatus::Stale);
        PackOutcome {
            name: self.pack.name.clone(),
            package: self.pack.package.clone(),
            path: self.path().to_path_buf(),
            status: self.status,
            reasons: if is_explained { self.reasons(world) } else { Vec::new() },
            size: self.record().map_or_else(|| publish::size_of(self.path()), |record| Some(record.published.size())),
            previous_size: self.previous_size,
            assets: self.items.into_iter().map(|item| item.into_outcome(world)).collect(),
        }
    }
}
