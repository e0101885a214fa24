//! A copy into the host's ordinary memory that is used before anything can have waited for it. The
//! layer cannot protect such memory, so this goes by the text, and only where that is plain.

use super::Text;
use clbook_report::{Code, Diagnostic};

/// What may be called in between, since it cannot wait.
const HARMLESS: [&str; 9] =
    ["for", "if", "while", "printf", "sizeof", "size", "abs", "fabs", "assert"];

pub fn unawaited_copy(text: &Text) -> Option<Diagnostic> {
    text.all().find_map(|call| {
        let (name, is_scalar, end) = target(text, call)?;
        let (queue, block) = (text.word(call - 2), text.around(call).next()?);
        let declared = text.declaration(name, call);
        let may_wait = |at: &usize| {
            let is_called = text.is_name(*at) && text.word(at + 1) == "(";
            let is_lambda = text.word(*at) == "]" && ["(", "{"].contains(&text.word(at + 1));
            text.word(*at) == queue || is_lambda || is_called && !HARMLESS.contains(&text.word(*at))
        };
        let is_use = |at: &usize| {
            text.word(*at) == name
                && !["&", ".", "->", "::"].contains(&text.before(*at))
                && (is_scalar || text.word(at + 1) == "[" || text.before(*at) == ":")
                && text.declaration(name, at + 1) == declared
        };
        let used = (end..block.end).take_while(|at| !may_wait(at)).find(is_use)?;
        let line = text.line(call);
        let message = format!("the host uses `{name}` while the copy on line {line} may still be writing it");
        Some(
            Diagnostic::warning(Code::MissingWait, message)
                .at(text.span(used..used + 1))
                .also(Some(text.span(text.callee(call))), "nothing waits for this")
                .because("submitting a command does not wait for it, so this can see old values")
                .help(format!("add `.wait()` to the command on line {line}, or call `{queue}.wait();` before this")),
        )
    })
}

/// For a statement that is just `q.memcpy(…);` or `q.copy(…);`: the variable that it fills from its
/// start, whether that is one value, and where the statement ends.
fn target<'a>(text: &Text<'a>, call: usize) -> Option<(&'a str, bool, usize)> {
    let start = match text.word(call) {
        "memcpy" => call + 2,
        "copy" => text.until(call + 2, &[","]) + 1,
        _ => return None,
    };
    let end = text.partner(call + 1)? + 1;
    let is_alone = text.before(call) == "."
        && [";", "{", "}"].contains(&text.before(call.checked_sub(2)?))
        && text.word(end) == ";";
    let words = Vec::from_iter((start..text.until(start, &[","])).map(|it| text.word(it)));
    match words[..] {
        _ if !is_alone => None,
        ["&", name] => Some((name, true, end)),
        [name] | [name, ".", "data", "(", ")"] | ["&", name, "[", "0", "]"] => {
            Some((name, false, end))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clbook_report::Source;

    fn warns(body: &str) -> bool {
        let code = format!("int main() {{ queue q; int h[4], x, *d; {body} }}");
        unawaited_copy(&Text::new(&Source::new("cell", &code), &code)).is_some()
    }

    #[test]
    fn a_use_with_nothing_in_between_is_found() {
        for body in [
            "q.memcpy(h, d, 16); cout << h[0];",
            "q.copy(d, h.data(), 4); for (int it : h) printf(\"%d\", it);",
            "q.memcpy(&x, d, 4); if (x > 2) return 1; q.wait();",
        ] {
            assert!(warns(body), "{body}");
        }
    }

    #[test]
    fn whatever_could_wait_keeps_it_quiet() {
        for body in [
            "q.memcpy(h, d, 16).wait(); cout << h[0];",
            "auto e = q.memcpy(h, d, 16); cout << h[0];",
            "q.memcpy(h, d, 16); finish(); cout << h[0];",
            "q.memcpy(d, h, 16); cout << h[0];",
            "q.memcpy(h + 2, d, 8); cout << h[0];",
            "q.memcpy(h, d, 16); cout << h.size(); q.wait(); cout << h[0];",
            "q.memcpy(h, d, 16); auto show = [&] { cout << h[0]; }; q.wait();",
            "q.memcpy(h, d, 16); { int h[2] = {}; cout << h[0]; }",
            "{ q.memcpy(h, d, 16); } cout << h[0];",
        ] {
            assert!(!warns(body), "{body}");
        }
    }
}
