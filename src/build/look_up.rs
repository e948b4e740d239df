//! Finds an asset's result in the local or the shared cache, and puts results there.
//!
//! A look-up has two steps, so that a fresh checkout can hit: the first key gives the lists of what earlier exports
//! read, and today's answers to one of those lists give the key of the result.

use std::time::SystemTime;

use super::item::{AssetResult, Item, ResultHead};
use super::session::Session;
use super::{AssetStatus, Reason, keys};
use crate::cache::{Shared, Shelf};
use crate::classes::{Query, Read, World};
use crate::diagnostic::Result;
use crate::files::Digest;
use crate::scan::AssetId;

/// One asset rarely has more than a draft and a final list. The oldest give way.
const MAX_READ_LISTS: usize = 16;

type ReadLists = Vec<Vec<Query>>;

/// What the caches have for an asset.
enum Lookup {
    Miss,
    /// The shared cache has the result, and this run fetches nothing.
    OnlyShared,
    Hit(Box<AssetResult>),
}

/// Afterwards an item has its result, or is stale. A dry run fetches nothing, so there it may have neither.
pub fn find(session: &Session<'_>, world: &World<'_>, item: &mut Item<'_>) {
    let Some((exporter, basis)) = item.exporter.as_ref().filter(|_| !item.is_forced) else { return };
    let first_key = basis.first_key(world, item.id, *exporter);
    let found = match find_locally(session, world, item, &first_key) {
        Some(result) => Lookup::Hit(result),
        None => find_shared(session, world, item.id, &first_key),
    };
    match (&found, item.status) {
        (Lookup::OnlyShared | Lookup::Hit(_), AssetStatus::Stale) => item.status = AssetStatus::Cached,
        (Lookup::Miss, AssetStatus::UpToDate) => {
            item.status = AssetStatus::Stale;
            item.reasons.push(Reason::new("its result is no longer in the cache"));
        }
        _ => {}
    }
    let Lookup::Hit(result) = found else { return };
    if !session.options.mode.writes_nothing() {
        let now = SystemTime::now();
        session.store.mark_used(Shelf::Results, &result.key, now);
        session.store.mark_used(Shelf::Reads, &first_key, now);
    }
    item.diagnostics = result.head.warnings(world, item.id);
    item.result = Some(result);
}

fn find_locally(
    session: &Session<'_>,
    world: &World<'_>,
    item: &Item<'_>,
    first_key: &Digest,
) -> Option<Box<AssetResult>> {
    if let Some(last) = item.previous.filter(|_| item.status == AssetStatus::UpToDate)
        && let Some(result) = local_result(session, last.record.key, last.reads().to_vec())
    {
        return Some(result);
    }
    local_lists(session, first_key).into_iter().find_map(|queries| {
        let reads = answered(world, item.id, queries);
        local_result(session, keys::result_key(first_key, &reads), reads)
    })
}

fn find_shared(session: &Session<'_>, world: &World<'_>, id: AssetId, first_key: &Digest) -> Lookup {
    let Some(shared) = &session.shared else { return Lookup::Miss };
    let lists: ReadLists = shared.head(Shelf::Reads, first_key).unwrap_or_default();
    for queries in lists {
        let reads = answered(world, id, queries);
        let key = keys::result_key(first_key, &reads);
        if session.options.mode.writes_nothing() {
            if shared.has(Shelf::Results, &key) {
                return Lookup::OnlyShared;
            }
        } else if shared.download(&session.store, Shelf::Results, &key)
            && let Some(result) = local_result(session, key, reads)
        {
            // Without the list, a later look-up only has to ask the shared cache again.
            let _ = remember_reads(session, first_key, &result.reads);
            return Lookup::Hit(result);
        }
    }
    Lookup::Miss
}

/// Today's answers to what an earlier export asked.
fn answered(world: &World<'_>, id: AssetId, queries: Vec<Query>) -> Vec<Read> {
    queries.into_iter().map(|query| Read { answer: world.answer(id, &query), query }).collect()
}

fn local_result(session: &Session<'_>, key: Digest, reads: Vec<Read>) -> Option<Box<AssetResult>> {
    let entry = session.store.get::<ResultHead>(Shelf::Results, &key)?;
    Some(Box::new(AssetResult { key, reads, head: entry.head, size: entry.size }))
}

fn local_lists(session: &Session<'_>, first_key: &Digest) -> ReadLists {
    session.store.get(Shelf::Reads, first_key).map(|entry| entry.head).unwrap_or_default()
}

/// The lists with that of these reads in front. `None` if they have it already.
fn with_list(mut lists: ReadLists, reads: &[Read]) -> Option<ReadLists> {
    let queries: Vec<_> = reads.iter().map(|read| read.query.clone()).collect();
    if lists.contains(&queries) {
        return None;
    }
    lists.insert(0, queries);
    lists.truncate(MAX_READ_LISTS);
    Some(lists)
}

fn remember_reads(session: &Session<'_>, first_key: &Digest, reads: &[Read]) -> Result<()> {
    if let Some(lists) = with_list(local_lists(session, first_key), reads) {
        session.store.put(Shelf::Reads, first_key, &lists, &[])?;
    }
    Ok(())
}

/// Stores a result in the local cache, where [`find`] will see it.
pub fn store(
    session: &Session<'_>,
    first_key: &Digest,
    reads: Vec<Read>,
    head: ResultHead,
    data: &[u8],
) -> Result<AssetResult> {
    let key = keys::result_key(first_key, &reads);
    if !session.options.mode.writes_nothing() {
        session.store.put(Shelf::Results, &key, &head, data)?;
        remember_reads(session, first_key, &reads)?;
    }
    Ok(AssetResult { key, reads, head, size: data.len() as u64 })
}

/// Copies an item's result to the shared cache, unless that has it. The result goes first, so no list leads nowhere.
pub fn upload(session: &Session<'_>, shared: &Shared, world: &World<'_>, item: &Item<'_>) {
    let (Some((exporter, basis)), Some(result)) = (&item.exporter, &item.result) else { return };
    if item.status == AssetStatus::Carried {
        return;
    }
    // What was just built is sent even if the server has an entry, since that one must have been damaged.
    let is_there = item.status != AssetStatus::Built && shared.has(Shelf::Results, &result.key);
    if !is_there && !shared.upload(&session.store, Shelf::Results, &result.key) {
        return;
    }
    let first_key = basis.first_key(world, item.id, *exporter);
    if let Some(lists) = with_list(shared.head(Shelf::Reads, &first_key).unwrap_or_default(), &result.reads) {
        shared.put_head(Shelf::Reads, &first_key, &lists);
    }
}
