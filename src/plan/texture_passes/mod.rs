//! The passes that adjust and multiply textures after the scan, set up by files in each base folder.

mod differences;
mod split;
mod stubs;

use std::path::Path;

use crate::blk::{self, Block};
use crate::diagnostic::Diagnostic;
use crate::project::{Base, Project};
use crate::scan::{AssetId, Scan};

/// The passes of one base. They see its textures and those of the bases before it.
struct Pass<'a> {
    project: &'a Project,
    scan: &'a mut Scan,
    base: usize,
    /// The textures that the scan made, which are in the order of their bases.
    textures: &'a [AssetId],
}

pub fn run(project: &Project, scan: &mut Scan) {
    stubs::assign(project, scan);
    let textures: Vec<_> = scan.assets.iter().filter(|(_, asset)| asset.is_texture()).map(|(id, _)| id).collect();
    let mut unsplit = split::Unsplit::default();
    for (base, Base { path: folder, .. }) in project.bases.iter().enumerate() {
        let mut pass = Pass { project, scan, base, textures: &textures };
        if let Some(settings) = pass.load(folder, ".tex-hier.blk") {
            pass.pair_differences(&settings);
        }
        pass.drop_one_sided_pairs();
        if let Some(settings) = pass.load(folder, ".tex-hq-split.blk") {
            pass.split_high_quality(&settings, &mut unsplit);
        }
        if let Some(settings) = pass.load(folder, ".tex-tq-split.blk") {
            pass.add_thumbnails(&settings);
        }
    }
    refuse_run_time_mips(project, scan);
}

impl Pass<'_> {
    fn load(&mut self, folder: &Path, name: &str) -> Option<Block> {
        let diagnostics = &mut self.scan.diagnostics;
        let loaded = self
            .project
            .find(&folder.join(name))
            .and_then(|path| path.map(|path| blk::load(&path, &self.project.roots, diagnostics)).transpose());
        Some(loaded.map_err(|error| diagnostics.push(error)).ok()??.root)
    }

    fn base_of(&self, id: AssetId) -> usize {
        self.scan.folder(self.scan.assets[id].folder).base
    }

    fn texture(&self, name: &str) -> Option<AssetId> {
        self.scan.assets.find(name, "tex").filter(|&id| self.base_of(id) <= self.base)
    }

    /// The textures that are not twins, in the bases from `first_base` to this one.
    fn originals(&self, first_base: usize) -> Vec<AssetId> {
        let start = self.textures.partition_point(|&id| self.base_of(id) < first_base);
        let end = self.textures.partition_point(|&id| self.base_of(id) <= self.base);
        self.textures[start..end].to_vec()
    }
}

fn refuse_run_time_mips(project: &Project, scan: &mut Scan) {
    if project.export().bool("rtMipGenAllowed") != Some(false) {
        return;
    }
    for (_, asset) in scan.assets.iter().filter(|(_, asset)| asset.is_texture() && asset.twin.is_none()) {
        if let Some(key) = ["rtMipGen", "rtMipGenBQ"].into_iter().find(|key| asset.props.bool(key) == Some(true)) {
            let source = scan.folders[asset.folder.index()].shown_path_of(&asset.file);
            let error =
                Diagnostic::error(format!("`{}` ({source}) has `{key}`, which the project forbids", asset.name))
                    .at(asset.props.location_of(key))
                    .with_related("forbidden here", project.export().location_of("rtMipGenAllowed"));
            scan.diagnostics.push(error);
        }
    }
}
