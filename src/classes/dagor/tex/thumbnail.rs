//! `NAME$tq`: the smallest levels of a texture once more, in a pack that the game keeps in memory.

use super::keys;
use super::plan::Plan;
use super::settings::Settings;
use super::source::Source;
use super::store::{self, Record};
use crate::blk::Block;
use crate::classes::Context;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::ddsx::{Header, Shape};

const SUFFIX: &str = "$tq";

/// What happens when no tail of the chain is small enough.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fallback {
    Empty,
    LastLevel,
    ConvertSmaller,
}

#[derive(Clone, Copy)]
pub struct Thumbnail {
    most_bytes: usize,
    fallback: Fallback,
}

/// The levels from `first` on, of the record that these settings give.
struct Tail<'a> {
    settings: Settings<'a>,
    plan: Plan,
    first: usize,
}

/// The texture of which this asset is the thumbnail.
pub fn original<'a>(context: &'a Context<'_>) -> Result<Context<'a>> {
    context.name_suffix().eq_ignore_ascii_case(SUFFIX).then(|| context.part("")).flatten().ok_or_else(|| {
        Diagnostic::error("thumbnailMaxDataSize is set, but this is not the $tq part of another texture")
            .at(keys::THUMBNAIL_SIZE.at(context.settings()))
    })
}

/// This texture's thumbnail, if it has one that is never empty.
pub fn forced_for(context: &Context<'_>) -> Option<Thumbnail> {
    let asset = context.part(SUFFIX)?;
    Thumbnail::of(asset.settings()).filter(|thumbnail| thumbnail.is_forced())
}

impl Thumbnail {
    pub fn of(props: &Block) -> Option<Self> {
        let most_bytes = match keys::THUMBNAIL_SIZE.get(props) {
            0 => return None,
            size => size.max(0) as usize,
        };
        let fallback = match keys::FORCE_THUMBNAIL.get(props) {
            0 => Fallback::Empty,
            1.. => Fallback::LastLevel,
            _ => Fallback::ConvertSmaller,
        };
        Some(Self { most_bytes, fallback })
    }

    pub fn is_forced(self) -> bool {
        self.fallback != Fallback::Empty
    }

    /// `settings` are those of the original.
    pub fn build(self, context: &Context<'_>, original: &Context<'_>, settings: &Settings) -> Result<Record> {
        let source = Source::load(original, settings)?;
        let Some(Tail { settings, plan, first }) = self.find(&source, settings)? else { return Ok(Record::default()) };
        let levels = source.into_levels(context, &settings, &plan, first..plan.levels)?;
        let mut tail = plan;
        (tail.shape, tail.levels, tail.hq_levels) = (plan.shape.at_level(first), levels.len(), 0);
        (tail.is_difference, tail.is_difference_base) = (false, false);
        let header = Header { skip_at_medium: 0, skip_at_low: 0, ..store::header(&settings, &tail) };
        Ok(Record::of_levels(header, &settings, levels))
    }

    /// Its top level and its number of levels, unless it is empty.
    pub fn levels(self, source: &Source, settings: &Settings) -> Result<Option<(Shape, usize)>> {
        let tail = self.find(source, settings)?;
        Ok(tail.map(|Tail { plan, first, .. }| (plan.shape.at_level(first), plan.levels - first)))
    }

    /// Whether the thumbnail is the whole of the record `base`, which is then left empty.
    pub fn replaces(self, source: &Source, settings: &Settings, base: &Plan) -> Result<bool> {
        let is_whole = |tail: Tail| tail.plan.shape.at_level(tail.first) == base.shape;
        Ok(!base.is_difference && !base.is_difference_base && self.find(source, settings)?.is_some_and(is_whole))
    }

    fn find<'a>(self, source: &Source, settings: &Settings<'a>) -> Result<Option<Tail<'a>>> {
        let Some(base) = source.plan(settings)? else { return Ok(None) };
        if !self.is_forced() && base.size_from(0) <= self.most_bytes {
            return Ok(None);
        }
        let lacks_mips = base.mips_flag != 0 || settings.wants_load_time_mips && base.levels == 1;
        let has_no_tail = base.size_from(base.stored_levels() - 1) > self.most_bytes;
        let mut settings = settings.clone();
        if lacks_mips || has_no_tail && self.fallback == Fallback::ConvertSmaller {
            settings.store_small_mips((2 * self.most_bytes).isqrt().next_power_of_two());
        }
        let Some(plan) = source.plan(&settings)? else { return Ok(None) };
        let fitting = (0..plan.levels).find(|&first| plan.size_from(first) <= self.most_bytes);
        let first = fitting.or(self.is_forced().then_some(plan.levels - 1));
        Ok(first.map(|first| Tail { settings, plan, first }))
    }
}
