//! The bone tables of a model's skins.

use std::collections::{BTreeMap, BTreeSet};

use glam::Affine3;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::keys;
use super::lod::Lod;
use super::pieces::Piece;
use super::settings::Settings;
use super::weights::{self, MAX_SLOTS, SLOTS_PER_CHANNEL, SkinData};
use crate::classes::keys::Optional;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::dag;

const MAX_NARROW_BONES: usize = 254;
const MAX_WIDE_BONES: usize = 32_766;

/// A skin's bones and weights as they are stored.
pub struct Rig {
    pub bones: Vec<(String, Affine3)>,
    /// The bones that the vertices' numbers stand for. Empty for all of them.
    pub bone_list: Vec<u16>,
    pub data: SkinData,
}

/// A node's name and the bits of its inverse bind matrix.
type Bone = (String, [u32; 12]);
/// The numbers that a skin's bones have in its table, in rising order, each with its position in the skin's own list.
type Numbering = Vec<(u16, usize)>;

/// One for each skin, LOD by LOD in scene order.
pub fn rigs(settings: &Settings<'_>, loaded: &[(Lod, Vec<Piece>)]) -> Result<Vec<Rig>> {
    let mut lods = Vec::new();
    for (lod, pieces) in loaded.iter().filter(|_| !settings.is_stripped) {
        let nodes = lod.scene.nodes_by_id();
        let source = |(piece, skin)| {
            Source::read(settings, lod, &nodes, piece, skin).map_err(|error| lod.locate(piece.node, error))
        };
        let skins = pieces.iter().filter_map(|piece| Some((piece, piece.skin.as_ref()?)));
        lods.push(skins.map(source).collect::<Result<Vec<_>>>()?);
    }
    let is_direct = settings.of_platform(keys::DIRECT_BONES);
    let lists_used_bones = is_direct && settings.of_platform(keys::LIST_USED_BONES);
    if keys::ONE_TABLE_FOR_ALL_LODS.first_in([settings.asset, settings.class_for_platform(), settings.class]) {
        lods = vec![lods.into_iter().flatten().collect()];
    }

    let mut rigs = Vec::new();
    for sources in &lods {
        let shared = (is_direct && !lists_used_bones).then(|| shared_table(sources));
        for (position, source) in sources.iter().enumerate() {
            let rig = match &shared {
                Some((table, numberings)) => source.rig(settings, table, &numberings[position]),
                None => source.rig(settings, &source.bones, &source.own_numbering()),
            };
            let rig = rig.map(|rig| if lists_used_bones { rig.with_list_of_used_bones() } else { rig });
            let rig = rig.and_then(|rig| if is_direct { check_direct_limit(settings, rig) } else { Ok(rig) });
            rigs.push(rig.map_err(|error| source.lod.locate(source.piece.node, error))?);
        }
    }
    Ok(rigs)
}

/// The bones that some vertex keeps, and each skin's numbers in that table.
fn shared_table(sources: &[Source<'_>]) -> (Vec<Bone>, Vec<Numbering>) {
    let mut table = IndexSet::new();
    let numbering = |source: &Source<'_>| {
        let vertices = weights::influences(source.skin, &source.own_numbering(), source.limit);
        let kept: BTreeSet<u16> = vertices.iter().flat_map(|each| &each.bones[..each.count.into()]).copied().collect();
        let entry = |own: usize| (table.insert_full(source.bones[own].clone()).0 as u16, own);
        kept.into_iter().map(usize::from).map(entry).collect::<BTreeMap<_, _>>().into_iter().collect()
    };
    let numberings = sources.iter().map(numbering).collect();
    (table.into_iter().collect(), numberings)
}

fn check_direct_limit(settings: &Settings<'_>, rig: Rig) -> Result<Rig> {
    let count = if rig.bone_list.is_empty() { rig.bones.len() } else { rig.bone_list.len() };
    let limit = settings.of_platform(keys::MAX_BONES);
    if count as i64 > limit.into() {
        return Err(Diagnostic::error(format!("the skin needs {count} bones at once, and `maxBonesCount` is {limit}"))
            .with_help("use fewer bones, or raise it in `assets{ build{ dynModel{} } }` if the shaders take more"));
    }
    Ok(rig)
}

impl Rig {
    fn with_list_of_used_bones(mut self) -> Self {
        let used: BTreeSet<u16> = self.data.vertices.iter().flat_map(|vertex| vertex.bones).collect();
        self.bone_list = used.into_iter().collect();
        for bone in self.data.vertices.iter_mut().flat_map(|vertex| &mut vertex.bones) {
            *bone = self.bone_list.partition_point(|listed| listed < bone) as u16;
        }
        self
    }
}

