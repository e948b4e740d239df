//! The warnings of `check`.

use crate::fixture::{CONVERT, Scratch, application, picture, rule};

/// Each finding as `ID FILE:LINE`, with the last folder and file of its path left whole.
fn findings(scratch: &Scratch) -> Vec<String> {
    let report = scratch.run(&["check", "--json"]).json();
    let shown = |found: &serde_json::Value| {
        assert!(found["help"].is_string(), "{found}");
        let line = found["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{} {}{line}", found["rule"].as_str().unwrap(), found["file"].as_str().unwrap())
    };
    report["diagnostics"].as_array().unwrap().iter().map(shown).collect()
}

/// A rule for converted textures, on one line.
fn line(find: &str, rest: &str) -> String {
    let rest = if rest.contains("contents{") { rest.to_owned() } else { format!("{rest} contents{{}}") };
    let rest = rest.replacen("contents{", "contents{ convert:b=yes; ", 1);
    format!("virtual_res_blk{{ find:t=\"{find}\"; className:t=tex; {rest} }}\n")
}

fn with_pictures(rules: &str, names: &[&str]) -> Scratch {
    let scratch = Scratch::project(rules);
    names.iter().for_each(|name| _ = scratch.write(&format!("assets/{name}"), picture(1)));
    scratch
}

const PNG: &str = r"^(.*)\.png$";

#[test]
fn a_rule_matches_nothing_or_is_shadowed() {
    let rules = [line(PNG, ""), line(r"^(.*_n)\.png$", ""), line(r"^(.*)\\.tif$", ""), line("(a)_n", "exclude:t=png;")];
    let scratch = with_pictures(&rules.concat(), &["a_n.png", "b.png"]);
    let expected = ["shadowed-rule", "unused-rule", "unused-rule"].into_iter().zip(2..);
    assert_eq!(
        findings(&scratch),
        Vec::from_iter(expected.map(|(id, line)| format!("{id} assets/.folder.blk:{line}")))
    );
    scratch.ok(&["check"]).says(&["assets/a_n.png is taken by: assets/.folder.blk:1", "no doubling", "2 unused-rule"]);
    scratch.fails(&["check", "--deny-warnings", "--allow", "unused-rule"]);
    scratch.ok(&["check", "--deny-warnings", "--allow", "unused-rule,shadowed-rule"]);
    assert_eq!(scratch.ok(&["list"]).stderr, "");
}

#[test]
fn a_rule_is_judged_by_the_files_in_its_reach() {
    let scratch = with_pictures(&line(PNG, ""), &["near/a.png"]);
    scratch.write("assets/near/.folder.blk", line(PNG, "")).write("assets/empty/.folder.blk", line("(x)", ""));
    assert_eq!(findings(&scratch), ["shadowed-rule assets/.folder.blk:1"]);
    scratch.write("assets/near/.folder.blk", line(PNG, "") + "inherit_rules:b=no").write("assets/notes.txt", "");
    assert_eq!(findings(&scratch), ["unused-rule assets/.folder.blk:1"]);
    // Files below a faulty rule file meet no rule, which proves nothing.
    scratch.write("assets/near/.folder.blk", "broken{");
    assert_eq!(findings(&scratch), ["syntax assets/near/.folder.blk:1"]);
}

#[test]
fn a_rule_in_a_shared_include_is_one_rule() {
    let scratch = with_pictures("", &["one/a_n.png", "two/b.png", "three/c.png"]);
    let shared = [line(r"^(.*_n)\.png$", ""), line(PNG, "contents{ gama:r=1; \"tag:two\"{} }"), line("(never)", "")];
    scratch.write("assets/.shared.blk", shared.concat());
    for folder in ["one", "two", "three"] {
        scratch.write(&format!("assets/{folder}/.folder.blk"), "include \"../.shared.blk\"");
    }
    assert_eq!(findings(&scratch), ["misspelt-key assets/.shared.blk:2", "unused-rule assets/.shared.blk:3"]);
}

