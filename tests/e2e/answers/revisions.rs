//! `diff` against a git revision, which must say what a listing of that revision would.

use proptest::prelude::*;
use proptest::sample::Index;

use super::{commit, git, names, set, village};
use crate::fixture::{Scratch, picture, seeded};

/// Saves a listing outside the repository, and commits.
fn snapshot(scratch: &Scratch, project: &str) -> Option<Scratch> {
    let saved = Scratch::new();
    saved.write("before.json", scratch.ok(&["list", "--json", "--project", project]).stdout);
    commit(scratch, "").then_some(saved)
}

#[track_caller]
fn assert_agrees_with(saved: &Scratch, scratch: &Scratch, project: &str, revision: &str) -> serde_json::Value {
    let files = scratch.files("");
    let listing = saved.path("before.json");
    let [by_git, by_listing] = [revision, listing.to_str().unwrap()]
        .map(|old| scratch.ok(&["diff", old, "--json", "--project", project]).json());
    assert!(scratch.files("") == files, "the checkout or its index has changed");
    let sorted = |found: &serde_json::Value| ["added", "removed", "changed"].map(|key| found[key].clone());
    assert_eq!(sorted(&by_git), sorted(&by_listing));
    by_git
}

fn make_edit(scratch: &Scratch, kind: u8, place: Index, number: u32) {
    let folder = place.get(&["town", "props", "signs", "dlc", "dlc/deep", "cut", "new"]);
    let files: Vec<_> = scratch.files("assets").into_keys().filter(|name| name.contains('/')).collect();
    let file = format!("assets/{}", if files.is_empty() { "none" } else { place.get(&files) });
    let moved = format!("assets/{folder}/{}", file.rsplit('/').next().unwrap());
    match kind {
        0 => drop(scratch.write(&format!("assets/{folder}/t{number}.png"), picture(number))),
        1 if scratch.exists(&file) => drop(scratch.remove(&file)),
        2 if scratch.exists(&file) && !scratch.exists(&moved) => drop(scratch.rename(&file, &moved)),
        3 if scratch.exists(&format!("assets/{folder}")) => {
            scratch.rename(&format!("assets/{folder}"), &format!("assets/moved{number}/{folder}"));
        }
        4 => drop(scratch.write(&format!("assets/{folder}/.folder.blk"), "include \"#/common.blk\"")),
        5 => drop(scratch.write("common.blk", format!("export{{ ddsxTexPack:t=p{number}; }}"))),
        _ => drop(scratch.write(&format!("assets/{folder}/e{number}.tex.blk"), "name:t=\"x.png\"; convert:b=yes")),
    }
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn a_revision_is_seen_as_it_was_whatever_has_been_staged_or_committed_since(
        edits in prop::collection::vec((0..7_u8, any::<Index>()), 9),
    ) {
        let scratch = village();
        scratch.write("common.blk", "");
        let mut saved = None;
        for (number, (kind, place)) in (0..).zip(edits) {
            make_edit(&scratch, kind, place, number);
            match number {
                2 => saved = snapshot(&scratch, "."),
                _ if number > 2 && saved.is_none() => return Ok(()),
                4 => drop(commit(scratch.write("note.txt", ""), "")),
                6 => drop(git(&scratch, "", &["add", "-A"])),
                _ => {}
            }
        }
        assert_agrees_with(&saved.unwrap(), &scratch, ".", "HEAD~1");
    }
}

#[test]
fn ignored_files_and_those_outside_the_repository_are_the_same_on_both_sides() {
    let scratch = Scratch::new();
    for (name, content) in village().files("") {
        scratch.write(&format!("repository/game/{name}"), content);
    }
    let settings = scratch.text("repository/game/application.blk");
    let settings = settings.replace("base:t=\"assets\"", "base:t=\"assets\"; base:t=\"../../art\"");
    scratch.write("repository/game/application.blk", format!("include \"local.blk\"\n{settings}"));
    scratch.write("repository/game/local.blk", "").write("art/sky.composit.blk", "");
    scratch.write("repository/.gitignore", "local.blk\nmine.png").write("repository/game/assets/mine.png", picture(7));
    if !commit(&scratch, "repository") {
        return;
    }
    scratch.ok(&["diff", "--exit-code", "--project", "repository/game"]);
    let changed = scratch.text("repository/game/application.blk").replace("build{", "build{ preferZSTD:b=yes");
    scratch.write("repository/game/application.blk", changed).remove_folder("repository/game/assets/signs");
    scratch.ok(&["diff", "main", "--project", "repository/game"]).says(&[
        "the project: assets/build/preferZSTD (none) -> yes, application.blk:",
        "0 added, 2 removed, 0 changed",
    ]);
}

