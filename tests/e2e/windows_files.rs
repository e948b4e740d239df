//! What Windows does to files: drives, shares, letter case, long paths, forbidden names, and files that are held open.

use std::fs;

use crate::fixture::{CONVERT, Scratch, application, picture, rule};

fn with_destination(scratch: &Scratch, folder: &str) {
    scratch.write("application.blk", application(&format!("destination{{ PC:t=\"{folder}\"; }}"), ""));
}

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch.files(folder).into_keys().collect()
}

#[test]
fn equal_sources_are_built_at_once() {
    let scratch = Scratch::project(&rule("png", "tex", CONVERT));
    for number in 0..240 {
        scratch.write(&format!("assets/t{number:03}.png"), picture(number / 6));
    }
    scratch.ok(&["export", "--jobs", "8"]);
    scratch.ok(&["export", "--jobs", "8", "--rebuild"]);
}

#[test]
fn a_published_file_follows_a_change_of_case() {
    let scratch = Scratch::example("luavox");
    let folder = "mods/core/assets/core/texture";
    scratch.write(&format!("{folder}/Extra.png"), picture(1)).ok(&["export"]);
    scratch.rename(&format!("{folder}/Extra.png"), "between").rename("between", &format!("{folder}/extra.png"));
    scratch.ok(&["export"]);
    let clean = scratch.copy();
    clean.remove_folder("build").remove_folder(".blkbuild").ok(&["export"]);
    assert!(names(&clean, "build").iter().any(|name| name.ends_with("/extra.png")));
    assert_eq!(names(&scratch, "build"), names(&clean, "build"));
}

#[test]
fn a_packages_folder_follows_a_change_of_case() {
    let scratch = Scratch::two_packs();
    let archive = r#"destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; }"#;
    scratch.write("application.blk", application(archive, ""));
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"DLC\"; }").ok(&["export"]);
    scratch.write("assets/two/.folder.blk", "export{ package:t=\"dlc\"; }").ok(&["export"]);
    assert_eq!(names(&scratch, "game/content"), ["dlc/res/grp_hdr.vromfs.bin", "dlc/res/two.dxp.bin"]);
    scratch.ok(&["export"]).says(&["2 up to date"]);
}

#[test]
fn explain_takes_a_path_in_another_case() {
    let scratch = Scratch::two_packs();
    assert_eq!(
        scratch.ok(&["explain", "Assets/ONE/A.png"]).stdout,
        scratch.ok(&["explain", "assets/one/a.png"]).stdout
    );
}

#[test]
fn names_that_windows_forbids_are_refused_everywhere() {
    for (setting, reason) in [
        ("ddsxTexPack:t=\"aux\"", "device"),
        ("ddsxTexPack:t=\"com1/main\"", "device"),
        ("ddsxTexPack:t=\"a?b\"", "`?`"),
        ("ddsxTexPack:t=\"ab:c\"", "`:`"),
        ("ddsxTexPack:t=\"dots./main\"", "dot or a space"),
        ("package:t=\"NUL\"", "device"),
        ("package:t=\"a|b\"", "`|`"),
    ] {
        let scratch = Scratch::two_packs();
        scratch.write("assets/two/.folder.blk", format!("export{{ {setting}; }}"));
        for command in ["check", "export"] {
            scratch.fails(&[command]).says(&["Windows", reason]);
        }
    }
    let scratch = Scratch::two_packs();
    scratch.write("assets/two/.folder.blk", "export{ ddsxTexPack:t=\"auxiliary/com10\"; }").ok(&["export"]);
}

#[test]
fn paths_may_be_longer_than_260_characters() {
    let scratch = Scratch::two_packs();
    let deep = ["long-folder-name"; 20].join("/");
    let settings = format!("cache:t=\"cache/{deep}\"; destination{{ PC:t=\"game/{deep}\"; }}");
    scratch.write("application.blk", application(&settings, "")).ok(&["export"]);
    scratch.write("assets/one/a.png", picture(9)).ok(&["export"]).says(&["1 written"]);
    scratch.ok(&["pack", "verify", "game"]);
}

#[test]
fn outputs_that_are_read_only_are_replaced_and_deleted() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    for name in names(&scratch, "game") {
        let path = scratch.path(&format!("game/{name}"));
        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
    }
    scratch.write("assets/one/a.png", picture(9)).remove_folder("assets/two").ok(&["export"]);
    let clean = scratch.sources_only();
    clean.ok(&["export"]);
    assert!(scratch.files("game") == clean.files("game"));
}

#[cfg(not(windows))]
#[test]
fn a_share_is_refused_by_name() {
    let scratch = Scratch::two_packs();
    with_destination(&scratch, "//host/share/out");
    scratch.fails(&["export"]).says(&["network share", "application.blk:"]);
    assert!(!scratch.exists("host"));
}

