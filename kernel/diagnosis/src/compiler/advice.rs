//! Better codes, words and help for the compiler's messages that beginners meet most.

use super::log::Entry;
use super::overloads;
use crate::{Known, Subject};
use clbook_language::Type;
use clbook_report::{Code, Diagnostic, words};
use clbook_source::{CType, Place, Space};

/// Part of the compiler's message, the code to give it if not the usual one, and the help.
const ADVICE: [(&str, Option<Code>, &str); 31] = [
    (
        "variable cannot have an initializer",
        Some(Code::LocalInitializer),
        "declare it bare, assign to it, then call `barrier(CLK_LOCAL_MEM_FENCE)`",
    ),
    (
        "variable length array",
        Some(Code::DynamicMemory),
        "give the array a constant length (a number, a `#define` or a `-D` option), or pass the space in: a buffer, or `local(N)` for a `local` pointer parameter",
    ),
    (
        "format specifies",
        Some(Code::PrintfFormat),
        "use `%d` for an int, `%ld` for a long, `%f` for a float and `%v4hlf` for a float4",
    ),
    (
        "conversion specifier",
        Some(Code::PrintfFormat),
        "use `%d`, `%u`, `%ld`, `%f` or `%v4hlf`; a percent sign is `%%`",
    ),
    (
        "length modifier",
        Some(Code::PrintfFormat),
        "OpenCL has `hh`, `h` and `l`, and for vectors `hl`",
    ),
    (
        "format string is not a string literal",
        Some(Code::PrintfFormat),
        "write the format in quotation marks, in the call itself",
    ),
    (
        "cannot be used as the type of a kernel parameter",
        Some(Code::ArgumentType),
        "use a type of fixed size, such as `int`, `ulong` or `float`",
    ),
    (
        "struct kernel parameters may not contain pointers",
        Some(Code::HostPointer),
        "pass the buffer as a parameter of its own",
    ),
    (
        "pointer arguments to kernel functions must",
        Some(Code::AddressSpace),
        "write `global` before the type that it points to",
    ),
    (
        "program scope variable must reside",
        Some(Code::AddressSpace),
        "write `constant` before it if it never changes; otherwise pass it to the kernel in a buffer",
    ),
    (
        "non-kernel function variable cannot be declared",
        Some(Code::AddressSpace),
        "declare it in the kernel, and pass this function a `local` pointer to it",
    ),
    (
        "outermost scope of a kernel",
        Some(Code::AddressSpace),
        "move the declaration to the top of the kernel, outside any `if` or loop",
    ),
    (
        "function scope variable cannot be declared in",
        Some(Code::AddressSpace),
        "leave out `global`: a kernel's own variables are private, and global memory comes in as a parameter",
    ),
    (
        "parameter may not be qualified with an address space",
        Some(Code::AddressSpace),
        "a buffer is a pointer, `global int *a`; a single number is passed plainly, `int n`",
    ),
    (
        "kernel must have void return type",
        None,
        "a kernel returns nothing: write its result to a buffer, such as `global float *out`",
    ),
    (
        "read-only variable is not assignable",
        None,
        "remove `const` (or use `global` for `constant`) where it is declared, or write to another buffer",
    ),
    ("expected ';'", None, "add `;` here"),
    ("expected '}'", None, "a `{` above is never closed: add the missing `}`"),
    (
        "expected ')'",
        None,
        "count the parentheses on this line, and look for a missing `,` or operator",
    ),
    ("extraneous closing brace", None, "remove this `}`, or add the `{` that it should close"),
    (
        "cannot convert between",
        None,
        "OpenCL converts vectors only on request: use `convert_float4(v)` and its kin",
    ),
    (
        "implicit conversions between vector types",
        None,
        "OpenCL converts vectors only on request: use `convert_float4(v)` and its kin",
    ),
    (
        "vector component access exceeds",
        None,
        "use only the components that the vector has: `.x` to `.w`, or `.s0` to `.sf`",
    ),
    (
        "invalid operands to binary expression",
        None,
        "both sides must suit the operator: `%` and `&` take integers only, and `fmod(x, y)` is for floats",
    ),
    (
        "called object type",
        None,
        "a variable hides any function of its name, a built-in too: rename the variable, or put an operator before the `(`",
    ),
    (
        "too few elements in vector",
        None,
        "give one value for each lane, or a single value for them all",
    ),
    ("requires cl_khr_fp16", None, HALVES),
    ("half' is not allowed", None, HALVES),
    ("array subscript is not an integer", None, "convert the index first: `a[(int)x]`"),
    ("result unused", None, "this computes a value and drops it: did you mean `=` and not `==`?"),
    ("as a condition without parentheses", None, "`=` assigns; to compare, write `==`"),
];

