//! Links, pipes and devices among the sources and in the destination.

use std::fs;
use std::process::Command;

use super::refused;
use crate::fixture::{CONVERT, Scratch, application, picture, rule};

const NOT_A_FILE: &str = "not a file";

fn make_room(scratch: &Scratch, name: &str) -> std::path::PathBuf {
    scratch.write(name, "").remove(name).path(name)
}

fn link(scratch: &Scratch, name: &str, target: &str) {
    std::os::unix::fs::symlink(scratch.path(target), make_room(scratch, name)).unwrap();
}

fn pipe(scratch: &Scratch, name: &str) {
    assert!(Command::new("mkfifo").arg(make_room(scratch, name)).status().unwrap().success());
}

fn endless_device(scratch: &Scratch, name: &str) {
    link(scratch, name, "/dev/zero");
}

/// One texture, and files in `outside/` that must stay as they are.
fn project(export: &str, routing: &str) -> Scratch {
    let scratch = Scratch::project(&format!("{}export{{ {routing} }}", rule("png", "tex", CONVERT)));
    scratch.write("application.blk", application(export, "")).write("assets/a.png", picture(1));
    scratch.write("outside/old.dxp.bin", "precious").write("outside/old.ddsx", "precious");
    scratch
}

#[track_caller]
fn assert_untouched(scratch: &Scratch) {
    assert_eq!(Vec::from_iter(scratch.files("outside").into_values()), [b"precious"; 2]);
}

#[test]
fn nothing_is_written_through_a_linked_folder() {
    let archive = r#"destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; }"#;
    for (export, routing, name) in [
        ("", "ddsxTexPack:t=\"sub/old\"", "game/res/sub"),
        ("", "", "game/res/main.dxp.bin"),
        ("buildTexSeparate:b=yes", "", "game/res/main"),
        ("", "", "game/res/respacks.blk"),
        (archive, "package:t=\"extra\"", "game/content/extra"),
        (archive, "package:t=\"extra\"", "game/content/extra/res"),
    ] {
        let scratch = project(export, routing);
        link(&scratch, name, "outside");
        refused(&scratch, &["export"], "is a link");
        assert_untouched(&scratch);
    }
}

#[test]
fn an_output_folder_is_not_cleaned_through_a_link() {
    for name in ["build/luavox", "build/luavox/assets"] {
        let scratch = Scratch::example("luavox");
        link(scratch.write("outside/a", "precious").write("outside/b", "precious"), name, "outside");
        refused(&scratch, &["export"], "is a link");
        assert_untouched(&scratch);
    }
}

#[test]
fn a_stale_pack_is_not_deleted_through_a_link() {
    let scratch = project("", "");
    link(
        scratch.write("game/res/respacks.blk", "ddsxTexPacks{ pack:t=\"sub/old.dxp.bin\"; }"),
        "game/res/sub",
        "outside",
    );
    scratch.ok(&["export"]);
    assert_untouched(&scratch);
}

#[test]
fn the_destination_itself_may_be_a_link() {
    let scratch = project("", "");
    link(&scratch, "game/res", "outside");
    scratch.ok(&["export"]);
    assert!(scratch.exists("outside/main.dxp.bin"));
}

#[test]
fn what_lies_in_the_place_of_an_output_is_replaced_and_not_opened() {
    let linked_file: fn(&Scratch, &str) = |scratch, name| link(scratch, name, "outside/old.dxp.bin");
    for put in [linked_file, pipe] {
        let scratch = project("", "");
        let names = ["game/res/main.dxp.bin", "game/res/respacks.blk", "develop/.cache/blkbuild/file-hashes"];
        names.iter().for_each(|name| put(&scratch, name));
        scratch.ok(&["export"]);
        assert!(names[..2].iter().all(|name| fs::symlink_metadata(scratch.path(name)).unwrap().is_file()));
        put(&scratch, "develop/.cache/blkbuild/.lock");
        fs::rename(scratch.path("develop/.cache/blkbuild/.lock"), scratch.path("develop/.cache/blkbuild/lock"))
            .unwrap();
        refused(&scratch, &["export"], "cannot lock");
        assert_untouched(&scratch);
    }
}

#[test]
fn a_pipe_or_a_device_is_never_read() {
    for put in [pipe, endless_device] {
        let scratch = project("", "");
        put(&scratch, "assets/special.png");
        assert_eq!(scratch.ok(&["export", "--json"]).with_status("built"), ["a"]);
        refused(&scratch, &["pack", "list", "assets/special.png"], NOT_A_FILE);
        refused(&scratch, &["blk", "json", "assets/special.png"], NOT_A_FILE);
        refused(scratch.write("assets/b.tex.blk", "name:t=\"special.png\"; convert:b=yes"), &["export"], "special.png");
        refused(scratch.write("assets/b.tex.blk", "include \"special.png\""), &["export"], NOT_A_FILE);
        put(scratch.remove("application.blk"), "application.blk");
        refused(&scratch, &["export"], NOT_A_FILE);
    }
}
