//! `makeAdditive`: keys become differences from a reference pose.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::{DQuat, DVec4, Vec4Swizzles};

use super::keys;
use crate::blk::Block;
use crate::diagnostic::{Diagnostic, Result, ensure};
use crate::formats::a2d::{Channel, Curve, Kind, Label};

/// Every key is tested against every range.
const MAX_RANGES: usize = 1024;

struct Range {
    times: RangeInclusive<i64>,
    reference: i64,
}

pub fn apply(settings: &Block, labels: &[Label], channels: &mut [Channel]) -> Result<()> {
    let ranges =
        ranges(settings, labels).map_err(|error| error.about("`makeAdditive`").at(keys::MAKE_ADDITIVE.at(settings)))?;
    let poses = channels.iter_mut().filter(|channel| !channel.kind.is_velocity());
    poses.flat_map(|channel| &mut channel.tracks).for_each(|track| subtract(&mut track.curve, &ranges));
    Ok(())
}

fn ranges(settings: &Block, labels: &[Label]) -> Result<Vec<Range>> {
    let times: BTreeMap<&str, i64> = labels.iter().rev().map(|label| (label.name.as_str(), label.time)).collect();
    let time =
        |name: &str| times.get(name).copied().ok_or_else(|| Diagnostic::error(format!("there is no label `{name}`")));
    let range = |[start, end, reference]: [&str; 3]| {
        Ok(Range { times: time(start)?..=time(end)?, reference: time(reference)? })
    };
    let ranges: Vec<Range> = match keys::ADDITIVE_RANGES.find(settings) {
        Some(given) => {
            let named =
                |block: &Block| range([keys::RANGE_START, keys::RANGE_END, keys::RANGE_POSE].map(|key| key.get(block)));
            given.blocks.iter().map(named).collect::<Result<_>>()?
        }
        None => {
            let pose = keys::REFERENCE_POSE.required(settings)?;
            let prefixes = times.keys().filter_map(|name| name.strip_suffix("start"));
            let prefixed = |prefix: &str| {
                range(["start", "end", pose].map(|word| format!("{prefix}{word}")).each_ref().map(String::as_str))
            };
            prefixes.filter(|prefix| prefix.is_empty() || prefix.ends_with('_')).map(prefixed).collect::<Result<_>>()?
        }
    };
    ensure!(
        !ranges.is_empty(),
        "there is no range: it needs labels `start` and `end`, or blocks in `additiveKeys{{}}`"
    );
    ensure!(ranges.len() <= MAX_RANGES, "there are {} ranges, and the limit is {MAX_RANGES}", ranges.len());
    Ok(ranges)
}

/// A handle changes with the key that it belongs to.
fn subtract(curve: &mut Curve, ranges: &[Range]) {
    let (kind, references) = (curve.kind, Vec::from_iter(ranges.iter().map(|range| curve.at(range.reference))));
    let change = |value: DVec4, time: i64| {
        let covering = ranges.iter().zip(&references).filter(|(range, _)| range.times.contains(&time));
        let changed =
            covering.fold(None, |so_far, (_, &reference)| Some(difference(kind, so_far.unwrap_or(value), reference)));
        changed.unwrap_or(kind.neutral())
    };
    for index in 0..curve.keys.len() {
        let next = curve.keys.get(index + 1).copied().unwrap_or(curve.keys[index]);
        let key = &mut curve.keys[index];
        key.value = change(key.value, key.time);
        key.handles = [change(key.handles[0], key.time), change(key.handles[1], next.time)];
        key.end = change(next.value, next.time);
    }
}

fn difference(kind: Kind, value: DVec4, reference: DVec4) -> DVec4 {
    match kind {
        Kind::Rotation => (DQuat::from_vec4(reference).conjugate() * DQuat::from_vec4(value)).into(),
        Kind::Scale if reference.xyz().element_product() == 0.0 => value,
        Kind::Scale => value / reference.with_w(1.0),
        _ => value - reference,
    }
}
