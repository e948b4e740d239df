//! Bare triangles.

use glam::{Affine3, Vec3};

use crate::classes::dagor::geometry::Bounds;

#[derive(Clone, Default)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub faces: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().copied())
    }

    pub fn placed(&self, matrix: &Affine3) -> impl Iterator<Item = Vec3> + Clone {
        self.vertices.iter().map(|&vertex| matrix.transform_point3(vertex))
    }

    pub fn corners(&self, face: [u32; 3]) -> [Vec3; 3] {
        face.map(|corner| self.vertices[corner as usize])
    }

    /// Adds another mesh, moved by `matrix`.
    pub fn append(&mut self, other: &Self, matrix: &Affine3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.placed(matrix));
        self.faces.extend(other.faces.iter().map(|face| face.map(|corner| first + corner)));
    }

    /// Replaces the vertices. `place` gives each old one its number in the new list, which it extends as needed.
    /// Faces that are left with a repeated corner go.
    pub fn renumber(&mut self, mut place: impl FnMut(usize, Vec3, &mut Vec<Vec3>) -> u32) {
        let old = std::mem::take(&mut self.vertices).into_iter().enumerate();
        let numbers: Vec<u32> = old.map(|(index, vertex)| place(index, vertex, &mut self.vertices)).collect();
        self.faces.retain_mut(|face| {
            *face = face.map(|corner| numbers[corner as usize]);
            has_three_corners(*face)
        });
    }

    pub fn drop_unused_vertices(&mut self) {
        let mut is_used = vec![false; self.vertices.len()];
        self.faces.as_flattened().iter().for_each(|&corner| is_used[corner as usize] = true);
        self.renumber(|index, vertex, kept| if is_used[index] { push(kept, vertex) } else { 0 });
    }
}

pub fn has_three_corners([a, b, c]: [u32; 3]) -> bool {
    a != b && b != c && a != c
}

/// Appends a vertex and gives its number.
pub fn push(vertices: &mut Vec<Vec3>, vertex: Vec3) -> u32 {
    vertices.push(vertex);
    vertices.len() as u32 - 1
}
