//! Fills `$1` and its kin from a match.

use compact_str::CompactString;

use super::Captures;
use crate::diagnostic::{Diagnostic, Result};
use crate::text;

/// Each `$1` may stand for a whole name, and a rule is filled in for every file, so a small rule could take any memory.
const MAX_FILLED: usize = 64 << 10;

/// How many more bytes the filled strings of one asset may take.
pub struct Room(usize);

impl Default for Room {
    fn default() -> Self {
        Self(MAX_FILLED)
    }
}

impl Captures<'_> {
    /// `$1` to `$99` give a group, `$&` the match, and `` $` `` and `$'` the text before and after it.
    /// A `$` with any other character stays, and so does that character.
    ///
    /// It takes the length of the result, or of the template if that is longer, from `room`.
    pub fn expand(&self, template: &str, room: &mut Room) -> Result<CompactString> {
        let too_long = || {
            let limit = text::byte_size(MAX_FILLED as u64);
            Diagnostic::error(format!("filled in, this rule's strings with `$` are longer than the limit of {limit}"))
                .with_help("shorten them, or give the block `replaceContentStrings:b=no`")
        };
        if template.len() > room.0 {
            return Err(too_long());
        }
        let filled = self.fill(&text::to_bytes(template), room.0);
        room.0 = room.0.checked_sub(filled.len().max(template.len())).ok_or_else(too_long)?;
        Ok(text::from_bytes(&filled).as_ref().into())
    }

    /// Stops early once the result is longer than `limit`.
    fn fill(&self, template: &[u8], limit: usize) -> Vec<u8> {
        let (start, end) = self.spans[0].unwrap_or_default();
        let group = |number: u8| self.group(number.into()).unwrap_or_default();
        let mut out = Vec::with_capacity(template.len() + self.subject.len());
        let mut rest = template;
        while !rest.is_empty() && out.len() <= limit {
            let (filling, used) = match *rest {
                [b'$', b'0', b'0', ..] => (&rest[..3], 3),
                [b'$', tens @ b'0'..=b'9', units @ b'0'..=b'9', ..] => (group((tens - b'0') * 10 + (units - b'0')), 3),
                [b'$', digit @ b'1'..=b'9', ..] => (group(digit - b'0'), 2),
                [b'$', b'&', ..] => (group(0), 2),
                [b'$', b'`', ..] => (&self.subject[..start], 2),
                [b'$', b'\'', ..] => (&self.subject[end..], 2),
                [b'$', _, ..] => (&rest[..2], 2),
                _ => {
                    let plain = 1 + memchr::memchr(b'$', &rest[1..]).unwrap_or(rest.len() - 1);
                    (&rest[..plain], plain)
                }
            };
            out.extend_from_slice(filling);
            rest = &rest[used..];
        }
        out
    }
}