/// A skin of a scene, with its settings.
struct Source<'a> {
    lod: &'a Lod,
    piece: &'a Piece,
    skin: &'a dag::Skin,
    bones: Vec<Bone>,
    /// `setBonePerVertex`.
    fixed_slots: Option<usize>,
    /// The most bones for a vertex that the slots and `limitBonePerVertex` allow.
    limit: usize,
    has_wide_numbers: bool,
}

impl<'a> Source<'a> {
    fn read(
        settings: &Settings<'_>,
        lod: &'a Lod,
        nodes: &FxHashMap<u16, usize>,
        piece: &'a Piece,
        skin: &'a dag::Skin,
    ) -> Result<Self> {
        let (weighted, vertices) = (skin.vertex_count, piece.mesh.positions.len());
        ensure!(weighted == vertices, "its skin has weights for {weighted} vertices, but its mesh has {vertices}");
        ensure!(skin.weights.iter().all(|weight| *weight != f32::INFINITY), "its skin has an infinite weight");
        let bone = |bone: &dag::Bone| {
            let Some(name) = nodes.get(&bone.node_id).map(|&node| &lod.scene.nodes[node].name) else {
                bail!("its skin has a bone with id {}, and no node has that id", bone.node_id);
            };
            ensure!(!name.is_empty() || keys::NAMELESS_BONES.get(settings.class), "its skin has a bone without a name");
            let inverse = bone.bind.inverse();
            ensure!(inverse.is_finite(), "the bind matrix of the bone `{name}` has no inverse");
            Ok((name.clone(), inverse.to_cols_array().map(f32::to_bits)))
        };
        let places = [&piece.script, settings.asset, settings.class];
        let count = |key: Optional<i32>| {
            let count = places.iter().find_map(|block| key.get(block));
            count.filter(|&count| count > 0).map(|count| (count as usize).min(MAX_SLOTS))
        };
        let fixed_slots = count(keys::FIXED_BONES);
        let slots = fixed_slots.unwrap_or(SLOTS_PER_CHANNEL);
        ensure!(slots.is_multiple_of(SLOTS_PER_CHANNEL), "`setBonePerVertex` must be 4 or 8, not {slots}");
        Ok(Self {
            lod,
            piece,
            skin,
            bones: skin.bones.iter().map(bone).collect::<Result<_>>()?,
            fixed_slots,
            limit: count(keys::BONE_LIMIT).unwrap_or(slots).min(slots),
            has_wide_numbers: keys::WIDE_BONE_NUMBERS.first_in(places),
        })
    }

    fn own_numbering(&self) -> Numbering {
        (0..self.bones.len()).map(|own| (own as u16, own)).collect()
    }

    fn rig(&self, settings: &Settings<'_>, table: &[Bone], numbering: &[(u16, usize)]) -> Result<Rig> {
        ensure!(!numbering.is_empty(), "its skin uses no bone");
        let limit = if self.has_wide_numbers { MAX_WIDE_BONES } else { MAX_NARROW_BONES };
        if table.len() > limit {
            return Err(Diagnostic::error(format!("its skin has {} bones, and the limit is {limit}", table.len()))
                .with_help(format!(
                    "`use16BitBoneIndices:b=yes` allows {MAX_WIDE_BONES}, with shaders that read them"
                )));
        }
        let vertices = weights::influences(self.skin, numbering, self.fixed_slots.unwrap_or(self.limit));
        let loose = vertices.iter().filter(|vertex| vertex.count == 0).count();
        if loose > 0 {
            let message = format!("vertices without weights follow the bone of the vertex before: {loose}");
            settings.context.warn(self.lod.locate(self.piece.node, Diagnostic::warning(message)));
        }
        let mut materials = self.piece.materials.iter().filter_map(|&number| self.lod.material(number));
        let data = SkinData {
            vertices,
            slots: self.fixed_slots.unwrap_or(SLOTS_PER_CHANNEL),
            fills_slots: self.fixed_slots.is_some(),
            has_wide_numbers: self.has_wide_numbers,
            is_cut: materials.any(|material| material.script.contains("cut_mesh=1")),
        };
        let bone = |(name, bits): &Bone| (name.clone(), Affine3::from_cols_array(&bits.map(f32::from_bits)));
        Ok(Rig { bones: table.iter().map(bone).collect(), bone_list: Vec::new(), data })
    }
}
