//! Reads a value's text as its type, with the engine's own leniencies.

use super::value::{Kind, Value};

/// `None` if the text is not a valid literal of this type.
pub fn parse(kind: Kind, text: &str) -> Option<Value> {
    if kind == Kind::Str {
        return Some(text.into());
    }
    let bytes = crate::text::to_bytes(text);
    let mut rest = Cursor(&bytes);
    let value = match kind {
        Kind::Int => Value::Int(rest.int()?),
        Kind::Int64 => Value::Int64(rest.int64()?),
        Kind::Real => Value::Real(rest.real()?),
        Kind::Point2 => Value::Point2(rest.list(Cursor::real)?),
        Kind::Point3 => Value::Point3(rest.list(Cursor::real)?),
        Kind::Point4 => Value::Point4(rest.list(Cursor::real)?),
        Kind::IntPoint2 => Value::IntPoint2(rest.list(Cursor::int)?),
        Kind::IntPoint3 => Value::IntPoint3(rest.list(Cursor::int)?),
        Kind::IntPoint4 => Value::IntPoint4(rest.list(Cursor::int)?),
        Kind::Color => Value::Color(rest.color()?),
        Kind::Matrix => Value::Matrix(Box::new(rest.matrix()?)),
        Kind::Bool | Kind::Str => Value::Bool(boolean(text)?),
    };
    let is_single_number = matches!(kind, Kind::Int | Kind::Int64 | Kind::Real);
    (!is_single_number || rest.0.is_empty()).then_some(value)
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

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn eat(&mut self, byte: u8) -> Option<()> {
        self.0 = self.0.strip_prefix(&[byte])?;
        Some(())
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(self.0.iter().take_while(|byte| wanted(byte)).count());
        self.0 = rest;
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
        self.int64().map(|number| number as i32)
    }

    /// Overflow wraps, and the first decimal digit is whatever byte stands there, as in the engine.
    fn int64(&mut self) -> Option<i64> {
        let negative = self.eat(b'-').is_some();
        if !negative {
            self.eat(b'+');
            if let Some(digits) = self.0.strip_prefix(b"0x") {
                self.0 = digits;
                let digits = self.take_while(u8::is_ascii_hexdigit).iter();
                return digits
                    .map(|&digit| char::from(digit).to_digit(16))
                    .try_fold(0, |sum: i64, digit| Some(sum << 4 | i64::from(digit?)));
            }
        }
        let first = i64::from(self.0.split_off_first().map_or(0, |&byte| byte as i8)) - i64::from(b'0');
        let digits = self.take_while(u8::is_ascii_digit).iter();
        let number = digits.fold(first, |sum, digit| sum.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')));
        Some(if negative { number.wrapping_neg() } else { number })
    }

    fn real(&mut self) -> Option<f32> {
        self.eat(b'+');
        let start = self.0;
        let sign = if self.eat(b'-').is_some() { -1.0 } else { 1.0 };
        if let Some(special) = self.non_finite() {
            return Some(special.copysign(sign));
        }
        let whole = self.take_while(u8::is_ascii_digit);
        let fraction = self.eat(b'.').map_or(&[][..], |()| self.take_while(u8::is_ascii_digit));
        let mut exponent = Cursor(self.0);
        if exponent.eat(b'e').or_else(|| exponent.eat(b'E')).is_some() {
            exponent.eat(b'+').or_else(|| exponent.eat(b'-'));
            if !exponent.take_while(u8::is_ascii_digit).is_empty() {
                self.0 = exponent.0;
            }
        }
        let real: f32 = std::str::from_utf8(&start[..start.len() - self.0.len()]).ok()?.parse().ok()?;
        let underflows = real == 0.0 && whole.iter().chain(fraction).any(|&digit| digit != b'0');
        (real.is_finite() && !underflows).then_some(real)
    }

    fn non_finite(&mut self) -> Option<f32> {
        let (word, real) = [("infinity", f32::INFINITY), ("inf", f32::INFINITY), ("nan", f32::NAN)].into_iter().find(
            |(word, _)| self.0.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes())),
        )?;
        self.0 = &self.0[word.len()..];
        let mut payload = Cursor(self.0);
        if real.is_nan() && payload.eat(b'(').is_some() {
            payload.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if payload.eat(b')').is_some() {
                self.0 = payload.0;
            }
        }
        Some(real)
    }

    fn color(&mut self) -> Option<[u8; 4]> {
        let [red, green, blue] = self.list(Self::int)?.map(|channel| u8::try_from(channel).ok());
        let alpha = if self.comma().is_some() { self.int()? as u8 } else { u8::MAX };
        Some([red?, green?, blue?, alpha])
    }

    fn matrix(&mut self) -> Option<[f32; 12]> {
        let mut matrix = [0.0; 12];
        self.eat(b'[')?;
        for column in matrix.as_chunks_mut::<3>().0 {
            self.skip_spaces();
            self.eat(b'[')?;
            *column = Cursor(self.take_while(|&byte| byte != b']')).list(Cursor::real)?;
            self.eat(b']')?;
        }
        self.skip_spaces();
        self.eat(b']').map(|()| matrix)
    }
}
