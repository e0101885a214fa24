//! A launch's arguments, checked against the kernel's signature before any driver sees them.

mod images;
pub mod layout;
mod parameters;
mod redefined;
mod types;

pub use parameters::{parameters, signature};

use crate::Bench;
use crate::programs::Program;
use crate::running::Running;
use clbook_device::{Binding, DeviceInfo, Kernel, Sampler};
use clbook_diagnosis::findings::Region;
use clbook_diagnosis::launch::KernelText;
use clbook_diagnosis::samplers;
use clbook_language::launch::{Argument, Launch};
use clbook_language::{Buffer, Number, Scalar, Type, Value};
use clbook_report::{Code, Diagnostic, Result, words};
use clbook_source::{CType, Space};
use parameters::Parameter;
use types::{check_elements, convert};

#[derive(Default)]
pub struct Bound {
    pub bindings: Vec<Binding>,
    /// Each buffer once, however many parameters it is passed for.
    pub buffers: Vec<Buffer>,
    /// For each buffer, whether it is passed as `constant` memory.
    pub constant: Vec<bool>,
    pub regions: Vec<Region>,
    pub integers: Vec<(String, i128)>,
    /// Each parameter's name, and the type of its value or of what it points to.
    pub parameters: Vec<(String, Option<Type>)>,
    /// Each with its parameter, as a variable of the program's model.
    pub samplers: Vec<(usize, Sampler)>,
}

pub fn bind(
    bench: &mut Bench,
    launch: &Launch,
    program: &Program,
    kernel: &Kernel,
    running: &mut Running,
) -> Result<Bound> {
    let parameters = parameters(program, kernel);
    if parameters.len() != launch.arguments.len() {
        return Err(miscounted(launch, &parameters)
            .because(format!("the kernel is `{}`", signature(program, &kernel.name))));
    }
    let (mut bound, text) = (Bound::default(), KernelText::new(&program.subject, &kernel.name));
    for (parameter, (argument, span)) in std::iter::zip(&parameters, &launch.arguments) {
        let placed = |error: Diagnostic| match error.code {
            Code::ArgumentType => {
                error.or_at(span.clone()).also(parameter.span.clone(), "the parameter")
            }
            _ => error.or_at(span.clone()),
        };
        let ty = match &parameter.ty {
            CType::Void | CType::Opaque(_) => None,
            ty => Some(bench.lay_out(program, ty, running).map_err(placed)?),
        };
        if let (Argument::Buffer(name), Some(ty)) = (argument, &ty) {
            redefined::check(bench, program, name, ty, running).map_err(placed)?;
        }
        let binding = bound.add(bench, &text, parameter, ty.clone(), argument).map_err(placed)?;
        bound.parameters.push((parameter.name.clone(), ty));
        bound.bindings.push(binding);
    }
    Ok(bound)
}

fn miscounted(launch: &Launch, parameters: &[Parameter]) -> Diagnostic {
    let given = launch.arguments.len();
    let message = format!(
        "`{}` takes {}, but this launch gives {given}",
        launch.kernel,
        words::count(parameters.len(), "argument")
    );
    let error = Diagnostic::error(Code::ArgumentCount, message);
    // A `local` pointer is the one most often forgotten, wherever it stands.
    let has_local =
        launch.arguments.iter().any(|(argument, _)| matches!(argument, Argument::Local(_)));
    let forgotten =
        parameters.iter().find(|parameter| parameter.points_to == Some(Space::Local) && !has_local);
    match parameters.get(given).map(|last| forgotten.unwrap_or(last)) {
        Some(missing) => error
            .also(missing.span.clone(), "this needs an argument too")
            .help(missing.how_to_pass()),
        None => error.help("remove the extra arguments, or add parameters to the kernel"),
    }
}

fn wrong(message: String) -> Diagnostic {
    Diagnostic::error(Code::ArgumentType, message)
}

