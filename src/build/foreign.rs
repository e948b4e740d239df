//! Carries over, from the packs on disk, what only daBuild can build.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashMap;

use super::item::{AssetResult, Item, ResultHead};
use super::keys::OWN_SOURCE;
use super::ledger::Previous;
use super::old_packs::{OldPack, StoredName};
use super::pack_job::PackJob;
use super::target::TargetBuild;
use super::{AssetStatus, Reason, keys, reasons};
use crate::blk::Name;
use crate::cache::Shelf;
use crate::classes::{Context, Form, Query, Question, Read, World};
use crate::diagnostic::{Diagnostic, Result, bail, ensure, shown_path};
use crate::files::Digest;
use crate::output::descriptions;
use crate::text;

/// A checkout or a copy writes its files in any order, so a source that is only this much newer than its pack proves nothing.
const CHECKOUT_TIME: Duration = Duration::from_secs(10 * 60);

/// Gives each item that failed only for being unsupported its old bytes, or else a better error.
pub fn carry_over(build: &TargetBuild<'_>, job: &mut PackJob<'_>) {
    let mut carrier = Carrier {
        build,
        keeps_payloads: job.keeps_payloads,
        descriptions: FxHashMap::default(),
        positions: FxHashMap::default(),
    };
    for item in job.items.iter_mut().filter(|item| item.is_foreign()) {
        let holders = build.old_packs().holders(&StoredName::of(build.world.asset(item.id)));
        let holder = holders.iter().find(|holder| **holder == job.place.path).or(holders.first());
        let old = holder.map(|place| &build.old_packs().packs[place]);
        let carried = match old {
            Some(old) => carrier.carry(item, old),
            None if carrier.carry_from_cache(item) => Ok(()),
            None if job.place.file_in_use().is_none() => Err(Diagnostic::error("there is no such file")),
            None => Err(Diagnostic::error("it does not hold this asset")),
        };
        if let Err(cause) = carried {
            let file = old.map(|old| old.file.as_path()).or(job.place.file_in_use()).unwrap_or(&job.place.path);
            let pack = shown_path(file, &build.world.plan.project.folder);
            let cure = cause.help.as_deref().unwrap_or("let daBuild build that pack first");
            let help = format!("it cannot be carried over from {pack} ({}); {cure}", cause.message);
            item.diagnostics = item.diagnostics.drain(..).map(|each| each.with_help(&help)).collect();
        }
    }
}

struct Carrier<'a> {
    build: &'a TargetBuild<'a>,
    keeps_payloads: bool,
    descriptions: FxHashMap<PathBuf, descriptions::Blocks>,
    /// For each old pack, where each name stands in its record in the ledger.
    positions: FxHashMap<PathBuf, FxHashMap<Name, usize>>,
}

