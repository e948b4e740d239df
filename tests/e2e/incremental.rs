//! What is rebuilt after a change, why, and that the result is that of a clean build.

use std::fs;

use crate::fixture::{CONVERT, Scratch, application, picture, png, rule};

const NOTHING: [&str; 0] = [];

fn built(scratch: &Scratch) -> Vec<String> {
    scratch.ok(&["export", "--json"]).with_status("built")
}

fn warm() -> Scratch {
    let scratch = Scratch::two_packs();
    assert_eq!(built(&scratch), ["a", "b", "c"]);
    scratch
}

#[test]
fn a_comment_a_touch_a_rename_or_a_moved_checkout_encodes_nothing() {
    let scratch = warm();
    scratch
        .write("assets/.folder.blk", format!("// note\n{}", rule("png", "tex", CONVERT)))
        .write("assets/one/a.png", picture(1));
    assert_eq!(scratch.ok(&["export", "--json"]).with_status("up_to_date"), ["a", "b", "c"]);
    fs::rename(scratch.path("assets/one/b.png"), scratch.path("assets/two/renamed.png")).unwrap();
    assert_eq!(built(&scratch), NOTHING);
    assert_eq!(scratch.copy().ok(&["export", "--json"]).with_status("up_to_date"), ["a", "c", "renamed"]);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let scratch = Scratch::project(&rule("tga", "tex", CONVERT));
    let tga = |shade: u8| [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 4, 0, 24, 0][..], &[shade; 48]].concat();
    let modified = std::time::SystemTime::now() - std::time::Duration::from_secs(3600);
    let save = |shade| {
        scratch.write("assets/a.tga", tga(shade));
        fs::File::options().write(true).open(scratch.path("assets/a.tga")).unwrap().set_modified(modified).unwrap();
    };
    save(1);
    // A file's stamp is remembered only once it is older than a tick of the clock.
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!(built(&scratch), ["a"]);
    save(200);
    scratch.ok(&["export"]).says(&["a.tga changed", "1 built"]);
}

#[test]
fn a_setting_rebuilds_exactly_the_assets_it_affects_and_says_where_it_is() {
    let scratch = warm();
    scratch.write(
        "assets/.folder.blk",
        rule("png", "tex", &format!("{CONVERT}; iOS{{ fmt:t=\"ASTC\"; }}\n\"tag:two\"{{\ninclude \"two.blk\"\n}}")),
    );
    scratch.write("assets/two.blk", "\ngamma:r=2.2");
    assert_eq!(built(&scratch), ["c"]);
    scratch.write("assets/two.blk", "\ngamma:r=1");
    scratch.ok(&["export", "--dry-run"]).says(&["build: gamma 2.2 -> 1, assets/two.blk:2", "1 to build"]);
    assert_eq!(built(&scratch), ["c"]);
    scratch.write("application.blk", application("", "collision{ unused:b=yes; }"));
    assert_eq!(built(&scratch), NOTHING);
    // Only this one is large enough to be packed.
    assert_eq!(built(scratch.write("assets/one/a.png", png(128, 128, |x, _| [x as u8; 4]))), ["a"]);
    scratch.write("application.blk", application("", "preferZSTD:b=yes"));
    scratch.ok(&["export"]).says(&["preferZSTD unset -> yes, application.blk:15", "1 built"]);
}

#[test]
fn going_back_to_an_earlier_state_comes_from_the_cache() {
    let scratch = warm();
    let before = scratch.files("game");
    scratch.write("assets/one/a.png", picture(50)).ok(&["export"]);
    assert_eq!(scratch.write("assets/one/a.png", picture(1)).ok(&["export", "--json"]).with_status("cached"), ["a"]);
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn a_plain_export_replaces_every_draft() {
    let scratch = warm();
    let before = scratch.files("game");
    assert_eq!(scratch.ok(&["export", "--json", "--draft"]).with_status("built"), ["a", "b", "c"]);
    scratch.ok(&["export", "--dry-run"]).says(&["draft yes -> no"]);
    assert_eq!(built(&scratch), NOTHING);
    assert_eq!(scratch.files("game"), before);
}

#[test]
fn damage_to_any_file_of_the_cache_or_the_output_is_repaired() {
    let scratch = warm();
    let (good, all) = (scratch.files("game"), scratch.files(""));
    for (name, bytes) in all
        .iter()
        .filter(|(name, bytes)| !name.starts_with("assets") && *name != "application.blk" && !bytes.is_empty())
    {
        let mut damaged = bytes.clone();
        damaged[bytes.len() - 2] ^= 0x10;
        scratch.write(name, damaged);
        if !name.starts_with("game") {
            fs::remove_dir_all(scratch.path("game")).unwrap();
        }
        scratch.ok(&["export"]);
        assert_eq!(scratch.files("game"), good, "{name}");
    }
}

#[test]
fn the_bytes_depend_on_neither_the_jobs_nor_the_folder() {
    let [one, eight] = ["1", "8"].map(|jobs| {
        let scratch = Scratch::example("game");
        scratch.ok(&["export", "--jobs", jobs, "--memory", if jobs == "1" { "1K" } else { "1G" }]);
        scratch.files("build/pc")
    });
    assert!(one.len() > 5 && one == eight);
}

const ARCHIVE: &str = "destGrpHdrCache{ gameRelatedPath:t=\".\"; PC:t=\"game/res/grp_hdr.vromfs.bin\"; }";

#[test]
fn output_that_a_changed_layout_leaves_behind_is_cleaned_unless_the_destination_moved() {
    let scratch = Scratch::two_packs();
    let glued = format!("{ARCHIVE} packages{{ DLC{{ gluePackage:t=\"_\"; }} }}");
    let layouts = [
        (glued.as_str(), "DLC"),
        (&glued, "dlc"),
        (ARCHIVE, "*"),
        ("addTexPrefix:t=\"Tex\"", "*"),
        ("addTexPrefix:t=\"tex\"", "*"),
    ];
    for (export, package) in layouts {
        scratch.write("application.blk", application(export, ""));
        scratch.write("assets/two/.folder.blk", format!("export{{ package:t=\"{package}\"; }}")).ok(&["export"]);
        let clean = scratch.sources_only();
        clean.ok(&["export"]);
        assert_eq!(Vec::from_iter(scratch.files("game").into_keys()), Vec::from_iter(clean.files("game").into_keys()));
        assert!(scratch.files("game") == clean.files("game"), "{export}");
    }
    let released = scratch.files("game");
    scratch.write("application.blk", application("destination{ PC:t=\"next\"; }", "")).ok(&["export"]);
    assert_eq!(scratch.files("game"), released);
}

#[test]
fn a_shader_description_counts_by_its_values_and_its_includes() {
    let scratch = Scratch::example("game");
    scratch.ok(&["export"]);
    let description = String::from_utf8(scratch.read("shaders/game.shaders.blk")).unwrap();
    scratch.write("shaders/all.blk", &description).write("shaders/game.shaders.blk", "// moved\ninclude \"all.blk\"");
    assert_eq!(built(&scratch), NOTHING);
    assert_eq!(
        built(scratch.write("shaders/all.blk", description.replace("float3 pos", "float4 pos"))),
        ["guard", "well", "birch"]
    );
}
