//! Whether two meshes have the same triangles with the same winding, in any order and with any sharing of vertices.

use std::ops::Range;

use super::numbers::shown;
use crate::diagnostic::{Result, bail, ensure};

/// They spread the triangles of a regular grid along one axis.
const SORTING_WEIGHTS: [f64; 3] = [1.0, 0.618_034, 0.271_828];
/// Of the triangles that differ, so many are searched for a cause.
const MOST_EXAMINED: usize = 32;
const TURNS: [[usize; 3]; 3] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];

/// Each vertex is a row of numbers.
#[derive(Default)]
pub struct Mesh {
    pub numbers: Vec<f32>,
    /// Every corner is one of the rows.
    pub triangles: Vec<[u32; 3]>,
}

/// What the numbers of a row are.
pub struct Columns {
    pub tolerances: Vec<f32>,
    /// At most three count.
    pub position: Range<usize>,
    /// Of each column's channel.
    pub names: Vec<String>,
}

impl Columns {
    fn row<'a>(&self, mesh: &'a Mesh, vertex: u32) -> &'a [f32] {
        let width = self.tolerances.len();
        &mesh.numbers[vertex as usize * width..][..width]
    }

    fn corners<'a>(&self, mesh: &'a Mesh, triangle: usize) -> [&'a [f32]; 3] {
        mesh.triangles[triangle].map(|vertex| self.row(mesh, vertex))
    }

    fn weighted(&self, row: &[f32]) -> f64 {
        row[self.position.clone()].iter().zip(SORTING_WEIGHTS).map(|(&number, weight)| f64::from(number) * weight).sum()
    }

    /// Each triangle with a number that its match must nearly share, in the order of those.
    fn sorted(&self, mesh: &Mesh) -> Vec<(f64, usize)> {
        let key = |triangle: usize| self.corners(mesh, triangle).iter().map(|row| self.weighted(row)).sum();
        let mut keys: Vec<(f64, usize)> = (0..mesh.triangles.len()).map(|triangle| (key(triangle), triangle)).collect();
        keys.sort_by(|left, right| left.0.total_cmp(&right.0));
        keys
    }

    pub fn first_mismatch(&self, old: &[f32], new: &[f32], among: Range<usize>) -> Option<usize> {
        among.into_iter().find(|&column| (old[column] - new[column]).abs() > self.tolerances[column])
    }

    /// The turns of `new` that put its corners on those of `old`.
    fn fitting<'a>(
        &self,
        old: [&[f32]; 3],
        new: [&'a [f32]; 3],
        among: Range<usize>,
    ) -> impl Iterator<Item = [&'a [f32]; 3]> {
        let turned = TURNS.into_iter().map(move |turn| turn.map(|corner| new[corner]));
        turned.filter(move |new| {
            old.iter().zip(new).all(|(old, new)| self.first_mismatch(old, new, among.clone()).is_none())
        })
    }

    /// Such as `tc[0]: (0, 1) -> (0, 0.5)`.
    pub fn describe(&self, old: &[f32], new: &[f32], column: usize) -> String {
        let name = &self.names[column];
        let channel = |row: &[f32]| -> Vec<f32> {
            row.iter().zip(&self.names).filter(|(_, other)| *other == name).map(|(number, _)| *number).collect()
        };
        format!("{name}: {} -> {}", shown(&channel(old)), shown(&channel(new)))
    }
}

