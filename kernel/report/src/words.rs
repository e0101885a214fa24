//! Small pieces of English that many messages share.

/// The known name that a misspelt one most likely stands for, which is never that name itself.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = clip(name, 200).to_lowercase();
    let allowed = typed.chars().count().div_ceil(3);
    // Swapped and doubled letters are the commonest slips, and they bring in no other letter.
    let strange = |a: &str, b: &str| a.chars().filter(|letter| !b.contains(*letter)).count();
    known
        .into_iter()
        .filter(|candidate| *candidate != name)
        .filter_map(|candidate| {
            let lower = candidate.to_lowercase();
            let distance =
                Some(strsim::osa_distance(&typed, &lower)).filter(|it| *it <= allowed)?;
            Some((distance, strange(&typed, &lower), strange(&lower, &typed), candidate))
        })
        .min()
        .map(|(.., candidate)| candidate)
}

/// Whether one letter is wrong, added or left out, or two are swapped, and no more.
pub fn differ_by_a_slip(typed: &str, meant: &str) -> bool {
    strsim::osa_distance(&clip(typed, 200).to_lowercase(), &meant.to_lowercase()) <= 1
}

/// `12,345`.
pub fn number(n: usize) -> String {
    let digits = n.to_string();
    let mut grouped = String::new();
    for (i, digit) in digits.chars().enumerate() {
        if i > 0 && (digits.len() - i).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 element`, `2 elements`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

/// `48 KiB`, `1.5 MiB`.
pub fn bytes(n: u64) -> String {
    let units = [(1u64 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(size, _)| n >= *size) {
        Some((size, unit)) if n.is_multiple_of(size) => format!("{} {unit}", n / size),
        Some((size, unit)) => format!("{:.1} {unit}", n as f64 / size as f64),
        None => count(n as usize, "byte"),
    }
}

/// `` `a`, `b` and `c` ``.
pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut quoted: Vec<String> = names.into_iter().map(|n| format!("`{}`", n.as_ref())).collect();
    match quoted.pop() {
        Some(last) if !quoted.is_empty() => format!("{} and {last}", quoted.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `3`, or `(3, 1)`.
pub fn id(sides: &[usize]) -> String {
    let text = Vec::from_iter(sides.iter().map(usize::to_string)).join(", ");
    if sides.len() == 1 { text } else { format!("({text})") }
}

/// The text, or its first `most` characters and an ellipsis.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearest_forgives_slips_but_not_other_words() {
        assert_eq!(nearest("lanuch", ["launch", "layout"]), Some("launch"));
        assert_eq!(nearest("SHOW", ["show", "who"]), Some("show"));
        assert_eq!(nearest("matplotlib", ["launch", "layout"]), None);
        assert_eq!(nearest("show", ["show"]), None);
        assert_eq!(nearest("floa4t", ["float", "float4"]), Some("float4"));
    }

    #[test]
    fn quantities_read_naturally() {
        assert_eq!(count(1, "line"), "1 line");
        assert_eq!(count(1_234_567, "line"), "1,234,567 lines");
        assert_eq!(bytes(48 << 10), "48 KiB");
        assert_eq!(bytes(3 << 19), "1.5 MiB");
        assert_eq!(names(["a", "b", "c"]), "`a`, `b` and `c`");
    }
}
