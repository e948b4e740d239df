//! Tests of the program, run on small trees. Each file is named for a behaviour.

mod a2d_writer;
mod dag_writer;
mod fixture;
mod models;
mod packs;
mod resources;
mod textures;
