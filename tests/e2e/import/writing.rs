//! Where an import writes, and what it never touches.

use super::gltf_writer::Gltf;
use super::{import, project, refuses};
use crate::fixture::{Scratch, picture};

fn with_door() -> Scratch {
    let scratch = project();
    scratch.write("door.glb", Gltf::triangle().to_glb());
    scratch
}

#[test]
fn the_report_lists_every_file_and_a_dry_run_writes_none() {
    let scratch = with_door();
    let before = scratch.write("Old Gate (v2).glb", Gltf::hills(8).to_glb()).files("");
    let planned = import(&scratch, "door.glb", &["Old Gate (v2).glb", "--dry-run"]).json();
    assert!(scratch.files("") == before && !scratch.exists("assets/new"));
    assert_eq!(import(&scratch, "door.glb", &["Old Gate (v2).glb"]).json(), planned);
    assert_eq!([&planned[0]["name"], &planned[1]["name"]], ["door", "old_gate_v2"]);

    let listed = planned.as_array().unwrap().iter().flat_map(|each| each["files"].as_array().unwrap());
    let mut listed: Vec<_> = listed.map(|file| format!("assets/new/{}", file.as_str().unwrap())).collect();
    listed.sort();
    assert_eq!(scratch.files("").into_keys().filter(|file| !before.contains_key(file)).collect::<Vec<_>>(), listed);
}

#[test]
fn the_bytes_do_not_depend_on_the_place_or_the_threads() {
    let [first, second] = ["1", "4"].map(|threads| {
        let scratch = project();
        scratch.write("hills.glb", Gltf::hills(16).to_glb());
        let file = scratch.path("hills.glb");
        let mut command = scratch.command(&["import", file.to_str().unwrap(), "--into", "assets"]);
        assert!(command.env("RAYON_NUM_THREADS", threads).output().unwrap().status.success());
        scratch.files("")
    });
    assert!(first == second);
}

#[test]
fn only_force_replaces_and_nothing_is_deleted() {
    let scratch = with_door();
    std::fs::create_dir_all(scratch.path("assets/new/door.src/door.lod00.dag")).unwrap();
    import(&scratch, "door.glb", &[]);
    let first = scratch.write("assets/new/door.src/notes.txt", "mine").files("");
    scratch.write("assets/new/door.rendInst.blk", "// Edited.");
    refuses(&scratch, &["door.glb"], &[": assets/new/door.rendInst.blk, ", "--force"]);
    refuses(&scratch, &["door.glb", "--dry-run"], &["--force"]);
    import(&scratch, "door.glb", &["--force"]);
    assert!(scratch.files("") == first);
}

