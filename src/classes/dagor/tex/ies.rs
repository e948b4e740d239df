//! `buildIES`: a texture whose source is the photometry of a lamp.

use super::keys;
use super::settings::{fault, int_within};
use crate::blk::Block;
use crate::classes::Input;
use crate::diagnostic::Result;
use crate::formats::ies::{self, Photometry};
use crate::pixels::MAX_SIDE;
use crate::pixels::photometry::Projection;

const SCALE_STEPS: f32 = 2048.0;
/// Below this, the corners of the image lie outside the octahedron.
const LEAST_ZOOM: f32 = 0.7072;
/// The stored name has 16 bits for the steps.
const GREATEST_ZOOM: f32 = 1.0 + i16::MAX as f32 / SCALE_STEPS;
const BLUR_LIMIT: f32 = 45.0;
/// Enough for 2048x2048 with the default blur.
const MAX_COST: u64 = 1 << 32;

/// `iesScale` as the stored name has it.
pub fn scale_steps(props: &Block) -> i32 {
    ((keys::IES_SCALE.get(props) - 1.0) * SCALE_STEPS) as i32
}

/// All that is needed to draw the texture, checked.
pub fn read(props: &Block, input: &Input) -> Result<(Projection, Photometry)> {
    let projection = read_projection(props)?;
    let lamp = ies::read(&input.bytes, &input.path)?;
    let limit = projection.greatest_zoom(&lamp).min(GREATEST_ZOOM.into());
    if f64::from(projection.zoom) > limit {
        let shown_limit = (limit * 1000.0).floor() / 1000.0;
        let help = if shown_limit < LEAST_ZOOM.into() {
            "turn iesRotation off, or lower thetaMax".to_owned()
        } else {
            format!("set iesScale:r={shown_limit} or less")
        };
        let message = format!("iesScale is {}, which would cut off part of the light", keys::IES_SCALE.get(props));
        return Err(fault(props, keys::IES_SCALE, message).with_help(help));
    }
    Ok((projection, lamp))
}

fn read_projection(props: &Block) -> Result<Projection> {
    let blur_radius = keys::IES_BLUR.get(props);
    if blur_radius >= BLUR_LIMIT {
        let message = format!("blurRadius is {blur_radius}, but it must be below {BLUR_LIMIT}");
        return Err(fault(props, keys::IES_BLUR, message));
    }
    let zoom = 1.0 + scale_steps(props) as f32 / SCALE_STEPS;
    if zoom < LEAST_ZOOM {
        let message = format!("iesScale is {}, but it must be at least {LEAST_ZOOM}", keys::IES_SCALE.get(props));
        return Err(fault(props, keys::IES_SCALE, message));
    }
    let projection = Projection {
        width: int_within(props, keys::IES_WIDTH, 1..=MAX_SIDE as i32)? as usize,
        height: int_within(props, keys::IES_HEIGHT, 1..=MAX_SIDE as i32)? as usize,
        blur_radius: blur_radius.max(0.0),
        vertical_range: [keys::IES_FIRST_VERTICAL.get(props), keys::IES_LAST_VERTICAL.get(props)],
        horizontal_range: [keys::IES_FIRST_HORIZONTAL.get(props), keys::IES_LAST_HORIZONTAL.get(props)],
        fade_width: Some(keys::IES_FADE.get(props)).filter(|&width| width >= 0.0).map(f32::abs),
        zoom,
        is_rotated: keys::IES_ROTATION.get(props),
    };
    if projection.cost() > MAX_COST {
        let Projection { width, height, .. } = projection;
        let message = format!("{width}x{height} with a blurRadius of {blur_radius} takes over {MAX_COST} samples");
        return Err(fault(props, keys::IES_WIDTH, message).with_help("make the texture or the blur smaller"));
    }
    Ok(projection)
}
