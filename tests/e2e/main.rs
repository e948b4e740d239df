//! Tests of the program, run on small trees. Each file is named for a behaviour.

mod a2d_writer;
mod blk;
mod blk_fmt;
mod compat;
mod dabuild;
mod dag_writer;
mod decentraland;
mod explain;
mod export;
mod fixture;
mod growth;
mod imports;
mod incremental;
mod library;
mod limits;
mod lint;
mod local_cache;
mod luavox;
mod models;
mod output;
mod packs;
mod pruning;
mod publishing;
mod reports;
mod resources;
mod rules;
mod safety;
mod shared_cache;
mod shipping;
mod starting;
#[cfg(debug_assertions)]
mod stopped;
mod textures;
mod unseen;
mod watch;
mod windows_projects;
