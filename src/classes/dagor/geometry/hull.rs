//! Convex hulls by Quickhull, on a grid of integers so that every test of sides is exact.

use std::collections::{BTreeMap, BTreeSet};

use glam::{I64Vec3, Mat3, Vec3};
use rustc_hash::FxHashMap;

use super::Bounds;

/// Steps along each side of the points' box. Volumes on this grid fit in 63 bits.
const GRID_STEPS: f32 = (1 << 19) as f32;
/// A point is no corner unless it stands out by this many steps. It is above what the grid itself moves a point.
const LEAST_HEIGHT: f64 = 4.0;
/// The sine of the least angle at which faces count as different planes.
const LEAST_BEND: f64 = 1e-4;
/// As a share of its length. Rounding can make a flat shape about this thick.
const LEAST_THICKNESS: f32 = 1e-5;

/// The faces of the hull, as indices of `points` wound so that `(c - a) x (b - a)` points outwards.
/// `None` if the points enclose no volume.
pub fn convex_hull(points: &[Vec3]) -> Option<Vec<[u32; 3]>> {
    hull_faces(points, LEAST_HEIGHT)
}

/// Corners of the hull, which may be flat. Those are left out that stand out by less than about `tolerance` times
/// the length of the whole, which keeps their number and the time low on a finely divided surface.
pub fn hull_corners(points: &[Vec3], tolerance: f32) -> Vec<Vec3> {
    let Some((start, end)) = far_ends(points) else { return Vec::new() };
    if (end - start).try_normalize().is_none() {
        return vec![start];
    }
    let negligible = tolerance * start.distance(end);
    let Some(mut turned) = in_own_axes(points, start, end, negligible) else { return vec![start, end] };
    if turned.iter().all(|point| point.z.abs() <= negligible) {
        // A flat outline becomes the base of a pyramid.
        for point in &mut turned {
            point.z = 0.0;
        }
        turned.push(Bounds::of(turned.iter().copied()).centre().with_z(1.0));
    }
    let faces = hull_faces(&turned, f64::from(tolerance * GRID_STEPS)).unwrap_or_default();
    let corners: BTreeSet<u32> = faces.into_iter().flatten().collect();
    corners.into_iter().filter_map(|corner| points.get(corner as usize).copied()).collect()
}

/// Like [`convex_hull`], without the points that stand out by less than about `tolerance` times the hull's extent
/// in their direction. So a thin plate keeps its thickness.
pub fn rough_hull(points: &[Vec3], tolerance: f32) -> Option<Vec<[u32; 3]>> {
    let (start, end) = far_ends(points)?;
    let negligible = LEAST_THICKNESS * start.distance(end);
    let turned = in_own_axes(points, start, end, negligible)?;
    if turned.iter().all(|point| point.z.abs() <= negligible) {
        return None;
    }
    hull_faces(&turned, f64::from(tolerance * GRID_STEPS))
}

/// Two points that are about as far apart as any.
fn far_ends(points: &[Vec3]) -> Option<(Vec3, Vec3)> {
    let first = *points.first()?;
    let start = farthest(points, |point| point.distance_squared(first));
    Some((start, farthest(points, |point| point.distance_squared(start))))
}

/// The points with x from `start` to `end`, and y across their widest part. `None` if they lie on that line.
/// Along its own axes a hull fills a good part of its box, so that no edge is sharp enough to hide a far point.
fn in_own_axes(points: &[Vec3], start: Vec3, end: Vec3, negligible: f32) -> Option<Vec<Vec3>> {
    let along = (end - start).try_normalize()?;
    let aside = |point: Vec3| (point - start).reject_from_normalized(along);
    let widest = aside(farthest(points, |point| aside(point).length_squared()));
    if widest.length() <= negligible {
        return None;
    }
    let across = widest.normalize();
    let to_own_axes = Mat3::from_cols(along, across, along.cross(across)).transpose();
    Some(points.iter().map(|&point| to_own_axes * (point - start)).collect())
}

