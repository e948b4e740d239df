//! A search tree over boxes, so that testing many things against many others is not quadratic.

use super::Bounds;

/// The items of a range are split at its middle. That item stands for the range, and keeps the box around it.
pub struct BoxTree(Vec<Item>);

struct Item {
    number: usize,
    own: Bounds,
    range: Bounds,
}

impl BoxTree {
    pub fn new(boxes: impl IntoIterator<Item = Bounds>) -> Self {
        /// Recurses as deep as the logarithm of the count.
        fn arrange(items: &mut [Item]) {
            if items.len() > 1 {
                let range = items.iter().fold(Bounds::EMPTY, |range, item| range.union(item.own));
                let axis = range.size().max_position();
                let along = |item: &Item| item.own.min[axis] + item.own.max[axis];
                let (before, middle, after) =
                    items.select_nth_unstable_by(items.len() / 2, |left, right| along(left).total_cmp(&along(right)));
                middle.range = range;
                arrange(before);
                arrange(after);
            }
        }
        let mut items: Vec<Item> =
            boxes.into_iter().enumerate().map(|(number, own)| Item { number, own, range: own }).collect();
        arrange(&mut items);
        Self(items)
    }

    /// The numbers of the boxes that pass, in no order. Whatever holds a box that passes must pass too.
    pub fn search(&self, passes: impl Fn(Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut pending = vec![&self.0[..]];
        std::iter::from_fn(move || {
            loop {
                let items = pending.pop()?;
                let half = items.len() / 2;
                if let Some(middle) = items.get(half).filter(|middle| passes(middle.range)) {
                    pending.extend([&items[..half], &items[half + 1..]]);
                    if passes(middle.own) {
                        return Some(middle.number);
                    }
                }
            }
        })
    }
}
