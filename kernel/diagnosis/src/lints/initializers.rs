//! Initialisers that are not allowed, or do not do what they seem to.

use crate::Subject;
use clbook_language::Number;
use clbook_language::lexer::Kind;
use clbook_report::{Code, Diagnostic, words};
use clbook_source::{CType, Expression, Initializer, Space, Variable};

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let diagnose = |variable: &Variable| {
        let initializer = variable.initializer.as_ref().filter(|_| !variable.name.is_empty())?;
        match initializer.values.as_deref() {
            _ if variable.space == Space::Local => Some(on_local(subject, variable, initializer)),
            Some([]) => Some(empty(subject, variable, initializer)),
            Some([only]) => single(subject, variable, initializer, only),
            _ => None,
        }
    };
    subject.model.variables.iter().filter_map(diagnose).collect()
}

fn on_local(subject: &Subject, variable: &Variable, initializer: &Initializer) -> Diagnostic {
    let name = &variable.name;
    let assignment = match &variable.ty {
        CType::Array(row, _) if matches!(**row, CType::Array(..)) => {
            format!("{name}[get_local_id(1)][get_local_id(0)] = 0;")
        }
        CType::Array(_, length) => {
            let length = length.map_or("N".to_owned(), |n| n.to_string());
            format!(
                "for (int j = get_local_id(0); j < {length}; j += get_local_size(0)) {name}[j] = 0;"
            )
        }
        _ => format!("if (get_local_id(0) == 0) {name} = {};", subject.quote(&initializer.at)),
    };
    Diagnostic::error(Code::LocalInitializer, format!("`{name}` is in local memory, which takes no initialiser"))
        .at(subject.span(&variable.at))
        .also(subject.span(&initializer.at), "remove this")
        .because(format!("a whole work-group shares one `{name}`, so no single work-item can be the one to initialise it"))
        .help(format!("declare it bare, then set it and wait for the group:\n{assignment}\nbarrier(CLK_LOCAL_MEM_FENCE);"))
}

fn empty(subject: &Subject, variable: &Variable, initializer: &Initializer) -> Diagnostic {
    Diagnostic::warning(
        Code::SuspiciousInitializer,
        "empty braces are not an initialiser in OpenCL C",
    )
    .at(subject.span(&initializer.at))
    .because(
        "`{}` comes from C++ and C23; OpenCL C builds on C99, so another compiler may refuse it",
    )
    .help(format!(
        "write `{} = {{0}}`, which zeroes all of it everywhere",
        subject.declaration(variable)
    ))
}

fn single(
    subject: &Subject,
    variable: &Variable,
    initializer: &Initializer,
    only: &Expression,
) -> Option<Diagnostic> {
    let (name, value) = (&variable.name, subject.quote(&only.at));
    let (element, count) = variable.ty.flattened();
    let count =
        count.filter(|count| *count > 1 && only.literal.is_none() && !is_zero(subject, only))?;
    if matches!(element, CType::Record(_)) {
        return None;
    }
    let all = match &variable.ty {
        CType::Array(row, _) if matches!(**row, CType::Array(..)) => "use a loop".to_owned(),
        _ if count <= 4 => format!("write `{{{}}}`", vec![value.as_str(); count].join(", ")),
        _ => format!("write `for (int j = 0; j < {count}; j++) {name}[j] = {value};`"),
    };
    let message =
        format!("only the first element of `{name}` is set to {value}; the rest are set to 0");
    let diagnostic = Diagnostic::warning(Code::SuspiciousInitializer, message)
        .at(subject.span(&initializer.at))
        .label(format!("1 value for {}", words::count(count, "element")))
        .help(format!(
            "to set them all, {all}; if you mean the first only, say so with `{{{value}, 0}}`"
        ));
    Some(diagnostic)
}

/// `0`, `0.0f`, `(float4)(0)`, `NULL`.
fn is_zero(subject: &Subject, value: &Expression) -> bool {
    if let Some(number) = value.constant {
        return number.as_f64() == 0.0;
    }
    let mut inside = subject.model.words.iter().filter(|word| value.at.contains(&word.at.start));
    inside.all(|word| match Number::parse(&word.text) {
        Some(number) => number.as_f64() == 0.0,
        None if word.kind == Kind::Name => {
            &*word.text == "NULL"
                || CType::builtin(&word.text).is_some()
                || subject.model.types.contains_key(&*word.text)
        }
        None => true,
    })
}
