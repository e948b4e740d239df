//! Tests of the program, run on small trees. Each file is named for a behaviour.

mod a2d_writer;
mod blk;
mod blk_fmt;
mod dabuild;
mod dag_writer;
mod decentraland;
mod explain;
mod export;
mod fixture;
mod incremental;
mod library;
mod limits;
mod lint;
mod luavox;
mod models;
mod packs;
mod reports;
mod resources;
mod rules;
mod safety;
mod shared_cache;
mod shipping;
mod starting;
mod textures;
mod watch;
mod windows_projects;
