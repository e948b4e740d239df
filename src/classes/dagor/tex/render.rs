//! From a source's pixels to the levels that a plan asks for.

use std::ops::Range;

use rayon::prelude::*;

use super::encoding::Encoding;
use super::plan::{Plan, Route};
use super::settings::{Conversion, MipSource, Platform, Settings};
use super::source::Pixels;
use crate::classes::Context;
use crate::diagnostic::Result;
use crate::formats::ddsx::Kind;
use crate::pixels::encode::encode_bc6h;
use crate::pixels::gamma::{Gamma, Rounding};
use crate::pixels::resample::{Edge, Filter, resample};
use crate::pixels::{Image, Linear, mips};

/// The largest half float.
const BC6H_MOST: f32 = 65_504.0;

/// Levels, largest first, each with its faces or slices.
type Levels<T> = Vec<Vec<Image<T>>>;

fn recipe(plan: &Plan) -> (Encoding, Route) {
    plan.recipe.expect("the plan of a converted texture has a recipe")
}

/// Some of the record's levels, encoded.
pub fn encoded_levels(
    context: &Context<'_>,
    mut pixels: Pixels,
    settings: &Settings,
    plan: &Plan,
    wanted: Range<usize>,
) -> Result<Vec<Vec<u8>>> {
    let effort = settings.conversion().effort;
    if recipe(plan).0.depends_on_processor() {
        context.depends_on_processor();
    }
    match pixels.high_range.take() {
        Some(surfaces) => {
            drop(pixels);
            let levels = high_range_levels(surfaces, settings, plan);
            encode_each(levels, wanted, |image| Ok(encode_bc6h(effort, image.width, image.height, &image.texels)))
        }
        None => encode_each(levels(pixels, settings, plan)?, wanted, |image| encode(image, settings, plan)),
    }
}

pub fn encode(image: &Image, settings: &Settings, plan: &Plan) -> Result<Vec<u8>> {
    let Conversion { effort, rdo, .. } = *settings.conversion();
    recipe(plan).0.encode(image, effort, rdo, settings.platform != Platform::Pc)
}

fn encode_each<T: Send>(
    levels: Levels<T>,
    wanted: Range<usize>,
    encode: impl Fn(&Image<T>) -> Result<Vec<u8>> + Sync,
) -> Result<Vec<Vec<u8>>> {
    let encode_level = |surfaces: Vec<Image<T>>| {
        let encoded = surfaces.into_par_iter().map(|surface| encode(&surface)).collect::<Result<Vec<_>>>()?;
        Ok(<[_; 1]>::try_from(encoded).map_or_else(|several| several.concat(), |[only]| only))
    };
    levels.into_iter().take(wanted.end).skip(wanted.start).map(encode_level).collect()
}

/// The stored levels of the record, ready for the encoder.
pub fn levels(pixels: Pixels, settings: &Settings, plan: &Plan) -> Result<Levels<[u8; 4]>> {
    let conversion = settings.conversion();
    let gamma = if pixels.is_linear { 1.0 } else { conversion.filter_gamma };
    let is_volume = matches!(plan.shape.kind, Kind::Volume(_));
    let renderer = Renderer {
        conversion,
        plan,
        count: if is_volume { 1 } else { plan.stored_levels() },
        gamma,
        edge: settings.sampler.edge(),
    };
    let chains = pixels.surfaces.into_par_iter().map(|surface| match recipe(plan).1 {
        Route::WholeChain => renderer.through_whole_chain(surface),
        Route::Resampled(size) => renderer.through_resampling(surface, size),
    });
    Ok(gather(chains.collect::<Result<_>>()?, plan, mips::byte_mean))
}

/// Turns a chain for each surface into levels. A volume's chains hold only the top, and get their mips here.
fn gather<T>(chains: Vec<Vec<Image<T>>>, plan: &Plan, mean: impl Fn([T; 8]) -> T + Sync) -> Levels<T>
where
    T: Copy + Default + Send + Sync,
{
    let mut levels: Levels<T> = vec![Vec::new(); chains[0].len()];
    for chain in chains {
        levels.iter_mut().zip(chain).for_each(|(level, surface)| level.push(surface));
    }
    let missing = plan.stored_levels() - levels.len();
    levels.extend(mips::chain(&levels[0], missing, |slices| mips::halve_volume(slices, &mean)));
    levels
}

/// Makes the chain of one face or slice.
struct Renderer<'a> {
    conversion: &'a Conversion,
    plan: &'a Plan,
    count: usize,
    gamma: f32,
    edge: Edge,
}

