//! Sampler state, which the game reads from a texture's stored name.

use super::keys::{self, Address};
use super::settings::int_within;
use crate::blk::Block;
use crate::classes::keys::{Defaulted, Word};
use crate::diagnostic::Result;
use crate::pixels::resample::Edge;

const MOST_ANISOTROPY: i32 = 16;
/// The engine keeps level numbers in a byte.
const MOST_LEVELS: i32 = 255;
const STUB_COUNT: i32 = 16;

#[derive(Clone)]
pub struct Sampler {
    /// U, V and W.
    address: [Address; 3],
    /// The first level at high, medium and low quality. They never fall.
    pub first_levels: [usize; 3],
    /// The name's fields, apart from the base texture's.
    pub fields: String,
}

const AXES: [Word<Address>; 3] = [keys::ADDRESS_U, keys::ADDRESS_V, keys::ADDRESS_W];

/// The engine would take a word that it does not know for the default.
fn check_word<T: Copy + Sync>(props: &Block, key: Word<T>) -> Result<()> {
    let word = key.written(props);
    if word.is_empty() || word.eq_ignore_ascii_case("default") { Ok(()) } else { key.get(props).map(drop) }
}

fn address_letter(address: Address) -> char {
    match address {
        Address::Wrap => 'w',
        Address::Mirror => 'm',
        Address::Clamp => 'c',
        Address::Border => 'b',
        Address::MirrorOnce => 'o',
    }
}

impl Sampler {
    pub fn read(props: &Block) -> Result<Self> {
        for key in [keys::ADDRESS].into_iter().chain(AXES) {
            check_word(props, key)?;
        }
        check_word(props, keys::TEXEL_FILTER)?;
        check_word(props, keys::LEVEL_FILTER)?;
        let address = AXES.map(|axis| {
            let word = axis.key.get(props).unwrap_or(keys::ADDRESS.written(props));
            axis.look_up(word).unwrap_or(Address::Wrap)
        });
        let level = |key: Defaulted<i32>| int_within(props, key, 0..=MOST_LEVELS);
        let high = level(keys::HIGH_QUALITY_MIP)? as usize;
        let medium = high.max(level(keys::MEDIUM_QUALITY_MIP)? as usize);
        let first_levels = [high, medium, medium.max(level(keys::LOW_QUALITY_MIP)? as usize)];
        let mut sampler = Self { address, first_levels, fields: String::new() };
        sampler.fields = [sampler.filter_fields(props), sampler.level_fields(), other_fields(props)?].concat();
        Ok(sampler)
    }

    /// The low byte of the header's flags.
    pub fn address_flags(&self) -> u32 {
        self.address[0] as u32 | (self.address[1] as u32) << 4
    }

    pub fn edge(&self) -> Edge {
        match self.address {
            [Address::Wrap, Address::Wrap, _] => Edge::Wrap,
            [Address::Mirror, Address::Mirror, _] | [Address::MirrorOnce, Address::MirrorOnce, _] => Edge::Mirror,
            _ => Edge::Clamp,
        }
    }

    fn filter_fields(&self, props: &Block) -> String {
        let mut fields = String::new();
        for (tag, key) in [('f', keys::TEXEL_FILTER), ('m', keys::LEVEL_FILTER)] {
            if let Some(letter) = key.if_known(props) {
                fields.extend([tag, letter]);
            }
        }
        let [red, green, blue, alpha] = keys::BORDER_COLOUR.get(props);
        let border = u32::from_be_bytes([alpha, red, green, blue]);
        if border != 0 && self.address.contains(&Address::Border) {
            fields += &format!("b{border:08x}");
        }
        let bias = (keys::LOD_BIAS.get(props) * 1000.0) as i16;
        if bias != 0 {
            fields += &format!("l{bias}");
        }
        if self.address != [Address::Wrap; 3] {
            let needed = (1..3).rfind(|&axis| self.address[axis] != self.address[axis - 1]).unwrap_or(0);
            fields.push('a');
            fields.extend(self.address[..=needed].iter().map(|&mode| address_letter(mode)));
        }
        fields
    }

    fn level_fields(&self) -> String {
        let [high, medium, low] = self.first_levels;
        match (medium - high, low - high) {
            (1, 2) => String::new(),
            (medium, 2) => format!("q0-{medium}"),
            (medium, low) => format!("q0-{medium}-{low}"),
        }
    }
}

/// Its letter. The number alone is absolute.
fn anisotropy_function(props: &Block) -> Result<char> {
    if keys::ANISOTROPY_FUNCTION.key.get(props).is_none() && keys::ANISOTROPY.key.get(props).is_some() {
        return Ok('a');
    }
    keys::ANISOTROPY_FUNCTION.get(props)
}

fn other_fields(props: &Block) -> Result<String> {
    let mut fields = String::new();
    let anisotropy = int_within(props, keys::ANISOTROPY, 0..=MOST_ANISOTROPY)?;
    let function = anisotropy_function(props)?;
    if (function, anisotropy) != ('m', 1) {
        fields += &format!("n{function}{anisotropy}");
    }
    let stub = keys::STUB_NUMBER.get(props).rem_euclid(STUB_COUNT);
    if stub != 0 {
        fields += &format!("u{stub:02}");
    }
    let switches = [
        (keys::OPTIMIZE, "t0"),
        (keys::PACK, "z0"),
        (keys::NON_POW2, "p1"),
        (keys::OVERRIDE, "x1"),
        (keys::IES_ROTATION, "r"),
    ];
    for (key, field) in switches {
        if key.get(props) != key.default {
            fields += field;
        }
    }
    let scale = super::ies::scale_steps(props) as u16;
    if scale != 0 {
        fields += &format!("v{scale:04x}");
    }
    Ok(fields)
}
