//! A `dynModel`: rigids in the spaces of their nodes, and skins in world space.

use glam::{Affine3, Vec3};
use rustc_hash::FxHashSet;

use super::binder::{Binder, Group};
use super::lints::{self, LodFacts};
use super::lod::Lod;
use super::mesh;
use super::occlusion::{self, Blockers};
use super::parts::{self, Builder};
use super::pieces::{Piece, ROOT};
use super::rules::Rules;
use super::settings::Settings;
use super::skin::{self, Rig};
use super::vertex::{Dynamic, OCCLUSION, Role, Surface};
use super::{billboard, keys};
use crate::classes::dagor::geometry::{Bounds, Sphere};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::Mesh;
use crate::formats::model::{self, DynModel, Nodes, Rigid, Skin};
use crate::formats::shaders::DECAL_STAGE;

const EXCHANGE_Y_AND_Z: Affine3 = Affine3::from_cols(Vec3::X, Vec3::Z, Vec3::Y, Vec3::ZERO);
const BOX_OF_NOTHING: Bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(0.001) };
/// Half the width of the thinnest box.
const LEAST_MARGIN: f32 = 1e-6;

pub fn build(settings: &Settings<'_>) -> Result<DynModel> {
    let (rules, lod_settings) = (Rules::new(settings)?, settings.lods()?);
    let (mut rigid_binder, mut skin_binder) = (Binder::new(settings)?, Binder::new(settings)?);
    // Boxes and bone tables span all LODs, so all are read before any is built.
    let loaded = lod_settings.iter().map(|lod| Lod::load(settings, &rules, lod)).collect::<Result<Vec<_>>>()?;
    let (bounds, packing_box) = boxes(settings, &loaded)?;
    let mut rigs = skin::rigs(settings, &loaded)?.into_iter();

    let paths: Vec<_> = loaded.iter().map(|(lod, _)| lod.path.clone()).collect();
    let (mut lods, mut packs_positions) = (Vec::new(), false);
    for (lod, pieces) in loaded {
        let mut maker = Maker { settings, builder: Builder::new(settings, &lod), packing_box, nodes: Nodes::default() };
        let mut rigids = Vec::new();
        for piece in pieces.into_iter().filter(|_| !settings.is_stripped) {
            match piece.skin.as_ref().and_then(|_| rigs.next()) {
                Some(rig) => maker.add_skin(piece, rig, &mut skin_binder)?,
                None => rigids.extend(maker.prepare_rigid(piece, &mut rigid_binder)?),
            }
        }
        let blockers = rigids.iter().any(PreparedRigid::needs_occlusion).then(|| blockers(&rigids));
        for rigid in rigids {
            maker.add_rigid(rigid, blockers.as_ref())?;
        }
        check_names_differ(&maker.nodes.rigids).map_err(|error| error.in_file(&lod.path))?;
        packs_positions |= maker.builder.packs_positions;
        lods.push(model::Lod { range: lod.range, texture_scale: maker.builder.texture_scale(), content: maker.nodes });
    }
    settings.drop_empty_last_lods(&mut lods, |lod| lod.content.rigids.is_empty() && lod.content.skins.is_empty());
    let mut facts = Vec::new();
    for (lod, path) in lods.iter().zip(&paths) {
        let mut of_lod = LodFacts::new(path, lod.range);
        for rigid in &lod.content.rigids {
            of_lod.add(&rigid.parts, &rigid_binder.materials);
        }
        for skin in &lod.content.skins {
            of_lod.add(&skin.parts, &skin_binder.materials);
        }
        facts.push(of_lod);
    }
    lints::run(settings, &facts, bounds);
    Ok(DynModel {
        rigid_materials: rigid_binder.materials,
        skin_materials: skin_binder.materials,
        lods,
        bounds: bounds.into(),
        packing_box: packs_positions.then_some(packing_box.into()),
        constant_count: settings.of_platform(keys::SHADER_CONSTANTS),
    })
}

/// From a piece's own space into the one that its vertices are stored in.
fn storage_matrix(settings: &Settings<'_>, lod: &Lod, piece: &Piece) -> Affine3 {
    let world = lod.scene.nodes[piece.node].world;
    match piece.skin {
        Some(_) => world,
        None if keys::FORCE_LEFT_HANDED.get(settings.asset) && world.matrix3.determinant() > 0.0 => EXCHANGE_Y_AND_Z,
        None => Affine3::IDENTITY,
    }
}

/// The box around all vertices in world space, and the one around them as they are stored.
fn boxes(settings: &Settings<'_>, loaded: &[(Lod, Vec<Piece>)]) -> Result<(Bounds, Bounds)> {
    let mut boxes = [Bounds::EMPTY; 2];
    for (lod, piece) in loaded.iter().flat_map(|(lod, pieces)| pieces.iter().map(move |piece| (lod, piece))) {
        let matrices = [lod.scene.nodes[piece.node].world, storage_matrix(settings, lod, piece)];
        for (bounds, matrix) in boxes.iter_mut().zip(matrices) {
            let points: Vec<Vec3> = piece.mesh.positions.iter().map(|&point| matrix.transform_point3(point)).collect();
            mesh::check_positions(&points).map_err(|error| lod.locate(piece.node, error))?;
            *bounds = bounds.union(Bounds::of(points));
        }
    }
    Ok(boxes.map(with_volume).into())
}

fn with_volume(bounds: Bounds) -> Bounds {
    let Bounds { min, max } = if bounds.is_empty() { BOX_OF_NOTHING } else { bounds };
    let margin = (max - min).map(|width| if width < 2.0 * LEAST_MARGIN { LEAST_MARGIN } else { 0.0 });
    Bounds { min: min - margin, max: max + margin }
}

