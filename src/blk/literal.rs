//! Reads a value's text as its type, with the engine's own leniencies.

use super::value::{Kind, Value};

/// A way in which the engine accepts a value, and reads another than was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    /// Something else stands where an integer starts.
    NoDigit,
    OutOfRange,
    /// Text follows the last number.
    Surplus,
}

/// `None` if the text is not a valid literal of this type, or would be misread.
pub fn parse(kind: Kind, text: &str) -> Option<Value> {
    match parse_as_engine(kind, text)? {
        (value, None) => Some(value),
        (_, Some(_)) => None,
    }
}

/// `None` if the engine refuses the text.
pub fn parse_as_engine(kind: Kind, text: &str) -> Option<(Value, Option<Slip>)> {
    match kind {
        Kind::Str => return Some((text.into(), None)),
        Kind::Bool => return Some((Value::Bool(boolean(text)?), None)),
        _ => {}
    }
    let bytes = crate::text::to_bytes(text);
    let mut cursor = Cursor::new(&bytes);
    let value = match kind {
        Kind::Int => Value::Int(cursor.int()?),
        Kind::Int64 => Value::Int64(cursor.int64()?),
        Kind::Real => Value::Real(cursor.real()?),
        Kind::Point2 => Value::Point2(cursor.list(Cursor::real)?),
        Kind::Point3 => Value::Point3(cursor.list(Cursor::real)?),
        Kind::Point4 => Value::Point4(cursor.list(Cursor::real)?),
        Kind::IntPoint2 => Value::IntPoint2(cursor.list(Cursor::int)?),
        Kind::IntPoint3 => Value::IntPoint3(cursor.list(Cursor::int)?),
        Kind::IntPoint4 => Value::IntPoint4(cursor.list(Cursor::int)?),
        Kind::Color => Value::Color(cursor.color()?),
        Kind::Matrix => Value::Matrix(Box::new(cursor.matrix()?)),
        Kind::Bool | Kind::Str => return None,
    };
    let is_single_number = matches!(kind, Kind::Int | Kind::Int64 | Kind::Real);
    if is_single_number && !cursor.rest.is_empty() {
        return None;
    }
    Some((value, cursor.finish()))
}

/// A valid literal of this type, for messages.
pub fn example(kind: Kind) -> &'static str {
    match kind {
        Kind::Str => "\"text\"",
        Kind::Int | Kind::Int64 => "42",
        Kind::Real => "1.5",
        Kind::Point2 | Kind::IntPoint2 => "1, 2",
        Kind::Point3 | Kind::IntPoint3 => "1, 2, 3",
        Kind::Point4 | Kind::IntPoint4 => "1, 2, 3, 4",
        Kind::Bool => "yes",
        Kind::Color => "255, 128, 0, 255",
        Kind::Matrix => "[[1, 0, 0] [0, 1, 0] [0, 0, 1] [0, 0, 0]]",
    }
}

fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_any(["yes", "on", "true", "1"]) { Some(true) } else { is_any(["no", "off", "false", "0"]).then_some(false) }
}

