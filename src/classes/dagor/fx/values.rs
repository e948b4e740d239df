//! Writes the members of an effect: each from the first block of its name, or else its default.

use rustc_hash::FxHashMap;

use super::curve::Curve;
use super::keys;
use crate::blk::{Block, Value};
use crate::bytes::Put;
use crate::classes::Context;
use crate::classes::keys::{Color, KeyType, Optional, wrong_type};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::effect_classes::{Content, EffectClasses, Member, Struct};
use crate::text;

/// Structs can hold each other many times over, so a short script can describe any size.
const MAX_SIZE: usize = 1 << 20;
const MAX_CURVE_POINTS: usize = 10;
const MAX_GRADIENT_KEYS: usize = 64;
const NO_SLOT: i32 = -1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Export,
    /// Also warns of what is written and has no effect.
    Check,
}

pub fn write(context: &Context<'_>, classes: &EffectClasses, class: &Struct, purpose: Purpose) -> Result<Vec<u8>> {
    let mut slots = FxHashMap::default();
    for (position, reference) in keys::REFERENCE.all(context.settings()).enumerate() {
        if let Some(slot) = keys::SLOT.get(reference) {
            slots.entry(slot.to_ascii_lowercase()).or_insert(position as i32);
        }
    }
    let mut writer = Writer { context, classes, purpose, slots, bytes: Vec::new() };
    writer.put_struct(class, keys::PARAMETERS.get(context.settings()))?;
    Ok(writer.bytes)
}

struct Writer<'a> {
    context: &'a Context<'a>,
    classes: &'a EffectClasses,
    purpose: Purpose,
    /// Positions in the list of references, by slot names in lower case.
    slots: FxHashMap<String, i32>,
    bytes: Vec<u8>,
}

