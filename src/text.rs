//! A lossless mapping between arbitrary bytes and `str`.
//!
//! BLK files, `.dag` node names and file names declare no encoding, and Windows-1251 is common in them. Each byte
//! that is not part of valid UTF-8 is held as one character of a private-use range, so the rest of the program works
//! with `str` and still writes the original bytes back.

use std::borrow::Cow;
use std::cmp::Ordering;

use rustc_hash::FxHashMap;

/// Byte `b` is held as this code point plus `b`.
const ESCAPE_BASE: u32 = 0x10_FE00;
/// The first UTF-8 byte of every escape, which makes their absence quick to prove.
const ESCAPE_LEAD: u8 = 0xF4;

/// The byte that a character stands for, if that was not part of valid UTF-8.
pub fn escaped_byte(character: char) -> Option<u8> {
    u8::try_from(u32::from(character).checked_sub(ESCAPE_BASE)?).ok()
}

fn push_escaped(text: &mut String, bytes: &[u8]) {
    text.extend(bytes.iter().filter_map(|&byte| char::from_u32(ESCAPE_BASE + u32::from(byte))));
}

/// The text that stands for these bytes. [`to_bytes`] is its inverse.
pub fn from_bytes(bytes: &[u8]) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE_LEAD, bytes).is_none()
        && let Ok(text) = std::str::from_utf8(bytes)
    {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match escaped_byte(character) {
                Some(_) => push_escaped(&mut text, character.encode_utf8(&mut [0; 4]).as_bytes()),
                None => text.push(character),
            }
        }
        push_escaped(&mut text, chunk.invalid());
    }
    Cow::Owned(text)
}

/// The bytes that this text stands for. Use it for every name or string that goes into a file.
#[inline]
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if text.is_ascii() { Cow::Borrowed(text.as_bytes()) } else { unescaped(text) }
}

fn unescaped(text: &str) -> Cow<'_, [u8]> {
    if memchr::memchr(ESCAPE_LEAD, text.as_bytes()).is_none() {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

/// The text for people and JSON: bytes that are not UTF-8 become U+FFFD.
pub fn readable(text: &str) -> Cow<'_, str> {
    match to_bytes(text) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// Orders by bytes with ASCII letters lowered, and ties by the plain bytes: the order of the scan.
pub fn compare_folded(left: &str, right: &str) -> Ordering {
    let shared = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right && left.is_ascii()).count();
    let (left, right) = (&left[shared..], &right[shared..]);
    if let (Some(first), Some(second)) = (left.bytes().next(), right.bytes().next())
        && first.is_ascii()
        && second.is_ascii()
        && !first.eq_ignore_ascii_case(&second)
    {
        return first.to_ascii_lowercase().cmp(&second.to_ascii_lowercase());
    }
    let (left, right) = (to_bytes(left), to_bytes(right));
    left.iter().map(u8::to_ascii_lowercase).cmp(right.iter().map(u8::to_ascii_lowercase)).then_with(|| left.cmp(&right))
}

/// `text` without `suffix`, ignoring ASCII case.
pub fn strip_suffix_folded<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

