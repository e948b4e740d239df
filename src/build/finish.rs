//! What follows the packs of a package: description files, clean-up, and last the index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::destination::{Destinations, Package};
use super::ledger::{Ledger, PackageRecord};
use super::pack_job::{PackJob, ledger_name};
use super::publish::{self, Published};
use super::session::Session;
use super::{Mode, PackStatus, descriptions, index};
use crate::blk::Name;
use crate::classes::World;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest, folded};

/// The view from one package.
pub struct Finish<'a> {
    pub session: &'a Session<'a>,
    pub world: &'a World<'a>,
    pub name: &'a Option<Name>,
    pub package: &'a Package,
    /// Those of this package.
    pub jobs: &'a [PackJob<'a>],
    ledger: &'a Ledger,
    /// By their lower case, since the file system may ignore that.
    planned: &'a FxHashMap<String, PathBuf>,
    finished: &'a mut Finished,
}

#[derive(Default)]
pub struct Finished {
    pub side_files: BTreeMap<String, Published>,
    pub packages: BTreeMap<Option<Name>, PackageRecord>,
    /// Stale packs, each with its size.
    pub removed: Vec<(PathBuf, u64)>,
    pub diagnostics: Vec<Diagnostic>,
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
        names.extend(declared.cloned().map(Some).chain(ledger.packages.keys().cloned()).chain([None]));
    }
    // Two packages can share a folder, and then neither may clean away what the other has written.
    let filled = destinations.packages.iter().filter(|(name, _)| jobs.iter().any(|job| job.pack.package == **name));
    let side_files = filled.flat_map(|(_, package)| side_files(world, package));
    let planned =
        jobs.iter().map(|job| job.place.path.clone()).chain(side_files).map(|path| (folded(&path), path)).collect();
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

fn side_files(world: &World<'_>, package: &Package) -> Vec<PathBuf> {
    descriptions::paths(world.plan, &package.layout.folder)
        .chain(package.layout.index.path().map(Path::to_path_buf))
        .collect()
}

impl Finish<'_> {
    /// Stale packs go before the index is written, so that a run that is killed in between still finds them listed.
    fn run(&mut self) -> Result<()> {
        let (options, old) = (self.session.options, index::read(&self.package.layout.index).unwrap_or_default());
        let erases_failed =
            options.erase_failed || self.world.plan.project.export().bool("eraseBadPacks") == Some(true);
        let is_unwanted = |job: &&PackJob<'_>| job.is_released || (erases_failed && job.status == PackStatus::Failed);
        let unwanted = self.jobs.iter().filter(is_unwanted).map(|job| job.place.path.clone());
        let (forgotten_side_files, forgotten_packs): (Vec<_>, Vec<_>) = self
            .forgotten_outputs()
            .into_iter()
            .partition(|path| self.ledger.side_files.contains_key(&ledger_name(path, self.world)));
        for path in unwanted.chain(index::stale_packs(self, &old)).chain(forgotten_packs).collect::<BTreeSet<_>>() {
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
        index::write(self, old)?;
        forgotten_side_files.iter().try_for_each(|path| publish::remove(path))?;
        self.record_package();
        Ok(())
    }

    /// The package's record, unless it has moved: what lies in an earlier destination may be a release.
    fn last_record(&self) -> Option<&PackageRecord> {
        self.ledger
            .packages
            .get(self.name)
            .filter(|record| record.folder == ledger_name(&self.package.layout.folder, self.world))
    }

    /// What the last build wrote and listed, that is untouched since and no longer wanted.
    fn forgotten_outputs(&self) -> Vec<PathBuf> {
        let names = self.last_record().filter(|_| self.may_clean()).into_iter().flat_map(|record| &record.outputs);
        let unwanted = |name: &String| {
            let path = files::join(&self.world.plan.project.folder, name);
            let published =
                self.ledger.packs.get(name).map(|pack| &pack.published).or(self.ledger.side_files.get(name))?;
            (!self.is_planned(&path) && published.is_intact(self.session, &path)).then_some(path)
        };
        names.filter_map(unwanted).collect()
    }

    fn record_package(&mut self) {
        if self.jobs.is_empty() || self.package.patch.is_some() || self.package.layout.index.path().is_none() {
            return;
        }
        let paths = self.jobs.iter().map(|job| job.place.path.clone()).chain(side_files(self.world, self.package));
        let earlier =
            self.last_record().filter(|_| !self.may_clean()).into_iter().flat_map(|record| record.outputs.clone());
        let outputs = paths.map(|path| ledger_name(&path, self.world)).chain(earlier).collect();
        let folder = ledger_name(&self.package.layout.folder, self.world);
        self.finished.packages.insert(self.name.clone(), PackageRecord { folder, outputs });
    }

    /// Only a full build sees every pack, and a patch never deletes.
    pub fn may_clean(&self) -> bool {
        let options = self.session.options;
        options.selection.is_full() && self.package.patch.is_none() && options.mode != Mode::IndexOnly
    }

    pub fn is_planned(&self, path: &Path) -> bool {
        let is_same_file = |planned: &Path| {
            planned.canonicalize().is_ok_and(|real| path.canonicalize().is_ok_and(|other| other == real))
        };
        self.planned.get(&folded(path)).is_some_and(|planned| planned == path || is_same_file(planned))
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
