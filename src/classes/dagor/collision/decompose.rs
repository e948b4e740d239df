//! `convexVhacd`: a few convex hulls that together stand for a mesh.
//!
//! `parry3d` cuts the mesh into nearly convex pieces. It has no limit on their number or their vertices, so the pieces
//! are then joined and thinned here.

use glam::Vec3;
use parry3d::math::Vector;
use parry3d::transformation::vhacd::{VHACD, VHACDParameters};
use rayon::prelude::*;

use super::clean::weld;
use super::{convex, keys};
use crate::blk::Block;
use crate::classes::dagor::collision_source::mesh::Mesh;
use crate::classes::keys::Optional;
use crate::diagnostic::{Diagnostic, Result, ensure};

/// These bound the work. A greater value in the settings counts as the bound.
const MAX_DEPTH: u32 = 7;
const MAX_VERTICES: usize = 256;
/// The voxels along the mesh's longest side.
const LEAST_VOXELS: f32 = 32.0;
const MOST_VOXELS: f32 = 128.0;
/// A mesh rarely fills the cube around it, so daBuild makes the side longer than the count's cube root by this.
const VOXEL_FACTOR: f32 = 1.5;
/// Two pieces are joined, whatever the limit, if that adds less than this part of the whole volume.
const NEGLIGIBLE_WASTE: f32 = 0.001;
/// In units of the mesh's longest side: how close two corners may be, and half the thickness that a flat piece gets.
const SAME_CORNER: f32 = 1e-4;
const FLAT_MARGIN: f32 = 1e-3;

struct Limits {
    hulls: usize,
    vertices: usize,
    depth: u32,
    voxels: u32,
}

impl Limits {
    fn read(block: &Block) -> Result<Self> {
        let at_least = |key: Optional<i32>, least: i32| {
            let value = key.required(block)?;
            if value < least {
                let message = format!("`{}` is {value}, and must be at least {least}", key.name);
                return Err(Diagnostic::error(message).at(key.at(block)));
            }
            Ok(value as u32)
        };
        let hulls = at_least(keys::MOST_HULLS, 1)? as usize;
        let vertices = (at_least(keys::MOST_HULL_VERTICES, 4)? as usize).min(MAX_VERTICES);
        let depth = at_least(keys::SPLIT_DEPTH, 0)?.min(MAX_DEPTH);
        let side = VOXEL_FACTOR * libm::cbrtf(at_least(keys::VOXEL_COUNT, 1)? as f32);
        Ok(Self { hulls: hulls.min(1 << depth), vertices, depth, voxels: side.clamp(LEAST_VOXELS, MOST_VOXELS) as u32 })
    }
}

/// The largest hull comes first.
pub fn hulls(block: &Block, mesh: &Mesh) -> Result<Vec<Mesh>> {
    let limits = Limits::read(block)?;
    let mut unit = mesh.clone();
    unit.drop_unused_vertices();
    let bounds = unit.bounds();
    let size = bounds.size().max_element();
    for vertex in &mut unit.vertices {
        *vertex = (*vertex - bounds.min) / size;
    }
    let has_area = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length() > SAME_CORNER * SAME_CORNER;
    ensure!(unit.faces.iter().any(|&face| has_area(unit.corners(face))), "it has no face with an area");

    let point_sets = if limits.hulls == 1 { vec![unit.vertices] } else { cut(&unit, &limits) };
    let pieces = point_sets.into_par_iter().filter(|points| !points.is_empty()).map(Piece::around);
    let mut pieces = join(pieces.collect::<Result<_>>()?, limits.hulls)?;
    pieces.sort_by(|left, right| right.volume.total_cmp(&left.volume));
    let finish = |piece: Piece| {
        let mut hull = thinned(piece.hull, limits.vertices)?;
        for vertex in &mut hull.vertices {
            *vertex = bounds.min + *vertex * size;
        }
        Ok(hull)
    };
    pieces.into_par_iter().map(finish).collect()
}

/// The corners of each piece.
fn cut(mesh: &Mesh, limits: &Limits) -> Vec<Vec<Vec3>> {
    // Joining chooses better among more pieces than are wanted.
    let depth = limits.depth.min(limits.hulls.next_power_of_two().ilog2() + 2);
    // The library cuts one level deeper than this count needs.
    let parameters =
        VHACDParameters { resolution: limits.voxels, max_convex_hulls: 1 << (depth - 1), ..VHACDParameters::default() };
    let points: Vec<Vector> = mesh.vertices.iter().map(|vertex| vertex.to_array().into()).collect();
    let decomposition = VHACD::decompose(&parameters, &points, &mesh.faces, true);
    let hulls = decomposition.compute_exact_convex_hulls(&points, &mesh.faces);
    hulls.into_iter().map(|(corners, _)| corners.iter().map(|corner| corner.to_array().into()).collect()).collect()
}

struct Piece {
    hull: Mesh,
    volume: f32,
}

