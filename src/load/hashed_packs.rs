//! `useIndividualPackWithSrcHash`: sends a texture to a pack of its own, which is named by a hash of its source.

use rayon::prelude::*;

use crate::cache::FileHashes;
use crate::classes;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::files;
use crate::output::descriptions::SOURCE_HASH_KEY;
use crate::plan::{PACK_BY_HASH_KEY, Plan};
use crate::project::Project;
use crate::scan::{AssetId, Scan};

/// Stands for the hash of a source that cannot be read, so that the texture is still seen to be exported.
const UNKNOWN_HASH: &str = "unknown";
const MD5_SIZE: usize = 16;

#[derive(Default)]
pub struct HashedPacks {
    /// `None` if no texture has the key.
    source_md5s: Option<FileHashes>,
    /// The textures whose sources cannot be read.
    failures: Vec<(AssetId, Diagnostic)>,
}

impl HashedPacks {
    /// Sets the pack of each texture that has the key, and the hash that the description file gives for it.
    pub fn assign(project: &Project, scan: &mut Scan) -> Self {
        let asking = scan
            .assets
            .iter()
            .filter(|(_, asset)| asset.is_texture() && asset.props.bool(PACK_BY_HASH_KEY) == Some(true));
        let packed: Vec<AssetId> = asking.map(|(id, _)| id).collect();
        if packed.is_empty() {
            return Self::default();
        }
        let original_of = |&id: &AssetId| scan.assets.find(scan.assets[id].name.strip_suffix("$uhq")?, "tex");
        let described: Vec<AssetId> = packed.iter().filter_map(original_of).collect();

        // Without a state folder nothing is built, and the project says why.
        let source_md5s = FileHashes::load_md5s(&project.state_folder().unwrap_or_default());
        let mut failures = Vec::new();
        let mut hashes_of = |scan: &Scan, ids: &[AssetId]| -> Vec<String> {
            let hashes: Vec<_> = ids.par_iter().map(|&id| hash_of(project, scan, id, &source_md5s)).collect();
            let or_unknown = |(&id, hash): (&AssetId, Result<String>)| {
                hash.unwrap_or_else(|error| {
                    failures.push((id, error));
                    UNKNOWN_HASH.to_owned()
                })
            };
            ids.iter().zip(hashes).map(or_unknown).collect()
        };
        for (&id, hash) in packed.iter().zip(hashes_of(scan, &packed)) {
            let asset = &scan.assets[id];
            let stem = asset.name.rsplit_once('$').map_or(asset.name.as_str(), |(stem, _)| stem);
            let pack = format!("/{}/{stem}-{hash}", &hash[..2]);
            let at = asset.props.location_of(PACK_BY_HASH_KEY);
            scan.assets.props_mut(id).set_at("ddsxTexPack", pack, at);
        }
        for (&id, hash) in described.iter().zip(hashes_of(scan, &described)) {
            scan.assets.props_mut(id).set(SOURCE_HASH_KEY, hash);
        }
        Self { source_md5s: Some(source_md5s), failures }
    }

    /// These must stop a build: without the hash, nobody can tell which pack on disk is the texture's.
    pub fn problems(&self, plans: &[Plan<'_>]) -> impl Iterator<Item = Diagnostic> {
        let is_exported = |id: AssetId| plans.iter().any(|plan| plan.placement(id).pack.is_some());
        self.failures.iter().filter(move |(id, _)| is_exported(*id)).map(|(_, error)| error.clone())
    }

    /// Keeps the MD5s in the state folder, so that the next run reads only the sources that have changed.
    pub fn save(&self) -> Result<()> {
        self.source_md5s.as_ref().map_or(Ok(()), |md5s| md5s.save(true))
    }
}

fn hash_of(project: &Project, scan: &Scan, id: AssetId, md5s: &FileHashes) -> Result<String> {
    let asset = &scan.assets[id];
    let folder = scan.folder(asset.folder);
    let name = asset.input_name();
    let written = if name == asset.file { folder.path_of(name) } else { files::join(&folder.path, name) };
    let md5 = || {
        let path = project.find(&written)?.ok_or_else(|| classes::missing_file(&written, &project.folder))?;
        let unreadable =
            || Diagnostic::error("its source cannot be read").with_related("that is", Location::of_file(&path));
        md5s.of(&project.roots.finder.content_of(&path)?).ok_or_else(unreadable)
    };
    let md5 = md5().map_err(|error| {
        let subject = format!("tex `{}`, whose pack is named by a hash of its source", asset.base_name());
        error.about(subject).at(asset.props.location_of("name"))
    })?;
    let exporter = classes::required_exporter(project.preset, &asset.class)?;
    let hash = exporter.source_hash(project, &asset.props, &md5[..MD5_SIZE]);
    hash.ok_or_else(|| Diagnostic::unsupported(format_args!("a {} with `{PACK_BY_HASH_KEY}`", asset.class)))
}
