//! What follows the packs of a package: description files, clean-up, and last the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::destination::{Destinations, Package};
use super::ledger::Ledger;
use super::pack_job::{PackJob, ledger_name};
use super::publish::{self, Published};
use super::session::Session;
use super::{Mode, PackStatus, descriptions, index};
use crate::blk::Name;
use crate::classes::World;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::Digest;

/// The view from one package.
pub struct Finish<'a> {
    pub session: &'a Session<'a>,
    pub world: &'a World<'a>,
    pub name: &'a Option<Name>,
    pub package: &'a Package,
    /// Those of this package.
    pub jobs: &'a [PackJob<'a>],
    ledger: &'a Ledger,
    /// In lower case, since the file system may ignore it.
    planned: &'a FxHashSet<String>,
    finished: &'a mut Finished,
}

#[derive(Default)]
pub struct Finished {
    pub side_files: BTreeMap<String, Published>,
    /// Stale packs, each with its size.
    pub removed: Vec<(PathBuf, u64)>,
    pub diagnostics: Vec<Diagnostic>,
}

fn folded(path: &Path) -> String {
    path.to_string_lossy().to_lowercase()
}

/// Finishes every package that has a selected pack, and after a full build those that no longer have any.
pub fn all(
    session: &Session<'_>,
    world: &World<'_>,
    ledger: &Ledger,
    destinations: &Destinations,
    jobs: &[PackJob<'_>],
) -> Finished {
    let (plan, options) = (world.plan, session.options);
    let mut names: BTreeSet<_> = jobs.iter().map(|job| job.pack.package.clone()).collect();
    if options.selection.is_full() {
        let declared = plan.project.export().child("packages").blocks.iter().map(|block| &block.name);
        names.extend(declared.chain(&ledger.packages).cloned().map(Some).chain([None]));
    }
    // Two packages can share a folder, and then neither may clean away what the other has written.
    let indexes = jobs.iter().filter_map(|job| job.place.package.layout.index.path());
    let planned = jobs.iter().map(|job| job.place.path.as_path()).chain(indexes).map(folded).collect();
    let mut finished = Finished::default();
    for name in &names {
        let emptied = (!destinations.packages.contains_key(name))
            .then(|| Package::new(plan, name.as_deref(), options.patch).ok());
        let Some(package) = destinations.packages.get(name).or(emptied.as_ref().and_then(Option::as_ref)) else {
            continue;
        };
        let jobs = &jobs[jobs.partition_point(|job| job.pack.package < *name)
            ..jobs.partition_point(|job| job.pack.package <= *name)];
        let mut finish =
            Finish { session, world, name, package, jobs, ledger, planned: &planned, finished: &mut finished };
        if jobs.is_empty() && package.layout.index.path().is_some_and(|index| finish.is_planned(index)) {
            continue;
        }
        let result = finish.run();
        finished.diagnostics.extend(result.err());
    }
    finished
}

impl Finish<'_> {
    /// Stale packs go before the index is written, so that a run that is killed in between still finds them listed.
    fn run(&mut self) -> Result<()> {
        let (options, old) = (self.session.options, index::read(&self.package.layout.index).unwrap_or_default());
        let erases_failed =
            options.erase_failed || self.world.plan.project.export().bool("eraseBadPacks") == Some(true);
        let is_unwanted = |job: &&PackJob<'_>| job.is_released || (erases_failed && job.status == PackStatus::Failed);
        let unwanted = self.jobs.iter().filter(is_unwanted).map(|job| job.place.path.clone());
        for path in unwanted.chain(index::stale_packs(self, &old)) {
            let Some(size) = publish::size_of(&path) else { continue };
            if !options.mode.writes_nothing() {
                publish::remove(&path)?;
            }
            self.finished.removed.push((path, size));
        }
        if options.mode.writes_nothing() {
            return Ok(());
        }
        if options.mode == Mode::Write {
            let errors = descriptions::write_all(self);
            self.finished.diagnostics.extend(errors);
        }
        index::write(self, old)
    }

    /// Only a full build sees every pack, and a patch never deletes.
    pub fn may_clean(&self) -> bool {
        let options = self.session.options;
        options.selection.is_full() && self.package.patch.is_none() && options.mode != Mode::IndexOnly
    }

    pub fn is_planned(&self, path: &Path) -> bool {
        self.planned.contains(&folded(path))
    }

    /// The hash of a pack that is still as an earlier run wrote it.
    pub fn known_md5(&self, path: &Path) -> Option<String> {
        let published = &self.ledger.packs.get(&ledger_name(path, self.world))?.published;
        published.md5().filter(|_| published.is_intact(self.session, path))
    }

    /// See [`publish::small_file`].
    pub fn publish(&mut self, path: &Path, key: Digest, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        let name = ledger_name(path, self.world);
        let published = publish::small_file(self.session, path, key, self.ledger.side_files.get(&name), content)?;
        self.finished.side_files.insert(name, published);
        Ok(())
    }
}
