//! Models: the same triangles, materials, textures, LOD ranges and bones, however they are cut into parts and buffers.

mod bounds;
mod materials;
mod vertices;
mod voxels;

use std::collections::BTreeSet;

use self::materials::Material;
pub use self::materials::compare_described as compare_described_materials;
use self::vertices::Owner;
use super::numbers::{TOLERANCE, are_near, near, same, same_names, similar_spheres};
use crate::blk::Block;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::model::read::{self, DeclaredChannel, Lod, Mesh, Part, Skin};

const TEXTURE_SCALE_TOLERANCE: f32 = 0.02;
/// The keys of a description that repeat the model's own bounds.
pub const BOUNDS_KEYS: [&str; 3] = ["bbox0", "bbox1", "bsph"];

pub struct Model<'a> {
    stored: read::Model,
    description: Option<&'a Block>,
    /// For each store.
    materials: Vec<Vec<Material>>,
}

/// The parts of one mesh that are drawn with equal materials, on both sides.
struct Group<'a> {
    material: &'a Material,
    parts: [Vec<&'a Part>; 2],
}

impl<'a> Model<'a> {
    pub fn read(bytes: &[u8], is_dynamic: bool, description: Option<&'a Block>) -> Result<Self> {
        let stored = read::Model::read(bytes, is_dynamic)?;
        let blocks: &[&str] = if is_dynamic { &["matR", "matS"] } else { &["mat"] };
        let materials =
            stored.stores.iter().zip(blocks).map(|(store, block)| materials::of_store(store, description, block));
        Ok(Self { materials: materials.collect::<Result<_>>()?, stored, description })
    }

    /// Whether its materials are in a description file.
    pub fn is_described(&self) -> bool {
        self.stored.stores[0].textures.is_none()
    }

    fn material(&self, mesh: &Mesh, number: usize) -> Result<&Material> {
        let material = self.materials[usize::from(mesh.skin.is_some())].get(number);
        material.ok_or_else(|| Diagnostic::error("a part names a material that is not there"))
    }

    fn texture_scale(&self, lod: usize) -> f32 {
        let described = self.description.and_then(|block| block.block("texScale_data"));
        described
            .map_or(self.stored.lods[lod].texture_scale, |block| block.real(&format!("texScale{lod}")).unwrap_or(0.0))
    }

    fn parts(&self) -> impl Iterator<Item = (&Mesh, &Part)> {
        let meshes = self.stored.lods.iter().flat_map(|lod| &lod.meshes);
        meshes.flat_map(|mesh| mesh.parts.iter().map(move |part| (mesh, part)))
    }

    /// Whether a part's buffer also serves another shader, whose channels it may then declare.
    fn shares_buffer(&self, part: &Part, shader: &str) -> bool {
        let mut neighbours = self.parts().filter(|(_, other)| std::sync::Arc::ptr_eq(&other.buffer, &part.buffer));
        neighbours
            .any(|(mesh, other)| self.material(mesh, other.material).is_ok_and(|material| material.shader != shader))
    }
}

pub fn compare(old: &Model<'_>, new: &Model<'_>) -> Result<()> {
    same("number of LODs", old.stored.lods.len(), new.stored.lods.len())?;
    let [old_nodes, new_nodes] =
        [old, new].map(|model| BTreeSet::from_iter(model.stored.nodes.values().map(String::as_str)));
    same_names("nodes", old_nodes.into_iter(), new_nodes.into_iter())?;
    same("whether its materials are in a description file", old.is_described(), new.is_described())?;
    for lod in 0..old.stored.lods.len() {
        compare_lods([old, new], lod).map_err(|difference| difference.about(format_args!("LOD {lod}")))?;
    }
    same("constants of its skins", old.stored.skin_constants, new.stored.skin_constants)?;
    bounds::compare(&old.stored, &new.stored)?;
    compare_described_bounds(old, new)
}