#[cfg(windows)]
mod windows {
    use std::io::IsTerminal;
    use std::os::windows::fs::OpenOptionsExt;
    use std::os::windows::process::CommandExt;
    use std::process::Command;

    use super::*;
    use crate::fixture::{Run, files_below};

    fn with_slashes(path: &std::path::Path) -> String {
        path.to_str().unwrap().replace('\\', "/")
    }

    /// As a running game has it: others may read it, and no more.
    fn hold_open(scratch: &Scratch, name: &str) -> fs::File {
        const SHARE_READ: u32 = 1;
        fs::File::options().read(true).share_mode(SHARE_READ).open(scratch.path(name)).unwrap()
    }

    /// Under Wine and on GitHub's machines, the checkout and the temporary folder are on different drives.
    #[test]
    fn the_destination_may_be_on_another_drive() {
        let (scratch, elsewhere) = (Scratch::two_packs(), tempfile::tempdir().unwrap());
        let project = tempfile::tempdir_in(std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap()).unwrap();
        with_destination(&scratch, &with_slashes(elsewhere.path()));
        for (name, bytes) in scratch.files("") {
            let path = project.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        let export = || Run::of(scratch.command(&["export"]).current_dir(project.path())).expect_code(0);
        export();
        export().says(&["2 up to date"]);
        let report = Run::of(scratch.command(&["export", "--json"]).current_dir(project.path())).json();
        let reported = project.path().join(report["targets"][0]["packs"][0]["path"].as_str().unwrap());
        assert!(reported.is_file(), "{reported:?}");
        assert_eq!(
            Vec::from_iter(files_below(elsewhere.path()).keys()),
            ["one.dxp.bin", "respacks.blk", "two.dxp.bin"]
        );
        fs::remove_dir_all(project.path().join("assets/two")).unwrap();
        export();
        assert_eq!(Vec::from_iter(files_below(elsewhere.path()).keys()), ["one.dxp.bin", "respacks.blk"]);
    }

    /// `//./C:/` starts like a share, and needs none to be set up.
    #[test]
    fn a_destination_that_starts_with_two_slashes_is_not_below_the_project() {
        let (scratch, elsewhere) = (Scratch::two_packs(), Scratch::new());
        with_destination(&scratch, &format!("//./{}", with_slashes(&elsewhere.path("out"))));
        scratch.ok(&["export"]);
        scratch.ok(&["export"]).says(&["2 up to date"]);
        assert_eq!(names(&elsewhere, "out"), ["one.dxp.bin", "respacks.blk", "two.dxp.bin"]);
    }

    #[test]
    fn a_pack_that_stays_open_is_kept_and_the_cause_is_named() {
        let scratch = Scratch::two_packs();
        scratch.ok(&["export"]);
        let (before, held) = (scratch.files("game"), hold_open(&scratch, "game/res/two.dxp.bin"));
        scratch.write("assets/one/a.png", picture(8)).write("assets/two/c.png", picture(9));
        scratch.fails(&["export"]).says(&["two.dxp.bin", "another program has it open"]);
        assert!(scratch.files("game") == before);
        drop(held);
        scratch.ok(&["export"]).says(&["2 written"]);
    }

    #[cfg(debug_assertions)]
    #[test]
    fn a_pack_that_is_open_for_a_moment_is_waited_for() {
        let scratch = Scratch::two_packs();
        scratch.ok(&["export"]);
        let stopped = scratch.write("assets/two/c.png", picture(9)).stopped_after(0, &["export"]).unwrap();
        let held = hold_open(&scratch, "game/res/two.dxp.bin");
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(200));
            drop(held);
        });
        stopped.go_on().expect_code(0);
    }

    #[test]
    fn wildcards_are_expanded_where_they_name_files() {
        let scratch = Scratch::two_packs();
        scratch.ok(&["export"]);
        scratch.ok(&["pack", "verify", r"game\res\*.dxp.bin"]).says(&["one.dxp.bin", "two.dxp.bin"]);
        scratch.ok(&["export", "--package", "*"]).says(&["2 up to date"]);
    }

    #[test]
    fn text_that_is_not_utf8_can_be_shown_on_a_console() {
        const OWN_HIDDEN_CONSOLE: u32 = 0x0800_0000;
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--ignored", "on_this_console"]).creation_flags(OWN_HIDDEN_CONSOLE);
        Run::of(&mut command).expect_code(0).says(&["1 passed"]);
    }

    #[test]
    #[ignore = "the test above starts it, with a console"]
    fn on_this_console() {
        let scratch = Scratch::new();
        scratch.write("old.blk", b"name:t=\"\xCF\xF0\xE8\"\n");
        let console = fs::File::options().read(true).write(true).open("CONOUT$").unwrap();
        assert!(console.is_terminal());
        Run::of(scratch.command(&["blk", "convert", "--to", "text", "old.blk", "-"]).stdout(console)).expect_code(0);
    }
}
