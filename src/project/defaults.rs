//! The settings of a folder that has no `application.blk`.

use std::path::Path;

use super::Preset;
use crate::blk::Block;
use crate::files;

pub const OUTPUT_FOLDER: &str = "build";
pub const CACHE_FOLDER: &str = ".blkbuild";

/// The destination depends on the platform, so the layout supplies it.
pub fn settings(folder: &Path, preset: Option<&Preset>, classes: &[&str]) -> Block {
    let pack = folder.file_name().map_or("assets".into(), files::name_as_text);
    let mut root = Block::default();
    let assets = root.child_mut("assets");
    assets.child_mut("build").push("preferZSTD", true);
    for &class in classes {
        assets.child_mut("types").push("type", class);
        assets.child_mut("export").child_mut("types").push("type", class);
    }
    if preset.is_some_and(|preset| preset.policy.has_one_pack) {
        return root;
    }
    let export = assets.child_mut("export");
    export.push("packlist", "respacks.blk");
    export.push("defaultDdsxTexPack", pack.as_ref());
    export.push("defaultGameResPack", pack.as_ref());
    export.child_mut("folderDefaults").push("ddsxTexPack", "*parent");
    export.child_mut("folderDefaults").push("gameResPack", "*parent");
    root
}
