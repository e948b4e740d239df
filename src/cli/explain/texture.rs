//! A texture's final size and format, and why they differ from the source's.

use std::path::Path;

use serde_json::{Value, json};

use crate::classes::{self, Context, TextureForecast, World};
use crate::diagnostic::{Location, Result};
use crate::scan::AssetId;
use crate::text::{byte_size, counted, readable};

pub struct Texture(Result<TextureForecast>);

impl Texture {
    /// `None` for any other class, and for a file that is only imagined.
    pub fn of(world: &World<'_>, id: AssetId) -> Option<Self> {
        let asset = world.asset(id);
        let is_built = world.plan.project.preset.is_none() && asset.is_texture();
        (is_built && world.plan.scan.source_path(asset).exists())
            .then(|| Self(classes::forecast_texture(&Context::new(world, id))))
    }

    /// The steps from the source, and the result.
    pub fn lines(&self) -> (Vec<(String, Option<Location>)>, Option<String>) {
        let forecast = match &self.0 {
            Ok(forecast) => forecast,
            Err(error) => return (vec![(format!("cannot be built: {}", error.message), error.location)], None),
        };
        let (width, height) = forecast.source_size;
        let mut lines = vec![(format!("the source is {width}x{height}"), None)];
        lines.extend(forecast.reasons.iter().cloned());
        let result = forecast.record.map_or("=> an empty record".to_owned(), |(shape, levels)| {
            let memory = byte_size(forecast.memory());
            format!("=> {}x{} {}, {}, {memory}", shape.width, shape.height, shape.format, counted(levels, "level"))
        });
        (lines, Some(result))
    }

    pub fn to_json(&self, root: &Path) -> Value {
        let forecast = match &self.0 {
            Ok(forecast) => forecast,
            Err(error) => return json!({"error": error.to_json(root)}),
        };
        let reasons = forecast.reasons.iter();
        let reasons =
            reasons.map(|(text, at)| json!({"step": readable(text), "at": at.map(|at| at.relative_to(root))}));
        json!({
            "source_width": forecast.source_size.0,
            "source_height": forecast.source_size.1,
            "width": forecast.record.map(|(shape, _)| shape.width),
            "height": forecast.record.map(|(shape, _)| shape.height),
            "format": forecast.record.map(|(shape, _)| shape.format.to_string()),
            "levels": forecast.record.map_or(0, |(_, levels)| levels),
            "memory": forecast.memory(),
            "reasons": reasons.collect::<Vec<_>>(),
        })
    }
}
