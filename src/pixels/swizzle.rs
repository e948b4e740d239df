//! Rearranging channels, within one image or from two.

use super::{Image, Linear};

/// Where R, G, B and A come from, as indices into the channels of the first image, 0, 1 and those of the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle([usize; 4]);

/// The letters of the channels, in the order of a texel.
pub const CHANNELS: &str = "RGBA";
pub const ALPHA: usize = 3;
const ZERO: usize = 4;
const ONE: usize = 5;

impl Swizzle {
    pub const IDENTITY: Self = Self([0, 1, 2, 3]);

    /// Four of `A`, `R`, `G`, `B`, `0` and `1`: the sources of alpha, red, green and blue.
    pub fn parse(letters: &str) -> Option<Self> {
        Self::from_letters(letters, "RGBA01")
    }

    /// Like [`Self::parse`] for [`Self::merge`]: small letters pick from the first image, capitals from the second.
    pub fn parse_merge(letters: &str) -> Option<Self> {
        Self::from_letters(letters, "rgba01RGBA")
    }

    fn from_letters(letters: &str, alphabet: &str) -> Option<Self> {
        let sources: Vec<usize> = letters.chars().map(|letter| alphabet.find(letter)).collect::<Option<_>>()?;
        let [alpha, red, green, blue] = sources.try_into().ok()?;
        Some(Self([red, green, blue, alpha]))
    }

    /// This swizzle followed by another.
    pub fn then(self, next: Self) -> Self {
        Self(next.0.map(|source| self.0.get(source).copied().unwrap_or(source)))
    }

    /// Whether the result is taken to have alpha.
    pub fn has_alpha(self, source_has_alpha: bool) -> bool {
        match self.0[ALPHA] {
            ONE => false,
            ALPHA | ZERO => source_has_alpha,
            _ => true,
        }
    }

    /// The first channel of the result, in the order A, R, G, B, that is a copy of this source channel.
    pub fn destination_of(self, source: usize) -> Option<usize> {
        [ALPHA, 0, 1, 2].into_iter().find(|&channel| self.0[channel] == source)
    }

    pub fn apply(self, image: &mut Image) {
        if self == Self::IDENTITY {
            return;
        }
        // Shifts and masks of whole words, which the compiler turns into SIMD.
        let shifts = self.0.map(|source| 8 * (source as u32 % 4));
        let kept = u32::from_le_bytes(self.0.map(|source| if source < ZERO { u8::MAX } else { 0 }));
        let set = u32::from_le_bytes(self.0.map(|source| if source == ONE { u8::MAX } else { 0 }));
        image.update(move |texel| {
            let channel = |channel: usize| (u32::from_le_bytes(texel) >> shifts[channel] & 0xFF) << (8 * channel);
            ((channel(0) | channel(1) | channel(2) | channel(3)) & kept | set).to_le_bytes()
        });
    }

    pub fn apply_linear(self, image: &mut Image<Linear>) {
        image.update(|[red, green, blue, alpha]| self.0.map(|source| [red, green, blue, alpha, 0.0, 1.0][source]));
    }

    /// `second` has the size of `image`.
    pub fn merge(self, image: &mut Image, second: &Image) {
        image.update_with(second, |[red, green, blue, alpha], other| {
            let sources = [red, green, blue, alpha, 0, u8::MAX, other[0], other[1], other[2], other[3]];
            self.0.map(|source| sources[source])
        });
    }
}
