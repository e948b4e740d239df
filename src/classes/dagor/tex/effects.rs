//! The optional operations on a chain of swizzled levels: how they are asked for, and in which order they run.

use super::keys;
use super::settings::{fault, int_within, ranged};
use crate::blk::Block;
use crate::classes::keys::{KeyType, Optional, Text};
use crate::diagnostic::{Result, ensure};
use crate::pixels::adjust::{self, AlphaCounts};
use crate::pixels::distance::Outline;
use crate::pixels::normals::{NormalMips, Translucency};
use crate::pixels::swizzle::{CHANNELS, Swizzle};
use crate::pixels::{Image, MAX_SIDE};

/// Mip 0 is the first level under the top one. No texture has more.
const MIPS: usize = MAX_SIDE.ilog2() as usize;
const MOST_UPSCALE: i32 = 64;

#[derive(Clone)]
pub struct Effects {
    pub normals: Option<NormalMips>,
    fades: Vec<Fade>,
    /// The alpha test's threshold for each mip.
    coverage: Option<Vec<i32>>,
    distance: Option<Distance>,
    copies_alpha_to_red: bool,
}

#[derive(Clone, Copy)]
struct Fade {
    channel: usize,
    target: f32,
    start: usize,
    end: usize,
}

#[derive(Clone)]
struct Distance {
    /// `valveAlpha` itself. Without it only the levels after coverage are treated.
    is_on: bool,
    reach: usize,
    threshold: i32,
    wraps: [bool; 2],
    first_level_after_coverage: usize,
    levels_left_after_coverage: usize,
    /// For each level.
    upscales: Vec<usize>,
}

/// What the operations keep of the source's top level, which may be dropped before they run.
pub struct Original {
    counts: Option<AlphaCounts>,
    outline: Option<Outline>,
    size: (usize, usize),
}

/// A value for each mip: that of the last key whose number is no greater than the mip's.
fn by_mip<'a, T: KeyType>(block: &'a Block, key: Optional<T>, first: T::Read<'a>) -> Vec<T::Read<'a>> {
    let step = |value: &mut T::Read<'a>, mip: usize| {
        if let Some((given, _)) = key.with_ending(block, mip) {
            *value = given;
        }
        Some(*value)
    };
    (0..MIPS).scan(first, step).collect()
}

impl Effects {
    pub fn read(props: &Block, swizzle: Swizzle) -> Result<Self> {
        let threshold = keys::ALPHA_THRESHOLD.get(props);
        let has_coverage = keys::ALPHA_COVERAGE.get(props);
        let has_distance =
            keys::DISTANCE_ALPHA.get(props) || has_coverage && keys::DISTANCE_AFTER_COVERAGE.get(props).is_some();
        Ok(Self {
            normals: keys::PROCESS_MIPS.find(props).map(|block| read_normals(block, swizzle)).transpose()?,
            fades: read_fades(keys::MIP_FADE.get(props)),
            coverage: has_coverage.then(|| by_mip(props, keys::COVERAGE_THRESHOLD, threshold)),
            distance: has_distance.then(|| read_distance(props)).transpose()?,
            copies_alpha_to_red: keys::COPY_ALPHA_TO_RED.get(props),
        })
    }

    /// Runs on the whole chain, before any level is dropped.
    pub fn apply_to_whole(&self, top: &mut Image, mips: &mut [Image]) {
        if let Some(normals) = &self.normals {
            normals.apply(top, mips);
        }
        for &Fade { channel, target, start, end } in &self.fades {
            for (number, mip) in mips.iter_mut().enumerate().skip(start) {
                let weight = if number >= end { 1.0 } else { (number - start) as f32 / (end - start) as f32 };
                adjust::fade(mip, channel, target, weight);
            }
        }
    }

    pub fn needs_original(&self) -> bool {
        self.coverage.is_some() || self.distance.is_some()
    }

    pub fn remember(&self, top: &Image) -> Original {
        let distance = self.distance.as_ref().filter(|distance| distance.is_on);
        Original {
            counts: self.coverage.is_some().then(|| AlphaCounts::of(top)),
            outline: distance.map(|distance| Outline::new(top, distance.threshold, distance.wraps)),
            size: top.size(),
        }
    }

    /// Runs on the levels that are kept. `is_low_part` is for a record whose larger levels are in another.
    pub fn apply_to_kept(&self, levels: &mut [Image], original: &Original, is_low_part: bool) -> Result<()> {
        let (top, mips) = levels.split_first_mut().expect("a record has a level");
        if let (Some(distance), Some(outline)) = (&self.distance, &original.outline) {
            let is_reduced = top.size() != original.size;
            if is_reduced && !(self.coverage.is_some() && is_low_part) {
                outline.write_distances(top, distance.reach);
            }
            // Under a reduced top level the mips reach as far as the first of them would in source texels.
            let reduced_reach = (distance.reach * top.halved_size().0 / original.size.0).max(1);
            for mip in mips.iter_mut().filter(|_| self.coverage.is_none()) {
                outline.write_distances(mip, if is_reduced { reduced_reach } else { distance.reach });
            }
        }
        if let (Some(thresholds), Some(counts)) = (&self.coverage, &original.counts) {
            mips.iter_mut().zip(thresholds).for_each(|(mip, &least)| adjust::restore_coverage(mip, counts, least));
            self.distance.iter().try_for_each(|distance| distance.apply_after_coverage(levels))?;
        }
        if self.copies_alpha_to_red {
            levels.iter_mut().for_each(|level| level.update(|[_, green, blue, alpha]| [alpha, green, blue, alpha]));
        }
        Ok(())
    }
}

