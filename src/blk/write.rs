//! Writes BLK text in the engine's own style.

use super::tree::{Block, NO_NAME, Param};
use super::value::Value;

/// How reals are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reals {
    /// As the engine does, which loses precision.
    SixDigits,
    /// With as many digits as it takes to read the same number back.
    Exact,
}

/// The text of a whole file, with CRLF line ends. Pass it through [`crate::text::to_bytes`] to store it.
pub fn text(root: &Block, reals: Reals) -> String {
    let mut out = String::new();
    write_contents(&mut out, root, 0, reals);
    out
}

/// `name:type=value` on one line, for people.
pub fn param(param: &Param) -> String {
    format!("{}:{}={}", name(&param.name), param.value.kind().spelling(), value(&param.value))
}

/// A value on one line, for people.
pub fn value(value: &Value) -> String {
    match value {
        Value::Str(string) => quoted_on_one_line(string),
        other => literal(other, Reals::Exact),
    }
}

/// A name, quoted if it has to be.
pub fn name(name: &str) -> String {
    let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.~".contains(&byte);
    match name {
        NO_NAME => "\"@null\"".to_owned(),
        _ if !name.is_empty() && name.bytes().all(is_bare) => name.to_owned(),
        _ => quoted_on_one_line(name),
    }
}

/// C's `%g`: six significant digits, without trailing zeros.
pub fn six_digits(real: f32) -> String {
    if !real.is_finite() {
        return real.to_string().to_lowercase();
    }
    let real = if real.is_subnormal() { 0f32.copysign(real) } else { real };
    let trimmed = |digits: &str| match digits.contains('.') {
        true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => digits.to_owned(),
    };
    let scientific = format!("{real:.5e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    match exponent.parse::<i32>().unwrap_or(0) {
        exponent @ -4..6 => trimmed(&format!("{real:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

fn write_contents(out: &mut String, block: &Block, depth: usize, reals: Reals) {
    let is_comment = |name: &str| name.starts_with("@\x0C");
    let line = |out: &mut String, content: &str| out.extend([&"  ".repeat(depth), content, "\r\n"]);
    for param in block.params.iter().filter(|param| !is_comment(&param.name)) {
        let value = literal(&param.value, reals);
        match param.value {
            Value::Str(_) if param.name == "@include" => line(out, &format!("include {value}")),
            _ => line(out, &format!("{}:{}={value}", name(&param.name), param.value.kind().spelling())),
        }
    }
    if !block.params.is_empty() && !block.blocks.is_empty() {
        out.push_str("\r\n");
    }
    for (index, child) in block.blocks.iter().enumerate().filter(|(_, child)| !is_comment(&child.name)) {
        if child.is_empty() {
            line(out, &format!("{}{{}}", name(&child.name)));
            continue;
        }
        line(out, &format!("{}{{", name(&child.name)));
        write_contents(out, child, depth + 1, reals);
        line(out, "}");
        if index + 1 < block.blocks.len() {
            out.push_str("\r\n");
        }
    }
}

fn literal(value: &Value, reals: Reals) -> String {
    let real = |&real: &f32| match six_digits(real) {
        short if reals == Reals::SixDigits || real.is_nan() || short.parse() == Ok(real) => short,
        _ => format!("{real:?}"),
    };
    let real_list = |numbers: &[f32]| numbers.iter().map(real).collect::<Vec<_>>().join(", ");
    match value {
        Value::Str(string) => quoted(string, reals),
        Value::Bool(flag) => if *flag { "yes" } else { "no" }.to_owned(),
        Value::Int64(number) => number.to_string(),
        Value::Color(channels) => channels.map(|channel| channel.to_string()).join(", "),
        Value::Matrix(matrix) => format!("[[{}]]", matrix.chunks(3).map(real_list).collect::<Vec<_>>().join("] [")),
        _ => match value.ints() {
            Some(ints) => ints.iter().map(i32::to_string).collect::<Vec<_>>().join(", "),
            None => real_list(value.reals().unwrap_or_default()),
        },
    }
}

fn quote_for(string: &str) -> char {
    if string.contains('"') && !string.contains('\'') { '\'' } else { '"' }
}

fn quoted_on_one_line(string: &str) -> String {
    let quote = quote_for(string);
    let escaped = string.replace('~', "~~").replace('\t', "~t").replace('\r', "~r").replace('\n', "~n");
    format!("{quote}{}{quote}", escaped.replace(quote, &format!("~{quote}")))
}

/// The engine writes a CR raw, and so loses it on reading; exact output escapes it.
fn quoted(string: &str, reals: Reals) -> String {
    if !string.contains(['\r', '\n']) || (reals == Reals::Exact && string.contains('\r')) {
        return quoted_on_one_line(string);
    }
    let quote = quote_for(string);
    let fence = quote.to_string().repeat(3);
    let mut out = format!("{fence}\n");
    let mut characters = string.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '~' => out.push_str("~~"),
            '\t' => out.push_str("~t"),
            _ if character == quote && characters.peek() == Some(&quote) => out.extend(['~', quote]),
            _ => out.push(character),
        }
    }
    out + "\n" + &fence
}
