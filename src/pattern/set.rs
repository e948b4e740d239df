//! Decides in one pass which of many patterns match a name.

use std::fmt::Write;

use regex::bytes::{RegexSet, RegexSetBuilder, SetMatches};

use super::Pattern;
use super::parse::{Alternatives, ByteSet, Node};
use crate::diagnostic::Result;

/// Above this much compiled code, the patterns are left to our own matcher, whose work is bounded.
const SIZE_LIMIT: usize = 4 << 20;

/// The work of one `RegexSet` on a name grows with its size, so a larger set is made of several.
const CHUNK_SIZE: usize = 256;

/// The patterns of one rule file, numbered in the order given.
#[derive(Debug, Default)]
pub struct PatternSet(Vec<Chunk>);

#[derive(Debug, Default)]
struct Chunk {
    set: RegexSet,
    /// Whether the set's answer is final. If not, it lets every name through.
    decides: Vec<bool>,
}

/// What a [`PatternSet`] finds in one name. Ask in the order of the patterns.
pub struct Candidates<'a> {
    set: &'a PatternSet,
    subject: &'a [u8],
    /// The number of the chunk that was asked last, and its answer.
    matches: Option<(usize, SetMatches)>,
}

impl PatternSet {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a Pattern>) -> Self {
        let translated: Vec<_> = patterns.map(|pattern| translate(&pattern.syntax.alternatives)).collect();
        Self(translated.chunks(CHUNK_SIZE).map(Chunk::new).collect())
    }

    pub fn candidates<'a>(&'a self, subject: &'a [u8]) -> Candidates<'a> {
        Candidates { set: self, subject, matches: None }
    }
}

impl Chunk {
    fn new(translated: &[Option<String>]) -> Self {
        let sources = translated.iter().map(|source| source.as_deref().unwrap_or(""));
        match RegexSetBuilder::new(sources).unicode(false).size_limit(SIZE_LIMIT).build() {
            Ok(set) => Self { set, decides: translated.iter().map(Option::is_some).collect() },
            Err(_) => Self::default(),
        }
    }
}

impl Candidates<'_> {
    /// Whether `pattern`, which is number `index` of the set, is found in the name.
    pub fn is_found(&mut self, index: usize, pattern: &Pattern) -> Result<bool> {
        match self.answer(index) {
            Some(is_found) => Ok(is_found),
            None => Ok(pattern.search(self.subject)?.is_some()),
        }
    }

    /// Whether the set alone can tell that pattern number `index` is not in the name.
    pub fn is_surely_missed(&mut self, index: usize) -> bool {
        self.answer(index) == Some(false)
    }

    #[inline]
    fn answer(&mut self, index: usize) -> Option<bool> {
        let (number, index) = (index / CHUNK_SIZE, index % CHUNK_SIZE);
        let chunk = &self.set.0[number];
        if chunk.decides.get(index) != Some(&true) {
            return None;
        }
        let (_, matches) = match &mut self.matches {
            Some(last) if last.0 == number => last,
            stale => stale.insert((number, chunk.set.matches(self.subject))),
        };
        Some(matches.matched(index))
    }
}

/// The same language in the syntax of `regex`, where it can say it.
fn translate(alternatives: &Alternatives) -> Option<String> {
    let sequences = alternatives.iter().map(|sequence| sequence.iter().map(translate_node).collect::<Option<String>>());
    Some(sequences.collect::<Option<Vec<_>>>()?.join("|"))
}

fn translate_node(node: &Node) -> Option<String> {
    Some(match node {
        Node::Byte(set) => translate_set(set),
        Node::Start => r"\A".to_owned(),
        Node::End => r"\z".to_owned(),
        Node::WordBoundary => r"(?:\A|\b)".to_owned(),
        Node::NotWordBoundary | Node::Backreference(_) => return None,
        Node::Group(_, alternatives) => format!("(?:{})", translate(alternatives)?),
        Node::Repeat(repeat) => {
            let most = repeat.most.map(|most| most.to_string()).unwrap_or_default();
            format!("(?:{}){{{},{most}}}", translate_node(&repeat.item)?, repeat.least)
        }
    })
}

fn translate_set(set: &ByteSet) -> String {
    let members: Vec<u8> = (0..=u8::MAX).filter(|&byte| set.contains(byte)).collect();
    let mut class = String::from(if members.is_empty() { r"[^\x00-\xFF" } else { "[" });
    for run in members.chunk_by(|left, right| left + 1 == *right) {
        let _ = write!(class, r"\x{:02X}-\x{:02X}", run[0], run[run.len() - 1]);
    }
    class + "]"
}
