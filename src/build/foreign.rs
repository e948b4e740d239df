//! Carries over, from the pack on disk, what only daBuild can build.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::destination::Place;
use super::item::{Built, Item, Made};
use super::session::Session;
use super::{AssetStatus, descriptions, keys};
use crate::blk::Block;
use crate::bytes::Reader;
use crate::cache::{Entry, Shelf};
use crate::classes::{Form, World};
use crate::diagnostic::{Diagnostic, Result, ensure, shown_path};
use crate::formats::{dxp, grp, pack_head};
use crate::scan::Asset;

/// The head of the pack on disk.
struct OldPack {
    file: File,
    head: Vec<u8>,
    size: u64,
}

/// What the pack's index says of one asset, and the offset and size of its bytes.
type Found = (Built, u64, u64);

/// Gives each item that failed only for being unsupported its old bytes, or else a better error.
pub fn carry_over(session: &Session<'_>, world: &World<'_>, place: &Place<'_>, items: &mut [Item<'_>]) {
    let is_foreign = |item: &&mut Item<'_>| {
        item.status == AssetStatus::Failed
            && item.diagnostics.iter().all(|each| !each.is_error() || each.is_unsupported)
    };
    let mut foreign: Vec<_> = items.iter_mut().filter(is_foreign).collect();
    if foreign.is_empty() {
        return;
    }
    let path = place.released.as_ref().filter(|_| !place.path.exists()).unwrap_or(&place.path);
    let folder = if *path == place.path { &place.package.layout.folder } else { place.package.released_folder() };
    let assets: Vec<_> = foreign.iter().map(|item| world.asset(item.id)).collect();
    let old = OldPack::open(path).and_then(|old| Ok((old.find_all(&assets)?, old)));
    let mut old_descriptions = rustc_hash::FxHashMap::default();
    for (position, (item, asset)) in foreign.iter_mut().zip(assets).enumerate() {
        let blocks = old_descriptions
            .entry(&asset.class)
            .or_insert_with(|| descriptions::on_disk(world.plan, folder, &asset.class));
        let carried = old.as_ref().map_err(Clone::clone).and_then(|(found, old)| {
            let found = found[position].clone().ok_or_else(|| Diagnostic::error("it does not hold this asset"))?;
            keep(session, old, found, blocks.as_ref().map(|blocks| blocks.block(&asset.name)))
        });
        match carried {
            Ok(made) => {
                (item.status, item.made, item.duration) = (AssetStatus::Carried, Some(Box::new(made)), None);
                item.diagnostics.clear();
            }
            Err(cause) => {
                let pack = shown_path(path, &world.plan.project.folder);
                let help = format!(
                    "it cannot be carried over from {pack} ({}); let daBuild build that pack first",
                    cause.message
                );
                item.diagnostics = item.diagnostics.drain(..).map(|each| each.with_help(&help)).collect();
            }
        }
    }
}

/// `block` is `None` if the class has no description file, and `Some(None)` if that file lacks the asset.
fn keep(session: &Session<'_>, old: &OldPack, found: Found, block: Option<Option<&Block>>) -> Result<Made> {
    let (mut head, offset, size) = found;
    if let (Form::Resource { description, .. }, Some(block)) = (&mut head.form, block) {
        let block = block.ok_or_else(|| Diagnostic::error("the description file beside it lacks this asset"))?;
        *description = Some(descriptions::to_bytes(block)?);
    }
    let mut data = Vec::new();
    let read = (&old.file).seek(SeekFrom::Start(offset)).and_then(|_| (&old.file).take(size).read_to_end(&mut data));
    ensure!(read.is_ok_and(|length| length as u64 == size), "it cannot be read");
    let key = keys::digest(&(&head, blake3::hash(&data).as_bytes()));
    if !session.options.mode.writes_nothing() && session.store.get::<Built>(Shelf::Results, &key).is_none() {
        session.store.put(Shelf::Results, &key, &head, &data)?;
    }
    Ok(Made { key, reads: Vec::new(), entry: Entry { head, size } })
}

impl OldPack {
    fn open(path: &Path) -> Result<Self> {
        ensure!(path.is_file(), "there is no such file");
        let failed = |error| Diagnostic::io("read", path, &error);
        let file = File::open(path).map_err(failed)?;
        let size = file.metadata().map_err(failed)?.len();
        Ok(Self { head: pack_head::read(&file)?, file, size })
    }

    fn find_all(&self, assets: &[&Asset]) -> Result<Vec<Option<Found>>> {
        let mut by_name = rustc_hash::FxHashMap::default();
        let built = |form, references| Built { form, references, warnings: Vec::new() };
        if Reader::new(&self.head).array()? == dxp::MAGIC {
            for (entry, offset) in dxp::read_index(&self.head, self.size)?.entries {
                let (name, tail) = entry.name.split_at(entry.name.find('*').unwrap_or(entry.name.len()));
                let form = Form::Texture { name_tail: tail.to_owned(), ddsx_header: entry.header };
                by_name.insert(name.to_ascii_lowercase(), (built(form, Vec::new()), offset, entry.size));
            }
        } else {
            let header = grp::Header::read(&self.head, self.size)?;
            for resource in &header.resources {
                let form = Form::Resource { class_id: resource.class_id, description: None };
                let references = header.references(resource).map(|name| name.map(Into::into)).collect();
                let found = (built(form, references), resource.offset, resource.size_bound);
                by_name.insert(header.name(resource).to_ascii_lowercase(), found);
            }
        }
        Ok(assets.iter().map(|asset| by_name.remove(asset.name.to_ascii_lowercase().as_str())).collect())
    }
}
