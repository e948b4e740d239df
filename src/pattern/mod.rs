//! daBuild's patterns: regular expressions over bytes, whose greedy repeats stop earlier than usual.
//!
//! Whether a name matches is the same as in any engine, so `regex` decides that. Groups differ, and `regex` has no
//! backreferences, so a small matcher of our own supplies those.

mod follow;
mod matcher;
mod parse;
mod set;
mod sieve;
mod template;

use std::sync::atomic::{AtomicBool, Ordering};

pub use matcher::Captures;
pub use set::{Candidates, PatternSet};
pub use sieve::Sieve;
pub use template::Room;

use crate::diagnostic::{Diagnostic, Location, Result};
use matcher::Greed;

/// Whether ASCII letters match in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Ignore,
    Exact,
}

/// A compiled pattern, which remembers how and where it was written.
#[derive(Debug)]
pub struct Pattern {
    pub written: String,
    pub at: Option<Location>,
    syntax: parse::Syntax,
    /// Set once a search runs away, so that a large tree does not pay for that with every file.
    ran_away: AtomicBool,
    /// The same for [`Self::usual_groups`].
    comparison_ran_away: AtomicBool,
}

impl Pattern {
    pub fn new(written: &str, case: Case, at: Option<Location>) -> Result<Self> {
        let mut syntax = parse::parse(&crate::text::to_bytes(written), case)
            .map_err(|error| error.about(format_args!("bad pattern `{written}`")).at(at))?;
        follow::mark(&mut syntax.alternatives, None);
        Ok(Self { written: written.to_owned(), at, syntax, ran_away: false.into(), comparison_ran_away: false.into() })
    }

    /// The groups that other engines would give for this match, unless finding them takes too much work.
    pub fn usual_groups<'a>(&self, found: &Captures<'a>) -> Option<Captures<'a>> {
        (!self.comparison_ran_away.load(Ordering::Relaxed)).then_some(())?;
        let usual = matcher::search(&self.syntax, found.subject, Greed::Largest);
        usual.inspect_err(|_| self.comparison_ran_away.store(true, Ordering::Relaxed)).ok()?
    }

    /// The leftmost match in `subject`, with daBuild's groups.
    pub fn search<'a>(&self, subject: &'a [u8]) -> Result<Option<Captures<'a>>> {
        if !self.ran_away.load(Ordering::Relaxed)
            && let Ok(found) = matcher::search(&self.syntax, subject, Greed::FirstRun)
        {
            return Ok(found);
        }
        self.ran_away.store(true, Ordering::Relaxed);
        Err(Diagnostic::error(format!("the pattern `{}` takes more work than the limit allows", self.written))
            .at(self.at)
            .with_help("avoid a repeat inside a repeat, such as `(a*)*`"))
    }
}
