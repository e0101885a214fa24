//! Valid OpenCL C that a device's compiler refuses, or its library lacks.

use super::log::Entry;
use crate::{Known, Subject};
use clbook_language::{Scalar, lexer::Kind};
use clbook_report::{Code, Diagnostic};
use clbook_source::{CType, Place};

const SIMULATOR: &str = "the simulator has them: run `%device simulator`, then this cell again";

const QUALIFIERS: [&str; 3] = ["pipe", "generic", "__generic"];

struct Feature {
    what: &'static str,
    /// Its built-in names. In each, `{a,b}` stands for `a` and for `b`.
    names: &'static str,
    /// What its cell needs on the simulator. `None` if that lacks it too.
    standard: Option<Standard>,
    /// How to do without it.
    otherwise: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Standard {
    Default,
    Named,
}

const GENERIC: Feature = Feature {
    what: "generic pointers",
    names: "generic __generic to_{global,local,private} get_fence",
    standard: Some(Standard::Named),
    otherwise: "name each pointer's address space, as in `global int *p`",
};
const PROGRAM_SCOPE: Feature = Feature {
    what: "program-scope variables",
    names: "",
    standard: Some(Standard::Default),
    otherwise: "keep the value in a buffer, and pass that to the kernel",
};
const HALF: Feature = Feature {
    what: "`half` values",
    names: "",
    standard: Some(Standard::Default),
    otherwise: "compute in `float`, and use `vload_half(i, p)` and `vstore_half(x, i, p)`",
};
const DOUBLE: Feature = Feature {
    what: "`double` values",
    names: "",
    standard: Some(Standard::Default),
    otherwise: "use `float`",
};
const NAMED: [Feature; 7] = [
    Feature {
        what: "work-group functions",
        names: "work_group_{all,any,broadcast} work_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max}",
        standard: Some(Standard::Default),
        otherwise: "share the values through a `local` array, with barriers",
    },
    Feature {
        what: "sub-groups",
        names: "sub_group_{all,any,broadcast,barrier,ballot,broadcast_first,elect} sub_group_shuffle{,_xor,_up,_down} \
            sub_group_{reduce,scan_inclusive,scan_exclusive}_{add,min,max} get_sub_group_{id,local_id,size} \
            get_{max_sub_group_size,num_sub_groups,enqueued_num_sub_groups}",
        standard: Some(Standard::Default),
        otherwise: "share the values through a `local` array, with barriers",
    },
    Feature {
        what: "OpenCL C 2.0's atomics",
        names: "atomic_{int,uint,long,ulong,float,flag,init,work_item_fence} memory_order_{relaxed,acquire,release,acq_rel,seq_cst} \
            atomic_{load,store,exchange,compare_exchange_strong,compare_exchange_weak,flag_test_and_set,flag_clear}{,_explicit} \
            atomic_fetch_{add,sub,or,xor,and,min,max}{,_explicit} memory_scope_{work_item,work_group,device}",
        standard: Some(Standard::Named),
        otherwise: "use `atomic_add` and its kin on a plain `int`",
    },
    Feature {
        what: "OpenCL C 2.0's built-ins",
        names: "work_group_barrier get_{global,local}_linear_id get_enqueued_local_size ctz",
        standard: Some(Standard::Default),
        otherwise: "use those of OpenCL C 1.2, such as `barrier` and `get_global_id`",
    },
    GENERIC,
    Feature {
        what: "pipes",
        names: "pipe {read,write}_pipe {reserve,commit}_{read,write}_pipe reserve_id_t get_pipe_{num,max}_packets",
        standard: None,
        otherwise: "let one launch write a buffer, and the next read it",
    },
    Feature {
        what: "device-side enqueue",
        names: "enqueue_{kernel,marker} get_default_queue ndrange_{1D,2D,3D,t} queue_t clk_event_t CLK_ENQUEUE_FLAGS_{NO_WAIT,WAIT_KERNEL,WAIT_WORK_GROUP}",
        standard: None,
        otherwise: "launch the second kernel yourself, with another `%launch`",
    },
];

fn is_half(word: &str) -> bool {
    CType::builtin(word).and_then(|it| it.scalar()) == Some(Scalar::Half)
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, (choices, end))) =
        pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)))
    else {
        return pattern == name;
    };
    let mut rests =
        choices.split(',').filter_map(|choice| name.strip_prefix(start)?.strip_prefix(choice));
    rests.any(|rest| matches(end, rest))
}

