//! Rust's strings and comments, which can span lines and hold anything.

use std::ops::Range;

/// The code with each of them blanked, byte for byte. A string keeps its first character.
pub fn blank(code: &str) -> String {
    let (mut blanked, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let (kept, length) = match (comment(rest), literal(rest)) {
            (Some(length), _) => (0, length),
            (_, Some(length)) => (1, length),
            _ => (first.len_utf8(), first.len_utf8()),
        };
        blanked.push_str(&rest[..kept]);
        blanked.extend(rest[kept..length].bytes().map(|it| if it == b'\n' { '\n' } else { ' ' }));
        rest = &rest[length..];
    }
    blanked
}

/// Where each string's contents lie, between its quotation marks.
pub fn strings(code: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let string = literal(rest).map(|length| &rest[..length]);
        let marks = string.and_then(|it| it.find('"').zip(it.rfind('"')));
        found.extend(
            marks
                .filter(|(open, close)| open < close)
                .map(|(open, close)| at + open + 1..at + close),
        );
        at += comment(rest).or(string.map(str::len)).unwrap_or(first.len_utf8());
    }
    found
}

/// The length of the comment with which `text` starts.
fn comment(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return Some(text.find('\n').unwrap_or(text.len()));
    }
    text.strip_prefix("/*")?;
    let (mut depth, mut end) = (1, 2);
    while depth > 0 && end < text.len() {
        (depth, end) = match text.as_bytes()[end..] {
            [b'/', b'*', ..] => (depth + 1, end + 2),
            [b'*', b'/', ..] => (depth - 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    Some(end)
}

/// The length of the string, or of the character `"`, with which `text` starts.
fn literal(text: &str) -> Option<usize> {
    if let Some(quote) = ["'\"'", "'\\\"'"].into_iter().find(|quote| text.starts_with(quote)) {
        return Some(quote.len());
    }
    if let Some(raw) = text.strip_prefix('r') {
        let body = raw.trim_start_matches('#').strip_prefix('"')?;
        let start = text.len() - body.len();
        let closer = format!("\"{}", &text[1..start - 1]);
        return Some(body.find(&closer).map_or(text.len(), |at| start + at + closer.len()));
    }
    let mut escaped = false;
    let closes = |c| {
        let is_plain = !escaped;
        escaped = is_plain && c == '\\';
        is_plain && c == '"'
    };
    Some(text.strip_prefix('"')?.find(closes).map_or(text.len(), |at| at + 2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_line_keeps_its_length(code in "[r#\"'\\\\/*é%\n ]{0,24}") {
            let lengths = |text: &str| text.split('\n').map(str::len).collect::<Vec<_>>();
            prop_assert_eq!(lengths(&blank(&code)), lengths(&code));
            prop_assert!(strings(&code).into_iter().all(|it| code[it.end..].starts_with('"')));
        }
    }
}
