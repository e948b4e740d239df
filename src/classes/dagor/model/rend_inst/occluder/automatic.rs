//! Finds a large box in the space that a model encloses, where nobody can stand and nothing can be seen.
//!
//! Rays along the three axes find the model's outer surfaces, and mark the cells of a coarse grid that faces run
//! through. Air then spreads from outside through the other cells, which finds the rooms behind doors and windows.
//! The largest box of the cells that are left grows towards the walls, as far as every ray still proves it covered.
//!
//! All of it happens in the grid's space, in which a cell is 1 wide.

use glam::{IVec3, Vec3};

use super::cells::{Cells, SIDE};
use super::view::View;
use crate::classes::dagor::geometry::Bounds;

/// In m². A smaller side hides too little to pay for the test.
const LEAST_WALL_AREA: f32 = 10.0;
/// In metres, the distance between rays that is aimed for.
const RAY_SPACING: f32 = 0.0625;
const LEAST_RAYS_PER_CELL: usize = 3;
const MOST_RAYS_PER_CELL: usize = 8;
/// In distances between rays. So far inside, a corner lies between points that rays have found covered.
const MARGIN: f32 = 2.0 / 3.0;
/// In metres. A model that reaches this low stands on the ground, which closes it from below.
const GROUND_LEVEL: f32 = 0.05;
/// In rows and rays. A heap of faces that costs more is given up, so that the time stays linear.
const WORK_PER_VIEW: usize = 1 << 24;
const WORK_PER_FACE: usize = 16;

pub fn find(points: &[Vec3], walls: &[[u32; 3]]) -> Option<Bounds> {
    let bounds = Bounds::of(walls.as_flattened().iter().map(|&corner| points[corner as usize]));
    if !is_large(bounds) {
        return None;
    }
    let cell_size = bounds.size() / SIDE as f32;
    let rays_per_cell = cell_size.to_array().map(|size| {
        let wanted = (size / RAY_SPACING).ceil() as usize;
        wanted.clamp(LEAST_RAYS_PER_CELL, MOST_RAYS_PER_CELL)
    });
    let in_grid: Vec<Vec3> = points.iter().map(|&point| (point - bounds.min) / cell_size).collect();
    let mut views = [0, 1, 2].map(|axis| View::new(axis, rays_per_cell));
    for view in &mut views {
        let mut work = 0;
        for wall in walls {
            work += view.draw(wall.map(|corner| in_grid[corner as usize]));
            if work > WORK_PER_VIEW + WORK_PER_FACE * walls.len() {
                return None;
            }
        }
        if view.axis == 1 && bounds.min.y <= GROUND_LEVEL {
            view.close_near_end();
        }
    }

    let found = enclosed_box(&views, cell_size)?;
    let margin = MARGIN / Vec3::from(rays_per_cell.map(|count| count as f32));
    let min = bounds.min + (found.min + margin) * cell_size;
    let max = bounds.min + (found.max - margin) * cell_size;
    Some(Bounds { min, max }).filter(|&found| is_large(found))
}

fn is_large(bounds: Bounds) -> bool {
    let size = bounds.size();
    size.min_element() > f32::EPSILON && size.y * size.x.max(size.z) > LEAST_WALL_AREA
}

fn enclosed_box(views: &[View; 3], cell_size: Vec3) -> Option<Bounds> {
    let mut crossed = Cells::NONE;
    let mut seen = Cells::NONE;
    for view in views {
        view.mark(&mut crossed, &mut seen);
    }
    let air = seen.spread_within(&!crossed);
    // A cell that a face runs through, next to air, holds some of that air.
    let partly_air = air | (air.with_neighbours() & crossed);

    let mut found = (!(seen | partly_air)).largest_box(cell_size)?;
    for view in views {
        let forwards = IVec3::AXES[view.axis];
        for (slab, outwards) in view.slabs_up_to_the_walls(found).into_iter().zip([-forwards, forwards]) {
            let others_agree = views.iter().all(|other| other.axis == view.axis || other.covers(slab));
            // The rays know only the outer faces, and not where the wall of a room lies in its cell.
            let is_wall_of_room = |cell: IVec3| !seen.has(cell) && air.has(cell + outwards);
            if others_agree && !Cells::touched_by(slab).any(is_wall_of_room) {
                found = found.union(slab);
            }
        }
    }
    Some(found)
}

#[cfg(test)]
mod tests {
    use glam::{Affine3, Quat};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::classes::dagor::geometry::convex_hull;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn the_box_stays_inside_a_turned_block(
            size in [8.0..14.0_f32, 8.0..14.0_f32, 8.0..14.0_f32],
            turn in prop::array::uniform3(prop::sample::select(&[0.0, 0.0, 0.004, 0.2, 0.7][..])),
        ) {
            let block = Bounds { min: Vec3::ZERO, max: size.into() };
            let matrix = Affine3::from_rotation_translation(Quat::from_scaled_axis(turn.into()), Vec3::splat(20.0));
            let points = block.corners().map(|corner| matrix.transform_point3(corner));
            let found = find(&points, &convex_hull(&points).unwrap()).unwrap();
            prop_assert!(block.holds(found.transformed(&matrix.inverse())));
        }
    }
}
