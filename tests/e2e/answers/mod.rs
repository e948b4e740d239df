//! What a change does, who uses what, and whether a build is within its budgets.

mod baseline;
mod budgets;
mod diff;
mod explain;
mod refs;
mod revisions;

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::dag_writer::{Material, node, scene_with_materials};
use crate::fixture::{Scratch, application, png, rule};

const SHADERS: &str = r#"shader{ name:t="plain"; texture{ slot:i=0; } variant{ channel:t="float3 pos = pos"; } }"#;
const PACKAGES: &str = r#"packages{ defaultOn:b=yes; dlc{ dependencies{ "*"{} } } }
    destGrpHdrCache{ gameRelatedPath:t="."; PC:t="game/res/grp_hdr.vromfs.bin"; iOS:t="ios/res/grp_hdr.vromfs.bin"; }"#;

/// Its top level is split off.
fn texture(seed: u32) -> Vec<u8> {
    png(128, 4, |x, _| [(x + seed * 40) as u8, x as u8, 0, 255])
}

/// A tetrahedron with one texture.
fn model(texture: &str) -> Vec<u8> {
    let material = Material { name: "m", shader_class: "plain", textures: &[0], script: "" };
    scene_with_materials(&[texture], &[material], [node("body").materials(&[0]).tetrahedron()])
}

/// The models `house` and `barn`, which use the textures `wall` and `roof`. Nothing uses `sign`. Each texture has a
/// `$hq` part, and each folder its packs. `dlc/` is a package, and `cut/` is not exported.
fn village() -> Scratch {
    let models =
        "virtual_res_blk{ find:t=\"^(.*)\\.lod00\\.dag$\"; className:t=rendInst; contents{ lod{ range:r=50; } } }\n";
    let packs = "export{ ddsxTexPack:t=\"*name_src\"; gameResPack:t=\"*name_src\"; }";
    let scratch = Scratch::project(&format!("{}{models}{packs}", rule("png", "tex", "convert:b=yes; fmt:t=\"DXT1\"")));
    scratch.write("application.blk", application(PACKAGES, "")).write("shaders/game.shaders.blk", SHADERS);
    scratch.write("assets/.tex-hq-split.blk", "splitAtSize:i=64");
    scratch
        .write("assets/dlc/.folder.blk", "export{ package:t=dlc; }")
        .write("assets/cut/.folder.blk", "exported:b=no");
    for (seed, name) in (1..).zip(["town/wall", "town/roof", "signs/sign"]) {
        scratch.write(&format!("assets/{name}.png"), texture(seed));
    }
    scratch.write("assets/props/house.lod00.dag", model("wall.png"));
    scratch.write("assets/props/barn.lod00.dag", model("art\\Roof.tga"));
    scratch
}

/// `None` where a Windows build runs without a git of its own, as under Wine.
fn git(scratch: &Scratch, folder: &str, arguments: &[&str]) -> Option<String> {
    let settings = ["user.name=Test", "user.email=test@example.com", "core.autocrlf=false", "commit.gpgSign=false"];
    let mut command = Command::new("git");
    command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(["-c", "protocol.file.allow=always"]);
    let output = match command.args(arguments).current_dir(scratch.path(folder)).output() {
        Err(_) if cfg!(windows) => return None,
        output => output.unwrap(),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

/// Commits all in a folder, which becomes a repository if it is none. Returns whether there is a git.
pub fn commit(scratch: &Scratch, folder: &str) -> bool {
    let steps: [&[&str]; 3] = [&["init", "-q", "-b", "main"], &["add", "-A"], &["commit", "-qm", "change"]];
    steps.iter().all(|arguments| git(scratch, folder, arguments).is_some())
}

/// Each asset of a JSON list as `NAME:CLASS`.
fn names(list: &Value) -> BTreeSet<String> {
    let name = |asset: &Value| format!("{}:{}", asset["name"].as_str().unwrap(), asset["class"].as_str().unwrap());
    list.as_array().unwrap().iter().map(name).collect()
}

fn set(names: &str) -> BTreeSet<String> {
    names.split_whitespace().map(String::from).collect()
}
