//! Cuts a node's polygons into triangles, and reads its skin.

use glam::{DVec2, DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::materials::{Mapping, Materials};
use super::obj::SmoothingGroups;
use super::{ObjParts, Places, affine, vector};
use crate::diagnostic::{Result, bail, ensure};
use crate::import::input::Input;
use crate::import::mesh::{Influence, Mesh, Vertex, WeightSets};
use crate::import::scene::{Joint, Scene};
use crate::import::warnings;

pub struct Meshes<'a> {
    input: &'a Input<'a>,
    places: &'a Places,
    /// Only for an OBJ file. The library makes the missing normals of an FBX file.
    smoothing: Option<&'a SmoothingGroups>,
    materials: Materials<'a>,
}

/// The value at a corner, unless the file gives none.
fn at_corner<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn corners_of(face: ufbx::Face) -> std::ops::Range<usize> {
    face.index_begin as usize..face.index_begin as usize + face.num_indices as usize
}

impl<'a> Meshes<'a> {
    pub fn new(input: &'a Input<'a>, places: &'a Places, obj: Option<&'a ObjParts>) -> Self {
        let materials = Materials::new(input, obj.map(|obj| &obj.library));
        Self { input, places, smoothing: obj.map(|obj| &obj.smoothing), materials }
    }

    /// Gives the scene's node `index` the mesh and the skin of `node`.
    pub fn add(&mut self, node: &ufbx::Node, index: usize, scene: &mut Scene) -> Result<()> {
        let Some(source) = node.mesh.as_deref() else { return Ok(()) };
        let subject = scene.nodes[index].subject();
        let has_dual_quaternions = source.skin_deformers.first().is_some_and(|skin| {
            matches!(skin.skinning_method, ufbx::SkinningMethod::DualQuaternion | ufbx::SkinningMethod::BlendedDqLinear)
        });
        let losses = [
            (has_dual_quaternions, "skinning by dual quaternions becomes linear, as in the stock shaders"),
            (source.num_point_faces + source.num_line_faces > 0, warnings::POINTS_AND_LINES),
            (!source.blend_deformers.is_empty(), warnings::MORPHS),
            (!source.cache_deformers.is_empty(), "a vertex cache is dropped, and the base shape stays"),
            (source.skin_deformers.len() > 1, "a mesh has several skins, and all but the first are dropped"),
        ];
        for (_, message) in losses.into_iter().filter(|(applies, _)| *applies) {
            self.input.warnings.add(message, &subject);
        }
        if source.num_triangles == 0 {
            return Ok(());
        }
        let is_in_range = |&point: &u32| (point as usize) < source.vertices.len();
        ensure!(source.vertex_indices.iter().all(is_in_range), "a face uses a vertex that does not exist");

        let mut weight_sets = WeightSets::default();
        let mut sets_of_points = Vec::new();
        if let Some(skin) = source.skin_deformers.first() {
            for point in 0..source.vertices.len() {
                sets_of_points.push(weight_sets.add(influences(skin, point))?);
            }
        }
        let mut mesh = self.triangulate(node, source, &sets_of_points, scene)?;
        mesh.weight_sets = weight_sets.into_list();
        if !mesh.weight_sets.is_empty() {
            scene.nodes[index].skin = Some(scene.skins.len());
            scene.skins.push(self.joints(&source.skin_deformers[0])?);
        }
        scene.nodes[index].meshes.push(scene.meshes.len());
        scene.meshes.push(mesh.finish()?);
        Ok(())
    }

