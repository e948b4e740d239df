//! Names with a place for a number, such as `wheel_%02d_dm`.

use crate::diagnostic::{Result, bail};

pub struct NumberedName<'a> {
    before: &'a str,
    /// The least number of digits, made up with zeros.
    digits: usize,
    after: &'a str,
}

impl<'a> NumberedName<'a> {
    /// `None` for a plain name.
    pub fn parse(name: &'a str) -> Result<Option<Self>> {
        let Some((before, rest)) = name.split_once('%') else { return Ok(None) };
        let (digits, after) = match rest.as_bytes() {
            _ if rest.contains('%') => bail!("`{name}` has more than one `%`"),
            [b'd' | b'i' | b'u', ..] => (1, &rest[1..]),
            [b'0' | b'.', digits @ b'1'..=b'9', b'd' | b'i' | b'u', ..] => (usize::from(digits - b'0'), &rest[3..]),
            _ => bail!("`{name}` has a `%` that is not `%d` or like `%02d`"),
        };
        Ok(Some(Self { before, digits, after }))
    }

    pub fn with_number(&self, number: i32) -> String {
        format!("{}{number:0digits$}{}", self.before, self.after, digits = self.digits)
    }

    /// The number that gives exactly this name.
    pub fn number_in(&self, name: &str) -> Option<i32> {
        let number = name.strip_prefix(self.before)?.strip_suffix(self.after)?.parse().ok()?;
        (self.with_number(number) == name).then_some(number)
    }
}
