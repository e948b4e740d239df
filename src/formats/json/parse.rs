//! Strict JSON text to a located tree.

use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use super::{Json, Member, Object, Value};
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, causes};
use crate::text::byte_size;

const MAX_SIZE: usize = 16 << 20;
const MAX_DEPTH: usize = 128;
pub const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A key that is given twice keeps its first position and its last value, and adds a warning.
pub fn parse(bytes: &[u8], path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Json> {
    read(bytes, path, warnings).map_err(|error| error.or_code(Code::Syntax))
}

fn read(bytes: &[u8], path: &Path, warnings: &mut Vec<Diagnostic>) -> Result<Json> {
    let start = Location { line: 1, column: 1, ..Location::of_file(path) };
    let text = decode(bytes, start).map_err(|error| error.in_file(path))?;
    let mut cursor = Cursor { text, offset: 0, at: start };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT);
    let root = parsed.map_err(|error| explain(&error, text, start).at(cursor.advance(error.range().start)))?.value;
    let root = root.ok_or_else(|| Diagnostic::error("the file holds no JSON value").at(start))?;
    convert(root, 0, &mut cursor, warnings)
}

fn decode(bytes: &[u8], start: Location) -> Result<&str> {
    causes::refuse_lfs_pointer(bytes)?;
    if bytes.len() > MAX_SIZE {
        return Err(Diagnostic::error(format!("the file is larger than the limit of {}", byte_size(MAX_SIZE as u64))));
    }
    if matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] | [1..=0x7F, 0, ..]) {
        return Err(Diagnostic::error("the file is UTF-16, and JSON must be UTF-8").with_help("save it as UTF-8"));
    }
    let bytes = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
    std::str::from_utf8(bytes).map_err(|_| {
        let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let at = Cursor { text, offset: 0, at: start }.advance(text.len());
        Diagnostic::error("this text is not UTF-8").at(at).with_help("save the file as UTF-8")
    })
}

fn explain(error: &ParseError, text: &str, start: Location) -> Diagnostic {
    if let Some((line, conflict)) = causes::merge_conflict(text) {
        return conflict.at(Location { line, ..start });
    }
    let (before, rest) = text.split_at(text.floor_char_boundary(error.range().start));
    if let Some(fence) = causes::markdown_fence(rest) {
        return fence;
    }
    if let Some(cure) = causes::look_alike(&rest[..rest.ceil_char_boundary(1)]) {
        return Diagnostic::error("this character is not JSON").with_help(cure);
    }
    let is_digit = |letter: char| letter.is_ascii_digit();
    let has_decimal_comma =
        rest.starts_with(is_digit) && before.strip_suffix(',').is_some_and(|number| number.ends_with(is_digit));
    let is_capitalised = ["True", "False", "None", "NULL", "TRUE", "FALSE"].iter().any(|word| rest.starts_with(word));
    let (message, help) = match error.kind() {
        _ if has_decimal_comma => ("this number has a decimal comma", "write a decimal point, as in 2.5"),
        _ if rest.starts_with("NaN") || rest.trim_start_matches('-').starts_with("Infinity") => {
            ("JSON has no NaN and no Infinity", "write a number")
        }
        _ if is_capitalised => ("this word is not JSON", "write true, false or null, in lower case"),
        ParseErrorKind::CommentsNotAllowed => ("JSON has no comments", "remove the comment"),
        ParseErrorKind::TrailingCommasNotAllowed => ("JSON allows no comma after the last entry", "remove this comma"),
        ParseErrorKind::ExpectedComma => ("a comma is missing", "put one between the two entries"),
        ParseErrorKind::SingleQuotedStringsNotAllowed
        | ParseErrorKind::ExpectedStringObjectProperty
        | ParseErrorKind::UnexpectedWord => ("this text is not in double quotes", "write it as \"text\""),
        ParseErrorKind::NestingDepthExceeded => return too_deep(),
        _ if rest.starts_with('\\') => {
            ("JSON has no such escape", "write `/` between folders, or `\\\\` for a backslash")
        }
        other => return Diagnostic::error(format!("this is not JSON: {}", other.to_string().to_lowercase())),
    };
    Diagnostic::error(message).with_help(help)
}

fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("values nest deeper than the limit of {MAX_DEPTH}"))
}

/// Turns rising offsets into places, in one pass over the text.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    at: Location,
}

impl Cursor<'_> {
    fn advance(&mut self, offset: usize) -> Location {
        let offset = self.text.floor_char_boundary(offset).max(self.offset);
        for character in self.text[self.offset..offset].chars() {
            match character {
                '\n' => (self.at.line, self.at.column) = (self.at.line + 1, 1),
                _ => self.at.column += 1,
            }
        }
        self.offset = offset;
        self.at
    }
}

fn convert(
    node: ast::Value<'_>,
    depth: usize,
    cursor: &mut Cursor<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Json> {
    let at = cursor.advance(node.start());
    if depth > MAX_DEPTH {
        return Err(too_deep().at(at));
    }
    let value = match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => Value::Bool(flag.value),
        ast::Value::StringLit(text) => Value::String(text.value.into_owned()),
        ast::Value::NumberLit(number) => {
            let unfit = |_| Diagnostic::error("this number is malformed or too large").at(at);
            Value::Number(number.value.parse().map_err(unfit)?)
        }
        ast::Value::Array(array) => {
            let items = array.elements.into_iter().map(|item| convert(item, depth + 1, cursor, warnings));
            Value::Array(items.collect::<Result<_>>()?)
        }
        ast::Value::Object(object) => {
            let mut members = Object::with_capacity(object.properties.len());
            for property in object.properties {
                let (key_at, key) = (cursor.advance(property.name.start()), property.name.into_string());
                if let Some(earlier) = members.get(&key) {
                    let warning =
                        Diagnostic::warning(format!("the key `{key}` is given twice, and the last one counts"))
                            .with_code(Code::RepeatedKey);
                    warnings.push(warning.at(key_at).with_related("it is also given here", earlier.key_at));
                }
                members.insert(key, Member { key_at, value: convert(property.value, depth + 1, cursor, warnings)? });
            }
            Value::Object(members)
        }
    };
    Ok(Json { value, at })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Json> {
        parse(bytes, Path::new("a.json"), &mut Vec::new())
    }

    #[test]
    fn keys_and_values_know_their_places() {
        let mut warnings = Vec::new();
        let text = "\u{FEFF}{\"я\": 0,\r\n \"a\": [true, 2.0], \"я\": null}";
        let root = parse(text.as_bytes(), Path::new("a.json"), &mut warnings).unwrap();
        assert_eq!(root.to_plain().to_string(), r#"{"я":null,"a":[true,2.0]}"#);
        let second = &root.get("a").unwrap().array().unwrap()[1];
        assert_eq!((second.at.line, second.at.column, second.integer::<u8>().unwrap()), (2, 14, 2));
        assert_eq!(warnings.iter().map(|warning| warning.location.unwrap().column).collect::<Vec<_>>(), [20]);
    }

    #[test]
    fn faults_are_named_and_placed() {
        let (deep, deeper) = (format!("{}{}", "[".repeat(200), "]".repeat(200)), "{\"a\":[".repeat(100_000));
        let cases: [(&[u8], &str, u32); 9] = [
            (b"[1,\n// one\n2]", "no comments", 2),
            (b"[\n1,\n]", "no comma after the last", 2),
            (b"{'a': 1}", "double quotes", 1),
            (b"\xFF\xFE{\0}\0", "UTF-16", 0),
            (b"\n\"\xEC\xE8\"", "not UTF-8", 2),
            (b" ", "no JSON value", 1),
            (b"1e999", "too large", 1),
            (deep.as_bytes(), "limit of 128", 1),
            (deeper.as_bytes(), "limit of 128", 1),
        ];
        for (bytes, message, line) in cases {
            let error = read(bytes).unwrap_err();
            assert!(error.message.contains(message), "{error}");
            assert_eq!(error.location.unwrap().line, line, "{error}");
        }
    }
}