impl Distance {
    fn apply_after_coverage(&self, levels: &mut [Image]) -> Result<()> {
        let end = levels.len().saturating_sub(self.levels_left_after_coverage);
        for (level, &factor) in levels[..end].iter_mut().zip(&self.upscales).skip(self.first_level_after_coverage) {
            ensure!(
                level.width.max(level.height) * factor <= MAX_SIDE,
                "valveAlphaUpscale {factor} would enlarge a {}x{} mip beyond {MAX_SIDE}",
                level.width,
                level.height
            );
            Outline::enlarged(level, factor, self.threshold, self.wraps).write_distances(level, self.reach);
        }
        Ok(())
    }
}

fn read_fades(block: &Block) -> Vec<Fade> {
    let targets = keys::FADE_TARGETS.get(block);
    let [starts, ends] = [keys::FADE_STARTS, keys::FADE_ENDS].map(|key| key.get(block).map(usize::from));
    let fades =
        (0..4).map(|channel| Fade { channel, target: targets[channel], start: starts[channel], end: ends[channel] });
    fades.filter(|fade| fade.target > 0.0 && fade.start <= fade.end).collect()
}

pub fn distance_threshold(props: &Block) -> i32 {
    let given = keys::DISTANCE_THRESHOLD.key.get(props).or(keys::ALPHA_THRESHOLD.key.get(props));
    given.unwrap_or(keys::DISTANCE_THRESHOLD.default)
}

fn read_distance(props: &Block) -> Result<Distance> {
    let upscale = int_within(props, keys::DISTANCE_UPSCALE, 1..=MOST_UPSCALE)?;
    let upscale_of = |level: usize| {
        let key = keys::DISTANCE_UPSCALE_OF_LEVEL;
        let factor = key.with_ending(props, level).map_or(upscale, |(factor, _)| factor);
        Ok(ranged(props, &format!("{}{level}", key.stem()), factor, 1..=MOST_UPSCALE)? as usize)
    };
    Ok(Distance {
        is_on: keys::DISTANCE_ALPHA.get(props),
        reach: int_within(props, keys::DISTANCE_REACH, 1..=MAX_SIDE as i32)? as usize,
        threshold: distance_threshold(props),
        wraps: [keys::DISTANCE_WRAPS_U.get(props), keys::DISTANCE_WRAPS_V.get(props)],
        first_level_after_coverage: keys::DISTANCE_AFTER_COVERAGE.get(props).unwrap_or(i32::MAX).max(1) as usize,
        levels_left_after_coverage: keys::DISTANCE_SKIPS_LAST.get(props).max(0) as usize,
        upscales: (0..=MIPS).map(upscale_of).collect::<Result<_>>()?,
    })
}

fn read_normals(block: &Block, swizzle: Swizzle) -> Result<NormalMips> {
    let needed = |key: Optional<Text>| {
        read_channel(block, key, swizzle)?
            .ok_or_else(|| fault(block, key, format!("processMips{{}} has no {}:t", key.name)))
    };
    let x = needed(keys::NORMAL_X)?;
    let y = needed(keys::NORMAL_Y)?;
    let (gloss, is_smoothness) =
        match (read_channel(block, keys::SMOOTHNESS, swizzle)?, read_channel(block, keys::ROUGHNESS, swizzle)?) {
            (Some(channel), None) => (channel, true),
            (None, Some(channel)) => (channel, false),
            _ => return Err(fault(block, keys::ROUGHNESS, "processMips{} needs either smoothness:t or roughness:t")),
        };

    let base_value = keys::WHITE_OUT_VALUE.get(block);
    let white_out_mips = keys::WHITE_OUT_MIPS.get(block).filter(|&count| count > 0 && base_value > 0);
    let white_out =
        white_out_mips.map(|count| libm::pow(255.0 / f64::from(base_value), f64::from(count).recip()) as f32);
    let growth = keys::TRANSLUCENCY_GROWTH.get(block).or(white_out).unwrap_or(1.0);
    let takes_maximum = keys::TRANSLUCENCY_MAXIMUM.get(block);
    let first_mip = keys::TRANSLUCENCY_START.get(block).max(0) as usize;
    let channel = (takes_maximum || growth != 1.0).then(|| needed(keys::TRANSLUCENCY)).transpose()?;
    Ok(NormalMips {
        x,
        y,
        gloss,
        is_smoothness,
        roughness_scales: by_mip(block, keys::ROUGHNESS_SCALE, 1.0),
        translucency: channel.map(|channel| Translucency { channel, first_mip, takes_maximum, growth }),
    })
}

/// A channel of the swizzled image, named as `src:R` or `swizzled:G`.
fn read_channel(block: &Block, key: Optional<Text>, swizzle: Swizzle) -> Result<Option<usize>> {
    let Some(name) = key.get(block).filter(|name| !name.is_empty()) else { return Ok(None) };
    let problem = |cause: &str| fault(block, key, format!("{} in processMips{{}} is \"{name}\", {cause}", key.name));
    let (stage, letter) = name.split_once(':').unwrap_or_default();
    match (stage, CHANNELS.find(letter).filter(|_| letter.len() == 1)) {
        ("swizzled", Some(channel)) => Ok(Some(channel)),
        ("src", Some(channel)) => {
            swizzle.destination_of(channel).map(Some).ok_or_else(|| problem("a channel that the swizzle drops"))
        }
        _ => Err(problem("but it must be src: or swizzled: and one of R, G, B and A")),
    }
}
