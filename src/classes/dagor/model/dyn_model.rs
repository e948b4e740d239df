//! A `dynModel`: rigids in the spaces of their nodes, and skins in world space.

use glam::{Affine3, Vec3};
use rustc_hash::FxHashSet;

use super::binder::Binder;
use super::keys;
use super::lod::Lod;
use super::mesh;
use super::parts::{self, Builder};
use super::pieces::{Piece, ROOT};
use super::rules::Rules;
use super::settings::Settings;
use super::skin::{self, Rig};
use super::vertex::{Dynamic, Role, Surface};
use crate::classes::dagor::geometry::{Bounds, Sphere};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::model::{self, DynModel, Nodes, Rigid, Skin};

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

    let (mut lods, mut packs_positions) = (Vec::new(), false);
    for (lod, pieces) in loaded {
        let mut maker = Maker { settings, builder: Builder::new(settings, &lod), packing_box, nodes: Nodes::default() };
        for piece in pieces.into_iter().filter(|_| !settings.is_stripped) {
            match piece.skin.as_ref().and_then(|_| rigs.next()) {
                Some(rig) => maker.add_skin(piece, rig, &mut skin_binder)?,
                None => maker.add_rigid(piece, &mut rigid_binder)?,
            }
        }
        check_names_differ(&maker.nodes.rigids).map_err(|error| error.in_file(&lod.path))?;
        packs_positions |= maker.builder.packs_positions;
        lods.push(model::Lod { range: lod.range, texture_scale: maker.builder.texture_scale(), content: maker.nodes });
    }
    settings.drop_empty_last_lods(&mut lods, |nodes| nodes.rigids.is_empty() && nodes.skins.is_empty());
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

/// Makes the rigids and skins of one LOD.
struct Maker<'a> {
    settings: &'a Settings<'a>,
    builder: Builder<'a>,
    packing_box: Bounds,
    nodes: Nodes,
}

impl Maker<'_> {
    fn add_rigid(&mut self, piece: Piece, binder: &mut Binder<'_>) -> Result<()> {
        let lod = self.builder.lod;
        let matrix = storage_matrix(self.settings, lod, &piece);
        let Piece { node, mut mesh, has_morph_targets, .. } = piece;
        if has_morph_targets {
            self.builder.warn(node, Diagnostic::warning("the game has no morph targets, so this mesh is left out"));
            return Ok(());
        }
        let first_back_face = self.builder.add_back_faces(&mut mesh);
        let groups = binder.groups(lod, &mesh, |_| None)?;
        if groups.is_empty() {
            return Ok(());
        }
        mesh::ensure_normals(&mut mesh);
        mesh::transform(&mut mesh, matrix);

        let (sphere, role) = (Sphere::smallest(&mesh.positions).into(), Role::Rigid(self.nodes.rigids.len()));
        let dynamic = Some(Dynamic { first_back_face, packing_box: self.packing_box, role });
        let surface = Surface { frames: parts::frames_for(&mesh, &groups), mesh, dynamic };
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
        let surface = Surface { mesh, frames, dynamic };
        let parts = self.builder.parts(node, surface, &groups).map_err(|error| lod.locate(node, error))?;
        let node = lod.scene.nodes[node].name.clone();
        self.nodes.skins.push(Skin { node, bones: rig.bones, bone_list: rig.bone_list, parts });
        Ok(())
    }
}
