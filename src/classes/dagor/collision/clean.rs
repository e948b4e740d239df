//! Welding, and removing the faces that are too thin for the physics library.

use glam::{Affine3, DVec3, I64Vec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::NAME;
use super::behaviour::{COLLIDABLE, SOLID, TRACEABLE};
use super::keys::{self, Strategy};
use super::node::Node;
use crate::classes::Context;
use crate::classes::dagor::collision_source::Shape;
use crate::classes::dagor::collision_source::mesh::{Mesh, has_three_corners, push};
use crate::classes::dagor::geometry::Bounds;
use crate::diagnostic::{Diagnostic, Result, ensure};

/// The physics library refuses a face whose doubled area, squared, is no more than this.
const PHYSICS_AREA_MEASURE: f32 = 1e-12;
/// The game stores vertices on a grid of this many steps, which spans at least the given length.
const GRID_STEPS: f64 = 65535.0 * 32.0;
const LEAST_GRID_SPAN: f64 = 1e-4;
const PHYSICS_GRID_STEPS: f64 = ((1 << 21) - 1) as f64;
/// Removing a sliver can shrink a node's box, and so change its grid.
const MAX_SNAP_ROUNDS: usize = 4;

pub struct Cleaner {
    weld_distance: f32,
    area_measure: f32,
    /// A mesh that is not collapsed may reach the physics library in node space.
    collapses: bool,
    strategy: Strategy,
}

impl Cleaner {
    pub fn new(context: &Context<'_>, collapses: bool) -> Result<Self> {
        let project = context.project_block(&["assets", "build", NAME]);
        Ok(Self {
            weld_distance: keys::WELD_DISTANCE.get(context.settings()).abs(),
            area_measure: keys::SLIVER_MEASURE.get(project),
            collapses,
            strategy: keys::EMPTIED_MESH.get(project)?,
        })
    }

    /// Cleans every mesh node.
    pub fn clean(&self, context: &Context<'_>, nodes: &mut Vec<Node>) -> Result<()> {
        let welded: Vec<Mesh> = nodes.par_iter().map(|node| self.welded(node)).collect();
        let mut cleaned = self.snapped(nodes, welded).into_iter();
        let mut emptied = Vec::new();
        nodes.retain_mut(|node| {
            let mesh = cleaned.next().unwrap_or_default();
            if !mesh.faces.is_empty() {
                node.mesh = mesh;
                node.refit();
            } else if node.shape == Shape::Mesh {
                emptied.push(format!("node `{}` has no face left once slivers are removed", node.name));
                return self.strategy != Strategy::Remove;
            }
            true
        });
        for problem in emptied {
            ensure!(self.strategy != Strategy::Error, "{problem}");
            let outcome = if self.strategy == Strategy::Remove { "is left out" } else { "stays as it was" };
            context.warn(Diagnostic::warning(format!("{problem}, and {outcome}")).at(context.location()));
        }
        Ok(())
    }

    /// Empty for a node that is no mesh.
    fn welded(&self, node: &Node) -> Mesh {
        let mut mesh = if node.shape == Shape::Mesh { node.mesh.clone() } else { Mesh::default() };
        mesh.drop_unused_vertices();
        weld(&mut mesh, if node.scale > 0.0 { self.weld_distance / node.scale } else { 0.0 });
        self.remove_slivers(node, &mut mesh, None);
        mesh
    }

    /// Puts the vertices where the game will: first on the grid of the whole, then on each node's own.
    fn snapped(&self, nodes: &[Node], mut meshes: Vec<Mesh>) -> Vec<Mesh> {
        loop {
            let [physics, rays] = [COLLIDABLE, TRACEABLE].map(|bit| shared_bounds(nodes, &meshes, bit));
            let snap = |(node, mesh): (&Node, &Mesh)| {
                let shared = if node.has(COLLIDABLE) { physics } else { rays.filter(|_| node.has(TRACEABLE)) };
                self.snap_node(node, mesh.clone(), shared)
            };
            let snapped: Vec<Mesh> = nodes.par_iter().zip(&meshes).map(snap).collect();
            // A node that vanishes no longer counts for the grid of the whole.
            let pairs = meshes.iter_mut().zip(&snapped);
            let vanished = pairs.filter(|(before, after)| !before.faces.is_empty() && after.faces.is_empty());
            if vanished.map(|(before, _)| *before = Mesh::default()).count() == 0 {
                return snapped;
            }
        }
    }

    fn snap_node(&self, node: &Node, mut mesh: Mesh, shared: Option<Bounds>) -> Mesh {
        if let Some((bounds, inverse)) = shared.zip(node.inverse()) {
            self.snap(node, &mut mesh, &Grid::new(bounds, node.world, inverse));
        }
        for _ in 0..MAX_SNAP_ROUNDS {
            let bounds = mesh.bounds();
            self.snap(node, &mut mesh, &Grid::new(bounds, Affine3::IDENTITY, Affine3::IDENTITY));
            if mesh.bounds() == bounds {
                break;
            }
        }
        mesh
    }

    fn snap(&self, node: &Node, mesh: &mut Mesh, grid: &Grid) {
        let mut numbers = FxHashMap::default();
        numbers.reserve(mesh.vertices.len());
        mesh.renumber(|_, vertex, kept| {
            let cell = grid.cell(vertex);
            *numbers.entry(cell).or_insert_with(|| push(kept, grid.point(cell)))
        });
        self.remove_slivers(node, mesh, Some(grid));
    }

    fn is_sliver(&self, node: &Node, [a, b, c]: [Vec3; 3]) -> bool {
        let (first, second, axes) = (b - a, c - a, node.world.matrix3);
        let own = first.cross(second).length_squared();
        (axes * first).cross(axes * second).length_squared() <= PHYSICS_AREA_MEASURE
            || (!self.collapses && own <= PHYSICS_AREA_MEASURE)
            || (node.scale <= 1.0 && own < self.area_measure)
    }

    /// Merges the ends of each sliver's shortest edge, which leaves no hole.
    fn remove_slivers(&self, node: &Node, mesh: &mut Mesh, grid: Option<&Grid>) {
        let mut merged_into: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
        let mut faces = std::mem::take(&mut mesh.faces);
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            faces.retain_mut(|face| {
                *face = face.map(|corner| survivor(&mut merged_into, corner));
                let corners = mesh.corners(*face);
                if !has_three_corners(*face) || !self.is_sliver(node, corners) {
                    return has_three_corners(*face);
                }
                let length = |edge: usize| corners[edge].distance_squared(corners[(edge + 1) % 3]);
                let from =
                    (1..3).fold(0, |shortest, edge| if length(edge) < length(shortest) { edge } else { shortest });
                let to = (from + 1) % 3;
                let (middle, kept) = (corners[from].midpoint(corners[to]), face[from].min(face[to]));
                mesh.vertices[kept as usize] = grid.map_or(middle, |grid| grid.point(grid.cell(middle)));
                merged_into[face[from].max(face[to]) as usize] = kept;
                has_moved = true;
                false
            });
        }
        mesh.faces = faces;
        mesh.drop_unused_vertices();
    }
}

