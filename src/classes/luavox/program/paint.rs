//! Runs a static program, with the engine's integer arithmetic.

use std::array;

use super::{Base, Blend, Program, Size, Step, Tint};
use crate::diagnostic::{Result, bail};
use crate::pixels::{Image, Rgba8};

const ALPHA: usize = 3;
const FULL: u8 = u8::MAX;

impl Program {
    /// The caller has checked every size against the limits.
    pub fn paint(&self, load: &dyn Fn(&str) -> Result<Image>) -> Result<Image> {
        let mut image = match &self.base {
            Base::Texture(name) => load(name)?,
            &Base::Fill((width, height), colour) => Image { width, height, texels: vec![colour; width * height] },
        };
        for step in &self.steps {
            match step {
                Step::Resize(size) => image = resized(&image, *size),
                Step::Transform(kind) => image = transformed(&image, *kind, step.size_after(image.size())),
                Step::Tint(tint) => image.update(|texel| tint.apply(texel)),
                Step::Blend(blend, other) => {
                    let other = resized(&other.paint(load)?, image.size());
                    blend.apply(&mut image, &other);
                }
                Step::Animate(_) => bail!("an animation is no fixed image"),
            }
        }
        Ok(image)
    }
}

fn resized(image: &Image, (width, height): Size) -> Image {
    Image::from_fn(width, height, |x, y| image.row(y * image.height / height)[x * image.width / width])
}

fn transformed(image: &Image, kind: u8, (width, height): Size) -> Image {
    let (right, bottom) = (image.width - 1, image.height - 1);
    Image::from_fn(width, height, |x, y| {
        let (x, y) = match kind {
            1 => (y, bottom - x),
            2 => (right - x, bottom - y),
            3 => (right - y, x),
            4 => (right - x, y),
            5 => (right - y, bottom - x),
            6 => (x, bottom - y),
            7 => (y, x),
            _ => (x, y),
        };
        image.row(y)[x]
    })
}

/// `value × factor / 255`.
fn scaled(value: u8, factor: u8) -> u8 {
    (u32::from(value) * u32::from(factor) / u32::from(FULL)) as u8
}

impl Tint {
    fn apply(self, texel: Rgba8) -> Rgba8 {
        let [red, green, blue, alpha] = texel;
        let with_colour = |change: &dyn Fn(u8, usize) -> u8| [change(red, 0), change(green, 1), change(blue, 2), alpha];
        match self {
            Self::Opacity(factor) => [red, green, blue, scaled(alpha, factor)],
            Self::RemoveAlpha => [red, green, blue, FULL],
            Self::MakeAlpha(key) => [red, green, blue, if texel[..ALPHA] == key[..ALPHA] { 0 } else { alpha }],
            Self::Invert(channels) => array::from_fn(|at| if channels[at] { FULL - texel[at] } else { texel[at] }),
            Self::Brighten => with_colour(&|own, _| own + (FULL - own) / 3),
            Self::Contrast { value, brightness } => with_colour(&|own, _| contrasted(own, value.into(), brightness)),
            Self::Multiply(colour) => with_colour(&|own, at| scaled(own, colour[at])),
            Self::Screen(colour) => with_colour(&|own, at| FULL - scaled(FULL - own, FULL - colour[at])),
            Self::Colorize(colour, ratio) => with_colour(&|own, at| {
                let sum = u32::from(own) * u32::from(FULL - ratio) + u32::from(colour[at]) * u32::from(ratio);
                (sum / u32::from(FULL)) as u8
            }),
        }
    }
}

/// The usual contrast curve, which pivots on mid-grey.
fn contrasted(own: u8, contrast: f64, brightness: i32) -> u8 {
    let factor = 259.0 * (contrast + 255.0) / (255.0 * (259.0 - contrast));
    ((factor * (f64::from(own) - 128.0) + 128.0) as i32 + brightness).clamp(0, FULL.into()) as u8
}

impl Blend {
    fn apply(self, image: &mut Image, other: &Image) {
        match self {
            Self::Mask => image.update_with(other, |texel, mask| Tint::Opacity(mask[ALPHA]).apply(texel)),
            Self::Overlay => image.update_with(other, covered),
            Self::LowPart { percent } => {
                let untouched = (image.height - image.height * percent / 100) * image.width;
                for (texel, &top) in image.texels.iter_mut().zip(&other.texels).skip(untouched) {
                    *texel = covered(*texel, top);
                }
            }
        }
    }
}

fn covered(bottom: Rgba8, top: Rgba8) -> Rgba8 {
    let over = |below: u8, above: u8| above + scaled(below, FULL - top[ALPHA]);
    let alpha = over(bottom[ALPHA], top[ALPHA]);
    let straight = |at: usize| {
        let premultiplied = over(scaled(bottom[at], bottom[ALPHA]), scaled(top[at], top[ALPHA]));
        (u32::from(premultiplied) * u32::from(FULL)).checked_div(alpha.into()).unwrap_or(0).min(FULL.into()) as u8
    };
    [straight(0), straight(1), straight(2), alpha]
}