impl Renderer<'_> {
    fn through_whole_chain(&self, mut chain: Vec<Image>) -> Result<Vec<Image>> {
        let (effects, length) = (&self.conversion.effects, self.plan.dropped + self.count);
        // Normals are normalised only where there is a mip, which must hold for every part of the texture.
        let needed = length.max(if effects.normals.is_some() { 2 } else { 1 });
        chain.truncate(needed);
        if chain.len() < needed {
            let (top, gamma) = (&chain[0], Gamma::new(self.gamma, Rounding::Nearest));
            let is_even = top.width.is_power_of_two() && top.height.is_power_of_two();
            let mips = match self.conversion.mip_source {
                MipSource::Filtered(filter) if is_even && filter != Filter::Triangle => {
                    mips::power_of_two(top, needed - 1, filter, &gamma)
                }
                _ => self.any_size_mips(top, needed - 1, &Gamma::new(self.gamma, Rounding::Down)),
            };
            chain.extend(mips);
        }
        let is_all_used = effects.normals.is_some() || effects.needs_original();
        let unused = if is_all_used { 0 } else { self.plan.dropped };
        chain[unused..].iter_mut().for_each(|level| self.conversion.swizzle.apply(level));
        let (top, mips) = chain.split_at_mut(1);
        effects.apply_to_whole(&mut top[0], mips);
        let original = effects.remember(&chain[0]);
        chain.truncate(length);
        chain.drain(..self.plan.dropped);

        for (number, level) in chain.iter_mut().enumerate() {
            if level.size() != self.size_of(number) {
                *level = self.resized(level, self.size_of(number), Filter::Box);
            }
        }
        effects.apply_to_kept(&mut chain, &original, self.plan.hq_levels > 0)?;
        Ok(chain)
    }

    fn through_resampling(&self, mut surface: Vec<Image>, size: (usize, usize)) -> Result<Vec<Image>> {
        let Conversion { swizzle, effects, downscale_filter, .. } = self.conversion;
        let mut top = surface.swap_remove(0);
        let reduced = (top.size() != size).then(|| self.resized(&top, size, *downscale_filter));
        if reduced.is_none() || effects.needs_original() {
            swizzle.apply(&mut top);
        }
        let original = effects.remember(&top);
        if let Some(reduced) = reduced {
            top = reduced;
            swizzle.apply(&mut top);
        }

        let gamma = Gamma::new(self.gamma, Rounding::Down);
        let decode = |texel| gamma.decode(texel);
        let rounded =
            (size != self.size_of(0)).then(|| resample(&top, decode, self.size_of(0), Filter::Box, self.edge));
        if let Some(rounded) = &rounded {
            top = rounded.map(|texel| gamma.encode(texel));
        }
        let mips = match (rounded, self.conversion.mip_source) {
            (Some(rounded), MipSource::Filtered(filter)) => {
                mips::resampled(&rounded, |texel| texel, self.count - 1, (filter, self.edge), &gamma)
            }
            _ => self.any_size_mips(&top, self.count - 1, &gamma),
        };
        let mut chain: Vec<Image> = [top].into_iter().chain(mips).collect();
        effects.apply_to_kept(&mut chain, &original, self.plan.hq_levels > 0)?;
        Ok(chain)
    }

    fn any_size_mips(&self, top: &Image, count: usize, gamma: &Gamma) -> Vec<Image> {
        match self.conversion.mip_source {
            MipSource::Filtered(filter) => {
                mips::resampled(top, |texel| gamma.decode(texel), count, (filter, self.edge), gamma)
            }
            MipSource::Point | MipSource::Stripe => mips::point(top, count),
        }
    }

    fn size_of(&self, level: usize) -> (usize, usize) {
        let shape = self.plan.shape.at_level(level);
        (shape.width, shape.height)
    }

    fn resized(&self, image: &Image, size: (usize, usize), filter: Filter) -> Image {
        let gamma = Gamma::new(self.gamma, Rounding::Down);
        resample(image, |texel| gamma.decode(texel), size, filter, self.edge).map(|texel| gamma.encode(texel))
    }
}

fn high_range_levels(surfaces: Vec<Image<Linear>>, settings: &Settings, plan: &Plan) -> Levels<Linear> {
    let (conversion, edge) = (settings.conversion(), settings.sampler.edge());
    let filter = if let MipSource::Filtered(filter) = conversion.mip_source { filter } else { Filter::Box };
    let mip_count = if matches!(plan.shape.kind, Kind::Volume(_)) { 0 } else { plan.stored_levels() - 1 };
    let size = (plan.shape.width, plan.shape.height);
    let chain_of = |mut top: Image<Linear>| {
        // One infinite or undefined texel would spread through every mip.
        top.update(|texel| texel.map(|value| if value > 0.0 { value.min(BC6H_MOST) } else { 0.0 }));
        conversion.swizzle.apply_linear(&mut top);
        if top.size() != size {
            let shrinks = size.0 <= top.width && size.1 <= top.height;
            let filter = if shrinks { conversion.downscale_filter } else { Filter::Triangle };
            top = resample(&top, |texel| texel, size, filter, edge);
        }
        let mips =
            mips::chain(&top, mip_count, |above| resample(above, |texel| texel, above.halved_size(), filter, edge));
        [top].into_iter().chain(mips).collect()
    };
    gather(surfaces.into_iter().map(chain_of).collect(), plan, mips::linear_mean)
}