pub fn compare(old: &Mesh, new: &Mesh, columns: &Columns) -> Result<()> {
    let count = old.triangles.len();
    ensure!(count == new.triangles.len(), "number of triangles: {count} -> {}", new.triangles.len());
    let every_column = 0..columns.tolerances.len();
    let reach = 3.0 * columns.weighted(&columns.tolerances) + 1e-9;
    let candidates = columns.sorted(new);
    let mut is_taken = vec![false; count];
    let mut first = 0;
    let mut unmatched = Vec::new();
    for (key, triangle) in columns.sorted(old) {
        while first < count && (is_taken[first] || candidates[first].0 < key - reach) {
            first += 1;
        }
        let corners = columns.corners(old, triangle);
        // Of several that fit, the closest is taken, since a neighbour may need one of the others.
        let mut best: Option<(f32, usize)> = None;
        for place in
            (first..count).take_while(|&place| candidates[place].0 <= key + reach).filter(|&place| !is_taken[place])
        {
            for turned in columns.fitting(corners, columns.corners(new, candidates[place].1), every_column.clone()) {
                let pairs = corners.iter().zip(turned).flat_map(|(old, new)| old.iter().zip(new));
                let distance: f32 = pairs.map(|(old, new)| (old - new).abs()).sum();
                if best.is_none_or(|(least, _)| distance < least) {
                    best = Some((distance, place));
                }
            }
            if best.is_some_and(|(distance, _)| distance == 0.0) {
                break;
            }
        }
        match best {
            Some((_, place)) => is_taken[place] = true,
            None => unmatched.push(triangle),
        }
    }
    if unmatched.is_empty() {
        return Ok(());
    }
    let spare = candidates.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
    let spare: Vec<_> = spare.map(|(&(_, triangle), _)| columns.corners(new, triangle)).collect();
    // A change of shape also turns the normals around it, and is the one to name.
    let examined = || unmatched.iter().take(MOST_EXAMINED).map(|&triangle| columns.corners(old, triangle));
    let cause = examined().find_map(|lost| other_shape(lost, &spare, columns));
    let cause = cause.or_else(|| examined().find_map(|lost| other_channel(lost, &spare, columns)));
    let cause = cause.map(|cause| format!("; {cause}")).unwrap_or_default();
    bail!("{} of {count} triangles differ{cause}", unmatched.len())
}

type Corners<'a> = [&'a [f32]; 3];

/// `None` if one of the `spare` triangles lies where the `lost` one did.
fn other_shape(lost: Corners<'_>, spare: &[Corners<'_>], columns: &Columns) -> Option<String> {
    let position = || columns.position.clone();
    let lies_there = |other| columns.fitting(lost, other, position()).next().is_some();
    if spare.iter().copied().any(lies_there) {
        return None;
    }
    let place = shown(&lost[0][position()]);
    if spare.iter().any(|&[a, b, c]| lies_there([a, c, b])) {
        return Some(format!("the one at {place} is flipped"));
    }
    let is_gone = |corner: &&[f32]| {
        spare.as_flattened().iter().all(|other| columns.first_mismatch(corner, other, position()).is_some())
    };
    Some(match lost.into_iter().find(is_gone) {
        Some(corner) => format!("the vertex at {} has moved", shown(&corner[position()])),
        None => format!("the one at {place} has other corners"),
    })
}

fn other_channel(lost: Corners<'_>, spare: &[Corners<'_>], columns: &Columns) -> Option<String> {
    let found = spare.iter().find_map(|&other| columns.fitting(lost, other, columns.position.clone()).next())?;
    let mismatch = |(old, new): (&[f32], &[f32])| {
        Some(columns.describe(old, new, columns.first_mismatch(old, new, 0..old.len())?))
    };
    let channel = lost.into_iter().zip(found).find_map(mismatch)?;
    Some(format!("the one at {} has another {channel}", shown(&lost[0][columns.position.clone()])))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn columns() -> Columns {
        Columns {
            tolerances: vec![0.01; 4],
            position: 0..3,
            names: ["pos", "pos", "pos", "tc"].map(String::from).into(),
        }
    }

    fn mesh(triangles: &[[[i8; 4]; 3]], noise: f32) -> Mesh {
        let numbers = triangles.as_flattened().as_flattened().iter().map(|&number| f32::from(number) + noise);
        Mesh {
            numbers: numbers.collect(),
            triangles: (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn order_turns_and_noise_are_free_and_any_other_number_is_not(
            triangles in prop::collection::vec(prop::array::uniform3(prop::array::uniform4(0_i8..3)), 1..30),
            turn in 0_usize..3,
            place: prop::sample::Index,
        ) {
            let mut shuffled = triangles.clone();
            shuffled.reverse();
            for triangle in &mut shuffled {
                triangle.rotate_left(turn);
            }
            prop_assert!(compare(&mesh(&triangles, 0.0), &mesh(&shuffled, 0.009), &columns()).is_ok());
            *place.get_mut(shuffled.as_flattened_mut().as_flattened_mut()) += 1;
            prop_assert!(compare(&mesh(&triangles, 0.0), &mesh(&shuffled, 0.0), &columns()).is_err());
        }
    }
}
