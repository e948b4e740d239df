//! A model as parallel rays along one axis meet it, in the space of the grid of cells.

use std::ops::Range;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::cells::{Cells, SIDE};
use crate::classes::dagor::geometry::Bounds;

/// In distances between rays. Faces are drawn so much larger, so that no ray slips between two that meet.
const OVERLAP: f32 = 0.01;
/// In cells. Depths this close are one surface.
const DEPTH_SLACK: f32 = 1e-3;
/// A face with less than this, in squared distances between rays, is seen edge-on.
const LEAST_AREA: f32 = 1e-6;

/// The depths of the first and the last face on a ray.
#[derive(Clone, Copy)]
struct Hits {
    near: f32,
    far: f32,
}

impl Hits {
    const NONE: Self = Self { near: f32::INFINITY, far: f32::NEG_INFINITY };
    const ALL: Self = Self { near: f32::NEG_INFINITY, far: f32::INFINITY };
}

pub struct View {
    pub axis: usize,
    /// The axes along a row of rays and along a column.
    sideways: [usize; 2],
    /// Along those.
    rays_per_cell: [usize; 2],
    /// Row by row.
    hits: Vec<Hits>,
    /// For each ray, a bit for each cell in which it meets a face.
    crossings: Vec<u32>,
}

impl View {
    pub fn new(axis: usize, rays_per_cell: [usize; 3]) -> Self {
        let sideways = [(axis + 1) % 3, (axis + 2) % 3];
        let rays_per_cell = sideways.map(|axis| rays_per_cell[axis]);
        let count = SIDE * rays_per_cell[0] * SIDE * rays_per_cell[1];
        Self { axis, sideways, rays_per_cell, hits: vec![Hits::NONE; count], crossings: vec![0; count] }
    }

    fn width(&self) -> usize {
        SIDE * self.rays_per_cell[0]
    }

    /// x and y count rays, with a ray at each whole number, and z is the depth.
    fn project(&self, point: Vec3) -> Vec3 {
        let [x, y] = [0, 1].map(|side| point[self.sideways[side]] * self.rays_per_cell[side] as f32 - 0.5);
        Vec3::new(x, y, point[self.axis])
    }

    /// The rays from `low` to `high`, in a row for side 0 and in a column for side 1.
    fn rays_between(&self, side: usize, low: f32, high: f32) -> Range<usize> {
        // A cast to few bits rounds towards zero and stops there, at a fraction of the cost of `ceil` and `floor`.
        let count = (SIDE * self.rays_per_cell[side]) as u16;
        let start = count.saturating_sub((f32::from(count) - low) as u16);
        start.into()..count.min((high + 1.0) as u16).into()
    }

