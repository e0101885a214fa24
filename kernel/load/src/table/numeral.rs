//! Numbers as tables spell them, with either decimal mark and with grouped digits.

use super::sheet::begins_with_error;
use clbook_language::Number;

/// Besides the one of `.` and `,` that is not the decimal mark.
const GROUPERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// A double's exact digits are fewer.
const LONGEST: usize = 2000;
const MINUSES: [char; 3] = ['-', '−', '–'];

pub fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// `mark` is the decimal mark.
pub fn parse(cell: &str, mark: char) -> Option<Number> {
    if cell.len() > LONGEST {
        return None;
    } else if let Some(number) = plain(cell).filter(|_| mark == '.' || !cell.contains('.')) {
        return Some(number);
    }
    let (sign, rest) = match cell.strip_prefix(MINUSES) {
        Some(rest) => ("-", rest),
        None => ("+", cell.strip_prefix('+').unwrap_or(cell)),
    };
    let (whole, fraction) = rest.split_once(mark).map_or((rest, None), |(a, b)| (a, Some(b)));
    let groups: Vec<&str> = whole.split(|c| c == other(mark) || GROUPERS.contains(&c)).collect();
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups.iter().all(|group| digits(group))
        && groups[1..].iter().all(|group| group.len() == 3);
    let fraction = fraction.map_or(String::new(), |digits| format!(".{digits}"));
    plain(&format!("{sign}{}{fraction}", groups.concat()))
        .filter(|_| groups.len() == 1 || is_grouped)
}

fn plain(text: &str) -> Option<Number> {
    if let Ok(whole) = text.parse() {
        return Some(Number::Int(whole));
    } else if let Ok(float) = text.parse::<f64>() {
        // Infinity is fine when it is spelt out, but not as what `1e999` rounds to.
        let overflowed = float.is_infinite() && text.contains(|c: char| c.is_ascii_digit());
        return (!overflowed).then_some(Number::Float(float));
    }
    let truth = ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(text))?;
    Some(Number::Int(truth as i128))
}

pub fn is_number(cell: &str) -> bool {
    parse(cell, '.').or_else(|| parse(cell, ',')).is_some()
}

/// As `05` has, and `0.5` has not.
pub fn has_leading_zero(digits: &str) -> bool {
    matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The decimal mark of a cell that can be read in one way only, unlike `12` or `1,234`.
pub fn telling_mark(cell: &str) -> Option<char> {
    match (parse(cell, '.'), parse(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    }
}

/// Whether a cell that is no number was surely meant as a value, and so is not a column's name.
pub fn is_failed_value(cell: &str) -> bool {
    let missing = ["na", "n/a", "null", "none", "?"];
    let is_unit = cell.contains(char::is_alphabetic) && !cell.contains(char::is_numeric);
    begins_with_error(cell)
        || missing.iter().any(|word| word.eq_ignore_ascii_case(cell))
        || !is_unit
            && cell.starts_with(|c: char| {
                c.is_numeric() || "+.$€£(".contains(c) || MINUSES.contains(&c)
            })
}
