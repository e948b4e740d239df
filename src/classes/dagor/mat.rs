//! The `mat` class: a material that the game looks up by name.

use crate::bytes::Put;
use crate::classes::keys::{Child, Defaulted, Keys, Optional, Text, keys};
use crate::classes::{Artifact, Class, Context, Exporter, Reference};
use crate::diagnostic::Result;
use crate::formats::resource::PutResource;

const TEXTURE_SLOTS: usize = 16;
const WHITE: [f32; 4] = [1.0; 4];

pub static CLASS: Class =
    Class { id: Some(0x39B5_B09E), properties: &PROPERTIES, ..Class::built_by("mat", &MaterialExporter) };

keys! {
    static PROPERTIES = Keys::titled("mat");
    /// The shader
    SHADER: Defaulted<Text> = "class_name", "simple";
    /// The shader's variables, one `NAME=VALUE` to a line
    SCRIPT: Defaulted<Text> = "script", "";
    /// Stored for the game
    FLAGS: Defaulted<i32> = "flags", 0;
    /// The specular power
    POWER: Defaulted<f32> = "power", 0.0;
    /// The diffuse colour
    DIFFUSE: Defaulted<[f32; 4]> = "diff", WHITE;
    /// The ambient colour
    AMBIENT: Defaulted<[f32; 4]> = "amb", WHITE;
    /// The specular colour
    SPECULAR: Defaulted<[f32; 4]> = "spec", WHITE;
    /// The emissive colour
    EMISSIVE: Defaulted<[f32; 4]> = "emis", WHITE;
    TEXTURES: Child = "textures", Some(&TEXTURE_KEYS);
}

keys! {
    static TEXTURE_KEYS = Keys::UNTITLED;
    /// `tex0` to `tex15`: its textures, with gaps closed up
    TEXTURE: Optional<Text> = "tex*";
}

struct MaterialExporter;

impl Exporter for MaterialExporter {
    fn version(&self) -> u32 {
        1
    }

    fn reads_source(&self) -> bool {
        false
    }

    fn depends_on_name(&self) -> bool {
        false
    }

    /// As in daBuild, the slots that are not given are closed up.
    fn references(&self, context: &Context<'_>) -> Result<Vec<Reference>> {
        let textures = TEXTURES.get(context.settings());
        let given = (0..TEXTURE_SLOTS).filter_map(|slot| TEXTURE.with_ending(textures, slot));
        Ok(given.map(|(name, at)| Reference::required(name, "tex", at)).collect())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let settings = context.settings();
        let mut bytes = Vec::new();
        bytes.put_str(SHADER.get(settings));
        bytes.put_str(SCRIPT.get(settings));
        bytes.put_i32(FLAGS.get(settings));
        bytes.put_f32(POWER.get(settings));
        for colour in [DIFFUSE, AMBIENT, SPECULAR, EMISSIVE] {
            bytes.put_f32s(&colour.get(settings));
        }
        Ok(Artifact::resource(&CLASS, bytes))
    }
}
