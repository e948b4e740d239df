//! Models, read back from their packs.

mod billboards;
mod clouds;
mod dyn_model;
mod equivalence;
mod far_lods;
mod grass;
mod limits;
mod lints;
mod materials;
mod occluders;
mod reader;
mod refusals;
mod rend_inst;
mod shaders;
mod shading;
mod trees;
mod voxels;

use self::reader::Model;
use crate::dag_writer::{Material, Node, node, scene_with_materials};
use crate::fixture::{Scratch, application, picture, rule};

const SHADERS: &str = r#"
shader{
  name:t="plain"
  var{ name:t="atest"; default:i=0; }
  var{ name:t="gloss"; default:r=0.5; }
  texture{ slot:i=0; type:t="tex2D"; }
  texture{ slot:i=2; }
  variant{ channel:t="float3 pos = pos"; channel:t="float3 norm = norm"; channel:t="float2 tc = tc"; }
}
shader{ name:t="glass"; variant{ stage:t="trans"; channel:t="float3 pos = pos"; } }
shader{
  name:t="moving"
  var{ name:t="num_bones"; default:i=0; }
  variant{
    when{ var:t="num_bones"; below:r=1; }
    channel:t="float3 pos = pos"; channel:t="ubyte4 norm = norm unsigned_pack"
  }
  variant{
    channel:t="float3 pos = pos"; channel:t="ubyte4 norm = norm unsigned_pack"
    channel:t="ubyte4 tc[1] = extra[0]"; channel:t="ubyte4 tc[2] = extra[1]"
  }
}
"#;
const ONE_LOD: &str = "lod{ range:r=50; }";
const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]];

/// A node with one face of the first material, whose `(b - a) x (c - a)` points along +Z.
fn triangle(name: &str) -> Node {
    node(name).materials(&[0]).mesh(&CORNERS, &[[0, 1, 2]])
}

/// A scene whose one material is `skin`, with the texture `wood_d` in slots 0 and 1.
fn scene(shader_class: &str, script: &str, nodes: impl IntoIterator<Item = Node>) -> Vec<u8> {
    let material = Material { name: "skin", shader_class, textures: &[0, 0], script };
    scene_with_materials(&["art\\Wood_D.tga"], &[material], nodes)
}

/// A scene with one material, which has no textures, for each shader.
fn scene_of_shaders(shaders: &[&str], nodes: impl IntoIterator<Item = Node>) -> Vec<u8> {
    let material = |&shader_class| Material { name: "m", shader_class, textures: &[], script: "" };
    scene_with_materials(&[], &shaders.iter().map(material).collect::<Vec<_>>(), nodes)
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_near, "{found:?} is not {expected:?}");
}

/// A project whose one resource is the model `thing`.
struct Project {
    scratch: Scratch,
    class: &'static str,
}

impl Project {
    fn new(class: &'static str, settings: &str, finest: Vec<u8>) -> Self {
        let scratch = Scratch::project(&rule("png", "tex", "convert:b=yes"));
        scratch.write("shaders/game.shaders.blk", SHADERS).write("assets/wood_d.png", picture(1));
        scratch.write(&format!("assets/thing.{class}.blk"), settings).write("assets/thing.lod00.dag", finest);
        Self { scratch, class }
    }

    /// A rendInst of one triangle.
    fn prop(settings: &str, shader: &str, script: &str) -> Self {
        Self::new("rendInst", settings, scene(shader, script, [triangle("face")]))
    }

    /// Sets the class's block in `application.blk`.
    fn with_class(self, settings: &str) -> Self {
        self.scratch.write("application.blk", application("", &format!("{}{{ {settings} }}", self.class)));
        self
    }

    /// Adds the shader `custom`, with one variant.
    fn with_channels(self, channels: &[&str]) -> Self {
        self.with_shader("custom", "", channels)
    }

    fn with_shader(self, name: &str, variables: &str, channels: &[&str]) -> Self {
        let channels: String = channels.iter().map(|channel| format!("channel:t=\"{channel}\"; ")).collect();
        let others = self.scratch.text("shaders/game.shaders.blk");
        self.with_file(
            "shaders/game.shaders.blk",
            format!("{others}shader{{ name:t={name}; {variables} variant{{ {channels} }} }}\n"),
        )
    }

    fn with_file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.scratch.write(name, content);
        self
    }

    #[track_caller]
    fn export(&self) -> Model {
        self.export_saying(&[])
    }

    #[track_caller]
    fn export_saying(&self, texts: &[&str]) -> Model {
        self.scratch.ok(&["export"]).says(texts);
        self.scratch.ok(&["pack", "verify", "game/res/main.grp"]);
        Model::read(&self.scratch.read("game/res/main.grp"))
    }

    /// Under a profile with `strip_d3d_res`, and without shaders.
    fn export_stripped(&self) -> Model {
        let settings = application("profiles{ server{ strip_d3d_res:b=yes; } }", "");
        self.scratch.write("application.blk", settings.replace("iOS:t=\"ios", "PC~server:t=\"server"));
        std::fs::remove_file(self.scratch.path("shaders/game.shaders.blk")).unwrap();
        self.scratch.ok(&["export", "--profile", "server"]);
        Model::read(&self.scratch.read("server/res/main.grp"))
    }

    /// Like [`Self::fails_saying`], where `check` can tell too.
    #[track_caller]
    fn is_refused(&self, texts: &[&str]) {
        self.scratch.fails(&["check"]).says(texts);
        self.fails_saying(texts);
    }

    #[track_caller]
    fn fails_saying(&self, texts: &[&str]) {
        self.scratch.fails(&["export"]).says(texts);
        assert!(!self.scratch.exists("game/res/main.grp"));
    }
}
