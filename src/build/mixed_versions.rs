//! Fails the assets that were made from different versions of one file, because it was saved during the build.

use rustc_hash::{FxHashMap, FxHashSet};

use super::AssetStatus;
use super::item::Item;
use super::pack_job::PackJob;
use crate::classes::{Answer, Question, Read, World};
use crate::diagnostic::Diagnostic;
use crate::scan::FolderId;

/// A folder, and a name as the asset spells it from there.
type FileKey<'a> = (FolderId, &'a str);

fn files_read<'a>(world: &World<'a>, item: &'a Item<'_>) -> impl Iterator<Item = (FileKey<'a>, &'a Answer)> {
    let asset = world.asset(item.id);
    let source = item.exporter.as_ref().and_then(|(_, basis)| basis.source.as_ref());
    let own = source.map(|answer| ((asset.folder, asset.input_name()), answer));
    let file_of = move |read: &'a Read| {
        let subject = || Some(world.asset(world.subject(item.id, &read.query)?));
        let key = match &read.query.question {
            Question::Source => subject().map(|subject| (subject.folder, subject.input_name())),
            Question::File(name) => subject().map(|subject| (subject.folder, name.as_str())),
            _ => None,
        };
        Some((key?, &read.answer))
    };
    own.into_iter().chain(item.reads().iter().filter_map(file_of))
}

pub fn fail_assets(world: &World<'_>, jobs: &mut [PackJob<'_>]) {
    let with_result = || jobs.iter().flat_map(|job| &job.items).filter(|item| item.key().is_some());
    let is_new = |item: &&Item<'_>| item.status != AssetStatus::UpToDate;
    let versions: FxHashMap<_, _> = with_result().filter(is_new).flat_map(|item| files_read(world, item)).collect();
    if versions.is_empty() {
        return;
    }
    let all_reads = with_result().flat_map(|item| files_read(world, item));
    let resaved: FxHashSet<_> = all_reads
        .filter(|(file, answer)| versions.get(file).is_some_and(|other| other != answer))
        .map(|(file, _)| file)
        .collect();
    if resaved.is_empty() {
        return;
    }
    let resaved_file = |item: &Item<'_>| {
        files_read(world, item).find(|(file, _)| resaved.contains(file)).map(|((_, name), _)| name.to_owned())
    };
    let mixed: FxHashMap<_, _> =
        with_result().filter(is_new).filter_map(|item| Some((item.id, resaved_file(item)?))).collect();
    for item in jobs.iter_mut().flat_map(|job| &mut job.items) {
        if let Some(name) = mixed.get(&item.id) {
            item.fail(Diagnostic::error(format!("{name} was saved during the build")).with_help("run the build again"));
        }
    }
}
