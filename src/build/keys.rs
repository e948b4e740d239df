//! The two cache keys of an asset. Neither depends on a path or a time.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::classes::{Answer, Exporter, Query, Question, Read, World};
use crate::files::Digest;
use crate::formats::packing;
use crate::scan::AssetId;
use crate::text;

/// Raise it when the same output of an exporter is stored as another result.
const BUILD_VERSION: u32 = 1;

/// With these versions of the packing libraries, keys hold [`BUILD_VERSION`] alone.
const USUAL_LIBRARIES: &str = "zstd 10600, liblzma 50080052, libdeflate-sys 1.27.1, meshopt 0.7.0";

/// Another version of a library may make other bytes of the same data.
static BUILD_AND_LIBRARIES: LazyLock<u32> = LazyLock::new(|| match packing::library_versions() {
    libraries if libraries == USUAL_LIBRARIES => BUILD_VERSION,
    libraries => crc32fast::hash(&digest(&(BUILD_VERSION, libraries))),
});

pub const OWN_SOURCE: Query = Query { subject: None, question: Question::Source };

/// What is known of an asset's inputs before its exporter has run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    /// Of the build with its libraries, and of the exporter.
    pub versions: [u32; 2],
    pub settings: Digest,
    pub source: Option<Answer>,
}

impl Basis {
    pub fn new(world: &World<'_>, id: AssetId, exporter: &dyn Exporter) -> Self {
        // An explicit asset's own file counts through its settings, so that a comment in it changes nothing.
        let is_blk = text::strip_suffix_folded(world.asset(id).input_name(), ".blk").is_some();
        let source = (exporter.reads_source() && !is_blk).then(|| world.answer(id, &OWN_SOURCE));
        Self { versions: [*BUILD_AND_LIBRARIES, exporter.version()], settings: world.settings_hash(id), source }
    }

    /// The key of the lists of what the exporter went on to read.
    pub fn first_key(&self, world: &World<'_>, id: AssetId, exporter: &dyn Exporter) -> Digest {
        let asset = world.asset(id);
        let name = exporter.depends_on_name().then_some(asset.name.as_str());
        self.first_key_for(&asset.class, &world.plan.target.platform, name)
    }

    /// `name` is that of the asset, if its exporter depends on it.
    pub fn first_key_for(&self, class: &str, platform: &str, name: Option<&str>) -> Digest {
        digest(&(self, class.to_ascii_lowercase(), platform, name))
    }
}

/// The key of the result.
pub fn result_key(first_key: &Digest, reads: &[Read]) -> Digest {
    digest(&(first_key, reads))
}

/// The hash of a value's `postcard` encoding.
pub fn digest(value: &impl Serialize) -> Digest {
    let bytes = postcard::to_stdvec(value).expect("plain data of known length always has an encoding");
    blake3::hash(&bytes).into()
}
