//! "Did you mean" among any number of names, at a cost that does not grow with them.

use std::cmp::Ordering;

use crate::blk::Name;
use crate::text;

/// How many names on each side of a word are compared with it, in each order.
const REACH: usize = 12;

/// A slip leaves the start or the end of a name intact, so the name that was meant sorts near the word when both are
/// read forwards, or when both are read backwards.
pub struct Suggestions {
    by_start: Vec<Name>,
    by_end: Vec<Name>,
}

impl Suggestions {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_start: Vec<_> = names.into_iter().map(Name::new).collect();
        by_start.sort_by(|left, right| text::compare_folded(left, right));
        let mut by_end = by_start.clone();
        by_end.sort_by(|left, right| compare_backwards(left, right));
        Self { by_start, by_end }
    }

    pub fn nearest(&self, word: &str) -> Option<&str> {
        let same_start = neighbours(&self.by_start, word, text::compare_folded);
        let same_end = neighbours(&self.by_end, word, compare_backwards);
        let new_ones = same_end.iter().filter(|name| !same_start.contains(name));
        let candidates = same_start.iter().chain(new_ones).map(Name::as_str);
        text::nearest(word, candidates.filter(|name| has_similar_letters(name, word)))
    }
}

/// A quick test that spares most names the edit distance. Each slip changes the counts of at most two letters.
fn has_similar_letters(left: &str, right: &str) -> bool {
    const MOST_SLIPS: u32 = 3;
    let mut surplus = [0_i32; 64];
    for (name, step) in [(left, 1), (right, -1)] {
        for letter in name.chars() {
            surplus[letter.to_ascii_uppercase() as usize % surplus.len()] += step;
        }
    }
    surplus.iter().map(|count| count.unsigned_abs()).sum::<u32>() <= 2 * MOST_SLIPS
}

fn neighbours<'a>(sorted: &'a [Name], word: &str, compare: fn(&str, &str) -> Ordering) -> &'a [Name] {
    let place = sorted.partition_point(|name| compare(name, word).is_lt());
    &sorted[place.saturating_sub(REACH)..sorted.len().min(place + REACH)]
}

fn compare_backwards(left: &str, right: &str) -> Ordering {
    let folded = |byte: u8| byte.to_ascii_lowercase();
    left.bytes().rev().map(folded).cmp(right.bytes().rev().map(folded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_at_either_end_is_found_among_a_bounded_number_of_names() {
        let names: Vec<_> = (0..5000).map(|number| format!("mossy_{number:04}_stone")).collect();
        let suggestions = Suggestions::new(names.iter().map(String::as_str));
        assert_eq!(suggestions.nearest("Mosy_2345_stone"), Some("mossy_2345_stone"));
        assert_eq!(suggestions.nearest("mossy_2345_stnoe"), Some("mossy_2345_stone"));
        assert_eq!(suggestions.nearest("grimy_2345_brick"), None);
        assert_eq!(neighbours(&suggestions.by_start, "mossy_2345", text::compare_folded).len(), 2 * REACH);
    }
}
