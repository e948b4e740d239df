//! The files that an import writes, and the text of its assets.

use std::fmt::Write;

use super::material::Wrap;
use super::textures::{Role, Texture};
use super::{Class, ORIGIN_KEY, clips};
use crate::blk::{self, Value};
use crate::scan::RULE_FILE;

pub const TEXTURE_CLASS: &str = "tex";

/// What one model file becomes.
pub struct Sources {
    name: String,
    /// The model comes first.
    pub assets: Vec<Asset>,
    /// The files in [`Self::folder`], each by its path from the destination.
    pub data: Vec<(String, Vec<u8>)>,
}

#[derive(Clone)]
pub struct Asset {
    pub name: String,
    pub class: &'static str,
    pub text: String,
}

impl Asset {
    pub fn file_name(&self) -> String {
        format!("{}.{}.blk", self.name, self.class)
    }
}

/// Where the scenes, clips and images of a model go. No rule takes a file from there.
pub fn data_folder(model_name: &str) -> String {
    format!("{model_name}.src")
}

impl Sources {
    /// `origin` is the value of [`ORIGIN_KEY`].
    pub fn new(name: &str, origin: &str) -> Self {
        let mut sources = Self { name: name.to_owned(), assets: Vec::new(), data: Vec::new() };
        let origin = blk::write::value(&Value::Str(origin.into()));
        let rules = format!(
            "// The assets in the folder above name these files, so no rule may take them.\n\
             scan_assets:b=no\n\
             {ORIGIN_KEY}:t={origin}\n"
        );
        sources.add_data(RULE_FILE, rules.into_bytes());
        sources
    }

    /// Gives its path.
    fn add_data(&mut self, file_name: &str, bytes: Vec<u8>) -> String {
        let path = format!("{}/{file_name}", data_folder(&self.name));
        self.data.push((path.clone(), bytes));
        path
    }

    /// Each LOD is a range and a `.dag`.
    pub fn add_model(&mut self, class: Class, lods: Vec<(f64, Vec<u8>)>, has_skeleton: bool) {
        let name = self.name.clone();
        let skeleton = format!("{name}_skeleton");
        let mut text = String::new();
        if has_skeleton {
            let _ = writeln!(text, "ref_skeleton:t=\"{skeleton}\"");
        }
        let mut paths = Vec::new();
        for (number, (range, dag)) in lods.into_iter().enumerate() {
            let path = self.add_data(&format!("{name}.lod{number:02}.dag"), dag);
            let range = (range * 100.0).round() / 100.0;
            let _ = writeln!(text, "lod{{ range:r={range}; fname:t=\"{path}\"; }}");
            paths.push(path);
        }
        self.assets.push(Asset { name, class: class.name(), text });
        if has_skeleton {
            self.assets.push(Asset { name: skeleton, class: "skeleton", text: format!("name:t=\"{}\"\n", paths[0]) });
        }
    }

    /// Adds an asset that is made of one file.
    fn add_asset(&mut self, name: String, class: &'static str, extension: &str, bytes: Vec<u8>, settings: &str) {
        let path = self.add_data(&format!("{name}.{extension}"), bytes);
        self.assets.push(Asset { name, class, text: format!("name:t=\"{path}\"\n{settings}") });
    }

    pub fn add_collision(&mut self, dag: Vec<u8>) {
        self.add_asset(format!("{}_collision", self.name), "collision", "dag", dag, "");
    }

    pub fn add_clip(&mut self, clip_name: &str, a2d: Vec<u8>) {
        let settings = format!("sampleRate:r={}\n", clips::FRAMES_PER_SECOND);
        self.add_asset(format!("{}_{clip_name}", self.name), "a2d", "a2d", a2d, &settings);
    }

    pub fn add_texture(&mut self, texture: Texture) {
        let format = match texture.role {
            Role::Colour => "fmt:t=\"DXT1|DXT5\"\n",
            // The shaders read smoothness from red, and the normal's x from alpha.
            Role::Surface => "fmt:t=\"BC7\"\nswizzleARGB:t=\"RAGB\"\ngamma:r=1\n",
        };
        let [along_u, along_v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => "wrap",
            Wrap::Mirror => "mirror",
            Wrap::Clamp => "clamp",
        });
        let mut settings = format!("convert:b=yes\n{format}addrU:t=\"{along_u}\"\naddrV:t=\"{along_v}\"\n");
        // Phones lack the BC formats. Normals need the small blocks even where there is no alpha.
        let for_phones = if texture.role == Role::Colour { "ASTC" } else { "ASTC:4" };
        for platform in ["iOS", "and"] {
            let _ = writeln!(settings, "{platform}{{ fmt:t=\"{for_phones}\"; }}");
        }
        self.add_asset(texture.name, TEXTURE_CLASS, "png", texture.png, &settings);
    }
}
