//! Gives textures their twins: `NAME$hq` for the large mips and `NAME$tq` for a thumbnail.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Pass;
use crate::blk::{Block, Name};
use crate::diagnostic::Diagnostic;
use crate::plan::{pack_name, package};
use crate::project::Target;
use crate::scan::{Asset, AssetId, Twin};

/// At or below this size the split is off.
const LEAST_SPLIT: i32 = 32;

/// The textures of earlier bases that are still whole. The settings of a later base may split them.
#[derive(Default)]
pub(super) struct Unsplit {
    textures: Vec<AssetId>,
    /// The settings that left them whole, and would do so again.
    settings: Block,
    /// The first base whose textures have not been tried.
    next_base: usize,
}

/// A block that names textures and packages.
struct List<'a> {
    textures: FxHashSet<&'a str>,
    packages: FxHashSet<&'a str>,
}

impl<'a> List<'a> {
    fn new(block: &'a Block) -> Self {
        Self { textures: block.strings("tex").collect(), packages: block.strings("pkg").collect() }
    }

    fn has(&self, asset: &Asset, package: Option<&str>) -> bool {
        self.textures.contains(asset.name.as_str()) || package.is_some_and(|name| self.packages.contains(name))
    }
}

/// The game makes the mips of these, or they take part in a difference, so they stay whole by default.
fn needs_whole_chain(props: &Block) -> bool {
    props.str("pairedToTex").or(props.str("baseTex")).is_some()
        || [props, props.child("PC")].iter().any(|block| block.bool("rtMipGen") == Some(true))
}

