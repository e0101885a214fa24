//! Reading a cell's program, and building it on the device.

use super::{Program, Programs, values_of};
use crate::hardware::stopped;
use crate::running::Running;
use crate::{Bench, folders, heavy};
use clbook_device::{Code, Kernel, Stop};
use clbook_diagnosis::{Known, Subject};
use clbook_language::cell::first_line;
use clbook_language::{Scalar, lexer};
use clbook_report::{Diagnostic, Result};
use clbook_source::{Defines, Include, Piece, Unit};
use std::rc::Rc;
use std::sync::Arc;

impl Bench {
    pub fn define(
        &mut self,
        piece: &Piece,
        options: &[String],
        running: &mut Running,
    ) -> Result<Rc<Program>> {
        let placed = |error: Diagnostic| {
            let error = error.or_at(first_line(&piece.source));
            match error.code {
                clbook_report::Code::Interrupted => {
                    error.help("nothing is lost; run this cell again before launching its kernels")
                }
                _ => error,
            }
        };
        let program = self.read(piece, options, &[], None, running).map_err(|error| {
            self.programs.mark_unread(&piece.source);
            placed(error)
        })?;
        let found = self.build(&program, running).unwrap_or_else(|error| vec![error]);
        running
            .report_all(
                found.into_iter().map(|it| self.for_a_directives_name(placed(it))).collect(),
            )
            .inspect_err(|_| self.programs.mark_unbuilt(&program))?;
        self.programs.mark_plain(&program);
        self.programs.add(program.clone());
        Ok(program)
    }

    /// A program cannot see the names that only directives give a value.
    fn for_a_directives_name(&self, error: Diagnostic) -> Diagnostic {
        let Some(at) = error.span.clone().filter(|_| error.message.contains("not declared")) else {
            return error;
        };
        let (name, words) =
            (at.text(), Vec::from_iter(lexer::tokens(&at.source.text).map(|it| it.text)));
        let gives = |it: &[&str]| {
            matches!(it, ["%", "let" | "for", last] | ["-", "D", last] if *last == name)
                || it[0] == "-" && it[1].strip_prefix('D') == Some(name)
        };
        if !self.numbers.contains_key(name) && !words.windows(3).any(gives) {
            return error;
        }
        let value = self.numbers.get(name).map_or("16".to_owned(), |it| Scalar::Double.format(*it));
        error.because("a program is built before its directives run, and does not see their numbers").help(format!("add `#define {name} {value}`, which a launch's `-D {name}=…` overrules, or make `{name}` a parameter"))
    }

    /// A program that a Rust cell has built for itself. Its names are not the notebook's.
    pub fn adopt(
        &mut self,
        piece: &Piece,
        options: &[String],
        running: &mut Running,
    ) -> Result<Rc<Program>> {
        let program = self.read(piece, options, &[], None, running)?;
        self.build(&program, running).map(|_| program)
    }

    /// A header is compiled as part of the programs that include it, whose macros it may need.
    pub fn define_header(
        &mut self,
        name: String,
        piece: Piece,
        running: &mut Running,
    ) -> Result<Rc<Program>> {
        let program = self.read(&piece, &[], &[], None, running)?;
        self.programs.add(program.clone());
        self.programs.headers.insert(name, piece);
        Ok(program)
    }

    /// `before` is an earlier reading of the same piece, whose headers are kept.
    pub(super) fn read(
        &mut self,
        piece: &Piece,
        options: &[String],
        fixed: &[String],
        before: Option<&Unit>,
        running: &mut Running,
    ) -> Result<Rc<Program>> {
        let quote = |option: &String| {
            if option.contains(' ') { format!("\"{option}\"") } else { option.clone() }
        };
        // OpenCL takes the options and the text as C strings.
        let line = options.iter().map(quote).collect::<Vec<_>>().join(" ").replace('\0', "");
        let Bench { programs, hardware, .. } = self;
        // Each macro that turns out to exist may open a branch that asks about others.
        let unit = loop {
            let header = |include: &Include| match before.and_then(|it| it.headers.get(include)) {
                Some(kept) => kept.as_deref().cloned(),
                None => programs.header(include, options),
            };
            let driver = programs.driver_macros.known(&line);
            let unit = Unit::new(
                piece,
                &header,
                &Defines { given: values_of("-D", options), fixed: fixed.to_vec(), driver },
            )?;
            if !programs.driver_macros.learn(&unit.asked, &line, hardware, running)? {
                break unit;
            }
        };
        let subject = Arc::new(heavy::run(running, move || Subject::new(unit))?);
        let (is_for_another_device, kernels, standard, layouts, variants) = Default::default();
        Ok(Rc::new(Program {
            piece: piece.clone(),
            options: options.to_vec(),
            fixed: fixed.to_vec(),
            variants,
            code: Code { text: subject.unit.text().replace('\0', " "), options: line },
            subject,
            is_for_another_device,
            kernels,
            standard,
            layouts,
        }))
    }

    /// The program as the device in use reads it.
    pub fn current(&mut self, program: Rc<Program>, running: &mut Running) -> Result<Rc<Program>> {
        if !program.is_for_another_device.get() {
            return Ok(program);
        }
        let unit = &program.subject.unit;
        let new =
            self.read(&program.piece, &program.options, &program.fixed, Some(unit), running)?;
        self.programs.replace(&program, &new);
        Ok(new)
    }

    pub(super) fn build(
        &mut self,
        program: &Program,
        running: &mut Running,
    ) -> Result<Vec<Diagnostic>> {
        let (device, client) = self.hardware.device(running)?;
        folders::ensure_cache_for(device)?;
        let subject = program.subject.clone();
        let build = match client.build(&program.code, &mut || !running.interrupt.is_raised()) {
            Ok(build) => build,
            // Recursion, for one, can crash a compiler.
            Err(stop @ Stop::Died(_)) => {
                let mut found = heavy::run(running, move || Ok(subject.lint()))?;
                if !found.iter().any(Diagnostic::is_error) {
                    found.push(stopped(stop, "the build"));
                }
                return Ok(found);
            }
            Err(stop) => return Err(stopped(stop, "the build")),
        };
        let headers: Vec<String> = self.programs.headers.keys().cloned().collect();
        let options = program.code.options.clone();
        let directives = self.directives.clone();
        let (found, build) = heavy::run(running, move || {
            let headers = headers.iter().map(String::as_str).collect();
            let known = Known { headers, directives: &directives, options: &options };
            Ok((subject.diagnose(&build, &known), build))
        })?;
        program.standard.set(build.standard);
        program.kernels.replace(build.kernels.ok());
        Ok(found)
    }

    /// After a move to another device, this builds the kernel's program there.
    pub fn kernel(&mut self, name: &str, running: &mut Running) -> Result<(Rc<Program>, Kernel)> {
        let unknown = |programs: &Programs| {
            let otherwise = "define it in a `%%opencl` cell, with `kernel void` before its name, and run that cell";
            let known = programs.kernels.keys().map(String::as_str);
            Diagnostic::unknown("kernel", name, known, otherwise)
        };
        let program = self.programs.kernels.get(name).cloned();
        if let Some(stale) = self.programs.stale.get(name) {
            return Err(stale.refusal(name, program.is_some()));
        }
        let program = self.current(program.ok_or_else(|| unknown(&self.programs))?, running)?;
        if program.kernels.borrow().is_none() {
            let errors = self.build(&program, running)?.into_iter().filter(Diagnostic::is_error);
            running.report_all(errors.collect())?;
        }
        let kernel = program.kernel(name);
        Ok((program, kernel.ok_or_else(|| unknown(&self.programs))?))
    }
}
