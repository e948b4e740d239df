//! The conditions of a nodestate: integer expressions over a node's states.

mod parse;
mod rewrite;
mod satisfy;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use indexmap::IndexSet;

use crate::diagnostic::{Diagnostic, Result};

/// The one state that the engine supplies. It reads every other name as 0.
pub const META: &str = "meta";
pub const META_VALUES: RangeInclusive<i32> = 0..=255;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Number(i32),
    Name(String),
    Not(Box<Self>),
    Negated(Box<Self>),
    Binary(Operator, Box<Self>, Box<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Each operator with its sign and its level. A higher level binds more tightly.
const OPERATORS: [(Operator, &str, u8); 13] = [
    (Operator::Or, "|", 1),
    (Operator::And, "&", 2),
    (Operator::Equal, "==", 3),
    (Operator::Unequal, "!=", 3),
    (Operator::Less, "<", 4),
    (Operator::AtMost, "<=", 4),
    (Operator::Greater, ">", 4),
    (Operator::AtLeast, ">=", 4),
    (Operator::Add, "+", 5),
    (Operator::Subtract, "-", 5),
    (Operator::Multiply, "*", 6),
    (Operator::Divide, "/", 6),
    (Operator::Remainder, "%", 6),
];
const PREFIX_LEVEL: u8 = 7;

impl Operator {
    fn sign(self) -> &'static str {
        OPERATORS[self as usize].1
    }

    fn level(self) -> u8 {
        OPERATORS[self as usize].2
    }

    /// `None` unless it is a comparison.
    fn opposite(self) -> Option<Self> {
        Some(match self {
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::Less => Self::AtLeast,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
            Self::AtMost => Self::Greater,
            _ => return None,
        })
    }

    fn apply(self, left: i32, right: i32) -> Result<i32> {
        let undefined = || {
            Diagnostic::error(if right == 0 { "the condition divides by zero" } else { "a quotient overflows" })
                .with_help("change the divisor; the engine evaluates both sides of `&` and `|`, so a test is no guard")
        };
        Ok(match self {
            Self::Or => (left != 0 || right != 0).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::Equal => (left == right).into(),
            Self::Unequal => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Greater => (left > right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right).ok_or_else(undefined)?,
            Self::Remainder => left.checked_rem(right).ok_or_else(undefined)?,
        })
    }
}

impl Condition {
    fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub fn value(&self, value_of: &dyn Fn(&str) -> i32) -> Result<i32> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Name(name) => Ok(value_of(name)),
            Self::Not(operand) => Ok((operand.value(value_of)? == 0).into()),
            Self::Negated(operand) => Ok(operand.value(value_of)?.wrapping_neg()),
            Self::Binary(operator, left, right) => operator.apply(left.value(value_of)?, right.value(value_of)?),
        }
    }

    /// The values of `meta` for which it holds in the engine.
    pub fn holding_values(&self) -> Result<Vec<i32>> {
        let mut holding = Vec::new();
        for meta in META_VALUES {
            let value = self.value(&|name| if name == META { meta } else { 0 });
            if value.map_err(|error| error.about(format_args!("with {META} = {meta}")))? != 0 {
                holding.push(meta);
            }
        }
        Ok(holding)
    }

    /// Itself and all within it, in the order of the text.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            match part {
                Self::Number(_) | Self::Name(_) => {}
                Self::Not(operand) | Self::Negated(operand) => pending.push(operand),
                Self::Binary(_, left, right) => pending.extend([&**right, left]),
            }
            Some(part)
        })
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// The names other than `meta`.
    pub fn unsupplied_names(&self) -> IndexSet<&str> {
        self.parts().filter_map(Self::name).filter(|&name| name != META).collect()
    }
}

/// The first and last of each run of consecutive values.
pub fn runs(values: &[i32]) -> impl Iterator<Item = (i32, i32)> {
    values.chunk_by(|value, next| value + 1 == *next).map(|run| (run[0], run[run.len() - 1]))
}
