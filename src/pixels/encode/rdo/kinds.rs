//! What the search must know of each kind of block. Each has one form that is a single line through all its texels,
//! stored as a head of endpoints and a tail of steps. New blocks have that form; others can only be kept or copied.

use super::super::line::{Format, Line, Steps};
use super::super::{BC_SIDE, Block, Rgba8, TEXELS, bc1, bc4, bc7};
use super::price::{Bits, Layout};

/// The error of each value of one half of a byte of the tail.
pub type NibbleErrors = [f32; 16];

pub trait Kind<const C: usize>: Copy {
    const LAYOUT: Layout;
    /// Whether the order of the endpoints has a meaning, so that a tail cannot serve with them swapped.
    const IS_ORDERED: bool;
    /// The squared error that one bit is worth in a busy block, at a strength of 1.
    const ERROR_PER_BIT: f32;

    fn channels(self) -> [usize; C];

    fn format(self, block: &Block) -> Format;

    /// `None` if the block may not be put on this line.
    fn pack(self, block: &Block, line: &Line) -> Option<Bits>;

    /// `None` if it has another form. The error is left 0.
    fn unpack(self, bits: Bits) -> Option<Line>;

    /// The sum of squared differences. Infinite if these bits may not stand for the block.
    fn error(self, block: &Block, bits: Bits) -> f32;

    /// Fills in the errors of every tail on a packed line, if its steps do not cross bytes.
    fn tail_errors(self, _block: &Block, _bits: Bits, _errors: &mut [NibbleErrors]) -> bool {
        false
    }
}

fn squared_distance<const C: usize>(texel: Rgba8, colour: [f32; C]) -> f32 {
    (0..C).map(|c| f32::from(texel[c]) - colour[c]).map(|miss| miss * miss).sum()
}

/// BC1, and the colour of BC2 and BC3.
#[derive(Clone, Copy)]
pub struct Colour(pub bc1::Modes);

impl Colour {
    fn ends(bits: Bits) -> [Rgba8; 2] {
        [bits as u16, (bits >> 16) as u16].map(|end| {
            let [red, green, blue] = [end >> 11, end >> 5 & 63, end & 31].map(|value| value as u8);
            [red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2, 0]
        })
    }

    fn has_four(bits: Bits) -> bool {
        bits as u16 > (bits >> 16) as u16
    }

    fn choice(bits: Bits, texel: usize) -> usize {
        (bits as u64 >> (32 + 2 * texel)) as usize % 4
    }

    fn palette(bits: Bits) -> [[f32; 3]; 4] {
        let [from, to] = Self::ends(bits).map(|end| end.map(f32::from));
        let shares = if Self::has_four(bits) { [0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0] } else { [0.0, 1.0, 0.5, 0.0] };
        shares.map(|share| std::array::from_fn(|c| from[c] + (to[c] - from[c]) * share))
    }

    fn is_transparent(self, texel: Rgba8) -> bool {
        self.0 == bc1::Modes::Cutout && texel[3] < bc1::LEAST_OPAQUE_ALPHA
    }
}

impl Kind<3> for Colour {
    const LAYOUT: Layout = Layout { size: 8, head: 4 };
    const ERROR_PER_BIT: f32 = 6.0;
    const IS_ORDERED: bool = true;

    fn channels(self) -> [usize; 3] {
        bc1::RGB
    }

    fn format(self, _: &Block) -> Format {
        bc1::FOUR_COLOURS
    }

    fn pack(self, block: &Block, line: &Line) -> Option<Bits> {
        let has_holes = block.iter().any(|&texel| self.is_transparent(texel));
        (!has_holes).then(|| u64::from_le_bytes(bc1::pack(&plain_if_flat(line), bc1::FOUR_COLOURS, u16::MAX)).into())
    }

    fn unpack(self, bits: Bits) -> Option<Line> {
        let steps = Steps::from_fn(|texel| [0, 3, 1, 2][Self::choice(bits, texel)]);
        (Self::has_four(bits) || steps == Steps::default()).then(|| Line { ends: Self::ends(bits), steps, error: 0 })
    }

    fn error(self, block: &Block, bits: Bits) -> f32 {
        let (palette, has_four) = (Self::palette(bits), Self::has_four(bits));
        let mut error = 0.0;
        for (number, &texel) in block.iter().enumerate() {
            let choice = Self::choice(bits, number);
            let is_hole = !has_four && choice == 3;
            if is_hole != self.is_transparent(texel) {
                return f32::INFINITY;
            }
            error += if is_hole { 0.0 } else { squared_distance(texel, palette[choice]) };
        }
        error
    }

    fn tail_errors(self, block: &Block, bits: Bits, errors: &mut [NibbleErrors]) -> bool {
        let palette = Self::palette(bits);
        for (errors, pair) in errors.iter_mut().zip(block.as_chunks::<2>().0) {
            let [first, second] = pair.map(|texel| palette.map(|colour| squared_distance(texel, colour)));
            *errors = std::array::from_fn(|nibble| first[nibble % 4] + second[nibble / 4]);
        }
        Self::has_four(bits)
    }
}

/// With equal endpoints, BC1 and BC4 give most steps another meaning.
fn plain_if_flat(line: &Line) -> Line {
    if line.ends[0] == line.ends[1] { Line { steps: Steps::default(), ..*line } } else { *line }
}

/// BC4, the alpha of BC3, and each half of BC5: the number of the channel.
#[derive(Clone, Copy)]
pub struct Channel(pub usize);

impl Channel {
    fn choice(bits: Bits, texel: usize) -> usize {
        (bits as u64 >> (16 + 3 * texel)) as usize % 8
    }

