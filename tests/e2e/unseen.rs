//! What cannot be seen is not gone: missing bases, dangling links and closed folders stop a build. Links are followed.

use std::fs;

use crate::fixture::{CONVERT, Scratch, application, picture, rule};

/// Both `check` and `export` fail with these words, and no file changes.
#[track_caller]
fn assert_stops(scratch: &Scratch, words: &[&str]) {
    let before = scratch.files("");
    scratch.fails(&["check"]).says(words);
    scratch.fails(&["export"]).says(words);
    assert!(scratch.files("") == before);
}

#[test]
fn a_missing_or_empty_base_or_layer_stops_the_build() {
    for key in ["base", "layer", "overrides"] {
        let scratch = Scratch::two_packs();
        scratch
            .write("application.blk", application("", "").replace("assets{", &format!("assets{{ {key}:t=\"share\"")));
        scratch.write("share/.folder.blk", rule("png", "tex", CONVERT)).write("share/far.png", picture(9));
        scratch.ok(&["export"]);

        fs::rename(scratch.path("share"), scratch.path("away")).unwrap();
        assert_stops(&scratch, &["the folder share does not exist", "application.blk:2"]);
        scratch.ok(&["list"]).says(&["warning: the folder share does not exist", "one.dxp.bin"]);
        scratch.ok(&["explain", "a"]).says(&["warning: the folder share does not exist"]);

        fs::create_dir(scratch.path("share")).unwrap();
        assert_stops(&scratch, &["this folder is empty", "--> share"]);

        scratch.write("share/.keep", "").ok(&["export"]);
        assert!(!scratch.exists("game/res/main.dxp.bin"));
    }
}

#[test]
fn version_control_is_not_scanned_but_folders_named_like_it_are() {
    let scratch = Scratch::two_packs();
    scratch
        .write("assets/.git/x.png", "")
        .write("assets/one/.HG/y.png", "")
        .write("assets/RCS/thruster.png", picture(4));
    let listed = scratch.ok(&["list"]).says(&["thruster"]);
    assert!(!listed.stdout.contains("x.png") && !listed.stdout.contains("y.png"));
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::fixture::Run;

    /// Moves a file or folder to `disk`, and links it back.
    fn move_to_disk(scratch: &Scratch, name: &str, disk: &Scratch) {
        fs::rename(scratch.path(name), disk.path("moved")).unwrap();
        symlink(disk.path("moved"), scratch.path(name)).unwrap();
    }

    #[test]
    fn a_link_is_followed_and_stops_the_build_once_it_dangles() {
        let game = Scratch::two_packs();
        game.write("assets/.tex-hq-split.blk", "splitAtSize:i=64").write("assets/two/.folder.blk", "exported:b=no");
        let mods = Scratch::example("luavox");
        let in_game =
            ["assets", "assets/one", "assets/one/a.png", "assets/two/.folder.blk", "assets/.tex-hq-split.blk"];
        let in_game = in_game.into_iter().chain(["application.blk"]).map(|name| (&game, name, "game"));
        let in_mods = ["mods", "mods/winter", "mods/winter/mod.json"].map(|name| (&mods, name, "build"));
        for (original, name, output) in in_game.chain(in_mods) {
            let (plain, linked, disk) = (original.copy(), original.copy(), Scratch::new());
            plain.ok(&["export"]);
            move_to_disk(&linked, name, &disk);
            linked.ok(&["export"]);
            assert!(linked.files(output) == plain.files(output), "{name}");
            drop(disk);
            assert_stops(&linked, &["this link leads nowhere", &format!("{name}\n")]);
        }
    }

    #[test]
    fn a_dangling_part_of_a_mod_or_scene_stops_the_build() {
        let in_mods = ["overrides", ".folder.blk", "mods/core/.folder.blk"].map(|name| ("luavox", name));
        for (example, name) in
            in_mods.into_iter().chain([("decentraland", ".dclignore"), ("decentraland", "scene.json")])
        {
            let scratch = Scratch::example(example);
            symlink("nowhere", scratch.write(name, "").remove(name).path(name)).unwrap();
            assert_stops(&scratch, &["this link leads nowhere", name]);
        }
    }

    #[test]
    fn a_link_to_an_empty_mount_point_stops_the_build() {
        for (scratch, name) in [(Scratch::two_packs(), "assets/one"), (Scratch::example("luavox"), "mods/winter")] {
            let disk = Scratch::new();
            move_to_disk(&scratch, name, &disk);
            scratch.ok(&["export"]);
            fs::rename(disk.path("moved"), disk.path("away")).unwrap();
            fs::create_dir(disk.path("moved")).unwrap();
            assert_stops(&scratch, &["this folder is empty", name]);
        }
    }

    #[test]
    fn a_dangling_link_that_would_not_be_scanned_does_no_harm() {
        let (game, scene) = (Scratch::two_packs(), Scratch::example("decentraland"));
        symlink("artist@machine.1234", game.path("assets/.#notes.txt")).unwrap();
        symlink("nowhere", scene.path("node_modules")).unwrap();
        game.ok(&["export"]);
        scene.ok(&["export"]);
    }

    #[test]
    fn a_cycle_is_refused() {
        let through_two = [("assets/one/out", "outside"), ("outside/back", "assets/one")];
        for links in [&[("assets/one/up", "assets")][..], &[("assets/one/top", "")], &through_two] {
            let scratch = Scratch::two_packs();
            scratch.write("outside/.keep", "");
            for (name, target) in links {
                symlink(scratch.path(target), scratch.path(name)).unwrap();
            }
            assert_stops(&scratch, &["makes a cycle", "assets/one/"]);
        }
    }

    #[test]
    fn links_that_multiply_are_refused() {
        let scratch = Scratch::two_packs();
        scratch.write("level40/.keep", "");
        for level in 0..40 {
            scratch.write(&format!("level{level}/.keep"), "");
            for name in ["left", "right"] {
                symlink(format!("../level{}", level + 1), scratch.path(&format!("level{level}/{name}"))).unwrap();
            }
        }
        symlink("../level0", scratch.path("assets/bomb")).unwrap();
        assert_stops(&scratch, &["more ways than the limit of 256"]);
    }

    #[test]
    fn a_closed_folder_stops_the_build() {
        const NOBODY: u32 = 65534;
        let tools = Scratch::new();
        // Another user may not reach the program where it is. A copy written by this process could be busy when run.
        assert!(
            Command::new("cp").arg(crate::fixture::program()).arg(tools.path("blkbuild")).status().unwrap().success()
        );
        let set_mode = |path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        set_mode(tools.path(""), 0o755);
        let (game, mods) = (Scratch::two_packs(), Scratch::example("luavox"));
        for (scratch, name) in [(&game, "assets"), (&game, "assets/one"), (&mods, "mods"), (&mods, "mods/winter")] {
            set_mode(scratch.path(""), 0o777);
            set_mode(scratch.path(name), 0);
            let platform = if name.starts_with("mods") { "luavox" } else { "PC" };
            let mut command = Command::new(tools.path("blkbuild"));
            command.args(["export", "--platform", platform]).current_dir(scratch.path(""));
            // Nothing is closed to root.
            if fs::read_dir(scratch.path(name)).is_ok() {
                command.uid(NOBODY).gid(NOBODY);
            }
            let run = Run::of(&mut command);
            set_mode(scratch.path(name), 0o755);
            run.expect_code(1).says(&["Permission denied", name, "nothing was written"]);
        }
    }
}
