//! What many assets ask of one build, worked out once.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::suggestions::Suggestions;
use crate::blk::{Block, Name};
use crate::files::Digest;
use crate::scan::{AssetId, Assets};

#[derive(Default)]
pub struct Memo {
    /// By asset. Filled only for those that another asset looks at.
    settings: OnceLock<Vec<OnceLock<Box<SharedSettings>>>>,
    names_by_class: OnceLock<FxHashMap<Name, Suggestions>>,
}

pub struct SharedSettings {
    pub block: Block,
    pub hash: Digest,
    pub input_name: Name,
}

impl Memo {
    pub fn settings(&self, assets: &Assets, id: AssetId, make: impl FnOnce() -> SharedSettings) -> &SharedSettings {
        let slots = self.settings.get_or_init(|| assets.ids().map(|_| OnceLock::new()).collect());
        slots[id.index()].get_or_init(|| Box::new(make()))
    }

    /// The names of the assets of a class, if there are any.
    pub fn names(&self, assets: &Assets, class: &str) -> Option<&Suggestions> {
        let index = || {
            let mut names = FxHashMap::<_, Vec<_>>::default();
            for asset in assets.as_slice() {
                names.entry(asset.class.clone()).or_default().push(asset.name.as_str());
            }
            names.into_iter().map(|(class, names)| (class, Suggestions::new(names))).collect()
        };
        self.names_by_class.get_or_init(index).get(class)
    }
}
