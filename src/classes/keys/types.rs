//! The Rust types that BLK values are read as.

use crate::blk::{Kind, Value};

pub trait KeyType: Copy + Sync + 'static {
    const KIND: Kind;
    type Read<'a>: Copy;

    fn read(value: &Value) -> Option<Self::Read<'_>>;
    fn as_read<'a>(self) -> Self::Read<'a>;
    fn to_value(self) -> Value;
}

pub type Text = &'static str;
/// Red, green, blue and alpha.
pub type Color = [u8; 4];
pub type Matrix = [f32; 12];

macro_rules! plain_key_types {
    ($($type:ty: $variant:ident;)+) => {$(
        impl KeyType for $type {
            const KIND: Kind = Kind::$variant;
            type Read<'a> = Self;

            fn read(value: &Value) -> Option<Self> {
                if let Value::$variant(value) = value { Some(Self::clone(value)) } else { None }
            }

            fn as_read<'a>(self) -> Self::Read<'a> {
                self
            }

            fn to_value(self) -> Value {
                Value::$variant(self.into())
            }
        }
    )+};
}

plain_key_types! {
    bool: Bool;
    f32: Real;
    [f32; 2]: Point2;
    [f32; 3]: Point3;
    [f32; 4]: Point4;
    [i32; 3]: IntPoint3;
    Color: Color;
    Matrix: Matrix;
}

impl KeyType for i32 {
    const KIND: Kind = Kind::Int;
    type Read<'a> = Self;

    fn read(value: &Value) -> Option<Self> {
        value.as_int()
    }

    fn as_read<'a>(self) -> Self::Read<'a> {
        self
    }

    fn to_value(self) -> Value {
        Value::Int(self)
    }
}

impl KeyType for Text {
    const KIND: Kind = Kind::Str;
    type Read<'a> = &'a str;

    fn read(value: &Value) -> Option<&str> {
        value.as_str()
    }

    fn as_read<'a>(self) -> Self::Read<'a> {
        self
    }

    fn to_value(self) -> Value {
        self.into()
    }
}