#[test]
fn an_include_may_provide_for_what_the_project_lacks() {
    let scratch = with_pictures("include .library.blk", &["signs/a.png"]);
    let tags = "contents{ \"tag:cockpits\"{}\n\"tag:sings\"{} }";
    let rules = [line(PNG, tags), line(r"(.*)\.(DDS|tga)$", ""), line(r"(.*)\.pgn$", ""), line(r"(.*)_x\.png$", "")];
    let expected = ["unused-tag", "unused-rule", "unused-rule"].into_iter().zip([2, 4, 5]);
    let expected = Vec::from_iter(expected.map(|(id, line)| format!("{id} assets/.library.blk:{line}")));
    assert_eq!(findings(scratch.write("assets/.library.blk", rules.concat())), expected);
}

#[test]
fn a_tag_names_no_folder_in_reach() {
    let tags = "contents{\n\"tag:sings\"{}\n\"tag:Town/signs\"{}\n\"tag:assets\"{}\n\"tag:later\"{} }";
    let scratch = with_pictures(&line(PNG, tags), &["town/signs/a.png"]);
    scratch.write("assets/later/notes.txt", "");
    assert_eq!(findings(&scratch), ["unused-tag assets/.folder.blk:2", "unused-tag assets/.folder.blk:4"]);
    scratch.ok(&["check"]).says(&["write `\"tag:signs\"`"]);
}

#[test]
fn groups_that_differ_count_only_where_they_show() {
    let scratch = with_pictures(&line(r"^(.*)_(.*)\.png$", ""), &["a_b.png"]);
    assert!(findings(&scratch).is_empty());
    scratch.write("assets/one_two_three.png", picture(1));
    assert_eq!(findings(&scratch), ["pattern-groups assets/.folder.blk:1"]);
    scratch.ok(&["check"]).says(&["`$1` is `one`, where a usual regex engine gives `one_two`"]);
    for quiet in [line(r"^(.*)_(.*)\.png$", "name:t=\"$1_$2\";"), line(r"^(.*?)_(.*)\.png$", "")] {
        assert!(findings(scratch.write("assets/.folder.blk", quiet)).is_empty());
    }
}

#[test]
fn sources_that_nothing_uses_are_reported_by_folder() {
    let rules = line(PNG, "exclude:t=_wip;") + &rule("lod00\\.dag", "prefab", "");
    let quiet = [
        "a.png",
        "a.jpg",
        "work.psd",
        "b_wip.png",
        "Named.tga",
        "m.lod00.dag",
        "m.lod01.dag",
        "notes.txt",
        "off/x.tga",
    ];
    let scratch = with_pictures(&rules, &quiet);
    scratch
        .write("assets/sub/t.tex.blk", "name:t=\"..\\named.TGA\"; convert:b=yes")
        .write("assets/off/.folder.blk", "exported:b=no");
    assert!(findings(&scratch).is_empty());
    scratch.write("assets/x.tga", "").write("assets/y.TGA", "").write("assets/n.lod01.dag", "");
    assert_eq!(findings(&scratch), ["unmatched-source assets/n.lod01.dag", "unmatched-source assets/x.tga"]);
    scratch.ok(&["check"]).says(&["no rule takes `x.tga`, `y.TGA`"]);
}

