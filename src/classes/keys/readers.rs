//! The four kinds of key, and how each is read.

use super::{Declared, KeyType, Keys, Shape, Text};
use crate::blk::Block;
use crate::classes::Context;
use crate::code::Code;
use crate::diagnostic::{Diagnostic, Location, Result, causes};
use crate::text;

/// A parameter with no default. As in the engine, the first of its name counts, and one of the wrong type is absent.
#[derive(Clone, Copy)]
pub struct Optional<T, const REPEATS: bool = false> {
    pub name: &'static str,
    of_type: std::marker::PhantomData<T>,
}

/// A parameter of which there may be several.
pub type Repeated<T> = Optional<T, true>;

impl<T: KeyType> Repeated<T> {
    /// Every parameter of this name and type, in order, each with its place.
    pub fn all(self, block: &Block) -> impl Iterator<Item = (T::Read<'_>, Option<Location>)> {
        block.params_named(self.name).filter_map(|param| Some((T::read(&param.value)?, param.at.or(block.at))))
    }
}

impl<T: KeyType, const REPEATS: bool> Optional<T, REPEATS> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, of_type: std::marker::PhantomData }
    }

    pub fn get(self, block: &Block) -> Option<T::Read<'_>> {
        T::read(block.value(self.name)?)
    }

    /// From `assets{ build{ CLASS{} } }`. The asset depends on this one key, and not on the whole block.
    pub fn of_class<'a>(self, context: &Context<'a>, class: &str) -> Option<T::Read<'a>> {
        self.of_project(context, &["assets", "build", class])
    }

    /// Like [`Self::of_class`], from the block of `application.blk` at this path.
    pub fn of_project<'a>(self, context: &Context<'a>, blocks: &[&str]) -> Option<T::Read<'a>> {
        T::read(context.project_value(&[blocks, &[self.name]].concat())?)
    }

    /// A name that ends in `*`, without that.
    pub fn stem(self) -> &'static str {
        self.name.trim_end_matches('*')
    }

    /// For a name that ends in `*`: the parameter with this ending, and its place.
    pub fn with_ending(self, block: &Block, ending: impl std::fmt::Display) -> Option<(T::Read<'_>, Option<Location>)> {
        let param = block.param(&format!("{}{ending}", self.stem()))?;
        Some((T::read(&param.value)?, param.at.or(block.at)))
    }

    /// Like [`Self::with_ending`], where the last of a name counts.
    pub fn last_with_ending<'a>(self, block: &'a Block, ending: &str) -> Option<T::Read<'a>> {
        let name = format!("{}{ending}", self.stem());
        block.params.iter().rev().filter(|param| param.name == name).find_map(|param| T::read(&param.value))
    }

    /// Where it is written, or else where the block is.
    pub fn at(self, block: &Block) -> Option<Location> {
        block.location_of(self.name)
    }

    pub fn required(self, block: &Block) -> Result<T::Read<'_>> {
        let missing = || Diagnostic::error(format!("`{}:{}` is missing", self.name, T::KIND.spelling()));
        self.get(block).ok_or_else(|| missing().at(self.at(block)))
    }
}

impl<T: KeyType, const REPEATS: bool> Declared for Optional<T, REPEATS> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn shape(&self) -> Shape {
        Shape::Param { kind: T::KIND, default: None, words: Vec::new(), repeats: REPEATS }
    }
}

/// A parameter with a default.
#[derive(Clone, Copy)]
pub struct Defaulted<T> {
    pub key: Optional<T>,
    pub default: T,
}

impl<T: KeyType> Defaulted<T> {
    pub const fn new(name: &'static str, default: T) -> Self {
        Self { key: Optional::new(name), default }
    }

    pub fn get(self, block: &Block) -> T::Read<'_> {
        self.key.get(block).unwrap_or(self.default.as_read())
    }

    /// See [`Optional::at`].
    pub fn at(self, block: &Block) -> Option<Location> {
        self.key.at(block)
    }

    /// See [`Optional::of_project`].
    pub fn of_project<'a>(self, context: &Context<'a>, blocks: &[&str]) -> T::Read<'a> {
        self.key.of_project(context, blocks).unwrap_or(self.default.as_read())
    }

    /// From the first of these blocks that has it.
    pub fn first_in<const N: usize>(self, blocks: [&Block; N]) -> T::Read<'_> {
        blocks.into_iter().find_map(|block| self.key.get(block)).unwrap_or(self.default.as_read())
    }

    /// See [`Optional::of_class`].
    pub fn of_class<'a>(self, context: &Context<'a>, class: &str) -> T::Read<'a> {
        self.key.of_class(context, class).unwrap_or(self.default.as_read())
    }
}

