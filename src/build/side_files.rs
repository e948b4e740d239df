//! Adds each package's description files and index to a request, so that they describe the packs as they will be.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::PackRecord;
use super::old_packs::{self, StoredName};
use super::pack_job::PackJob;
use super::stage::{AssembledFile, Segment, Stager, Written};
use super::target::TargetBuild;
use super::{Mode, PackStatus, keys, request};
use crate::blk::Name;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, Digest};
use crate::formats::pack_list::ListedPack;
use crate::output::descriptions::{self, Blocks, NewDescriptions};
use crate::output::index::{IndexedPack, NewIndex};
use crate::output::{self, Cause, Kind, OutputFile, Package, Place, Request, Wanted};
use crate::plan::{Pack, PackKind};

/// The ledger's records of the side files, which are the indexes and description files, by name.
pub type Records = BTreeMap<String, Written>;

/// Covers every package in a full build, and otherwise those in which a pack was built or emptied.
pub fn add_all(build: &TargetBuild<'_>, jobs: &[PackJob<'_>], request: &mut Request) -> Result<Records> {
    let plan = build.world.plan;
    let is_full = build.session.options.selection.is_full();
    let mut unplanned: FxHashMap<_, Vec<&Path>> = FxHashMap::default();
    for (path, package) in &build.folder.survey.unplanned_packs {
        unplanned.entry(package).or_default().push(path);
    }
    let mut records = Records::new();
    for (name, package) in &build.folder.survey.packages {
        let of_plan = plan.packs.partition_point(|pack| pack.package < *name)
            ..plan.packs.partition_point(|pack| pack.package <= *name);
        let of_jobs =
            jobs.partition_point(|job| job.index < of_plan.start)..jobs.partition_point(|job| job.index < of_plan.end);
        let unplanned = unplanned.remove(name).unwrap_or_default();
        if !is_full && of_jobs.is_empty() && !unplanned.iter().any(|path| request.retired.contains_key(*path)) {
            continue;
        }
        let mut side_files = SideFiles {
            build,
            name,
            package,
            packs: &plan.packs[of_plan.clone()],
            places: &build.destinations.places[of_plan],
            jobs: &jobs[of_jobs],
            unplanned,
            request,
            records: &mut records,
        };
        if build.session.options.mode != Mode::IndexOnly {
            for class in descriptions::described_classes(plan) {
                side_files.add_descriptions(class)?;
            }
        }
        side_files.add_index()?;
    }
    if is_full && build.session.options.mode != Mode::IndexOnly {
        retire_renamed(build, request);
    }
    Ok(records)
}

/// The side files that have a name which the project no longer gives them.
fn retire_renamed(build: &TargetBuild<'_>, request: &mut Request) {
    let plan = build.world.plan;
    let classes = descriptions::described_classes(plan);
    let mut current = FxHashSet::default();
    for Package { layout, .. } in build.folder.survey.packages.values() {
        current.extend(layout.index.path().map(Path::to_path_buf));
        current.extend(classes.iter().map(|class| descriptions::path(plan, &layout.folder, class)));
    }
    for (path, old) in &build.folder.survey.old_files {
        if matches!(old.file.kind, Kind::Description | Kind::Index) && !current.contains(path) {
            request.retired.insert(path.clone(), Cause::NotNeeded);
        }
    }
}

/// One package, with its part of the plan and of the jobs.
struct SideFiles<'a> {
    build: &'a TargetBuild<'a>,
    name: &'a Option<Name>,
    package: &'a Package,
    packs: &'a [Pack],
    places: &'a [Place],
    jobs: &'a [PackJob<'a>],
    unplanned: Vec<&'a Path>,
    request: &'a mut Request,
    records: &'a mut Records,
}

