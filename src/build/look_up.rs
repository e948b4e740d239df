//! Finds an asset's result in the local or the shared cache, and puts results there.
//!
//! A look-up has two steps, so that a fresh checkout can hit: the first key gives the lists of what earlier exports
//! read, and today's answers to one of those lists give the key of the result.

use std::time::SystemTime;

use super::item::{Built, Item, Made};
use super::session::Session;
use super::{AssetStatus, Reason, keys};
use crate::cache::{Entry, Shared, Shelf};
use crate::classes::{Query, Read, World};
use crate::diagnostic::Result;
use crate::files::Digest;

/// One asset rarely has more than a draft and a final list. The oldest give way.
const MAX_READ_LISTS: usize = 16;

type ReadLists = Vec<Vec<Query>>;

/// Afterwards an item has its result, or is stale. A dry run fetches nothing, so there it may have neither.
pub fn find(session: &Session<'_>, world: &World<'_>, item: &mut Item<'_>) {
    let Some((exporter, basis)) = item.exporter.as_ref().filter(|_| !item.is_forced) else { return };
    let first_key = basis.first_key(world, item.id, *exporter);
    let answered = |lists: ReadLists| -> Vec<(Digest, Vec<Read>)> {
        let ask = |query: Query| Read { answer: world.answer(item.id, &query), query };
        let lists = lists.into_iter().map(|queries| queries.into_iter().map(ask).collect::<Vec<_>>());
        lists.map(|reads| (keys::result_key(&first_key, &reads), reads)).collect()
    };
    let local = |(key, reads)| Some(Made { entry: session.store.get::<Built>(Shelf::Results, &key)?, key, reads });
    let last = item.previous.filter(|_| item.status == AssetStatus::UpToDate);
    let mut made = last.and_then(|last| local((last.record.key, last.reads().to_vec())));
    made = made.or_else(|| answered(local_lists(session, &first_key)).into_iter().find_map(local));
    let mut is_found = made.is_some();
    if let Some(shared) = session.shared.as_ref().filter(|_| !is_found) {
        let mut candidates = answered(shared.head(Shelf::Reads, &first_key).unwrap_or_default()).into_iter();
        if session.options.mode.writes_nothing() {
            is_found = candidates.any(|(key, _)| shared.has(Shelf::Results, &key));
        } else {
            made = candidates.filter(|(key, _)| shared.download(&session.store, Shelf::Results, key)).find_map(local);
            is_found = made.as_ref().is_some_and(|made| remember_reads(session, &first_key, &made.reads).is_ok());
        }
    }
    match (is_found || made.is_some(), item.status) {
        (true, AssetStatus::Stale) => item.status = AssetStatus::Cached,
        (false, AssetStatus::UpToDate) => {
            item.status = AssetStatus::Stale;
            item.reasons.push(Reason::new("its result is no longer in the cache"));
        }
        _ => {}
    }
    if let Some(made) = &made {
        item.diagnostics = made.entry.head.warnings();
        if !session.options.mode.writes_nothing() {
            let now = SystemTime::now();
            session.store.mark_used(Shelf::Results, &made.key, now);
            session.store.mark_used(Shelf::Reads, &first_key, now);
        }
    }
    item.made = made.map(Box::new);
}

fn local_lists(session: &Session<'_>, first_key: &Digest) -> ReadLists {
    session.store.get(Shelf::Reads, first_key).map(|entry| entry.head).unwrap_or_default()
}

/// `None` if the lists have it already.
fn with_list(mut lists: ReadLists, reads: &[Read]) -> Option<ReadLists> {
    let queries: Vec<_> = reads.iter().map(|read| read.query.clone()).collect();
    (!lists.contains(&queries)).then(|| {
        lists.insert(0, queries);
        lists.truncate(MAX_READ_LISTS);
        lists
    })
}

fn remember_reads(session: &Session<'_>, first_key: &Digest, reads: &[Read]) -> Result<()> {
    let lists = with_list(local_lists(session, first_key), reads);
    lists.map_or(Ok(()), |lists| session.store.put(Shelf::Reads, first_key, &lists, &[]))
}

/// Stores a result in the local cache, where [`find`] will see it.
pub fn keep(session: &Session<'_>, first_key: &Digest, reads: Vec<Read>, head: Built, data: &[u8]) -> Result<Made> {
    let key = keys::result_key(first_key, &reads);
    if !session.options.mode.writes_nothing() {
        session.store.put(Shelf::Results, &key, &head, data)?;
        remember_reads(session, first_key, &reads)?;
    }
    Ok(Made { key, reads, entry: Entry { head, size: data.len() as u64 } })
}

/// Copies an item's result to the shared cache, unless that has it. The result goes first, so no list leads nowhere.
pub fn share(session: &Session<'_>, shared: &Shared, world: &World<'_>, item: &Item<'_>) {
    let (Some((exporter, basis)), Some(made)) = (&item.exporter, &item.made) else { return };
    if item.status == AssetStatus::Carried {
        return;
    }
    // What was just built is sent even if the server has an entry, since that one must have been damaged.
    if item.status == AssetStatus::Built || !shared.has(Shelf::Results, &made.key) {
        shared.upload(&session.store, Shelf::Results, &made.key);
    }
    let first_key = basis.first_key(world, item.id, *exporter);
    if let Some(lists) = with_list(shared.head(Shelf::Reads, &first_key).unwrap_or_default(), &made.reads) {
        shared.put_head(Shelf::Reads, &first_key, &lists);
    }
}