const HALVES: &str = "`half` is for storage only: compute in `float`, and use `vload_half(i, p)` and `vstore_half(x, i, p)`";
const COMMON_NAMES: &str = "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups \
    barrier printf return atomic_add atomic_inc atomic_max atomic_min CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE";
const DECLARING: &str = "kernel __kernel global __global local __local constant void const size_t";
const MATHS: &str = "sqrt rsqrt sin cos tan exp exp2 log log2 log10 pow fabs floor ceil round fmin fmax fmod atan2 tanh";

pub fn improve(
    mut diagnostic: Diagnostic,
    subject: &Subject,
    entry: &Entry,
    known: &Known,
) -> Diagnostic {
    let says = |part: &str| entry.message.contains(part);
    let name = entry.quoted().next().unwrap_or_default();
    let at = subject.unit.place_at(entry.line, entry.column);
    if let Some((_, code, help)) = ADVICE.iter().find(|(part, ..)| says(part)) {
        diagnostic.code = code.unwrap_or(diagnostic.code);
        diagnostic.help(*help)
    } else if says("address space") {
        address_space(diagnostic, subject, entry, &at)
    } else if says("file not found") {
        let all = format!("define it first, in a cell that begins `%%opencl --header {name}`");
        let help =
            Diagnostic::unknown("header", name, known.headers.iter().copied(), &all).help.clone();
        diagnostic.help(help)
    } else if says("unexpected type name")
        && matches!(CType::builtin(name), Some(CType::Vector(..)))
    {
        diagnostic
            .help(format!("a vector's type goes in parentheses before its values: `({name})(…)`"))
    } else if says("is ambiguous") || says("no matching function") {
        overloads::explain(diagnostic, subject, name, &at)
    } else if says("undeclared") || says("unknown type name") || says("implicit declaration") {
        undeclared(diagnostic, subject, name, &at)
    } else if let Some(word) = reserved_as_name(subject, entry, &at) {
        diagnostic.help(format!(
            "`{word}` is a reserved word in OpenCL C: choose another name, such as `{word}_value`"
        ))
    } else if entry.is_syntax() {
        diagnostic.help("look just before the mark for a missing `;`, bracket or operator; OpenCL C is C, without C++'s features")
    } else {
        let code = diagnostic.code;
        diagnostic.help(format!(
            "this is the device compiler's own message; `%help {code}` has the usual causes"
        ))
    }
}

fn reserved_as_name<'a>(subject: &'a Subject, entry: &Entry, at: &Place) -> Option<&'a str> {
    let on_line = |place: &Place| subject.unit.line_of(place) == subject.unit.line_of(at);
    let pair = subject.model.words.windows(2).find(|pair| {
        let reserved =
            Space::named(&pair[0].text).is_some() || matches!(&*pair[0].text, "kernel" | "half");
        reserved && matches!(&*pair[1].text, "=" | ";" | "[" | "," | "(") && on_line(&pair[0].at)
    });
    pair.filter(|_| entry.is_in_program()).map(|pair| &*pair[0].text)
}

/// Whether the word here could be a type or a qualifier, rather than a value.
fn may_declare(subject: &Subject, at: &Place) -> bool {
    subject.model.words.windows(3).find(|words| words[1].at.contains(&at.start)).is_none_or(
        |words| {
            let is_name = |text: &str| text.starts_with(|c: char| c.is_alphabetic() || c == '_');
            match [0, 2].map(|index| &*words[index].text) {
                ["(", ")" | "*"] | [";" | "{" | "}" | ",", "*"] => true,
                [before, "*"] => is_name(before) && before != "return",
                [_, after] => is_name(after),
            }
        },
    )
}

