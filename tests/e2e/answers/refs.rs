//! `refs`, and the filters of `list`.

use std::collections::BTreeSet;

use super::{model, names, set, village};
use crate::fixture::{Scratch, picture};

fn listed(scratch: &Scratch, options: &[&str]) -> BTreeSet<String> {
    names(&scratch.ok(&[&["list", "--json"], options].concat()).json())
}

#[test]
fn users_are_found_directly_and_through_others() {
    let scratch = village();
    scratch.write("assets/street.composit.blk", "node{ name:t=\"house\"; node{ ent{ name:t=\"well:rendInst\"; } } }");
    let refs =
        |arguments: &[&str], key: &str| names(&scratch.ok(&[&["refs", "--json"], arguments].concat()).json()[key]);
    assert_eq!(refs(&["wall"], "used_by"), set("house:rendInst"));
    assert_eq!(refs(&["WALL:tex", "--all"], "used_by"), set("house:rendInst street:composit"));
    assert_eq!(refs(&["barn"], "uses"), set("roof:tex"));
    insta::assert_snapshot!(scratch.ok(&["refs", "street", "--all"]).stdout, @r"
    composit street  not exported
      uses 4 assets
        house    rendInst  props.grp        248 B
        well     rendInst  missing
        wall     tex       town.dxp.bin     264 B  through house
        wall$hq  tex       town-hq.dxp.bin  256 B  through wall
      is used by nothing
      takes 0 B in the game, and 768 B with all that it uses
    ");
}

#[test]
fn every_class_agrees_in_both_directions() {
    let scratch = Scratch::frozen("classes");
    let mut edges = [BTreeSet::new(), BTreeSet::new()];
    for asset in listed(&scratch, &[]) {
        let answer = scratch.ok(&["refs", &asset, "--json"]).json();
        let is_there = |used: &&serde_json::Value| used["status"] != "missing";
        let uses = answer["uses"].as_array().unwrap().iter().filter(is_there).cloned().collect();
        edges[0].extend(names(&uses).into_iter().map(|used| (asset.clone(), used)));
        edges[1].extend(names(&answer["used_by"]).into_iter().map(|user| (user, asset.clone())));
    }
    assert!(edges[0].len() > 10);
    assert_eq!(edges[0], edges[1]);
}

#[test]
fn memory_is_that_of_the_built_assets() {
    let scratch = village();
    let house = scratch.ok(&["refs", "house", "--json"]).json();
    // One row of DXT1 blocks in each level.
    let texture = 8 * (32 + 16 + 8 + 4 + 2 + 1 + 1 + 1);
    assert_eq!(house["memory"], house["own_memory"].as_u64().unwrap() + texture);
    let budget = "blkbuild{ budget{ class:t=\"*\"; maxMemory:t=\"0\"; } }";
    scratch.write("application.blk", scratch.text("application.blk") + budget);
    for built in scratch.fails(&["export", "--json"]).json()["targets"][0]["budgets"].as_array().unwrap() {
        assert_eq!(
            scratch.ok(&["refs", built["name"].as_str().unwrap(), "--json"]).json()["own_memory"],
            built["used"]
        );
    }
}

#[test]
fn unused_textures_are_listed_with_their_parts() {
    let scratch = village();
    assert_eq!(listed(&scratch, &["--unused"]), set("sign:tex sign$hq:tex"));
    let users: [(&str, Vec<u8>); 5] = [
        ("hut.prefab.blk", "name:t=\"hut.dag\"".into()),
        ("paint.proxymat.blk", "class:t=plain; tex0:t=\"art/sign.tif\"".into()),
        ("paper.mat.blk", "class_name:t=plain; textures{ tex0:t=sign; }".into()),
        (
            "decal.tex.blk",
            "name:t=\"town/wall.png\"; convert:b=yes; patchBaseImage:b=yes; baseImage:t=\"@sign\"".into(),
        ),
        ("cut/shed.lod00.dag", model("sign.png")),
    ];
    scratch.write("assets/hut.dag", model("sign.png"));
    for (file, content) in users {
        scratch.write(&format!("assets/{file}"), content);
        assert!(!listed(&scratch, &["--unused"]).contains("sign$hq:tex"), "{file}");
        scratch.remove(&format!("assets/{file}"));
    }
}

#[test]
fn an_impostor_uses_the_textures_that_the_game_finds_by_name() {
    let scratch = Scratch::example("game");
    let unused = listed(&scratch, &["--unused"]);
    assert!(unused.contains("ui_cursor:tex") && !unused.iter().any(|name| name.starts_with("birch")), "{unused:?}");
}

#[test]
fn a_model_that_cannot_be_read_leaves_nothing_called_unused() {
    let scratch = village();
    scratch.write("assets/props/house.lod00.dag", &model("wall.png")[..30]);
    assert_eq!(scratch.fails(&["list", "--unused"]).says(&["cannot tell what the rendInst `house` uses"]).stdout, "");
    scratch.fails(&["refs", "wall"]).says(&["house.lod00.dag"]);
    scratch.remove("assets/props/house.lod00.dag").write("assets/hut.rendInst.blk", "lod{ range:r=9; }");
    scratch.fails(&["list", "--unused"]).says(&["hut.lod00.dag"]);
}

#[test]
fn filters_narrow_each_other() {
    let scratch = village();
    scratch.write("assets/dlc/wall_snow.png", picture(5));
    assert_eq!(listed(&scratch, &["--class", "RENDINST"]), set("house:rendInst barn:rendInst"));
    assert_eq!(listed(&scratch, &["--pack", "town", "--pack", "signs.dxp.bin"]), set("wall:tex roof:tex sign:tex"));
    assert_eq!(listed(&scratch, &["ALL", "--package", "*"]), set("wall:tex wall$hq:tex"));
    assert_eq!(listed(&scratch, &["*_sno?", "--unused"]), set("wall_snow:tex"));
    assert_eq!(listed(&scratch, &["nothing"]), set(""));
    scratch.write("assets/town/plan.psd", "").write("assets/signs/plan.psd", "");
    assert_eq!(scratch.ok(&["list", "--unmatched", "town"]).stdout, "assets/town/plan.psd\n");
}

#[test]
fn a_name_that_is_unknown_or_ambiguous_gets_the_nearest() {
    let scratch = village();
    scratch.fails(&["refs", "huose"]).says(&["no asset `huose`", "did you mean `house:rendInst`?"]);
    scratch.fails(&["refs", "wall:rendInst"]).says(&["did you mean `wall:tex`?"]);
    scratch.fails(&["refs", "assets/town/wall.png"]).says(&["did you mean `wall:tex`?"]);
    scratch.fails(&["list", "--pack", "twon"]).says(&["did you mean `town`?"]);
    scratch.fails(&["list", "--class", "rendInts"]).says(&["did you mean `rendInst`?"]);
    scratch.fails(&["list", "--class", "nonsense"]).says(&["its classes are"]);
    scratch.fails(&["explain", "assets/twon"]).says(&["did you mean `assets/town`?"]);
    scratch.write("assets/house.png", picture(4)).fails(&["refs", "house"]).says(&["`house:tex` or `house:rendInst`"]);
}

#[test]
fn a_mod_has_references_and_a_scene_is_refused() {
    let scratch = Scratch::example("luavox");
    let nodestate = listed(&scratch, &["--class", "nodestate"]).pop_first().unwrap();
    let used = names(&scratch.ok(&["refs", &nodestate, "--all", "--json"]).json()["uses"]);
    assert!(used.iter().any(|name| name.ends_with(":texture")), "{used:?}");
    scratch.fails(&["list", "--class", "textur"]).says(&["did you mean `texture`?"]);
    scratch.fails(&["list", "--unused"]).says(&["its code names the files"]);
    Scratch::example("decentraland").fails(&["refs", "scene.json"]).says(&["its code names the files"]);
}
