//! A vertex channel: `TYPE USAGE[i] = SOURCE[j] MODIFIER`.

use std::fmt;

use crate::diagnostic::{Diagnostic, Result, bail};

/// An enum whose variants have a number in the dump and a name in descriptions.
macro_rules! spelled_enum {
    ($(#[$doc:meta])* $name:ident, $what:literal { $($variant:ident = $number:literal $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant = $number,)+
        }

        impl $name {
            pub fn from_number(number: i32) -> Result<Self> {
                match number {
                    $($number => Ok(Self::$variant),)+
                    _ => bail!("a channel has the unknown {} {number}", $what),
                }
            }

            fn from_word(word: &str) -> Result<Self> {
                match word {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(Diagnostic::error(format!("unknown {} `{word}`", $what))
                        .with_help(format!("use one of: {}", [$($word),+].join(" ").trim()))),
                }
            }

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }
    };
}

spelled_enum! {
    /// How a channel's numbers are stored.
    Element, "type" {
        Float1 = 0 "float1", Float2 = 1 "float2", Float3 = 2 "float3", Float4 = 3 "float4",
        Colour8 = 4 "color8", Ubyte4 = 5 "ubyte4", Short2 = 6 "short2", Short4 = 7 "short4",
        Short2n = 9 "short2n", Short4n = 10 "short4n", Ushort2n = 11 "ushort2n", Ushort4n = 12 "ushort4n",
        Udec3 = 13 "udec3", Dec3n = 14 "dec3n", Half2 = 15 "half2", Half4 = 16 "half4",
    }
}

spelled_enum! {
    /// What the GPU calls a channel, or which data of the mesh fills it.
    Usage, "usage" {
        Position = 0 "pos", Normal = 1 "norm", Colour = 2 "vcol", Uv = 3 "tc", Lightmap = 4 "lightmap", Extra = 5 "extra",
    }
}

spelled_enum! {
    /// How the numbers are scaled before they are stored.
    Modifier, "modifier" {
        None = 0 "", SignedPack = 1 "signed_pack", UnsignedPack = 2 "unsigned_pack",
        Mul1k = 3 "mul_1k", Mul2k = 4 "mul_2k", Mul4k = 5 "mul_4k", Mul8k = 6 "mul_8k", Mul16k = 7 "mul_16k",
        BoundingPack = 8 "bounding_pack", Mul32767 = 9 "mul_32767",
    }
}

impl Element {
    /// Dumps and models hold the type's number shifted left by this.
    pub const SHIFT: u32 = 16;

    pub fn size(self) -> usize {
        match self {
            Self::Float4 => 16,
            Self::Float3 => 12,
            Self::Float2 | Self::Short4 | Self::Short4n | Self::Ushort4n | Self::Half4 => 8,
            _ => 4,
        }
    }

    pub fn is_signed(self) -> bool {
        !matches!(self, Self::Colour8 | Self::Ubyte4 | Self::Ushort2n | Self::Ushort4n | Self::Udec3)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    pub element: Element,
    pub usage: Usage,
    pub usage_index: u16,
    pub source: Usage,
    pub source_index: u16,
    pub modifier: Modifier,
}

impl Channel {
    /// The size of a vertex made of these.
    pub fn stride(channels: &[Self]) -> usize {
        channels.iter().map(|channel| channel.element.size()).sum()
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let (left, right) = text.split_once('=').unwrap_or((text, ""));
        let [left, right] = [left, right].map(|side| side.split_whitespace().collect::<Vec<_>>());
        let (&[element, usage], &[source, ref modifier @ ..]) = (&left[..], &right[..]) else {
            return Err(Diagnostic::error(format!("cannot read the channel `{text}`"))
                .with_help("write `TYPE USAGE = SOURCE MODIFIER`, such as `half2 tc[1] = tc[0]`"));
        };
        let ((usage, usage_index), (source, source_index)) = (indexed(usage)?, indexed(source)?);
        let (element, modifier) = (Element::from_word(element)?, Modifier::from_word(&modifier.join(" "))?);
        Ok(Self { element, usage, usage_index, source, source_index, modifier })
    }
}

fn indexed(text: &str) -> Result<(Usage, u16)> {
    let (word, index) = text.split_once('[').unwrap_or((text, "0]"));
    let Some(index) = index.strip_suffix(']').and_then(|digits| digits.parse().ok()) else {
        bail!("cannot read the index in `{text}`");
    };
    Ok((Usage::from_word(word)?, index))
}

impl fmt::Display for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { element, usage, usage_index, source, source_index, modifier } = *self;
        write!(formatter, "{} {}[{usage_index}] = {}[{source_index}]", element.word(), usage.word(), source.word())?;
        if modifier == Modifier::None { Ok(()) } else { write!(formatter, " {}", modifier.word()) }
    }
}