fn farthest(points: &[Vec3], distance: impl Fn(Vec3) -> f32) -> Vec3 {
    let measured = points.iter().map(|&point| (distance(point), point));
    measured.max_by(|left, right| left.0.total_cmp(&right.0)).unwrap_or_default().1
}

fn hull_faces(points: &[Vec3], least_height: f64) -> Option<Vec<[u32; 3]>> {
    let bounds = Bounds::of(points.iter().copied());
    let scale = GRID_STEPS / bounds.size().max(Vec3::splat(f32::MIN_POSITIVE * GRID_STEPS));
    let grid: Vec<I64Vec3> = points.iter().map(|&point| ((point - bounds.min) * scale).round().as_i64vec3()).collect();
    let rough = Hull::build(&grid, (0..points.len() as u32).collect(), least_height)?;
    // A point that was taken early may turn out to lie on an edge or in a face.
    let hull = Hull::build(&grid, rough.true_corners(), least_height).unwrap_or(rough);
    Some(hull.faces().map(|face| face.corners).collect())
}

struct Face {
    corners: [u32; 3],
    normal: I64Vec3,
    /// The points in front of it that no other face has claimed.
    outside: Vec<u32>,
    is_alive: bool,
}

impl Face {
    fn edges(&self) -> [(u32, u32); 3] {
        let [a, b, c] = self.corners;
        [(a, b), (b, c), (c, a)]
    }
}

struct Hull<'a> {
    points: &'a [I64Vec3],
    faces: Vec<Face>,
    face_of_edge: FxHashMap<(u32, u32), usize>,
    /// In steps of the grid.
    least_height: f64,
}