/// The feature that a name belongs to, unless the program has a use of its own for the name.
fn feature_of(subject: &Subject, name: &str) -> Option<&'static Feature> {
    let model = &subject.model;
    let enqueues = || model.words.iter().any(|word| word.text.starts_with("enqueue_"));
    let is_own = model.function(name).is_some()
        || model.types.contains_key(name)
        || (name == "queue_t" && !enqueues());
    NAMED
        .iter()
        .find(|it| !is_own && it.names.split_whitespace().any(|pattern| matches(pattern, name)))
}

/// What one of the compiler's errors shows the device to lack.
pub fn refused(subject: &Subject, entry: &Entry, at: &Place, known: &Known) -> Option<Diagnostic> {
    let (model, says) = (&subject.model, |part: &str| entry.message.contains(part));
    let asks_for = |version: &str| known.options.contains(&format!("-cl-std=CL{version}"));
    let is_unknown =
        ["undeclared", "unknown type name", "implicit declaration"].into_iter().any(says);
    let named = |name: &str, at: &Place| {
        Some(diagnose(feature_of(subject, name)?, Some(name), known).at(subject.span(at)))
    };
    // An old compiler takes a new qualifier for a name, and stumbles somewhere near it.
    let qualifier = model.words.windows(2).find(|pair| {
        QUALIFIERS.contains(&&*pair[0].text)
            && pair[1].kind == Kind::Name
            && subject.unit.line_of(&pair[0].at) == subject.unit.line_of(at)
            && (is_unknown || entry.is_syntax() || says("qualifier") || says("type specifier"))
    });
    let name = entry.quoted().next().filter(|name| is_unknown && !QUALIFIERS.contains(name));
    if let Some(found) =
        qualifier.and_then(|pair| named(&pair[0].text, &pair[0].at)).or_else(|| named(name?, at))
    {
        return Some(found);
    }
    let feature = if entry.quoted().any(|it| it.split(' ').any(is_half))
        && (is_unknown || says("is not allowed") || says("cl_khr_fp16"))
        && subject.unit.text().contains("cl_khr_fp16")
    {
        &HALF
    } else if says("requires cl_khr_fp64") {
        &DOUBLE
    } else if says("program scope variable must reside in constant")
        && (asks_for("2") || asks_for("3"))
    {
        &PROGRAM_SCOPE
    } else if says("changes address space")
        && says("__private")
        && !says("__constant")
        && asks_for("2")
        && !model.words.iter().any(|word| word.text.ends_with("private"))
    {
        &GENERIC
    } else {
        return None;
    };
    Some(diagnose(feature, None, known).at(subject.span(at)))
}

/// A built-in that the driver declares and has no body for. A linker names no line, and mangles names.
pub fn unlinked(subject: &Subject, log: &str, known: &Known) -> Option<Diagnostic> {
    subject.model.calls.iter().find_map(|call| {
        let feature = feature_of(subject, &call.name).filter(|_| log.contains(&call.name))?;
        Some(diagnose(feature, Some(&call.name), known).at(subject.span(&call.at)))
    })
}

/// A version of the language that the driver refuses outright, as PoCL 5 does with 2.0.
pub fn version(log: &str, known: &Known) -> Option<Diagnostic> {
    let asked = known.options.split(' ').find_map(|it| it.strip_prefix("-cl-std=CL"))?;
    let instead = if asked.starts_with('3') {
        "leave the option out"
    } else {
        "begin the cell with `%%opencl -cl-std=CL3.0`"
    };
    let error = Diagnostic::error(Code::Unsupported, format!("this device lacks OpenCL C {asked}"))
        .help(format!(
            "{instead}. If that is not enough, run `%device simulator`, then this cell again"
        ));
    log.contains("doesn't support that OpenCL C version").then_some(error)
}

fn diagnose(feature: &Feature, name: Option<&str>, known: &Known) -> Diagnostic {
    let Feature { what, otherwise, .. } = feature;
    let old = known.options.split(' ').find(|option| option.starts_with("-cl-std=CL1"));
    let lacker =
        old.map_or("this device".to_owned(), |option| format!("with `{option}`, OpenCL C"));
    let message = match name {
        Some(name) => format!("{lacker} lacks {what}, which `{name}` belongs to"),
        None => format!("{lacker} lacks {what}"),
    };
    let is_unnamed = |standard| standard == Standard::Named && !known.options.contains("-cl-std=");
    let help = match feature.standard {
        None => format!("the simulator has none either: {otherwise}"),
        Some(standard) if old.is_some() || is_unnamed(standard) => {
            format!(
                "begin the cell with `%%opencl -cl-std=CL3.0`. If that is not enough, {SIMULATOR}\nor {otherwise}"
            )
        }
        Some(_) => format!("{SIMULATOR}\nor {otherwise}"),
    };
    Diagnostic::error(Code::Unsupported, message).help(help)
}