impl Pass<'_> {
    pub(super) fn split_high_quality(&mut self, settings: &Block, unsplit: &mut Unsplit) {
        let Some(default_size) = settings.int("splitAtSize").filter(|&size| size > LEAST_SPLIT) else { return };
        let target = Target { platform: "PC".to_owned(), profile: None };
        let splits_any = settings.bool("allowRtMipGenSplit") == Some(true);
        let excluded = List::new(settings.child("excludeSplit"));
        let kept_together = List::new(settings.child("doNotSeparate"));
        let mut textures =
            if unsplit.settings == *settings { Vec::new() } else { std::mem::take(&mut unsplit.textures) };
        textures.extend(self.originals(unsplit.next_base));
        unsplit.settings = settings.clone();
        unsplit.next_base = self.base + 1;
        for id in textures {
            let asset = &self.scan.assets[id];
            let is_split = self.scan.assets.find(&format!("{}$hq", asset.name), "tex").is_some();
            if is_split || asset.props.bool("splitHigh") == Some(true) {
                continue;
            }
            let package = package::unchecked(self.project, self.scan, asset, &target);
            if excluded.has(asset, package.as_deref()) || (!splits_any && needs_whole_chain(&asset.props)) {
                unsplit.textures.push(id);
                continue;
            }
            let export = self.scan.folders[asset.folder.index()].export().clone();
            let props = self.scan.assets.props_mut(id);
            for platform in &settings.child("platforms").blocks {
                let size = platform.int("splitAtSize").or(props.int("splitAtSize")).unwrap_or(default_size);
                props.child_mut(&platform.name).set_at("splitAtSize", size, platform.location_of("splitAtSize"));
            }
            let (size, at) = match export.int("splitAt") {
                _ if props.bool("splitAtOverride") == Some(true) => {
                    (props.int("splitAt").unwrap_or(0), props.location_of("splitAt"))
                }
                Some(size) => (size, export.location_of("splitAt")),
                None => (default_size, settings.location_of("splitAtSize")),
            };
            if size != 0 || props.int("splitAt").unwrap_or(0) != 0 {
                props.set_at("splitAt", size, at);
            }
            if size == 0 {
                unsplit.textures.push(id);
                continue;
            }
            self.add_high_quality_twin(id, settings, package.as_deref(), &kept_together);
            let props = self.scan.assets.props_mut(id);
            props.set_at("splitVer", if splits_any { 2 } else { 1 }, settings.at);
            if settings.bool("forceZlibForBQ") == Some(true) {
                props.set_at("forceZlib", true, settings.location_of("forceZlibForBQ"));
            }
        }
    }

    fn add_high_quality_twin(
        &mut self,
        id: AssetId,
        settings: &Block,
        package: Option<&str>,
        kept_together: &List<'_>,
    ) {
        let asset = &self.scan.assets[id];
        let mut props = Block::clone(&asset.props);
        props.set_at("splitHigh", true, settings.at);
        props.remove_params("rtMipGenBQ");
        props.remove_params("package");
        props.remove_blocks("package");
        let scopes =
            std::iter::once(&*asset.props).chain(self.scan.ancestors(asset.folder).map(|folder| folder.export()));
        let stays = { scopes }.find_map(|block| block.bool("splitNotSeparate")) == Some(true)
            || kept_together.has(asset, package);
        let named = package.filter(|&name| Some(name) != self.project.export().str("defaultBasePackage"));
        let elsewhere = match (named.zip(settings.str("hqPkgSuffix")), settings.str("hqPkg")) {
            _ if stays => None,
            (Some((name, suffix)), _) => Some((format!("{name}{suffix}"), "hqPkgSuffix")),
            (None, shared) => shared.map(|name| (name.to_owned(), "hqPkg")),
        };
        if let Some((name, key)) = elsewhere {
            props.set_at("forcePackage", name, settings.location_of(key));
        } else {
            match stays {
                true => props.set_at("forcePackage", package.unwrap_or("*"), settings.at),
                false => props.remove_params("forcePackage"),
            }
            let pack = pack_name::plain(self.project, self.scan, asset);
            if !pack.is_empty() {
                props.set_at("ddsxTexPack", pack + "-hq", settings.at);
            }
        }
        self.add_twin(id, "$hq", Twin::HighQuality, props);
    }

    pub(super) fn add_thumbnails(&mut self, settings: &Block) {
        let size = settings.int("maxTexDataSize").unwrap_or(2048);
        let forced = match settings.str("forceThumbnails").unwrap_or("no") {
            "no" => None,
            "use_base" => Some(1),
            "downsample_base" => Some(-1),
            other => {
                let error = Diagnostic::error(format!("unknown `forceThumbnails` value `{other}`"))
                    .at(settings.location_of("forceThumbnails"))
                    .with_help("use `no`, `use_base` or `downsample_base`");
                return self.scan.diagnostics.push(error);
            }
        };
        for id in self.originals(self.base) {
            let mut props = Block::clone(&self.scan.assets[id].props);
            if size == 0 || props.bool("splitHigh") == Some(true) {
                continue;
            }
            ["pairedToTex", "baseTex", "rtMipGen", "rtMipGenBQ"].iter().for_each(|key| props.remove_params(key));
            props.set_at("convert", true, settings.at);
            props.set_at("thumbnailMaxDataSize", size, settings.location_of("maxTexDataSize"));
            let pack = settings.str("thumbnailPackName").unwrap_or("_tq_pack");
            props.set_at("ddsxTexPack", pack, settings.location_of("thumbnailPackName"));
            for (key, value) in [("stubTexIdx", -1), ("hqMip", 0), ("mqMip", 0), ("lqMip", 0)] {
                props.set_at(key, value, settings.at);
            }
            if let Some(strategy) = forced {
                props.set_at("forceTQ", strategy, settings.location_of("forceThumbnails"));
            }
            self.add_twin(id, "$tq", Twin::Thumbnail, props);
        }
    }

    /// An asset that already has the twin's name is kept in its place.
    fn add_twin(&mut self, id: AssetId, suffix: &str, twin: Twin, props: Block) {
        let original = &self.scan.assets[id];
        let name = Name::from(format!("{}{suffix}", original.name));
        let asset = Asset { name, props: Arc::new(props), twin: Some(twin), ..original.clone() };
        self.scan.assets.add_unless_taken(asset);
    }
}
