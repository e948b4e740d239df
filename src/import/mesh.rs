//! Triangles with their vertices, materials and weights.

use std::hash::{Hash, Hasher};

use glam::{DAffine3, DMat3, Vec2, Vec3};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::diagnostic::{Result, ensure};

/// The builder drops a face if the square of twice its area is below this.
const LEAST_AREA_MEASURE: f32 = 1e-20;

/// Its front is the side that `(b - a) x (c - a)` points to.
pub type Triangle = [u32; 3];

/// It has no padding, since vertices are compared as bytes.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Vertex {
    pub position: Vec3,
    /// Zero from a reader stands for that of the face.
    pub normal: Vec3,
    /// With v running down the image.
    pub uv: Vec2,
    /// In sRGB.
    pub colour: Vec3,
    /// That of every triangle that uses it.
    pub material: u32,
    /// An index into the mesh's weight sets, if it has any.
    pub weight_set: u32,
}

#[derive(Clone, Copy)]
pub struct Influence {
    /// An index into a skin.
    pub joint: usize,
    pub weight: f32,
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    pub has_colours: bool,
    /// The weights of a set sum to 1, unless it is empty.
    pub weight_sets: Vec<Vec<Influence>>,
}

impl Mesh {
    /// Makes what a reader has gathered fit for use: every normal has a direction, and equal vertices are one.
    pub fn finish(mut self) -> Result<Self> {
        for vertex in &mut self.vertices {
            let Vertex { position, normal, uv, colour, .. } = *vertex;
            let is_finite = position.is_finite() && normal.is_finite() && uv.is_finite() && colour.is_finite();
            ensure!(is_finite, "a vertex has a number that is not finite");
            vertex.normal = normal.normalize_or_zero();
        }
        self.add_flat_normals();
        if self.triangles.is_empty() {
            return Ok(Self::default());
        }
        let (count, remap) = meshopt::generate_vertex_remap(&self.vertices, Some(self.triangles.as_flattened()));
        self.vertices = meshopt::remap_vertex_buffer(&self.vertices, count, &remap);
        for corner in self.triangles.as_flattened_mut() {
            *corner = remap[*corner as usize];
        }
        Ok(self)
    }

    fn add_flat_normals(&mut self) {
        if self.vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
            return;
        }
        for triangle in &mut self.triangles {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize].position.as_dvec3());
            let normal = (b - a).cross(c - a).try_normalize().map_or(Vec3::Y, |normal| normal.as_vec3());
            for corner in triangle {
                let vertex = self.vertices[*corner as usize];
                if vertex.normal == Vec3::ZERO {
                    *corner = self.vertices.len() as u32;
                    self.vertices.push(Vertex { normal, ..vertex });
                }
            }
        }
    }

    /// Moves the mesh, and keeps its front outside even if the matrix mirrors.
    pub fn transform(&mut self, matrix: DAffine3) {
        let movement = Movement::new(matrix);
        for vertex in &mut self.vertices {
            *vertex = movement.apply(*vertex);
        }
        if matrix.matrix3.determinant() < 0.0 {
            for triangle in &mut self.triangles {
                triangle.swap(1, 2);
            }
        }
    }
}

/// A matrix, with the one that turns normals to match.
pub struct Movement {
    matrix: DAffine3,
    for_normals: DMat3,
}

impl Movement {
    pub fn new(matrix: DAffine3) -> Self {
        // Cofactors point as the inverse transpose does, and exist for every matrix.
        let [x, y, z] = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        Self { matrix, for_normals: cofactors * matrix.matrix3.determinant().signum() }
    }

    pub fn apply(&self, vertex: Vertex) -> Vertex {
        let normal = vertex.normal.as_dvec3();
        Vertex {
            position: self.matrix.transform_point3(vertex.position.as_dvec3()).as_vec3(),
            normal: (self.for_normals * normal).normalize_or(normal).as_vec3(),
            ..vertex
        }
    }
}

/// Whether the builder keeps this triangle.
pub fn has_area(vertices: &[Vertex], triangle: Triangle) -> bool {
    let [a, b, c] = triangle.map(|corner| vertices[corner as usize].position);
    (b - a).cross(c - a).length_squared() >= LEAST_AREA_MEASURE
}

/// The vertices that these triangles use, in the order of their first use, and the triangles as indices into those.
pub fn compact<T: Copy>(vertices: &[T], triangles: &[Triangle]) -> (Vec<T>, Vec<Triangle>) {
    const UNUSED: u32 = u32::MAX;
    let mut numbers = vec![UNUSED; vertices.len()];
    let mut used = Vec::new();
    let mut triangles = triangles.to_vec();
    for corner in triangles.as_flattened_mut() {
        let number = &mut numbers[*corner as usize];
        if *number == UNUSED {
            *number = used.len() as u32;
            used.push(vertices[*corner as usize]);
        }
        *corner = *number;
    }
    (used, triangles)
}

/// Joins the vertices that have the same position and weights. Gives the joined ones, and the triangles on those.
pub fn weld(vertices: &[Vertex], triangles: &[Triangle]) -> (Vec<(Vec3, u32)>, Vec<Triangle>) {
    // Adding zero turns -0 into 0.
    let keys: Vec<(Vec3, u32)> = vertices.iter().map(|vertex| (vertex.position + 0.0, vertex.weight_set)).collect();
    let (count, remap) = meshopt::generate_vertex_remap(&keys, Some(triangles.as_flattened()));
    let welded = triangles.iter().map(|triangle| triangle.map(|corner| remap[corner as usize])).collect();
    (meshopt::remap_vertex_buffer(&keys, count, &remap), welded)
}

/// Gathers the distinct weight sets of a mesh.
#[derive(Default)]
pub struct WeightSets(IndexSet<Vec<Influence>, FxBuildHasher>);

impl WeightSets {
    /// Gives the set's number. A joint may occur several times, and the weights may have any sum.
    pub fn add(&mut self, influences: impl IntoIterator<Item = Influence>) -> Result<u32> {
        let mut set: Vec<Influence> = Vec::new();
        for influence in influences {
            ensure!(influence.weight.is_finite(), "a vertex has a weight that is not finite");
            if influence.weight > 0.0 {
                set.push(influence);
            }
        }
        let sum: f64 = set.iter().map(|influence| f64::from(influence.weight)).sum();
        for influence in &mut set {
            influence.weight = (f64::from(influence.weight) / sum) as f32;
        }
        set.sort_by_key(|influence| influence.joint);
        set.dedup_by(|later, earlier| {
            let is_repeat = later.joint == earlier.joint;
            if is_repeat {
                earlier.weight += later.weight;
            }
            is_repeat
        });
        Ok(self.0.insert_full(set).0 as u32)
    }

    /// Empty if no vertex has a weight, so that the mesh is rigid.
    pub fn into_list(self) -> Vec<Vec<Influence>> {
        if self.0.iter().all(Vec::is_empty) { Vec::new() } else { self.0.into_iter().collect() }
    }
}

impl PartialEq for Influence {
    fn eq(&self, other: &Self) -> bool {
        self.joint == other.joint && self.weight.to_bits() == other.weight.to_bits()
    }
}

impl Eq for Influence {}

impl Hash for Influence {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.joint, self.weight.to_bits()).hash(hasher);
    }
}
