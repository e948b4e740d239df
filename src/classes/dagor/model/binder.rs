//! Binds materials to their shaders, and sorts a mesh's faces by the result.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::keys;
use super::lod::Lod;
use super::material::Material;
use super::rules::TEXTURE;
use super::script::{self, Script};
use super::settings::Settings;
use super::shaders;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::dag::Mesh;
use crate::formats::model::{self, MAX_STRIDE};
use crate::formats::shaders::{
    ALPHA_TEST_STAGE, Channel, Feed, Library, OPAQUE_STAGE, Shader, Slot, Subject, Value, Variable, Variant,
};
use crate::text;

const BONE_COUNT: &str = "num_bones";
const FLAT_TEXTURE: &str = "tex2D";

/// Faces that are drawn with one material.
pub struct Group {
    /// A position in [`Binder::materials`].
    pub material: usize,
    pub variant: Variant,
    pub faces: Vec<usize>,
}

/// A position in [`Binder::materials`], and the variant that draws that material.
pub type Binding = (usize, Variant);

/// Collects the materials of one store.
pub struct Binder<'a> {
    settings: &'a Settings<'a>,
    library: Option<Arc<Library>>,
    /// What each material gave, with the bone count of its faces on a skin. `None` is not drawn.
    known: FxHashMap<(Material, Option<u8>), Option<Binding>>,
    pub materials: Vec<model::Material>,
}

impl<'a> Binder<'a> {
    /// For a stripped model no shaders are needed, and no face is drawn.
    pub fn new(settings: &'a Settings<'a>) -> Result<Self> {
        let library = (!settings.is_stripped).then(|| shaders::library(settings.context)).transpose()?;
        Ok(Self { settings, library, known: FxHashMap::default(), materials: Vec::new() })
    }

    /// The faces that are drawn. `bone_count` gives that of a face of a skin.
    pub fn groups(&mut self, lod: &Lod, mesh: &Mesh, bone_count: impl Fn(usize) -> Option<u8>) -> Result<Vec<Group>> {
        let mut by_slot: BTreeMap<(u16, Option<u8>), Vec<usize>> = BTreeMap::new();
        for (number, face) in mesh.faces.iter().enumerate() {
            by_slot.entry((face.material_slot, bone_count(number))).or_default().push(number);
        }
        let mut groups: BTreeMap<(usize, Option<u16>), Group> = BTreeMap::new();
        for ((slot, bones), faces) in by_slot {
            if let Some((material, variant)) = self.bound(lod, slot, bones)? {
                // Equal materials are joined, except on a skin.
                let group = groups.entry((material, bones.and(Some(slot))));
                group.or_insert(Group { material, variant, faces: Vec::new() }).faces.extend(faces);
            }
        }
        Ok(groups.into_values().collect())
    }

    /// `None` if the material is not drawn.
    pub fn bound(&mut self, lod: &Lod, slot: u16, bones: Option<u8>) -> Result<Option<Binding>> {
        let (Some(material), Some(library)) = (lod.material(slot), &self.library) else { return Ok(None) };
        let name = &lod.scene.materials[usize::from(slot)].name;
        let located = |diagnostic: Diagnostic| diagnostic.about(format_args!("material `{name}`")).in_file(&lod.path);
        let about_shader = |error: Diagnostic| located(error.about(format_args!("shader `{}`", material.shader)));
        let Some(shader) = library.find(&material.shader).map_err(about_shader)? else {
            return Err(located(unknown_shader(material, library)));
        };
        let key = (material.clone(), bones);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let mut result = None;
        if let Some((bound, variant)) = bind(material, shader, bones).map_err(about_shader)? {
            for mismatch in self.texture_mismatches(material, shader).map(about_shader) {
                if self.checks_texture_types() {
                    return Err(mismatch);
                }
                self.settings.context.warn(mismatch);
            }
            result = Some((self.materials.len(), variant));
            self.materials.push(bound);
        }
        self.known.insert(key, result.clone());
        Ok(result)
    }

    /// `None` if the material's shader has no such variable.
    pub fn variable(&self, material: &model::Material, name: &str) -> Option<Value> {
        variable(material, self.shader(&material.shader)?, name)
    }

    fn shader(&self, name: &str) -> Option<&Shader> {
        self.library.as_ref()?.find(name).ok()?
    }

    /// daBuild lets a texture of the wrong type through unless materials are rewritten, so projects may have some.
    fn checks_texture_types(&self) -> bool {
        let Settings { asset, class, .. } = self.settings;
        let has_rules = [asset, class].iter().any(|block| !keys::TEXTURE_RULES.get(block).blocks.is_empty());
        has_rules || keys::ALLOW_PROXYMAT.get(asset)
    }

