//! What becomes of a scene's materials.

use serde_json::json;

use super::reader::{Material, floats, word};
use super::{ONE_LOD, Project};
use crate::fixture::{picture, rule};

fn material(project: &Project) -> Material {
    project.export().parts()[0].material.clone()
}

fn textures(project: &Project) -> Vec<String> {
    material(project).textures.iter().map(|(slot, name)| format!("{slot}={name}")).collect()
}

fn with_proxymat(settings: &str) -> Project {
    Project::prop(&format!("{ONE_LOD}\n{settings}"), "mats/roof:proxymat", "").with_file(
        "assets/roof.proxymat.blk",
        "class:t=plain\ntex0:t=\"$(ASSET_NAME)_d.tif\"\ndiff:ip3=255,0,51\ntwosided:b=yes",
    )
}

#[test]
fn the_script_sets_variables_and_unused_slots_are_dropped() {
    let project = Project::prop(ONE_LOD, "plain", "ATEST = 0x10\r\nunknown=3");
    let model = project.export();
    let (stage, Material { values, .. }) = (model.parts()[0].stage, &model.parts()[0].material);
    assert_eq!((stage, word(&values[0], 0), floats(&values[1], 0)), (1, 16, [0.5]));
    assert_eq!(textures(&project), ["0=wood_d*"]);
}

#[test]
fn texture_names_take_affixes_numbers_and_rules() {
    let project = |settings: &str| {
        let project = Project::prop(&format!("{ONE_LOD}\n{settings}"), "plain", "");
        project.with_file("assets/snow_wood_d_hi.png", picture(2)).with_file("assets/wood_n.png", picture(3))
    };
    assert_eq!(textures(&project("texref_prefix:t=snow_\ntexref_suffix:t=_hi")), ["0=snow_wood_d_hi*"]);
    assert_eq!(textures(&project("textures{ tex:t=\"other*\"; tex:t=\"wood_d*\"; }")), ["0=#1"]);
    let rule = r#"processMat{ "^PL"{ fromTexSlot:i=0; toTexSlot:i=2; texRE:t="^(.*)_d"; repl:t="$1_n"; } }"#;
    assert_eq!(textures(&project(rule)), ["0=wood_d*", "2=wood_n*"]);
}

#[test]
fn overrides_and_proxymats_replace_a_material() {
    let overridden = Project::prop(
        "lod{ materialOverrides{ any{ name:t=skin; class:t=plain; tex2:t=\"a/Unchecked.tga\"; } } }",
        "moving",
        "",
    );
    assert_eq!(
        (material(&overridden).shader.as_str(), textures(&overridden)),
        ("plain", vec!["2=Unchecked*".to_owned()])
    );

    let proxied = with_proxymat("allowProxyMat:b=yes").with_file("assets/thing_d.png", picture(2));
    let Material { diffuse, flags, .. } = material(&proxied);
    assert_eq!((diffuse, flags, textures(&proxied)), ([1.0, 0.0, 0.2, 1.0], 4, vec!["0=thing_d*".to_owned()]));
    let edited = proxied.with_file("assets/roof.proxymat.blk", "class:t=moving");
    assert_eq!(material(&edited).shader, "moving");
    with_proxymat("").fails_saying(&["allowProxyMat"]);
}

#[test]
fn shaders_are_renamed_dropped_and_forbidden() {
    let remapped = |rules: &str| Project::prop(ONE_LOD, "old", "").with_class(&format!("remapShaders{{ {rules} }}"));
    assert_eq!(material(&remapped("old:t=plain; denyShaders{ regExp:t=old; }")).shader, "plain");
    assert!(remapped("old:t=\"\"; allowShaders{ regExp:t=plain; }").export().parts().is_empty());
    remapped("old:t=plain; allowShaders{ regExp:t=\"^PL\"; }").fails_saying(&[
        "thing.lod00.dag",
        "`plain`",
        "allowShaders",
    ]);
}

#[test]
fn a_face_without_a_known_shader_is_an_error_unless_it_is_left_out() {
    for (shader, text) in [("plian", "did you mean `plain`"), ("", "names no shader")] {
        let project = Project::prop(ONE_LOD, shader, "");
        project.is_refused(&["thing", "material `skin`", text, "remapShaders"]);
        let left_out = project.with_class(&format!("remapShaders{{ \"{shader}\":t=\"\"; }}"));
        assert!(left_out.export().parts().is_empty());
    }
    let undrawn = Project::new("rendInst", ONE_LOD, super::scene("plian", "", [super::triangle("face").hidden()]));
    undrawn.scratch.ok(&["check"]);
    undrawn.export();
}

