//! The lines on which a breakpoint can rest. A cell need not have been built, so only its words tell.

use clbook_language::lexer;
use clbook_report::Source;

/// In order: those on which a statement of a function begins.
pub fn lines(code: &str) -> Vec<usize> {
    let source = Source::new("", code);
    let mut is_continued = false;
    let is_preprocessors = Vec::from_iter(source.text.split('\n').map(|line| {
        let is_it = is_continued || line.trim_start().starts_with('#');
        is_continued = is_it && line.trim_end().ends_with('\\');
        is_it
    }));
    let words = lexer::tokens(&source.text).map(|it| (it.text, source.line_of(it.start)));
    let (mut lines, mut statement) = (Vec::new(), Vec::<(&str, usize)>::new());
    // For each open brace, whether it holds statements, and not members or values.
    let (mut braces, mut brackets) = (Vec::new(), 0usize);
    for (word, line) in words.filter(|(_, line)| !is_preprocessors[line - 1]) {
        let has = |wanted: &[&str]| statement.iter().any(|it| wanted.contains(&it.0));
        let (first, last) = (statement.first().map(|it| it.0), statement.last().map(|it| it.0));
        let is_in_code = braces.last() == Some(&true);
        let ends = match word {
            "(" | "[" => {
                brackets += 1;
                false
            }
            ")" | "]" => {
                brackets = brackets.saturating_sub(1);
                brackets == 0 && matches!(first, Some("if" | "for" | "while" | "switch"))
            }
            "{" => {
                let is_body = braces.is_empty() && last == Some(")") && !has(&["="]);
                braces.push(is_body || is_in_code && last.is_none());
                braces.last() == Some(&true)
            }
            "}" => braces.pop().unwrap_or(true),
            ";" => brackets == 0 && braces.last() != Some(&false),
            ":" => !has(&["?"]),
            "else" | "do" => true,
            _ => false,
        };
        if !ends {
            statement.push((word, line));
            continue;
        }
        let only_declares = matches!(first, Some("typedef" | "local" | "__local")) && !has(&["="]);
        if is_in_code && word != ":" && !only_declares {
            lines.extend(statement.first().map(|it| it.1));
        }
        statement.clear();
    }
    lines.dedup();
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_statements_can_hold_a_breakpoint() {
        let code = "#define TWICE(x) { \\
                x; x; }
            typedef struct {
                int n;
            } Pair;
            constant int table[] = {
                1, 2 };
            kernel void k(global struct S *a,
                          int n)
            {
                local int tile[2 * N];
                // if (n) {
                Pair p = { //!
                    1 };

                for (int i = 0; //!
                     i < n; i++)
                    if (i) //!
                    {
                        n = i ? 1 : 2; //!
                    } else
                        break; //!
                switch (n) { //!
                case 1:
                    return; //!
                }
            }";
        let marked = code.lines().zip(1..).filter(|it| it.0.ends_with("//!")).map(|it| it.1);
        assert_eq!(lines(code), Vec::from_iter(marked));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_gives_its_own_lines_in_order(code in r"(f\(\)\{|if|else|[(){};:=#\\\n xé])*") {
            let found = lines(&code);
            prop_assert!(found.is_sorted_by(|a, b| a < b));
            prop_assert!(found.iter().all(|it| (1..=code.lines().count()).contains(it)));
        }
    }
}