struct Cursor<'a> {
    rest: &'a [u8],
    /// The first that was met.
    slip: Option<Slip>,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self { rest: text, slip: None }
    }

    fn note(&mut self, slip: Slip) {
        self.slip.get_or_insert(slip);
    }

    /// A comma after the last number loses nothing.
    fn finish(self) -> Option<Slip> {
        let has_surplus = self.rest.iter().any(|byte| !b" \t,\x1A".contains(byte));
        self.slip.or(has_surplus.then_some(Slip::Surplus))
    }

    fn eat(&mut self, byte: u8) -> Option<()> {
        self.rest = self.rest.strip_prefix(&[byte])?;
        Some(())
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    fn skip_spaces(&mut self) {
        self.take_while(|&byte| byte == b' ');
    }

    fn comma(&mut self) -> Option<()> {
        self.skip_spaces();
        self.eat(b',')?;
        self.skip_spaces();
        Some(())
    }

    fn list<T: Copy + Default, const N: usize>(&mut self, item: fn(&mut Self) -> Option<T>) -> Option<[T; N]> {
        let mut items = [T::default(); N];
        for (index, slot) in items.iter_mut().enumerate() {
            if index > 0 {
                self.comma()?;
            }
            *slot = item(self)?;
        }
        Some(items)
    }

    fn int(&mut self) -> Option<i32> {
        let is_hexadecimal = self.rest.starts_with(b"0x");
        let number = self.int64()?;
        if i32::try_from(number).is_err() && !(is_hexadecimal && u32::try_from(number).is_ok()) {
            self.note(Slip::OutOfRange);
        }
        Some(number as i32)
    }

    /// Overflow wraps, and the first decimal digit is whatever byte stands there, as in the engine.
    fn int64(&mut self) -> Option<i64> {
        let negative = self.eat(b'-').is_some();
        if !negative {
            self.eat(b'+');
            if let Some(digits) = self.rest.strip_prefix(b"0x") {
                self.rest = digits;
                return self.hexadecimal();
            }
        }
        let first = self.rest.split_off_first().map_or(0, |&byte| byte);
        if !first.is_ascii_digit() {
            self.note(Slip::NoDigit);
        }
        let sign = if negative { -1 } else { 1 };
        let mut number = sign * (i64::from(first as i8) - i64::from(b'0'));
        for digit in self.take_while(u8::is_ascii_digit) {
            let exact = i128::from(number) * 10 + i128::from(sign * i64::from(digit - b'0'));
            number = exact as i64;
            if exact != i128::from(number) {
                self.note(Slip::OutOfRange);
            }
        }
        Some(number)
    }

    fn hexadecimal(&mut self) -> Option<i64> {
        let digits = self.take_while(u8::is_ascii_hexdigit);
        if digits.is_empty() {
            self.note(Slip::NoDigit);
        } else if digits.iter().skip_while(|&&digit| digit == b'0').count() > 2 * size_of::<i64>() {
            self.note(Slip::OutOfRange);
        }
        digits.iter().try_fold(0, |sum: i64, &digit| Some(sum << 4 | i64::from(char::from(digit).to_digit(16)?)))
    }

    fn real(&mut self) -> Option<f32> {
        self.eat(b'+');
        let start = self.rest;
        let sign = if self.eat(b'-').is_some() { -1.0 } else { 1.0 };
        if let Some(special) = self.non_finite() {
            return Some(special.copysign(sign));
        }
        let whole = self.take_while(u8::is_ascii_digit);
        let fraction = self.eat(b'.').map_or(&[][..], |()| self.take_while(u8::is_ascii_digit));
        let mut exponent = Cursor::new(self.rest);
        if exponent.eat(b'e').or_else(|| exponent.eat(b'E')).is_some() {
            exponent.eat(b'+').or_else(|| exponent.eat(b'-'));
            if !exponent.take_while(u8::is_ascii_digit).is_empty() {
                self.rest = exponent.rest;
            }
        }
        let real: f32 = std::str::from_utf8(&start[..start.len() - self.rest.len()]).ok()?.parse().ok()?;
        let underflows = real == 0.0 && whole.iter().chain(fraction).any(|&digit| digit != b'0');
        (real.is_finite() && !underflows).then_some(real)
    }

    fn non_finite(&mut self) -> Option<f32> {
        let (word, real) = [("infinity", f32::INFINITY), ("inf", f32::INFINITY), ("nan", f32::NAN)].into_iter().find(
            |(word, _)| self.rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())),
        )?;
        self.rest = &self.rest[word.len()..];
        let mut payload = Cursor::new(self.rest);
        if real.is_nan() && payload.eat(b'(').is_some() {
            payload.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if payload.eat(b')').is_some() {
                self.rest = payload.rest;
            }
        }
        Some(real)
    }

    fn color(&mut self) -> Option<[u8; 4]> {
        let [red, green, blue] = self.list(Self::int)?.map(|channel| u8::try_from(channel).ok());
        let alpha = if self.comma().is_some() { self.int()? } else { u8::MAX.into() };
        if u8::try_from(alpha).is_err() {
            self.note(Slip::OutOfRange);
        }
        Some([red?, green?, blue?, alpha as u8])
    }

    fn matrix(&mut self) -> Option<[f32; 12]> {
        let mut matrix = [0.0; 12];
        self.eat(b'[')?;
        for column in matrix.as_chunks_mut::<3>().0 {
            self.skip_spaces();
            self.eat(b'[')?;
            let mut inside = Cursor::new(self.take_while(|&byte| byte != b']'));
            *column = inside.list(Cursor::real)?;
            self.slip = self.slip.or(inside.finish());
            self.eat(b']')?;
        }
        self.skip_spaces();
        self.eat(b']').map(|()| matrix)
    }
}
