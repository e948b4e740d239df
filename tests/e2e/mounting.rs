//! A mod on top of a game's packs.

use crate::fixture::{Scratch, application, picture};

const MOUNT: &str = "gameRes:t=base; ddsxPacks:t=base; prebuiltGameResFolder:t=\"base\"";
const ALL_CLASSES: &str = "ignorePrebuiltAssetTypes{}";

fn configure(scratch: &Scratch, settings: &str) {
    scratch.write("application.blk", application("", "").replacen("assets{", &format!("assets{{ {settings}\n"), 1));
}

/// A mod whose material uses the texture `a` of the example game's packs, which lie in `base/`.
fn a_mod(settings: &str) -> Scratch {
    let game = Scratch::example("game");
    game.write("assets/town/A.png", picture(1)).ok(&["export"]);
    let scratch = Scratch::project("");
    for (name, bytes) in game.files("build/pc") {
        scratch.write(&format!("base/{name}"), bytes);
    }
    configure(scratch.write("assets/paint.mat.blk", "textures{ tex0:t=\"A\"; }"), settings);
    scratch
}

#[test]
fn a_reference_into_a_mounted_pack_passes_every_check() {
    let scratch = a_mod(&format!("{MOUNT}; {ALL_CLASSES}"));
    assert_eq!(scratch.ok(&["check", "--deny-warnings"]).stderr, "");
    scratch.ok(&["dabuild", "application.blk", "-validate_pkg:strict"]);
    assert_eq!(Vec::from_iter(scratch.files("game/res").into_keys()), ["main.grp", "respacks.blk"]);
    let listed = scratch.ok(&["pack", "list", "--json", "game/res/main.grp"]).stdout;
    assert!(listed.contains("\"a\""), "{listed}");
    assert_eq!(scratch.ok(&["list", "--json"]).json().as_array().unwrap().len(), 1);
    scratch.ok(&["explain", "well:rendInst"]).says(&["rendInst well is mounted from base/res/town.grp"]);
    assert_eq!(scratch.ok(&["explain", "a", "--json"]).json()[0]["file"], "base/res/town.dxp.bin");

    scratch.remove("base/res/town.dxp.bin").fails(&["export"]).says(&["tex `A`, and there is no such asset"]);
}

#[test]
fn a_broken_reference_says_why_the_class_was_not_mounted() {
    for (settings, why) in [("", "add an empty"), ("ignorePrebuiltAssetTypes{ type:t=tex; }", "names tex")] {
        let scratch = a_mod(&format!("{MOUNT}; {settings}"));
        for command in ["check", "export"] {
            scratch.fails(&[command]).says(&["it is in base/res/town.dxp.bin, but", why]);
        }
    }
}

#[test]
fn a_mounted_asset_has_no_source_and_still_takes_its_name() {
    let scratch = a_mod(&format!("{MOUNT}; {ALL_CLASSES}"));
    scratch.write("assets/rope.fastPhys.blk", "skeleton:t=\"guard_skeleton\"").write("assets/well.mat.blk", "");
    scratch
        .fails(&["export"])
        .says(&["needs the source of the skeleton `guard_skeleton`", "a rendInst has the same name"]);
}

#[test]
fn a_missing_folder_or_a_damaged_pack_is_a_warning() {
    let scratch = a_mod(&format!("{MOUNT}; prebuiltGameResFolder:t=nowhere; {ALL_CLASSES}"));
    scratch.write("base/cut.grp", "GRP3").ok(&["export"]).says(&["there is no folder `nowhere`", "base/cut.grp"]);
}

#[test]
fn in_a_shared_folder_the_games_packs_stay_and_the_mods_own_are_not_mounted() {
    let scratch = a_mod(&format!("gameRes:t=base; ddsxPacks:t=base; prebuiltGameResFolder:t=game; {ALL_CLASSES}"));
    scratch.rename("base/res/town.dxp.bin", "game/res/town.dxp.bin");
    scratch.write("game/res/respacks.blk", "ddsxTexPacks{ pack:t=\"town.dxp.bin\"; }");
    scratch.write("assets/own.tex.blk", "name:t=\"own.png\"; convert:b=yes").write("assets/own.png", picture(2));
    scratch.write("assets/varnish.mat.blk", "textures{ tex0:t=\"own\"; }").ok(&["export"]);
    assert!(scratch.exists("game/res/town.dxp.bin") && scratch.text("game/res/respacks.blk").contains("town"));
    scratch.remove("assets/own.tex.blk").fails(&["export"]).says(&["tex `own`, and there is no such asset"]);
}
