//! An asset builder for Dagor Engine projects.

mod blk;
mod build;
mod bytes;
mod cache;
mod classes;
mod cli;
mod diagnostic;
mod files;
mod formats;
mod inspect;
mod lint;
mod pattern;
mod pixels;
mod plan;
mod project;
mod report;
mod scan;
mod text;

pub use cli::run;
