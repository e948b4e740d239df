//! Reads the meshes of the nodes that are shown.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::document::{Document, Primitive};
use super::materials::{Mapping, Materials};
use crate::diagnostic::{Result, bail, ensure};
use crate::import::input::Input;
use crate::import::limits;
use crate::import::material::linear_to_srgb;
use crate::import::mesh::{Influence, Mesh, Triangle, Vertex, WeightSets};
use crate::import::scene::Scene;
use crate::import::warnings::{self, subject};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    PointsOrLines,
    Triangles,
    Strip,
    Fan,
}

impl Mode {
    fn of(primitive: &Primitive) -> Result<Self> {
        Ok(match primitive.mode {
            Some(0..=3) => Self::PointsOrLines,
            Some(4) | None => Self::Triangles,
            Some(5) => Self::Strip,
            Some(6) => Self::Fan,
            Some(other) => bail!("there is no primitive mode {other}"),
        })
    }

    fn triangle_count(self, corner_count: usize) -> usize {
        match self {
            Self::PointsOrLines => 0,
            Self::Triangles => corner_count / 3,
            Self::Strip | Self::Fan => corner_count.saturating_sub(2),
        }
    }

    /// The places in the list of corners of one triangle.
    fn corners(self, triangle: usize) -> [usize; 3] {
        match self {
            Self::Strip if triangle % 2 == 1 => [triangle, triangle + 2, triangle + 1],
            Self::Strip => [triangle, triangle + 1, triangle + 2],
            Self::Fan => [triangle + 1, triangle + 2, 0],
            _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
        }
    }
}

/// Gives their meshes to the first `shown_count` nodes of the scene.
pub fn read(buffers: &Buffers<'_>, input: &Input<'_>, shown_count: usize, scene: &mut Scene) -> Result<()> {
    let document = buffers.document;
    let mut users: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (index, node) in scene.nodes[..shown_count].iter().enumerate() {
        if let Some(mesh) = document.nodes.get(node.number)?.mesh {
            users.entry(mesh).or_default().push(index);
        }
    }
    let mut users = Vec::from_iter(users);
    users.sort();
    let mut total: usize = 0;
    for (mesh, nodes) in &users {
        total = total.saturating_add(triangle_count(document, *mesh)?.saturating_mul(nodes.len()));
    }
    limits::check(total, limits::TRIANGLES, "triangles, with every use of a mesh counted")?;

    let mut reader = Reader { buffers, input, materials: Materials::new(buffers, input)? };
    for (number, nodes) in users {
        let mesh = document.meshes.get(number)?;
        let subject = subject("mesh", mesh.name.as_deref().unwrap_or_default(), number);
        let first = scene.meshes.len();
        reader.add_meshes(&mesh.primitives, &subject, scene).map_err(|error| error.about(&subject))?;
        for node in nodes {
            scene.nodes[node].meshes.extend(first..scene.meshes.len());
        }
    }
    Ok(())
}

fn triangle_count(document: &Document, mesh: usize) -> Result<usize> {
    let mut total: usize = 0;
    for primitive in &document.meshes.get(mesh)?.primitives {
        if let Some(corners) = primitive.indices.or(primitive.attributes.get("POSITION").copied()) {
            total = total.saturating_add(Mode::of(primitive)?.triangle_count(document.accessors.get(corners)?.count));
        }
    }
    Ok(total)
}

struct Reader<'a> {
    buffers: &'a Buffers<'a>,
    input: &'a Input<'a>,
    materials: Materials<'a>,
}

