//! Builds one LOD of a rendInst, and gathers what the whole model needs of it.

use std::path::PathBuf;

use glam::{Affine3, Vec3};

use super::occluder::Mark;
use super::outline::Outline;
use super::tree;
use crate::classes::dagor::geometry::Bounds;
use crate::classes::dagor::model::binder::{Binder, Group};
use crate::classes::dagor::model::lod::Lod;
use crate::classes::dagor::model::parts::{self, Builder};
use crate::classes::dagor::model::pieces::{self, FLOATER, Normals, OCCLUDER, Piece, ROOT};
use crate::classes::dagor::model::rules::Rules;
use crate::classes::dagor::model::script::Script;
use crate::classes::dagor::model::seams::Seams;
use crate::classes::dagor::model::settings::{LodSettings, Settings};
use crate::classes::dagor::model::vertex::Surface;
use crate::classes::dagor::model::{billboard, cloud, keys, mesh};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::dag::Mesh;
use crate::formats::model::{self, MAX_SOLID_PARTS, solid_part_count};
use crate::formats::shaders::OPAQUE_STAGE;

#[derive(Default)]
pub struct BuiltLod {
    pub path: PathBuf,
    pub range: f32,
    pub texture_scale: f32,
    pub mesh: model::Mesh,
    /// Every vertex, in the root's space.
    pub points: Vec<Vec3>,
    /// The impostor shaders that its nodes list.
    pub card_shaders: Vec<String>,
    pub occluder_mark: Mark,
    pub floater_box: Option<Bounds>,
    /// The faces that nothing shows through, as indices of `points`.
    pub walls: Vec<[u32; 3]>,
    pub outline: Outline,
    /// That of each face that is drawn.
    pub longest_edges: Vec<f32>,
}

/// Which of the last fields of a [`BuiltLod`] are filled.
#[derive(Clone, Copy, Default)]
pub struct Wanted {
    pub walls: bool,
    pub outline: bool,
    pub longest_edges: bool,
}

pub struct LodMaker<'a> {
    pub settings: &'a Settings<'a>,
    pub rules: Rules<'a>,
    pub binder: Binder<'a>,
}

impl<'a> LodMaker<'a> {
    pub fn new(settings: &'a Settings<'a>) -> Result<Self> {
        Ok(Self { settings, rules: Rules::new(settings)?, binder: Binder::new(settings)? })
    }

    pub fn build(&mut self, lod: &LodSettings<'_>, wanted: Wanted) -> Result<BuiltLod> {
        let (lod, pieces) = Lod::load(self.settings, &self.rules, lod)?;
        self.build_loaded(&lod, pieces, wanted)
    }

    pub fn build_loaded(&mut self, lod: &Lod, pieces: Vec<Piece>, wanted: Wanted) -> Result<BuiltLod> {
        let mut built = BuiltLod { path: lod.path.clone(), range: lod.range, ..BuiltLod::default() };
        let listed = pieces.iter().flat_map(|piece| &piece.materials).filter_map(|&number| lod.material(number));
        built.card_shaders = tree::card_shaders(self.settings, listed);
        let mut builder = Builder::new(self.settings, lod);
        for piece in pieces {
            self.add_piece(piece, &mut builder, &mut built, wanted)?;
        }
        built.texture_scale = builder.texture_scale();
        built.fit_part_limit()?;
        if let Some(node) = helpers(lod, OCCLUDER).next() {
            let faces = lod.scene.nodes[node].mesh().map_or(&[][..], |mesh| &mesh.faces);
            let mark = helper_points(lod, node).and_then(|points| Mark::of(&points, faces));
            built.occluder_mark = mark.unwrap_or_else(|error| Mark::Faulty(lod.locate(node, error)));
        }
        if let Some(node) = helpers(lod, FLOATER).filter(|&node| lod.scene.nodes[node].mesh().is_some()).last() {
            built.floater_box = Some(Bounds::of(helper_points(lod, node).map_err(|error| lod.locate(node, error))?));
        }
        Ok(built)
    }

