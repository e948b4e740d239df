//! Four numbers as one element of a vertex.

use half::f16;

use crate::bytes::Put;
use crate::formats::shaders::Element;

const SHORT: (f32, f32) = (i16::MIN as f32, i16::MAX as f32);
const SIGNED_UNIT: (f32, f32) = (-(i16::MAX as f32), i16::MAX as f32);
const UNSIGNED_UNIT: (f32, f32) = (0.0, u16::MAX as f32);
const TEN_BIT_UNIT: f32 = 511.0;
const TEN_BITS: u32 = 0x3FF;

/// Appends as many of the numbers as the type holds. `raw_w` replaces the fourth of an integer type, and makes that of
/// `half4` zero. Returns whether every number was within the range of a 16-bit type.
pub fn put_element(out: &mut Vec<u8>, element: Element, value: [f32; 4], raw_w: Option<u16>) -> bool {
    let [x, y, z, w] = value;
    // The cast rounds down, as far as a byte goes.
    let byte = |number: f32| (number * 255.0 + 0.5) as u8;
    let last_byte = || raw_w.map_or(byte(w), |raw| raw as u8);
    let words = &value[..(element.size() / 2).min(4)];
    match element {
        Element::Float1 | Element::Float2 | Element::Float3 | Element::Float4 => {
            out.put_f32s(&value[..element.size() / 4]);
        }
        Element::Colour8 => out.extend([byte(z), byte(y), byte(x), last_byte()]),
        Element::Ubyte4 => out.extend([byte(x), byte(y), byte(z), last_byte()]),
        Element::Dec3n => {
            put_fields(
                out,
                [x, y, z].map(|number| round(number.clamp(-1.0, 1.0) * TEN_BIT_UNIT) as i32 as u32 & TEN_BITS),
            );
        }
        Element::Udec3 => put_fields(out, [x, y, z].map(|number| round(number) as u32)),
        Element::Short2 | Element::Short4 => return put_words(out, words, raw_w, |number| integer(number, SHORT)),
        Element::Short2n | Element::Short4n => {
            return put_words(out, words, raw_w, |number| integer(number * SIGNED_UNIT.1, SIGNED_UNIT));
        }
        Element::Ushort2n | Element::Ushort4n => {
            return put_words(out, words, raw_w, |number| integer(number * UNSIGNED_UNIT.1, UNSIGNED_UNIT));
        }
        Element::Half2 | Element::Half4 => return put_words(out, words, raw_w.map(|_| 0), half),
    }
    true
}

fn round(number: f32) -> f32 {
    (number + 0.5).floor()
}

fn integer(number: f32, (least, most): (f32, f32)) -> (u16, bool) {
    let rounded = round(number);
    (rounded.clamp(least, most) as i32 as u16, (least..=most).contains(&rounded))
}

fn half(number: f32) -> (u16, bool) {
    let most = f16::MAX.to_f32_const();
    (f16::from_f32(number.clamp(-most, most)).to_bits(), number.abs() <= most)
}

fn put_words(out: &mut Vec<u8>, numbers: &[f32], raw_w: Option<u16>, convert: impl Fn(f32) -> (u16, bool)) -> bool {
    let mut all_fit = true;
    for (position, &number) in numbers.iter().enumerate() {
        let (word, fits) = raw_w.filter(|_| position == 3).map_or_else(|| convert(number), |raw| (raw, true));
        out.put_u16(word);
        all_fit &= fits;
    }
    all_fit
}

fn put_fields(out: &mut Vec<u8>, [x, y, z]: [u32; 3]) {
    out.put_u32(x | y << 10 | z << 20);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stored(element: Element, value: [f32; 4], raw_w: Option<u16>) -> (Vec<u8>, bool) {
        let mut bytes = Vec::new();
        let fits = put_element(&mut bytes, element, value, raw_w);
        (bytes, fits)
    }

    #[test]
    fn each_type_has_its_bytes() {
        let value = [1.0, -0.5, 0.25, 1.0];
        let cases: [(Element, &[u8]); 9] = [
            (Element::Float1, &[0, 0, 0x80, 0x3F]),
            (Element::Colour8, &[64, 0, 255, 255]),
            (Element::Ubyte4, &[255, 0, 64, 255]),
            (Element::Short4, &[1, 0, 0, 0, 0, 0, 1, 0]),
            (Element::Short2n, &[0xFF, 0x7F, 0x01, 0xC0]),
            (Element::Ushort2n, &[0xFF, 0xFF, 0, 0]),
            (Element::Half2, &[0, 0x3C, 0, 0xB8]),
            (Element::Dec3n, &(511_u32 | (1024 - 255) << 10 | 128 << 20).to_le_bytes()),
            (Element::Udec3, &[1, 0, 0, 0]),
        ];
        for (element, bytes) in cases {
            assert_eq!(stored(element, value, None), (bytes.to_vec(), element != Element::Ushort2n), "{element:?}");
        }
    }

    #[test]
    fn a_raw_number_replaces_the_fourth() {
        let value = [0.0, 0.0, 0.0, 9.0];
        assert_eq!(stored(Element::Colour8, value, Some(258)).0, [0, 0, 0, 2]);
        assert_eq!(stored(Element::Short4n, value, Some(258)), (vec![0, 0, 0, 0, 0, 0, 2, 1], true));
        assert_eq!(stored(Element::Half4, value, Some(258)).0, [0; 8]);
    }
}