#[test]
fn keys_are_checked_for_spelling_place_and_type() {
    let in_rule = |text: &str| line(PNG, text);
    let in_contents = |text: &str| in_rule(&format!("contents{{ {text} }}"));
    let beside_rule = |text: &str| format!("{text} {}", in_rule(""));
    let cases = [
        (beside_rule("scan_asset:b=yes;"), "misspelt-key", "`scan_assets:b`"),
        (beside_rule("export:b=no;"), "misspelt-key", "`exported:b`"),
        (beside_rule("Export{}"), "misspelt-key", "`export{}`"),
        (beside_rule("virtual_res_blck{}"), "misspelt-key", "`virtual_res_blk{}`"),
        (beside_rule("export{ ddsTexPack:t=a; }"), "misspelt-key", "`ddsxTexPack:t`"),
        (beside_rule("ddsxTexPack:t=a;"), "misplaced-key", "in `export{}`"),
        (beside_rule("export{ exported:b=no; }"), "misplaced-key", "top level"),
        (beside_rule("exported:t=no;"), "wrong-type", "`exported:b=no`"),
        (in_rule("exlude:t=x;"), "misspelt-key", "`exclude:t`"),
        (in_rule("convert:b=yes;"), "misplaced-key", "in `contents{}`"),
        (in_rule("\"tag:x\"{}"), "misplaced-key", "in `contents{}`"),
        (in_rule("stopProcessing:i=0;"), "wrong-type", "`stopProcessing:b=no`"),
        (in_contents("stopProcessing:b=no;"), "misplaced-key", "beside `find`"),
        (in_contents("gamma:i=1;"), "wrong-type", "`gamma:r=1`"),
        (in_contents("\"tag:sub\"{ hqMip:r=2; }"), "wrong-type", "`hqMip:i=2`"),
        (in_contents("alphaCoverageThreshMip2:i=1;"), "misspelt-key", "`alphaCoverageThresMip2:i`"),
        (in_contents("ios{}"), "misspelt-key", "`iOS{}`"),
        (in_contents("PC~server{ convert:b=yes; }"), "misplaced-key", "directly in `contents{}`"),
        (in_contents("iOS{ export:b=no; }"), "misplaced-key", "directly in `contents{}`"),
        (in_contents("mipFadeColor:p4=1,1,1,1;"), "misplaced-key", "in `mipFade{}`"),
    ];
    let scratch = with_pictures("", &["a.png", "sub/b.png"]);
    for (rules, id, fix) in cases {
        assert_eq!(
            findings(scratch.write("assets/.folder.blk", &rules)),
            [format!("{id} assets/.folder.blk:1")],
            "{rules}"
        );
        scratch.ok(&["check"]).says(&[fix]);
    }
    let editors = in_contents("clip_in_game:b=yes; tm:i=1; hqMip:i64=1; export_PC~server:b=no; PS4{ x:i=1; } land{}");
    assert!(findings(scratch.write("assets/.folder.blk", editors)).is_empty());
}

#[test]
fn keys_are_checked_in_every_kind_of_file() {
    let scratch = with_pictures(&rule("png", "tex", CONVERT), &["a.png"]);
    scratch.write("application.blk", application("preferZSTD:b=yes; packList:t=x", "tex{ defMaxTexSz:r=1; }"));
    scratch
        .write("assets/.tex-hq-split.blk", "splitAtSize:r=64")
        .write("assets/.tex-tq-split.blk", "maxTexDataSiz:i=0");
    scratch
        .write("assets/b.tex.blk", "name:t=a.png; convert:b=yes\nmipfilter:t=filterBox")
        .write("assets/m.mat.blk", "power:i=3");
    scratch.write("assets/c.composit.blk", "export:t=anything");
    let expected = [
        "misplaced-key application.blk:6",
        "misspelt-key application.blk:6",
        "wrong-type application.blk:15",
        "wrong-type assets/.tex-hq-split.blk:1",
        "misspelt-key assets/.tex-tq-split.blk:1",
        "misspelt-key assets/b.tex.blk:2",
        "wrong-type assets/m.mat.blk:1",
    ];
    assert_eq!(findings(&scratch), expected);
}

#[test]
fn an_unexported_folder_has_exported_ones_below_it() {
    let scratch = with_pictures(&line(PNG, ""), &["wip/a.png", "wip/one/b.png", "wip/one/deep/c.png"]);
    assert_eq!(
        findings(scratch.write("assets/wip/.folder.blk", "\nexported:b=no")),
        ["exported-subfolder assets/wip/.folder.blk:2"]
    );
    assert!(findings(scratch.write("assets/wip/one/.folder.blk", "exported:b=yes")).is_empty());
}

