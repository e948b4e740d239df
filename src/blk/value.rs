//! The thirteen types that a BLK parameter can have.

use compact_str::CompactString;

/// A parameter's type. The numbers are the codes of the binary forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Str = 1,
    Int = 2,
    Real = 3,
    Point2 = 4,
    Point3 = 5,
    Point4 = 6,
    IntPoint2 = 7,
    IntPoint3 = 8,
    Bool = 9,
    Color = 10,
    Matrix = 11,
    Int64 = 12,
    IntPoint4 = 13,
}

/// Each type in order of its code, with its spelling in text and its size in binary.
const KINDS: [(Kind, &str, usize); 13] = [
    (Kind::Str, "t", 0),
    (Kind::Int, "i", 4),
    (Kind::Real, "r", 4),
    (Kind::Point2, "p2", 8),
    (Kind::Point3, "p3", 12),
    (Kind::Point4, "p4", 16),
    (Kind::IntPoint2, "ip2", 8),
    (Kind::IntPoint3, "ip3", 12),
    (Kind::Bool, "b", 1),
    (Kind::Color, "c", 4),
    (Kind::Matrix, "m", 48),
    (Kind::Int64, "i64", 8),
    (Kind::IntPoint4, "ip4", 16),
];

impl Kind {
    pub fn from_code(code: u8) -> Option<Self> {
        KINDS.get(usize::from(code).checked_sub(1)?).map(|row| row.0)
    }

    pub fn from_spelling(spelling: &str) -> Option<Self> {
        KINDS.iter().find(|row| row.1 == spelling).map(|row| row.0)
    }

    pub fn spelling(self) -> &'static str {
        KINDS[self as usize - 1].1
    }

    /// Bytes in the binary forms; 0 for strings.
    pub fn size(self) -> usize {
        KINDS[self as usize - 1].2
    }
}

/// A parameter's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Str(CompactString),
    Int(i32),
    Real(f32),
    Point2([f32; 2]),
    Point3([f32; 3]),
    Point4([f32; 4]),
    IntPoint2([i32; 2]),
    IntPoint3([i32; 3]),
    IntPoint4([i32; 4]),
    Bool(bool),
    /// R, G, B, A.
    Color([u8; 4]),
    /// The X, Y and Z axes, then the position.
    Matrix(Box<[f32; 12]>),
    Int64(i64),
}

impl Value {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Str(_) => Kind::Str,
            Self::Int(_) => Kind::Int,
            Self::Real(_) => Kind::Real,
            Self::Point2(_) => Kind::Point2,
            Self::Point3(_) => Kind::Point3,
            Self::Point4(_) => Kind::Point4,
            Self::IntPoint2(_) => Kind::IntPoint2,
            Self::IntPoint3(_) => Kind::IntPoint3,
            Self::IntPoint4(_) => Kind::IntPoint4,
            Self::Bool(_) => Kind::Bool,
            Self::Color(_) => Kind::Color,
            Self::Matrix(_) => Kind::Matrix,
            Self::Int64(_) => Kind::Int64,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) => Some(text),
            _ => None,
        }
    }

    /// An `i`, or an `i64` that fits: the one case where the engine accepts another type.
    pub fn as_int(&self) -> Option<i32> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Int64(number) => number.try_into().ok(),
            _ => None,
        }
    }

    /// Whether a lookup for this type finds the value.
    pub fn serves_as(&self, kind: Kind) -> bool {
        if kind == Kind::Int { self.as_int().is_some() } else { self.kind() == kind }
    }

    /// The numbers of an `r`, `p2`, `p3`, `p4` or `m`.
    pub fn reals(&self) -> Option<&[f32]> {
        match self {
            Self::Real(real) => Some(std::slice::from_ref(real)),
            Self::Point2(reals) => Some(reals),
            Self::Point3(reals) => Some(reals),
            Self::Point4(reals) => Some(reals),
            Self::Matrix(reals) => Some(&reals[..]),
            _ => None,
        }
    }

    /// The numbers of an `i`, `ip2`, `ip3` or `ip4`.
    pub fn ints(&self) -> Option<&[i32]> {
        match self {
            Self::Int(int) => Some(std::slice::from_ref(int)),
            Self::IntPoint2(ints) => Some(ints),
            Self::IntPoint3(ints) => Some(ints),
            Self::IntPoint4(ints) => Some(ints),
            _ => None,
        }
    }

    /// Appends the value as the binary forms store it: little-endian, a colour as B, G, R, A, a string with its NUL.
    pub fn append_bytes(&self, bytes: &mut Vec<u8>) {
        match self {
            Self::Str(text) => {
                bytes.extend_from_slice(&crate::text::to_bytes(text));
                bytes.push(0);
            }
            Self::Bool(flag) => bytes.push(u8::from(*flag)),
            Self::Color([r, g, b, a]) => bytes.extend([b, g, r, a]),
            Self::Int64(number) => bytes.extend(number.to_le_bytes()),
            _ => {
                bytes.extend(self.reals().into_iter().flatten().flat_map(|real| real.to_le_bytes()));
                bytes.extend(self.ints().into_iter().flatten().flat_map(|int| int.to_le_bytes()));
            }
        }
    }

    /// The inverse of [`Self::append_bytes`], reading from the start of `bytes`. `None` if they are too few.
    pub fn from_bytes(kind: Kind, bytes: &[u8]) -> Option<Self> {
        fn words<T, const N: usize>(bytes: &[u8], convert: fn([u8; 4]) -> T) -> Option<[T; N]> {
            Some(bytes.as_chunks::<4>().0.first_chunk::<N>()?.map(convert))
        }
        Some(match kind {
            Kind::Str => Self::Str(crate::text::from_bytes(&bytes[..memchr::memchr(0, bytes)?]).into()),
            Kind::Int => Self::Int(i32::from_le_bytes(*bytes.first_chunk()?)),
            Kind::Real => Self::Real(f32::from_le_bytes(*bytes.first_chunk()?)),
            Kind::Point2 => Self::Point2(words(bytes, f32::from_le_bytes)?),
            Kind::Point3 => Self::Point3(words(bytes, f32::from_le_bytes)?),
            Kind::Point4 => Self::Point4(words(bytes, f32::from_le_bytes)?),
            Kind::IntPoint2 => Self::IntPoint2(words(bytes, i32::from_le_bytes)?),
            Kind::IntPoint3 => Self::IntPoint3(words(bytes, i32::from_le_bytes)?),
            Kind::IntPoint4 => Self::IntPoint4(words(bytes, i32::from_le_bytes)?),
            Kind::Bool => Self::Bool(*bytes.first()? != 0),
            Kind::Color => bytes.first_chunk().map(|&[b, g, r, a]| Self::Color([r, g, b, a]))?,
            Kind::Matrix => Self::Matrix(Box::new(words(bytes, f32::from_le_bytes)?)),
            Kind::Int64 => Self::Int64(i64::from_le_bytes(*bytes.first_chunk()?)),
        })
    }
}

macro_rules! value_from {
    ($($type:ty => $variant:ident),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

value_from!(&str => Str, String => Str, i32 => Int, f32 => Real, bool => Bool);
value_from!([f32; 2] => Point2, [f32; 3] => Point3, [f32; 4] => Point4, [f32; 12] => Matrix);