    /// Returns how many rows and rays it looked at.
    pub fn draw(&mut self, corners: [Vec3; 3]) -> usize {
        let [a, b, c] = corners.map(|corner| self.project(corner));
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let columns = self.rays_between(0, low.x - OVERLAP, high.x + OVERLAP);
        let rows = self.rays_between(1, low.y - OVERLAP, high.y + OVERLAP);
        if columns.is_empty() || rows.is_empty() {
            return 0;
        }
        let normal = (b - a).cross(c - a);
        if normal.z.abs() < LEAST_AREA {
            return 0;
        }
        let slope = -normal.xy() / normal.z;
        let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| Edge::new(from.xy(), to.xy(), normal.z.signum()));
        let mut work = rows.len();
        for row in rows {
            let y = f32::from(row as u16);
            let (left, right) = span_inside(&edges, y, (low.x - OVERLAP, high.x + OVERLAP));
            let row_start = row * self.width();
            let depth_at_a = a.z + slope.y * (y - a.y);
            for column in self.rays_between(0, left, right) {
                let depth = depth_at_a + slope.x * (f32::from(column as u16) - a.x);
                self.add_hit(row_start + column, lesser(greater(depth, low.z), high.z));
                work += 1;
            }
        }
        work
    }

    fn add_hit(&mut self, ray: usize, depth: f32) {
        let hits = &mut self.hits[ray];
        hits.near = lesser(hits.near, depth);
        hits.far = greater(hits.far, depth);
        self.crossings[ray] |= 1 << (depth as u8).min(SIDE as u8 - 1);
    }

    /// As if a face covered the whole grid at depth 0.
    pub fn close_near_end(&mut self) {
        for ray in 0..self.hits.len() {
            self.add_hit(ray, 0.0);
        }
    }

    /// Adds the cells in which a ray meets a face, and those that a ray reaches from either end.
    pub fn mark(&self, crossed: &mut Cells, seen: &mut Cells) {
        let [across, down] = self.rays_per_cell;
        for (row, rays) in self.crossings.chunks(down * self.width()).enumerate() {
            for column in 0..SIDE {
                let mut crossed_here = 0;
                let mut seen_here = 0;
                for &crossings in rays.chunks(self.width()).flat_map(|rays| &rays[column * across..][..across]) {
                    crossed_here |= crossings;
                    seen_here |= outer_cells(crossings);
                }
                let mut start = [0; 3];
                start[self.sideways[0]] = column;
                start[self.sideways[1]] = row;
                crossed.add_line(start, self.axis, crossed_here);
                seen.add_line(start, self.axis, seen_here);
            }
        }
    }

    /// The depths between which every ray through the box has a face before it and behind it.
    fn covered_depths(&self, bounds: Bounds) -> Hits {
        let low = self.project(bounds.min);
        let high = self.project(bounds.max);
        // A ray that only grazes the box does not count.
        let columns = self.rays_between(0, low.x + OVERLAP, high.x - OVERLAP);
        let mut covered = Hits::ALL;
        for row in self.rays_between(1, low.y + OVERLAP, high.y - OVERLAP) {
            for column in columns.clone() {
                let hits = self.hits[row * self.width() + column];
                covered = Hits { near: covered.near.max(hits.near), far: covered.far.min(hits.far) };
            }
        }
        covered
    }

    pub fn covers(&self, bounds: Bounds) -> bool {
        let Hits { near, far } = self.covered_depths(bounds);
        near <= bounds.min[self.axis] + DEPTH_SLACK && far >= bounds.max[self.axis] - DEPTH_SLACK
    }

    /// What lies before and behind a box of whole cells, up to the outer faces and at most one cell deep.
    pub fn slabs_up_to_the_walls(&self, bounds: Bounds) -> [Bounds; 2] {
        let Hits { near, far } = self.covered_depths(bounds);
        let front = bounds.min[self.axis];
        let back = bounds.max[self.axis];
        let slab = |from: f32, to: f32| {
            let mut slab = bounds;
            slab.min[self.axis] = from;
            slab.max[self.axis] = to;
            slab
        };
        [slab(near.clamp(front - 1.0, front), front), slab(back, far.clamp(back, back + 1.0))]
    }
}

/// One instruction, which `f32::min` is not.
fn lesser(left: f32, right: f32) -> f32 {
    if left < right { left } else { right }
}

fn greater(left: f32, right: f32) -> f32 {
    if left > right { left } else { right }
}

/// An edge of a face, moved outwards by [`OVERLAP`]. It bounds the rows on one side, or if it is level on neither.
struct Edge {
    point: Vec2,
    /// How far it moves along a row from one row to the next.
    slope: f32,
    /// Added to where it meets a row, this gives the limits. The one that it does not set is infinite.
    to_left_limit: f32,
    to_right_limit: f32,
}

impl Edge {
    /// `turn` is 1 if the face lies to the left of the way from `from` to `to`, and otherwise -1.
    fn new(from: Vec2, to: Vec2, turn: f32) -> Self {
        let inwards = (to - from).perp() * turn;
        let slope = if inwards.x == 0.0 { 0.0 } else { -inwards.y / inwards.x };
        let overlap = OVERLAP * (1.0 + slope.abs());
        let to_left_limit = if inwards.x > 0.0 { -overlap } else { f32::NEG_INFINITY };
        let to_right_limit = if inwards.x < 0.0 { overlap } else { f32::INFINITY };
        Self { point: from, slope, to_left_limit, to_right_limit }
    }
}

/// Narrows a span of the row at `y` to what lies inside the edges.
fn span_inside(edges: &[Edge; 3], y: f32, (mut left, mut right): (f32, f32)) -> (f32, f32) {
    for edge in edges {
        let x = edge.point.x + edge.slope * (y - edge.point.y);
        left = greater(x + edge.to_left_limit, left);
        right = lesser(x + edge.to_right_limit, right);
    }
    (left, right)
}

/// The cells up to the first crossing and from the last one on, with those two.
fn outer_cells(crossings: u32) -> u32 {
    let up_to_first = crossings ^ crossings.wrapping_sub(1);
    let from_last = u32::MAX << crossings.checked_ilog2().unwrap_or(0);
    up_to_first | from_last
}
