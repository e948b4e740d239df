//! The `mat` class: a material that the game looks up by name.

use super::{Artifact, Context, Exporter, Reference};
use crate::bytes::Put;
use crate::diagnostic::Result;
use crate::formats::grp::class;
use crate::formats::resource::PutResource;

const TEXTURE_SLOTS: usize = 16;

pub struct MaterialExporter;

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
        let textures = context.settings().child("textures");
        let texture = |key: String| Some(Reference::required(textures.str(&key)?, "tex", textures.location_of(&key)));
        Ok((0..TEXTURE_SLOTS).map(|slot| format!("tex{slot}")).filter_map(texture).collect())
    }

    fn export(&self, context: &Context<'_>) -> Result<Artifact> {
        let (settings, mut bytes) = (context.settings(), Vec::new());
        bytes.put_str(settings.str("class_name").unwrap_or("simple"));
        bytes.put_str(settings.str("script").unwrap_or_default());
        bytes.put_i32(settings.int("flags").unwrap_or(0));
        bytes.put_f32(settings.real("power").unwrap_or(0.0));
        for colour in ["diff", "amb", "spec", "emis"] {
            bytes.put_f32s(&settings.point4(colour).unwrap_or([1.0; 4]));
        }
        Ok(Artifact::resource(class::MAT, bytes))
    }
}
