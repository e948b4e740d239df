//! `validateLODs{}` and `warnTwoSided{}`, which judge a model and change nothing in it.

use std::path::Path;

use indexmap::IndexSet;

use super::keys;
use super::settings::Settings;
use crate::classes::dagor::geometry::Bounds;
use crate::diagnostic::{Diagnostic, Severity};
use crate::formats::model::{Material, Part};

/// How many pixels a metre takes at the distance of one metre.
const PIXELS_PER_METRE: f64 = 960.0;
const THINNEST_SIDE: f32 = 0.001;

pub struct LodFacts<'a> {
    path: &'a Path,
    range: f32,
    triangles: usize,
    two_sided_shaders: IndexSet<&'a str>,
}

impl<'a> LodFacts<'a> {
    pub fn new(path: &'a Path, range: f32) -> Self {
        Self { path, range, triangles: 0, two_sided_shaders: IndexSet::new() }
    }

    pub fn add(&mut self, parts: &[Part], materials: &'a [Material]) {
        for part in parts {
            self.triangles += part.triangle_count();
            let material = &materials[part.material];
            if material.two_sided {
                self.two_sided_shaders.insert(&material.shader);
            }
        }
    }
}

/// Whether a two-sided material with this shader gets a warning.
pub fn minds_two_sides(settings: &Settings<'_>, shader: &str) -> bool {
    let block = keys::WARN_TWO_SIDED.get(settings.class);
    keys::TWO_SIDES_WARN.get(block) && keys::TWO_SIDED_SHADER.all(block).all(|(allowed, _)| allowed != shader)
}

pub fn run(settings: &Settings<'_>, lods: &[LodFacts<'_>], bounds: Bounds) {
    for (number, lod) in lods.iter().enumerate() {
        for shader in lod.two_sided_shaders.iter().filter(|shader| minds_two_sides(settings, shader)) {
            let warning =
                Diagnostic::warning(format!("LOD {number} has a two-sided material of the shader `{shader}`"));
            let help = "make it one-sided, or list the shader in `warnTwoSided{ allowForShaders:t }`";
            settings.context.warn(warning.in_file(lod.path).with_help(help));
        }
    }
    if !settings.is_stripped {
        validate_lods(settings, lods, bounds);
    }
}

fn validate_lods(settings: &Settings<'_>, lods: &[LodFacts<'_>], bounds: Bounds) {
    let block = keys::VALIDATE_LODS.get(settings.class);
    if !keys::LODS_ARE_CHECKED.get(block) || lods.len() < 2 {
        return;
    }
    let severity = if keys::LODS_ONLY_WARN.get(block) { Severity::Warning } else { Severity::Error };
    let volume = bounds.size().max(glam::Vec3::splat(THINNEST_SIDE)).as_dvec3().element_product();
    let most = f64::from(keys::MOST_DENSITY.get(block));
    for (number, lod) in lods.iter().enumerate() {
        let report = |fault: String, help: String| {
            let finding = Diagnostic::error(format!("LOD {number} has {} triangles, {fault}", lod.triangles));
            let finding = finding.in_file(lod.path).with_related("`validateLODs{}` asks for this check", block.at);
            settings.context.report(finding.with_help(help).with_severity(severity));
        };
        if keys::LODS_MUST_SHRINK.get(block) && number > 0 && lod.triangles >= lods[number - 1].triangles {
            report(
                format!("and the one before has {}", lods[number - 1].triangles),
                "simplify it, or remove it".into(),
            );
        }
        let scale = PIXELS_PER_METRE / f64::from(lod.range);
        let density = lod.triangles as f64 / (volume * scale * scale * scale);
        if density > most {
            let range = (f64::from(lod.range) * libm::cbrt(most / density)).floor();
            report(
                format!("over {most} for each cubic pixel at the end of its range"),
                format!("simplify it, or end its range at {range} or less"),
            );
        }
    }
}