/// The vertex that this one has been merged into, through any number of steps.
fn survivor(merged_into: &mut [u32], mut vertex: u32) -> u32 {
    while merged_into[vertex as usize] != vertex {
        merged_into[vertex as usize] = merged_into[merged_into[vertex as usize] as usize];
        vertex = merged_into[vertex as usize];
    }
    vertex
}

/// The box of the grid that the meshes with `bit` share. The game makes none if one of them is solid.
fn shared_bounds(nodes: &[Node], meshes: &[Mesh], bit: u16) -> Option<Bounds> {
    let members = || nodes.iter().zip(meshes).filter(|(node, mesh)| node.has(bit) && !mesh.faces.is_empty());
    let has_grid = members().all(|(node, _)| !node.has(SOLID));
    has_grid.then(|| Bounds::of(members().flat_map(|(node, mesh)| mesh.placed(&node.world))))
}

struct Grid {
    origin: DVec3,
    step: DVec3,
    from_node: Affine3,
    to_node: Affine3,
}

impl Grid {
    fn new(bounds: Bounds, from_node: Affine3, to_node: Affine3) -> Self {
        let span = (bounds.max.as_dvec3() - bounds.min.as_dvec3()).max(DVec3::splat(LEAST_GRID_SPAN));
        Self { origin: bounds.min.as_dvec3(), step: span / GRID_STEPS, from_node, to_node }
    }

    fn cell(&self, vertex: Vec3) -> glam::UVec3 {
        ((self.from_node.transform_point3(vertex).as_dvec3() - self.origin) / self.step + 0.5).as_uvec3()
    }

    fn point(&self, cell: glam::UVec3) -> Vec3 {
        self.to_node.transform_point3((self.origin + cell.as_dvec3() * self.step).as_vec3())
    }
}

/// Merges each vertex into the first kept one within `distance`.
pub fn weld(mesh: &mut Mesh, distance: f32) {
    /// Cells are this many distances wide, so most searches look at few cells and each holds few kept vertices.
    const CELL_WIDTH: f64 = 8.0;
    const LEAST_DISTANCE: f64 = 1e-9;
    let reach = f64::from(distance).max(LEAST_DISTANCE);
    let cell_of = |point: DVec3| (point / (CELL_WIDTH * reach) + 0.5).floor().as_i64vec3();
    // The vertices of a cell form a chain, from the last one kept.
    let (mut last_in_cell, mut previous) = (FxHashMap::<I64Vec3, u32>::default(), Vec::<Option<u32>>::new());
    mesh.renumber(|_, vertex, kept| {
        let point = vertex.as_dvec3();
        let (low, high) = (cell_of(point - reach), cell_of(point + reach));
        let cells = (low.x..=high.x)
            .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| I64Vec3::new(x, y, z))));
        let near = cells
            .flat_map(|cell| std::iter::successors(last_in_cell.get(&cell).copied(), |&at| previous[at as usize]))
            .filter(|&at| kept[at as usize].distance_squared(vertex) <= distance * distance)
            .min();
        near.unwrap_or_else(|| {
            let number = push(kept, vertex);
            previous.push(last_in_cell.insert(cell_of(point), number));
            number
        })
    });
}

/// Whether a face has no area, or two corners in one cell of the physics library's own grid.
pub fn has_vanishing_face(mesh: &Mesh) -> bool {
    let bounds = mesh.bounds();
    let scale = PHYSICS_GRID_STEPS / bounds.size().as_dvec3().max(DVec3::splat(f32::MIN_POSITIVE.into()));
    mesh.faces.iter().map(|&face| mesh.corners(face)).any(|[a, b, c]| {
        let [first, second, third] = [a, b, c].map(|corner| ((corner - bounds.min).as_dvec3() * scale).round());
        (b - a).cross(c - a).length_squared() <= PHYSICS_AREA_MEASURE
            || first == second
            || second == third
            || first == third
    })
}
