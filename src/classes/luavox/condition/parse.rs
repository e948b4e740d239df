//! Text to a condition.

use std::iter::Peekable;

use pest::Parser as _;
use pest::iterators::Pairs;

use super::{Condition, OPERATORS};
use crate::classes::luavox::syntax;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

pub const MAX_LENGTH: usize = 4096;
const MAX_NESTING: usize = 32;
/// It bounds the depth of the tree, and so every recursion over it.
pub const MAX_OPERATORS: usize = 512;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/luavox_condition.pest"]
struct Grammar;

type Tokens<'a> = Peekable<Pairs<'a, Rule>>;

impl Condition {
    pub fn parse(text: &str) -> Result<Self> {
        ensure!(text.len() <= MAX_LENGTH, "the condition is longer than the limit of {MAX_LENGTH} bytes");
        let mut depth = 0;
        for byte in text.bytes() {
            depth = (depth + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
            ensure!(depth <= MAX_NESTING, "parentheses nest deeper than the limit of {MAX_NESTING}");
        }
        let mut pairs = Grammar::parse(Rule::condition, text).map_err(|error| {
            syntax::unexpected("condition", text, &error)
                .with_help("use whole numbers, names, parentheses and ! * / % + - < <= > >= == != & |")
        })?;
        let operators = pairs.clone().flatten().filter(|pair| matches!(pair.as_rule(), Rule::prefix | Rule::infix));
        ensure!(
            operators.count() <= MAX_OPERATORS,
            "the condition has more than the limit of {MAX_OPERATORS} operators"
        );
        match pairs.find(|pair| pair.as_rule() == Rule::expression) {
            Some(pair) => expression(&mut pair.into_inner().peekable(), 0),
            None => Ok(Self::Number(1)),
        }
    }
}

/// Takes every operator that binds more tightly than `outer_level`.
fn expression(tokens: &mut Tokens<'_>, outer_level: u8) -> Result<Condition> {
    let mut left = operand(tokens)?;
    while let Some(&(operator, _, level)) =
        tokens.peek().and_then(|token| OPERATORS.iter().find(|(_, sign, _)| *sign == token.as_str()))
        && level > outer_level
    {
        tokens.next();
        left = Condition::binary(operator, left, expression(tokens, level)?);
    }
    Ok(left)
}

fn operand(tokens: &mut Tokens<'_>) -> Result<Condition> {
    let prefixes: Vec<_> = std::iter::from_fn(|| tokens.next_if(|token| token.as_rule() == Rule::prefix)).collect();
    let Some(token) = tokens.next() else { bail!("the condition ends too soon") };
    let atom = match (token.as_rule(), token.as_str()) {
        (Rule::name, "true") => Condition::Number(1),
        (Rule::name, "false") => Condition::Number(0),
        (Rule::name, name) => Condition::Name(name.to_owned()),
        (Rule::number, digits) => Condition::Number(
            digits.parse().map_err(|_| Diagnostic::error(format!("{digits} is larger than {}", i32::MAX)))?,
        ),
        _ => {
            tokens.next_if(|token| token.as_rule() == Rule::close);
            expression(&mut token.into_inner().peekable(), 0)?
        }
    };
    Ok(prefixes.iter().rev().fold(atom, |inner, prefix| match prefix.as_str() {
        "!" => Condition::Not(Box::new(inner)),
        "-" => Condition::Negated(Box::new(inner)),
        _ => inner,
    }))
}
