//! A whole export: what is written, and what a failure leaves.

use serde_json::Value;

use crate::fixture::{CONVERT, Scratch, application, picture, rule};

#[test]
fn the_example_game_builds_for_each_of_its_targets() {
    let scratch = Scratch::example("game");
    for target in [&["--platform", "PC"][..], &["--platform", "iOS"], &["--profile", "server"]] {
        assert_eq!(scratch.ok(&[&["export"], target].concat()).stderr, "");
    }
    for pack in [
        "pc/res/town.dxp.bin",
        "pc/res/town-hq.dxp.bin",
        "pc/content/winter/res/snow.dxp.bin",
        "server/res/allres.dxp.bin",
    ] {
        scratch.ok(&["pack", "verify", &format!("build/{pack}")]);
    }
    scratch.ok(&["pack", "verify", "build/ios/res/grp_hdr.vromfs.bin"]);
    scratch.ok(&["check", "--deny-warnings", "--platform", "PC", "--platform", "iOS"]);
}

#[test]
fn a_bare_folder_builds_with_the_manuals_short_rules() {
    let scratch = Scratch::new();
    scratch
        .write("art/.folder.blk", "virtual_res_blk{ find:t=\"^(.*)\\.png$\"; swizzleARGB:t=\"RAG0\"; convert:b=yes; }");
    scratch.write("art/a.png", picture(1)).ok(&["export", "--project", "art"]).says(&[
        "warning",
        "\n        virtual_res_blk{\n",
        "className",
    ]);
    scratch.ok(&["pack", "list", "art/build/PC/art.dxp.bin"]).says(&["DXT5"]);
    assert_eq!(scratch.ok(&["export", "--project", "art", "--json"]).with_status("built"), [""; 0]);
}

#[test]
fn the_pack_list_names_each_pack_with_its_md5() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    let list = scratch.ok(&["blk", "json", "game/res/respacks.blk"]).json();
    let md5 = |pack: &str| Value::from(crate::fixture::md5(&scratch.read(&format!("game/res/{pack}"))));
    for (position, pack) in ["one.dxp.bin", "two.dxp.bin"].into_iter().enumerate() {
        assert_eq!(list["blocks"][1][1]["params"][position][2], pack);
        assert_eq!(list["blocks"][2][1]["params"][position][2], md5(pack));
    }
}

#[test]
fn a_failed_pack_keeps_its_old_file_and_entry_while_the_others_are_built() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    let before = scratch.files("game/res");
    scratch
        .write("assets/one/a.png", &picture(1)[..60])
        .write("assets/one/b.png", "text")
        .write("assets/two/c.png", picture(9));
    scratch.fails(&["export"]).says(&["assets/one/a.png", "assets/one/b.png", "the old file is kept"]);
    let after = scratch.files("game/res");
    assert_eq!(after["one.dxp.bin"], before["one.dxp.bin"]);
    assert_ne!(after["two.dxp.bin"], before["two.dxp.bin"]);
    assert!(String::from_utf8_lossy(&after["respacks.blk"]).contains(&crate::fixture::md5(&before["one.dxp.bin"])));
}

#[test]
fn a_class_with_no_exporter_fails_its_pack_by_name() {
    let scratch = Scratch::two_packs();
    scratch
        .write("assets/one/smoke.lshader.blk", "")
        .fails(&["export"])
        .says(&["lshader `smoke`", "does not build the class lshader"]);
    assert_eq!(Vec::from_iter(scratch.files("game/res").into_keys()), ["one.dxp.bin", "respacks.blk", "two.dxp.bin"]);
}

#[test]
fn only_a_full_build_deletes_and_only_what_the_old_list_names() {
    let scratch = Scratch::two_packs();
    scratch.write("game/res/stranger.grp", "x").write("precious.grp", "x").ok(&["export"]);
    let list = String::from_utf8(scratch.read("game/res/respacks.blk")).unwrap();
    scratch.write(
        "game/res/respacks.blk",
        list.replace("gameResPacks{}", "gameResPacks{ pack:t=\"../../precious.grp\"; }"),
    );
    scratch.remove("assets/two/c.png").ok(&["export", "--pack", "one"]);
    scratch.ok(&["export", "--dry-run"]).says(&["two.dxp.bin  would be deleted"]);
    assert!(scratch.exists("game/res/two.dxp.bin"));
    scratch.ok(&["export"]).says(&["deleted"]);
    assert_eq!(Vec::from_iter(scratch.files("game/res").into_keys()), ["one.dxp.bin", "respacks.blk", "stranger.grp"]);
    assert!(scratch.exists("precious.grp"));
}

#[test]
fn no_pack_or_package_name_leads_outside_the_destination() {
    for setting in ["ddsxTexPack:t=\"../../out\"", "package:t=\"../../out\""] {
        let scratch = Scratch::project(&rule("png", "tex", CONVERT));
        scratch.write("assets/a/.folder.blk", format!("export{{ {setting} }}")).write("assets/a/t.png", picture(1));
        let before = scratch.files("");
        scratch.fails(&["export"]).says(&["leads outside the output folder"]);
        assert_eq!(scratch.files(""), before);
    }
}

#[test]
fn separate_textures_are_a_folder_that_follows_its_assets() {
    let scratch = Scratch::two_packs();
    scratch.write("application.blk", application("buildTexSeparate:b=yes", "")).ok(&["export"]);
    assert!(scratch.read("game/res/one/a.ddsx").starts_with(b"DDSx"));
    scratch.remove("assets/one/a.png").remove("assets/two/c.png").ok(&["export"]);
    assert_eq!(Vec::from_iter(scratch.files("game/res").into_keys()), ["one/b.ddsx", "respacks.blk"]);
}

#[test]
fn bad_usage_exits_with_2_and_a_missing_destination_with_1() {
    let scratch = Scratch::two_packs();
    for arguments in
        [&["export", "--shard", "4/3"][..], &["export", "--jobs", "0"], &["export", "--report", "a.txt"], &["exprot"]]
    {
        scratch.run(arguments).expect_code(2);
    }
    scratch.fails(&["export", "--platform", "PS4"]).says(&["no destination for `PS4`"]);
    scratch.ok(&["export", "--platform", "pc"]).says(&["game/res/one.dxp.bin"]);
}

#[test]
fn a_misspelt_export_class_deletes_nothing() {
    let scratch = Scratch::two_packs();
    scratch.ok(&["export"]);
    let before = scratch.files("game");
    scratch
        .write("application.blk", application("types{ type:t=texx; }", ""))
        .fails(&["export"])
        .says(&["did you mean `tex`?"]);
    scratch.run(&["dabuild", "application.blk", "-maintenance:list"]).expect_code(13);
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn one_faulty_setting_is_not_repeated_for_every_asset() {
    let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes; fmt:t=\"DXT9\""));
    (0..9).for_each(|number| _ = scratch.write(&format!("assets/t{number}.png"), picture(number)));
    for command in ["check", "export"] {
        let run =
            scratch.fails(&[command]).says(&["tex `t0` and 8 more", "assets/.folder.blk:5", "`t4`: assets/t4.png"]);
        assert_eq!(run.stderr.matches("error: ").count(), 1);
        assert_eq!(scratch.fails(&[command, "--json"]).json()["diagnostics"].as_array().unwrap().len(), 9);
    }
}
