//! Sends each asset to its pack and package for one target.

mod exported;
mod pack_name;
mod package;
mod resolve;
mod steps;
mod texture_passes;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use exported::{is_exported_class, is_package_on};
pub use resolve::Resolved;
pub use steps::{Steps, Trail};

use crate::blk::{Block, Name};
use crate::diagnostic::{self, Diagnostic, Location, Result};
use crate::project::{Project, Target};
use crate::scan::{Asset, AssetId, Scan};

pub const PACK_BY_HASH_KEY: &str = "useIndividualPackWithSrcHash";

/// The properties that only say whether and where an asset is exported, apart from `export_P`.
const ROUTING_KEYS: [&str; 9] = [
    PACK_BY_HASH_KEY,
    "ddsxTexPack",
    "gameResPack",
    "ddsxTexPackAllowGrouping",
    "gameResPackAllowGrouping",
    "package",
    "forcePackage",
    "export",
    "splitNotSeparate",
];

fn is_routing_key(name: &str) -> bool {
    name.starts_with("export_") || ROUTING_KEYS.contains(&name)
}

/// An asset's properties without those that only say whether and where it is exported.
pub fn without_routing(props: &Block) -> Block {
    let mut rest = props.clone();
    rest.params.retain(|param| !is_routing_key(&param.name));
    rest.blocks.retain(|block| !matches!(block.name.as_str(), "package" | "forcePackage"));
    rest
}

pub fn run_texture_passes(project: &Project, scan: &mut Scan) {
    texture_passes::run(project, scan);
    diagnostic::remove_repeats(&mut scan.diagnostics);
}

/// Textures and everything else go to separate packs, chosen by separate keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PackKind {
    Resources,
    Textures,
}

impl PackKind {
    pub fn of(asset: &Asset) -> Self {
        if asset.is_texture() { Self::Textures } else { Self::Resources }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Self::Resources => ".grp",
            Self::Textures => ".dxp.bin",
        }
    }
}

/// Where one asset goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    /// `None` for the root package.
    pub package: Option<Name>,
    /// With its suffix. `None` exactly when the asset is not exported.
    pub pack: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Pack {
    pub name: Name,
    pub package: Option<Name>,
    pub kind: PackKind,
    /// In scan order.
    pub assets: Vec<AssetId>,
}

impl Pack {
    /// Its name without the suffix.
    pub fn stem(&self) -> &str {
        self.name.strip_suffix(self.kind.suffix()).unwrap_or(&self.name)
    }
}

/// The packs of a full build.
#[derive(Debug)]
pub struct Plan<'a> {
    pub project: &'a Project,
    pub scan: &'a Scan,
    pub target: Target,
    /// Sorted by package, then by name.
    pub packs: Vec<Pack>,
    placements: Vec<Arc<Placement>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Plan<'a> {
    pub fn new(project: &'a Project, scan: &'a Scan, target: &Target) -> Self {
        let mut plan =
            Self { project, scan, target: target.clone(), packs: vec![], placements: vec![], diagnostics: vec![] };
        plan.diagnostics.extend(project.check_target(target).err());
        let mut packs: IndexMap<(Arc<Placement>, PackKind), Vec<AssetId>, FxBuildHasher> = IndexMap::default();
        // Most assets have no routing keys of their own, and so go where their neighbours of that class go.
        let mut by_folder = FxHashMap::default();
        for (id, asset) in scan.assets.iter() {
            let mut place = || {
                let placement = Arc::new(plan.place(asset, &mut Steps::default()).unwrap_or_else(|error| {
                    plan.diagnostics.push(error);
                    Placement::default()
                }));
                let pack = placement.pack.is_some().then(|| {
                    let entry = packs.entry((placement.clone(), PackKind::of(asset)));
                    let index = entry.index();
                    entry.or_default();
                    index
                });
                (placement, pack)
            };
            let names = asset.props.params.iter().map(|param| &param.name);
            let has_own_keys =
                names.chain(asset.props.blocks.iter().map(|block| &block.name)).any(|name| is_routing_key(name));
            let (placement, pack) = if has_own_keys || asset.ban.is_some() {
                place()
            } else {
                by_folder.entry((asset.folder, &asset.class, pack_name::group_key(asset))).or_insert_with(place).clone()
            };
            plan.placements.push(placement);
            pack.into_iter().for_each(|index: usize| packs[index].push(id));
        }
        let into_pack = |((placement, kind), assets): ((Arc<Placement>, _), _)| {
            Some(Pack { name: placement.pack.clone()?, package: placement.package.clone(), kind, assets })
        };
        plan.packs = packs.into_iter().filter_map(into_pack).collect();
        plan.packs.sort_by(|left, right| (&left.package, &left.name).cmp(&(&right.package, &right.name)));
        diagnostic::remove_repeats(&mut plan.diagnostics);
        plan
    }

    pub fn placement(&self, id: AssetId) -> &Placement {
        &self.placements[id.index()]
    }

    pub fn pack_of(&self, placement: &Placement) -> Option<&Pack> {
        let wanted = (&placement.package, placement.pack.as_ref()?);
        let position = self.packs.binary_search_by(|pack| (&pack.package, &pack.name).cmp(&wanted));
        Some(&self.packs[position.ok()?])
    }

    /// The setting that chooses an asset's package.
    pub fn package_named_at(&self, asset: &Asset) -> Option<Location> {
        let choice = package::find(self.project, self.scan, asset, &self.target, &mut Trail::default());
        choice.map_or(self.project.export().location_of("defaultBasePackage"), |param| param.at)
    }

    /// Where a pack goes on disk, unless it is part of a patch.
    pub fn path_of(&self, pack: &Pack) -> Result<std::path::PathBuf> {
        let layout = self.project.layout(&self.target, pack.package.as_deref())?;
        Ok(crate::files::join(&layout.folder, &layout.listed_path(&pack.name, pack.kind == PackKind::Textures)?))
    }

    /// Works out where an asset goes. `explain` calls it with steps that record.
    pub fn place(&self, asset: &Asset, steps: &mut Steps) -> Result<Placement> {
        if let Some(preset) = self.project.preset {
            let trail = &mut steps.exported;
            let is_on =
                exported::may_have_pack(self, asset, trail) && exported::is_switched_on(self, asset, None, trail);
            return Ok(Placement { pack: is_on.then(|| preset.output.into()), package: None });
        }
        let package = package::choose(self.project, self.scan, asset, &self.target, &mut steps.package)?;
        let mut pack = None;
        if exported::may_have_pack(self, asset, &mut steps.exported) {
            pack = pack_name::choose(self, asset, &mut steps.pack)?;
        }
        let is_on = pack.is_some() && exported::is_switched_on(self, asset, package.as_deref(), &mut steps.exported);
        Ok(Placement { pack: pack.filter(|_| is_on), package })
    }
}
