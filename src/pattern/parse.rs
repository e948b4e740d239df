//! Parses a pattern into a tree.

use super::Case;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const MAX_LENGTH: usize = 64 << 10;
const MAX_NESTING: usize = 32;
const MAX_COUNT: usize = 1000;

/// A set of bytes. Case is folded into it when the pattern is parsed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ByteSet([u64; 4]);

impl ByteSet {
    fn of(members: impl Fn(u8) -> bool) -> Self {
        (0..=u8::MAX).filter(|&byte| members(byte)).fold(Self::default(), Self::with)
    }

    fn with(mut self, byte: u8) -> Self {
        self.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        self
    }

    pub fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn inverted(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    /// Both cases of the ASCII letters lie in the second word, 32 bits apart.
    fn folded(mut self) -> Self {
        const UPPER: u64 = ((1 << 26) - 1) << 1;
        self.0[1] |= (self.0[1] & UPPER) << 32 | (self.0[1] >> 32) & UPPER;
        self
    }

    /// Its one member in lower case, if it has no other but that letter's capital.
    pub fn only_letter(&self) -> Option<u8> {
        let word = self.0.iter().position(|&word| word != 0)?;
        let first = word as u8 * 64 + self.0[word].trailing_zeros() as u8;
        (self.folded() == Self::default().with(first).folded()).then_some(first.to_ascii_lowercase())
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Sequences, of which the first that works is taken.
pub type Alternatives = Vec<Vec<Node>>;

#[derive(Debug)]
pub enum Node {
    Byte(ByteSet),
    Start,
    End,
    WordBoundary,
    NotWordBoundary,
    Backreference(usize),
    Group(usize, Alternatives),
    Repeat(Box<Repeat>),
}

#[derive(Debug)]
pub struct Repeat {
    pub item: Node,
    pub least: usize,
    pub most: Option<usize>,
    pub greedy: bool,
    /// If known, the rest of the pattern can only match from one of these bytes.
    pub next_bytes: Option<ByteSet>,
}

#[derive(Debug)]
pub struct Syntax {
    pub alternatives: Alternatives,
    pub group_count: usize,
    pub case: Case,
}

pub fn parse(pattern: &[u8], case: Case) -> Result<Syntax> {
    ensure!(pattern.len() <= MAX_LENGTH, "it is longer than the limit of {MAX_LENGTH} bytes");
    let mut parser = Parser { rest: pattern, case, group_count: 0 };
    let alternatives = parser.alternatives(0)?;
    ensure!(parser.rest.is_empty(), "a `)` closes no group");
    Ok(Syntax { alternatives, group_count: parser.group_count, case })
}

/// What an escape or a member of a class stands for.
enum Member {
    Single(u8),
    Class(ByteSet),
}

impl Member {
    fn set(&self) -> ByteSet {
        match *self {
            Self::Single(byte) => ByteSet::default().with(byte),
            Self::Class(set) => set,
        }
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    case: Case,
    group_count: usize,
}

impl Parser<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.next().is_some()
    }

    /// The value of up to `most` digits, if there is at least one.
    fn number(&mut self, radix: u32, most: usize) -> Option<usize> {
        let digits = self.rest.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        let (count, value) = digits.fold((0, 0usize), |(count, value), digit| {
            (count + 1, value.saturating_mul(radix as usize).saturating_add(digit as usize))
        });
        self.rest = &self.rest[count..];
        (count > 0).then_some(value)
    }

    fn cased(&self, set: ByteSet) -> ByteSet {
        if self.case == Case::Ignore { set.folded() } else { set }
    }

    fn alternatives(&mut self, depth: usize) -> Result<Alternatives> {
        ensure!(depth <= MAX_NESTING, "groups are nested deeper than the limit of {MAX_NESTING}");
        let mut alternatives = Vec::new();
        let mut sequence = Vec::new();
        while !matches!(self.rest.first(), None | Some(b')')) {
            if self.eat(b'|') {
                alternatives.push(std::mem::take(&mut sequence));
            } else {
                let item = self.item(depth)?;
                sequence.push(self.repeated(item)?);
            }
        }
        alternatives.push(sequence);
        Ok(alternatives)
    }

    fn item(&mut self, depth: usize) -> Result<Node> {
        Ok(match self.next().unwrap_or_default() {
            b'^' => Node::Start,
            b'$' => Node::End,
            b'.' => Node::Byte(ByteSet::default().with(b'\n').inverted()),
            b'[' => Node::Byte(self.class()?),
            b'(' => self.group(depth)?,
            b'\\' => self.escaped_item()?,
            repeat @ (b'*' | b'+' | b'?') => {
                return Err(Diagnostic::error(format!("`{}` has nothing to repeat", char::from(repeat)))
                    .with_help("patterns are regular expressions: write `^(.*)\\.tif$`, not `*.tif`"));
            }
            byte => Node::Byte(self.cased(Member::Single(byte).set())),
        })
    }

    fn group(&mut self, depth: usize) -> Result<Node> {
        if self.eat(b'?') {
            return Err(Diagnostic::error("`(?` groups are not supported")
                .with_help("use a plain group; for a negative lookahead, use `exclude:t`. Case is always ignored"));
        }
        self.group_count += 1;
        let group = Node::Group(self.group_count, self.alternatives(depth + 1)?);
        ensure!(self.eat(b')'), "a `(` is never closed");
        Ok(group)
    }

    fn escaped_item(&mut self) -> Result<Node> {
        let node = match self.rest.first() {
            Some(b'b') => Node::WordBoundary,
            Some(b'B') => Node::NotWordBoundary,
            Some(&digit @ b'1'..=b'9') => {
                let group = usize::from(digit - b'0');
                ensure!(group <= self.group_count, "`\\{group}` comes before group {group}");
                Node::Backreference(group)
            }
            _ => return self.escape().map(|member| Node::Byte(self.cased(member.set()))),
        };
        self.next();
        Ok(node)
    }

    fn escape(&mut self) -> Result<Member> {
        let Some(letter) = self.next() else { bail!("it ends with a lone `\\`") };
        let class = |members: fn(u8) -> bool| {
            let set = ByteSet::of(members);
            Member::Class(if letter.is_ascii_uppercase() { set.inverted() } else { set })
        };
        Ok(match letter {
            b'd' | b'D' => class(|byte| byte.is_ascii_digit()),
            b's' | b'S' => class(|byte| byte.is_ascii_whitespace() || byte == 0x0B),
            b'w' | b'W' => class(is_word_byte),
            b'b' => Member::Single(0x08),
            b'f' => Member::Single(0x0C),
            b'n' => Member::Single(b'\n'),
            b'r' => Member::Single(b'\r'),
            b't' => Member::Single(b'\t'),
            b'v' => Member::Single(0x0B),
            b'0' => Member::Single(self.number(8, 2).unwrap_or(0) as u8),
            b'c' => match self.next() {
                Some(control) if control.is_ascii_alphabetic() => Member::Single(control & 0x1F),
                _ => bail!("`\\c` needs a letter after it"),
            },
            b'x' | b'u' => match self.number(16, if letter == b'x' { 2 } else { 4 }) {
                // No byte equals a larger code.
                Some(code) => u8::try_from(code).map_or(Member::Class(ByteSet::default()), Member::Single),
                None => bail!("`\\{}` needs hexadecimal digits after it", char::from(letter)),
            },
            other => Member::Single(other),
        })
    }

    fn member(&mut self) -> Result<Member> {
        match self.next() {
            Some(b'\\') => self.escape(),
            Some(byte) => Ok(Member::Single(byte)),
            None => bail!("a `[` is never closed"),
        }
    }

    fn class(&mut self) -> Result<ByteSet> {
        let negated = self.eat(b'^');
        let mut set = ByteSet::default();
        while !self.eat(b']') {
            let member = self.member()?;
            set = set.union(member.set());
            if let (Member::Single(first), [b'-', next, ..]) = (member, self.rest)
                && *next != b']'
            {
                self.next();
                set = set.union(match self.member()? {
                    Member::Single(last) if last < first => bail!("a range in `[ ]` runs backwards"),
                    Member::Single(last) => ByteSet::of(|byte| (first..=last).contains(&byte)),
                    Member::Class(class) => class.with(b'-'),
                });
            }
        }
        Ok(if negated { self.cased(set).inverted() } else { self.cased(set) })
    }

    fn repeated(&mut self, item: Node) -> Result<Node> {
        let (least, most) = match self.rest.first() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            Some(b'{') => self.counts()?,
            _ => return Ok(item),
        };
        self.next();
        let greedy = !self.eat(b'?');
        ensure!(!matches!(self.rest.first(), Some(b'*' | b'+' | b'?')), "one repeat follows another");
        Ok(Node::Repeat(Box::new(Repeat { item, least, most, greedy, next_bytes: None })))
    }

    /// Reads `{n}`, `{n,}` or `{n,m}`, up to its `}`.
    fn counts(&mut self) -> Result<(usize, Option<usize>)> {
        self.next();
        let least = self.number(10, usize::MAX);
        let most = if self.eat(b',') { self.number(10, usize::MAX) } else { least };
        match least {
            Some(least) if self.rest.first() == Some(&b'}') && most.is_none_or(|most| least <= most) => {
                ensure!(most.unwrap_or(least) <= MAX_COUNT, "a count is above the limit of {MAX_COUNT}");
                Ok((least, most))
            }
            _ => Err(Diagnostic::error("`{` does not start a valid count").with_help("write `\\{` for the character")),
        }
    }
}