impl Bound {
    fn add(
        &mut self,
        bench: &Bench,
        text: &KernelText,
        parameter: &Parameter,
        ty: Option<Type>,
        argument: &Argument,
    ) -> Result<Binding> {
        let (name, bytes) = (parameter.name.clone(), Type::Scalar(Scalar::UChar));
        let given = match (parameter.points_to, argument, ty) {
            (Some(Space::Local), Argument::Local(count @ 1..), ty) => {
                let element = ty.unwrap_or(bytes);
                let bytes = count.saturating_mul(element.size());
                self.regions.push(Region { parameter: name, element, bytes, buffer: None });
                return Ok(Binding::Local(bytes));
            }
            (Some(space @ (Space::Global | Space::Constant)), Argument::Buffer(buffer), ty) => {
                let buffer = bench.buffers.get(buffer)?;
                let element = ty.unwrap_or(buffer.element.clone());
                check_elements(buffer, &element, parameter)?;
                let index = self.memory(buffer, false)?;
                self.constant[index] |= space == Space::Constant;
                let (bytes, buffer) = (buffer.bytes.len(), Some((buffer.declaration(), index)));
                self.regions.push(Region { parameter: name, element, bytes, buffer });
                return Ok(Binding::Memory(index));
            }
            (None, Argument::Buffer(buffer), None)
                if [CType::IMAGE, CType::VOLUME].contains(&parameter.ty) =>
            {
                let buffer = bench.buffers.get(buffer)?;
                let memory = self.memory(buffer, true)?;
                return images::describe(buffer, memory, parameter, text).map(Binding::Image);
            }
            (Some(Space::Global | Space::Constant), Argument::Null, _) => {
                return Ok(Binding::Address(0));
            }
            (None, Argument::Sampler(flags), None) if parameter.ty == CType::SAMPLER => {
                let sampler = samplers::from_flags(flags)?;
                self.samplers.extend(parameter.variable.map(|variable| (variable, sampler)));
                return Ok(Binding::Sampler(sampler));
            }
            (None, Argument::Value(value @ Value::Number(..)), Some(ty @ Type::Scalar(_)))
            | (
                None,
                Argument::Value(value @ Value::List(..)),
                Some(ty @ (Type::Vector(..) | Type::Struct(_))),
            ) => {
                return value.to_bytes(&ty).map(|bytes| self.value(name, &ty, bytes)).map_err(
                    |mut error| {
                        error.code = if error.code == Code::BadValue {
                            Code::ArgumentType
                        } else {
                            error.code
                        };
                        error
                    },
                );
            }
            (None, Argument::Host(given, bytes), Some(ty)) => {
                return convert(given, bytes, &ty, parameter)
                    .map(|bytes| self.value(name, &ty, bytes));
            }
            (_, Argument::Buffer(buffer), _) => format!(
                "the buffer `{}`",
                bench
                    .buffers
                    .get(buffer)
                    .map_err(|error| error.because(parameter.how_to_pass()))?
                    .name
            ),
            (_, Argument::Null, _) => "`NULL`".to_owned(),
            (_, Argument::Sampler(_), _) => "a sampler".to_owned(),
            (_, Argument::Local(count), _) => format!("`local({count})`"),
            (_, Argument::Value(Value::List(..)), _) => "a list".to_owned(),
            (_, Argument::Value(_), _) => "a number".to_owned(),
            (_, Argument::Host(ty, _), _) => format!("a value of type `{ty}`"),
        };
        Err(wrong(format!("`{}` cannot take {given}", parameter.declaration))
            .help(parameter.how_to_pass()))
    }

    fn memory(&mut self, buffer: &Buffer, as_image: bool) -> Result<usize> {
        let Some(index) = self.buffers.iter().position(|known| known.name == buffer.name) else {
            self.buffers.push(buffer.clone());
            self.constant.push(false);
            return Ok(self.buffers.len() - 1);
        };
        let is_image = |it: &Binding| matches!(it, Binding::Image(image) if image.memory == index);
        match as_image || self.bindings.iter().any(is_image) {
            true => Err(images::passed_twice(buffer)),
            false => Ok(index),
        }
    }

    fn value(&mut self, name: String, ty: &Type, bytes: Vec<u8>) -> Binding {
        if let Type::Scalar(scalar) = ty
            && let Number::Int(value) = scalar.read(&bytes)
        {
            self.integers.push((name, value));
        }
        Binding::Value(bytes)
    }

    /// Whether the device has room for all this.
    pub fn check_fit(&self, kernel: &Kernel, device: &DeviceInfo) -> Result<()> {
        let within = |what: String, size: u64, most: u64, help: &str| {
            let message = format!(
                "{what} takes {}, and this device allows {}",
                words::bytes(size),
                words::bytes(most)
            );
            if size <= most {
                Ok(())
            } else {
                Err(Diagnostic::error(Code::LimitExceeded, message).help(help))
            }
        };
        for binding in &self.bindings {
            if let Binding::Image(image) = binding {
                images::check_fit(image, &self.buffers[image.memory], device)?;
            }
        }
        let passed = self
            .regions
            .iter()
            .filter(|region| region.buffer.is_none())
            .map(|region| region.bytes as u64);
        let local = passed.fold(kernel.local_memory, u64::saturating_add);
        within(
            "a work-group's local memory".to_owned(),
            local,
            device.local_memory,
            "use smaller tiles, or a buffer in global memory",
        )?;
        std::iter::zip(&self.buffers, &self.constant).try_for_each(|(buffer, constant)| {
            let (what, size) = (format!("the buffer `{}`", buffer.name), buffer.bytes.len() as u64);
            match constant {
                true => within(
                    what,
                    size,
                    device.constant_memory,
                    "declare its parameter `global const` in place of `constant`",
                ),
                false => within(what, size, device.max_allocation, "split it into smaller buffers"),
            }
        })
    }
}