#[test]
fn one_bad_file_stops_them_all_even_with_force() {
    let scratch = with_door();
    import(&scratch, "door.glb", &[]);
    scratch.write("door.glb", Gltf::hills(4).to_glb()).write("bad.glb", "glTF").write("worse.obj", "f 1 2 3");
    refuses(&scratch, &["door.glb", "bad.glb", "worse.obj", "--force"], &["bad.glb", "worse.obj"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_old_files() {
    let scratch = with_door();
    import(&scratch, "door.glb", &[]);
    let before = scratch.write("door.glb", Gltf::hills(16).to_glb()).files("");
    // The assets' own files fit under this limit, and the scenes do not.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" import door.glb --into assets/new --force";
    let mut command = std::process::Command::new("sh");
    command.args(["-c", script, &crate::fixture::program()]).current_dir(scratch.path(""));
    crate::fixture::Run::of(&mut command).expect_code(1).says(&["cannot write", "door.glb"]);
    assert!(scratch.files("") == before);
}

#[test]
fn a_taken_name_is_refused_even_with_force() {
    let scratch = with_door();
    refuses(&scratch, &["door.glb", "--name", "well", "--force"], &["`well`", "assets/sample/well.lod00.dag"]);
    scratch.write("other/DOOR.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    refuses(&scratch, &["door.glb", "other/DOOR.obj", "--force"], &["`door`", "door.glb", "DOOR.obj"]);

    scratch.write("assets/Door_Mat0_D.png", picture(1));
    refuses(&scratch, &["door.glb", "--force"], &["Door_Mat0_D.png"]);
    // A texture does not clash with a model.
    import(scratch.rename("assets/Door_Mat0_D.png", "assets/door.png"), "door.glb", &[]);
    refuses(&scratch, &["door.glb", "--as", "dynModel", "--force"], &["door.rendInst.blk"]);
}

#[test]
fn nothing_of_the_users_is_hidden_or_written_through() {
    let scratch = with_door();
    scratch.write("assets/new/door.src/paint.png", picture(1));
    refuses(&scratch, &["door.glb", "--force"], &["already holds the asset `paint`"]);
    scratch.remove_folder("assets/new/door.src").write("assets/new/door.src", "mine");
    refuses(&scratch, &["door.glb", "--force"], &["assets/new/door.src is in the way"]);
    #[cfg(unix)]
    {
        scratch.remove("assets/new/door.src").write("elsewhere/notes.txt", "mine");
        std::os::unix::fs::symlink("../../elsewhere", scratch.path("assets/new/door.src")).unwrap();
        refuses(&scratch, &["door.glb", "--force"], &["is a link"]);
    }
}

#[test]
fn the_folder_must_be_one_that_the_project_scans() {
    let scratch = with_door();
    scratch.write("assets/off/.folder.blk", "scan_assets:b=no").write("assets/flat/.folder.blk", "scan_folders:b=no");
    for (folder, cause) in
        [("shaders/new", "assets"), ("assets/off", "scan_assets"), ("assets/flat/new", "scan_folders")]
    {
        refuses(&scratch, &["door.glb", "--into", folder], &["does not look for assets", cause]);
    }
    refuses(&scratch, &["door.glb", "--into", "assets/.folder.blk/new"], &["not a folder"]);
    refuses(scratch.write("assets/broken.tex.blk", "{"), &["door.glb"], &["broken.tex.blk"]);
    refuses(Scratch::new().write("door.glb", Gltf::triangle().to_glb()), &["door.glb"], &["blkbuild init"]);
}

#[test]
fn a_class_that_the_project_lacks_is_left_out_or_refused() {
    let scratch = with_door();
    let settings = scratch.remove_folder("assets/sample").text("application.blk");
    let without = |class: &str| scratch.write("application.blk", settings.replace(&format!("type:t=\"{class}\";"), ""));
    for class in ["tex", "rendInst"] {
        without(class).write("assets/.folder.blk", "");
        refuses(&scratch, &["door.glb"], &[&format!("no class `{class}`")]);
    }
    import(without("skeleton"), "door.glb", &["--as", "dynModel"]).says(&["`skeleton`"]);
    assert!(!scratch.text("assets/new/door.dynModel.blk").contains("skeleton"));
    import(without("collision"), "door.glb", &["--name", "gate"]).says(&["`collision`"]);
    scratch.ok(&["export"]);
}

#[test]
fn a_folder_that_no_build_could_take_is_refused() {
    let scratch = with_door();
    for (folder, cause) in [("CVS", "version control"), (".git/new", "version control"), ("aux/new", "device")] {
        refuses(&scratch, &["door.glb", "--into", &format!("assets/{folder}")], &[cause]);
    }
    scratch.write("application.blk", scratch.text("application.blk").replace("build/cache", "assets/cache"));
    refuses(&scratch, &["door.glb", "--into", "assets/cache/blkbuild/new"], &["its own files"]);
}

#[test]
fn assets_that_no_build_takes_get_a_warning() {
    let scratch = with_door();
    let settings = scratch.text("application.blk");
    let (before, after) = settings.rsplit_once("type:t=\"collision\";").unwrap();
    scratch.write("application.blk", [before, after].concat()).write("assets/new/.folder.blk", "exported:b=no");
    import(&scratch, "door.glb", &[]).says(&["`export{ types{} }`", "class: `collision`", "`exported:b=no`"]);
}

#[test]
fn the_files_of_a_killed_import_are_swept_and_those_of_a_running_one_stay() {
    let scratch = with_door();
    let path = |id: &str| format!("assets/sample/.blkbuild-import-{id}.partial");
    let ids = ["dead", "dead-file", "gone-file", "live", "live-file"];
    for id in ids {
        scratch.write(&path(id), "");
    }
    let lock = std::fs::File::options().write(true).open(scratch.path(&path("live"))).unwrap();
    lock.lock().unwrap();
    import(&scratch, "door.glb", &["--dry-run"]);
    assert!(ids.iter().all(|id| scratch.exists(&path(id))));
    import(&scratch, "door.glb", &[]);
    assert_eq!(ids.map(|id| scratch.exists(&path(id))), [false, false, false, true, true]);
}

#[test]
fn the_project_is_found_from_the_destination_unless_it_is_named() {
    let scratch = with_door();
    let help = scratch.ok(&["import", "--help"]).stdout;
    assert!(help.matches("--project").count() == 1 && !help.contains("working"), "{help}");
    scratch.ok(&["init", "other"]);
    let command = ["import", "door.glb", "--into", "other/assets", "--dry-run"];
    scratch.ok(&command);
    scratch.fails(&[&command[..], &["--project", "."]].concat()).says(&["does not look for assets"]);
    scratch.fails(&[&["--project", "."], &command[..]].concat()).says(&["does not look for assets"]);
}