impl SideFiles<'_> {
    fn is_removed(&self, pack: &Path) -> bool {
        self.request.retired.get(pack).is_some_and(|cause| cause.takes_whole_pack())
    }

    /// Whether a pack is on disk, and stays there. A burst that was taken back can leave an empty folder, which is none.
    fn stays(&self, pack: &Path) -> bool {
        !self.is_removed(pack) && pack.exists() && !files::is_empty_folder(pack)
    }

    /// The packs of this run that have not failed.
    fn sound_packs(&self) -> FxHashSet<&Path> {
        self.jobs.iter().filter(|job| job.status != PackStatus::Failed).map(|job| job.place.path.as_path()).collect()
    }

    /// The ledger's records of the packs that stay as they are, for when the description file is missing or has a new name.
    fn records_of_old_packs(&self) -> Vec<&PackRecord> {
        let sound = self.sound_packs();
        let places = self.places.iter().map(|place| place.path.as_path()).chain(self.unplanned.iter().copied());
        let old = places.filter(|path| !sound.contains(path) && self.stays(path));
        old.filter_map(|path| {
            self.build.record_of(path).filter(|record| record.written.is_intact(self.build.session, path))
        })
        .collect()
    }

    fn add_descriptions(&mut self, class: &str) -> Result<()> {
        let plan = self.build.world.plan;
        let file = OutputFile::new(
            &descriptions::path(plan, &self.package.layout.folder, class),
            Kind::Description,
            self.name,
        );
        let is_described = |job: &PackJob<'_>| descriptions::has_models(plan, std::slice::from_ref(job.pack), class);
        if self.jobs.iter().any(|job| job.status == PackStatus::Stale && job.record().is_none() && is_described(job)) {
            self.add_unbuilt(file);
            return Ok(());
        }
        let mut built = Blocks::new();
        let records = self.records_of_old_packs().into_iter().chain(self.jobs.iter().filter_map(PackJob::record));
        for asset in records.flat_map(|record| &record.assets) {
            if let Some(block) = asset.description.as_ref().filter(|_| asset.class.eq_ignore_ascii_case(class)) {
                built.insert(asset.name.clone(), block.clone());
            }
        }
        for job in self.jobs.iter().filter(|job| job.record().is_some()) {
            built.extend(descriptions::of_textures(plan, job.pack, class)?);
        }
        let new = NewDescriptions::new(plan, self.package, class, self.kept_blocks(&file.path, class)?, built)?;
        // Old blocks in a patch would override the release's, so a file that cannot be deleted is emptied.
        let must_be_emptied = self.package.patch.is_some()
            && !self.build.folder.is_ours(&file.path)
            && !descriptions::read(&file.path)?.is_empty();
        if !new.is_empty() || must_be_emptied {
            return self.add(&file, keys::digest(&new), || new.to_bytes());
        }
        if self.package.patch.is_some() || !descriptions::has_models(plan, self.packs, class) {
            self.request.retired.insert(file.path, Cause::NotNeeded);
        }
        Ok(())
    }

    /// The old blocks, less those of the models whose packs are replaced or deleted.
    fn kept_blocks(&self, file: &Path, class: &str) -> Result<Blocks> {
        let sound = self.sound_packs();
        let has_old_packs = sound.len() < self.packs.len() || self.unplanned.iter().any(|path| self.stays(path));
        if !has_old_packs && self.package.patch.is_none() {
            return Ok(Blocks::new());
        }
        let old_packs = self.build.old_packs();
        // A patch's list also names the packs that resDiff made.
        let listed = self.build.folder.survey.old_lists.get(self.name).into_iter().flatten();
        let of_others = listed.filter(|old| !old.holds_textures && !old_packs.packs.contains_key(&old.path));
        let held_by_others: FxHashSet<_> = of_others.flat_map(|old| old_packs::names_in(&old.path)).collect();
        let is_replaced = |pack: &Path| sound.contains(pack) || self.is_removed(pack);
        let mut blocks = descriptions::read(file)?;
        blocks.retain(|name, _| {
            let name = StoredName::of_class(name, class);
            held_by_others.contains(&name) || old_packs.changeable_holders(&name).any(|holder| !is_replaced(holder))
        });
        Ok(blocks)
    }

    fn add_index(&mut self) -> Result<()> {
        let Some(path) = self.package.layout.index.path() else { return Ok(()) };
        if !self.build.folder.survey.old_lists.contains_key(self.name) {
            return Ok(());
        }
        let file = OutputFile::new(path, Kind::Index, self.name);
        let mode = self.build.session.options.mode;
        if mode.writes_nothing() && self.jobs.iter().any(|job| job.status == PackStatus::Stale) {
            self.add_unbuilt(file);
            return Ok(());
        }
        if mode == Mode::IndexOnly
            && let Some(missing) =
                self.jobs.iter().find(|job| job.place.file_in_use().is_none() && job.place.released.is_none())
        {
            return Err(
                Diagnostic::error("this pack is not there, so it cannot be listed").in_file(&missing.place.path)
            );
        }
        let packs = self.indexed_packs()?;
        if packs.is_empty() && self.package.patch.is_none() {
            if self.packs.is_empty() && mode != Mode::IndexOnly {
                self.request.retired.insert(file.path, Cause::NotNeeded);
                return Ok(());
            }
            if !path.exists() {
                return Ok(());
            }
        }
        let new = NewIndex::new(self.build.world.plan, self.package, packs);
        self.add(&file, keys::digest(&new.key_text()), || new.to_bytes())
    }

    fn indexed_packs(&self) -> Result<BTreeMap<String, IndexedPack>> {
        let mut packs = BTreeMap::new();
        let planned: BTreeSet<_> = self.places.iter().map(|place| &place.path).collect();
        for old in &self.build.folder.survey.old_lists[self.name] {
            if !planned.contains(&old.path) && self.stays(&old.path) {
                packs.insert(old.listed.clone(), self.as_on_disk(&old.path, old.holds_textures)?);
            }
        }
        // The list may be damaged, or have a new name.
        if self.build.folder.survey.old_lists[self.name].is_empty() {
            for &path in self.unplanned.iter().filter(|path| self.stays(path)) {
                let listed = files::relative_text(path, &self.package.layout.folder).to_ascii_lowercase();
                let holds_textures = !listed.ends_with(PackKind::Resources.suffix());
                packs.insert(listed, self.as_on_disk(path, holds_textures)?);
            }
        }
        let unreleased = self.jobs.iter().filter(|job| !job.is_released);
        let records: FxHashMap<_, _> = unreleased.filter_map(|job| Some((&job.place.path, job.record()?))).collect();
        for (pack, Place { listed, path, .. }) in self.packs.iter().zip(self.places) {
            let holds_textures = pack.kind == PackKind::Textures;
            let indexed = match records.get(path) {
                Some(record) => IndexedPack {
                    entry: ListedPack { holds_textures, md5: record.written.md5() },
                    file: self.request.staged.get(path).map_or(path.as_path(), |staged| staged.path()).to_path_buf(),
                },
                None if self.stays(path) => self.as_on_disk(path, holds_textures)?,
                None => continue,
            };
            packs.insert(listed.to_ascii_lowercase(), indexed);
        }
        Ok(packs)
    }

    /// The old list's hash is not believed: a killed run may have replaced the pack and not the list.
    fn as_on_disk(&self, path: &Path, holds_textures: bool) -> Result<IndexedPack> {
        let recorded = self.build.record_of(path).filter(|record| record.written.is_intact(self.build.session, path));
        let md5 = match recorded {
            Some(record) => record.written.md5(),
            None if path.is_file() => Some(output::md5_of(path)?),
            None => None,
        };
        Ok(IndexedPack { entry: ListedPack { holds_textures, md5 }, file: path.to_path_buf() })
    }

    /// For a dry run, which has not built what the file describes.
    fn add_unbuilt(&mut self, file: OutputFile) {
        self.request.wanted.push(Wanted { file, hash: None, differs: true });
    }

    /// `key` is the hash of all that decides the content, which is made only if the ledger does not have that key.
    fn add(&mut self, file: &OutputFile, key: Digest, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
        let session = self.build.session;
        let name = self.build.ledger_name(&file.path);
        let previous = self.build.ledger.side_files.get(&name);
        if let Some(previous) =
            previous.filter(|previous| previous.key == key && previous.is_intact(session, &file.path))
        {
            self.request.wanted.extend(previous.unchanged_files(file));
            self.records.insert(name, previous.clone());
            return Ok(());
        }
        let segments = vec![Segment::Bytes(content().map_err(|error| error.in_file(&file.path))?)];
        let stager =
            Stager { session, staging: &self.build.folder.staging, output: file, unstored: FxHashMap::default() };
        let (written, staged) = stager.stage(key, &[AssembledFile { name: String::new(), segments }], None)?;
        request::add_staged(self.request, staged);
        self.records.insert(name, written);
        Ok(())
    }
}