impl Piece {
    fn around(points: Vec<Vec3>) -> Result<Self> {
        let mut cloud = Mesh { vertices: points, faces: Vec::new() };
        weld(&mut cloud, SAME_CORNER);
        let hull = match convex::hull(cloud.vertices.clone()) {
            Ok(hull) if !convex::is_flat(&hull, SAME_CORNER) => hull,
            _ => convex::hull(thickened(&cloud.vertices))?,
        };
        let volume = hull.faces.iter().map(|&face| -volume_seen_from(hull.vertices[0], hull.corners(face))).sum();
        Ok(Self { hull, volume })
    }

    fn joined(&self, other: &Self) -> Result<Self> {
        Self::around([&self.hull.vertices[..], &other.hull.vertices].concat())
    }

    /// The volume that joining would add. For pieces that lie apart, the box around both stands in for their hull.
    fn waste_with(&self, other: &Self) -> Result<f32> {
        let mut near = self.hull.bounds();
        near.min -= 1.0 / LEAST_VOXELS;
        near.max += 1.0 / LEAST_VOXELS;
        let together = if near.touches(other.hull.bounds()) {
            self.joined(other)?.volume
        } else {
            self.hull.bounds().union(other.hull.bounds()).size().element_product()
        };
        Ok(together - self.volume - other.volume)
    }
}

fn thickened(points: &[Vec3]) -> Vec<Vec3> {
    let offsets = Vec3::AXES.into_iter().flat_map(|axis| [axis * FLAT_MARGIN, axis * -FLAT_MARGIN]);
    offsets.flat_map(|offset| points.iter().map(move |&point| point + offset)).collect()
}

/// Of the tetrahedron between a point and a face of a hull. It is positive if the point is in front of the face.
fn volume_seen_from(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    (c - a).cross(b - a).dot(point - a) / 6.0
}

/// Joins the pair that wastes least, until few enough pieces are left.
fn join(separate: Vec<Piece>, most: usize) -> Result<Vec<Piece>> {
    let negligible = NEGLIGIBLE_WASTE * separate.iter().map(|piece| piece.volume).sum::<f32>();
    let mut set = PieceSet::default();
    for piece in separate {
        set.add(piece)?;
    }
    while let Some(&(waste, first, second)) = set.pairs.iter().min_by(|left, right| left.0.total_cmp(&right.0)) {
        if set.pieces.len() <= most && waste > negligible {
            break;
        }
        let joined = set.take(first).joined(&set.take(second))?;
        set.add(joined)?;
    }
    Ok(set.pieces.into_iter().map(|(_, piece)| piece).collect())
}

#[derive(Default)]
struct PieceSet {
    /// Each with a number that no other has had.
    pieces: Vec<(usize, Piece)>,
    /// For every two of them, the waste of joining them and their numbers.
    pairs: Vec<(f32, usize, usize)>,
    next_number: usize,
}

impl PieceSet {
    fn add(&mut self, piece: Piece) -> Result<()> {
        let number = self.next_number;
        let pairs =
            self.pieces.par_iter().map(|(other_number, other)| Ok((piece.waste_with(other)?, *other_number, number)));
        self.pairs.extend(pairs.collect::<Result<Vec<_>>>()?);
        self.pieces.push((number, piece));
        self.next_number += 1;
        Ok(())
    }

    fn take(&mut self, number: usize) -> Piece {
        self.pairs.retain(|&(_, first, second)| first != number && second != number);
        self.pieces.remove(self.pieces.partition_point(|(other, _)| *other < number)).1
    }
}

/// A hull of at most so many of the corners. From a tetrahedron, it takes in the corner that adds most, again and again.
fn thinned(hull: Mesh, most: usize) -> Result<Mesh> {
    if hull.vertices.len() <= most {
        return Ok(hull);
    }
    let mut candidates = hull.vertices;
    let best = |candidates: &[Vec3], measure: &dyn Fn(Vec3) -> f32| {
        let measured = candidates.iter().map(|&corner| (measure(corner), corner));
        measured.max_by(|left, right| left.0.total_cmp(&right.0)).map_or(Vec3::ZERO, |(_, corner)| corner)
    };
    let a = best(&candidates, &|corner| corner.distance_squared(candidates[0]));
    let b = best(&candidates, &|corner| corner.distance_squared(a));
    let c = best(&candidates, &|corner| (corner - a).cross(b - a).length_squared());
    let d = best(&candidates, &|corner| volume_seen_from(corner, [a, b, c]).abs());
    let mut thin = convex::hull(vec![a, b, c, d])?;
    for _ in 4..most {
        let faces: Vec<[Vec3; 3]> = thin.faces.iter().map(|&face| thin.corners(face)).collect();
        let gain = |corner: Vec3| faces.iter().map(|&face| volume_seen_from(corner, face).max(0.0)).sum();
        let corner = best(&candidates, &gain);
        candidates.retain(|&other| other != corner);
        thin.vertices.push(corner);
        thin = convex::hull(thin.vertices)?;
    }
    Ok(thin)
}