impl Carrier<'_> {
    fn carry(&mut self, item: &mut Item<'_>, old: &OldPack) -> Result<()> {
        let TargetBuild { session, world, .. } = self.build;
        let Some(stored) = old.assets.get(&StoredName::of(world.asset(item.id))).and_then(Option::as_ref) else {
            bail!("it is a folder of separate textures");
        };
        let reads = fingerprint(world, item);
        self.refuse_if_changed(item, old, &reads)?;
        let mut head = stored.head.clone();
        if let Form::Resource { description, .. } = &mut head.form {
            *description = self.old_description(item, old)?;
        }
        let data = old.bytes_of(stored)?;
        let key = keys::digest(&(&head, blake3::hash(&data).as_bytes()));
        if !session.options.mode.writes_nothing() {
            if session.store.get::<ResultHead>(Shelf::Results, &key).is_none() {
                session.store.put(Shelf::Results, &key, &head, &data)?;
            }
            session.store.put(Shelf::Results, &key_of_fingerprint(world, item, &reads), &key, &[])?;
        }
        mark_carried(item, AssetResult { key, reads, head, size: data.len() as u64 });
        if self.keeps_payloads {
            item.unstored_payload = Some(data);
        }
        Ok(())
    }

    /// For an asset that was carried before and that no pack holds now, as after a switch of branch or a kill.
    fn carry_from_cache(&self, item: &mut Item<'_>) -> bool {
        let TargetBuild { session, world, .. } = self.build;
        let reads = fingerprint(world, item);
        let Some(pointer) = session.store.get::<Digest>(Shelf::Results, &key_of_fingerprint(world, item, &reads))
        else {
            return false;
        };
        let Some(entry) = session.store.get(Shelf::Results, &pointer.head) else { return false };
        mark_carried(item, AssetResult { key: pointer.head, reads, head: entry.head, size: entry.size });
        true
    }

    /// `None` if the class has no description file.
    fn old_description(&mut self, item: &Item<'_>, old: &OldPack) -> Result<Option<Vec<u8>>> {
        let plan = self.build.world.plan;
        let asset = self.build.world.asset(item.id);
        let described = descriptions::described_classes(plan);
        let Some(class) = described.iter().find(|class| asset.class.eq_ignore_ascii_case(class)) else {
            return Ok(None);
        };
        let package = &self.build.folder.survey.packages[&old.package];
        // A patch's file has only the blocks that differ from the release's.
        for folder in [&package.layout.folder, package.released_folder()] {
            let file = descriptions::path(plan, folder, class);
            if !self.descriptions.contains_key(&file) {
                self.descriptions.insert(file.clone(), descriptions::read(&file)?);
            }
            if let Some(block) = self.descriptions[&file].get(&asset.name) {
                return Ok(Some(block.clone()));
            }
        }
        bail!("the description file beside it lacks this asset")
    }

    fn refuse_if_changed(&mut self, item: &Item<'_>, old: &OldPack, fingerprint: &[Read]) -> Result<()> {
        let TargetBuild { session, world, .. } = self.build;
        let name = &world.asset(item.id).name;
        let pack = self.build.record_of(&old.file).filter(|pack| pack.written.is_intact(session, &old.file));
        let positions = self.positions.entry(old.file.clone()).or_insert_with(|| {
            pack.iter().flat_map(|pack| &pack.assets).map(|asset| asset.name.to_ascii_lowercase()).zip(0..).collect()
        });
        let Some((pack, &position)) = pack.zip(positions.get(&name.to_ascii_lowercase())) else {
            return refuse_newer_files(world, item, fingerprint, &old.file, CHECKOUT_TIME);
        };
        let previous = Previous { record: &pack.assets[position], pack };
        ensure!(previous.record.basis.is_none(), "blkbuild made those bytes, before the asset needed daBuild");
        ensure!(
            previous.record.class == world.asset(item.id).class,
            "those are the bytes of a {}",
            previous.record.class
        );
        let changes = reasons::for_reads(world, item.id, previous.reads());
        if changes.is_empty() {
            return Ok(());
        }
        // daBuild may have built the changed asset into the very same bytes, which only the user can know.
        if item.is_forced {
            return refuse_newer_files(world, item, fingerprint, &old.file, Duration::ZERO);
        }
        let changes = Reason::joined(&changes, &world.plan.project.folder);
        Err(Diagnostic::error(format!("since its bytes were made, {changes}"))
            .with_help("let daBuild build that pack again, and if that gives the same file, export with --rebuild"))
    }
}

fn mark_carried(item: &mut Item<'_>, result: AssetResult) {
    item.result = Some(Box::new(result));
    item.status = AssetStatus::Carried;
    item.duration = None;
    item.diagnostics.clear();
}

/// The key of a cache entry that holds the key of the bytes which were last carried for this asset.
fn key_of_fingerprint(world: &World<'_>, item: &Item<'_>, fingerprint: &[Read]) -> Digest {
    let asset = world.asset(item.id);
    keys::digest(&("carried", &asset.name, &asset.class, world.plan.target.to_string(), fingerprint))
}

/// The asset's properties and files, by which a later run sees that it has changed.
fn fingerprint(world: &World<'_>, item: &Item<'_>) -> Vec<Read> {
    let mut queries = vec![Query { subject: None, question: Question::Settings }];
    let own_file = world.asset(item.id).input_name();
    // An asset's own BLK counts through its properties, so that a comment changes nothing.
    if text::strip_suffix_folded(own_file, ".blk").is_none() {
        queries.push(OWN_SOURCE);
    }
    if let Some((exporter, _)) = &item.exporter {
        let names = exporter.source_files(&Context::new(world, item.id)).unwrap_or_default();
        let others = names.into_iter().filter(|name| name != own_file);
        queries.extend(others.map(|name| Query { subject: None, question: Question::File(name.into()) }));
    }
    queries.into_iter().map(|query| Read { answer: world.answer(item.id, &query), query }).collect()
}

/// For a pack that blkbuild has not seen before, file times are all there is to go by.
fn refuse_newer_files(
    world: &World<'_>,
    item: &Item<'_>,
    fingerprint: &[Read],
    pack: &Path,
    margin: Duration,
) -> Result<()> {
    let modified =
        |path: &Path| -> Option<SystemTime> { world.find_file(path).ok()??.metadata().ok()?.modified().ok() };
    let Some(pack_time) = modified(pack) else { return Ok(()) };
    let asset = world.asset(item.id);
    let mut names = vec![asset.file.as_str(), asset.input_name()];
    for read in fingerprint {
        if let Question::File(name) = &read.query.question {
            names.push(name);
        }
    }
    let is_newer =
        |name: &&str| modified(&world.file_path(item.id, name)).is_some_and(|time| time > pack_time + margin);
    match names.into_iter().find(is_newer) {
        Some(name) => Err(Diagnostic::error(format!("{name} was saved after that pack was written"))
            .with_help("delete that pack, and let daBuild build it again")),
        None => Ok(()),
    }
}
