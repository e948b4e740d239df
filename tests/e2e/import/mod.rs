//! `blkbuild import`, on small generated files.

mod characters;
mod fbx_and_obj;
mod geometry;
mod gltf_writer;
mod lods;
mod materials;
mod mtl;
mod named_files;
mod reader;
mod refusals;
mod unimported;
mod writing;

use self::gltf_writer::Gltf;
use self::reader::Dag;
use crate::fixture::{Run, Scratch};

/// A new project, with the files to import beside its `assets/`.
fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["init"]);
    scratch
}

/// Imports a file into `assets/new`, which must succeed.
#[track_caller]
fn import(scratch: &Scratch, file: &str, options: &[&str]) -> Run {
    scratch.ok(&[&["import", file, "--into", "assets/new", "--json"], options].concat())
}

/// A new project into which this was imported as `thing`.
#[track_caller]
fn imported(gltf: &Gltf, options: &[&str]) -> (Scratch, Run) {
    let scratch = project();
    let run = import(scratch.write("thing.glb", gltf.to_glb()), "thing.glb", options);
    (scratch, run)
}

/// The import must fail, say these things, and leave every file and folder as it was.
#[track_caller]
fn refuses(scratch: &Scratch, arguments: &[&str], texts: &[&str]) {
    let state = || {
        let entries = walkdir::WalkDir::new(scratch.path("")).sort_by_file_name().into_iter();
        (entries.map(|entry| entry.unwrap().into_path()).collect::<Vec<_>>(), scratch.files(""))
    };
    let before = state();
    let into: &[&str] = if arguments.contains(&"--into") { &[] } else { &["--into", "assets/new"] };
    let run = scratch.fails(&[&["import"], arguments, into].concat()).says(texts);
    assert_eq!(run.stdout, "");
    assert!(state() == before, "something was changed");
}

fn lod(scratch: &Scratch, number: usize) -> Dag {
    Dag::read(&scratch.read(&format!("assets/new/thing.src/thing.lod{number:02}.dag")))
}

fn texture(scratch: &Scratch, suffix: &str) -> image::DynamicImage {
    image::load_from_memory(&scratch.read(&format!("assets/new/thing.src/thing_{suffix}.png"))).unwrap()
}

/// Of each LOD of the first file.
fn triangle_counts(run: &Run) -> Vec<usize> {
    serde_json::from_value(run.json()[0]["triangles"].clone()).unwrap()
}

#[track_caller]
fn assert_near(found: glam::Vec3, wanted: impl Into<glam::Vec3>) {
    let wanted = wanted.into();
    assert!(found.distance(wanted) < 1e-3, "{found} is not {wanted}");
}
