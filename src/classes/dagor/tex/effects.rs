//! The optional operations on a chain of swizzled levels: how they are asked for, and in which order they run.

use super::settings::{fault, is_on, ranged};
use crate::blk::Block;
use crate::diagnostic::{Result, ensure};
use crate::pixels::adjust::{self, AlphaCounts};
use crate::pixels::distance::Outline;
use crate::pixels::normals::{NormalMips, Translucency};
use crate::pixels::swizzle::{CHANNELS, Swizzle};
use crate::pixels::{Image, MAX_SIDE};

/// Mip 0 is the first level under the top one. No texture has more.
const MIPS: usize = MAX_SIDE.ilog2() as usize;
pub const DEFAULT_ALPHA_THRESHOLD: i32 = 127;
const DEFAULT_DISTANCE_THRESHOLD: i32 = 128;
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

/// A value for each mip: that of the last key `PREFIXn` with `n` no greater than the mip.
fn by_mip<T: Copy>(prefix: &str, first: T, read: impl Fn(&str) -> Option<T>) -> Vec<T> {
    let step = |value: &mut T, mip: usize| {
        *value = read(&format!("{prefix}{mip}")).unwrap_or(*value);
        Some(*value)
    };
    (0..MIPS).scan(first, step).collect()
}

impl Effects {
    pub fn read(props: &Block, swizzle: Swizzle) -> Result<Self> {
        let threshold = props.int("alphaThres").unwrap_or(DEFAULT_ALPHA_THRESHOLD);
        let has_coverage = is_on(props, "alphaCoverage");
        let has_distance = is_on(props, "valveAlpha") || has_coverage && props.int("valveAlphaAfterCoverage").is_some();
        Ok(Self {
            normals: props.block("processMips").map(|block| read_normals(block, swizzle)).transpose()?,
            fades: read_fades(props.child("mipFade")),
            coverage: has_coverage.then(|| by_mip("alphaCoverageThresMip", threshold, |key| props.int(key))),
            distance: has_distance.then(|| read_distance(props)).transpose()?,
            copies_alpha_to_red: is_on(props, "postCopyAtoR"),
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
    let targets = block.point4("mipFadeColor").unwrap_or_default();
    let [starts, ends] =
        ["mipFadeStart", "mipFadeEnd"].map(|key| block.color(key).unwrap_or_default().map(usize::from));
    let fades =
        (0..4).map(|channel| Fade { channel, target: targets[channel], start: starts[channel], end: ends[channel] });
    fades.filter(|fade| fade.target > 0.0 && fade.start <= fade.end).collect()
}

fn read_distance(props: &Block) -> Result<Distance> {
    let count = |key: &str, default: i32, most: i32| ranged(props, key, props.int(key).unwrap_or(default), 1..=most);
    let upscale = count("valveAlphaUpscale", 4, MOST_UPSCALE)?;
    let upscale_of = |level| Ok(count(&format!("valveAlphaUpscaleMip{level}"), upscale, MOST_UPSCALE)? as usize);
    Ok(Distance {
        is_on: is_on(props, "valveAlpha"),
        reach: count("valveAlphaFilter", 4, MAX_SIDE as i32)? as usize,
        threshold: props.int("valveAlphaThres").or(props.int("alphaThres")).unwrap_or(DEFAULT_DISTANCE_THRESHOLD),
        wraps: ["valveAlphaWrapU", "valveAlphaWrapV"].map(|key| is_on(props, key)),
        first_level_after_coverage: props.int("valveAlphaAfterCoverage").unwrap_or(i32::MAX).max(1) as usize,
        levels_left_after_coverage: props.int("mipValveAlphaSkipLast").unwrap_or(0).max(0) as usize,
        upscales: (0..=MIPS).map(upscale_of).collect::<Result<_>>()?,
    })
}

fn read_normals(block: &Block, swizzle: Swizzle) -> Result<NormalMips> {
    let needed = |key: &str| {
        read_channel(block, key, swizzle)?.ok_or_else(|| fault(block, key, format!("processMips{{}} has no {key}:t")))
    };
    let (x, y) = (needed("Nx")?, needed("Ny")?);
    let (gloss, is_smoothness) =
        match (read_channel(block, "smoothness", swizzle)?, read_channel(block, "roughness", swizzle)?) {
            (Some(channel), None) => (channel, true),
            (None, Some(channel)) => (channel, false),
            _ => return Err(fault(block, "roughness", "processMips{} needs either smoothness:t or roughness:t")),
        };

    let base_value = block.int("translucencyWhitoOutBaseVal").unwrap_or(100);
    let white_out_mips = block.int("translucencyWhitoOutMipCnt").filter(|&count| count > 0 && base_value > 0);
    let white_out = white_out_mips.map(|count| (255.0 / f64::from(base_value)).powf(f64::from(count).recip()) as f32);
    let growth = block.real("translucencyScale").or(white_out).unwrap_or(1.0);
    let takes_maximum = is_on(block, "translucencyMaxMipFilter");
    let first_mip = block.int("translucencyStartMip").unwrap_or(0).max(0) as usize;
    let channel = (takes_maximum || growth != 1.0).then(|| needed("translucency")).transpose()?;
    Ok(NormalMips {
        x,
        y,
        gloss,
        is_smoothness,
        roughness_scales: by_mip("roughnessScale", 1.0, |key| block.real(key)),
        translucency: channel.map(|channel| Translucency { channel, first_mip, takes_maximum, growth }),
    })
}

/// A channel of the swizzled image, named as `src:R` or `swizzled:G`.
fn read_channel(block: &Block, key: &str, swizzle: Swizzle) -> Result<Option<usize>> {
    let Some(name) = block.str(key).filter(|name| !name.is_empty()) else { return Ok(None) };
    let problem = |cause: &str| fault(block, key, format!("{key} in processMips{{}} is \"{name}\", {cause}"));
    let (stage, letter) = name.split_once(':').unwrap_or_default();
    match (stage, CHANNELS.find(letter).filter(|_| letter.len() == 1)) {
        ("swizzled", Some(channel)) => Ok(Some(channel)),
        ("src", Some(channel)) => {
            swizzle.destination_of(channel).map(Some).ok_or_else(|| problem("a channel that the swizzle drops"))
        }
        _ => Err(problem("but it must be src: or swizzled: and one of R, G, B and A")),
    }
}