impl Writer<'_> {
    /// Recurses as deep as the structs nest, which [`EffectClasses`] bounds.
    fn put_struct(&mut self, layout: &Struct, block: &Block) -> Result<()> {
        self.bytes.put_i32(layout.version);
        for member in &layout.members {
            self.put_member(member, block.block(&member.name))?;
        }
        ensure!(self.bytes.len() <= MAX_SIZE, "it is larger than the limit of {}", text::byte_size(MAX_SIZE as u64));
        if self.purpose == Purpose::Check {
            self.warn_of_misspelt_members(layout, block);
        }
        Ok(())
    }

    fn put_member(&mut self, member: &Member, given: Option<&Block>) -> Result<()> {
        let block = given.unwrap_or(Block::empty());
        match &member.content {
            Content::Real(default) => self.bytes.put_f32(self.read(keys::REAL, block).unwrap_or(*default)),
            Content::Int(default) => self.bytes.put_i32(self.read(keys::INT, block).unwrap_or(*default)),
            Content::Bool(default) => self.bytes.put_i32(self.read(keys::BOOL, block).unwrap_or(*default).into()),
            Content::Point2(default) => self.bytes.put_f32s(&self.read(keys::POINT2, block).unwrap_or(*default)),
            Content::Point3(default) => self.bytes.put_f32s(&self.read(keys::POINT3, block).unwrap_or(*default)),
            Content::Colour(default) => self.put_colour(self.read(keys::COLOUR, block).unwrap_or(*default)),
            Content::List(entries) => self.bytes.put_i32(self.list_number(entries, block)),
            Content::ReferenceSlot => {
                self.bytes.put_i32(self.slots.get(&member.name.to_ascii_lowercase()).copied().unwrap_or(NO_SLOT));
            }
            Content::Curve => {
                let curve = given.map_or(Curve::constant(1.0), |block| self.read_curve(block));
                curve.put(&mut self.bytes).map_err(|error| about_curve(error, block))?;
            }
            Content::Gradient => self.put_gradient(block),
            Content::Array(element) => {
                self.bytes.put_u32(keys::ELEMENT.all(block).count() as u32);
                for values in keys::ELEMENT.all(block) {
                    self.put_struct(self.classes.struct_named(element), values)?;
                }
            }
            Content::Struct(name) => self.put_struct(self.classes.struct_named(name), block)?,
        }
        Ok(())
    }

    fn read<'b, T: KeyType>(&self, key: Optional<T>, block: &'b Block) -> Option<T::Read<'b>> {
        self.read_named::<T>(key.name, block)
    }

    fn read_numbered<'b, T: KeyType>(&self, key: Optional<T>, number: usize, block: &'b Block) -> Option<T::Read<'b>> {
        self.read_named::<T>(&format!("{}{number}", key.stem()), block)
    }

    fn read_named<'b, T: KeyType>(&self, name: &str, block: &'b Block) -> Option<T::Read<'b>> {
        let param = block.param(name)?;
        let value = T::read(&param.value);
        if value.is_none() && self.purpose == Purpose::Check {
            self.context.warn(wrong_type(param, T::KIND));
        }
        value
    }

    fn put_colour(&mut self, colour: Color) {
        Value::Color(colour).append_bytes(&mut self.bytes);
    }

    fn list_number(&self, entries: &[(String, i32)], block: &Block) -> i32 {
        let name = self.read(keys::LIST_NAME, block);
        let listed = name.and_then(|name| entries.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)));
        if let Some(number) = listed.map(|entry| entry.1).or(self.read(keys::LIST_NUMBER, block)) {
            return number;
        }
        if let Some(name) = name.filter(|_| self.purpose == Purpose::Check) {
            let names: Vec<_> = entries.iter().map(|entry| entry.0.as_str()).collect();
            let message = format!("`{}{{}}` is \"{name}\", which is unknown, so the default is used", block.name);
            let help = format!("write one of {}", names.join(", "));
            self.context.warn(Diagnostic::warning(message).at(keys::LIST_NAME.at(block)).with_help(help));
        }
        entries.first().map_or(0, |entry| entry.1)
    }

    fn read_curve(&self, block: &Block) -> Curve {
        let kind = self.read(keys::CURVE_TYPE.key, block).unwrap_or(keys::CURVE_TYPE.default);
        let points = (0..MAX_CURVE_POINTS).map_while(|number| self.read_numbered(keys::CURVE_POINT, number, block));
        let (curve, fault) = Curve::through(points.collect(), kind);
        if let Some(fault) = fault {
            self.context.warn(about_curve(Diagnostic::warning(fault), block));
        }
        curve
    }

    fn put_gradient(&mut self, block: &Block) {
        let place = |number| self.read_numbered(keys::GRADIENT_PLACE, number, block);
        let places: Vec<f32> = (0..MAX_GRADIENT_KEYS).map_while(place).collect();
        self.bytes.put_u32(places.len() as u32);
        for (number, place) in places.into_iter().enumerate() {
            self.bytes.put_f32(place.clamp(0.0, 1.0));
            let colour = self.read_numbered(keys::GRADIENT_COLOUR.key, number, block);
            self.put_colour(colour.unwrap_or(keys::GRADIENT_COLOUR.default));
        }
    }

    /// Any other unknown block may be that of a member which an older script had.
    fn warn_of_misspelt_members(&self, layout: &Struct, block: &Block) {
        let names = || layout.members.iter().map(|member| member.name.as_str());
        for child in block.blocks.iter().filter(|child| names().all(|name| name != child.name)) {
            if let Some(meant) = text::nearest(&child.name, names().filter(|name| block.block(name).is_none())) {
                let warning = Diagnostic::warning(format!("`{}{{}}` is not a member, and has no effect", child.name));
                let help = format!("write `{meant}{{}}`");
                self.context.warn(warning.with_code(Code::MisspeltKey).at(child.at).with_help(help));
            }
        }
    }
}

fn about_curve(finding: Diagnostic, block: &Block) -> Diagnostic {
    finding.about(format_args!("the curve `{}`", block.name)).at(block.at)
}