    /// Fully opaque and fully transparent areas stay so.
    fn must_be_exact(self, block: &Block) -> bool {
        [0, u8::MAX].iter().any(|&extreme| block.iter().all(|texel| texel[self.0] == extreme))
    }
}

impl Kind<1> for Channel {
    const LAYOUT: Layout = Layout { size: 8, head: 2 };
    const ERROR_PER_BIT: f32 = 1.5;
    const IS_ORDERED: bool = true;

    fn channels(self) -> [usize; 1] {
        [self.0]
    }

    fn format(self, _: &Block) -> Format {
        bc4::FULL
    }

    fn pack(self, block: &Block, line: &Line) -> Option<Bits> {
        let bytes = bc4::pack(&plain_if_flat(line), bc4::FULL, u16::MAX, Steps::default());
        (!self.must_be_exact(block)).then_some(u64::from_le_bytes(bytes).into())
    }

    fn unpack(self, bits: Bits) -> Option<Line> {
        let [from, to, ..] = bits.to_le_bytes();
        let steps = Steps::from_fn(|texel| [0, 7, 1, 2, 3, 4, 5, 6][Self::choice(bits, texel)]);
        let ends = [[from, 0, 0, 0], [to, 0, 0, 0]];
        (from > to || steps == Steps::default()).then_some(Line { ends, steps, error: 0 })
    }

    fn error(self, block: &Block, bits: Bits) -> f32 {
        let [from, to] = [bits as u8, (bits >> 8) as u8].map(f32::from);
        let last_step = if from > to { 7.0 } else { 5.0 };
        let mut palette =
            [0.0, last_step, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|step| from + (to - from) * step / last_step);
        if from <= to {
            (palette[6], palette[7]) = (0.0, f32::from(u8::MAX));
        }
        let misses = (0..TEXELS).map(|texel| f32::from(block[texel][self.0]) - palette[Self::choice(bits, texel)]);
        let error = misses.map(|miss| miss * miss).sum();
        if error > 0.0 && self.must_be_exact(block) { f32::INFINITY } else { error }
    }
}

/// BC7, whose single line is mode 6.
#[derive(Clone, Copy)]
pub struct Bc7;

fn is_opaque(block: &Block) -> bool {
    block.iter().all(|texel| texel[3] == u8::MAX)
}

impl Bc7 {
    const MODE_BITS: u32 = 7;
    const END_BITS: u32 = 7;
    const FIRST_PARITY_BIT: u32 = 63;

    fn ends(bits: Bits) -> [Rgba8; 2] {
        [0, 1].map(|end| {
            let parity = (bits >> (Self::FIRST_PARITY_BIT + end)) as u8 & 1;
            [0, 1, 2, 3]
                .map(|c| ((bits as u64 >> (Self::MODE_BITS + (2 * c + end) * Self::END_BITS)) as u8) << 1 | parity)
        })
    }
}

impl Kind<4> for Bc7 {
    const LAYOUT: Layout = Layout { size: 16, head: 8 };
    const ERROR_PER_BIT: f32 = 3.0;
    const IS_ORDERED: bool = false;

    fn channels(self) -> [usize; 4] {
        [0, 1, 2, 3]
    }

    fn format(self, block: &Block) -> Format {
        if is_opaque(block) { bc7::MODE_6_OPAQUE.format } else { bc7::MODE_6.format }
    }

    fn pack(self, block: &Block, line: &Line) -> Option<Bits> {
        let is_allowed = line.ends.iter().all(|end| end[3] == u8::MAX) || !is_opaque(block);
        is_allowed.then(|| Bits::from_le_bytes(bc7::MODE_6.pack(0, &mut [*line], None)))
    }

    fn unpack(self, bits: Bits) -> Option<Line> {
        // The first step has three bits, above a parity bit.
        let (low, high) = ((bits >> 64) as u32, (bits >> 96) as u32);
        let steps = Steps::of_halves(low & !0xF | (low & 0xF) >> 1, high);
        (bits.trailing_zeros() == u32::from(bc7::MODE_6.number)).then(|| Line {
            ends: Self::ends(bits),
            steps,
            error: 0,
        })
    }

    fn error(self, block: &Block, bits: Bits) -> f32 {
        let mut decoded = Block::default();
        bcdec_rs::bc7(&bits.to_le_bytes(), decoded.as_flattened_mut(), 4 * BC_SIDE);
        if is_opaque(block) && !is_opaque(&decoded) {
            return f32::INFINITY;
        }
        let pairs = decoded.as_flattened().iter().zip(block.as_flattened());
        pairs.map(|(&got, &wanted)| u32::from(got.abs_diff(wanted)).pow(2)).sum::<u32>() as f32
    }

    fn tail_errors(self, block: &Block, bits: Bits, errors: &mut [NibbleErrors]) -> bool {
        const WEIGHTS: [u16; 16] = [0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64];
        let [from, to] = Self::ends(bits).map(|end| end.map(u16::from));
        let palette: [[f32; 16]; 4] = std::array::from_fn(|c| {
            WEIGHTS.map(|weight| f32::from((from[c] * (64 - weight) + to[c] * weight + 32) >> 6))
        });
        for (errors, texel) in errors.iter_mut().zip(block) {
            *errors = [0.0; 16];
            for (values, &wanted) in palette.iter().zip(texel) {
                for (error, value) in errors.iter_mut().zip(values) {
                    let miss = value - f32::from(wanted);
                    *error += miss * miss;
                }
            }
        }
        let (first, parity) = (errors[0], (bits >> (Self::FIRST_PARITY_BIT + 1)) as usize % 2);
        errors[0] = std::array::from_fn(|nibble| if nibble % 2 == parity { first[nibble / 2] } else { f32::INFINITY });
        true
    }
}
