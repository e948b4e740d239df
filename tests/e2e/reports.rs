//! `--report`.

use serde_json::{Value, json};

use crate::fixture::{CONVERT, Scratch, application, noise, picture, rule};

#[test]
fn the_json_report_has_reasons_times_and_growth() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    let before = scratch.read("game/res/two.dxp.bin").len();
    scratch.write("assets/two/c.png", noise(64, 1)).ok(&["export", "--report", "out/r.json"]);
    let report: Value = serde_json::from_slice(&scratch.read("out/r.json")).unwrap();
    let pack = &report["targets"][0]["packs"][1];
    assert_eq!([&pack["previous_size"], &pack["size"]], [before, scratch.read("game/res/two.dxp.bin").len()]);
    assert_eq!(pack["assets"][0]["reasons"], json!(["c.png changed"]));
    assert!(pack["assets"][0]["seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn the_page_is_written_after_a_failure_too_and_keeps_names_as_text() {
    let scratch = Scratch::two_packs();
    scratch.write(
        "assets/one/.folder.blk",
        "virtual_res_blk{ find:t=\"^a\"; name:t='<script>\"x'; className:t=\"tex\"; contents{ convert:b=yes; } }",
    );
    scratch.write("assets/two/c.png", &picture(1)[..40]).fails(&["export", "--report", "r.html"]);
    let page = String::from_utf8(scratch.read("r.html")).unwrap();
    assert!(page.contains("&#60;script&#62;&#34;x") && !page.contains("<script"));
    assert!(page.find("assets/two/c.png").unwrap() < page.find("class=\"map\"").unwrap());
    assert_eq!(page.matches("src=\"data:image/png").count(), 2);
    scratch.write("application.blk", "open{").fails(&["export", "--report", "r.html"]);
    assert!(String::from_utf8(scratch.read("r.html")).unwrap().contains("application.blk"));
}

#[test]
fn reports_hold_no_absolute_path() {
    let scratch = Scratch::new();
    let project = application("", "").replace("base:t=\"assets\"", "base:t=\"../art\"");
    scratch.write("game/application.blk", &project).write("art/.folder.blk", rule("png", "tex", CONVERT));
    scratch.write("art/wall.png", picture(1)).write("art/gone.tex.blk", "name:t=\"gone.png\"; convert:b=yes");
    let absolute = scratch.path("game").canonicalize().unwrap();
    let own_name = absolute.parent().unwrap().file_name().unwrap().to_str().unwrap();
    let assert_relative = |expected: &str| {
        let project = absolute.to_str().unwrap();
        let cache = absolute.join("unmounted/cache");
        let reports = ["--report", "r.json", "--report", "r.html"];
        scratch.fails(&[&["export", "--project", project, "--cache", cache.to_str().unwrap()], &reports[..]].concat());
        let sarif = scratch.run(&["check", "--project", project, "--format", "sarif"]).stdout;
        let [json, html] = ["r.json", "r.html"].map(|name| String::from_utf8(scratch.read(name)).unwrap());
        assert!(json.contains(expected) && html.contains(expected), "{json}");
        for report in [json, html, sarif] {
            assert!(!report.contains(own_name), "{report}");
        }
    };
    assert_relative("../art/gone.png");
    scratch.remove("art/gone.tex.blk").write("game/game", "a file in the destination's place");
    assert_relative("game/res");
    scratch.write("art/.folder.blk", "include \"keys.blk\"");
    assert_relative("../art/keys.blk");
    scratch.write("game/application.blk", "include \"../common.blk\"");
    assert_relative("../common.blk");
}

#[test]
fn a_report_replaces_only_an_earlier_report() {
    let scratch = Scratch::example("decentraland");
    scratch.write("page.html", "<!DOCTYPE html>\n<html></html>").write("folder.json/file", "");
    let before = scratch.files("");
    for name in ["scene.json", "page.html", "folder.json", "build/dcl/report.json"] {
        scratch.fails(&["export", "--report", "new.json", "--report", name]).says(&["the report cannot go here", name]);
    }
    assert!(scratch.files("") == before);
    scratch.write("reserved.json", "");
    for _ in 0..2 {
        assert_eq!(scratch.ok(&["export", "--report", "reserved.json", "--report", "new.html"]).stderr, "");
    }
}
