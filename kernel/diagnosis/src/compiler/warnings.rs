//! Cures for the warnings that beginners meet. NVIDIA's compiler is an old clang, with older words.

use super::log::Entry;
use crate::Subject;
use crate::lints::{commas, pointer_size};
use clbook_report::{Code, Diagnostic, words};
use clbook_source::{CType, Place, Variable};

/// Part of a warning, the checker's code for the same mistake, and the help.
const FORETOLD: [(&str, Code, &str); 6] = [
    (
        "is past the end of the array",
        Code::OutOfBounds,
        "indices start at 0, so the last is one less than the length",
    ),
    (
        "is before the beginning of the array",
        Code::OutOfBounds,
        "indices start at 0, and a negative one does not count from the end",
    ),
    (
        "by zero is undefined",
        Code::Arithmetic,
        "the divisor is 0 here; between integers, a fraction such as `1 / 2` is 0 too",
    ),
    (
        "overflow in expression",
        Code::Arithmetic,
        "compute it in `long`: write the first number with an `L`, as in `1000L`",
    ),
    ("is uninitialized when used", Code::UninitializedRead, "give it a value where it is declared"),
    ("is used uninitialized", Code::UninitializedRead, "give it a value where it is declared"),
];

/// `None` if `plain` is none of these.
pub fn cure(
    plain: &Diagnostic,
    subject: &Subject,
    entry: &Entry,
    at: &Place,
) -> Option<Diagnostic> {
    let (plain, says) = (|| plain.clone(), |part: &str| entry.message.contains(part));
    if ["comma operator", "expression result unused", "ignoring return value"].into_iter().any(says)
    {
        commas::cure(plain(), subject, at)
    } else if says("excess elements in") || says("initializer-string for") {
        Some(excess(plain(), subject, entry, at))
    } else if says("sizeof on array function parameter") || says("size of the pointer") {
        let mut found = pointer_size::before(subject, at)?;
        found.severity = entry.severity;
        found.code = plain().code;
        Some(found)
    } else if says("non-void function") {
        missing_return(plain(), subject, entry, at)
    } else if says("address of stack memory") || says("address of local temporary") {
        returned_address(plain(), subject, at)
    } else {
        let (_, code, help) = FORETOLD.iter().find(|(part, ..)| says(part))?;
        Some(plain().help(*help).foretelling(*code))
    }
}

fn excess(mut diagnostic: Diagnostic, subject: &Subject, entry: &Entry, at: &Place) -> Diagnostic {
    let holds = |variable: &&Variable| {
        variable.initializer.as_ref().is_some_and(|it| it.at.contains(&at.start))
    };
    let variable = subject.model.variables.iter().find(holds);
    let is_of = |kind: &str| entry.message.contains(kind);
    let values = variable.and_then(|it| it.initializer.as_ref()?.values.as_ref()).map(Vec::len);
    let help = match (variable.map(|it| (&it.name, &it.ty)), values) {
        (Some((name, CType::Array(element, Some(length)))), Some(values))
            if is_of("array") && matches!(**element, CType::Scalar(_)) =>
        {
            let room = words::count(*length, "element");
            diagnostic.message = format!("`{name}` has {room} and is given {values} values; the rest are dropped");
            format!("write `{name}[{values}]`, or remove the values from here on")
        }
        (Some((name, CType::Array(element, _))), _) if is_of("string") && element.target().is_none() => {
            format!("write `{name}[]`, which makes room for the text and the 0 that ends it")
        }
        (Some((name, ty)), Some(values)) if is_of("scalar") && matches!(ty, CType::Scalar(_)) => {
            format!("`{name}` is one number; for an array, write `{name}[{values}]`")
        }
        _ if is_of("vector") => "give one value for each lane, or use a wider vector: there are 2, 3, 4, 8 and 16 lanes".to_owned(),
        _ if is_of("struct") => "give one value for each member, in their order: remove the values from here on, or add the members".to_owned(),
        _ => "remove the values from here on, or make the array longer".to_owned(),
    };
    diagnostic.help(help)
}

fn missing_return(
    mut diagnostic: Diagnostic,
    subject: &Subject,
    entry: &Entry,
    at: &Place,
) -> Option<Diagnostic> {
    let name = &subject.model.function_at(at)?.name;
    let says = |part: &str| entry.message.contains(part);
    let (message, help) = if says("should return a value") {
        (
            format!("this `return` gives no value, and `{name}` must return one"),
            "write the result after it, as in `return 0;`".to_owned(),
        )
    } else if says("all control paths") || says("may reach") {
        (format!("`{name}` can reach its end without returning a value"), "before this `}`, add a `return` for the cases that the tests leave out, such as `return 0;`".to_owned())
    } else {
        (
            format!("`{name}` never returns a value"),
            format!(
                "end it with `return` and its result; if it has none, declare it `void {name}`"
            ),
        )
    };
    diagnostic.message = message;
    Some(diagnostic.help(help).foretelling(Code::UninitializedRead))
}

fn returned_address(
    mut diagnostic: Diagnostic,
    subject: &Subject,
    at: &Place,
) -> Option<Diagnostic> {
    let model = &subject.model;
    let variable =
        &model.variables[model.uses.iter().find(|used| used.at.contains(&at.start))?.variable];
    let (name, function) = (&variable.name, &model.functions[variable.function?].name);
    diagnostic.message =
        format!("`{function}` returns the address of `{name}`, which ends when `{function}` does");
    let help = match &variable.ty {
        CType::Array(..) => format!(
            "declare the array in the caller, and give `{function}` a parameter to fill: `{}`",
            subject.declaration(variable)
        ),
        ty => format!(
            "return the value itself: make the result `{}`, and write `return {name};`",
            model.spell(ty)
        ),
    };
    let declared = subject.span(&variable.at);
    Some(
        diagnostic.also(declared, "private to this call").help(help).foretelling(Code::OutOfBounds),
    )
}
