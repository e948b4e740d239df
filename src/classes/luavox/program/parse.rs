//! Text to a texture program.

use pest::Parser as _;
use pest::iterators::Pair;

use super::steps::{self, Arguments, Value};
use super::{Base, Program, Step};
use crate::classes::luavox::syntax;
use crate::diagnostic::{Diagnostic, Result, bail, ensure};

const MAX_LENGTH: usize = 8192;
/// Nested programs included. It keeps the compiled form far below the engine's 65,537 bytes.
const MAX_STEPS: usize = 64;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/luavox_program.pest"]
struct Grammar;

impl Program {
    pub fn parse(text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        ensure!(text.len() <= MAX_LENGTH, "the texture program is longer than the limit of {MAX_LENGTH} bytes");
        let too_many =
            || Diagnostic::error(format!("the texture program has more than the limit of {MAX_STEPS} steps"));
        // Each level of nesting takes a parenthesis.
        if text.matches('(').count() > MAX_STEPS {
            return Err(too_many());
        }
        let mut pairs = Grammar::parse(Rule::program, text).map_err(|error| {
            syntax::unexpected("texture program", text, &error).with_help(match text.starts_with('#') {
                true => "`#` starts a comment, and one slot cannot name another: name the texture",
                false => "write a texture and its steps, such as `\"core:stone.png\" |> resize(16, 16)`",
            })
        })?;
        if pairs.clone().flatten().filter(|pair| pair.as_rule() == Rule::step).count() > MAX_STEPS {
            return Err(too_many());
        }
        chain(next(&mut pairs)?, warnings)
    }
}

/// For a part that the grammar requires.
fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Result<Pair<'a, Rule>> {
    parts.next().ok_or_else(|| Diagnostic::error("the texture program ends too soon"))
}

fn chain(pair: Pair<'_, Rule>, warnings: &mut Vec<Diagnostic>) -> Result<Program> {
    let mut parts = pair.into_inner().filter(|part| part.as_rule() != Rule::pipe);
    let first = next(&mut parts)?;
    let mut program = match first.as_rule() {
        Rule::fill => Program { base: fill(first)?, steps: Vec::new() },
        Rule::step => {
            let mut arguments = arguments(first, warnings)?;
            let mut sheet = arguments.texture()?;
            sheet.steps.push(Step::Animate(steps::animation(&mut arguments)?));
            warnings.extend(arguments.unused());
            sheet
        }
        _ => Program::of_texture(text(&first)),
    };
    for part in parts {
        let mut arguments = arguments(part, warnings)?;
        program.steps.push(steps::step(&mut arguments)?);
        warnings.extend(arguments.unused());
    }
    Ok(program)
}

fn fill(pair: Pair<'_, Rule>) -> Result<Base> {
    let mut parts = pair.into_inner();
    let mut side = || steps::side(number(&next(&mut parts)?)?, 1);
    let size = (side()?, side()?);
    Ok(Base::Fill(size, steps::colour(&text(&next(&mut parts)?))?))
}

fn arguments<'a>(step: Pair<'a, Rule>, warnings: &mut Vec<Diagnostic>) -> Result<Arguments<'a>> {
    let mut parts = step.into_inner();
    let mut arguments = Arguments::of(next(&mut parts)?.as_str());
    for argument in parts.filter(|part| part.as_rule() == Rule::argument) {
        let mut parts = argument.into_inner().rev();
        let last = next(&mut parts)?;
        let value = match last.as_rule() {
            Rule::chain => Value::Program(chain(last, warnings)?),
            Rule::number => Value::Number(number(&last)?),
            _ => Value::Text(text(&last)),
        };
        arguments.push(parts.next().map(|name| name.as_str()), value);
    }
    Ok(arguments)
}

fn number(pair: &Pair<'_, Rule>) -> Result<i64> {
    match pair.as_str().parse::<i64>() {
        Ok(number) if (i32::MIN.into()..=u32::MAX.into()).contains(&number) => Ok(number),
        _ => bail!("{} does not fit 32 bits", pair.as_str()),
    }
}

/// A word as it stands, or a string without its quotes and escapes.
fn text(pair: &Pair<'_, Rule>) -> String {
    let written = pair.as_str();
    if pair.as_rule() != Rule::string {
        return written.to_owned();
    }
    let mut characters = written[1..written.len() - 1].chars();
    let unescaped = || match characters.next()? {
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(unescaped).collect()
}