    fn texture_mismatches(&self, material: &Material, shader: &Shader) -> impl Iterator<Item = Diagnostic> {
        material.textures.iter().zip(shader.slots).enumerate().filter_map(|(number, (name, slot))| {
            let (Slot::Used(Some(wanted)), name) = (slot, name.as_ref()?.trim_end_matches('*')) else { return None };
            let texture = self.settings.context.asset(name, TEXTURE)?;
            let declared = texture.text_setting("texType");
            let found = declared.as_deref().unwrap_or(FLAT_TEXTURE);
            // A .dds file has a type of its own.
            let is_unknown =
                || declared.is_none() && text::strip_suffix_folded(&texture.source_name(), ".dds").is_some();
            (found != wanted && !is_unknown()).then(|| {
                Diagnostic::error(format!("slot {number} takes a {wanted} texture, but `{name}` is {found}"))
                    .with_help("use another texture, or correct its `texType`")
            })
        })
    }
}

fn unknown_shader(material: &Material, library: &Library) -> Diagnostic {
    let shader = &material.shader;
    let leave_out = format!("to leave its faces out, add `\"{shader}\":t=\"\"` to the class's `remapShaders{{}}`");
    if shader.is_empty() {
        return Diagnostic::error("it names no shader")
            .with_code(Code::MissingShader)
            .with_help(format!("give it one; {leave_out}"));
    }
    let help = match (material.proxymat(), text::nearest(shader, library.names())) {
        (Some(_), _) => "set `allowProxyMat:b=yes` on the model to use proxymats".to_owned(),
        (None, Some(nearest)) => format!("did you mean `{nearest}`? Or, {leave_out}"),
        (None, None) => format!("correct it; {leave_out}"),
    };
    Diagnostic::error(format!("there is no shader `{shader}`")).with_code(Code::MissingShader).with_help(help)
}

/// `None` if the shader does not draw this material.
fn bind(source: &Material, shader: &Shader, bones: Option<u8>) -> Result<Option<(model::Material, Variant)>> {
    let is_used = |slot: usize| shader.slots[slot] != Slot::Unused;
    let mut material = model::Material {
        shader: source.shader.clone(),
        colours: source.colours(),
        power: source.power(),
        textures: std::array::from_fn(|slot| source.textures[slot].clone().filter(|_| is_used(slot))),
        values: Vec::new(),
        named_values: Vec::new(),
        two_sided: source.two_sided,
        real_two_sided: source.has_back_faces(),
    };
    for (position, variable) in shader.variables.iter().enumerate() {
        let (value, is_set) = value_of(variable, source, bones);
        if is_set || (variable.name == BONE_COUNT && value != Value::Int(0)) {
            material.named_values.push((variable.name.clone(), position));
        }
        material.values.push(value);
    }
    let Some(mut variant) = shader.variant(|subject| measure(subject, &material, shader))?.cloned() else {
        return Ok(None);
    };
    let stride = Channel::stride(&variant.channels);
    ensure!((1..=MAX_STRIDE).contains(&stride), "its vertices have {stride} bytes, and must have 1 to {MAX_STRIDE}");
    if variant.stage == OPAQUE_STAGE && matches!(variable(&material, shader, "atest"), Some(Value::Int(1..))) {
        variant.stage = ALPHA_TEST_STAGE;
    }
    Ok(Some((material, variant)))
}

fn variable(material: &model::Material, shader: &Shader, name: &str) -> Option<Value> {
    Some(material.values[shader.variables.iter().position(|each| each.name == name)?])
}

/// A variable's value, and whether the script sets it.
fn value_of(variable: &Variable, material: &Material, bones: Option<u8>) -> (Value, bool) {
    match (variable.feed, variable.default, bones) {
        (Some(Feed::Colour(colour)), ..) => (Value::Colour(material.colours()[colour as usize]), false),
        (None, Value::Int(_), Some(count)) if variable.name == BONE_COUNT => (Value::Int(count.into()), false),
        (_, default, _) => match (default, Script(&material.script).value(&variable.name)) {
            (Value::Int(_), Some(text)) => (Value::Int(script::int(text)), true),
            (Value::Real(_), Some(text)) => (Value::Real(script::real(text)), true),
            (Value::Colour(default), Some(text)) => (Value::Colour(script::colour(text).unwrap_or(default)), true),
            _ => (default, false),
        },
    }
}

/// The number that is compared with a variant's thresholds.
fn measure(subject: Subject, material: &model::Material, shader: &Shader) -> f32 {
    match subject {
        Subject::TwoSided => material.two_sided.into(),
        Subject::RealTwoSided => material.real_two_sided.into(),
        Subject::Variable(position) => match (material.values[position], shader.variables[position].feed) {
            (Value::Int(int), _) => int as f32,
            (Value::Real(real), _) => real,
            (Value::Colour([red, green, blue, _]), _) => (red + green + blue) / 3.0,
            (_, Some(Feed::Slot(slot))) => material.textures.get(slot).is_some_and(Option::is_some).into(),
            _ => 0.0,
        },
    }
}
