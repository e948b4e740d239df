//! A search tree over boxes, so that testing many things against many others is not quadratic.
//!
//! Every search takes a test of boxes. Whatever holds a box that passes must pass too.

use super::Bounds;

/// The items of a span are split at its middle. That item stands for the span, and keeps what is known of it.
pub struct BoxTree(Vec<Item>);

struct Item {
    number: usize,
    own: Bounds,
    span: Bounds,
    lowest_number: usize,
    highest_number: usize,
}

impl BoxTree {
    /// The boxes are numbered from 0.
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        let item = |(number, own)| Item { number, own, span: own, lowest_number: number, highest_number: number };
        let mut items: Vec<Item> = boxes.into_iter().enumerate().map(item).collect();
        arrange(&mut items);
        Self(items)
    }

    /// The number of some box that passes.
    pub fn any(&self, passes: impl Fn(Bounds) -> bool) -> Option<usize> {
        any(&self.0, &passes, &|_| true)
    }

    /// Like [`Self::any`], where what is in the box with that number must pass a test too.
    pub fn any_holding(&self, passes: impl Fn(Bounds) -> bool, is_wanted: impl Fn(usize) -> bool) -> Option<usize> {
        any(&self.0, &passes, &is_wanted)
    }

    /// The highest number below `end` of a box that passes.
    pub fn last_before(&self, end: usize, passes: impl Fn(Bounds) -> bool) -> Option<usize> {
        last_before(&self.0, end, &passes, None)
    }
}

// These recurse as deep as the logarithm of the count.

/// Splits by whichever of a box's six sides varies most, which also tells apart boxes that share a centre.
fn arrange(items: &mut [Item]) {
    if items.len() < 2 {
        return;
    }
    let (mins, maxes) =
        (Bounds::of(items.iter().map(|item| item.own.min)), Bounds::of(items.iter().map(|item| item.own.max)));
    let by_min = mins.size().max_element() >= maxes.size().max_element();
    let axis = if by_min { mins } else { maxes }.size().max_position();
    let side = |item: &Item| if by_min { item.own.min[axis] } else { item.own.max[axis] };
    let (lowest, highest) =
        items.iter().fold((usize::MAX, 0), |(low, high), item| (low.min(item.number), high.max(item.number)));
    let (before, middle, after) =
        items.select_nth_unstable_by(items.len() / 2, |left, right| side(left).total_cmp(&side(right)));
    (middle.span, middle.lowest_number, middle.highest_number) =
        (Bounds { min: mins.min, max: maxes.max }, lowest, highest);
    arrange(before);
    arrange(after);
}

fn split(items: &[Item]) -> Option<(&Item, [&[Item]; 2])> {
    let half = items.len() / 2;
    Some((items.get(half)?, [&items[..half], &items[half + 1..]]))
}

fn any(items: &[Item], passes: &impl Fn(Bounds) -> bool, is_wanted: &impl Fn(usize) -> bool) -> Option<usize> {
    let (middle, [before, after]) = split(items).filter(|(middle, _)| passes(middle.span))?;
    if passes(middle.own) && is_wanted(middle.number) {
        return Some(middle.number);
    }
    any(before, passes, is_wanted).or_else(|| any(after, passes, is_wanted))
}

fn last_before(items: &[Item], end: usize, passes: &impl Fn(Bounds) -> bool, mut best: Option<usize>) -> Option<usize> {
    let Some((middle, mut halves)) = split(items) else { return best };
    if middle.lowest_number >= end || Some(middle.highest_number.min(end - 1)) <= best || !passes(middle.span) {
        return best;
    }
    if middle.number < end && passes(middle.own) {
        best = best.max(Some(middle.number));
    }
    halves.sort_by_key(|half| split(half).map(|(middle, _)| middle.highest_number));
    halves.into_iter().rev().fold(best, |best, half| last_before(half, end, passes, best))
}

#[cfg(test)]
mod tests {
    use glam::IVec3;

    use super::*;

    #[test]
    fn searches_agree_with_trying_every_box() {
        let corner = |seed: i32| (IVec3::new(7919, 104_729, 613) * seed % IVec3::new(11, 13, 7)).as_vec3();
        let boxes: Vec<Bounds> = (0..200).map(|seed| Bounds::of([corner(seed), corner(seed * seed % 977)])).collect();
        let tree = BoxTree::new(boxes.iter().copied());
        for (index, &inner) in boxes.iter().enumerate() {
            let expected = boxes[..index].iter().rposition(|outer| outer.holds(inner));
            assert_eq!(tree.last_before(index, |outer| outer.holds(inner)), expected);
            assert!(boxes[tree.any(|outer| outer.holds(inner)).unwrap()].holds(inner));
        }
    }
}
