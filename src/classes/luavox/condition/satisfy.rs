//! Proves that a condition would hold for no states at all, even if the engine supplied them.

use indexmap::{IndexMap, IndexSet};

use super::{Condition, META, META_VALUES, Operator};

/// The most parts to evaluate in one proof.
const MAX_WORK: usize = 50_000;

/// For each name, one value from every range that the condition can tell apart.
type Samples<'a> = IndexMap<&'a str, IndexSet<i32>>;

impl Condition {
    /// `false` also where no proof is found.
    pub fn is_contradiction(&self) -> bool {
        let (simple, mut samples) = (self.simplified(), Samples::new());
        if simple.sample(true, &mut samples).is_none() {
            return false;
        }
        let count = samples.values().fold(1, |count: usize, values| count.saturating_mul(values.len()));
        let value_in = |mut case: usize, wanted: &str| {
            let mut choices = samples.iter().map(|(&name, values)| {
                let value = values[case % values.len()];
                case /= values.len();
                (name, value)
            });
            choices.find(|&(name, _)| name == wanted).map_or(0, |(_, value)| value)
        };
        count.saturating_mul(simple.parts().count()) <= MAX_WORK
            && (0..count).all(|case| simple.value(&|name| value_in(case, name)) == Ok(0))
    }

    /// `None` if a name other than `meta` is used as more than a truth value or in a comparison with a constant.
    fn sample<'a>(&'a self, is_truth_value: bool, samples: &mut Samples<'a>) -> Option<()> {
        let mut around = |name: &'a str, bound: i32| {
            samples.entry(name).or_default().extend([bound.saturating_sub(1), bound, bound.saturating_add(1)]);
        };
        match self {
            Self::Number(_) => {}
            Self::Name(name) if name == META => drop(samples.entry(META).or_insert_with(|| META_VALUES.collect())),
            Self::Name(name) => is_truth_value.then(|| around(name, 0))?,
            Self::Not(operand) => operand.sample(true, samples)?,
            Self::Negated(operand) => operand.sample(false, samples)?,
            Self::Binary(operator, left, right) => match (&**left, &**right) {
                (Self::Name(name), Self::Number(bound)) | (Self::Number(bound), Self::Name(name))
                    if name != META && operator.opposite().is_some() =>
                {
                    around(name, *bound);
                }
                _ => {
                    let is_logic = matches!(operator, Operator::And | Operator::Or);
                    left.sample(is_logic, samples)?;
                    right.sample(is_logic, samples)?;
                }
            },
        }
        Some(())
    }
}
