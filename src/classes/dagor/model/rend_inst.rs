//! A `rendInst`: each LOD's meshes in the space of its root.

use glam::Vec3;

use super::binder::Binder;
use super::keys;
use super::lod::Lod;
use super::mesh;
use super::parts::{self, Builder};
use super::pieces::{self, FLOATER, Normals, OCCLUDER, Piece, ROOT};
use super::rules::Rules;
use super::settings::Settings;
use super::vertex::Surface;
use crate::classes::dagor::geometry::{Bounds, Sphere};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::formats::dag::Face;
use crate::formats::model::{self, MAX_SOLID_PARTS, Occluder, Part, RendInst, solid_part_count};

/// How far an occluder quad's fourth corner may lie from the plane of the others.
const FLATNESS: f32 = 1e-3;

pub fn build(settings: &Settings<'_>) -> Result<RendInst> {
    let (rules, lod_settings, mut binder) = (Rules::new(settings)?, settings.lods()?, Binder::new(settings)?);
    let (mut lods, mut points, mut lod_bounds) = (Vec::new(), Vec::new(), Vec::new());
    let (mut occluder, mut floater_box) = (None, None);
    for lod in &lod_settings {
        let (lod, pieces) = Lod::load(settings, &rules, lod)?;
        let (mut builder, mut content, first_point) = (Builder::new(settings, &lod), Vec::new(), points.len());
        for piece in pieces {
            content.extend(piece_parts(piece, &mut builder, &mut binder, &mut points)?);
        }
        let content = within_part_limit(content).map_err(|error| error.in_file(&lod.path))?;
        lod_bounds.push(Bounds::of(points[first_point..].iter().copied()));
        if let Some(node) = helpers(&lod, OCCLUDER).next().filter(|_| lods.is_empty() && !settings.is_stripped) {
            occluder = occluder_of(&lod, node).map_err(|error| lod.locate(node, error))?;
        }
        if let Some(node) = helpers(&lod, FLOATER).filter(|&node| lod.scene.nodes[node].mesh().is_some()).last() {
            floater_box = Some(Bounds::of(helper_points(&lod, node).map_err(|error| lod.locate(node, error))?).into());
        }
        lods.push(model::Lod { range: lod.range, texture_scale: builder.texture_scale(), content });
    }
    settings.drop_empty_last_lods(&mut lods, Vec::is_empty);
    let chosen_box = keys::BOX_FROM_LOD.get(settings.asset).and_then(|lod| lod_bounds.get(usize::try_from(lod).ok()?));
    Ok(RendInst {
        materials: binder.materials,
        lods,
        bounds: chosen_box.copied().unwrap_or_else(|| Bounds::of(points.iter().copied())).into(),
        sphere: Sphere::smallest(&points).into(),
        reach: Sphere::about(Vec3::ZERO, points).radius.max(0.0),
        occluder,
        floater_box,
    })
}

fn within_part_limit(parts: Vec<Part>) -> Result<Vec<Part>> {
    if solid_part_count(&parts) <= MAX_SOLID_PARTS {
        return Ok(parts);
    }
    let parts = parts::joined(parts);
    let count = solid_part_count(&parts);
    if count > MAX_SOLID_PARTS {
        return Err(Diagnostic::error(format!(
            "this LOD has {count} parts that are not transparent, and the game takes {MAX_SOLID_PARTS}"
        ))
        .with_help("each material is a part for every 65,535 vertices: use fewer materials, or split the model"));
    }
    Ok(parts)
}

/// Adds the piece's vertices to `points`.
fn piece_parts(
    piece: Piece,
    builder: &mut Builder<'_>,
    binder: &mut Binder<'_>,
    points: &mut Vec<Vec3>,
) -> Result<Vec<Part>> {
    let (Piece { node, script, mut mesh, .. }, lod) = (piece, builder.lod);
    let matrix = pieces::between(&lod.scene, node, ROOT);
    builder.add_back_faces(&mut mesh);
    mesh::ensure_normals(&mut mesh);
    if matrix.matrix3.determinant() > 0.0 {
        mesh::negate_normals(&mut mesh);
    }
    mesh::transform(&mut mesh, matrix);
    mesh::check_positions(&mesh.positions).map_err(|error| lod.locate(node, error))?;
    points.extend(&mesh.positions);
    match Normals::of(&script) {
        Some(Normals::Spherical) => mesh::replace_normals(&mut mesh, |position| position - matrix.translation),
        Some(Normals::World(direction)) => mesh::replace_normals(&mut mesh, |_| direction),
        Some(Normals::Local(direction)) => mesh::replace_normals(&mut mesh, |_| matrix.transform_vector3(direction)),
        None => {}
    }
    let groups = binder.groups(lod, &mesh, |_| None)?;
    let surface = Surface { frames: parts::frames_for(&mesh, &groups), mesh, dynamic: None };
    builder.parts(node, surface, &groups).map_err(|error| lod.locate(node, error))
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

fn occluder_of(lod: &Lod, node: usize) -> Result<Option<Occluder>> {
    let points = helper_points(lod, node)?;
    if let (4, Some([first, second])) = (points.len(), lod.scene.nodes[node].mesh().map(|mesh| &mesh.faces[..])) {
        return quad(&points, first, second).map(Occluder::Quad).map(Some);
    }
    let bounds = Bounds::of(points);
    Ok(bounds.min.cmplt(bounds.max).all().then_some(Occluder::Box(bounds.into())))
}

fn quad(points: &[Vec3], first: &Face, second: &Face) -> Result<[Vec3; 4]> {
    let unshared = |face: &Face, other: &Face| face.corners.iter().position(|vertex| !other.corners.contains(vertex));
    let (Some(start), Some(opposite)) = (unshared(first, second), unshared(second, first)) else {
        bail!("the two faces of an occluder quad must share exactly one edge");
    };
    let around = |step: usize| first.corners[(start + step) % 3];
    let quad = [around(0), around(1), second.corners[opposite], around(2)].map(|vertex| points[vertex as usize]);
    let turn = |at: usize| (quad[(at + 1) % 4] - quad[at]).cross(quad[(at + 3) % 4] - quad[at]).normalize_or_zero();
    ensure!(turn(0) != Vec3::ZERO, "an occluder quad must have an area");
    ensure!(turn(0).dot(quad[2] - quad[0]).abs() <= FLATNESS, "an occluder quad must be flat");
    ensure!((1..4).all(|at| turn(at).dot(turn(0)) >= 0.0), "an occluder quad must be convex");
    Ok(quad)
}
