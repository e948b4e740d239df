//! A message names the cause, and each cause is shown once.

use super::{assert_refused, diagnostics, starter, texture_with};
use crate::fixture::{Scratch, files_below, picture, rule};

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:5e5e\nsize 70211\n";

#[test]
fn a_pointer_of_git_lfs_is_named_in_any_file() {
    for file in ["assets/sample/roof_d.png", "assets/sample/well.lod01.dag", "assets/.folder.blk"] {
        assert_refused(starter().write(file, LFS_POINTER), &format!("lfs-pointer {file}"), "git lfs pull");
    }
    Scratch::new().write("a.grp", LFS_POINTER).fails(&["pack", "list", "a.grp"]).says(&["Git LFS"]);
}

#[test]
fn the_usual_causes_of_bad_syntax_are_named() {
    for (text, line, words) in [
        ("a:i=1\n<<<<<<< HEAD\nb:i=1\n=======\nb:i=2\n>>>>>>> other\n", 2, "merge conflict"),
        ("{\n  \"exported\": false\n}", 1, "holds JSON"),
        ("gamma:r=2\u{A0}", 1, "no-break space"),
        ("\n\u{A0}gamma:r=2", 2, "no-break space"),
        ("bias:r=\u{2212}1", 1, "typographic dash"),
        ("name:t=\"wall\u{201D}", 1, "typographic quote"),
        ("# a comment", 1, "`//`"),
        ("```blk\na:i=1\n```", 1, "Markdown"),
        ("\x1B[32ma:i=1", 1, "colour code"),
    ] {
        assert_refused(&Scratch::project(text), &format!("syntax assets/.folder.blk:{line}"), words);
    }
    for (text, words) in [
        ("{\"version\": 1,5}", "decimal comma"),
        ("{\n<<<<<<< HEAD\n}", "merge conflict"),
        ("{\u{201C}version\u{201D}: 1}", "typographic quote"),
        ("```json\n{}\n```", "Markdown"),
        ("{\"version\": NaN}", "no NaN"),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.composite", text).fails(&["scene", "compile", "a.composite", "-o", "a.crdt"]).says(&[words]);
    }
}

#[cfg(not(target_os = "macos"))]
#[test]
fn a_decomposed_accent_is_named() {
    let scratch = Scratch::project("");
    scratch
        .write("assets/cafe\u{301}.png", picture(1))
        .write("assets/a.tex.blk", "convert:b=yes\nname:t=\"caf\u{E9}.png\"");
    assert_refused(&scratch, "missing-file assets/a.tex.blk:2", "decomposed");
}

#[test]
fn one_deleted_texture_is_one_message() {
    let scratch = starter();
    for number in 0..8 {
        scratch.write(&format!("assets/sample/w{number}.lod00.dag"), scratch.read("assets/sample/well.lod00.dag"));
        scratch.write(&format!("assets/sample/w{number}.lod01.dag"), scratch.read("assets/sample/well.lod01.dag"));
    }
    scratch.remove("assets/sample/roof_d.png").write("assets/odd.tex.blk", "name:t=absent.png");
    for command in ["check", "export"] {
        let run = scratch.fails(&[command]).says(&["`w0` and 8 more", "also rendInst `w4`", "absent.png"]);
        assert_eq!(run.stderr.matches("error: ").count(), 2, "{}", run.stderr);
        let all = diagnostics(&scratch, command);
        assert!(all.iter().filter(|found| found["rule"] == "broken-reference").count() >= 9);
    }
}

#[test]
fn a_rebuild_is_not_put_down_to_a_file_that_never_had_the_key() {
    let scratch = texture_with("");
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64").ok(&["export"]);
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64; excludeSplit{ tex:t=wall }");
    assert_eq!(scratch.ok(&["export", "--json"]).assets()[0]["reasons"][0], "splitAt 64 -> unset");
}

#[test]
fn the_gallery_counts_a_texture_with_its_high_part() {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes"));
    scratch
        .write("assets/button.png", crate::fixture::noise(64, 1))
        .write("assets/hill.png", crate::fixture::noise(128, 2));
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64").ok(&["export", "--report", "report.html"]);
    assert!(scratch.text("report.html").split("<figcaption>").nth(1).unwrap().starts_with("hill"));
}

/// An installed program has no manual beside it.
#[test]
fn no_message_points_at_the_docs() {
    for (file, bytes) in files_below(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref()) {
        let text = String::from_utf8_lossy(&bytes);
        let is_comment = |line: &str| file.ends_with(".rs") && line.trim_start().starts_with("//");
        assert_eq!(text.lines().find(|line| line.contains("docs/") && !is_comment(line)), None, "{file}");
    }
}
