//! Picks, from very many patterns, the few that could match a name.
//!
//! Most patterns hold plain text that every match must contain, and one search finds all such texts at once.

use aho_corasick::AhoCorasick;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::Pattern;
use super::parse::{Alternatives, Node};

/// Texts in lower case, of which every match of some pattern contains at least one.
type Clue = Vec<Vec<u8>>;

#[derive(Debug)]
pub struct Sieve {
    texts: AhoCorasick,
    /// For each text, the patterns that it lets through.
    passed_by: Vec<Vec<usize>>,
    /// The patterns without a clue.
    always_passed: Vec<usize>,
}

impl Sieve {
    /// Numbers the patterns in the order given. `None` if they are too large to be searched together.
    pub fn new<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> Option<Self> {
        let clues: Vec<_> = patterns.map(|pattern| clues_of(&pattern.syntax.alternatives)).collect();
        let mut uses: FxHashMap<&[u8], usize> = FxHashMap::default();
        for text in clues.iter().flatten().flatten() {
            *uses.entry(text).or_default() += 1;
        }
        let mut passed_by: IndexMap<&[u8], Vec<usize>> = IndexMap::new();
        let mut always_passed = Vec::new();
        for (number, clues) in clues.iter().enumerate() {
            // A text that many patterns share, such as an extension, would let them all through.
            let Some(rarest) = clues.iter().min_by_key(|clue| clue.iter().map(|text| uses[&text[..]]).max()) else {
                always_passed.push(number);
                continue;
            };
            for text in rarest {
                passed_by.entry(text).or_default().push(number);
            }
        }
        let texts = AhoCorasick::builder().ascii_case_insensitive(true).build(passed_by.keys()).ok()?;
        Some(Self { texts, passed_by: passed_by.into_values().collect(), always_passed })
    }

    /// The numbers, in order, of the patterns that may be found in `subject` or in any part of it.
    pub fn pass(&self, subject: &[u8]) -> Vec<usize> {
        let mut passed = self.always_passed.clone();
        for found in self.texts.find_overlapping_iter(subject) {
            passed.extend(&self.passed_by[found.pattern()]);
        }
        passed.sort_unstable();
        passed.dedup();
        passed
    }
}

fn clues_of(alternatives: &Alternatives) -> Vec<Clue> {
    if let [sequence] = &alternatives[..] {
        return clues_of_sequence(sequence);
    }
    // Any alternative may be the one that matches, so each must give a clue.
    let longest = |sequence: &Vec<Node>| {
        clues_of_sequence(sequence).into_iter().max_by_key(|clue| clue.iter().map(Vec::len).min())
    };
    let one_of_each: Option<Vec<Clue>> = alternatives.iter().map(longest).collect();
    Vec::from_iter(one_of_each.map(|clues| clues.concat()))
}

fn clues_of_sequence(sequence: &[Node]) -> Vec<Clue> {
    let letter = |node: &Node| if let Node::Byte(set) = node { set.only_letter() } else { None };
    let runs = sequence.split(|node| letter(node).is_none()).filter(|run| !run.is_empty());
    let mut clues: Vec<Clue> = runs.map(|run| vec![run.iter().filter_map(letter).collect()]).collect();
    for node in sequence {
        if let Node::Group(_, alternatives) = node {
            clues.extend(clues_of(alternatives));
        }
    }
    clues
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::Case;

    #[test]
    fn a_name_meets_only_its_own_few_of_many_patterns() {
        let written = (0..3000).map(|number| match number % 3 {
            0 => format!(r"^(t{number}_.*)\.tga$"),
            1 => format!(r"^(.*)_(a{number}|b{number})\.(tga|png)$"),
            _ => format!(r"x{number}\.|y{number}\."),
        });
        let patterns: Vec<_> = written.map(|written| Pattern::new(&written, Case::Ignore, None).unwrap()).collect();
        let sieve = Sieve::new(patterns.iter()).unwrap();
        assert_eq!(sieve.pass(b"T2997_wall.tga"), [2997]);
        assert_eq!(sieve.pass(b"wall_b2998.png"), [2998]);
        assert_eq!(sieve.pass(b"y2999.tga"), [2999]);
    }
}
