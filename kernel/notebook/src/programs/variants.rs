//! Builds of a program with the macros that a launch gives.

use super::Program;
use crate::Bench;
use crate::running::Running;
use clbook_device::Kernel;
use clbook_language::launch::Launch;
use clbook_language::lexer;
use clbook_language::options::Define;
use clbook_report::{Code, Diagnostic, Result};
use std::rc::Rc;

/// An older one is built again if it is launched again.
const KEPT: usize = 32;

impl Bench {
    /// The launch's kernel.
    pub fn variant(
        &mut self,
        launch: &Launch,
        running: &mut Running,
    ) -> Result<(Rc<Program>, Kernel)> {
        let (base, kernel) = self.kernel(&launch.kernel, running)?;
        warn_of_namesakes(&base, launch, running);
        if launch.defines.is_empty() {
            return Ok((base, kernel));
        }
        let (options, shown) = (
            options_with(&base.options, &launch.defines),
            options_with(&[], &launch.defines).join(" "),
        );
        let fixed = Vec::from_iter(launch.defines.iter().map(|it| it.name.clone()));
        let known = base
            .variants
            .borrow()
            .iter()
            .find(|it| it.options == options && it.fixed == fixed)
            .cloned();
        let program = match known {
            Some(program) => program,
            None => {
                (0..fixed.len())
                    .try_for_each(|nth| check(&base, &launch.defines[nth], &fixed[..nth]))?;
                let program =
                    self.read(&base.piece, &options, &fixed, Some(&base.subject.unit), running)?;
                let errors =
                    self.build(&program, running)?.into_iter().filter(Diagnostic::is_error);
                running.report_all(
                    errors
                        .map(|it| it.because(format!("this is the build with `{shown}`")))
                        .collect(),
                )?;
                base.variants.borrow_mut().truncate(KEPT - 1);
                base.variants.borrow_mut().push_front(program.clone());
                program
            }
        };
        let kernel = program.kernel(&launch.kernel).ok_or_else(|| {
            Diagnostic::error(
                Code::UnknownName,
                format!("with `{shown}` there is no kernel named `{}`", launch.kernel),
            )
            .help(format!("in {}, an `#if` leaves it out", program.home()))
        })?;
        Ok((program, kernel))
    }
}

/// Without the cell's own values for those macros.
fn options_with(own: &[String], defines: &[Define]) -> Vec<String> {
    let (mut options, mut own) = (Vec::new(), own.iter());
    while let Some(option) = own.next() {
        let option = if option == "-D" {
            format!("-D{}", own.next().map_or("", String::as_str))
        } else {
            option.clone()
        };
        let name = option.strip_prefix("-D").and_then(|it| it.split(['=', '(']).next());
        if defines.iter().all(|it| Some(&*it.name) != name) {
            options.push(option);
        }
    }
    options
        .into_iter()
        .chain(defines.iter().map(|it| format!("-D{}={}", it.name, it.body)))
        .collect()
}

/// A misspelt macro would give a sweep of one build against itself.
fn check(base: &Program, Define { name, at, .. }: &Define, earlier: &[String]) -> Result<()> {
    if earlier.contains(name) {
        return Err(Diagnostic::error(Code::DirectiveSyntax, format!("`{name}` is given twice"))
            .at(at.clone())
            .help("remove one"));
    }
    let unit = &base.subject.unit;
    let texts = unit
        .headers
        .values()
        .flatten()
        .map(|it| &it.code)
        .chain([&base.piece.code])
        .chain(&base.options);
    if texts.flat_map(|text| lexer::tokens(text)).any(|token| token.text == name) {
        return Ok(());
    }
    let otherwise = format!("the program in {} never uses that name", base.home());
    Err(Diagnostic::unknown(
        "macro",
        name,
        unit.definitions.names().map(String::as_str),
        &otherwise,
    )
    .at(at.clone()))
}

fn warn_of_namesakes(base: &Program, launch: &Launch, running: &mut Running) {
    let is_unpassed = |name: &&String| {
        base.subject.unit.definitions.at(name, usize::MAX).is_some()
            && launch.defines.iter().all(|it| it.name != **name)
    };
    if let Some(name) = running.round.iter().map(|(name, _)| name).find(is_unpassed) {
        let warning = Diagnostic::warning(
            Code::BadValue,
            format!("the kernel keeps its own macro `{name}`, whatever the loop's `{name}` is"),
        );
        running.report(warning.at(launch.call_span.clone()).help(format!(
            "add `-D {name}={name}` to this line, or give the loop's variable another name"
        )));
    }
}
