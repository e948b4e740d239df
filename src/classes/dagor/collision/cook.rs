//! Turns the nodes of the raw form into those of the cooked one, which the game uses as they are.

use std::cmp::Ordering;

use glam::{Affine3, Mat3, Mat4, Vec3};
use indexmap::IndexMap;

use super::behaviour::{COLLIDABLE, TRACEABLE, UNSTORED};
use super::clean::{Cleaner, has_vanishing_face};
use super::node::{MatrixClass, Node};
use super::{Collision, NAME, flag, keys};
use crate::classes::Context;
use crate::classes::dagor::collision_source::Shape;
use crate::classes::dagor::geometry::{Bounds, BoxTree, Sphere, eigen};
use crate::diagnostic::{Result, bail};
use crate::text;

const MATRIX_TOLERANCE: f32 = 0.001;
/// What the game allows for the error of a matrix that is nearly rigid, and of a singular value.
const RIGID_MARGIN: f32 = 1.0015;
const GENERAL_MARGIN: f32 = 1.0002;
const MAX_MERGED_VERTICES: usize = 65530;

pub fn cook(context: &Context<'_>, collision: &mut Collision, collapses: bool) -> Result<()> {
    let (nodes, stores_behaviours) = (&mut collision.nodes, collision.flags & flag::BEHAVIOURS != 0);
    nodes.iter_mut().for_each(|node| convert(node, stores_behaviours));
    nodes.retain(|node| !node.bounds.is_empty());
    sort(nodes);
    let is_inverted = |node: &&Node| node.shape == Shape::Mesh && node.world.matrix3.determinant() > 0.0;
    if keys::FAIL_ON_INVERTED_MESH.of_class(context, NAME)
        && let Some(node) = nodes.iter().find(is_inverted)
    {
        bail!("node `{}` has a matrix with a positive determinant, and `errorOnInvertedMesh` is set", node.name);
    }

    let cleaner = Cleaner::new(context, collapses)?;
    cleaner.clean(context, nodes)?;
    if collapses {
        collision.flags |= flag::COLLAPSED | collapse(context, &cleaner, nodes)?;
    }
    sort(nodes);
    if keys::FAIL_ON_VANISHING_FACE.of_class(context, NAME)
        && !keys::SKIP_PHYSICS_TEST.get(context.settings())
        && let Some(node) = nodes.iter().find(|node| has_vanishing_face(&node.mesh))
    {
        bail!("node `{}` has a face too small for physics, and `joltDegenerativeTriFailExport` is set", node.name);
    }
    Ok(())
}

fn convert(node: &mut Node, stores_behaviours: bool) {
    if node.mesh.faces.is_empty() {
        node.mesh.vertices.clear();
    } else {
        node.bounds = node.mesh.bounds();
    }
    node.mesh.faces.iter_mut().for_each(|face| face.swap(1, 2));
    if !stores_behaviours {
        node.behaviour = UNSTORED;
    }
    (node.class, node.scale) = classify(&node.world);
    if node.class != MatrixClass::Identity && !node.bounds.is_empty() {
        place_primitive(node);
    }
}

/// The class of a matrix, and the most that it stretches anything.
fn classify(matrix: &Affine3) -> (MatrixClass, f32) {
    let Mat3 { x_axis: x, y_axis: y, z_axis: z } = matrix.matrix3;
    let squares = Vec3::new(x.length_squared(), y.length_squared(), z.length_squared());
    let is_small = |values: Vec3| values.abs().max_element() < MATRIX_TOLERANCE;
    if !is_small(Vec3::new(x.dot(y), x.dot(z), y.dot(z))) || !is_small(squares - squares.x) {
        let axes = matrix.matrix3.as_dmat3();
        return (MatrixClass::General, GENERAL_MARGIN * eigen(axes.transpose() * axes).0.max_element().sqrt() as f32);
    }
    if !is_small(squares - 1.0) {
        return (MatrixClass::UniformScale, squares.max_element().sqrt());
    }
    let class = match (Vec3::new(x.x, y.y, z.z) == Vec3::ONE, matrix.translation.length_squared() < MATRIX_TOLERANCE) {
        (true, true) => MatrixClass::Identity,
        (true, false) => MatrixClass::Translation,
        (false, _) => MatrixClass::Rigid,
    };
    let is_exact = [x, y, z].iter().all(|axis| Vec3::AXES.contains(&axis.abs()));
    (class, if is_exact { 1.0 } else { RIGID_MARGIN })
}

