//! The assets of packs built elsewhere, which the project's own may refer to. They are never built, listed or copied.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::blk::Name;

#[derive(Debug)]
pub struct MountedAsset {
    /// As its pack spells it.
    pub name: Name,
    pub class: &'static str,
    pub pack: Arc<Path>,
    /// Set if its class is not mounted, so that it can only explain a broken reference.
    pub unmounted: Option<Unmounted>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmounted {
    NeverMounted,
    Undeclared,
    Ignored,
    /// Without `ignorePrebuiltAssetTypes{}`, every exported class is ignored.
    Exported,
}

impl Unmounted {
    /// Finishes the sentence "it is in that pack, but …".
    pub fn explain(self, class: &str) -> String {
        match self {
            Self::NeverMounted => format!("a {class} cannot be mounted"),
            Self::Undeclared => format!("the project has no class {class}: add it to `assets{{ types{{}} }}`"),
            Self::Ignored => format!("`ignorePrebuiltAssetTypes{{}}` names {class}"),
            Self::Exported => format!(
                "exported classes such as {class} are not mounted: add an empty `ignorePrebuiltAssetTypes{{}}` to `assets{{}}`"
            ),
        }
    }
}

/// None has the name and class of an asset of the project.
#[derive(Debug, Default)]
pub struct Mounted(IndexMap<(Name, Name), MountedAsset, FxBuildHasher>);

fn key(name: &str, class: &str) -> (Name, Name) {
    (Name::new(name).to_ascii_lowercase(), Name::new(class).to_ascii_lowercase())
}

impl Mounted {
    /// The first of a name and class stays.
    pub fn add(&mut self, asset: MountedAsset) {
        self.0.entry(key(&asset.name, asset.class)).or_insert(asset);
    }

    pub fn find(&self, name: &str, class: &str) -> Option<&MountedAsset> {
        self.find_any(name, class).filter(|asset| asset.unmounted.is_none())
    }

    /// Also an asset whose class is not mounted.
    pub fn find_any(&self, name: &str, class: &str) -> Option<&MountedAsset> {
        if self.0.is_empty() {
            return None;
        }
        self.0.get(&key(name, class))
    }

    /// Also those whose class is not mounted.
    pub fn all(&self) -> impl Iterator<Item = &MountedAsset> {
        self.0.values()
    }
}
