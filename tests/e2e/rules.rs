//! From files to assets, packs and packages, as `list` shows them.

use serde_json::{Value, json};

use crate::fixture::{Scratch, application, rule};

/// Each asset's name with one of its fields, in scan order.
fn listed(scratch: &Scratch, field: &str, options: &[&str]) -> Vec<(String, Value)> {
    let assets = scratch.ok(&[&["list", "--json"], options].concat()).json();
    assets
        .as_array()
        .unwrap()
        .iter()
        .map(|asset| (asset["name"].as_str().unwrap().into(), asset[field].clone()))
        .collect()
}

fn pairs<const N: usize>(pairs: [(&str, Value); N]) -> Vec<(String, Value)> {
    pairs.map(|(name, value)| (name.to_owned(), value)).to_vec()
}

#[test]
fn a_greedy_group_stops_where_dabuild_stops_it() {
    let scratch =
        Scratch::project(r#"virtual_res_blk{ find:t="^(.*)_(.*)\.tif$"; name:t="$1-$2"; className:t="tex"; }"#);
    scratch.write("assets/one_two_three.TIF", "");
    assert_eq!(listed(&scratch, "class", &[]), pairs([("one-two_three", json!("tex"))]));
}

#[test]
fn nearer_rules_come_first_and_may_let_the_search_go_on() {
    let scratch = Scratch::project(&rule("dag", "rendInst", ""));
    let goes_on = r#"virtual_res_blk{ find:t="^(.*)\.dag$"; exclude:t="^ghost"; name:t="$1_coll"; className:t="collision"; stopProcessing:b=no; }"#;
    scratch.write("assets/a/.folder.blk", goes_on).write("assets/a/box.dag", "").write("assets/a/ghost.dag", "");
    scratch.write("assets/b/.folder.blk", "inherit_rules:b=no").write("assets/b/lost.dag", "");
    let expected = [("box_coll", json!("collision")), ("box", json!("rendInst")), ("ghost", json!("rendInst"))];
    assert_eq!(listed(&scratch, "class", &[]), pairs(expected));
    assert_eq!(scratch.ok(&["list", "--unmatched"]).stdout, "assets/b/lost.dag\n");
}

#[test]
fn tags_count_only_below_the_base_folder() {
    let scratch =
        Scratch::project(&rule("png", "tex", r#"hqMip:i=0; "tag:ui"{ hqMip:i=1; } "tag:assets"{ hqMip:i=2; }"#));
    scratch.write("assets/a.png", "").write("assets/UI/deep/b.png", "");
    let props = |mip: i32| json!({"params": [["hqMip", "i", mip]], "blocks": []});
    assert_eq!(listed(&scratch, "props", &[]), pairs([("a", props(0)), ("b", props(1))]));
}

#[test]
fn pack_keywords_name_folders() {
    for (setting, pack) in [
        ("*name", "x_a"),
        ("*name_src", "x_b"),
        ("*path", "x_assets/a"),
        ("*path_src", "x_assets/a/b"),
        ("/Own", "own"),
        ("*parent", "main"),
    ] {
        let scratch = Scratch::project(&rule("png", "tex", ""));
        scratch.write(
            "assets/a/.folder.blk",
            format!(r#"export{{ ddsxTexPackPrefix:t="x_"; ddsxTexPack:t="{setting}"; }}"#),
        );
        scratch.write("assets/a/b/t.png", "");
        assert_eq!(listed(&scratch, "pack", &[]), pairs([("t", json!(format!("{pack}.dxp.bin")))]), "{setting}");
    }
}

#[test]
fn platform_switches_and_profiles_leave_assets_out() {
    let scratch = Scratch::project(&rule("png", "tex", "export_iOS:b=no"));
    scratch
        .write("application.blk", application(r#"profiles{ server{ reject_exp:t="tex"; } }"#, ""))
        .write("assets/t.png", "");
    for (options, exported) in [(&[][..], true), (&["--platform", "iOS"], false), (&["--profile", "server"], false)] {
        assert_eq!(listed(&scratch, "exported", options), pairs([("t", json!(exported))]));
    }
    scratch.fails(&["list", "--profile", "client"]).says(&["the profile `client` is not enabled"]);
}

#[test]
fn an_explicit_asset_wins_over_a_rule_from_any_folder() {
    let scratch = Scratch::project(&rule("png", "tex", ""));
    scratch.write("assets/t.png", "").write("assets/later/t.tex.blk", "convert:b=yes");
    assert_eq!(listed(&scratch, "source", &[]), pairs([("t", json!("assets/later/t.tex.blk"))]));
}

#[test]
fn every_error_of_a_scan_is_reported_and_nothing_is_written() {
    let scratch = Scratch::project(&rule("png", "tex", ""));
    scratch.write("assets/syntax/.folder.blk", "export{\n  ddsxTexPack:t=\"open\n}");
    scratch.write("assets/pattern/.folder.blk", r#"virtual_res_blk{ find:t="(a"; className:t="tex"; }"#);
    scratch
        .write("assets/cycle/.folder.blk", "include \"x.blk\"")
        .write("assets/cycle/x.blk", "include \".folder.blk\"");
    scratch.write("assets/one/same.png", "").write("assets/two/same.png", "");
    let before = scratch.files("");
    let places =
        ["assets/syntax/.folder.blk:2", "assets/pattern/.folder.blk:1", "assets/cycle/x.blk:1", "assets/two/same.png"];
    scratch.fails(&["export"]).says(&places);
    assert_eq!(scratch.files(""), before);
}

#[test]
fn the_last_layer_wins_and_overrides_win_over_all() {
    let scratch = Scratch::project(&rule("png", "tex", ""));
    let layers = "overrides:t=\"mine\"; base:t=\"assets\"; layer:t=\"mod1\"; layer:t=\"mod2\"";
    scratch.write("application.blk", application("", "").replace("base:t=\"assets\"", layers));
    scratch.write("assets/a.tex.blk", "").write("assets/b.png", "").write("assets/c.png", "");
    for (root, names) in [("mod1", "a b"), ("mod2", "A b"), ("mine", "b")] {
        scratch.write(&format!("{root}/.folder.blk"), rule("png", "tex", ""));
        for name in names.split(' ') {
            scratch.write(&format!("{root}/{name}.png"), "");
        }
    }
    let expected = [("c", json!("assets/c.png")), ("A", json!("mod2/A.png")), ("b", json!("mine/b.png"))];
    assert_eq!(listed(&scratch, "source", &[]), pairs(expected));
    let hidden = scratch.ok(&["explain", "--json", "b"]).json()[0]["assets"][0]["hides"].clone();
    assert_eq!(
        Vec::from_iter(hidden.as_array().unwrap().iter().map(|each| &each["source"])),
        ["mod2/b.png", "mod1/b.png", "assets/b.png"]
    );
    scratch.ok(&["explain", "mod1/a.png"]).says(&["a higher layer", "the one that stays is mod2/A.png"]);
}

#[test]
fn a_rule_can_search_the_path_below_the_base() {
    let scratch = Scratch::project(
        r#"virtual_res_blk{ find:t="^([^/]+)/(.*)\.png$"; findInPath:b=yes; name:t="$1_$2"; className:t="tex"; }"#,
    );
    scratch.write("assets/top.png", "").write("assets/town/wall.png", "");
    assert_eq!(listed(&scratch, "class", &[]), pairs([("town_wall", json!("tex"))]));
}
