//! `explain` and the dry run.

use serde_json::json;

use crate::fixture::{Scratch, picture, rule};

fn three_rules() -> Scratch {
    let excluding = "virtual_res_blk{\n find:t=\"^(.*)\\.png$\"\n exclude:t=\"_n\\.\"\n className:t=\"tex\"\n}\n";
    let scratch = Scratch::project(
        &[rule("tif", "tex", ""), excluding.into(), rule("png", "tex", "convert:b=yes"), rule("tga", "tex", "")]
            .concat(),
    );
    scratch
        .write("assets/town/.folder.blk", "export{ ddsxTexPack:t=\"*name\"; }")
        .write("assets/town/wall_n.png", picture(1));
    scratch
}

#[test]
fn every_rule_is_shown_in_order_with_its_place() {
    let explained = three_rules().ok(&["explain", "--json", "assets/town/wall_n.png"]).json();
    let rules: Vec<_> = explained[0]["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| json!([rule["at"], rule["outcome"], rule["cause"]]))
        .collect();
    let at = |line: u32| format!("assets/.folder.blk:{line}");
    let expected = [
        json!([at(1), "missed", null]),
        json!([at(8), "excluded", at(10)]),
        json!([at(13), "hit", null]),
        json!([at(20), "stopped", at(13)]),
    ];
    assert_eq!(rules, expected);
    let asset = &explained[0]["assets"][0];
    assert_eq!(asset["origins"], json!([{"property": "convert", "at": at(17)}]));
    assert_eq!(asset["output"], "game/res/town.dxp.bin");
}

#[test]
fn an_asset_or_a_file_yet_to_be_made_can_be_explained() {
    let scratch = three_rules();
    let before = scratch.files("");
    scratch.ok(&["explain", "WALL_N"]).says(&["assets/town/wall_n.png", "goes to game/res/town.dxp.bin"]);
    scratch.ok(&["explain", "assets/town/new/roof.tif"]).says(&["does not exist yet", "makes tex roof"]);
    scratch.ok(&["explain", "assets/notes.txt"]).says(&["No rule takes this file"]);
    scratch.fails(&["explain", "wall_m"]).says(&["did you mean `wall_n`?"]);
    assert_eq!(scratch.files(""), before);
}

#[test]
fn a_dry_run_names_packs_rules_and_reasons_and_writes_nothing() {
    let scratch = three_rules();
    let before = scratch.files("");
    scratch.ok(&["export", "--dry-run"]).says(&[
        "game/res/town.dxp.bin",
        "rule assets/.folder.blk:13",
        "wall_n",
        "build: new",
    ]);
    assert_eq!(scratch.files(""), before);
    assert!(!scratch.exists("game") && !scratch.exists("develop"));
}

#[test]
fn control_characters_in_names_do_not_reach_the_terminal() {
    let scratch =
        Scratch::project("virtual_res_blk{ find:t=\"^(.*)\\.png$\"; name:t=\"a\u{1b}[2Jb\"; className:t=\"tex\"; }");
    let run = scratch.write("assets/t.png", "").ok(&["list"]).says(&["a\\u{1b}[2Jb"]);
    assert!(!run.stdout.contains('\u{1b}'));
}
