//! The settings that choose how resources and textures are compressed.

use crate::classes::Context;
use crate::classes::keys::{Defaulted, Keys, keys};
use crate::diagnostic::Result;
use crate::formats::packing::Search;
use crate::formats::resource::{self, Codec, PutResource};

const DRAFT_SEARCH: Search = Search::Level(3);

keys! {
    /// In the block of a class that has a [`Packing`].
    pub static KEYS = Keys::titled("packing of a class");
    /// Packs the class with zstd, where this saves over 20% and 256 bytes
    PREFER_ZSTD: Defaulted<bool> = "preferZSTD", false;
    /// The same. Oodle is never written; the game reads zstd in its place
    ALLOW_OODLE: Defaulted<bool> = "allowOODLE", false;
}

/// Those directly in `build{}`, for the classes that do not look in their own block.
pub mod project {
    use crate::classes::keys::{Defaulted, Keys, Optional, keys};

    pub const PATH: &[&str] = &["assets", "build"];

    keys! {
        pub static KEYS = Keys::titled("build");
        /// Packs with zstd
        PREFER_ZSTD: Defaulted<bool> = "preferZSTD", false;
        /// Without it, the search is [tuned for textures](performance.md#how-it-works)
        ZSTD_LEVEL: Optional<i32> = "zstdCompressionLevel";
        /// Limits zstd's window to this power of two
        ZSTD_WINDOW: Optional<i32> = "zstdMaxWindowLog";
        /// Packs with zlib. Otherwise records above 16 KiB take LZMA, and the rest zlib
        PREFER_ZLIB: Defaulted<bool> = "preferZLIB", false;
        /// Oodle is proprietary: a warning, and the next choice is used
        ALLOW_OODLE: Defaulted<bool> = "allowOODLE", false;
    }
}

/// How the resources of a class are packed, if the project asks for that.
pub struct Packing {
    pub class: &'static str,
    pub search: Search,
    pub least_size: usize,
}

impl Packing {
    /// A zstd frame, where it pays. The game reads zstd in place of Oodle too.
    pub fn pack(&self, context: &Context<'_>, data: &[u8]) -> Result<Option<Vec<u8>>> {
        if !PREFER_ZSTD.of_class(context, self.class) && !ALLOW_OODLE.of_class(context, self.class) {
            return Ok(None);
        }
        resource::pack_if_it_pays(data, if context.draft() { DRAFT_SEARCH } else { self.search }, self.least_size)
    }

    /// Appends `data` as a block, packed or not.
    pub fn put_block(&self, context: &Context<'_>, bytes: &mut Vec<u8>, data: &[u8]) -> Result<()> {
        match self.pack(context, data)? {
            Some(packed) => bytes.put_block(Codec::Zstd, &packed),
            None => bytes.put_block(Codec::None, data),
        }
    }
}
