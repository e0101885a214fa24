//! The notebook's programs and headers, and building them.

use crate::hardware::stopped;
use crate::running::Running;
use crate::{Bench, directives, heavy};
use clbook_device::{Code, DeviceInfo, Kernel, Stop};
use clbook_diagnosis::{Known, Subject};
use clbook_language::Type;
use clbook_report::{Diagnostic, Result, Source};
use clbook_source::{Piece, Unit};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

pub struct Program {
    pub subject: Arc<Subject>,
    pub code: Code,
    /// What the current device has said of it, which is forgotten on a move to another.
    kernels: RefCell<Option<Vec<Kernel>>>,
    pub layouts: RefCell<HashMap<usize, Type>>,
}

impl Program {
    /// The name of its cell.
    pub fn home(&self) -> String {
        self.subject.span(&(0..0)).source.name.clone()
    }
}

#[derive(Default)]
pub struct Programs {
    /// By the name of each kernel and each type, the latest program to define it.
    pub kernels: BTreeMap<String, Rc<Program>>,
    pub types: BTreeMap<String, Rc<Program>>,
    pub headers: BTreeMap<String, Piece>,
}

impl Programs {
    fn read(
        &self,
        piece: &Piece,
        options: &[String],
        mut defines: Vec<String>,
        running: &Running,
    ) -> Result<Program> {
        let folders: Vec<String> =
            std::iter::once(".".to_owned()).chain(values_of("-I", options)).collect();
        let header =
            |name: &str| self.headers.get(name).cloned().or_else(|| header_file(&folders, name));
        defines.extend(values_of("-D", options));
        let unit = Unit::new(piece, &header)?;
        let subject = Arc::new(heavy::run(running, move || Subject::new(unit, &defines))?);
        let quote = |option: &String| {
            if option.contains(' ') { format!("\"{option}\"") } else { option.clone() }
        };
        let options = options.iter().map(quote).collect::<Vec<_>>().join(" ");
        // OpenCL takes the text as a C string.
        let code = Code {
            text: subject.unit.text().replace('\0', " "),
            options: options.replace('\0', ""),
        };
        Ok(Program { subject, code, kernels: RefCell::default(), layouts: RefCell::default() })
    }

    fn add(&mut self, program: Program) {
        let program = Rc::new(program);
        let kernels = program.kernels.borrow();
        self.kernels
            .extend(kernels.iter().flatten().map(|kernel| (kernel.name.clone(), program.clone())));
        self.types
            .extend(program.subject.model.types.keys().map(|name| (name.clone(), program.clone())));
    }

    pub fn forget_device(&self) {
        for program in self.kernels.values().chain(self.types.values()) {
            program.kernels.take();
            program.layouts.take();
        }
    }
}

/// What follows each `-D` or `-I`, joined to it or not.
fn values_of(flag: &str, options: &[String]) -> Vec<String> {
    let value = |(index, option): (usize, &String)| match option.strip_prefix(flag)? {
        "" => options.get(index + 1).cloned(),
        joined => Some(joined.to_owned()),
    };
    options.iter().enumerate().filter_map(value).collect()
}

fn header_file(folders: &[String], name: &str) -> Option<Piece> {
    let is_source = |path: &std::path::PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.len() < 1 << 24)
    };
    let path = folders.iter().map(|folder| Path::new(folder).join(name)).find(is_source)?;
    let source = Source::new(name, &String::from_utf8_lossy(&std::fs::read(path).ok()?));
    Some(Piece { code: source.text.clone(), source })
}

/// The macros that the device's compiler defines, as far as an `#if` is likely to ask.
fn predefined(device: &DeviceInfo, options: &[String]) -> Vec<String> {
    let standard = values_of("-cl-std=CL", options)
        .pop()
        .map_or("120".to_owned(), |version| version.replace('.', "") + "0");
    let versions =
        [100, 110, 120, 200, 300].map(|v| format!("CL_VERSION_{}_{}={v}", v / 100, v / 10 % 10));
    let others = [
        format!("__OPENCL_C_VERSION__={standard}"),
        "__OPENCL_VERSION__=120".into(),
        "__ENDIAN_LITTLE__".into(),
    ];
    device.extensions.iter().cloned().chain(versions).chain(others).collect()
}

impl Bench {
    /// A failed build replaces nothing.
    pub fn define(
        &mut self,
        piece: &Piece,
        options: &[String],
        running: &mut Running,
    ) -> Result<()> {
        let first_line = clbook_language::cell::first_line(&piece.source);
        let (device, _) =
            self.hardware.device(running).map_err(|error| error.or_at(first_line.clone()))?;
        let program = self.programs.read(piece, options, predefined(device, options), running)?;
        let found = self.build(&program, running).unwrap_or_else(|error| vec![error]);
        running.report_all(
            found.into_iter().map(|diagnostic| diagnostic.or_at(first_line.clone())).collect(),
        )?;
        self.programs.add(program);
        Ok(())
    }

    /// A header is compiled as part of the programs that include it, whose macros it may need.
    pub fn define_header(&mut self, name: String, piece: Piece, running: &Running) -> Result<()> {
        let program = self.programs.read(&piece, &[], Vec::new(), running)?;
        self.programs.add(program);
        self.programs.headers.insert(name, piece);
        Ok(())
    }

    fn build(&mut self, program: &Program, running: &mut Running) -> Result<Vec<Diagnostic>> {
        let (_, client) = self.hardware.device(running)?;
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
        let (found, build) = heavy::run(running, move || {
            let headers = headers.iter().map(String::as_str).collect();
            let known = Known { headers, directives: &directives::names(), options: &options };
            Ok((subject.diagnose(&build, &known), build))
        })?;
        program.kernels.replace(build.kernels.ok());
        Ok(found)
    }

    /// After a move to another device, this builds the kernel's program there.
    pub fn kernel(&mut self, name: &str, running: &mut Running) -> Result<(Rc<Program>, Kernel)> {
        let unknown = |programs: &Programs| {
            let otherwise = "define it in a `%%opencl` cell, with `kernel void` before its name, and run that cell";
            Diagnostic::unknown(
                "kernel",
                name,
                programs.kernels.keys().map(String::as_str),
                otherwise,
            )
        };
        let program =
            self.programs.kernels.get(name).cloned().ok_or_else(|| unknown(&self.programs))?;
        if program.kernels.borrow().is_none() {
            let errors = self.build(&program, running)?.into_iter().filter(Diagnostic::is_error);
            running.report_all(errors.collect())?;
        }
        let kernel =
            program.kernels.borrow().iter().flatten().find(|kernel| kernel.name == name).cloned();
        Ok((program, kernel.ok_or_else(|| unknown(&self.programs))?))
    }
}
