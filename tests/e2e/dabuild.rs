//! daBuild's flags and exit codes.

use crate::fixture::{Run, Scratch, application, picture};

fn dabuild(scratch: &Scratch, flags: &[&str]) -> Run {
    scratch.run(&[&["dabuild", "application.blk"], flags].concat())
}

fn packs(scratch: &Scratch) -> Vec<String> {
    scratch.files("game/res").into_keys().filter_map(|name| Some(name.strip_suffix(".dxp.bin")?.to_owned())).collect()
}

#[test]
fn names_patterns_and_assets_add_up() {
    let cases: [(&[&str], &[&str]); 6] = [
        (
            &[
                "-TARGET:PC",
                "-jobs:4",
                "-Q",
                "-quiet",
                "-noeh",
                "-sharedNm+",
                "-progress_shm:x",
                "-keep_building_after_error",
            ],
            &["one", "two"],
        ),
        (&["ONE.dxp.bin", "unknown.grp"], &["one"]),
        (&["-packs_re:^t"], &["two"]),
        (&["-asset:a", "-packs_re:^t"], &["one", "two"]),
        (&["-only_res"], &[]),
        (&["-package_and_deps:*", "-only_tex", "-validate_pkg:strict"], &["one", "two"]),
    ];
    for (flags, expected) in cases {
        let scratch = Scratch::two_packs();
        dabuild(&scratch, flags).expect_code(0);
        assert_eq!(packs(&scratch), expected, "{flags:?}");
    }
}

#[test]
fn exit_codes_are_dabuilds_and_messages_go_to_stdout() {
    let scratch = Scratch::two_packs();
    for (flags, code) in [
        (&["-help"][..], 0),
        (&["-bogus"], 1),
        (&["-asset:none"], 1),
        (&["-target:XBOX"], 1),
        (&["-packs_re:("], 1),
        (&["-profile:off"], 13),
    ] {
        let run = dabuild(&scratch, flags).expect_code(code);
        assert!(run.stderr.is_empty() && !run.stdout.is_empty(), "{flags:?}");
    }
    scratch.run(&["dabuild"]).expect_code(1);
    scratch.run(&["dabuild", "missing.blk"]).expect_code(13);
    scratch.write("assets/gone.tex.blk", "name:t=\"gone.dds\"");
    dabuild(&scratch, &["-validate_pkg"]).expect_code(13);
    scratch.write("assets/hero.animChar.blk", "dynModel:t=\"nobody\"; skeleton:t=\"nothing\"");
    dabuild(&scratch, &["-maintenance:checkRefs", "-maintenance:only"]).expect_code(13).says(&["nobody"]);
    assert!(!scratch.exists("game"));
    dabuild(&scratch, &[]).expect_code(1);
    dabuild(scratch.write("assets/.folder.blk", "open{"), &[]).expect_code(13);
}

#[test]
fn a_dry_run_builds_and_writes_nothing() {
    let scratch = Scratch::two_packs();
    let before = scratch.write("assets/two/c.png", "damaged").files("");
    dabuild(&scratch, &["-dry_run"]).expect_code(1).says(&["assets/two/c.png", "2 built"]);
    assert_eq!(scratch.files(""), before);
}

#[test]
fn rebuilding_erasing_and_listing_again() {
    let scratch = Scratch::two_packs();
    dabuild(&scratch, &[]).expect_code(0);
    let good = scratch.files("game");
    dabuild(&scratch, &["-rebuildAsset:b"]).says(&["1 built"]);
    dabuild(&scratch, &["-rebuild:tex"]).says(&["3 built"]);
    dabuild(scratch.remove("game/res/respacks.blk"), &["-only_vromfs"]).expect_code(0);
    assert_eq!(scratch.files("game"), good);
    dabuild(scratch.write("assets/two/c.png", "damaged"), &["-e", "two.dxp.bin"]).expect_code(1);
    assert_eq!(packs(&scratch), ["one"]);
    assert!(!String::from_utf8_lossy(&scratch.read("game/res/respacks.blk")).contains("two"));
    dabuild(scratch.write("assets/two/c.png", picture(3)), &["-only_vromfs"]).expect_code(1).says(&["two.dxp.bin"]);
}

#[test]
fn queries_print_and_build_no_pack() {
    let scratch = Scratch::two_packs();
    scratch.write("game/res/old.grp", "");
    dabuild(&scratch, &["-showProps:a", "-showDeps:c"]).expect_code(0).says(&["fmt:t=\"DXT1\"", "c.png"]);
    dabuild(&scratch, &["-maintenance:list", "-maintenance:listProps:*"]).expect_code(0).says(&[
        "game/res/two.dxp.bin",
        "c:tex",
        "convert:b=yes",
    ]);
    dabuild(&scratch, &["-maintenance:listExtraPack", "-maintenance:only"]).expect_code(0).says(&["game/res/old.grp"]);
    dabuild(&scratch, &["-dumpExpVer"]).expect_code(0).says(&["skeleton: ver=", "0x56F81B6D"]);
    dabuild(&scratch, &["-build:a:*", "-buildFast"]).expect_code(0);
    assert!(scratch.read("a.dds").starts_with(b"DDS ") && packs(&scratch).is_empty());
}

#[test]
fn a_project_that_exports_no_class_loses_nothing() {
    let scratch = Scratch::two_packs();
    dabuild(&scratch, &[]).expect_code(0);
    dabuild(scratch.write("application.blk", application("types{}", "")), &[]).expect_code(0);
    assert_eq!(packs(&scratch), ["one", "two"]);
}

#[cfg(unix)]
#[test]
fn the_programs_name_chooses_these_flags() {
    let scratch = Scratch::two_packs();
    std::os::unix::fs::symlink(crate::fixture::program(), scratch.path("daBuild-dev")).unwrap();
    Run::of(
        std::process::Command::new(scratch.path("daBuild-dev"))
            .args(["-q", "application.blk"])
            .current_dir(scratch.path("")),
    )
    .expect_code(0);
    assert_eq!(packs(&scratch), ["one", "two"]);
}