impl<T: KeyType> Declared for Defaulted<T> {
    fn name(&self) -> &'static str {
        self.key.name
    }

    fn shape(&self) -> Shape {
        Shape::Param { kind: T::KIND, default: Some(self.default.to_value()), words: Vec::new(), repeats: false }
    }
}

/// A string that must be one of some words, each of which stands for a value. Letter case counts only if `IS_EXACT`.
#[derive(Clone, Copy)]
pub struct Word<T: 'static, const IS_EXACT: bool = false> {
    pub key: Optional<Text>,
    words: &'static [(&'static str, T)],
    default: Option<&'static str>,
}

/// For a key that daBuild misreads in another letter case.
pub type ExactWord<T> = Word<T, true>;

impl<T: Copy, const IS_EXACT: bool> Word<T, IS_EXACT> {
    pub const fn new(name: &'static str, words: &'static [(&'static str, T)], default: Option<&'static str>) -> Self {
        Self { key: Optional::new(name), words, default }
    }

    /// With no default, the key is required.
    pub fn get(self, block: &Block) -> Result<T> {
        self.meaning(self.written(block)).map_err(|error| error.at(self.key.at(block)))
    }

    /// The word as it is written, or else the default, or else nothing.
    pub fn written(self, block: &Block) -> &str {
        self.key.get(block).or(self.default).unwrap_or_default()
    }

    /// Like [`Self::get`], where an unknown word is no error.
    pub fn if_known(self, block: &Block) -> Option<T> {
        self.look_up(self.written(block))
    }

    pub fn words(self) -> impl Iterator<Item = &'static str> {
        self.words.iter().map(|(word, _)| *word)
    }

    pub fn look_up(self, written: &str) -> Option<T> {
        let is_meant = |word: &str| if IS_EXACT { word == written } else { word.eq_ignore_ascii_case(written) };
        self.words.iter().find(|(word, _)| is_meant(word)).map(|&(_, value)| value)
    }

    /// `None` if the key is not there.
    pub fn given(self, block: &Block) -> Result<Option<T>> {
        self.key.get(block).map(|_| self.get(block)).transpose()
    }

    pub fn meaning(self, written: &str) -> Result<T> {
        if written.is_empty() && self.look_up(written).is_none() {
            let error = Diagnostic::error(format!("`{}:t` is missing", self.key.name));
            return Err(error.with_help(choices(self.words())));
        }
        self.look_up(written).ok_or_else(|| unknown_word(self.key.name, written, self.words()))
    }

    /// For a key whose unknown words daBuild takes for `usual`, which it thus reads rightly in any case, or left empty.
    pub fn given_or_like(self, block: &Block, usual: &str) -> Result<Option<T>> {
        match self.key.get(block) {
            Some(word) if word.is_empty() || word.eq_ignore_ascii_case(usual) => Ok(self.look_up(usual)),
            _ => self.given(block),
        }
    }
}

fn choices<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = words.into_iter().map(|word| format!("\"{word}\"")).collect();
    format!("use one of {}", quoted.join(", "))
}

/// The error for a word that a key does not take.
pub fn unknown_word<'a>(key: &str, written: &str, words: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let words: Vec<_> = words.into_iter().collect();
    let help = causes::look_alike(written).unwrap_or_else(|| match text::nearest(written, words.iter().copied()) {
        Some(word) if word.eq_ignore_ascii_case(written) => format!("letter case counts here: write \"{word}\""),
        Some(word) => format!("did you mean \"{word}\"?"),
        None => choices(words),
    });
    Diagnostic::error(format!("unknown {key} \"{written}\"")).with_code(Code::UnknownWord).with_help(help)
}

impl<T: Sync, const IS_EXACT: bool> Declared for Word<T, IS_EXACT> {
    fn name(&self) -> &'static str {
        self.key.name
    }

    fn shape(&self) -> Shape {
        let words = self.words.iter().map(|(word, _)| *word).collect();
        Shape::Param { kind: Text::KIND, default: self.default.map(Text::to_value), words, repeats: false }
    }
}

/// A child block.
#[derive(Clone, Copy)]
pub struct Child {
    pub name: &'static str,
    keys: Option<&'static Keys>,
}

impl Child {
    /// `None` lets it hold anything.
    pub const fn new(name: &'static str, keys: Option<&'static Keys>) -> Self {
        Self { name, keys }
    }

    /// The first, or an empty block.
    pub fn get(self, block: &Block) -> &Block {
        block.child(self.name)
    }

    pub fn find(self, block: &Block) -> Option<&Block> {
        block.block(self.name)
    }

    pub fn all(self, block: &Block) -> impl Iterator<Item = &Block> {
        block.blocks_named(self.name)
    }
}

impl Declared for Child {
    fn name(&self) -> &'static str {
        self.name
    }

    fn shape(&self) -> Shape {
        Shape::Child(self.keys)
    }
}
