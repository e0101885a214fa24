//! Pointers that lead to none of the device's memory.

use super::{Run, Text};
use crate::account::{did, host_pointer};
use clbook_report::{Code, Diagnostic, Severity};
use clbook_simulator::{Fault, Finding};

const SHARE: &str = "from `sycl::malloc_shared`, or use a `sycl::buffer` and an accessor";

pub fn diagnose(run: &Run, finding: &Finding) -> Option<Diagnostic> {
    let Fault::BadPointer { kind, is_null, source } = &finding.fault else { return None };
    let (text, site) = (run.text(), &finding.event.site);
    let (did, at, used) = (did(*kind), run.place(site), run.span(site));
    if *is_null {
        let message = format!("{} {did} through a null pointer", run.grid().who(&finding.event));
        let help = "give it memory before the launch, and see that the allocation did not fail; or test it with `if`";
        return Some(Diagnostic::error(Code::OutOfBounds, message).at(used).help(help));
    }
    let error = host_pointer(Severity::Error, *kind, source.as_deref());
    let name = source.as_deref().unwrap_or_default();
    let root = name.split(['.', '[']).next().unwrap_or_default();
    let declared = text.declaration(root, at).filter(|_| !root.is_empty());
    let is_capture =
        |it: &usize| text.around(*it).next().is_some_and(|it| text.word(it.start) == "[");
    let error = match declared.filter(is_capture) {
        Some(capture) => {
            let span = text.span(capture..text.until(capture, &[","]));
            let submission =
                run.scene.call(&run.launch.calls).filter(|it| it.line() != span.line());
            error
                .at(span)
                .label(format!("used on line {}", used.line()))
                .also(submission, "submitted here")
        }
        None => error.at(used).also(declared.map(|it| text.span(it..it + 1)), "declared here"),
    };
    let array = declared.and_then(|it| decayed(text, it));
    Some(error.help(match (array, declared) {
        (Some(array), Some(at)) if is_capture(&at) => format!(
            "`{array}` is an array, and this capture takes only its address. To copy the values, either\n\
             write `auto &copy = {array};` before the kernel and capture `copy` with `[=]`,\n\
             or make `{}` a `std::array` or a `sycl::marray`", array.trim_start_matches("this->")
        ),
        (Some(array), _) => format!(
            "`{array}` is an array, and `{root}` takes only its address. Write `auto &{root} = {array};`, with the `&`: `[=]` then copies the values"
        ),
        _ if root == "this" => "`this` is a host address: capture a copy of the object with `[*this]`, or copy the members that the kernel needs to local variables first".to_owned(),
        _ if name != root => format!(
            "capturing `{root}` copies the pointers in it, and not what they point to: keep the value itself in `{root}`, or give `{name}` memory {SHARE}"
        ),
        _ if name.is_empty() => format!("every pointer that a kernel follows, also one that is stored in shared memory, must lead to USM: take that memory {SHARE}"),
        _ => format!("take the memory for `{name}` {SHARE}"),
    }))
}

/// The array that a pointer is set to, as in `auto p = this->values`, if the kernel only needs a copy.
fn decayed(text: &Text, declared: usize) -> Option<String> {
    let value = text.initializer(declared)?;
    let name = value.end.checked_sub(1)?;
    let is_path = value.clone().all(|it| text.is_name(it) || [".", "->"].contains(&text.word(it)));
    let is_array = text.word(text.declaration(text.word(name), name)? + 1) == "[";
    let is_written = |at: usize| {
        text.word(at) == text.word(declared)
            && text.element(at).is_some_and(|it| {
                !it.indices.is_empty()
                    && (super::reading::is_assignment(text.word(it.whole.end))
                        || ["++", "--"].contains(&text.word(it.whole.end)))
            })
    };
    (is_path && is_array && !(value.end..text.all().end).any(is_written)).then(|| text.quote(value))
}
