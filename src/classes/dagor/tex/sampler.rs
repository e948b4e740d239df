//! Sampler state, which the game reads from a texture's stored name.

use super::settings::ranged;
use crate::blk::Block;
use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::resample::Edge;

/// Each address mode with its letter in a name. The header numbers them from 1 in this order.
const ADDRESS_MODES: [(&str, char); 5] =
    [("wrap", 'w'), ("mirror", 'm'), ("clamp", 'c'), ("border", 'b'), ("mirrorOnce", 'o')];
const WRAP: usize = 0;
const MIRROR: usize = 1;
const BORDER: usize = 3;
const MIRROR_ONCE: usize = 4;

const TEXTURE_FILTERS: [(&str, char); 4] = [("smooth", 's'), ("best", 'b'), ("none", 'n'), ("point", 'p')];
const MIP_FILTERS: [(&str, char); 3] = [("none", 'n'), ("point", 'p'), ("linear", 'l')];
const ANISOTROPY_FUNCTIONS: [(&str, char); 4] = [("min", 'i'), ("mul", 'm'), ("div", 'd'), ("abs", 'a')];
const MOST_ANISOTROPY: i32 = 16;
/// The engine keeps level numbers in a byte.
const MOST_LEVELS: i32 = 255;
const STUB_COUNT: i32 = 16;
const IES_SCALE_STEPS: f32 = 2048.0;

#[derive(Clone)]
pub struct Sampler {
    /// U, V and W, as indices into [`ADDRESS_MODES`].
    address: [usize; 3],
    /// The first level at high, medium and low quality. They never fall.
    pub first_levels: [usize; 3],
    /// The name's fields, apart from the base texture's.
    pub fields: String,
}

fn position(choices: &[(&str, char)], word: &str) -> Option<usize> {
    choices.iter().position(|choice| choice.0.eq_ignore_ascii_case(word))
}

/// The engine takes a word that it does not know for the default.
pub fn unknown_words(props: &Block) -> impl Iterator<Item = Diagnostic> {
    let address = ["addr", "addrU", "addrV", "addrW"].map(|key| (key, &ADDRESS_MODES[..]));
    let keys = address.into_iter().chain([("texFilterMode", &TEXTURE_FILTERS[..]), ("mipFilterMode", &MIP_FILTERS)]);
    keys.filter_map(|(key, choices)| {
        let word =
            props.str(key).filter(|word| !matches!(*word, "" | "default") && position(choices, word).is_none())?;
        let known: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let warning = Diagnostic::warning(format!("`{key}` is \"{word}\", which is unknown, so the default is used"));
        Some(warning.at(props.location_of(key)).with_help(format!("write one of {}", known.join(", "))))
    })
}

impl Sampler {
    pub fn read(props: &Block) -> Result<Self> {
        let mode = |key: &str| props.str(key).map(|word| position(&ADDRESS_MODES, word).unwrap_or(WRAP));
        let address = ["addrU", "addrV", "addrW"].map(|key| mode(key).or_else(|| mode("addr")).unwrap_or(WRAP));
        let level = |key: &str, default: i32| ranged(props, key, props.int(key).unwrap_or(default), 0..=MOST_LEVELS);
        let high = level("hqMip", 0)? as usize;
        let medium = high.max(level("mqMip", 1)? as usize);
        let first_levels = [high, medium, medium.max(level("lqMip", 2)? as usize)];
        let mut sampler = Self { address, first_levels, fields: String::new() };
        sampler.fields = [sampler.filter_fields(props), sampler.level_fields(), other_fields(props)?].concat();
        Ok(sampler)
    }

    /// The low byte of the header's flags.
    pub fn address_flags(&self) -> u32 {
        (self.address[0] + 1) as u32 | ((self.address[1] + 1) as u32) << 4
    }

    pub fn edge(&self) -> Edge {
        match self.address {
            [WRAP, WRAP, _] => Edge::Wrap,
            [MIRROR, MIRROR, _] | [MIRROR_ONCE, MIRROR_ONCE, _] => Edge::Mirror,
            _ => Edge::Clamp,
        }
    }

    fn filter_fields(&self, props: &Block) -> String {
        let mut fields = String::new();
        for (tag, key, choices) in [('f', "texFilterMode", &TEXTURE_FILTERS[..]), ('m', "mipFilterMode", &MIP_FILTERS)]
        {
            if let Some(choice) = props.str(key).and_then(|word| position(choices, word)) {
                fields.extend([tag, choices[choice].1]);
            }
        }
        let [red, green, blue, alpha] = props.color("borderColor").unwrap_or_default();
        let border = u32::from_be_bytes([alpha, red, green, blue]);
        if border != 0 && self.address.contains(&BORDER) {
            fields += &format!("b{border:08x}");
        }
        let bias = (props.real("lodBias").unwrap_or(0.0) * 1000.0) as i16;
        if bias != 0 {
            fields += &format!("l{bias}");
        }
        if self.address != [WRAP; 3] {
            let needed = (1..3).rfind(|&axis| self.address[axis] != self.address[axis - 1]).unwrap_or(0);
            fields.push('a');
            fields.extend(self.address[..=needed].iter().map(|&mode| ADDRESS_MODES[mode].1));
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

fn other_fields(props: &Block) -> Result<String> {
    let mut fields = String::new();
    let anisotropy = ranged(props, "anisotropy", props.int("anisotropy").unwrap_or(1), 0..=MOST_ANISOTROPY)?;
    let word = props.str("aniFunc").unwrap_or(if props.int("anisotropy").is_some() { "abs" } else { "mul" });
    let function = ANISOTROPY_FUNCTIONS[position(&ANISOTROPY_FUNCTIONS, word).unwrap_or(0)];
    if (function.0, anisotropy) != ("mul", 1) {
        fields += &format!("n{}{anisotropy}", function.1);
    }
    let stub = props.int("stubTexIdx").unwrap_or(0).rem_euclid(STUB_COUNT);
    if stub != 0 {
        fields += &format!("u{stub:02}");
    }
    let switches = [
        ("optimize", false, "t0"),
        ("pack", false, "z0"),
        ("nonPow2", true, "p1"),
        ("override", true, "x1"),
        ("iesRotation", true, "r"),
    ];
    fields.extend(switches.iter().filter(|switch| props.bool(switch.0) == Some(switch.1)).map(|switch| switch.2));
    let scale = ((props.real("iesScale").unwrap_or(1.0) - 1.0) * IES_SCALE_STEPS) as i32 as u16;
    if scale != 0 {
        fields += &format!("v{scale:04x}");
    }
    Ok(fields)
}
