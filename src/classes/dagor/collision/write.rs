//! The raw and the cooked form, as the game loads them.

use super::node::Node;
use super::{Collision, PACKING, cook, flag};
use crate::bytes::Put;
use crate::classes::Context;
use crate::classes::dagor::collision_source::Shape;
use crate::classes::dagor::geometry::{Bounds, Sphere};
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::resource::{Codec, PutResource};

const COOKED_MARK: u32 = super::ID | 1;
const VERSION_WITH_FLAGS: u32 = 0x2018_0510;
const VERSION_WITH_CONVEX: u32 = 0x2016_0120;
const FIRST_VERSION: u32 = 0x2015_0115;
/// The game counts vertices, planes and nodes in 16 bits.
const MAX_VERTICES: usize = 1 << 16;
const MAX_PLANES: usize = u16::MAX as usize;
const NO_NODE: u16 = u16::MAX;

pub fn raw(context: &Context<'_>, collision: &Collision) -> Result<Vec<u8>> {
    check_limits(&collision.nodes)?;
    let (mut sphere, mut data) = (Vec::new(), Vec::new());
    put_sphere(&mut sphere, collision.sphere);
    if collision.flags != 0 {
        data.put_u32(collision.flags);
    }
    data.put_u32(collision.nodes.len() as u32);
    collision.nodes.iter().for_each(|node| put_raw_node(&mut data, node, collision.flags));

    let mut bytes = super::ID.to_le_bytes().to_vec();
    bytes.put_u32(match (collision.flags, collision.has_scripted_convex) {
        (0, false) => FIRST_VERSION,
        (0, true) => VERSION_WITH_CONVEX,
        _ => VERSION_WITH_FLAGS,
    });
    bytes.put_block(Codec::None, &sphere)?;
    PACKING.put_block(context, &mut bytes, &data)?;
    Ok(bytes)
}

fn put_raw_node(data: &mut Vec<u8>, node: &Node, flags: u32) {
    let [low_bits, high_bits] = node.behaviour.to_le_bytes();
    data.put_str(&node.name);
    data.put_str(&node.material);
    data.extend([node.shape as u8, high_bits, 0, 0]);
    if flags & flag::BEHAVIOURS != 0 {
        data.push(low_bits);
    }
    data.put_matrix(&node.world);
    if flags & flag::BONES != 0 {
        data.put_matrix(&node.bone);
    }
    put_sphere(data, node.sphere);
    put_bounds(data, node.bounds);
    if node.shape == Shape::Convex {
        data.put_u32(node.planes.len() as u32);
        node.planes.iter().for_each(|plane| data.put_f32s(&plane.to_array()));
    }
    data.put_u32(node.mesh.vertices.len() as u32);
    node.mesh.vertices.iter().for_each(|&vertex| data.put_vector(vertex));
    data.put_u32(3 * node.mesh.faces.len() as u32);
    node.mesh.faces.as_flattened().iter().for_each(|&corner| data.put_u32(corner));
}

pub fn cooked(context: &Context<'_>, collision: &Collision) -> Result<Vec<u8>> {
    let nodes = &collision.nodes;
    check_limits(nodes)?;
    let bounds = Bounds::of(cook::extreme_points(nodes));
    let sphere =
        if bounds.is_empty() { collision.sphere } else { Sphere::about(bounds.centre(), cook::extreme_points(nodes)) };
    let mut data = Vec::new();
    for wide in [bounds.min.extend(0.0), bounds.max.extend(0.0), sphere.centre.extend(sphere.squared_radius())] {
        data.put_f32s(&wide.to_array());
    }
    put_bounds(&mut data, bounds);
    data.put_f32(sphere.radius);
    data.put_u32(collision.flags);
    data.put_u32(nodes.len() as u32);
    nodes.iter().zip(cook::containers(nodes)).for_each(|(node, container)| put_cooked_node(&mut data, node, container));
    if collision.flags & flag::BONES != 0 {
        nodes.iter().for_each(|node| data.put_matrix(&node.bone));
    }
    let mut bytes = COOKED_MARK.to_le_bytes().to_vec();
    PACKING.put_block(context, &mut bytes, &data)?;
    Ok(bytes)
}

fn put_cooked_node(data: &mut Vec<u8>, node: &Node, container: Option<usize>) {
    data.put_str(&node.name);
    data.put_str(&node.material);
    put_bounds(data, node.bounds);
    put_sphere(data, node.sphere);
    data.put_u16(node.behaviour);
    data.extend([node.class as u8, node.shape as u8]);
    data.put_f32(node.scale);
    data.put_matrix(&node.world);
    data.put_u16(container.map_or(NO_NODE, |index| index as u16));
    data.put_u16(node.planes.len() as u16);
    node.planes.iter().for_each(|plane| data.put_f32s(&plane.to_array()));
    data.put_u32(node.mesh.vertices.len() as u32);
    node.mesh.vertices.iter().for_each(|vertex| data.put_f32s(&vertex.extend(1.0).to_array()));
    data.put_u32(3 * node.mesh.faces.len() as u32);
    node.mesh.faces.as_flattened().iter().for_each(|&corner| data.put_u16(corner as u16));
}

/// Counts the planes that faces are yet to give too, so that a huge solid is refused before it is tested.
pub fn check_planes(nodes: &[Node]) -> Result<()> {
    let count = |node: &Node| if node.planes.is_empty() { node.mesh.faces.len() } else { node.planes.len() };
    let planes: usize = nodes.iter().filter(|node| node.shape == Shape::Convex).map(count).sum();
    ensure!(planes <= MAX_PLANES, "its convex nodes have {planes} planes, and the game allows {MAX_PLANES}");
    Ok(())
}

fn check_limits(nodes: &[Node]) -> Result<()> {
    ensure!(nodes.len() <= NO_NODE.into(), "it has {} nodes, and the game allows {NO_NODE}", nodes.len());
    let Some(node) = nodes.iter().find(|node| node.mesh.vertices.len() > MAX_VERTICES) else { return Ok(()) };
    let count = node.mesh.vertices.len();
    Err(Diagnostic::error(format!("node `{}` has {count} vertices, and the game allows {MAX_VERTICES}", node.name))
        .with_help("split it into several nodes"))
}

fn put_sphere(data: &mut Vec<u8>, sphere: Sphere) {
    data.put_vector(sphere.centre);
    data.put_f32s(&[sphere.radius, sphere.squared_radius()]);
}

fn put_bounds(data: &mut Vec<u8>, bounds: Bounds) {
    data.put_vector(bounds.min);
    data.put_vector(bounds.max);
}