/// `text` without `prefix`, ignoring ASCII case.
pub fn strip_prefix_folded<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowered = word.to_ascii_lowercase();
    let (length, allowed) = (word.chars().count(), (word.len() / 4).clamp(1, 3));
    candidates
        .into_iter()
        .filter(|candidate| candidate.chars().count().abs_diff(length) <= allowed)
        .map(|candidate| (strsim::damerau_levenshtein(&lowered, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// [`nearest`] for many words. Each search goes through all candidates, so after some it finds only the word itself.
pub struct Speller<'a> {
    candidates: Vec<&'a str>,
    /// By words in lower case.
    answers: FxHashMap<String, Option<&'a str>>,
    searches_left: usize,
}

impl<'a> Speller<'a> {
    pub fn new(candidates: Vec<&'a str>) -> Self {
        const MOST_COMPARISONS: usize = 50_000;
        const LEAST_SEARCHES: usize = 4;
        let answers =
            candidates.iter().rev().map(|&candidate| (candidate.to_ascii_lowercase(), Some(candidate))).collect();
        let searches_left = (MOST_COMPARISONS / candidates.len().max(1)).max(LEAST_SEARCHES);
        Self { candidates, answers, searches_left }
    }

    pub fn nearest(&mut self, word: &str) -> Option<&'a str> {
        *self.answers.entry(word.to_ascii_lowercase()).or_insert_with(|| {
            self.searches_left = self.searches_left.checked_sub(1)?;
            nearest(word, self.candidates.iter().copied())
        })
    }
}

/// A name in which `*` stands for any text and `?` for one letter. It ignores case.
#[derive(Clone, Debug)]
pub struct Wildcard {
    pub written: String,
    matcher: globset::GlobMatcher,
}

impl Wildcard {
    pub fn new(written: &str) -> Result<Self, String> {
        let glob = globset::GlobBuilder::new(written).case_insensitive(true).backslash_escape(false).build();
        Ok(Self { written: written.to_owned(), matcher: glob.map_err(|error| error.to_string())?.compile_matcher() })
    }

    pub fn matches(&self, name: &str) -> bool {
        name == self.written || self.matcher.is_match(name)
    }
}

/// The start of a long list, for a message.
pub fn shortened(text: &str) -> String {
    const MOST_SHOWN: usize = 80;
    text.char_indices().nth(MOST_SHOWN).map_or_else(|| text.to_owned(), |(end, _)| format!("{}...", &text[..end]))
}

/// `1 pack`, `2 packs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A size in the largest binary unit that keeps it above 1.
pub fn byte_size(bytes: u64) -> String {
    let unit = (bytes.max(1).ilog2() / 10).min(4);
    match ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize] {
        "B" => format!("{bytes} B"),
        name => format!("{:.1} {name}", bytes as f64 / (1u64 << (10 * unit)) as f64),
    }
}

/// A number of bytes, or of K, M, G or T, each 1024 times the one before.
pub fn parse_size(written: &str) -> Result<u64, String> {
    let lowered = written.trim().to_ascii_lowercase();
    let (number, unit) =
        lowered.split_at(lowered.find(|letter: char| letter.is_ascii_alphabetic()).unwrap_or(lowered.len()));
    let power =
        ["", "k", "m", "g", "t"].iter().position(|prefix| matches!(unit.strip_prefix(prefix), Some("" | "b" | "ib")));
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => Ok((number * 1024_f64.powi(power as i32)) as u64),
        _ => Err("write a size such as 500M or 1.5G".into()),
    }
}

/// The way from one size to another, such as `+1.5 KiB`.
pub fn signed_size(before: u64, now: u64) -> String {
    format!("{}{}", if now < before { '-' } else { '+' }, byte_size(now.abs_diff(before)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speller_stops_searching_but_keeps_its_answers() {
        let names: Vec<_> = (0..20_000).map(|number| format!("wall{number}")).collect();
        let mut speller = Speller::new(names.iter().map(String::as_str).collect());
        let answered = (0..1000).filter(|number| speller.nearest(&format!("wal{number}")).is_some()).count();
        assert_eq!(answered, 4);
        assert_eq!([speller.nearest("wal3"), speller.nearest("WALL999")], [Some("wall3"), Some("wall999")]);
    }

    #[test]
    fn every_kind_of_byte_survives_the_round_trip() {
        let samples: [&[u8]; 4] = [b"plain", "мир".as_bytes(), b"\xEC\xE8\xF0", "\u{10FE41}\u{10FFFD}".as_bytes()];
        for bytes in samples {
            assert_eq!(to_bytes(&from_bytes(bytes)).as_ref(), bytes);
        }
    }
}
