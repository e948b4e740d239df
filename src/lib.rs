//! An asset builder for Dagor Engine projects, LuaVox mods and Decentraland scenes.
//!
//! [`Export`] builds a project. [`run`] is the whole command line, for everything else.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let scratch = tempfile::tempdir()?;
//! let art = scratch.path().join("art");
//! std::fs::create_dir(&art)?;
//! let rule = r#"virtual_res_blk{ find:t="^(.*)\.png$"; className:t="tex"; contents{ convert:b=yes; } }"#;
//! std::fs::write(art.join(".folder.blk"), rule)?;
//! image::RgbImage::new(8, 8).save(art.join("wall.png"))?;
//!
//! let report = blkbuild::Export::new(&art).platform("PC").run();
//!
//! assert!(report.succeeded(), "{:?}", report.errors().collect::<Vec<_>>());
//! assert!(report.packs().eq([art.join("build/PC/art.dxp.bin")]));
//! # Ok(())
//! # }
//! ```

// The hidden module makes inner items public, which are documented only where their names need it.
#![cfg_attr(feature = "bench", allow(missing_docs))]

mod api;
#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;
mod blk;
mod build;
mod bytes;
mod cache;
mod classes;
mod cli;
mod code;
#[cfg(test)]
#[path = "../tests/compat/outputs.rs"]
mod compat_outputs;
mod diagnostic;
mod files;
mod formats;
#[cfg(test)]
#[path = "../tools/fuzz/mod.rs"]
mod fuzz;
mod import;
mod inspect;
mod lint;
mod load;
mod memory;
mod output;
mod pattern;
mod pixels;
mod plan;
mod plan_diff;
mod project;
mod references;
mod report;
mod scan;
mod text;

pub use api::{Export, Report};
pub use cli::run;