fn undeclared(mut diagnostic: Diagnostic, subject: &Subject, name: &str, at: &Place) -> Diagnostic {
    let (model, types) = (&subject.model, Type::builtin_names());
    diagnostic.message = format!("`{name}` is not declared");
    let own = model
        .variables
        .iter()
        .map(|v| v.name.as_str())
        .chain(model.types.keys().map(String::as_str));
    let functions = model.functions.iter().map(|function| function.name.as_str());
    let declaring = types.iter().map(String::as_str).chain(DECLARING.split_whitespace());
    let is_called = model.calls.iter().any(|call| call.name == name);
    let all = own
        .chain(functions)
        .chain(may_declare(subject, at).then_some(declaring).into_iter().flatten())
        .chain(COMMON_NAMES.split_whitespace())
        .chain(MATHS.split(' ').filter(|known| is_called && words::differ_by_a_slip(name, known)));
    let suffixed =
        name.strip_suffix('f').filter(|base| MATHS.split(' ').any(|known| known == *base));
    let sized = name.strip_suffix("_t").and_then(|base| {
        let bits: usize = base.trim_start_matches('u').strip_prefix("int")?.parse().ok()?;
        let same = |s: &clbook_language::Scalar| {
            s.size() * 8 == bits && s.is_signed() != base.starts_with('u')
        };
        clbook_language::Scalar::ALL.into_iter().find(same)
    });
    let help = if let Some(base) = suffixed {
        format!("write `{base}`: OpenCL has one name for every floating-point type")
    } else if let Some((base, mode)) = name
        .strip_suffix("_sat")
        .and_then(|it| it.rsplit_once("_rt"))
        .filter(|_| name.starts_with("convert_"))
    {
        format!("write `{base}_sat_rt{mode}`: `_sat` comes before the rounding")
    } else if let Some(scalar) = sized {
        format!("write `{}`: OpenCL's own types have fixed sizes", scalar.name())
    } else if model.function(name).is_some() {
        format!("move the function `{name}` above this line")
    } else if model.types.contains_key(&format!("struct {name}")) {
        format!("write `struct {name}`, or declare it with `typedef struct {{ … }} {name};`")
    } else if let Some(near) = words::nearest(name, all.filter(|known| known.len() > 1)) {
        format!("did you mean `{near}`?")
    } else if model.variables.iter().any(|variable| variable.name == name) {
        format!("`{name}` exists only inside the braces where it is declared, and after that line")
    } else {
        "declare it before this line; each cell is a program of its own, and buffers reach a kernel only as parameters".to_owned()
    };
    diagnostic.help(help)
}

fn address_space(
    mut diagnostic: Diagnostic,
    subject: &Subject,
    entry: &Entry,
    at: &Place,
) -> Diagnostic {
    diagnostic.code = Code::AddressSpace;
    let space_of = |ty: &str| {
        ty.split('*').next()?.split_whitespace().find_map(Space::named).or(Some(Space::Private))
    };
    // A type may be followed by `(aka '…')`, which repeats it.
    let plain: String = entry
        .message
        .split(" (aka ")
        .map(|part| part.split_once("')").map_or(part, |(_, rest)| rest))
        .collect();
    let spaces: Vec<Space> = plain.split('\'').skip(1).step_by(2).filter_map(space_of).collect();
    let target_first =
        entry.message.starts_with("initializing") || entry.message.starts_with("assigning to");
    let (given, wanted) = match spaces[..] {
        [first, second] if target_first => (second.name(), first.name()),
        [first, second] => (first.name(), second.name()),
        _ => return diagnostic.help("give the pointer the same address space as what it points to: `global`, `local` or `constant`"),
    };
    let model = &subject.model;
    let parameter = model.calls.iter().find_map(|call| {
        let position =
            call.arguments.iter().position(|argument| argument.at.contains(&at.start))?;
        model.functions[model.function(&call.name)?].parameters.get(position)
    });
    let assigned = model
        .uses
        .iter()
        .find(|used| used.at.end <= at.start && at.start - used.at.end <= 2)
        .map(|used| &used.variable);
    let declared = model.variables.iter().position(|variable| variable.at == *at);
    let receiver =
        parameter.or(declared.as_ref()).or(assigned).map(|&index| &model.variables[index]);
    if parameter.is_none()
        && model.calls.iter().any(|call| call.name == "printf" && call.at.contains(&at.start))
    {
        diagnostic.code = Code::PrintfFormat;
        diagnostic.message = "printf's first argument must be a string literal".to_owned();
        return diagnostic.help("write the format in quotation marks, in the call itself");
    }
    diagnostic.message =
        format!("a pointer to {given} memory is used where a pointer to {wanted} memory is wanted");
    if wanted == "private" {
        diagnostic =
            diagnostic.because("a pointer that names no address space points to private memory");
    }
    match receiver.and_then(|variable| Some((variable, variable.ty.target()?))) {
        Some((variable, target)) => diagnostic
            .also(
                Some(subject.span(&variable.at)).filter(|_| variable.at != *at),
                format!("points to {wanted} memory"),
            )
            .help(format!("declare it as `{given} {} *{}`", model.spell(target), variable.name)),
        None => diagnostic.help(format!(
            "write `{given}` before the type that is pointed to, in the cast or the declaration"
        )),
    }
}
