//! What a sampler's flags mean, and the uses of a sampler that OpenCL leaves undefined.

use crate::launch::KernelText;
use clbook_device::{Addressing, Sampler};
use clbook_report::{Code, Diagnostic, Result, Span, words};
use clbook_source::{CType, Call, Place};

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Normalized(bool),
    Addressing(Addressing),
    Linear(bool),
}

const FLAGS: [(&str, Setting); 9] = [
    ("CLK_NORMALIZED_COORDS_FALSE", Setting::Normalized(false)),
    ("CLK_NORMALIZED_COORDS_TRUE", Setting::Normalized(true)),
    ("CLK_ADDRESS_NONE", Setting::Addressing(Addressing::None)),
    ("CLK_ADDRESS_CLAMP_TO_EDGE", Setting::Addressing(Addressing::ClampToEdge)),
    ("CLK_ADDRESS_CLAMP", Setting::Addressing(Addressing::Clamp)),
    ("CLK_ADDRESS_REPEAT", Setting::Addressing(Addressing::Repeat)),
    ("CLK_ADDRESS_MIRRORED_REPEAT", Setting::Addressing(Addressing::MirroredRepeat)),
    ("CLK_FILTER_NEAREST", Setting::Linear(false)),
    ("CLK_FILTER_LINEAR", Setting::Linear(true)),
];

/// The sampler that these flags make.
pub fn from_flags(flags: &[Span]) -> Result<Sampler> {
    combine(&flags.iter().map(Span::text).collect::<Vec<_>>())
        .map_err(|(index, error)| error.at(flags[index].clone()))
}

/// An error comes with the index of the flag at fault.
fn combine(flags: &[&str]) -> Result<Sampler, (usize, Diagnostic)> {
    let (mut sampler, mut seen) = (Sampler::default(), Vec::<(&str, Setting)>::new());
    for (index, &flag) in flags.iter().enumerate() {
        let Some(&(_, setting)) = FLAGS.iter().find(|(name, _)| *name == flag) else {
            let names = FLAGS.map(|(name, _)| name);
            let all = format!("the flags are {}", words::names(names));
            return Err((index, Diagnostic::unknown("sampler flag", flag, names, &all)));
        };
        let contradicts = |known: &Setting| {
            *known != setting && std::mem::discriminant(known) == std::mem::discriminant(&setting)
        };
        if let Some((other, _)) = seen.iter().find(|(_, known)| contradicts(known)) {
            let message = format!("a sampler cannot have both `{other}` and `{flag}`");
            let help = "give one flag at most for each of coordinates, addressing and filter";
            return Err((index, Diagnostic::error(Code::ArgumentType, message).help(help)));
        }
        seen.push((flag, setting));
        match setting {
            Setting::Normalized(normalized) => sampler.normalized = normalized,
            Setting::Addressing(addressing) => sampler.addressing = addressing,
            Setting::Linear(linear) => sampler.linear = linear,
        }
    }
    Ok(sampler)
}

impl KernelText<'_> {
    /// A warning for the first undefined use of each sampler. `passed` has the kernel's sampler
    /// parameters, as variables, with their arguments.
    pub fn undefined_sampling(&self, passed: &[(usize, Sampler)]) -> Vec<Diagnostic> {
        let variables = self.subject.model.variables.iter().enumerate();
        let declared = variables.filter_map(|(index, variable)| {
            let initializer =
                variable.initializer.as_ref().filter(|_| variable.ty == CType::SAMPLER);
            Some((index, self.sampler_at(&initializer?.at)?))
        });
        let warning = |(variable, sampler): (usize, Sampler)| {
            self.builtins_given(variable).into_iter().find_map(|call| {
                let (what, help) = undefined(sampler, call)?;
                let message = format!("`{}` is undefined with {what}", call.name);
                let warning = Diagnostic::warning(Code::UndefinedSampling, message)
                    .at(self.subject.span(&call.at))
                    .because("devices differ in what they return, and none reports an error");
                Some(warning.help(help))
            })
        };
        passed.iter().copied().chain(declared).filter_map(warning).collect()
    }

    /// `None` unless the text is plain flags.
    fn sampler_at(&self, at: &Place) -> Option<Sampler> {
        let within = self.subject.model.words.iter().filter(|word| at.contains(&word.at.start));
        let flags = within.map(|word| &*word.text).filter(|text| !matches!(*text, "|" | "(" | ")"));
        combine(&flags.collect::<Vec<_>>()).ok()
    }
}

fn undefined(sampler: Sampler, call: &Call) -> Option<(&'static str, &'static str)> {
    let whole = call.arguments.get(2)?.ty.scalar().is_some_and(|lane| !lane.is_float());
    let repeats = matches!(sampler.addressing, Addressing::Repeat | Addressing::MirroredRepeat);
    Some(match sampler {
        Sampler { linear: true, .. } if call.name.ends_with('i') => (
            "a linear filter",
            "use `CLK_FILTER_NEAREST`, or blend pixels as floats with `read_imagef`",
        ),
        Sampler { normalized: false, .. } if repeats => (
            "a sampler that repeats but counts in pixels",
            "add `CLK_NORMALIZED_COORDS_TRUE` and give a `float2` that runs from 0 to 1, or use `CLK_ADDRESS_CLAMP_TO_EDGE`",
        ),
        Sampler { normalized: true, .. } if whole => (
            "integer coordinates and a normalised sampler",
            "use `CLK_NORMALIZED_COORDS_FALSE`, or give a `float2` that runs from 0 to 1",
        ),
        Sampler { linear: true, .. } if whole => (
            "integer coordinates and a linear filter",
            "use `CLK_FILTER_NEAREST`, or give a `float2`: the centre of pixel (x, y) is (x + 0.5f, y + 0.5f)",
        ),
        _ => return None,
    })
}
