//! Alpha as the signed distance to the edge of a cut-out, which keeps alpha-tested outlines smooth in small mips.

use super::Image;
use super::swizzle::ALPHA;

/// Stands for a column without an edge.
const FAR: u16 = u16::MAX;

/// A cut-out, prepared for finding distances in it.
pub struct Outline {
    inside: Image<bool>,
    /// From each texel to the nearest one of the other kind in its column.
    vertical: Vec<u16>,
    wraps_across: bool,
}

impl Outline {
    /// Texels with alpha above `threshold` are inside. `wraps` is for the horizontal and the vertical axis.
    pub fn new(image: &Image, threshold: i32, wraps: [bool; 2]) -> Self {
        Self::of_mask(image.map(|texel| i32::from(texel[ALPHA]) > threshold), wraps)
    }

    /// The outline of the image enlarged `factor` times, bilinearly.
    pub fn enlarged(image: &Image, factor: usize, threshold: i32, wraps: [bool; 2]) -> Self {
        let between = |at: usize, length: usize| {
            [(at / factor, factor - at % factor), ((at / factor + 1).min(length - 1), at % factor)]
        };
        let inside = Image::from_fn(image.width * factor, image.height * factor, |x, y| {
            let across = |y| between(x, image.width).map(|(x, weight)| usize::from(image.row(y)[x][ALPHA]) * weight);
            let rows = between(y, image.height).map(|(y, weight)| across(y).iter().sum::<usize>() * weight);
            ((rows[0] + rows[1] + factor * factor / 2) / (factor * factor)) as i32 > threshold
        });
        Self::of_mask(inside, wraps)
    }

    fn of_mask(inside: Image<bool>, [wraps_across, wraps_down]: [bool; 2]) -> Self {
        let (width, height) = inside.size();
        let mut vertical = vec![FAR; width * height];
        // Going round twice carries distances over the edge.
        let steps = if wraps_down { 2 * height } else { height };
        let downward = (1..steps).map(|step| (step % height, (step - 1) % height));
        for (y, from) in downward.clone().chain(downward.rev().map(|(lower, upper)| (upper, lower))) {
            for (at, from) in (y * width..).zip(from * width..).take(width) {
                let same = inside.texels[at] == inside.texels[from];
                vertical[at] = vertical[at].min(if same { vertical[from].saturating_add(1) } else { 1 });
            }
        }
        Self { inside, vertical, wraps_across }
    }

    /// Replaces the alpha of a smaller image of the same cut-out. Alpha saturates at `reach` of its own texels.
    pub fn write_distances(&self, mip: &mut Image, reach: usize) {
        let radius = (reach * self.inside.width / mip.width).max(1);
        let under = |at: usize, from: usize, to: usize| ((2 * at + 1) * from).saturating_sub(to) / (2 * to);
        let alphas = Image::from_fn(mip.width, mip.height, |x, y| {
            let (x, y) = (under(x, self.inside.width, mip.width), under(y, self.inside.height, mip.height));
            let share = (self.squared_distance(x, y, radius as u64) as f32).sqrt() / radius as f32;
            (127.0 + 127.0 * if self.inside.row(y)[x] { share } else { -share }) as u8
        });
        mip.update_with(&alphas, |[red, green, blue, _], alpha| [red, green, blue, alpha]);
    }

    fn squared_distance(&self, x: usize, y: usize, radius: u64) -> u64 {
        let (inside, width) = (self.inside.row(y), self.inside.width);
        let mut nearest = radius * radius;
        for offset in 0..width {
            let across = (offset * offset) as u64;
            if across >= nearest {
                break;
            }
            // Positions are shifted by one width, to stay above zero.
            for position in [width + x - offset, width + x + offset] {
                if self.wraps_across || (width..2 * width).contains(&position) {
                    let column = position % width;
                    let down = if inside[column] == inside[x] { self.vertical[y * width + column] } else { 0 };
                    if down != FAR {
                        nearest = nearest.min(across + u64::from(down).pow(2));
                    }
                }
            }
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_agree_with_a_search_of_every_texel() {
        let inside = Image::from_fn(13, 9, |x, y| (x * 7 + y * y * 3) % 23 == 0);
        for wraps in [[false, false], [true, false], [false, true], [true, true]] {
            let outline = Outline::of_mask(inside.clone(), wraps);
            let apart = |a: usize, b: usize, length: usize, wraps: bool| {
                if wraps { a.abs_diff(b).min(length - a.abs_diff(b)) } else { a.abs_diff(b) }.pow(2)
            };
            for at in 0..inside.texels.len() {
                let others = (0..inside.texels.len()).filter(|&other| inside.texels[other] != inside.texels[at]);
                let squares = others
                    .map(|other| apart(at % 13, other % 13, 13, wraps[0]) + apart(at / 13, other / 13, 9, wraps[1]));
                assert_eq!(outline.squared_distance(at % 13, at / 13, 4), squares.fold(16, usize::min) as u64);
            }
        }
    }
}
