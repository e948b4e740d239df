//! The operations of a texture program, with the names, order and defaults of their arguments.

use std::collections::VecDeque;

use indexmap::IndexMap;

use super::{Animation, Axis, Blend, CHANNELS, Program, Step, Tint};
use crate::diagnostic::{Diagnostic, Result, bail, ensure};
use crate::pixels::Rgba8;
use crate::text;

const OPERATIONS: &str = "resize transform opacity remove_alpha noalpha make_alpha invert brighten contrast multiply \
                          screen colorize mask overlay lowpart anim";
const MAX_CONTRAST: i32 = 127;

pub enum Value {
    Number(i64),
    Text(String),
    Program(Program),
}

/// The arguments of one operation. They are taken in the order of their positions.
pub struct Arguments<'a> {
    operation: &'a str,
    positional: VecDeque<Value>,
    named: IndexMap<&'a str, Value>,
}

impl<'a> Arguments<'a> {
    pub fn of(operation: &'a str) -> Self {
        Self { operation, positional: VecDeque::new(), named: IndexMap::new() }
    }

    pub fn push(&mut self, name: Option<&'a str>, value: Value) {
        match name {
            Some(name) => drop(self.named.insert(name, value)),
            None => self.positional.push_back(value),
        }
    }

    /// A warning for each kind of argument that was not taken.
    pub fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        let named = self.named.keys().map(|name| format!("the argument `{name}`"));
        let extra = self.positional.front().map(|_| text::counted(self.positional.len(), "extra argument"));
        named.chain(extra).map(|what| Diagnostic::warning(format!("`{}` ignores {what}", self.operation)))
    }

    /// The first of the names wins, and any name wins over the position.
    fn take(&mut self, names: &[&str]) -> Option<Value> {
        let positional = self.positional.pop_front();
        names.iter().find_map(|name| self.named.shift_remove(*name)).or(positional)
    }

    fn needs(&self, what: &str, name: &str) -> Diagnostic {
        Diagnostic::error(format!("`{}` needs {what} for its argument `{name}`", self.operation))
    }

    fn signed(&mut self, names: &[&str], default: Option<i64>) -> Result<i64> {
        match (self.take(names), default) {
            (Some(Value::Number(number)), _) | (None, Some(number)) => Ok(number),
            _ => Err(self.needs("a whole number", names[0])),
        }
    }

    fn number(&mut self, names: &[&str], default: Option<i64>) -> Result<u32> {
        self.signed(names, default)?.try_into().map_err(|_| self.needs("a number of 0 or more", names[0]))
    }

    /// The engine keeps the low 8 bits.
    fn byte(&mut self, name: &str, default: u8) -> Result<u8> {
        Ok(self.number(&[name], Some(default.into()))? as u8)
    }

    /// The engine reads 32 unsigned bits as signed.
    fn contrast(&mut self, name: &str) -> Result<i32> {
        Ok((self.signed(&[name], Some(0))? as i32).clamp(-MAX_CONTRAST, MAX_CONTRAST))
    }

    /// Without a default it must be given, and not be 0.
    fn side(&mut self, names: &[&str], default: Option<i64>) -> Result<usize> {
        side(self.signed(names, default)?, default.unwrap_or(1)).map_err(|error| error.about(self.operation))
    }

    fn text(&mut self, name: &str, default: Option<&str>) -> Result<String> {
        match (self.take(&[name]), default) {
            (Some(Value::Text(text)), _) => Ok(text),
            (None, Some(text)) => Ok(text.to_owned()),
            _ => Err(self.needs("a string", name)),
        }
    }

    fn colour(&mut self) -> Result<Rgba8> {
        colour(&self.text("color", None)?)
    }

    pub fn texture(&mut self) -> Result<Program> {
        match self.take(&["tex"]) {
            Some(Value::Text(name)) => Ok(Program::of_texture(name)),
            Some(Value::Program(program)) => Ok(program),
            _ => Err(self.needs("a texture", "tex")),
        }
    }
}

pub fn side(number: i64, least: i64) -> Result<usize> {
    ensure!((least..=u16::MAX.into()).contains(&number), "{number} is not between {least} and {}", u16::MAX);
    Ok(number as usize)
}

pub fn colour(text: &str) -> Result<Rgba8> {
    let digits = text.strip_prefix('#').filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
    match digits.map(|digits| (digits.len(), u32::from_str_radix(digits, 16))) {
        Some((6, Ok(rgb))) => Ok((rgb << 8 | 0xFF).to_be_bytes()),
        Some((8, Ok(rgba))) => Ok(rgba.to_be_bytes()),
        _ => bail!("`{text}` is no colour: it must be #RRGGBB or #RRGGBBAA"),
    }
}

pub fn step(arguments: &mut Arguments<'_>) -> Result<Step> {
    Ok(match arguments.operation {
        "resize" => Step::Resize((arguments.side(&["w"], None)?, arguments.side(&["h"], None)?)),
        "transform" => Step::Transform(arguments.byte("t", 0)? % 8),
        "mask" => Step::Blend(Blend::Mask, arguments.texture()?),
        "overlay" => Step::Blend(Blend::Overlay, arguments.texture()?),
        "lowpart" => match arguments.number(&["percent"], None)?.min(100) as usize {
            0 => return Err(arguments.needs("a number from 1 to 100", "percent")),
            percent => Step::Blend(Blend::LowPart { percent }, arguments.texture()?),
        },
        "anim" => Step::Animate(animation(arguments)?),
        _ => Step::Tint(tint(arguments)?),
    })
}

fn tint(arguments: &mut Arguments<'_>) -> Result<Tint> {
    Ok(match arguments.operation {
        "opacity" => Tint::Opacity(arguments.byte("a", u8::MAX)?),
        "remove_alpha" | "noalpha" => Tint::RemoveAlpha,
        "make_alpha" => Tint::MakeAlpha(arguments.colour()?),
        "invert" => {
            let channels = arguments.text("channels", Some("rgb"))?;
            ensure!(
                channels.chars().all(|name| CHANNELS.contains(&name)),
                "the channels are r, g, b and a, not `{channels}`"
            );
            Tint::Invert(CHANNELS.map(|name| channels.contains(name)))
        }
        "brighten" => Tint::Brighten,
        "contrast" => {
            Tint::Contrast { value: arguments.contrast("value")?, brightness: arguments.contrast("brightness")? }
        }
        "multiply" => Tint::Multiply(arguments.colour()?),
        "screen" => Tint::Screen(arguments.colour()?),
        "colorize" => Tint::Colorize(arguments.colour()?, arguments.byte("ratio", u8::MAX)?),
        unknown => {
            let help = match text::nearest(unknown, OPERATIONS.split(' ')) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("the operations are {}", OPERATIONS.replace(' ', ", ")),
            };
            return Err(Diagnostic::error(format!("there is no operation `{unknown}`")).with_help(help));
        }
    })
}

pub fn animation(arguments: &mut Arguments<'_>) -> Result<Animation> {
    Ok(Animation {
        frame: (arguments.side(&["frame_w", "w"], Some(0))?, arguments.side(&["frame_h", "h"], Some(0))?),
        frames: arguments.side(&["frames", "count"], Some(0))?,
        fps: arguments.number(&["fps"], Some(0))?,
        is_smooth: arguments.number(&["smooth"], Some(0))? != 0,
        axis: match arguments.text("axis", Some(""))?.chars().next() {
            Some('x' | 'h') => Axis::Row,
            Some('y' | 'v') => Axis::Column,
            _ => Axis::Grid,
        },
    })
}
