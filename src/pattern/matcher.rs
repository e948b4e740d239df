//! A backtracking matcher with daBuild's rule for greedy repeats, and a bound on its work.
//!
//! A count of repeats *works* if the rest of the pattern matches after it. A greedy repeat finds the smallest count
//! that works and raises it for as long as the next one works too.

use super::Case;
use super::parse::{Node, Repeat, Syntax, is_word_byte};

const MAX_STEPS: usize = 2_000_000;
/// Keeps the recursion well inside a worker thread's stack.
const MAX_DEPTH: usize = 1200;

type Span = Option<(usize, usize)>;

/// A match and its groups.
#[derive(Clone, Debug)]
pub struct Captures<'a> {
    pub(super) subject: &'a [u8],
    /// The whole match, then each group.
    pub(super) spans: Vec<Span>,
}

impl<'a> Captures<'a> {
    /// Group 0 is the whole match. `None` if the group is absent or took no part.
    pub fn group(&self, number: usize) -> Option<&'a [u8]> {
        self.spans.get(number)?.map(|(start, end)| &self.subject[start..end])
    }

    /// Groups 1 and up.
    pub fn groups(&self) -> impl Iterator<Item = Option<&'a [u8]>> {
        (1..self.spans.len()).map(|number| self.group(number))
    }
}

pub struct RanAway;

/// How far a greedy repeat goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Greed {
    /// To the end of the first run of counts that work, as in daBuild.
    FirstRun,
    /// To the largest count that works, as in other engines.
    Largest,
}

pub fn search<'a>(syntax: &Syntax, subject: &'a [u8], greed: Greed) -> Result<Option<Captures<'a>>, RanAway> {
    let spans = vec![None; syntax.group_count + 1];
    let mut matcher = Matcher { subject, case: syntax.case, greed, spans, steps: 0, depth: 0 };
    for start in 0..=subject.len() {
        let mut finish = |matcher: &mut Matcher<'_>, end: usize| {
            matcher.spans[0] = Some((start, end));
            true
        };
        let found = syntax.alternatives.iter().any(|sequence| matcher.sequence(sequence, start, &mut finish));
        if matcher.steps > MAX_STEPS {
            return Err(RanAway);
        }
        if found {
            return Ok(Some(Captures { subject, spans: matcher.spans }));
        }
    }
    Ok(None)
}

/// The rest of the pattern, tried from a position. When it fails it leaves the groups as they were.
type Rest<'r> = &'r mut dyn FnMut(&mut Matcher<'_>, usize) -> bool;

struct Matcher<'a> {
    subject: &'a [u8],
    case: Case,
    greed: Greed,
    spans: Vec<Span>,
    steps: usize,
    depth: usize,
}

impl Matcher<'_> {
    fn sequence(&mut self, nodes: &[Node], position: usize, rest: Rest<'_>) -> bool {
        self.steps += if self.depth < MAX_DEPTH { 1 } else { MAX_STEPS };
        if self.steps > MAX_STEPS {
            return false;
        }
        self.depth += 1;
        let found = self.walk(nodes, position, rest);
        self.depth -= 1;
        found
    }

    fn walk(&mut self, mut nodes: &[Node], mut position: usize, rest: Rest<'_>) -> bool {
        while let Some(node) = nodes.split_off_first() {
            let mut then = |matcher: &mut Matcher<'_>, end: usize| matcher.sequence(nodes, end, rest);
            match node {
                Node::Group(number, alternatives) => return self.group(*number, alternatives, position, &mut then),
                Node::Repeat(repeat) => return self.repeat(repeat, position, &mut then),
                plain => match self.advance(plain, position) {
                    Some(next) => position = next,
                    None => return false,
                },
            }
        }
        rest(self, position)
    }

    /// The position after a node that can match in only one way.
    fn advance(&mut self, node: &Node, position: usize) -> Option<usize> {
        self.steps += 1;
        let is_word = |index: usize| self.subject.get(index).is_some_and(|&byte| is_word_byte(byte));
        let at_boundary = || position == 0 || is_word(position - 1) != is_word(position);
        match node {
            Node::Byte(set) => set.contains(*self.subject.get(position)?).then_some(position + 1),
            Node::Start => (position == 0).then_some(position),
            Node::End => (position == self.subject.len()).then_some(position),
            Node::WordBoundary => at_boundary().then_some(position),
            Node::NotWordBoundary => (!at_boundary()).then_some(position),
            Node::Backreference(number) => {
                let earlier = self.spans[*number].map_or(&[][..], |(start, end)| &self.subject[start..end]);
                let here = self.subject.get(position..position + earlier.len())?;
                let equal =
                    if self.case == Case::Ignore { here.eq_ignore_ascii_case(earlier) } else { here == earlier };
                equal.then_some(position + earlier.len())
            }
            Node::Group(..) | Node::Repeat(_) => None,
        }
    }

    fn group(&mut self, number: usize, alternatives: &[Vec<Node>], start: usize, rest: Rest<'_>) -> bool {
        let mut close = |matcher: &mut Matcher<'_>, end: usize| {
            let earlier = matcher.spans[number].replace((start, end));
            rest(matcher, end) || {
                matcher.spans[number] = earlier;
                false
            }
        };
        alternatives.iter().any(|sequence| self.sequence(sequence, start, &mut close))
    }

    fn repeat(&mut self, repeat: &Repeat, start: usize, rest: Rest<'_>) -> bool {
        let before = self.spans.clone();
        self.steps += before.len();
        // The length of the run that a single-byte item can cover, which spares matching it again for each count.
        let run = match &repeat.item {
            Node::Byte(set) => Some(self.subject[start..].iter().take_while(|&&byte| set.contains(byte)).count()),
            _ => None,
        };
        self.steps += run.unwrap_or(0) / 8;
        let mut best = None;
        for count in repeat.least..=repeat.most.unwrap_or(usize::MAX).min(run.unwrap_or(usize::MAX)) {
            let mut reached = run.is_some();
            let works = match run {
                Some(_) => self.may_follow(repeat, start + count) && rest(self, start + count),
                None => self.rounds(repeat, 0, count, start, &mut |matcher, end| {
                    reached = true;
                    rest(matcher, end)
                }),
            };
            if works && !repeat.greedy {
                return true;
            } else if works {
                best = Some(std::mem::replace(&mut self.spans, before.clone()));
            } else if (best.is_some() && self.greed == Greed::FirstRun) || !reached || self.steps > MAX_STEPS {
                break;
            }
        }
        best.map(|spans| self.spans = spans).is_some()
    }

    fn may_follow(&self, repeat: &Repeat, position: usize) -> bool {
        let Some(next_bytes) = &repeat.next_bytes else { return true };
        self.subject.get(position).is_some_and(|&byte| next_bytes.contains(byte))
    }

    /// Matches rounds `done..count` of a repeat. A round beyond the least must take something, or counts never end.
    fn rounds(&mut self, repeat: &Repeat, done: usize, count: usize, start: usize, rest: Rest<'_>) -> bool {
        if done == count {
            return rest(self, start);
        }
        self.sequence(std::slice::from_ref(&repeat.item), start, &mut |matcher, end| {
            (end > start || done < repeat.least) && matcher.rounds(repeat, done + 1, count, end, rest)
        })
    }
}
