//! Spheres around points.

use glam::{DMat3, DVec3, Vec3};

use super::Bounds;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
}

impl From<Sphere> for [f32; 4] {
    fn from(sphere: Sphere) -> Self {
        sphere.centre.extend(sphere.radius).to_array()
    }
}

impl Sphere {
    /// The engine's sphere around nothing.
    pub const EMPTY: Self = Self { centre: Vec3::ZERO, radius: -1.0 };

    pub fn is_empty(self) -> bool {
        self.radius < 0.0
    }

    /// As the engine stores it: -1 for an empty sphere.
    pub fn squared_radius(self) -> f32 {
        self.radius * self.radius.abs()
    }

    /// The smallest sphere around both.
    pub fn joined(self, other: Self) -> Self {
        let distance = self.centre.distance(other.centre);
        if other.is_empty() || (!self.is_empty() && distance + other.radius <= self.radius) {
            self
        } else if self.is_empty() || distance + self.radius <= other.radius {
            other
        } else {
            let radius = (distance + self.radius + other.radius) / 2.0;
            Self { centre: self.centre + (other.centre - self.centre) * ((radius - self.radius) / distance), radius }
        }
    }

    /// Grown to take in each point in turn, which is quick but not tight.
    pub fn grown(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(|centre| Self { centre, radius: 0.0 }).fold(Self::EMPTY, Self::joined)
    }

    /// From `centre` to the farthest point.
    pub fn about(centre: Vec3, points: impl IntoIterator<Item = Vec3>) -> Self {
        let farthest = points.into_iter().map(|point| point.distance_squared(centre)).reduce(f32::max);
        farthest.map_or(Self::EMPTY, |squared| Self { centre, radius: squared.sqrt() })
    }

    /// The smallest sphere around the points, to a part in ten thousand.
    ///
    /// It keeps the few points that hold the sphere in place and adds the farthest one, so each round is one pass.
    pub fn smallest(points: &[Vec3]) -> Self {
        const MAX_ROUNDS: usize = 48;
        const SLACK: f32 = 1.0001;
        let mut best = Self::about(Bounds::of(points.iter().copied()).centre(), points.iter().copied());
        let (mut support, mut inner) = (Vec::new(), Self { radius: 0.0, ..best });
        for _ in 0..MAX_ROUNDS {
            let distances = points.iter().map(|&point| (point.distance_squared(inner.centre), point));
            let Some((squared, farthest)) = distances.max_by(|left, right| left.0.total_cmp(&right.0)) else { break };
            if squared.sqrt() < best.radius {
                best = Self { centre: inner.centre, radius: squared.sqrt() };
            }
            if best.radius <= inner.radius * SLACK {
                break;
            }
            support.push(farthest.as_dvec3());
            inner = shrink_support(&mut support);
        }
        best
    }
}

/// The smallest sphere around at most five points. Only those that define it are kept.
fn shrink_support(points: &mut Vec<DVec3>) -> Sphere {
    let subsets = (1..1_usize << points.len()).map(|mask| -> Vec<DVec3> {
        (0..points.len()).filter(|index| mask >> index & 1 == 1).map(|index| points[index]).collect()
    });
    let spheres = subsets.filter_map(|subset| {
        let centre = circumcentre(&subset).filter(|centre| centre.is_finite())?;
        Some((points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max), centre, subset))
    });
    let (radius, centre, subset) = spheres.min_by(|left, right| left.0.total_cmp(&right.0)).unwrap_or_default();
    *points = subset;
    Sphere { centre: centre.as_vec3(), radius: radius as f32 }
}

/// The nearest place that is equally far from all the points.
fn circumcentre(points: &[DVec3]) -> Option<DVec3> {
    let solve = |rows: [DVec3; 3], third: f64| {
        let matrix = DMat3::from_cols(rows[0], rows[1], rows[2]).transpose();
        matrix.inverse() * DVec3::new(rows[0].length_squared(), rows[1].length_squared(), third) / 2.0
    };
    match *points {
        [a] => Some(a),
        [a, b] => Some(a.midpoint(b)),
        [a, b, c] => Some(a + solve([b - a, c - a, (b - a).cross(c - a)], 0.0)),
        [a, b, c, d] => Some(a + solve([b - a, c - a, d - a], (d - a).length_squared())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_sphere_is_found_off_the_centre_of_the_box() {
        let points = [[0.0, 5.0, 0.0], [1.0, 1.0, 1.0], [4.0, -3.0, 0.0], [-4.0, -3.0, 0.0]].map(Vec3::from);
        let sphere = Sphere::smallest(&points);
        assert!(sphere.centre.length() < 1e-4 && (sphere.radius - 5.0).abs() < 1e-4, "{sphere:?}");
        assert_eq!(Sphere::smallest(&[]), Sphere::EMPTY);
        assert_eq!(Sphere::smallest(&[Vec3::ONE; 3]), Sphere { centre: Vec3::ONE, radius: 0.0 });
    }
}
