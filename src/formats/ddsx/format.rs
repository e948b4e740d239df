//! The texel formats that a DDSx can hold.

use std::fmt;

/// Which bits of a little-endian texel hold R, G, B and A.
pub type Masks = [u32; 4];

/// How a format spends its bytes.
#[derive(Clone, Copy)]
enum Storage {
    /// Bits per texel, each channel an unsigned fraction.
    Fractions(u16, Masks),
    /// Bits per texel, with channels of another kind.
    Numbers(u16),
    /// Blocks of 4x4 texels, of this many bytes.
    Blocks(usize),
    /// 16-byte blocks with this side.
    Astc(usize),
}
use Storage::{Astc, Blocks, Fractions, Numbers};

const fn letters(code: &[u8; 4]) -> u32 {
    u32::from_le_bytes(*code)
}

macro_rules! formats {
    ($($variant:ident = $code:expr, $name:literal, $storage:expr;)+) => {
        /// A texel format. Plain formats are named from the top bit down.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Format { $($variant),+ }

        /// Each format in order of declaration, with its code and name.
        const FORMATS: &[(Format, u32, &str, Storage)] = &[$((Format::$variant, $code, $name, $storage)),+];
    };
}

formats! {
    Dxt1 = letters(b"DXT1"), "DXT1", Blocks(8);
    Dxt2 = letters(b"DXT2"), "DXT2", Blocks(16);
    Dxt3 = letters(b"DXT3"), "DXT3", Blocks(16);
    Dxt4 = letters(b"DXT4"), "DXT4", Blocks(16);
    Dxt5 = letters(b"DXT5"), "DXT5", Blocks(16);
    Bc4 = letters(b"ATI1"), "BC4", Blocks(8);
    Bc5 = letters(b"ATI2"), "BC5", Blocks(16);
    Bc6h = letters(b"BC6H"), "BC6H", Blocks(16);
    Bc7 = letters(b"BC7 "), "BC7", Blocks(16);
    Astc4 = letters(b"AST4"), "ASTC:4", Astc(4);
    Astc8 = letters(b"AST8"), "ASTC:8", Astc(8);
    Astc12 = letters(b"ASTC"), "ASTC:12", Astc(12);
    Rgb8 = 20, "R8G8B8", Fractions(24, [0xFF_0000, 0xFF00, 0xFF, 0]);
    Argb8 = 21, "A8R8G8B8", Fractions(32, [0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000]);
    Xrgb8 = 22, "X8R8G8B8", Fractions(32, [0xFF_0000, 0xFF00, 0xFF, 0]);
    Rgb565 = 23, "R5G6B5", Fractions(16, [0xF800, 0x7E0, 0x1F, 0]);
    Xrgb1555 = 24, "X1R5G5B5", Fractions(16, [0x7C00, 0x3E0, 0x1F, 0]);
    Argb1555 = 25, "A1R5G5B5", Fractions(16, [0x7C00, 0x3E0, 0x1F, 0x8000]);
    Argb4 = 26, "A4R4G4B4", Fractions(16, [0xF00, 0xF0, 0xF, 0xF000]);
    Rgb332 = 27, "R3G3B2", Fractions(8, [0xE0, 0x1C, 0x3, 0]);
    A8 = 28, "A8", Fractions(8, [0, 0, 0, 0xFF]);
    Argb8332 = 29, "A8R3G3B2", Fractions(16, [0xE0, 0x1C, 0x3, 0xFF00]);
    Xrgb4 = 30, "X4R4G4B4", Fractions(16, [0xF00, 0xF0, 0xF, 0]);
    A2Bgr10 = 31, "A2B10G10R10", Fractions(32, [0x3FF, 0xF_FC00, 0x3FF0_0000, 0xC000_0000]);
    Abgr8 = 32, "A8B8G8R8", Fractions(32, [0xFF, 0xFF00, 0xFF_0000, 0xFF00_0000]);
    Xbgr8 = 33, "X8B8G8R8", Fractions(32, [0xFF, 0xFF00, 0xFF_0000, 0]);
    Gr16 = 34, "G16R16", Fractions(32, [0xFFFF, 0xFFFF_0000, 0, 0]);
    Abgr16 = 36, "A16B16G16R16", Numbers(64);
    L8 = 50, "L8", Fractions(8, [0xFF, 0, 0, 0]);
    A8L8 = 51, "A8L8", Fractions(16, [0xFF, 0, 0, 0xFF00]);
    L16 = 81, "L16", Fractions(16, [0xFFFF, 0, 0, 0]);
    R16Float = 111, "R16F", Numbers(16);
    Gr16Float = 112, "G16R16F", Numbers(32);
    Abgr16Float = 113, "A16B16G16R16F", Numbers(64);
    R32Float = 114, "R32F", Numbers(32);
    Abgr32Float = 116, "A32B32G32R32F", Numbers(128);
    Rgba5551 = 153, "R5G5B5A1", Fractions(16, [0xF800, 0x7C0, 0x3E, 0x1]);
    Rgba4 = 154, "R4G4B4A4", Fractions(16, [0xF000, 0xF00, 0xF0, 0xF]);
    Abgr16Signed = 0x1700_0000, "A16B16G16R16S", Numbers(64);
    Abgr16Integer = 0x1800_0000, "A16B16G16R16UI", Numbers(64);
    Abgr32Integer = 0x1900_0000, "A32B32G32R32UI", Numbers(128);
    R32Integer = 0x1D00_0000, "R32UI", Numbers(32);
    R11G11B10Float = 0x1F00_0000, "R11G11B10F", Numbers(32);
    Gr8 = 0x2100_0000, "R8G8", Fractions(16, [0xFF, 0xFF00, 0, 0]);
}

