//! A set of the cells of a small cubic grid.

use std::ops::{BitAnd, BitOr, Not, Range};

use glam::{IVec3, USizeVec3, Vec3};

use crate::classes::dagor::geometry::Bounds;

pub const SIDE: usize = u32::BITS as usize;

/// By z, with a bit for each x.
type Layer = [u32; SIDE];

/// By y.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cells([Layer; SIDE]);

impl Cells {
    pub const NONE: Self = Self([[0; SIDE]; SIDE]);

    fn from_fn(row: impl Fn(usize, usize) -> u32) -> Self {
        Self(std::array::from_fn(|y| std::array::from_fn(|z| row(y, z))))
    }

    /// Empty outside the grid.
    fn row(&self, y: usize, z: usize) -> u32 {
        if y < SIDE && z < SIDE { self.0[y][z] } else { 0 }
    }

    /// Adds cells of the line that runs from `start` along an axis, one for each bit.
    pub fn add_line(&mut self, start: [usize; 3], axis: usize, line: u32) {
        let [x, y, z] = start;
        let bit = |step: usize| (line >> step & 1) << x;
        match axis {
            0 => self.0[y][z] |= line,
            1 => (0..SIDE).for_each(|step| self.0[step][z] |= bit(step)),
            _ => (0..SIDE).for_each(|step| self.0[y][step] |= bit(step)),
        }
    }

    /// All that can be reached from these cells through `open` ones, from side to side.
    pub fn spread_within(self, open: &Self) -> Self {
        let mut reached = self & *open;
        loop {
            let before = reached;
            for y in 0..SIDE {
                for z in 0..SIDE {
                    let beside = reached.row(y, z.wrapping_sub(1)) | reached.row(y, z + 1);
                    let above_and_below = reached.row(y.wrapping_sub(1), z) | reached.row(y + 1, z);
                    reached.0[y][z] = (widened(reached.0[y][z]) | beside | above_and_below) & open.0[y][z];
                }
            }
            if reached == before {
                return reached;
            }
        }
    }

    /// With every cell that shares a side, an edge or a corner with one of these.
    pub fn with_neighbours(&self) -> Self {
        let flat = Self::from_fn(|y, z| widened(self.row(y, z.wrapping_sub(1)) | self.row(y, z) | self.row(y, z + 1)));
        Self::from_fn(|y, z| flat.row(y.wrapping_sub(1), z) | flat.row(y, z) | flat.row(y + 1, z))
    }

    pub fn has(&self, cell: IVec3) -> bool {
        (0..SIDE as i32).contains(&cell.x) && self.row(cell.y as usize, cell.z as usize) >> cell.x & 1 == 1
    }

    /// Those that the box reaches into.
    pub fn touched_by(bounds: Bounds) -> impl Iterator<Item = IVec3> {
        let start = bounds.min.as_ivec3();
        let end = bounds.max.ceil().as_ivec3();
        let row = move |y, z| (start.x..end.x).map(move |x| IVec3::new(x, y, z));
        (start.y..end.y).flat_map(move |y| (start.z..end.z).flat_map(move |z| row(y, z)))
    }

    /// The box of these cells that has the most surface, and so hides the most.
    pub fn largest_box(&self, cell_size: Vec3) -> Option<Bounds> {
        let mut best = None;
        let mut best_surface = 0.0;
        let common_to_layers = |a: &Layer, b: &Layer| std::array::from_fn(|z| a[z] & b[z]);
        each_widest_span(&self.0, [0; SIDE], common_to_layers, |y, layer| {
            each_widest_span(
                layer,
                0,
                |a, b| a & b,
                |z, &row| {
                    let x = longest_run(row);
                    let min = USizeVec3::new(x.start, y.start, z.start).as_vec3();
                    let max = USizeVec3::new(x.end, y.end, z.end).as_vec3();
                    let size = (max - min) * cell_size;
                    let surface = size.x * size.y + size.y * size.z + size.z * size.x;
                    if surface > best_surface {
                        best = Some(Bounds { min, max });
                        best_surface = surface;
                    }
                },
            );
        });
        best
    }
}

fn widened(row: u32) -> u32 {
    row | row << 1 | row >> 1
}

fn longest_run(row: u32) -> Range<usize> {
    let mut longest = 0..0;
    let mut rest = u64::from(row);
    while rest != 0 {
        let start = rest.trailing_zeros() as usize;
        let end = start + (rest >> start).trailing_ones() as usize;
        if end - start > longest.len() {
            longest = start..end;
        }
        rest = rest >> end << end;
    }
    longest
}

/// Visits spans of `sets` with what they have in common. It skips most spans that could grow without losing any of that.
fn each_widest_span<T: Copy + PartialEq>(
    sets: &[T],
    empty: T,
    common: impl Fn(&T, &T) -> T,
    mut visit: impl FnMut(Range<usize>, &T),
) {
    for (start, first) in sets.iter().enumerate() {
        if start > 0 && common(first, &sets[start - 1]) == *first {
            continue;
        }
        let mut shared = *first;
        let mut end = start + 1;
        while shared != empty {
            let with_next = sets.get(end).map_or(empty, |next| common(&shared, next));
            if with_next != shared {
                visit(start..end, &shared);
            }
            shared = with_next;
            end += 1;
        }
    }
}

impl BitAnd for Cells {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::from_fn(|y, z| self.0[y][z] & other.0[y][z])
    }
}

impl BitOr for Cells {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::from_fn(|y, z| self.0[y][z] | other.0[y][z])
    }
}

impl Not for Cells {
    type Output = Self;

    fn not(self) -> Self {
        Self::from_fn(|y, z| !self.0[y][z])
    }
}
