//! `--report`.

use serde_json::{Value, json};

use crate::fixture::{Scratch, noise, picture};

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
