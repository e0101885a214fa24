//! Reads and writes outside a buffer or an array.

use super::log::{Fault, Finding};
use super::{Context, Element};
use clbook_language::Type;
use clbook_report::{Diagnostic, words};
use clbook_source::{CType, Space, Use};

pub fn diagnose(context: &Context) -> Vec<Diagnostic> {
    // One line, or one set of work-items straying at several lines, is one mistake.
    let mut causes: Vec<Vec<&Finding>> = Vec::new();
    for finding in context.findings(|fault| matches!(fault, Fault::Invalid { .. } | Fault::Index)) {
        let related = |known: &&Finding| {
            known.sites[0].line == finding.sites[0].line || known.items == finding.items
        };
        match causes.iter_mut().find(|cause| cause.iter().any(related)) {
            Some(cause) => cause.push(finding),
            None => causes.push(vec![finding]),
        }
    }
    let mut found: Vec<Diagnostic> = causes.iter().map(|cause| explain(context, cause)).collect();
    if found.is_empty() {
        found.extend(
            context
                .findings(|fault| *fault == Fault::Misaligned)
                .next()
                .map(|f| misaligned(context, f)),
        );
    }
    found
}

/// The expression behind a finding, and the element that it reached.
fn locate<'a>(context: &Context<'a>, finding: &Finding) -> (Option<&'a Use>, Element<'a>) {
    let site = &finding.sites[0];
    if let Fault::Invalid { space, .. } = finding.fault {
        let used = context.use_at(site, space);
        return (used, context.element(space, finding.address, used));
    }
    let spaces = [Space::Private, Space::Local, Space::Global];
    let distance = |used: &&Use| used.at.start.abs_diff(context.place(site).start);
    let is_array = |used: &&Use| {
        !used.members.is_empty()
            || matches!(context.variable(used).ty, CType::Array(..))
            || used.indices.len() > 1
    };
    let used = spaces
        .into_iter()
        .filter_map(|space| context.use_at(site, space))
        .filter(is_array)
        .min_by_key(distance);
    let name = used.map_or("an array".to_owned(), |used| {
        let member =
            used.members.last().map(|member| &context.subject().model.member(*member).name);
        member.unwrap_or(&context.variable(used).name).clone()
    });
    let (index, length) = (
        finding.numbers.first().map(|n| i128::from(*n as i64)),
        finding.numbers.get(1).map(|n| *n as usize),
    );
    (used, Element { name, index, length, region: None })
}

fn explain(context: &Context, cause: &[&Finding]) -> Diagnostic {
    // Where an array's length is declared, the report that names the index is the more exact.
    let exact = cause
        .iter()
        .find(|f| f.fault == Fault::Index && f.sites[0].position() == cause[0].sites[0].position());
    let (first, subject) = (exact.unwrap_or(&cause[0]), context.subject());
    let (site, (used, element)) = (&first.sites[0], locate(context, first));
    let writes = matches!(first.fault, Fault::Invalid { write: true, .. }) || site.is_store();
    let (who, verb, name) =
        (context.item(site.item), if writes { "wrote" } else { "read" }, &element.name);
    let is_grid = element.region.is_none()
        && used.is_some_and(|used| used.indices.len() > 1 && used.members.is_empty());
    let message = match (element.index, element.length) {
        (Some(index), Some(length)) if is_grid => {
            format!(
                "{who} {verb} {name} with the index {index}, in a dimension that has {}",
                words::count(length, "element")
            )
        }
        (Some(index), Some(length)) if (0..length as i128).contains(&index) => {
            let size = words::bytes(first.numbers.first().copied().unwrap_or(0));
            format!(
                "{who} {verb} {size} from {} on; {name} has {}",
                element.text(),
                words::count(length, "element")
            )
        }
        (Some(_), Some(length)) => format!(
            "{who} {verb} {}; {name} has {}",
            element.text(),
            words::count(length, "element")
        ),
        _ => format!(
            "{who} {verb} {}, outside the memory that it may use",
            used.map_or(element.text(), |used| subject.quote(&used.at))
        ),
    };
    let span = context.span(site, used);
    let mut diagnostic = Diagnostic::error("out-of-bounds", message).at(span.clone());
    for other in cause {
        let (used, element) = locate(context, other);
        let there = context.span(&other.sites[0], used);
        let mut marked = span.iter().chain(diagnostic.related.iter().map(|(marked, _)| marked));
        let known = marked.any(|marked| {
            there
                .as_ref()
                .is_some_and(|there| (there.line(), there.text()) == (marked.line(), marked.text()))
        });
        diagnostic =
            diagnostic.also(there.filter(|_| !known), format!("also outside {}", element.name));
    }
    if let Some((declaration, _)) = element.region.and_then(|region| region.buffer.as_ref()) {
        diagnostic = diagnostic.because(format!("`{name}` is the buffer `{declaration}`"));
    }
    context.counted(diagnostic, cause, "went outside").help(cure(context, first, used, &element))
}

fn cure(context: &Context, finding: &Finding, used: Option<&Use>, element: &Element) -> String {
    let name = &element.name;
    if let Some(region) = element.region
        && let Type::Vector(lane, 3) = region.element
        && region
            .buffer
            .as_ref()
            .is_some_and(|(declaration, _)| declaration.starts_with(&format!("{} ", lane.name())))
    {
        let (vector, lane) = (&region.element, lane.name());
        return format!(
            "a `{vector}` takes the room of four `{lane}`s; for packed triples, declare `global {lane} *{name}` and use `vload3(i, {name})`"
        );
    }
    let only_index = used
        .filter(|used| used.indices.len() == 1)
        .map(|used| context.subject().quote(&used.indices[0]));
    let (Some(index), Some(value), Some(length)) = (only_index, element.index, element.length)
    else {
        return format!(
            "keep every index of `{name}` from 0 to one less than its length, with an `if` where needed"
        );
    };
    let limit = context.run.integers.iter().find(|(_, value)| *value == length as i128);
    let limit = limit.map_or(length.to_string(), |(parameter, _)| parameter.clone());
    let items = crate::work_size::total(&context.run.global);
    let is_own_id = context.run.global.len() == 1 && value == finding.sites[0].item[0] as i128;
    match value {
        ..0 | 0x8000_0000..=0xffff_ffff => format!(
            "`{index}` went below 0: treat the first elements separately, or clamp with `max((int)({index}), 0)`"
        ),
        _ if index.parse::<usize>().is_ok() => format!(
            "the last element is `{name}[{}]`: indices start at 0",
            length.saturating_sub(1)
        ),
        _ if is_own_id && element.region.is_some_and(|region| region.buffer.is_none()) => {
            format!(
                "pass a larger `local(N)` for `{name}`, with an element for each work-item of the group"
            )
        }
        _ if is_own_id && items > length => {
            format!(
                "there are {} work-items for {}: guard with `if ({index} < {limit})`",
                words::number(items),
                words::count(length, "element")
            )
        }
        _ => format!(
            "`{index}` must be less than {limit}: check how it is computed and where its loop ends, or guard with `if ({index} < {limit})`"
        ),
    }
}

fn misaligned(context: &Context, finding: &Finding) -> Diagnostic {
    let site = &finding.sites[0];
    let message =
        format!("{} used an address that is not aligned for its type", context.item(site.item));
    let diagnostic = Diagnostic::error("misaligned-access", message)
        .at(context.span(site, None))
        .because("a value must start at a multiple of its own size; a CPU may forgive this, but a GPU stops")
        .help("do not cast the pointer: `vload4(0, p)` and `vstore4(v, 0, p)` work at any element");
    context.counted(diagnostic, &[finding], "did so")
}
