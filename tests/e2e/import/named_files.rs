//! The buffers and images that a model names.

use serde_json::json;

use super::gltf_writer::Gltf;
use super::{import, project, refuses};
use crate::fixture::picture;

fn with_image(uri: &str) -> String {
    let mut gltf = Gltf::triangle();
    gltf.add("images", json!({"uri": uri}));
    gltf.add("textures", json!({"source": 0}));
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    gltf.with_data_uri()
}

#[test]
fn a_relative_path_is_found_as_on_windows() {
    let scratch = project();
    let gltf = Gltf::triangle();
    scratch.write("in/Data/tür 1.bin", &gltf.buffer).write("in/100%25.bin", &gltf.buffer);
    for uri in ["Data/t%C3%BCr%201.bin", "./data\\tür 1.BIN", "100%25.bin"] {
        scratch.write("in/Thing.GLTF", format!("\u{FEFF}{}", gltf.naming(uri)));
        assert_eq!(import(&scratch, "in/Thing.GLTF", &["--dry-run"]).stderr, "", "{uri}");
    }
}

#[test]
fn only_data_and_relative_uris_are_followed() {
    let scratch = project();
    let gltf = Gltf::triangle();
    scratch.write("data.bin", &gltf.buffer);
    let absolute = scratch.path("data.bin").to_str().unwrap().replace('\\', "/");
    for uri in
        [&absolute, &format!("file://{absolute}"), &absolute.replace('/', "%2F"), "C:\\data.bin", "other:data.bin"]
    {
        refuses(scratch.write("thing.gltf", gltf.naming(uri)), &["thing.gltf"], &["thing.gltf", "only relative paths"]);
        refuses(scratch.write("thing.gltf", with_image(uri)), &["thing.gltf"], &["thing.gltf", "only relative paths"]);
    }
}

#[test]
fn an_obj_never_reads_an_absolute_path() {
    let scratch = project();
    scratch
        .write("elsewhere/photo.png", picture(1))
        .write("in/thing.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
    scratch.write("in/a.mtl", format!("newmtl a\nmap_Kd {}", scratch.path("elsewhere/photo.png").display()));
    import(&scratch, "in/thing.obj", &[]).says(&["an image is missing", "photo.png"]);
}

#[test]
fn a_file_from_outside_the_folder_is_named_and_must_be_of_its_kind() {
    let scratch = project();
    scratch.write("maps/wood.png", picture(1)).write("in/thing.gltf", with_image("../maps/wood.png"));
    import(&scratch, "in/thing.gltf", &["--dry-run"]).says(&["outside the model's folder", "`../maps/wood.png`"]);

    let gltf = Gltf::triangle();
    for (uri, file) in [("../notes.txt", "notes.txt"), (".private/notes", "in/.private/notes")] {
        scratch.write(file, &gltf.buffer).write("in/thing.gltf", gltf.naming(uri));
        refuses(&scratch, &["in/thing.gltf"], &[uri, "is no .bin file"]);
    }
    scratch.write("in/notes.txt", &gltf.buffer).write("in/thing.gltf", gltf.naming("notes.txt"));
    import(&scratch, "in/thing.gltf", &["--dry-run"]).says(&["unusual extension", "notes.txt"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../notes.txt", scratch.path("in/data.bin")).unwrap();
        refuses(scratch.write("in/thing.gltf", gltf.naming("data.bin")), &["in/thing.gltf"], &["../notes.txt"]);
    }
}

#[test]
fn a_missing_or_damaged_file_is_refused_with_both_names() {
    let scratch = project();
    scratch.write("thing.gltf", Gltf::triangle().naming("shape%201.bin"));
    refuses(&scratch, &["thing.gltf"], &["thing.gltf", "shape 1.bin", "does not exist"]);
    refuses(scratch.write("shape 1.bin", [0; 8]), &["thing.gltf"], &["thing.gltf", "shape 1.bin", "cut off"]);
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 48\n";
    refuses(scratch.write("shape 1.bin", pointer), &["thing.gltf"], &["thing.gltf", "shape 1.bin", "LFS"]);

    scratch.write("thing.gltf", with_image("wood.png"));
    refuses(&scratch, &["thing.gltf"], &["thing.gltf", "wood.png", "does not exist"]);
    refuses(scratch.write("wood.png", &picture(1)[..60]), &["thing.gltf"], &["thing.gltf", "wood.png", "damaged"]);
}
