//! What is well defined, but has no effect, is a warning.

use super::{diagnostics, places, starter, texture_with};
use crate::fixture::{Scratch, application, rule};

fn findings(scratch: &Scratch) -> Vec<String> {
    scratch.ok(&["check"]);
    places(&diagnostics(scratch, "check"))
}

#[test]
fn a_key_that_is_given_again_is_pointed_at() {
    assert_eq!(findings(&texture_with("fmt:t=DXT1\nfmt:t=BC7")), ["repeated-key assets/.folder.blk:6"]);
    assert_eq!(findings(&texture_with("PC{}\nPC{ hqMip:i=1 }")), ["repeated-key assets/.folder.blk:6"]);
    assert!(findings(&texture_with("fmt:t=DXT1\nfmt:t=DXT1")).is_empty());

    let defaults_last = texture_with("fmt:t=DXT1\ninclude .defaults.blk");
    assert!(findings(defaults_last.write("assets/.defaults.blk", "fmt:t=BC7")).is_empty());
    let defaults_first = texture_with("include .defaults.blk\nfmt:t=DXT1");
    assert_eq!(
        findings(defaults_first.write("assets/.defaults.blk", "fmt:t=BC7")),
        ["repeated-key assets/.folder.blk:6"]
    );
}

#[test]
fn a_key_that_nothing_reads_is_pointed_at() {
    let scratch = texture_with("");
    scratch.write("application.blk", application("", "tex{ preferZSTD:b=yes }\na2d{ preferZSTD:b=yes }"));
    scratch.write("assets/.tex-hq-split.blk", "threshold:i=64");
    assert_eq!(findings(&scratch), ["misplaced-key application.blk:15", "idle-key assets/.tex-hq-split.blk:1"]);
    scratch.ok(&["check", "--deny-warnings", "--allow", "other,misplaced-key"]);
}

#[test]
fn a_misnamed_file_of_rules_is_named() {
    for name in [".folder.blk.txt", "folder.blk", "_folder.blk", ".Folder.blk.blk", "tex-hq-split.blk"] {
        let scratch = texture_with("");
        scratch.write(&format!("assets/icons/{name}"), "");
        for command in ["check", "export"] {
            let found = places(&diagnostics(&scratch, command));
            assert!(found.contains(&format!("misnamed-file assets/icons/{name}")), "{found:?}");
        }
    }
    assert!(findings(texture_with("").write("assets/.folder.blk.txt", "")).is_empty());
    assert_eq!(findings(Scratch::new().write("application.blk.txt", "")), ["misnamed-file application.blk.txt"]);
}

#[test]
fn a_lod_past_the_last_block_is_named_and_explain_names_the_reader_of_the_others() {
    let scratch = starter();
    let models = rule(r"lod00\.dag", "rendInst", "lod{ range:r=40; } lod{ range:r=300; }");
    scratch.write("assets/.folder.blk", rule("(png|tif)", "tex", "convert:b=yes") + &models);
    scratch.write("assets/sample/well.lod02.dag", scratch.read("assets/sample/well.lod01.dag"));
    assert_eq!(findings(&scratch), ["unmatched-source assets/sample/well.lod02.dag"]);
    scratch.ok(&["explain", "assets/sample/well.lod01.dag"]).says(&["read by the rendInst well"]);
    let unread = scratch.ok(&["explain", "--json", "assets/sample/well.lod02.dag"]).json();
    assert_eq!(unread[0]["read_by"], serde_json::json!([]));
}

#[test]
fn a_composit_names_a_missing_asset() {
    let scratch = texture_with("");
    let nodes =
        "node{ name:t=\"wall:tex\"; ent{ name:t=\"\" } ent{ name:t=wall } }\nnode{ node{ name:t=\"tent:rendInst\" } }";
    assert_eq!(
        findings(scratch.write("assets/camp.composit.blk", nodes)),
        ["broken-reference assets/camp.composit.blk:2"]
    );
}
