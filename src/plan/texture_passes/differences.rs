//! Links the textures that `.tex-hier.blk` stores as a difference from another.

use rustc_hash::FxHashSet;

use super::Pass;
use crate::blk::{Block, Param, Value};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location};
use crate::scan::AssetId;

const TOLERANCE: &str = "baseTexTolerance";

impl Pass<'_> {
    pub(super) fn pair_differences(&mut self, settings: &Block) {
        let whole_on: Vec<&Param> = settings.params.iter().filter(|param| param.value == Value::Bool(false)).collect();
        for family in &settings.blocks {
            let Some(base) = self.listed_texture(&family.name, family.at) else { continue };
            let tolerance = [family, settings].into_iter().find_map(|block| Some((block.color(TOLERANCE)?, block)));
            for entry in family.params_named("tex") {
                let Some(derived) = entry.value.as_str().and_then(|name| self.listed_texture(name, entry.at)) else {
                    continue;
                };
                let assets = &mut self.scan.assets;
                let (base_name, derived_name) = (assets[base].name.clone(), assets[derived].name.clone());
                assets.props_mut(base).params.push(Param {
                    name: "pairedToTex".into(),
                    value: Value::Str(derived_name),
                    at: entry.at,
                });
                assets.props_mut(derived).set_at("baseTex", base_name.as_str(), entry.at);
                if let Some((color, block)) = tolerance.filter(|(color, _)| *color != [0; 4]) {
                    assets.props_mut(derived).set_at(TOLERANCE, Value::Color(color), block.location_of(TOLERANCE));
                }
                for platform in &whole_on {
                    assets.props_mut(base).child_mut(&platform.name).set_at("pairedToTex", "", platform.at);
                    assets.props_mut(derived).child_mut(&platform.name).set_at("baseTex", "", platform.at);
                }
            }
        }
    }

    fn listed_texture(&mut self, name: &str, at: Option<Location>) -> Option<AssetId> {
        let found = self.texture(name);
        if found.is_none() {
            let warning = Diagnostic::warning(format!("there is no texture `{name}`")).with_code(Code::BrokenReference);
            self.scan.diagnostics.push(warning.at(at).with_help("correct the name, or remove the entry"));
        }
        found
    }

    /// Removes each `pairedToTex` whose target does not name this texture as its base.
    pub(super) fn drop_one_sided_pairs(&mut self) {
        for id in self.originals(self.base) {
            let asset = &self.scan.assets[id];
            let names_it = |derived: AssetId| {
                self.scan.assets[derived]
                    .props
                    .str("baseTex")
                    .is_some_and(|base| base.eq_ignore_ascii_case(&asset.name))
            };
            let one_sided = asset.props.strings("pairedToTex").filter(|name| !self.texture(name).is_some_and(names_it));
            let one_sided: FxHashSet<String> = one_sided.map(String::from).collect();
            if !one_sided.is_empty() {
                let is_one_sided = |param: &Param| {
                    param.name == "pairedToTex" && param.value.as_str().is_some_and(|name| one_sided.contains(name))
                };
                self.scan.assets.props_mut(id).params.retain(|param| !is_one_sided(param));
            }
        }
    }
}
