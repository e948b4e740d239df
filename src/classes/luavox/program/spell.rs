//! Writes a program in the spellings that the engine's compiler reads correctly.

use std::fmt::{self, Display, Formatter};

use super::{Animation, Axis, Base, Blend, CHANNELS, Program, Step, Tint};
use crate::pixels::Rgba8;

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

fn colour(colour: Rgba8) -> String {
    format!("\"#{:08X}\"", u32::from_be_bytes(colour))
}

impl Display for Program {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (base, steps) = match (&self.base, &self.steps[..]) {
            // Only as a base does the engine blend smoothly towards the right frame.
            (Base::Texture(name), [Step::Animate(animation), rest @ ..]) => {
                (format!("anim({}, {animation})", quoted(name)), rest)
            }
            (Base::Texture(name), steps) => (quoted(name), steps),
            (&Base::Fill((width, height), fill), steps) => (format!("{width}x{height} {}", colour(fill)), steps),
        };
        write!(out, "tex {base}")?;
        steps.iter().try_for_each(|step| write!(out, " |> {step}"))
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resize((width, height)) => write!(out, "resize({width}, {height})"),
            // The engine's own 5 reads outside an image that is not square.
            Self::Transform(5) => write!(out, "transform(7) |> transform(2)"),
            Self::Transform(kind) => write!(out, "transform({kind})"),
            Self::Tint(tint) => tint.fmt(out),
            Self::Blend(blend, other) => {
                let other = match &other.base {
                    Base::Texture(name) if other.is_plain() => quoted(name),
                    _ => other.to_string(),
                };
                match blend {
                    Blend::Mask => write!(out, "mask({other})"),
                    Blend::Overlay => write!(out, "overlay({other})"),
                    Blend::LowPart { percent } => write!(out, "lowpart({percent}, {other})"),
                }
            }
            Self::Animate(animation) => write!(out, "anim({animation})"),
        }
    }
}

impl Display for Tint {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Opacity(factor) => write!(out, "opacity({factor})"),
            Self::RemoveAlpha => write!(out, "remove_alpha()"),
            Self::MakeAlpha(key) => write!(out, "make_alpha({})", colour(key)),
            Self::Invert(chosen) => {
                let names = CHANNELS.iter().zip(chosen).filter_map(|(name, is_chosen)| is_chosen.then_some(name));
                write!(out, "invert(\"{}\")", names.collect::<String>())
            }
            Self::Brighten => write!(out, "brighten()"),
            // The engine reads no minus sign, but takes these 32 bits as signed.
            Self::Contrast { value, brightness } => write!(out, "contrast({}, {})", value as u32, brightness as u32),
            Self::Multiply(factor) => write!(out, "multiply({})", colour(factor)),
            Self::Screen(light) => write!(out, "screen({})", colour(light)),
            Self::Colorize(tint, ratio) => write!(out, "colorize({}, {ratio})", colour(tint)),
        }
    }
}

impl Display for Animation {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { frame: (width, height), frames, fps, is_smooth, axis } = *self;
        let axis = match axis {
            Axis::Grid => "",
            Axis::Row => ", axis=\"x\"",
            Axis::Column => ", axis=\"y\"",
        };
        write!(out, "{width}, {height}, {frames}, {fps}, {}{axis}", u8::from(is_smooth))
    }
}
