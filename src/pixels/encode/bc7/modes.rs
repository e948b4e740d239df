//! The eight BC7 modes, and how each lays out its 128 bits.

use std::hint::select_unpredictable;

use super::super::TEXELS;
use super::super::line::{Blend, Format, Line, Parity, Steps};
use super::partitions::{Subset, subsets};

const ALPHA: usize = 3;

/// A mode with its choices made, all but the partition.
#[derive(Clone, Copy)]
pub struct Mode {
    pub number: u8,
    pub subsets: usize,
    pub partition_bits: u32,
    /// Three, or four if the lines run through alpha too.
    pub channels: usize,
    pub format: Format,
    /// In modes 4 and 5, the channel that has a line of its own.
    pub lone: Option<(usize, Format)>,
}

const fn format(bits: u8, parity: Parity, step_bits: u32) -> Format {
    Format { bits: [bits; 4], parity, steps: (1 << step_bits) - 1, blend: Blend::SixtyFourths }
}

const fn mode(number: u8, subsets: usize, partition_bits: u32, channels: usize, format: Format) -> Mode {
    Mode { number, subsets, partition_bits, channels, format, lone: None }
}

pub const MODE_0: Mode = mode(0, 3, 4, 3, format(5, Parity::PerEnd, 3));
pub const MODE_1: Mode = mode(1, 2, 6, 3, format(7, Parity::PerLine, 3));
pub const MODE_2: Mode = mode(2, 3, 6, 3, format(5, Parity::None, 2));
pub const MODE_3: Mode = mode(3, 2, 6, 3, format(8, Parity::PerEnd, 2));
pub const MODE_6: Mode = mode(6, 1, 0, 4, format(8, Parity::PerEnd, 4));
/// For opaque blocks, whose alpha must not come out as 254.
pub const MODE_6_OPAQUE: Mode = mode(6, 1, 0, 4, format(8, Parity::Odd, 4));
pub const MODE_7: Mode = mode(7, 2, 6, 4, format(6, Parity::PerEnd, 2));

const fn split(number: u8, colour: Format, alpha: Format) -> Mode {
    Mode { lone: Some((ALPHA, alpha)), ..mode(number, 1, 0, 3, colour) }
}

const MODE_4: Mode = split(4, format(5, Parity::None, 2), format(6, Parity::None, 3));
const MODE_4_FINE_COLOUR: Mode = split(4, format(5, Parity::None, 3), format(6, Parity::None, 2));
const MODE_5: Mode = split(5, format(7, Parity::None, 2), format(8, Parity::None, 2));

/// Both forms of mode 6, then for each lone channel mode 5 and both forms of mode 4.
pub const UNDIVIDED: [Mode; 14] = {
    let mut modes = [MODE_6; 14];
    modes[1] = MODE_6_OPAQUE;
    let mut rotation = 0;
    while rotation < 4 {
        let (first, channel) = (2 + 3 * rotation, (rotation + ALPHA) % 4);
        modes[first] = MODE_5.with_lone(channel);
        modes[first + 1] = MODE_4.with_lone(channel);
        modes[first + 2] = MODE_4_FINE_COLOUR.with_lone(channel);
        rotation += 1;
    }
    modes
};

/// What stands in red, green and blue once alpha has changed places with the lone channel.
pub fn beside(lone: usize) -> [usize; 3] {
    [0, 1, 2].map(|channel| if channel == lone { ALPHA } else { channel })
}

#[derive(Default)]
struct Bits {
    value: u128,
    count: u32,
}

impl Bits {
    #[inline(always)]
    fn put(&mut self, value: impl Into<u128>, count: u32) {
        self.value |= value.into() << self.count;
        self.count += count;
    }

    #[inline(always)]
    fn put_ends(&mut self, lines: &[Line], channels: usize, format: Format) {
        let count = u32::from(format.bits[0]) - u32::from(format.parity != Parity::None);
        let mut fields = [0; 4];
        for Line { ends: [from, to], .. } in lines.iter().rev() {
            let stored = |value: u8| u32::from(value) >> (u8::BITS - count);
            fields = std::array::from_fn(|c| (fields[c] << count | stored(to[c])) << count | stored(from[c]));
        }
        for &field in &fields[..channels] {
            self.put(field, count * 2 * lines.len() as u32);
        }
    }

