//! Fills `$1` and its kin from a match.

use compact_str::CompactString;

use super::Captures;
use crate::text;

impl Captures<'_> {
    /// `$1` to `$99` give a group, `$&` the match, and `` $` `` and `$'` the text before and after it.
    /// A `$` with any other character stays, and so does that character.
    pub fn expand(&self, template: &str) -> CompactString {
        let template = text::to_bytes(template);
        let (start, end) = self.spans[0].unwrap_or_default();
        let group = |number: u8| self.group(number.into()).unwrap_or_default();
        let mut out = Vec::with_capacity(template.len() + self.subject.len());
        let mut rest = &template[..];
        while !rest.is_empty() {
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
        text::from_bytes(&out).as_ref().into()
    }
}