#[test]
fn a_texture_of_the_wrong_type_is_reported() {
    let project = |settings: &str| {
        let rules = rule("png", "tex", "convert:b=yes; texType:t=cube; export:b=no");
        Project::prop(&format!("{ONE_LOD}\n{settings}"), "plain", "").with_file("assets/.folder.blk", rules)
    };
    let text = "slot 0 takes a tex2D texture, but `wood_d` is cube";
    project("").export_saying(&["warning", text]);
    project("allowProxyMat:b=yes").fails_saying(&[text]);
}

#[test]
fn materials_can_move_to_the_description_file() {
    let project = Project::prop(ONE_LOD, "plain", "gloss=0.25\nreal_two_sided=on")
        .with_class("descListOutPath:t=riDesc; separateModelMatToDescBin:b=yes;");
    let model = project.export();
    assert_eq!((model.parts()[0].material.shader.as_str(), model.lods[0].texture_scale), ("", 0.0));
    let described = project.scratch.ok(&["blk", "json", "game/res/riDesc.bin"]).json();
    let block = |name: &str, params, blocks| json!([name, { "params": params, "blocks": blocks }]);
    let summary = json!([
        ["lods", "i", 1],
        ["faces", "i", 2],
        ["bbox0", "p3", [0.0, 0.0, 0.0]],
        ["bbox1", "p3", [2.0, 2.0, 0.0]],
        ["bsph", "p4", [1.0, 1.0, 0.0, 2_f32.sqrt().to_string().parse::<f64>().unwrap()]]
    ]);
    let material = json!([
        ["cls", "t", "plain"],
        ["par", "t", "gloss=0.25\nreal_two_sided=1"],
        ["spec", "p4", [0.0, 0.0, 0.0, 1.0]],
        ["t0", "i", 0]
    ]);
    let blocks = json!([
        block("tex", json!([["tex", "t", "wood_d*"]]), json!([])),
        block("mat", json!([]), json!([block("mat", material, json!([]))])),
        block("texScale_data", json!([["texScale0", "r", 1.0]]), json!([]))
    ]);
    assert_eq!(described["blocks"], json!([block("thing", summary, blocks)]));
}

#[test]
fn check_finds_broken_references_without_building() {
    let no_texture = Project::prop(&format!("{ONE_LOD} lod{{}}\ntexref_prefix:t=snow_"), "plain", "");
    no_texture.scratch.fails(&["check"]).says(&["thing.lod01.dag", "tex `snow_Wood_D`"]);
    with_proxymat("allowProxyMat:b=yes").scratch.fails(&["check"]).says(&["tex `thing_d`"]);

    let no_proxymat = Project::prop(&format!("{ONE_LOD}\nallowProxyMat:b=yes"), "gone.proxymat.blk", "");
    no_proxymat.scratch.fails(&["check"]).says(&["proxymat `gone`"]);
    no_proxymat.fails_saying(&["thing.lod00.dag", "`gone`"]);

    let no_skeleton =
        Project::new("dynModel", &format!("{ONE_LOD}\nref_skeleton:t=bones"), super::scene("moving", "", []));
    no_skeleton.scratch.run(&["check"]).says(&["skeleton `bones`"]);
    no_skeleton.export();
}

#[test]
fn renames_and_proxymats_are_followed_to_their_end() {
    let remapped = |rules: &str| {
        Project::prop(&format!("{ONE_LOD} allowProxyMat:b=yes"), "a", "")
            .with_class(&format!("remapShaders{{ {rules} }}"))
            .with_file("assets/stone.proxymat.blk", "class:t=b; tex0:t=wood_d")
    };
    assert_eq!(material(&remapped("a:t=b; b:t=plain; plain:t=plain")).shader, "plain");
    assert_eq!(material(&remapped("a:t=\"stone:proxymat\"; b:t=plain")).shader, "plain");
    assert!(remapped("a:t=b; b:t=\"\"").export().parts().is_empty());
    remapped("a:t=b; b:t=a").is_refused(&["circle", "`a` to `b` to `a`"]);
    remapped("a:t=b; b:t=\"stone:proxymat\"").is_refused(&["circle"]);
}

#[test]
fn a_model_may_use_a_texture_of_a_pack_built_elsewhere() {
    let project = Project::prop(ONE_LOD, "plain", "");
    let scratch = &project.scratch;
    scratch.ok(&["export"]);
    scratch.rename("game/res/main.dxp.bin", "base/main.dxp.bin").remove_folder("game").remove("assets/wood_d.png");
    let mount = "assets{ ddsxPacks:t=base; prebuiltGameResFolder:t=base; ignorePrebuiltAssetTypes{}";
    scratch.write("application.blk", scratch.text("application.blk").replacen("assets{", mount, 1)).ok(&["check"]);
    assert_eq!(material(&project).textures, [(0, "wood_d*".to_owned())]);
    scratch.remove("base/main.dxp.bin").fails(&["export"]).says(&["Wood_D"]);
}