fn compare_lods(models: [&Model<'_>; 2], number: usize) -> Result<()> {
    let [old, new] = models.map(|model| &model.stored.lods[number]);
    if number > 0 || !ends_at_tessellation_distance(models) {
        near("range", &[old.range], &[new.range])?;
    }
    for (kind, has_skin) in [("rigids", false), ("skins", true)] {
        let [before, now] = [old, new].map(|lod| lod.meshes.iter().filter(move |mesh| mesh.skin.is_some() == has_skin));
        same_names(kind, before.map(|mesh| mesh.node.as_str()), now.map(|mesh| mesh.node.as_str()))?;
    }
    for (before, now) in old.meshes.iter().zip(&new.meshes) {
        let compared = compare_meshes(models, [before, now]);
        compared.map_err(|difference| {
            if before.node.is_empty() { difference } else { difference.about(format_args!("node `{}`", before.node)) }
        })?;
    }
    let [before, now] = models.map(|model| model.texture_scale(number));
    ensure!(
        before.to_bits() == now.to_bits() || (before - now).abs() <= TEXTURE_SCALE_TOLERANCE * before,
        "texture scale: {before} -> {now}"
    );
    Ok(())
}

/// A tessellated LOD 0 is followed by a plain copy, and its range includes the radius of its sphere, which is free.
fn ends_at_tessellation_distance(models: [&Model<'_>; 2]) -> bool {
    let [old, new] = models.map(|model| model.stored.lods[0].range);
    let radius = models[0].stored.statics.as_ref().map_or(0.0, |statics| statics.sphere[3]);
    models.iter().all(|model| has_plain_copy(model)) && (old - new).abs() <= radius / 4.0
}

/// Whether LOD 1 has the triangles, shaders and textures of LOD 0, with other shader variables.
fn has_plain_copy(model: &Model<'_>) -> bool {
    let [first, second, ..] = &model.stored.lods[..] else { return false };
    let summary = |lod: &Lod| {
        let mut index_count = 0;
        let mut materials = BTreeSet::new();
        let mut labels = BTreeSet::new();
        for mesh in &lod.meshes {
            for part in &mesh.parts {
                index_count += part.indices().len();
                materials.insert(part.material);
                labels.extend(model.material(mesh, part.material).map(Material::label));
            }
        }
        ((index_count, labels), materials)
    };
    let ((first_look, first_materials), (second_look, second_materials)) = (summary(first), summary(second));
    first.range.fract() != 0.0 && first_look == second_look && first_materials != second_materials
}

fn compare_meshes(models: [&Model<'_>; 2], meshes: [&Mesh; 2]) -> Result<()> {
    let [old, new] = meshes;
    same("whether it is made of voxels", old.voxels.is_some(), new.voxels.is_some())?;
    if let (Some(before), Some(now)) = (&old.skin, &new.skin) {
        same_names("bones", before.bones.iter().map(String::as_str), now.bones.iter().map(String::as_str))?;
        for ((bone, before), now) in before.bones.iter().zip(&before.bind_matrices).zip(&now.bind_matrices) {
            near(format_args!("bind matrix of `{bone}`"), before, now)?;
        }
    }
    for group in groups(models, meshes)? {
        compare_group(&group, models, meshes).map_err(|difference| difference.about(group.material.label()))?;
    }
    old.sphere.zip(new.sphere).map_or(Ok(()), |(before, now)| similar_spheres(before, now))
}

fn groups<'a>(models: [&'a Model<'_>; 2], meshes: [&'a Mesh; 2]) -> Result<Vec<Group<'a>>> {
    let has_colours = meshes[0].voxels.is_none();
    let mut groups: Vec<Group<'a>> = Vec::new();
    for side in 0..2 {
        for part in &meshes[side].parts {
            let material = models[side].material(meshes[side], part.material)?;
            let known = groups.iter().position(|group| group.material.compare(material, has_colours).is_ok());
            let position = known.unwrap_or_else(|| {
                groups.push(Group { material, parts: Default::default() });
                groups.len() - 1
            });
            groups[position].parts[side].push(part);
        }
    }
    let lacking =
        |side: usize| groups.iter().filter(move |group| group.parts[side].is_empty()).map(|group| group.material);
    let Some(gone) = lacking(1).next() else {
        return match lacking(0).next() {
            Some(added) => bail!("{} is new", added.label()),
            None => Ok(groups),
        };
    };
    let successor = lacking(0).find(|added| added.shader == gone.shader).or(lacking(0).next());
    match successor.and_then(|added| gone.compare(added, has_colours).err()) {
        Some(difference) => Err(difference.about(gone.label())),
        None => bail!("{} is gone", gone.label()),
    }
}

type Fact = fn(&Part) -> usize;

