//! Build logs. Drivers put the same parts in different orders:
//!
//! ```text
//! error: /tmp/a.cl:1:31: text        PoCL
//! <kernel>:1:31: error: text         NVIDIA, Intel, and clang itself
//! ```

use clbook_report::Severity;

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub severity: Severity,
    pub file: String,
    /// 0 if the log gives none.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl Entry {
    /// Drivers give the program all sorts of names, but their own headers end in `.h`.
    pub fn is_in_program(&self) -> bool {
        self.line > 0
            && !self.file.ends_with(".h")
            && !matches!(self.file.as_str(), "<command line>" | "<built-in>")
    }

    pub fn is_syntax(&self) -> bool {
        ["expected", "extraneous", "unterminated", "function definition is not allowed"]
            .iter()
            .any(|start| self.message.starts_with(start))
    }

    /// The names and types that the message puts between apostrophes.
    pub fn quoted(&self) -> impl Iterator<Item = &str> {
        self.message.split('\'').skip(1).step_by(2)
    }
}

const LEVELS: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

pub fn parse(log: &str) -> Vec<Entry> {
    log.lines().filter_map(entry).collect()
}

fn level(text: &str) -> Option<(Severity, &str)> {
    LEVELS.iter().find_map(|(word, severity)| Some((*severity, text.strip_prefix(word)?)))
}

fn entry(line: &str) -> Option<Entry> {
    let (severity, (file, line, column), message) = match level(line) {
        Some((severity, rest)) => {
            let (place, message) = place(rest).unwrap_or((("", 0, 0), rest));
            (severity, place, message)
        }
        None => {
            let (place, rest) = place(line)?;
            let (severity, message) = level(rest)?;
            (severity, place, message)
        }
    };
    // PoCL renames the built-ins, and clang names the switch for each warning.
    let message = message.split(" [-W").next()?.replace("'_cl_", "'");
    Some(Entry { severity, file: file.to_owned(), line, column, message })
}

/// Splits `FILE:LINE:COLUMN: rest`, where PoCL may add ` <Spelling=…>` after the column.
fn place(text: &str) -> Option<((&str, usize, usize), &str)> {
    text.match_indices(": ").find_map(|(end, _)| {
        let mut parts = text[..end].split(" <Spelling=").next()?.rsplitn(3, ':');
        let (column, line) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        Some(((parts.next().unwrap_or_default(), line, column), &text[end + 2..]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn every_order_of_the_parts_reads_the_same() {
        for log in [
            "error: /tmp/my cache/a.cl:4:13: call to 'pow' is ambiguous\nDevice cpu failed to build the program",
            "error: a.cl:4:13 <Spelling=/usr/include/_builtin_renames.h:164:24>: call to '_cl_pow' is ambiguous",
            "<kernel>:4:13: error: call to 'pow' is ambiguous\r\n  x = pow(3.0, y);\r\n      ^~~\r\n",
            "Compilation started\n1:4:13: error: call to 'pow' is ambiguous\nCompilation failed",
        ] {
            let [entry] = &parse(log)[..] else { panic!("{log}") };
            assert_eq!(
                (entry.line, entry.column, entry.message.as_str()),
                (4, 13, "call to 'pow' is ambiguous")
            );
            assert!(entry.is_in_program());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn an_entry_is_found_among_any_noise(noise in "\\PC{0,40}", line in 1..9999usize, message in "[a-z:' ]{1,30}") {
            let entries = parse(&format!("{noise}\nx.cl:{line}:2: warning: {message}\n{noise}"));
            prop_assert!(entries.iter().any(|entry| entry.line == line && entry.message == message));
        }
    }
}
