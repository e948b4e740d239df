//! Spells a condition for the engine, whose parser fails on parentheses and on binary `+` and `-`.

use super::parse::{MAX_LENGTH, MAX_OPERATORS};
use super::{Condition, META, META_VALUES, Operator, PREFIX_LEVEL, runs};

/// Alternatives, each a list of tests that must all hold.
type Alternatives = Vec<Vec<String>>;

/// A test usually has one operator, and another that joins it to the next.
const MAX_TESTS: usize = MAX_OPERATORS / 2;

impl Condition {
    /// A text that holds for the same values of every state, if one is found.
    pub fn for_engine(&self) -> Option<String> {
        let multiplied_out = || {
            let alternatives = self.simplified().alternatives(false)?;
            Some(alternatives.iter().map(|tests| tests.join(" & ")).collect::<Vec<_>>().join(" | "))
        };
        self.flat(0).or_else(multiplied_out).filter(|text| text.len() <= MAX_LENGTH)
    }

    /// A text that holds for exactly these values of `meta`.
    pub fn listing(values: &[i32]) -> String {
        let test = |(first, last)| match (first == *META_VALUES.start(), last == *META_VALUES.end()) {
            _ if first == last => format!("{META} == {first}"),
            (true, true) => "true".to_owned(),
            (true, false) => format!("{META} <= {last}"),
            (false, true) => format!("{META} >= {first}"),
            (false, false) => format!("{META} >= {first} & {META} <= {last}"),
        };
        if values.is_empty() { "false".to_owned() } else { runs(values).map(test).collect::<Vec<_>>().join(" | ") }
    }

    /// Its text, unless it adds, subtracts, or needs parentheses as an operand at this level.
    fn flat(&self, level: u8) -> Option<String> {
        match self {
            // The engine reads the digits before it applies the sign.
            Self::Number(number) => (*number != i32::MIN).then(|| number.to_string()),
            Self::Name(name) => Some(name.clone()),
            Self::Not(operand) => Some(format!("!{}", operand.flat(PREFIX_LEVEL)?)),
            Self::Negated(operand) => Some(format!("-{}", operand.flat(PREFIX_LEVEL)?)),
            Self::Binary(Operator::Add | Operator::Subtract, ..) => None,
            Self::Binary(operator, left, right) => flat_binary(*operator, left, right, level),
        }
    }

    /// With constants worked out, and moved across comparisons: `a + 1 == 3` becomes `a == 2`.
    pub(super) fn simplified(&self) -> Self {
        let is_constant = |part: &Self| matches!(part, Self::Number(_));
        let simple = match self {
            Self::Number(_) | Self::Name(_) => return self.clone(),
            Self::Not(operand) => Self::Not(Box::new(operand.simplified())),
            Self::Negated(operand) => Self::Negated(Box::new(operand.simplified())),
            Self::Binary(operator, left, right) => moving_constants(*operator, left.simplified(), right.simplified()),
        };
        let has_constant_operands = simple.parts().skip(1).all(is_constant);
        has_constant_operands.then(|| simple.value(&|_| 0).ok()).flatten().map_or(simple, Self::Number)
    }

    fn alternatives(&self, is_denied: bool) -> Option<Alternatives> {
        let level = Operator::Equal.level();
        let test = match self {
            Self::Not(operand) => return operand.alternatives(!is_denied),
            Self::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let (left, right) = (left.alternatives(is_denied)?, right.alternatives(is_denied)?);
                return joined(left, right, (*operator == Operator::Or) != is_denied);
            }
            _ if !is_denied => self.flat(level),
            Self::Binary(operator, left, right) if let Some(opposite) = operator.opposite() => {
                flat_binary(opposite, left, right, level)
            }
            _ => flat_binary(Operator::Equal, self, &Self::Number(0), level),
        };
        Some(vec![vec![test?]])
    }
}

fn flat_binary(operator: Operator, left: &Condition, right: &Condition, outer_level: u8) -> Option<String> {
    let level = Some(operator.level()).filter(|&level| level >= outer_level)?;
    Some(format!("{} {} {}", left.flat(level)?, operator.sign(), right.flat(level + 1)?))
}

fn moving_constants(operator: Operator, mut left: Condition, mut right: Condition) -> Condition {
    while operator.opposite().is_some()
        && let (Condition::Binary(inner, first, second), Condition::Number(bound)) = (&left, &right)
        && let Some((rest, Some(bound))) = match (inner, &**first, &**second) {
            (Operator::Add, rest, Condition::Number(term)) | (Operator::Add, Condition::Number(term), rest) => {
                Some((rest, bound.checked_sub(*term)))
            }
            (Operator::Subtract, rest, Condition::Number(term)) => Some((rest, bound.checked_add(*term))),
            _ => None,
        }
    {
        (left, right) = (rest.clone(), Condition::Number(bound));
    }
    Condition::binary(operator, left, right)
}

fn joined(mut left: Alternatives, right: Alternatives, is_either: bool) -> Option<Alternatives> {
    let [left_tests, right_tests] = [&left, &right].map(|side| side.iter().map(Vec::len).sum::<usize>());
    if is_either {
        left.extend(right);
        return (left_tests + right_tests <= MAX_TESTS).then_some(left);
    }
    let pairs = left.iter().flat_map(|first| right.iter().map(move |second| [&first[..], second].concat()));
    (left_tests * right.len() + right_tests * left.len() <= MAX_TESTS).then(|| pairs.collect())
}