fn check_names_differ(rigids: &[Rigid]) -> Result<()> {
    let mut seen = FxHashSet::default();
    match rigids.iter().find(|rigid| !seen.insert(&rigid.node)) {
        Some(rigid) => Err(Diagnostic::error(format!("two separate meshes are both in nodes named `{}`", rigid.node))
            .with_help("rename one: the game finds a mesh's place by that name")),
        None => Ok(()),
    }
}

/// A mesh that is ready but for what depends on the other rigids.
struct PreparedRigid {
    node: usize,
    mesh: Mesh,
    groups: Vec<Group>,
    first_back_face: usize,
    to_world: Affine3,
    is_billboard: bool,
}

impl PreparedRigid {
    fn needs_occlusion(&self) -> bool {
        OCCLUSION.into_iter().any(|index| parts::reads_extra(&self.groups, index))
    }
}

fn blockers(rigids: &[PreparedRigid]) -> Blockers {
    let mut triangles = Vec::new();
    for rigid in rigids {
        let solid = rigid.groups.iter().filter(|group| group.variant.stage < DECAL_STAGE);
        for &face in solid.flat_map(|group| &group.faces).filter(|&&face| face < rigid.first_back_face) {
            triangles
                .push(mesh::corner_positions(&rigid.mesh, face).map(|corner| rigid.to_world.transform_point3(corner)));
        }
    }
    Blockers::new(triangles)
}

/// Makes the rigids and skins of one LOD.
struct Maker<'a> {
    settings: &'a Settings<'a>,
    builder: Builder<'a>,
    packing_box: Bounds,
    nodes: Nodes,
}

impl Maker<'_> {
    /// `None` if nothing of it is drawn.
    fn prepare_rigid(&self, piece: Piece, binder: &mut Binder<'_>) -> Result<Option<PreparedRigid>> {
        let lod = self.builder.lod;
        let matrix = storage_matrix(self.settings, lod, &piece);
        let Piece { node, script, mut mesh, has_morph_targets, .. } = piece;
        if has_morph_targets {
            self.builder.warn(node, Diagnostic::warning("the game has no morph targets, so this mesh is left out"));
            return Ok(None);
        }
        let first_back_face = self.builder.add_back_faces(&mut mesh);
        let groups = binder.groups(lod, &mesh, |_| None)?;
        if groups.is_empty() {
            return Ok(None);
        }
        mesh::ensure_normals(&mut mesh);
        mesh::transform(&mut mesh, matrix);
        let to_world = lod.scene.nodes[node].world * matrix.inverse();
        Ok(Some(PreparedRigid {
            node,
            mesh,
            groups,
            first_back_face,
            to_world,
            is_billboard: keys::BILLBOARD.get(&script),
        }))
    }

    fn add_rigid(&mut self, rigid: PreparedRigid, blockers: Option<&Blockers>) -> Result<()> {
        let lod = self.builder.lod;
        let blockers = blockers.filter(|_| rigid.needs_occlusion());
        let PreparedRigid { node, mesh, groups, first_back_face, to_world, is_billboard } = rigid;
        let sphere = Sphere::smallest(&mesh.positions).into();
        let role = Role::Rigid(self.nodes.rigids.len());
        let mut surface = Surface {
            frames: parts::frames_for(&mesh, &groups),
            occlusion: blockers.and_then(|blockers| occlusion::bake(&mesh, to_world, blockers)),
            dynamic: Some(Dynamic { first_back_face, packing_box: self.packing_box, role }),
            mesh,
            ..Surface::default()
        };
        if is_billboard {
            // As in daBuild, the centres are in world space, though the game applies the node's matrix to them.
            let world = lod.scene.nodes[node].world;
            billboard::collapse(&mut surface, &groups, self.settings, world)
                .map_err(|error| lod.locate(node, error))?;
        }
        let parts = self.builder.parts(node, surface, &groups).map_err(|error| lod.locate(node, error))?;
        let name = if node == ROOT { DynModel::ROOT } else { &lod.scene.nodes[node].name };
        self.nodes.rigids.push(Rigid { node: name.to_owned(), sphere, parts });
        Ok(())
    }

    fn add_skin(&mut self, piece: Piece, rig: Rig, binder: &mut Binder<'_>) -> Result<()> {
        let (Piece { node, mut mesh, .. }, lod) = (piece, self.builder.lod);
        if mesh.uv_sets[0].is_none() {
            return Err(lod.locate(node, Diagnostic::error("a skin must have UV set 0")));
        }
        let first_back_face = self.builder.add_back_faces(&mut mesh);
        mesh::transform(&mut mesh, lod.scene.nodes[node].world);
        mesh::ensure_normals(&mut mesh);
        let groups = binder.groups(lod, &mesh, |face| Some(rig.data.bone_count(&mesh.faces[face])))?;
        // The tangents' signs are those of the normals before they are negated.
        let frames = parts::frames_for(&mesh, &groups);
        mesh::negate_normals(&mut mesh);

        let dynamic = Some(Dynamic { first_back_face, packing_box: self.packing_box, role: Role::Skin(&rig.data) });
        let surface = Surface { mesh, frames, dynamic, ..Surface::default() };
        let parts = self.builder.parts(node, surface, &groups).map_err(|error| lod.locate(node, error))?;
        let node = lod.scene.nodes[node].name.clone();
        self.nodes.skins.push(Skin { node, bones: rig.bones, bone_list: rig.bone_list, parts });
        Ok(())
    }
}