#[test]
fn the_settings_of_the_project_count_for_their_own_target() {
    let scratch = village();
    if !commit(&scratch, "") {
        return;
    }
    let settings = scratch.text("application.blk");
    let edits = [
        ("build{", "build{ tex{ iOS{ rdo:r=1; } }", ["", "assets/build/tex/iOS/rdo"]),
        ("\"game/res\"", "\"game/data\"", ["assets/export/destination/PC", ""]),
        ("dlc{", "dlc{ destSuffix:t=\".x\";", ["assets/export/packages/dlc/destSuffix"; 2]),
        ("packages{", "profiles{ server{ strip_d3d_res:b=yes; } }\npackages{", ["", ""]),
        ("assets{", "editor{ grid:i=2; }\nassets{", ["", ""]),
    ];
    for (old, new, keys) in edits {
        scratch.write("application.blk", settings.replacen(old, new, 1));
        for (platform, key) in ["PC", "iOS"].into_iter().zip(keys) {
            let found = scratch.ok(&["diff", "--json", "--platform", platform]).json();
            assert_eq!(found["project"][0]["key"].as_str().unwrap_or(""), key, "{new} for {platform}");
        }
    }
    let with_profile = |flag| settings.replace("packages{", &format!("profiles{{ server{{ {flag} }} }}\npackages{{"));
    commit(scratch.write("application.blk", with_profile("")), "");
    scratch.write("application.blk", with_profile("strip_d3d_res:b=yes;"));
    scratch.ok(&["diff", "--profile", "server"]).says(&["profiles/server/strip_d3d_res (none) -> yes"]);
}

#[test]
fn an_edit_is_seen_although_git_was_told_to_overlook_it() {
    for mark in ["--assume-unchanged", "--skip-worktree"] {
        let scratch = village();
        let Some(saved) = snapshot(&scratch, ".") else { return };
        git(&scratch, "", &["update-index", mark, "assets/.folder.blk"]);
        scratch.write("assets/.folder.blk", scratch.text("assets/.folder.blk").replace("DXT1", "DXT5"));
        assert_eq!(names(&assert_agrees_with(&saved, &scratch, ".", "HEAD")["changed"]).len(), 6);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_on_neither_side() {
    let scratch = village();
    if !commit(&scratch, "") {
        return;
    }
    commit(scratch.write("assets/signs/sign.png", picture(9)).write("assets/town/door.png", picture(8)), "");
    git(&scratch, "", &["sparse-checkout", "set", "--cone", "shaders", "assets/town", "assets/props"]);
    assert!(!scratch.exists("assets/signs"));
    scratch.ok(&["diff", "HEAD~1"]).says(&["2 added, 0 removed, 0 changed"]);
}

#[test]
fn a_listing_is_in_ascii_so_that_no_shell_spoils_it() {
    let scratch = village();
    scratch.write("assets/дом 🏠/door.png", picture(8));
    let listed = scratch.ok(&["list", "--json", "door"]);
    assert!(listed.stdout.is_ascii());
    assert_eq!(listed.json()[0]["source"], "assets/дом 🏠/door.png");
}

#[test]
fn a_submodule_is_seen_at_its_own_commit_of_that_time() {
    let scratch = village();
    if !commit(&scratch, "assets/town") {
        return;
    }
    let saved = snapshot(&scratch, ".").unwrap();
    commit(scratch.remove("assets/town/roof.png"), "assets/town");
    scratch.write("assets/town/door.png", picture(8));
    let found = assert_agrees_with(&saved, &scratch, ".", "HEAD");
    assert_eq!(
        [names(&found["added"]), names(&found["removed"])],
        [set("door:tex door$hq:tex"), set("roof:tex roof$hq:tex")]
    );
    scratch.remove_folder("assets/town");
    scratch.fails(&["diff"]).says(&["cannot see `assets/town` as it was", "submodule"]);
}

#[test]
fn mods_and_scenes_are_compared_too() {
    for (example, gone) in [("luavox", ".png"), ("decentraland", ".wav")] {
        let scratch = Scratch::example(example);
        let Some(saved) = snapshot(&scratch, ".") else { return };
        let listed = scratch.ok(&["list", "--json"]).json();
        let mut sources = listed.as_array().unwrap().iter().map(|asset| asset["source"].as_str().unwrap());
        scratch.remove(sources.find(|source| source.ends_with(gone)).unwrap());
        let found = assert_agrees_with(&saved, &scratch, ".", "HEAD");
        assert_ne!(found["unchanged"], listed.as_array().unwrap().len());
    }
}

#[test]
fn a_revision_that_is_not_there_or_does_not_load_is_named() {
    let scratch = Scratch::new();
    if !commit(scratch.write("note.txt", ""), "") {
        return;
    }
    for (name, content) in village().files("") {
        scratch.write(&name, content);
    }
    commit(scratch.write("assets/town/.folder.blk", "\nopen{"), "");
    scratch.write("assets/town/.folder.blk", "// A line\n// that was not there");
    let files = scratch.files("");
    let broken = scratch.fails(&["diff"]).says(&["does not load at `HEAD`", "assets/town/.folder.blk:2"]);
    assert!(broken.stdout.is_empty() && !broken.stderr.contains("that was not there"));
    scratch.fails(&["diff", "HEAD~1"]).says(&["its file was not there yet", "application.blk"]);
    scratch.fails(&["diff", "mian"]).says(&["no revision `mian`", "did you mean `main`?"]);
    scratch.fails(&["diff", "main...HEAD"]).says(&["name one revision"]);
    for text in ["--output=made", "main; touch made", "$(touch made)"] {
        scratch.fails(&["diff", "--", text]).says(&["git knows no revision"]);
    }
    assert!(scratch.files("") == files);
}

#[test]
fn outside_a_repository_the_other_way_is_offered() {
    let scratch = village();
    let mut command = scratch.command(&["diff"]);
    command.env("GIT_CEILING_DIRECTORIES", scratch.path("").parent().unwrap());
    crate::fixture::Run::of(&mut command).expect_code(1).says(&["git", "save `blkbuild list --json`"]);
}
