//! A material's script: `name=value` lines, with numbers read as C reads them.

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Copy)]
pub struct Script<'a>(pub &'a str);

impl<'a> Script<'a> {
    /// The last value of this name, in any case.
    pub fn value(self, name: &str) -> Option<&'a str> {
        let mut entries = self.0.rsplit(['\r', '\n']).filter_map(entry);
        entries.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn flag(self, name: &str) -> bool {
        let is_word = |value: &str| ["yes", "on", "true"].iter().any(|word| word.eq_ignore_ascii_case(value));
        self.value(name).is_some_and(|value| is_word(value) || int(value) != 0)
    }

    /// Whether an alpha test may discard pixels. As in daBuild, this goes by the text, whatever the shader reads.
    pub fn cuts_holes(self) -> bool {
        self.0.split_once("atest=").is_some_and(|(_, value)| int(value) != 0)
    }
}

fn entry(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_matches(BLANKS);
    if line.starts_with(['#', '\'', ';', '/']) {
        return None;
    }
    let (name, rest) = line.split_at(line.find(['=', ' ', '\t'])?);
    let rest = rest.trim_start_matches(BLANKS);
    let value = rest.strip_prefix('=').unwrap_or(rest).trim_start_matches(BLANKS);
    let quoted = |quote| value.strip_prefix(quote).map(|inner| inner.split(quote).next().unwrap_or(inner));
    Some((name, quoted('"').or_else(|| quoted('\'')).unwrap_or(value)))
}

/// As `strtol` with base 0.
pub fn int(text: &str) -> i32 {
    let text = text.trim_start();
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match crate::text::strip_prefix_folded(digits, "0x") {
        Some(hex) => (hex, 16),
        None => (digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let append = |sum: i64, digit: u32| sum.saturating_mul(radix.into()).saturating_add(digit.into());
    let magnitude = digits.chars().map_while(|digit| digit.to_digit(radix)).fold(0, append);
    (if text.starts_with('-') { -magnitude } else { magnitude }) as i32
}

pub fn real(text: &str) -> f32 {
    leading_real(text).map_or(0.0, |(real, _)| real)
}

/// Four numbers with commas between them, optionally after `(`.
pub fn colour(text: &str) -> Option<[f32; 4]> {
    let (mut colour, mut rest) = ([0.0; 4], text.strip_prefix('(').unwrap_or(text));
    for (position, component) in colour.iter_mut().enumerate() {
        if position > 0 {
            rest = rest.trim_start().strip_prefix(',')?;
        }
        (*component, rest) = leading_real(rest)?;
    }
    Some(colour)
}

/// The longest prefix that is a number, and what follows it.
fn leading_real(text: &str) -> Option<(f32, &str)> {
    const LONGEST_NUMBER: usize = 64;
    let text = text.trim_start();
    (1..=text.len().min(LONGEST_NUMBER)).rev().find_map(|length| {
        let (number, rest) = text.split_at_checked(length)?;
        Some((number.parse().ok()?, rest))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_leniently() {
        let script = Script("a=1\r\n  A = \"two words\" \n;a=3\nb 4\n// c=5\nflag=On\nnumber=0x0");
        assert_eq!(["a", "b", "c"].map(|name| script.value(name)), [Some("two words"), Some("4"), None]);
        assert_eq!(["flag", "b", "number", "c"].map(|name| script.flag(name)), [true, true, false, false]);
    }

    #[test]
    fn numbers_are_read_as_in_c() {
        assert_eq!(["12px", "-0x1F", "017", "09", "1.9", "yes"].map(int), [12, -31, 15, 0, 1, 0]);
        assert_eq!(["0.5f", "-1e2x", ".25", "1e", "x"].map(real), [0.5, -100.0, 0.25, 1.0, 0.0]);
        assert_eq!(colour("(1, 2 ,3,.5)"), Some([1.0, 2.0, 3.0, 0.5]));
        assert_eq!(colour("1,2,3"), None);
    }
}
