//! `diff` against a saved listing, which needs no git.

use serde_json::json;

use super::{names, set, village};
use crate::fixture::{Run, Scratch, picture};

/// The village, with its listing in `before.json`.
fn listed_village() -> Scratch {
    let scratch = village();
    scratch.write("before.json", scratch.ok(&["list", "--json"]).stdout);
    scratch
}

fn edit(scratch: &Scratch, name: &str, from: &str, to: &str) {
    assert!(scratch.text(name).contains(from));
    scratch.write(name, scratch.text(name).replace(from, to));
}

fn diff(scratch: &Scratch, options: &[&str]) -> Run {
    scratch.ok(&[&["diff", "before.json"], options].concat())
}

#[test]
fn a_setting_is_named_once_with_its_line() {
    let scratch = listed_village();
    assert_eq!(
        diff(&scratch, &["--exit-code"]).stdout,
        "Against before.json, for PC: 0 added, 0 removed, 0 changed, 8 unchanged\n"
    );
    edit(&scratch, "assets/.folder.blk", "DXT1", "BC7");
    let files = scratch.files("");
    diff(&scratch, &[])
        .says(&["3 textures: fmt DXT1 -> BC7, assets/.folder.blk:5\n  sign, roof, wall, with 3 texture parts\n"]);
    let change = json!([{"what": "setting", "key": "fmt", "old": "DXT1", "new": "BC7", "at": "assets/.folder.blk:5"}]);
    assert_eq!(diff(&scratch, &["--json"]).json()["changed"][0]["changes"], change);
    scratch.fails(&["diff", "before.json", "--exit-code"]);
    assert!(scratch.files("") == files);
}

#[test]
fn only_the_settings_that_count_on_the_target_are_compared() {
    let scratch = listed_village();
    edit(&scratch, "assets/.folder.blk", "fmt:t=\"DXT1\"", "fmt:t=\"DXT1\"; iOS{ fmt:t=\"ASTC\"; }");
    diff(&scratch, &["--exit-code"]);
    diff(&scratch, &["--platform", "iOS"]).says(&["fmt DXT1 -> ASTC"]);
    edit(&scratch, "assets/.folder.blk", "range:r=50", "range:i=50");
    diff(&scratch, &[]).says(&["2 rendInsts: lod/range r=50 -> i=50"]);
}

#[test]
fn folder_moves_say_what_leaves_the_game_and_what_changes_package() {
    let scratch = listed_village();
    scratch.rename("assets/town", "assets/dlc/town");
    for name in ["house", "barn"] {
        scratch.rename(&format!("assets/props/{name}.lod00.dag"), &format!("assets/cut/{name}.lod00.dag"));
    }
    insta::assert_snapshot!(diff(&scratch, &[]).stdout, @r"
    2 rendInsts: no longer exported, since its folder has exported:b=no, assets/cut/.folder.blk:1
      barn, house
    2 textures: package (root) -> dlc, assets/dlc/.folder.blk:1
      roof, wall, with 2 texture parts
    2 textures: moved assets/town/ -> assets/dlc/town/
      roof, wall, with 2 texture parts
    2 rendInsts: moved assets/props/ -> assets/cut/
      barn, house
    Against before.json, for PC: 0 added, 0 removed, 6 changed, 2 unchanged
    ");
}

#[test]
fn additions_removals_and_changes_of_class_are_told_apart() {
    let scratch = listed_village();
    scratch.remove("assets/signs/sign.png").write("assets/town/door.png", picture(9));
    scratch
        .write("assets/props/.folder.blk", "virtual_res_blk{ find:t=\"^(barn)\\.lod00\\.dag$\"; className:t=prefab; }");
    let found = diff(&scratch, &["--json"]).json();
    assert_eq!(names(&found["added"]), set("door:tex door$hq:tex"));
    assert_eq!(names(&found["removed"]), set("sign:tex sign$hq:tex"));
    assert_eq!(names(&found["changed"]), set("barn:prefab"));
    diff(&scratch, &[])
        .says(&["1 texture: removed from assets/signs/, since the source is gone", "class rendInst -> prefab"]);
    scratch.write("assets/town/.folder.blk", "export{ splitAt:i=0; }");
    diff(&scratch, &[])
        .says(&["2 texture parts: removed from assets/town/, since the texture no longer has such a part"]);
    scratch.write("assets/town/.folder.blk", "inherit_rules:b=no");
    diff(&scratch, &[]).says(&["2 textures: removed from assets/town/, since no rule takes the source now"]);
}

#[test]
fn markdown_keeps_names_as_text() {
    let scratch = listed_village();
    scratch.write("assets/odd/a.png", picture(4)).write("assets/odd/@all [x](y).png", picture(5));
    scratch.write("assets/odd/.folder.blk", "virtual_res_blk{ find:t=\"^a\"; name:t='<b>|`'; className:t=tex; }");
    diff(&scratch, &["--format", "markdown"]).says(&[
        "| `2 textures` | `added, from assets/odd/` |",
        "`@all [x](y)`",
        "<code>&#60;b&#62;&#124;&#96;</code>",
    ]);
}

#[test]
fn every_type_of_value_comes_back_from_a_listing_as_any_shell_saves_it() {
    let scratch = village();
    let values = "a:t=\"я\"; b:i=1; c:r=0.1; d:p2=1,2; e:p3=1,2,3e-9; f:p4=1,2,3,4; g:ip2=1,2; h:ip3=1,2,3; i:b=no; \
        j:c=1,2,3,4; k:m=[[1,0,0][0,1,0][0,0,1][4,5,6]]; l:i64=9000000000; m:ip4=1,2,3,4; n{} n{ o:i=1; }";
    scratch.write("assets/all.composit.blk", values);
    let listing = scratch.ok(&["list", "--json"]).stdout.replace('\n', "\r\n");
    let wide = format!("\u{FEFF}{listing}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [listing.clone().into_bytes(), format!("\u{FEFF}{listing}").into_bytes(), wide] {
        diff(scratch.write("before.json", saved), &["--exit-code"]);
    }
    edit(&scratch, "assets/all.composit.blk", "o:i=1", "o:i=2");
    diff(&scratch, &[]).says(&["1 composit: n[2]/o 1 -> 2, assets/all.composit.blk:1"]);
}

#[test]
fn a_damaged_listing_or_a_broken_project_gives_no_result() {
    let scratch = listed_village();
    let listing = scratch.text("before.json");
    let refused = |texts: &[&str]| assert_eq!(scratch.fails(&["diff", "before.json"]).says(texts).stdout, "");
    scratch.write("before.json", &listing[..listing.len() / 2]);
    refused(&["is cut short", "before.json"]);
    scratch.write("before.json", "{\"version\": 1}");
    refused(&["this is not the output of `blkbuild list --json`"]);
    scratch.write("before.json", &listing).write("assets/town/.folder.blk", "open{");
    refused(&["assets/town/.folder.blk"]);
}