    fn add_piece(
        &mut self,
        piece: Piece,
        builder: &mut Builder<'_>,
        built: &mut BuiltLod,
        wanted: Wanted,
    ) -> Result<()> {
        let Piece { node, script, mut mesh, materials, .. } = piece;
        let lod = builder.lod;
        let located = |error| lod.locate(node, error);
        let matrix = pieces::between(&lod.scene, node, ROOT);
        builder.add_back_faces(&mut mesh);
        mesh::ensure_normals(&mut mesh);
        if matrix.matrix3.determinant() > 0.0 {
            mesh::negate_normals(&mut mesh);
        }
        mesh::transform(&mut mesh, matrix);
        mesh::check_positions(&mesh.positions).map_err(located)?;
        let first_point = built.points.len() as u32;
        built.points.extend(&mesh.positions);

        let groups = self.binder.groups(lod, &mesh, |_| None)?;
        let mut surface = Surface { seams: Seams::if_needed(&mesh, &groups), mesh, ..Surface::default() };
        if keys::BILLBOARD.get(&script) {
            self.settings.refuse_quads().map_err(located)?;
            billboard::collapse(&mut surface, &groups, self.settings, Affine3::IDENTITY).map_err(located)?;
        } else if wanted.walls {
            let walls = groups.iter().filter(|group| is_wall(group, &surface.mesh, lod)).flat_map(|group| &group.faces);
            built.walls.extend(walls.map(|&face| surface.mesh.faces[face].corners.map(|vertex| first_point + vertex)));
        }
        let mesh = &mut surface.mesh;
        match Normals::of(&script) {
            Some(Normals::Spherical) => mesh::replace_normals(mesh, |position| position - matrix.translation),
            Some(Normals::World(direction)) => mesh::replace_normals(mesh, |_| direction),
            Some(Normals::Local(direction)) => mesh::replace_normals(mesh, |_| matrix.transform_vector3(direction)),
            None => {}
        }

        if let Some(&slot) = materials.first()
            && mesh.faces.is_empty()
            && !mesh.positions.is_empty()
            && lod.material(slot).is_some_and(|material| material.shader.contains(cloud::SHADER))
            && let Some(binding) = self.binder.bound(lod, slot, None)?
        {
            let group = cloud::prepare(&mut surface, slot, binding).map_err(located)?;
            built.mesh.parts.extend(builder.parts(node, surface, &[group]).map_err(located)?);
            return Ok(());
        }
        if wanted.outline {
            built.outline.add(&surface, &groups, &self.binder);
        }
        if wanted.longest_edges {
            let faces = groups.iter().flat_map(|group| &group.faces);
            built.longest_edges.extend(faces.map(|&face| longest_edge(&surface.mesh, face)));
        }
        surface.frames = parts::frames_for(&surface.mesh, &groups);
        built.mesh.parts.extend(builder.parts(node, surface, &groups).map_err(located)?);
        Ok(())
    }
}

impl BuiltLod {
    pub fn fit_part_limit(&mut self) -> Result<()> {
        let parts = &mut self.mesh.parts;
        if solid_part_count(parts) > MAX_SOLID_PARTS {
            *parts = parts::joined(std::mem::take(parts));
        }
        let count = solid_part_count(parts);
        if count > MAX_SOLID_PARTS {
            return Err(Diagnostic::error(format!(
                "this LOD has {count} parts that are not transparent, and the game takes {MAX_SOLID_PARTS}"
            ))
            .with_help("each material is a part for every 65,535 vertices: use fewer materials, or split the model")
            .in_file(&self.path));
        }
        Ok(())
    }
}

fn is_wall(group: &Group, mesh: &Mesh, lod: &Lod) -> bool {
    let material = lod.material(mesh.faces[group.faces[0]].material_slot);
    group.variant.stage == OPAQUE_STAGE && material.is_some_and(|material| !Script(&material.script).cuts_holes())
}

fn longest_edge(mesh: &Mesh, face: usize) -> f32 {
    let [a, b, c] = mesh::corner_positions(mesh, face);
    a.distance(b).max(b.distance(c)).max(c.distance(a))
}

/// The nodes of this name that are not renderable.
fn helpers(lod: &Lod, name: &str) -> impl Iterator<Item = usize> {
    let nodes = &lod.scene.nodes;
    (0..nodes.len()).filter(move |&node| nodes[node].name == name && !pieces::is_renderable(&nodes[node]))
}

fn helper_points(lod: &Lod, node: usize) -> Result<Vec<Vec3>> {
    let matrix = pieces::between(&lod.scene, node, ROOT);
    let positions = lod.scene.nodes[node].mesh().into_iter().flat_map(|mesh| &mesh.positions);
    let points: Vec<Vec3> = positions.map(|&position| matrix.transform_point3(position)).collect();
    mesh::check_positions(&points).map(|()| points)
}