impl Reader<'_> {
    /// Adds one mesh for the primitives that have joints, and one for the others.
    fn add_meshes(&mut self, primitives: &[Primitive], subject: &str, scene: &mut Scene) -> Result<()> {
        let (skinned, rigid): (Vec<_>, Vec<_>) =
            primitives.iter().partition(|primitive| primitive.attributes.contains_key("JOINTS_0"));
        for group in [rigid, skinned] {
            let mut mesh = Mesh::default();
            let mut weight_sets = WeightSets::default();
            for primitive in group {
                if !primitive.targets.is_empty() {
                    self.input.warnings.add(warnings::MORPHS, subject);
                }
                if Mode::of(primitive)? == Mode::PointsOrLines {
                    self.input.warnings.add(warnings::POINTS_AND_LINES, subject);
                } else if primitive.attributes.contains_key("POSITION") {
                    self.add_primitive(primitive, &mut mesh, &mut weight_sets, scene)?;
                }
            }
            mesh.weight_sets = weight_sets.into_list();
            if !mesh.triangles.is_empty() {
                scene.meshes.push(mesh.finish()?);
            }
        }
        Ok(())
    }

    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        mesh: &mut Mesh,
        weight_sets: &mut WeightSets,
        scene: &mut Scene,
    ) -> Result<()> {
        let (material, mapping) = self.materials.get(primitive.material, scene)?;
        let attributes = Attributes::open(self.buffers, primitive, mapping)?;
        let vertex_count = attributes.positions.count;
        let indices = primitive.indices.map(|index| Accessor::open(self.buffers, index, &["SCALAR"])).transpose()?;
        ensure!(indices.as_ref().is_none_or(Accessor::has_unsigned_integers), "its indices are no unsigned integers");
        if attributes.positions.is_blank() || indices.as_ref().is_some_and(Accessor::is_blank) {
            return Ok(());
        }
        mesh.has_colours |= attributes.colours.is_some();

        // Many primitives may share one long list of vertices, so only those that this one uses are read.
        let mut numbers: Vec<Option<u32>> = Vec::new();
        let mode = Mode::of(primitive)?;
        for number in 0..mode.triangle_count(indices.as_ref().map_or(vertex_count, |indices| indices.count)) {
            let mut triangle = Triangle::default();
            for (corner, place) in triangle.iter_mut().zip(mode.corners(number)) {
                let index = indices.as_ref().map_or(place, |indices| indices.get::<1>(place)[0] as usize);
                ensure!(index < vertex_count, "a triangle uses vertex {index}, but there are only {vertex_count}");
                if index >= numbers.len() {
                    numbers.resize(index + 1, None);
                }
                *corner = *numbers[index].get_or_insert(mesh.vertices.len() as u32);
                if *corner as usize == mesh.vertices.len() {
                    mesh.vertices.push(attributes.vertex(index, material, weight_sets)?);
                }
            }
            mesh.triangles.push(triangle);
        }
        Ok(())
    }
}

/// The accessors of a primitive. None has fewer elements than the positions.
struct Attributes<'a> {
    positions: Accessor<'a>,
    normals: Option<Accessor<'a>>,
    uvs: Option<Accessor<'a>>,
    mapping: Mapping,
    colours: Option<Accessor<'a>>,
    joints_and_weights: Vec<(Accessor<'a>, Accessor<'a>)>,
}

impl<'a> Attributes<'a> {
    fn open(buffers: &'a Buffers<'_>, primitive: &Primitive, mapping: Mapping) -> Result<Self> {
        let positions = Accessor::open(buffers, primitive.attributes["POSITION"], &["VEC3"])?;
        let open = |name: &str, shapes: &[&str]| {
            let Some(&index) = primitive.attributes.get(name) else { return Ok(None) };
            let accessor = Accessor::open(buffers, index, shapes)?;
            ensure!(accessor.count >= positions.count, "`{name}` has fewer elements than `POSITION`");
            Ok(Some(accessor))
        };
        let mut joints_and_weights = Vec::new();
        for set in 0.. {
            let Some(joints) = open(&format!("JOINTS_{set}"), &["VEC4"])? else { break };
            let Some(weights) = open(&format!("WEIGHTS_{set}"), &["VEC4"])? else {
                bail!("it has `JOINTS_{set}` and no `WEIGHTS_{set}`")
            };
            joints_and_weights.push((joints, weights));
        }
        Ok(Self {
            normals: open("NORMAL", &["VEC3"])?,
            uvs: open(&format!("TEXCOORD_{}", mapping.uv_set), &["VEC2"])?,
            mapping,
            colours: open("COLOR_0", &["VEC3", "VEC4"])?,
            joints_and_weights,
            positions,
        })
    }

    fn vertex(&self, index: usize, material: usize, weight_sets: &mut WeightSets) -> Result<Vertex> {
        let vector = |accessor: &Accessor<'_>| DVec3::from(accessor.get(index)).as_vec3();
        let mut vertex = Vertex {
            position: vector(&self.positions),
            normal: self.normals.as_ref().map_or(Vec3::ZERO, vector),
            colour: Vec3::ONE,
            material: material as u32,
            ..Vertex::default()
        };
        if let Some(uvs) = &self.uvs {
            vertex.uv = self.mapping.transform.transform_point2(uvs.get(index).into()).as_vec2();
        }
        if let Some(linear) = self.colours.as_ref().map(vector) {
            ensure!(linear.is_finite(), "a vertex has a colour that is not finite");
            vertex.colour = linear.map(linear_to_srgb);
        }
        if !self.joints_and_weights.is_empty() {
            let sets = self.joints_and_weights.iter();
            let pairs =
                sets.flat_map(|(joints, weights)| joints.get::<4>(index).into_iter().zip(weights.get::<4>(index)));
            let influences = pairs.map(|(joint, weight)| Influence { joint: joint as usize, weight: weight as f32 });
            vertex.weight_set = weight_sets.add(influences)?;
        }
        Ok(vertex)
    }
}
