//! All that blkbuild knows of a class of assets.

use super::Exporter;
use super::keys::Keys;

/// Each stands beside its exporter.
pub struct Class {
    pub name: &'static str,
    /// The number by which a `.grp` names it.
    pub id: Option<u32>,
    /// `None` for a class that only daBuild builds.
    pub exporter: Option<&'static dyn Exporter>,
    /// The properties of an asset, apart from those that choose its pack.
    pub properties: &'static Keys,
    /// The keys of `assets{ build{ CLASS{} } }`.
    pub settings: &'static Keys,
    /// The keys of whatever else it reads, such as the scripts of a scene's nodes. Only the manual uses them.
    #[cfg_attr(not(test), expect(dead_code))]
    pub other_keys: &'static [&'static Keys],
    pub framing: Framing,
    /// Whether assets of packs built elsewhere can be referred to.
    pub can_be_mounted: bool,
}

/// How a resource wraps its packed streams, which `pack verify` follows.
#[derive(Clone, Copy)]
pub enum Framing {
    /// It starts with this many blocks.
    Blocks(usize),
    Skeleton,
    Collision,
    Model,
}

impl Class {
    /// A class with no exporter and no keys, for `..Class::named("x")` to fill in the rest.
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            id: None,
            exporter: None,
            properties: &Keys::UNTITLED,
            settings: &Keys::UNTITLED,
            other_keys: &[],
            framing: Framing::Blocks(0),
            can_be_mounted: false,
        }
    }

    pub const fn built_by(name: &'static str, exporter: &'static dyn Exporter) -> Self {
        Self { exporter: Some(exporter), ..Self::named(name) }
    }
}