impl Format {
    pub fn from_code(code: u32) -> Option<Self> {
        FORMATS.iter().find(|row| row.1 == code).map(|row| row.0)
    }

    pub fn from_masks(bits: u16, masks: Masks) -> Option<Self> {
        FORMATS.iter().map(|row| row.0).find(|format| format.masks() == Some(masks) && format.bits_per_texel() == bits)
    }

    pub fn code(self) -> u32 {
        FORMATS[self as usize].1
    }

    fn storage(self) -> Storage {
        FORMATS[self as usize].3
    }

    /// For formats of up to 32 bits whose channels are unsigned fractions.
    pub fn masks(self) -> Option<Masks> {
        if let Fractions(_, masks) = self.storage() { Some(masks) } else { None }
    }

    /// Whether it is one of BC1 to BC7.
    pub fn is_bc(self) -> bool {
        matches!(self.storage(), Blocks(_))
    }

    pub fn is_astc(self) -> bool {
        matches!(self.storage(), Astc(_))
    }

    pub fn astc_side(self) -> Option<usize> {
        if let Astc(side) = self.storage() { Some(side) } else { None }
    }

    /// Whether the GPU can read it as sRGB. Every other format holds linear data.
    pub fn has_srgb_form(self) -> bool {
        self.is_astc()
            || matches!(
                self,
                Self::Dxt1 | Self::Dxt3 | Self::Dxt5 | Self::Bc7 | Self::Argb8 | Self::Xrgb8 | Self::Abgr8
            )
    }

    /// As the header gives it: 0 for BC formats, and rounded down for ASTC.
    pub fn bits_per_texel(self) -> u16 {
        match self.storage() {
            Fractions(bits, _) | Numbers(bits) => bits,
            Blocks(_) => 0,
            Astc(side) => (128 / (side * side)) as u16,
        }
    }

    /// The header's `dxtShift`: log2 of a BC block's bytes, 5 to 7 for the ASTC sizes, else 0.
    pub fn block_shift(self) -> u8 {
        match self.storage() {
            Fractions(..) | Numbers(_) => 0,
            Blocks(bytes) => bytes.ilog2() as u8,
            Astc(side) => 4 + side as u8 / 4,
        }
    }

    /// The bytes of one face or slice. Part-filled blocks count in full.
    pub fn surface_size(self, width: usize, height: usize) -> usize {
        match self.storage() {
            Fractions(bits, _) | Numbers(bits) => width * height * usize::from(bits / 8),
            Blocks(bytes) => width.div_ceil(4) * height.div_ceil(4) * bytes,
            Astc(side) => width.div_ceil(side) * height.div_ceil(side) * 16,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(FORMATS[*self as usize].2)
    }
}
