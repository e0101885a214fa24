use super::{filled, named, parse};
use crate::{Number, Shape};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn value(text: &str) -> String {
    match parse(text, |parser| parser.number("a number")) {
        Ok((Number::Int(n), _)) => n.to_string(),
        Ok((Number::Float(x), _)) => format!("{x:?}"),
        Err(error) => format!("{} at `{}`", error.code, error.span.as_ref().unwrap().text()),
    }
}

#[test]
fn operators_and_functions_are_those_of_c() {
    for (text, expected) in [
        ("1 + 2 * 3 - 4 / 3", "6"),
        ("-7 / 2 * 10 + -7 % 2", "-31"),
        ("7 / 2.0", "3.5"),
        ("1 << N + 1 | 1", "33"),
        ("N & 4 == 4", "0"),
        ("N > 3 ? N < 4 ? 1 : 2 : 3", "2"),
        ("!N + ~N", "-5"),
        ("~0u + ~ULONG_MAX", "4294967295"),
        ("~1UL", "18446744073709551614"),
        ("N == 4 || 1 / 0", "1"),
        ("(uchar)-1 + (int)2.9", "257"),
        ("pow(2, 10) + sqrt(N)", "1026.0"),
        ("clamp(N, 0, 3) + max(1, 2)", "5"),
        ("sum(a) * max(a[:-1]) + a[N - 1] + len(m)", "19"),
        ("9007199254740993 + 2", "9007199254740995"),
        ("(1 << 63) + ((1 << 63) - 1)", "18446744073709551615"),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn a_fault_is_marked_at_its_place() {
    for (text, expected) in [
        ("1 + 8 / (N - 4)", "arithmetic at `8 / (N - 4)`"),
        ("1 + ULONG_MAX * 2", "arithmetic at `ULONG_MAX * 2`"),
        ("LONG_MIN - 1", "arithmetic at `LONG_MIN - 1`"),
        ("1 << 64", "arithmetic at `1 << 64`"),
        ("2 * sqrt(-1)", "arithmetic at `sqrt(-1)`"),
        ("2 * M", "unknown-name at `M`"),
        ("1 + i", "unknown-name at `i`"),
        ("a[N] + 1", "out-of-bounds at `N`"),
        ("a + 1", "bad-value at `a`"),
        ("2.5 % 2", "bad-value at `2.5`"),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
    assert!(value(&"- ".repeat(100_000)).starts_with("limit-exceeded"));
}

#[test]
fn a_formula_has_a_value_for_each_element() {
    assert_eq!(filled(&named("int"), 4, "a[N - 1 - i] * i"), "{0, 2, 2, 0}");
    assert_eq!(filled(&named("int"), 4, "i > 0 ? a[i - 1] + 12 / i : -1"), "{-1, 12, 7, 6}");
    assert_eq!(filled(&named("float2"), 2, "fill({i, i / 2.0})"), "{{0, 0}, {1, 0.5}}");
    assert_eq!(filled(&named("float"), 2, "a[2:]"), "{2, 3}");
    assert!(filled(&named("uchar"), 600, "i").contains("where i is 256"));
}

#[test]
fn random_numbers_keep_to_their_range() {
    let all = filled(&named("char"), 32, "random(1, -1, 2)");
    let mut seen = Vec::from_iter(all.trim_matches(['{', '}']).split(", "));
    seen.sort_unstable();
    seen.dedup();
    assert_eq!(seen, ["-1", "0", "1"]);
    assert!(filled(&named("int"), 1, "random(1, 2, 2)").contains("greater than LOW"));
}

#[test]
fn rows_are_never_cut_anew() {
    assert_eq!(Shape(vec![None, Some(3)]).fit(&[6]), Some(vec![2, 3]));
    assert_eq!(Shape(vec![None]).fit(&[2, 3]), Some(vec![6]));
    assert_eq!(Shape::exactly(&[3, 2]).fit(&[2, 3]), None);
}

/// A bracketed expression, with its value as Rust works it out.
fn worked() -> impl Strategy<Value = (String, Option<i128>)> {
    let number =
        prop_oneof![0..9u64, any::<u64>()].prop_map(|n| (n.to_string(), Some(i128::from(n))));
    number.prop_recursive(4, 16, 2, |part| {
        (part.clone(), "[-+*/%&^<]", part).prop_map(|((left, a), sign, (right, b))| {
            let result = a.zip(b).and_then(|(a, b)| match &*sign {
                "-" => Some(a - b),
                "+" => Some(a + b),
                "*" => a.checked_mul(b),
                "/" => a.checked_div(b),
                "%" => a.checked_rem(b),
                "&" => Some(a & b),
                "^" => Some(a ^ b),
                _ => Some((a < b).into()),
            });
            (
                format!("({left} {sign} {right})"),
                result.filter(|n| (i64::MIN.into()..=u64::MAX.into()).contains(n)),
            )
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn integers_are_exact_or_refused((text, expected) in worked()) {
        match expected {
            Some(n) => prop_assert_eq!(value(&text), n.to_string()),
            None => prop_assert!(value(&text).starts_with("arithmetic")),
        }
    }
}
