//! blkbuild's own sources, compiled again here because its library keeps them private.

#[path = "../../../src"]
mod borrowed {
    pub mod bytes;
    pub mod code;
    pub mod diagnostic;
    pub mod text;

    pub mod formats {
        pub mod packing;
    }

    pub mod pixels {
        pub mod decode;
        pub mod encode;
        pub mod gamma;
        pub mod image;
        pub mod mips;
        pub mod resample;

        pub use image::{Image, Linear, MAX_SIDE, Rgba8};
    }
}

pub use borrowed::*;

/// Stands in for blkbuild's module, which would bring in much that is not measured.
mod files {
    pub fn open(path: &std::path::Path) -> std::io::Result<std::fs::File> {
        std::fs::File::open(path)
    }
}
