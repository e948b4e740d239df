//! What the name in a reference stands for.

use super::Plan;
use crate::scan::{AssetId, MountedAsset};

#[derive(Clone, Copy, Debug)]
pub enum Resolved<'a> {
    /// An asset of the project that is in a pack.
    Own(AssetId),
    NotExported(AssetId),
    /// An asset of a pack built elsewhere.
    Mounted(&'a MountedAsset),
    Missing,
}

impl<'a> Plan<'a> {
    /// Names and classes ignore case, except that a mod's names keep it.
    pub fn resolve(&self, name: &str, class: &str) -> Resolved<'a> {
        match self.scan.assets.find(name, class) {
            Some(id) if self.placement(id).pack.is_some() => Resolved::Own(id),
            Some(id) => Resolved::NotExported(id),
            None => self.scan.mounted.find(name, class).map_or(Resolved::Missing, Resolved::Mounted),
        }
    }
}