fn compare_group(group: &Group<'_>, models: [&Model<'_>; 2], meshes: [&Mesh; 2]) -> Result<()> {
    let [old, new] = &group.parts;
    let all = |fact: Fact| group.parts.each_ref().map(|parts| BTreeSet::from_iter(parts.iter().map(|part| fact(part))));
    let facts: [(&str, Fact); 3] = [
        ("render stage", |part| part.stage),
        ("LOD at which its buffer is loaded", |part| part.buffer.lod as usize),
        ("bytes in a vertex", |part| part.buffer.stride),
    ];
    for (what, fact) in facts {
        let [before, now] = all(fact);
        same(what, before, now)?;
    }
    let stride = old[0].buffer.stride;
    ensure!(old.iter().all(|part| part.buffer.stride == stride), "its parts have vertices of several sizes");
    if let (Some(before), Some(now)) = (&meshes[0].voxels, &meshes[1].voxels) {
        return voxels::compare((old[0], before), (new[0], now));
    }
    let owner = match &meshes[0].skin {
        Some(skin) => Owner::Skin { bone_count: skin.bones.len() },
        None if models[0].stored.statics.is_some() => Owner::RendInst,
        None => Owner::Rigid,
    };
    let mut first_difference = None;
    for layout in layouts(group, models) {
        match vertices::compare(old, new, &layout, owner) {
            Ok(()) => return compare_palettes(group, meshes),
            Err(difference) => drop(first_difference.get_or_insert(difference)),
        }
    }
    Err(first_difference.unwrap_or_else(|| Diagnostic::error("its vertices cannot be read")))
}

/// The channels that a group's vertices may have, the likeliest first.
fn layouts(group: &Group<'_>, models: [&Model<'_>; 2]) -> Vec<Vec<DeclaredChannel>> {
    let stride = group.parts[0][0].buffer.stride;
    let declared = group.parts.each_ref().map(|parts| &parts[0].buffer.channels);
    let is_certain = [0, 1].map(|side| !models[side].shares_buffer(group.parts[side][0], &group.material.shader));
    let mut layouts = match is_certain {
        [true, false] => vec![declared[0].clone()],
        [false, true] => vec![declared[1].clone()],
        [true, true] => vec![declared[0].clone(), declared[1].clone()],
        [false, false] => {
            vec![declared[0].clone(), declared[1].clone(), vertices::guess_layout(&group.parts.concat(), stride)]
        }
    };
    layouts.dedup();
    layouts.retain(|layout| vertices::stride(layout) == stride);
    layouts
}

/// A bone that a material's list lacks does not reach the GPU. More do no harm.
fn compare_palettes(group: &Group<'_>, meshes: [&Mesh; 2]) -> Result<()> {
    let (Some(old), Some(new)) = (&meshes[0].skin, &meshes[1].skin) else { return Ok(()) };
    let listed = |skin: &Skin, parts: &[&Part]| {
        let mut bones = BTreeSet::new();
        for (_, palette) in
            skin.palettes.iter().filter(|(material, _)| parts.iter().any(|part| part.material == *material))
        {
            bones.extend(if palette.is_empty() { (0..skin.bones.len() as u16).collect() } else { palette.clone() });
        }
        bones
    };
    match listed(old, &group.parts[0]).difference(&listed(new, &group.parts[1])).next() {
        Some(&bone) => {
            bail!("its list of bones lacks `{}`", old.bones.get(usize::from(bone)).map_or("?", String::as_str))
        }
        None => Ok(()),
    }
}

/// Each must be what it was, or else what the model itself now has.
fn compare_described_bounds(old: &Model<'_>, new: &Model<'_>) -> Result<()> {
    let (Some(before), Some(now)) = (old.description, new.description) else { return Ok(()) };
    let sphere = new.stored.statics.as_ref().map_or(&[][..], |statics| &statics.sphere);
    for (key, own) in BOUNDS_KEYS.into_iter().zip([&new.stored.bounds[..3], &new.stored.bounds[3..], sphere]) {
        let [before, now] =
            [before, now].map(|block| block.value(key).and_then(|value| value.reals()).unwrap_or_default());
        if !are_near(own, now, TOLERANCE) {
            near(format_args!("{key} in its description"), before, now)?;
        }
    }
    Ok(())
}
