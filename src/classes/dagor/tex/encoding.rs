//! What each `fmt` stands for, and the encoder behind it.

use crate::diagnostic::Result;
use crate::formats::ddsx::Format;
use crate::pixels::Image;
use crate::pixels::encode::{self, BlockFormat, Effort};
use crate::pixels::stored::{layout, with_alpha_in_low_bits};
use crate::pixels::swizzle::Swizzle;

/// BC6H holds an 8-bit value divided by this.
const BC6H_BYTE_SCALE: f32 = 256.0;

/// How pixels become the bytes of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain(Format),
    Blocks(BlockFormat),
    Bc6h,
}
use Encoding::{Bc6h, Blocks, Plain};

/// The meaning of a `fmt`.
#[derive(Clone, Copy)]
pub struct Choice {
    without_alpha: Encoding,
    with_alpha: Encoding,
}

const fn always(encoding: Encoding) -> Choice {
    Choice { without_alpha: encoding, with_alpha: encoding }
}

const fn by_alpha(without: BlockFormat, with: BlockFormat) -> Choice {
    Choice { without_alpha: Blocks(without), with_alpha: Blocks(with) }
}

pub const ARGB: Choice = always(Plain(Format::Argb8));

/// A name that starts with `ASTC:` may go on with the channels to keep.
const CHOICES: [(&str, Choice); 29] = [
    ("ARGB", ARGB),
    ("RGB", ARGB),
    ("DXT1", always(Blocks(BlockFormat::Bc1))),
    ("DXT1a", always(Blocks(BlockFormat::Bc1Alpha))),
    ("DXT3", always(Blocks(BlockFormat::Bc2))),
    ("DXT5", always(Blocks(BlockFormat::Bc3))),
    ("DXT1|DXT5", by_alpha(BlockFormat::Bc1, BlockFormat::Bc3)),
    ("DXT1|BC7", by_alpha(BlockFormat::Bc1, BlockFormat::Bc7)),
    ("BC4", always(Blocks(BlockFormat::Bc4))),
    ("ATI1N", always(Blocks(BlockFormat::Bc4))),
    ("BC5", always(Blocks(BlockFormat::Bc5))),
    ("ATI2N", always(Blocks(BlockFormat::Bc5))),
    ("BC6H", always(Bc6h)),
    ("BC7", always(Blocks(BlockFormat::Bc7))),
    ("ASTC", by_alpha(BlockFormat::Astc(8), BlockFormat::Astc(4))),
    ("ASTC:4", always(Blocks(BlockFormat::Astc(4)))),
    ("ASTC:8", always(Blocks(BlockFormat::Astc(8)))),
    ("ASTC:12", always(Blocks(BlockFormat::Astc(12)))),
    ("R8", always(Plain(Format::L8))),
    ("L8", always(Plain(Format::L8))),
    ("A8R8", always(Plain(Format::A8L8))),
    ("A8L8", always(Plain(Format::A8L8))),
    ("R8G8", always(Plain(Format::Gr8))),
    ("RGB565", always(Plain(Format::Rgb565))),
    ("R5G6B5", always(Plain(Format::Rgb565))),
    ("RGBA5551", always(Plain(Format::Argb1555))),
    ("A1R5G5B5", always(Plain(Format::Argb1555))),
    ("RGBA4444", always(Plain(Format::Argb4))),
    ("A4R4G4B4", always(Plain(Format::Argb4))),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    CHOICES.iter().map(|row| row.0)
}

impl Choice {
    pub fn named(fmt: &str) -> Option<Self> {
        let matches = |name: &str| {
            let rest = crate::text::strip_prefix_folded(fmt, name);
            let is_channels = |rest| name.starts_with("ASTC:") && matches!(rest, ":r" | ":rg" | ":rgb" | ":rgba");
            rest.is_some_and(|rest| rest.is_empty() || is_channels(rest))
        };
        CHOICES.iter().find(|row| matches(row.0)).map(|row| row.1)
    }

    pub fn encoding(self, has_alpha: bool) -> Encoding {
        if has_alpha { self.with_alpha } else { self.without_alpha }
    }

    pub fn is_cut_out(self) -> bool {
        self.with_alpha == Blocks(BlockFormat::Bc1Alpha)
    }

    /// One of its formats. Both are of one family, and both have an sRGB form or neither has.
    pub fn format(self) -> Format {
        self.with_alpha.format()
    }
}

/// The constants that a `fmt` puts in the channels that it does not keep.
pub fn forced_channels(fmt: &str, copies_alpha_to_red: bool) -> Option<Swizzle> {
    let suffix = fmt.splitn(3, ':').nth(2);
    Swizzle::parse(match suffix {
        Some("r") if copies_alpha_to_red => "A000",
        Some("r") => "1R00",
        Some("rg") => "1RG0",
        Some("rgb") => "1RGB",
        _ if fmt.eq_ignore_ascii_case("RGB") || fmt.eq_ignore_ascii_case("DXT1") => "1RGB",
        _ => return None,
    })
}

impl Encoding {
    pub fn format(self) -> Format {
        match self {
            Plain(format) => format,
            Bc6h => Format::Bc6h,
            Blocks(BlockFormat::Bc1 | BlockFormat::Bc1FourColour | BlockFormat::Bc1Alpha) => Format::Dxt1,
            Blocks(BlockFormat::Bc2) => Format::Dxt3,
            Blocks(BlockFormat::Bc3) => Format::Dxt5,
            Blocks(BlockFormat::Bc4) => Format::Bc4,
            Blocks(BlockFormat::Bc5) => Format::Bc5,
            Blocks(BlockFormat::Bc7) => Format::Bc7,
            Blocks(BlockFormat::Astc(4)) => Format::Astc4,
            Blocks(BlockFormat::Astc(8)) => Format::Astc8,
            Blocks(BlockFormat::Astc(_)) => Format::Astc12,
        }
    }

    pub fn depends_on_processor(self) -> bool {
        match self {
            Plain(_) => false,
            Blocks(format) => encode::processor_dependence(Some(format)),
            Bc6h => encode::processor_dependence(None),
        }
    }

    pub fn encode(self, image: &Image, effort: Effort, rdo: f32, for_phone: bool) -> Result<Vec<u8>> {
        match self {
            Plain(format) => {
                let stored = if for_phone { with_alpha_in_low_bits(format) } else { format };
                Ok(layout(stored).expect("every plain fmt has bit fields").pack(&image.texels))
            }
            Blocks(format) => {
                let mut bytes = encode::encode(format, effort, image.width, image.height, &image.texels)?;
                encode::rdo::optimise(format, rdo, image.width, &image.texels, &mut bytes);
                Ok(bytes)
            }
            Bc6h => {
                let floats = image.map(|texel| texel.map(|byte| f32::from(byte) / BC6H_BYTE_SCALE));
                Ok(encode::encode_bc6h(effort, image.width, image.height, &floats.texels))
            }
        }
    }
}
