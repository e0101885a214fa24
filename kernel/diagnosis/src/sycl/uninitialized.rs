//! Values that were never set.

use super::Run;
use crate::account::{grouped, is_unset_by_another_fault, name};
use clbook_layer_wire::Usm;
use clbook_report::{Diagnostic, Span};
use clbook_simulator::{Fault, Finding, Number, Place, Site, Space};

pub fn diagnose(run: &Run, findings: &[Finding]) -> Vec<Diagnostic> {
    let unset = findings.iter().filter_map(|finding| match &finding.fault {
        Fault::Uninitialized { origin, read } if !is_unset_by_another_fault(origin, findings) => {
            Some((&origin.object, (finding, origin, read.as_ref().unwrap_or(&finding.event.site))))
        }
        _ => None,
    });
    let explain_all = |cause: Vec<(&Finding, &Place, &Site)>| {
        // The first read in the text is the one that shows what the value was meant for.
        let &(finding, origin, read) =
            cause.iter().min_by_key(|it| run.place(it.2)).unwrap_or(&cause[0]);
        let diagnostic = explain(run, finding, origin, read);
        run.counted(diagnostic, &Vec::from_iter(cause.iter().map(|it| it.0)), "did so")
    };
    grouped(unset).into_iter().map(explain_all).collect()
}

fn explain(run: &Run, finding: &Finding, origin: &Place, read: &Site) -> Diagnostic {
    let (text, object, span) = (run.text(), &origin.object, run.span(read));
    let matters = Some(run.line(&finding.event.site))
        .filter(|it| *it != span.line() && !finding.event.site.0.is_empty());
    let matters = matters.map(|line| Span::of_line(&span.source, line));
    let allocation = run.allocation(object);
    let declared = match &object.declared {
        Some(frame) => {
            text.find(text.at(frame.line, 0)..text.at(frame.line + 1, 0), &[&object.name])
        }
        None => text.declaration(&object.name, run.place(read)),
    };
    let (array, start) = (&object.name, start(run, origin, read));
    let zero = start.unwrap_or("0");
    let help = match (object.space, allocation) {
        (Space::Local, _) => format!(
            "local memory is never zeroed for you: have the work-items write every part of `{array}` that is read, {zero} where they have nothing to give, then call `{}`",
            run.barrier(read)
        ),
        (_, Some(it)) => {
            let (queue, count) =
                (run.scene.queue(&run.launch.calls), object.bytes / object.element_bytes.max(1));
            let way = if it.usm == Usm::Device {
                format!("with `{queue}.memcpy`")
            } else {
                "in a loop".to_owned()
            };
            let (pointer, element) = (run.scene.name_of(it).unwrap_or(array), &object.element);
            let value = if origin.path.contains('.') {
                format!("{element}{{}}")
            } else {
                format!("({element}){zero}")
            };
            format!(
                "new USM is not zeroed for you: before the launch, give it its values {way}, or write `{queue}.fill({pointer}, {value}, {count}).wait();`"
            )
        }
        (Space::Global, None)
            if declared
                .and_then(|it| {
                    text.find(
                        text.statement(it),
                        &["no_init", "discard_write", "discard_read_write"],
                    )
                })
                .is_some() =>
        {
            format!(
                "`{array}` is told to throw the buffer's values away: to read them, leave out `no_init`, and see that the buffer has some"
            )
        }
        (Space::Global, None) => format!(
            "a buffer that is made from a range alone has no values: make it from host data, or fill it before this kernel reads `{array}`"
        ),
        _ => of_a_variable(run, origin, declared, start),
    };
    let made =
        allocation.map_or(declared.map(|it| text.span(it..it + 1)), |it| run.scene.call(&it.made));
    let label = if allocation.is_some() {
        "allocated here, with no values"
    } else {
        "declared here with no value"
    };
    let error = run.grid().unset(finding, &name(origin)).at(span).label("read here");
    error
        .also(made.filter(|_| allocation.is_some() || object.space != Space::Global), label)
        .also(matters, "the unknown value is used here")
        .help(help)
}

fn of_a_variable(
    run: &Run,
    origin: &Place,
    declared: Option<usize>,
    start: Option<&str>,
) -> String {
    let (text, name) = (run.text(), &origin.object.name);
    let Some(at) = declared else { return format!("give `{name}` a value where it is declared") };
    let (statement, end) = (text.statement(at), text.until(at, &[",", ";", "=", "(", "{"]));
    let is_first = text.until(statement.start, &["="]) >= at && text.before(at) != ",";
    let declaration = text.quote(if is_first { statement.start } else { at }..end);
    match (origin.path.is_empty(), start) {
        _ if text.before(at) == "*" && origin.path.is_empty() => {
            format!("point `{name}` at something where it is declared")
        }
        _ if ["=", "(", "{"].contains(&text.word(end)) => format!(
            "`{name}` is made without a value for `{}`: set that before it is read",
            crate::account::name(origin)
        ),
        (true, start) => {
            format!("give it a first value, as in `{declaration} = {};`", start.unwrap_or("0"))
        }
        (false, Some(start)) => {
            format!("set every element of `{name}` to `{start}` in a loop first")
        }
        (false, None) => format!("declare it as `{declaration} = {{}};` to start with zeros"),
    }
}

/// What changes nothing in the way that a value is updated, where that is not 0.
fn start(run: &Run, origin: &Place, read: &Site) -> Option<&'static str> {
    let (text, statement) = (run.text(), run.text().statement(run.place(read)));
    let is_float = matches!(origin.number, Some(Number::Float(_)));
    let found =
        text.find(statement, &["*=", "min", "fmin", "fetch_min", "max", "fmax", "fetch_max"])?;
    Some(match (text.word(found), is_float) {
        ("*=", _) => "1",
        (word, true) if word.ends_with("min") => "INFINITY",
        (word, false) if word.ends_with("min") => "INT_MAX",
        (_, true) => "-INFINITY",
        _ if matches!(origin.number, Some(Number::Unsigned(_))) => return None,
        _ => "INT_MIN",
    })
}