/// The game holds boxes and spheres in node space, and stores what they then cover in world space.
fn place_primitive(node: &mut Node) {
    let Some(inverse) = node.inverse() else { return };
    match node.shape {
        Shape::Box => {
            let own = node.bounds.transformed(&inverse);
            node.bounds = own.transformed(&node.world);
            if node.world.matrix3 != Mat3::IDENTITY {
                node.sphere = Sphere { centre: own.centre(), radius: own.size().length() / 2.0 };
            }
        }
        Shape::Sphere if node.class == MatrixClass::General => node.scale = 1.0,
        Shape::Sphere => {
            let Sphere { centre, radius } = node.sphere;
            node.bounds = Bounds { min: centre - radius, max: centre + radius };
            if node.class != MatrixClass::UniformScale {
                node.sphere.radius *= node.scale;
            }
        }
        _ => {}
    }
}

fn sort(nodes: &mut [Node]) {
    let size = |node: &Node| node.bounds.size().length_squared();
    let order = |left: &Node, right: &Node| -> Ordering {
        size(left).total_cmp(&size(right)).then_with(|| text::to_bytes(&left.name).cmp(&text::to_bytes(&right.name)))
    };
    nodes.sort_by(|left, right| order(left, right).reverse());
}

/// Moves the meshes to world space and joins those that are alike. Gives the flags that follow from the result.
fn collapse(context: &Context<'_>, cleaner: &Cleaner, nodes: &mut Vec<Node>) -> Result<u32> {
    if !nodes.iter().any(|node| node.shape.has_faces()) {
        return Ok(0);
    }
    nodes.iter_mut().filter(|node| !node.mesh.faces.is_empty()).for_each(move_to_world);
    merge_alike(nodes);
    sort(nodes);
    cleaner.clean(context, nodes)?;
    let agree = nodes.iter().all(|node| !node.shape.has_faces() || node.has(TRACEABLE) == node.has(COLLIDABLE));
    let two_sided = keys::TWO_SIDED.get(context.settings());
    Ok(if agree { flag::SAME_NODES_FOR_RAYS_AND_PHYSICS } else { 0 } | if two_sided { flag::TWO_SIDED } else { 0 })
}

fn move_to_world(node: &mut Node) {
    let Some(inverse) = node.inverse().filter(|_| node.class != MatrixClass::Identity) else { return };
    node.mesh.vertices = node.mesh.placed(&node.world).collect();
    let for_planes = Mat4::from(inverse).transpose();
    node.planes.iter_mut().for_each(|plane| *plane = for_planes * *plane);
    if node.world.matrix3.determinant() < 0.0 {
        node.mesh.faces.iter_mut().for_each(|face| face.swap(0, 2));
    }
    settle_in_world(node);
}

fn settle_in_world(node: &mut Node) {
    (node.world, node.class, node.scale) = (Affine3::IDENTITY, MatrixClass::Identity, 1.0);
    node.refit();
}

fn merge_alike(nodes: &mut Vec<Node>) {
    let mut groups: IndexMap<(String, bool), Vec<usize>> = IndexMap::new();
    for (index, node) in nodes.iter().enumerate() {
        let is_mesh_in_world = node.shape == Shape::Mesh && node.class == MatrixClass::Identity;
        if is_mesh_in_world && node.has(TRACEABLE) && !node.mesh.faces.is_empty() {
            groups.entry((node.material.clone(), node.has(COLLIDABLE))).or_default().push(index);
        }
    }
    let mut is_merged = vec![false; nodes.len()];
    for group in groups.values() {
        if group.iter().map(|&index| nodes[index].mesh.vertices.len()).sum::<usize>() <= MAX_MERGED_VERTICES {
            for &index in &group[1..] {
                let mesh = std::mem::take(&mut nodes[index].mesh);
                nodes[group[0]].mesh.append(&mesh, &Affine3::IDENTITY);
                is_merged[index] = true;
            }
            settle_in_world(&mut nodes[group[0]]);
        }
    }
    let mut is_merged = is_merged.into_iter();
    nodes.retain(|_| is_merged.next() == Some(false));
}

/// For each sorted node, the smallest earlier one whose box holds its box.
pub fn containers(nodes: &[Node]) -> Vec<Option<usize>> {
    let tree = BoxTree::new(nodes.iter().map(|node| node.bounds));
    nodes.iter().enumerate().map(|(index, node)| tree.last_before(index, |bounds| bounds.holds(node.bounds))).collect()
}

/// The points in world space that the bounds of the whole must hold.
pub fn extreme_points(nodes: &[Node]) -> impl Iterator<Item = Vec3> {
    nodes.iter().flat_map(|node| {
        let matrix = if node.shape == Shape::Capsule { node.world } else { Affine3::IDENTITY };
        let corners = (!node.shape.has_faces()).then(|| node.bounds.corners().map(|at| matrix.transform_point3(at)));
        node.mesh.placed(&node.world).chain(corners.into_iter().flatten())
    })
}
