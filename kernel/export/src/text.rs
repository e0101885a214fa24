//! The look of generated code.

const WIDTH: usize = 100;

/// Items between two brackets: on one line if they fit, or else filling indented lines.
/// With `row`, that many items make a row, which begins a line of its own.
pub fn list(open: &str, items: &[impl AsRef<str>], close: &str, row: Option<usize>) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    let line = format!("{open}{}{close}", items.join(", "));
    let room = WIDTH - 4;
    if line.len() <= room && row.is_none() {
        return line;
    }
    let mut lines = Vec::<String>::new();
    for (index, item) in items.iter().enumerate() {
        let begins_row = row.is_some_and(|row| index.is_multiple_of(row));
        match lines.last_mut().filter(|line| !begins_row && line.len() + item.len() + 6 <= room) {
            Some(line) => line.push_str(&format!(" {item},")),
            None => lines.push(format!("{item},")),
        }
    }
    let body = indent(&lines.join("\n"));
    // C allows no comma after a call's last argument.
    let body = if close.starts_with(')') { body.trim_end_matches(',') } else { &body };
    format!("{open}\n{body}\n{close}")
}

pub fn indent(text: &str) -> String {
    let indented = |line: &str| if line.is_empty() { String::new() } else { format!("    {line}") };
    text.lines().map(indented).collect::<Vec<_>>().join("\n")
}

/// The steps of `main`, each under a numbered comment. A step with no code is left out.
pub fn steps(steps: &[(&str, Vec<String>)]) -> String {
    let numbered = |(index, (comment, code)): (usize, &(&str, Vec<String>))| {
        format!("// {}. {}\n{}", index + 1, comment.replace('\n', "\n//    "), code.join("\n"))
    };
    let steps = steps.iter().filter(|(_, code)| !code.is_empty()).enumerate().map(numbered);
    indent(&steps.collect::<Vec<_>>().join("\n\n"))
}

/// `8, 8`.
pub fn sides(sides: &[usize]) -> String {
    sides.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")
}

/// A program without the blanks that its directives left behind.
pub fn tidy(source: &str) -> String {
    let mut lines: Vec<&str> = source.lines().map(str::trim_end).collect();
    // A program that uses its line numbers must keep them.
    if !source.contains("__LINE__") {
        lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
        return lines.join("\n").trim_matches('\n').to_owned() + "\n";
    }
    lines.join("\n").trim_end().to_owned() + "\n"
}