#[test]
fn names_differ_only_in_case() {
    let scratch = with_pictures(&line(PNG, ""), &["one/Wall.png", "two/b.png"]);
    scratch.write("assets/two/wall.composit.blk", "");
    assert_eq!(findings(&scratch), ["case-clash assets/two/wall.composit.blk"]);
    scratch.remove("assets/two/wall.composit.blk");
    scratch.write("application.blk", application("destGrpHdrCache{ gameRelatedPath:t=.; PC:t=game/hdr.bin; }", ""));
    scratch.write("assets/one/.folder.blk", "export{ package:t=DLC; }");
    scratch.write("assets/two/.folder.blk", "export{ package:t=dlc; ddsxTexPack:t=two; }");
    assert_eq!(findings(&scratch), ["shared-file application.blk:8", "case-clash assets/two/.folder.blk:1"]);
    scratch.remove("assets/two/.folder.blk").write("assets/Заметки.txt", "");
    if !scratch.exists("assets/заметки.txt") {
        assert_eq!(findings(scratch.write("assets/заметки.txt", "")), ["case-clash assets/заметки.txt"]);
    }
}

#[test]
fn sarif_has_encoded_paths_from_the_repository_root() {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "").write("game/application.blk", application("", ""));
    scratch
        .write("game/assets/a б#/.folder.blk", "\n  Export{}")
        .write("game/assets/m.mat.blk", "textures{ tex0:t=gone; }");
    let log = scratch.run(&["check", "--project", "game", "--format", "sarif"]).json();
    let run = &log["runs"][0];
    let results = run["results"].as_array().unwrap();
    assert_eq!((&log["version"], results.len()), (&"2.1.0".into(), 2));
    for result in results {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    assert!(results.iter().any(|result| result["ruleId"] == "broken-reference"));
    let result = results.iter().find(|result| result["ruleId"] == "misspelt-key").unwrap();
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "game/assets/a%20%D0%B1%23/.folder.blk");
    assert_eq!(place["region"], serde_json::json!({"startLine": 2, "startColumn": 3}));
    assert_eq!(result["message"]["text"], "`Export{{}}` has no effect\nhelp: write `export{{}}`");
}

#[cfg(unix)]
#[test]
fn sarif_has_what_github_requires() {
    let scratch = Scratch::project("");
    scratch.remove("assets/.folder.blk").write("rules/common.blk", "Export{}").write("assets/stray.tif", "");
    std::os::unix::fs::symlink("../rules/common.blk", scratch.path("assets/.folder.blk")).unwrap();
    let log = scratch.ok(&["check", "--format", "sarif"]).json();
    for rule in log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string(), "{rule}");
    }
    let results = log["runs"][0]["results"].as_array().unwrap();
    let places: Vec<_> = results.iter().map(|result| &result["locations"][0]["physicalLocation"]).collect();
    let uris: Vec<_> = places.iter().map(|place| &place["artifactLocation"]["uri"]).collect();
    assert_eq!(uris, ["rules/common.blk", "assets/stray.tif"]);
    assert!(places.iter().all(|place| place["region"]["startLine"] == 1));
}

#[test]
fn the_manual_lists_every_id() {
    let log = Scratch::project("").ok(&["check", "--format", "sarif"]).json();
    for rule in log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap() {
        let id = rule["id"].as_str().unwrap();
        assert!(include_str!("../../docs/check.md").contains(&format!("| `{id}` |")), "{id}");
    }
}

#[test]
fn the_examples_get_no_warning() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap().flatten() {
        if entry.path().is_dir() {
            Scratch::example(entry.file_name().to_str().unwrap()).ok(&["check", "--deny-warnings"]);
        }
    }
}
