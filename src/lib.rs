//! An asset builder for Dagor Engine projects.

mod blk;
mod bytes;
mod diagnostic;
mod files;
mod formats;
mod pixels;
mod text;