impl<'a> Hull<'a> {
    fn build(points: &'a [I64Vec3], candidates: Vec<u32>, least_height: f64) -> Option<Self> {
        let mut hull = Self { points, faces: Vec::new(), face_of_edge: FxHashMap::default(), least_height };
        let [a, b, c, d] = hull.first_tetrahedron(&candidates)?;
        hull.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], candidates);
        let mut next = 0;
        while let Some(face) = hull.faces.get(next) {
            if let Some(&apex) = face.outside.iter().max_by_key(|&&point| hull.height(face, point)) {
                hull.add_corner(next, apex);
            }
            next += 1;
        }
        Some(hull)
    }

    fn faces(&self) -> impl Iterator<Item = &Face> {
        self.faces.iter().filter(|face| face.is_alive)
    }

    fn at(&self, point: u32) -> I64Vec3 {
        self.points[point as usize]
    }

    fn face(&self, corners: [u32; 3]) -> Face {
        let [a, b, c] = corners.map(|corner| self.at(corner));
        Face { corners, normal: (c - a).cross(b - a), outside: Vec::new(), is_alive: true }
    }

    /// The distance in front of the face, times the length of its normal.
    fn height(&self, face: &Face, point: u32) -> i64 {
        face.normal.dot(self.at(point) - self.at(face.corners[0]))
    }

    fn least_height(&self, face: &Face) -> i64 {
        (self.least_height * face.normal.as_dvec3().length()) as i64
    }

    /// Four points far apart, the last one behind the face of the others.
    fn first_tetrahedron(&self, candidates: &[u32]) -> Option<[u32; 4]> {
        let best = |measure: &dyn Fn(u32) -> i64| candidates.iter().copied().max_by_key(|&point| measure(point));
        let a = best(&|point| self.at(point).length_squared())?;
        let b = best(&|point| self.at(point).distance_squared(self.at(a)))?;
        let c = best(&|point| self.face([a, b, point]).normal.abs().max_element())?;
        let base = self.face([a, b, c]);
        let d = best(&|point| self.height(&base, point).abs())?;
        let height = self.height(&base, d);
        (height.abs() > self.least_height(&base)).then_some(if height < 0 { [a, b, c, d] } else { [a, c, b, d] })
    }

    fn add_faces(&mut self, faces: impl IntoIterator<Item = [u32; 3]>, mut points: Vec<u32>) {
        for corners in faces {
            let mut face = self.face(corners);
            let least = self.least_height(&face);
            face.outside = points.extract_if(.., |point| self.height(&face, *point) > least).collect();
            self.face_of_edge.extend(face.edges().map(|edge| (edge, self.faces.len())));
            self.faces.push(face);
        }
    }

    /// Replaces the faces that `apex` sees, of which `first` is one, with a cone from their rim.
    fn add_corner(&mut self, first: usize, apex: u32) {
        let (mut pending, mut cone, mut points) = (vec![first], Vec::new(), Vec::new());
        self.faces[first].is_alive = false;
        while let Some(seen) = pending.pop() {
            points.extend(std::mem::take(&mut self.faces[seen].outside));
            for (from, to) in self.faces[seen].edges() {
                let Some(neighbour) = self.face_of_edge.get(&(to, from)).copied() else { continue };
                if self.height(&self.faces[neighbour], apex) <= 0 {
                    cone.push([from, to, apex]);
                } else if std::mem::take(&mut self.faces[neighbour].is_alive) {
                    pending.push(neighbour);
                }
            }
        }
        self.add_faces(cone, points);
    }

    /// The points at which at least three planes meet.
    fn true_corners(&self) -> Vec<u32> {
        let mut planes = BTreeMap::<u32, Vec<glam::DVec3>>::new();
        for face in self.faces() {
            let normal = face.normal.as_dvec3().normalize_or_zero();
            for corner in face.corners {
                let known = planes.entry(corner).or_default();
                if known.len() < 3 && known.iter().all(|other| other.distance(normal) > LEAST_BEND) {
                    known.push(normal);
                }
            }
        }
        planes.into_iter().filter(|(_, known)| known.len() == 3).map(|(corner, _)| corner).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_lattice_gives_its_eight_corners_and_a_plane_gives_nothing() {
        let lattice: Vec<Vec3> = (0..125).map(|at| glam::ivec3(at % 5, at / 5 % 5, at / 25).as_vec3()).collect();
        assert_eq!(convex_hull(&lattice).unwrap().len(), 12);
        assert!([&lattice[..25], &lattice[..5], &lattice[..1], &[]].iter().all(|flat| convex_hull(flat).is_none()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn rough_corners_reach_as_far_as_all_points(
            cloud in prop::collection::vec([-1.0..1.0_f32, -1.0..1.0_f32, -1.0..1.0_f32], 1..400),
            sides in prop::array::uniform3(prop::sample::select(&[0.0, 1e-4, 5e-4, 0.01, 1.0, 9.0][..])),
            turn in [-2.0..2.0_f32, -2.0..2.0_f32, -2.0..2.0_f32],
        ) {
            let turn = glam::Quat::from_scaled_axis(turn.into());
            let directions: Vec<Vec3> = cloud.into_iter().map(|point| Vec3::from(point).normalize()).collect();
            let points: Vec<Vec3> = directions.iter().map(|&point| turn * (point * Vec3::from(sides))).collect();
            let corners = hull_corners(&points, 2e-4);
            let longest_side = Bounds::of(points.iter().copied()).size().max_element();
            for &direction in &directions {
                let reach = |points: &[Vec3]| farthest(points, |point| point.dot(direction)).dot(direction);
                prop_assert!(reach(&points) - reach(&corners) <= 1e-3 * longest_side);
            }
        }

        #[test]
        fn a_hull_is_closed_and_holds_every_point(cells in prop::collection::vec([0..6_i32, 0..6_i32, 0..6_i32], 12..60)) {
            let points: Vec<Vec3> = cells.into_iter().map(|cell| glam::IVec3::from(cell).as_vec3()).collect();
            let faces = convex_hull(&points).unwrap();
            let edges: Vec<_> = faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
            prop_assert!(edges.iter().all(|&(from, to)| edges.iter().filter(|&&edge| edge == (to, from)).count() == 1));
            for [a, b, c] in faces.iter().map(|face| face.map(|corner| points[corner as usize])) {
                prop_assert!(points.iter().all(|&point| (c - a).cross(b - a).dot(point - a) < 1e-3));
            }
        }
    }
}
