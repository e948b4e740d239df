//! Squarified treemaps (Bruls, Huizing and van Wijk, 2000): areas in proportion to sizes, as square as they can be.

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// One rectangle for each size. The sizes are above zero. The tiles are squarest if the largest come first.
pub fn divide(mut free: Rect, sizes: &[u64]) -> Vec<Rect> {
    let scale = free.width * free.height / sizes.iter().sum::<u64>() as f64;
    let areas: Vec<f64> = sizes.iter().map(|&size| size as f64 * scale).collect();
    let (mut rest, mut tiles) = (areas.as_slice(), Vec::with_capacity(sizes.len()));
    while !rest.is_empty() {
        let side = free.width.min(free.height).max(f64::MIN_POSITIVE);
        let is_worse = |count: &usize| worst_ratio(&rest[..count + 1], side) > worst_ratio(&rest[..*count], side);
        let row;
        (row, rest) = rest.split_at((1..rest.len()).find(is_worse).unwrap_or(rest.len()));
        let (depth, mut along) = (row.iter().sum::<f64>() / side, 0.0);
        let is_column = free.width >= free.height;
        for length in row.iter().map(|area| area / depth) {
            tiles.push(match is_column {
                true => Rect { x: free.x, y: free.y + along, width: depth, height: length },
                false => Rect { x: free.x + along, y: free.y, width: length, height: depth },
            });
            along += length;
        }
        free = match is_column {
            true => Rect { x: free.x + depth, width: free.width - depth, ..free },
            false => Rect { y: free.y + depth, height: free.height - depth, ..free },
        };
    }
    tiles
}

/// The most elongated tile of a row is its largest or its smallest.
fn worst_ratio(row: &[f64], side: f64) -> f64 {
    let depth_squared = (row.iter().sum::<f64>() / side).powi(2);
    row.iter().map(|area| (area / depth_squared).max(depth_squared / area)).fold(1.0, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiles_are_in_proportion_and_do_not_overlap() {
        let sizes = [600, 600, 400, 300, 200, 200, 100];
        let tiles = divide(Rect { x: 0.0, y: 0.0, width: 6.0, height: 4.0 }, &sizes);
        for (index, (tile, size)) in tiles.iter().zip(sizes).enumerate() {
            assert!((tile.width * tile.height * 100.0 - size as f64).abs() < 1e-6);
            assert!(tile.x + tile.width < 6.0 + 1e-9 && tile.y + tile.height < 4.0 + 1e-9);
            for other in &tiles[..index] {
                let across = (tile.x + tile.width).min(other.x + other.width) - tile.x.max(other.x);
                let down = (tile.y + tile.height).min(other.y + other.height) - tile.y.max(other.y);
                assert!(across.min(down) < 1e-9);
            }
        }
    }
}