    /// `subsets` are those in use.
    #[inline(always)]
    fn put_steps(&mut self, steps: Steps, format: Format, subsets: &[Subset]) {
        let width = format.steps.count_ones();
        let mut field = steps.packed(width);
        let mut anchors = subsets.iter().fold(0_u16, |anchors, subset| anchors | 1 << subset.1);
        while anchors != 0 {
            let top_bit = (anchors.ilog2() + 1) * width - 1;
            let below = (1 << top_bit) - 1;
            field = field & below | field >> 1 & !below;
            anchors ^= 1 << anchors.ilog2();
        }
        self.put(field, width * TEXELS as u32 - subsets.len() as u32);
    }
}

/// The steps of all texels, after turning round each line whose anchor lies in its upper half.
#[inline(always)]
fn anchored(lines: &mut [Line], format: Format, subsets: &[Subset]) -> Steps {
    let mut all = Steps::default();
    for (line, &(mask, anchor)) in lines.iter_mut().zip(subsets) {
        let steps = line.steps.spread(mask);
        let is_turned = steps.at(anchor.into()) > format.steps / 2;
        line.ends = select_unpredictable(is_turned, [line.ends[1], line.ends[0]], line.ends);
        all = all ^ steps.turned_if(is_turned, format.steps, mask);
    }
    all
}

impl Mode {
    /// Whether alpha is not stored.
    pub fn is_opaque(&self) -> bool {
        self.channels == 3 && self.lone.is_none()
    }

    #[inline(always)]
    const fn with_lone(self, channel: usize) -> Self {
        let Some((_, format)) = self.lone else { return self };
        Self { lone: Some((channel, format)), ..self }
    }

    /// `lines` has one for each subset.
    pub fn pack(&self, partition: usize, lines: &mut [Line], lone_line: Option<&mut Line>) -> [u8; 16] {
        // With the mode a constant, so is every shift and the length of every loop.
        let lone = self.lone.map_or(ALPHA, |(channel, _)| channel);
        match self.number {
            0 => MODE_0.lay_out(partition, lines, None),
            1 => MODE_1.lay_out(partition, lines, None),
            2 => MODE_2.lay_out(partition, lines, None),
            3 => MODE_3.lay_out(partition, lines, None),
            4 if self.format == MODE_4.format => MODE_4.with_lone(lone).lay_out(0, lines, lone_line),
            4 => MODE_4_FINE_COLOUR.with_lone(lone).lay_out(0, lines, lone_line),
            5 => MODE_5.with_lone(lone).lay_out(0, lines, lone_line),
            6 => MODE_6.lay_out(0, lines, None),
            _ => MODE_7.lay_out(partition, lines, None),
        }
    }

    #[inline(always)]
    fn lay_out(self, partition: usize, lines: &mut [Line], lone_line: Option<&mut Line>) -> [u8; 16] {
        let lines = &mut lines[..self.subsets];
        let subsets = &subsets(self.subsets, partition)[..self.subsets];
        let steps = anchored(lines, self.format, subsets);
        let mut bits = Bits::default();
        bits.put(1_u8 << self.number, u32::from(self.number) + 1);
        if let Some((channel, lone_format)) = self.lone {
            let lone_line = std::slice::from_mut(lone_line.expect("the mode has a lone channel"));
            let lone_steps = anchored(lone_line, lone_format, subsets);
            let is_colour_finer = self.format.steps > lone_format.steps;
            bits.put((channel as u8 + 1) % 4, 2);
            bits.put(is_colour_finer, u32::from(self.number == 4));
            bits.put_ends(lines, self.channels, self.format);
            bits.put_ends(lone_line, 1, lone_format);
            let mut fields = [(steps, self.format), (lone_steps, lone_format)];
            fields.swap(0, usize::from(is_colour_finer));
            for (steps, format) in fields {
                bits.put_steps(steps, format, subsets);
            }
        } else {
            bits.put(partition as u8, self.partition_bits);
            bits.put_ends(lines, self.channels, self.format);
            let stored_parities = match self.format.parity {
                Parity::None => 0,
                Parity::PerLine => 1,
                Parity::PerEnd | Parity::Odd => 2,
            };
            for end in lines.iter().flat_map(|line| &line.ends[..stored_parities]) {
                bits.put(end[0] >> (8 - self.format.bits[0]) & 1, 1);
            }
            bits.put_steps(steps, self.format, subsets);
        }
        debug_assert_eq!(bits.count, u128::BITS);
        bits.value.to_le_bytes()
    }
}
