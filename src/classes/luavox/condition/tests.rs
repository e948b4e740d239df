use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn parsed(text: &str) -> Condition {
    Condition::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn operators_are_in_the_order_of_their_table() {
    assert!(OPERATORS.iter().enumerate().all(|(index, &(operator, ..))| operator as usize == index));
}

#[test]
fn values_follow_the_precedence_and_rounding_of_the_engine() {
    #[rustfmt::skip]
    let cases = [
        ("", 1), ("  ", 1), ("true", 1), ("false", 0), ("2147483647", i32::MAX), ("-7/2", -3), ("-7%2", -1),
        ("!a == 1", 0), ("!(a == 1)", 1), ("a+1", 6), ("a-1", 4), ("(a)", 5), ("a ", 5), ("+a", 5), ("- -a", 5),
        ("1 + 2 * 3", 7), ("(1 + 2) * 3", 9), ("10 - 3 - 2", 5), ("24 / 4 / 2", 3), ("1 < 1 + 1", 1), ("2 == 2 < 3", 0),
        ("3 > 2 > 1", 0), ("2 & 2 == 2", 1), ("1 | 0 & 0", 1), ("2 & 4", 1), ("2 | 4", 1), ("a >= 5 & a <= 5", 1),
        ("a != 5", 0), ("facing:north + _x + :y9 + trueish", 0),
    ];
    for (text, value) in cases {
        assert_eq!(parsed(text).value(&|name| if name == "a" { 5 } else { 0 }), Ok(value), "{text}");
    }
}

#[test]
fn what_is_not_in_the_language_or_past_a_limit_is_refused() {
    for text in ["1.5", "\"a\"", "a && b", "a || b", "a = 1", "2147483648", "(a", "a)", "()", "a b", "a +", "1a", "я"]
    {
        assert!(Condition::parse(text).is_err(), "{text}");
    }
    for text in ["(".repeat(33), "(".repeat(100_000), "!".repeat(513) + "a", "a|".repeat(513) + "a"] {
        assert!(Condition::parse(&text).unwrap_err().message.contains("limit"));
    }
    let longest = parsed(&("a+".repeat(512) + "a"));
    assert_eq!((longest.for_engine(), longest.is_contradiction()), (None, false));
}

#[test]
fn no_test_guards_a_division() {
    let error = parsed("meta != 3 & 6 / (meta - 3)").holding_values().unwrap_err();
    assert_eq!(error.message, "with meta = 3: the condition divides by zero");
    assert!(parsed("(-2147483647 - 1) % -1").holding_values().is_err());
}

#[test]
fn rewriting_keeps_the_names_of_states() {
    let cases = [
        ("(a) ", Some("a")),
        ("(a | b) & c == 1", Some("a & c == 1 | b & c == 1")),
        ("!(a < 2 | b % 2)", Some("a >= 2 & b % 2 == 0")),
        ("1 + a - 4 > 2 * (1 - 3)", Some("a > -1")),
        ("(a + b) % 2", None),
    ];
    for (text, rewritten) in cases {
        assert_eq!(parsed(text).for_engine().as_deref(), rewritten, "{text}");
    }
}

#[test]
fn only_a_proof_makes_a_contradiction() {
    for text in ["a == 1 & a == 2", "a & !a", "a > 3 & a < 4", "meta > 255 & a"] {
        assert!(parsed(text).is_contradiction(), "{text}");
    }
    for text in ["a == 1000", "a > 3 & a < 5", "a * a == 49", "a < b & b < c", "a:b"] {
        assert!(!parsed(text).is_contradiction(), "{text}");
    }
}

fn any_text() -> impl Strategy<Value = String> {
    let atom = prop::sample::select(vec!["meta", "a", "0", "1", "2", "7"]).prop_map(String::from);
    atom.prop_recursive(4, 16, 2, |inner| {
        (prop::sample::select(vec!["", "", "!", "-"]), inner.clone(), prop::sample::select(&OPERATORS[..]), inner)
            .prop_map(|(prefix, left, (_, sign, _), right)| format!("{prefix}({left} {sign} {right})"))
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_rewritten_condition_holds_when_the_original_does(text in any_text()) {
        let original = parsed(&text);
        let Ok(holding) = original.holding_values() else { return Ok(()) };
        prop_assert_eq!(parsed(&Condition::listing(&holding)).holding_values(), Ok(holding));
        let Some(rewritten) = original.for_engine() else { return Ok(()) };
        prop_assert!(!rewritten.contains(['(', '+']) && !rewritten.contains("- "), "{}", rewritten);
        let rewritten = parsed(&rewritten);
        for (meta, a) in (0..4).flat_map(|meta| (-3..9).map(move |a| (meta, a))) {
            let holds = |condition: &Condition| {
                condition.value(&|name| if name == META { meta } else { a }).map(|value| value != 0)
            };
            prop_assert_eq!(holds(&rewritten), holds(&original));
        }
    }
}
