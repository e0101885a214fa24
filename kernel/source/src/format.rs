//! The grammar of OpenCL's printf formats: `%[flags][width][.precision][vN][length]conversion`.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Conversion<'a> {
    pub range: Range<usize>,
    /// Flags, width and precision.
    pub style: &'a str,
    pub lanes: Option<usize>,
    pub length: &'a str,
    pub letter: Option<char>,
}

/// Every conversion that takes a value, so not `%%`.
pub fn conversions(format: &str) -> Vec<Conversion<'_>> {
    let (mut found, mut rest) = (Vec::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        let start = format.len() - rest.len() + before.len();
        rest = after;
        if let Some(after) = rest.strip_prefix('%') {
            rest = after;
            continue;
        }
        let style = take(&mut rest, |c| "-+ #.*".contains(c) || c.is_ascii_digit());
        let is_vector = !take(&mut rest, |c| c == 'v').is_empty();
        let lanes = is_vector.then(|| take(&mut rest, |c| c.is_ascii_digit()).parse().unwrap_or(0));
        let length = take(&mut rest, |c| "hlLqjzt".contains(c));
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic);
        rest = &rest[usize::from(letter.is_some())..];
        found.push(Conversion {
            range: start..format.len() - rest.len(),
            style,
            lanes,
            length,
            letter,
        });
    }
    found
}

fn take<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_conversion_is_taken_apart() {
        let expected = Conversion {
            range: 5..15,
            style: "-8.2",
            lanes: Some(4),
            length: "hl",
            letter: Some('f'),
        };
        assert_eq!(conversions("5%%, %-8.2v4hlf!"), [expected]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn conversions_start_at_a_percent_sign(format in "[%%%vhlzdf4. é]{0,20}") {
            for conversion in conversions(&format) {
                prop_assert!(format[conversion.range].starts_with('%'));
            }
        }
    }
}