    fn triangulate(&mut self, node: &ufbx::Node, source: &ufbx::Mesh, sets: &[u32], scene: &mut Scene) -> Result<Mesh> {
        let groups = self.smoothing.map(|smoothing| smoothing.of(source)).unwrap_or_default();
        let smooth_normals = smooth_normals(source, groups);
        let mut mesh = Mesh { has_colours: source.vertex_color.exists, ..Mesh::default() };
        let mut cuts = vec![0; 3 * source.max_face_triangles];
        for (number, &face) in source.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
            let slot = source.face_material.get(number).copied().unwrap_or(0);
            let (material, mapping) =
                self.materials.get(node.materials.get(slot as usize).map(|each| &**each), scene)?;
            let first_vertex = mesh.vertices.len() as u32;
            for corner in corners_of(face) {
                let point = source.vertex_indices[corner];
                let mut vertex = corner_vertex(source, corner, mapping);
                vertex.material = material as u32;
                vertex.weight_set = sets.get(point as usize).copied().unwrap_or(0);
                if vertex.normal == Vec3::ZERO {
                    let smooth = groups.get(number).and_then(|&group| smooth_normals.get(&(point, group)));
                    vertex.normal = smooth.map_or(Vec3::ZERO, |sum| sum.normalize_or_zero().as_vec3());
                }
                mesh.vertices.push(vertex);
            }
            let count = ufbx::triangulate_face(&mut cuts, source, face) as usize;
            for cut in &cuts.as_chunks::<3>().0[..count] {
                mesh.triangles.push(cut.map(|corner| first_vertex + (corner - face.index_begin)));
            }
        }
        Ok(mesh)
    }

    fn joints(&self, skin: &ufbx::SkinDeformer) -> Result<Vec<Joint>> {
        let mut joints = Vec::new();
        for cluster in &skin.clusters {
            let place = cluster.bone_node.as_ref().and_then(|bone| self.places.get(&bone.element.typed_id));
            let Some(&node) = place else { bail!("its skin has a bone that is not in the scene") };
            let inverse_bind = affine(&cluster.geometry_to_bone);
            ensure!(inverse_bind.is_finite(), "a bind matrix has a number that is not finite");
            joints.push(Joint { node, inverse_bind });
        }
        Ok(joints)
    }
}

fn influences(skin: &ufbx::SkinDeformer, point: usize) -> impl Iterator<Item = Influence> {
    let weights = skin
        .vertices
        .get(point)
        .map(|vertex| &skin.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]);
    weights
        .into_iter()
        .flatten()
        .map(|each| Influence { joint: each.cluster_index as usize, weight: each.weight as f32 })
}

fn corner_vertex(source: &ufbx::Mesh, corner: usize, mapping: &Mapping) -> Vertex {
    let named_set = source.uv_sets.iter().find(|set| *set.name == *mapping.uv_set);
    let uvs = named_set.map_or(&source.vertex_uv, |set| &set.vertex_uv);
    let uv = at_corner(&uvs.values, &uvs.indices, corner).map(|uv| {
        let mapped = mapping.transform.transform_point2(DVec2::new(uv.x, uv.y));
        DVec2::new(mapped.x, 1.0 - mapped.y).as_vec2()
    });
    let (normals, colours) = (&source.vertex_normal, &source.vertex_color);
    let normal = at_corner(&normals.values, &normals.indices, corner).map(|normal| vector(normal).as_vec3());
    // Both formats store colours in sRGB.
    let colour = at_corner(&colours.values, &colours.indices, corner).map(|rgba| DVec3::new(rgba.x, rgba.y, rgba.z));
    Vertex {
        position: vector(source.vertices[source.vertex_indices[corner] as usize]).as_vec3(),
        normal: normal.unwrap_or_default(),
        uv: uv.unwrap_or_default(),
        colour: colour.map_or(Vec3::ONE, |colour| colour.as_vec3()),
        ..Vertex::default()
    }
}

/// For each point and smoothing group but 0, the sum of the normals of its faces, each as long as its face is large.
fn smooth_normals(source: &ufbx::Mesh, groups: &[u32]) -> FxHashMap<(u32, u32), DVec3> {
    let normals = &source.vertex_normal;
    let lacks_normal = |corner| at_corner(&normals.values, &normals.indices, corner).is_none();
    let mut sums = FxHashMap::default();
    for (&face, &group) in source.faces.iter().zip(groups) {
        if group == 0 || !corners_of(face).any(lacks_normal) {
            continue;
        }
        let points = &source.vertex_indices.as_ref()[corners_of(face)];
        let from_first =
            |point: u32| vector(source.vertices[point as usize]) - vector(source.vertices[points[0] as usize]);
        let normal: DVec3 = points.windows(2).map(|edge| from_first(edge[0]).cross(from_first(edge[1]))).sum();
        for &point in points {
            *sums.entry((point, group)).or_default() += normal;
        }
    }
    sums
}
