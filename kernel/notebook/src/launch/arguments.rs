//! A launch's arguments, checked against the kernel's signature before any driver sees them.

use crate::Bench;
use crate::programs::Program;
use crate::running::Running;
use clbook_device::{Binding, DeviceInfo, Kernel};
use clbook_diagnosis::checker::Region;
use clbook_diagnosis::launch::KernelText;
use clbook_language::launch::{Argument, Launch};
use clbook_language::{Buffer, Number, Scalar, Type, Value};
use clbook_report::{Diagnostic, Result, Span, words};
use clbook_source::{CType, Model, Space, Variable};

#[derive(Default)]
pub struct Bound {
    pub bindings: Vec<Binding>,
    /// Each buffer once, however many parameters it is passed for.
    pub buffers: Vec<Buffer>,
    /// For each buffer, whether it is passed as `constant` memory.
    pub constant: Vec<bool>,
    pub regions: Vec<Region>,
    pub integers: Vec<(String, i128)>,
}

/// A parameter as the driver and the source together describe it.
struct Parameter {
    name: String,
    /// `global float *a`.
    declaration: String,
    span: Option<Span>,
    /// `None` for a parameter passed by value.
    points_to: Option<Space>,
    /// Of the value, or of what is pointed to.
    ty: CType,
}

fn parameters(program: &Program, kernel: &Kernel) -> Vec<Parameter> {
    let (text, model) = (KernelText::new(&program.subject, &kernel.name), &program.subject.model);
    let describe = |(position, reported): (usize, &Option<clbook_device::Parameter>)| {
        let declared = text.parameter(position);
        let reported = reported
            .clone()
            .or(declared.map(|variable| as_declared(model, variable)))
            .unwrap_or_default();
        let (name, base) = (reported.name, reported.type_name.trim_end_matches(['*', ' ']));
        let points_to = Space::named(&reported.space).filter(|space| *space != Space::Private);
        let from_source =
            declared.map(|variable| variable.ty.target().unwrap_or(&variable.ty).clone());
        let ty = CType::builtin(base)
            .or(from_source)
            .or_else(|| model.types.get(base).cloned())
            .unwrap_or_default();
        let declaration = points_to
            .map_or(format!("{base} {name}"), |space| format!("{} {base} *{name}", space.name()));
        Parameter {
            name,
            declaration,
            span: declared.map(|variable| program.subject.span(&variable.at)),
            points_to,
            ty,
        }
    };
    kernel.parameters.iter().enumerate().map(describe).collect()
}

fn as_declared(model: &Model, variable: &Variable) -> clbook_device::Parameter {
    let space = if let CType::Pointer(_, space) = variable.ty { space } else { Space::Private };
    let type_name = model.spell(variable.ty.target().unwrap_or(&variable.ty));
    clbook_device::Parameter {
        name: variable.name.clone(),
        type_name,
        space: space.name().to_owned(),
    }
}

/// `add(global float *a, int n)`.
pub fn signature(program: &Program, kernel: &str) -> String {
    let (text, model) = (KernelText::new(&program.subject, kernel), &program.subject.model);
    let declare = |variable: &Variable| {
        let ty = model.spell(&variable.ty);
        format!("{ty}{}{}", if ty.ends_with('*') { "" } else { " " }, variable.name)
    };
    let declarations: Vec<String> =
        (0..).map_while(|position| text.parameter(position)).map(declare).collect();
    format!("{kernel}({})", declarations.join(", "))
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
    let mut bound = Bound::default();
    for (parameter, (argument, span)) in std::iter::zip(&parameters, &launch.arguments) {
        let placed = |error: Diagnostic| match error.code {
            "argument-type" => {
                error.or_at(span.clone()).also(parameter.span.clone(), "the parameter")
            }
            _ => error.or_at(span.clone()),
        };
        let ty = match &parameter.ty {
            CType::Void => None,
            ty => Some(bench.lay_out(program, ty, running).map_err(placed)?),
        };
        let binding = bound.add(bench, parameter, ty, argument).map_err(placed)?;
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
    let error = Diagnostic::error("argument-count", message);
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
    Diagnostic::error("argument-type", message)
}

impl Parameter {
    fn how_to_pass(&self) -> String {
        let what = match (self.points_to, &self.ty) {
            (Some(Space::Local), _) => {
                "`local(N)`, which sets aside N elements for each work-group"
            }
            (Some(_), _) => "the name of a buffer, made with `%buffer`",
            (None, CType::Vector(..) | CType::Record(_)) => "its values in braces, as in `{1, 2}`",
            (None, _) => "a number",
        };
        format!("for `{}`, pass {what}", self.name)
    }
}

impl Bound {
    fn add(
        &mut self,
        bench: &Bench,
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
                let index = self.memory(buffer);
                self.constant[index] |= space == Space::Constant;
                let (bytes, buffer) = (buffer.bytes.len(), Some((buffer.declaration(), index)));
                self.regions.push(Region { parameter: name, element, bytes, buffer });
                return Ok(Binding::Memory(index));
            }
            (None, Argument::Value(value @ Value::Number(..)), Some(ty @ Type::Scalar(_)))
            | (
                None,
                Argument::Value(value @ Value::List(..)),
                Some(ty @ (Type::Vector(..) | Type::Struct(_))),
            ) => {
                return value.to_bytes(&ty).map(|bytes| self.value(name, &ty, bytes)).map_err(
                    |mut error| {
                        error.code =
                            if error.code == "bad-value" { "argument-type" } else { error.code };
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
            (_, Argument::Local(count), _) => format!("`local({count})`"),
            (_, Argument::Value(Value::List(..)), _) => "a list".to_owned(),
            (_, Argument::Value(_), _) => "a number".to_owned(),
            (_, Argument::Host(ty, _), _) => format!("a value of type `{ty}`"),
        };
        Err(wrong(format!("`{}` cannot take {given}", parameter.declaration))
            .help(parameter.how_to_pass()))
    }

    fn memory(&mut self, buffer: &Buffer) -> usize {
        self.buffers.iter().position(|known| known.name == buffer.name).unwrap_or_else(|| {
            self.buffers.push(buffer.clone());
            self.constant.push(false);
            self.buffers.len() - 1
        })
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
                Err(Diagnostic::error("limit-exceeded", message).help(help))
            }
        };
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

fn check_elements(buffer: &Buffer, wanted: &Type, parameter: &Parameter) -> Result<()> {
    let (held, name, size) = (&buffer.element, &buffer.name, buffer.bytes.len());
    let stands_for = match (held, wanted) {
        _ if held == wanted => return Ok(()),
        (Type::Struct(ours), Type::Struct(theirs)) if ours.size != theirs.size => {
            return Err(struct_sizes(held, wanted));
        }
        (Type::Struct(ours), Type::Struct(theirs))
            if ours.name == theirs.name && !ours.fields.is_empty() =>
        {
            return Err(wrong(format!(
                "`{name}` was made for an earlier definition of `{wanted}`"
            ))
            .help(format!("make `{name}` again")));
        }
        (Type::Scalar(ours), Type::Vector(theirs, _)) => ours == theirs,
        (_, Type::Array(row, _)) => return check_elements(buffer, row, parameter),
        _ => matches!(wanted, Type::Struct(_)),
    };
    if !stands_for {
        let remade = buffer.declaration().replacen(&held.to_string(), &wanted.to_string(), 1);
        return Err(wrong(format!(
            "the buffer `{name}` holds `{held}`s, but the parameter `{}` points to `{wanted}`s",
            parameter.name
        ))
        .because(format!(
            "nothing is converted: the kernel would take the same bytes for `{wanted}`s"
        ))
        .help(format!(
            "make the buffer with `%buffer {remade}`, or change the parameter to `{held}`"
        )));
    }
    if size.is_multiple_of(wanted.size()) {
        return Ok(());
    }
    let help = match wanted {
        Type::Vector(lane, 3) => format!(
            "a `{wanted}` takes the room of four; for packed triples, take a `{} *` and use `vload3`",
            lane.name()
        ),
        Type::Struct(_) => format!(
            "`%layout {wanted}` shows its padding; `%buffer {wanted} {name}[N]` lays the buffer out for you"
        ),
        _ => format!("make the length of `{name}` a multiple of {}", wanted.size() / held.size()),
    };
    Err(wrong(format!(
        "`{name}` has {size} bytes, which is not a whole number of `{wanted}`s of {} bytes each",
        wanted.size()
    ))
    .help(help))
}

fn struct_sizes(ours: &Type, theirs: &Type) -> Diagnostic {
    wrong(format!("`{ours}` has {} bytes here, but the kernel's `{theirs}` has {} on the device", ours.size(), theirs.size()))
        .because("the device aligns each vector to its own size, and a 3-vector takes the room of four")
        .help(format!("`%layout {theirs}` shows every offset: give the Rust struct `#[repr(C)]` and the same padding"))
}

/// A Rust number takes the parameter's type if it fits, as a number in a directive does.
fn convert(given: &Type, bytes: &[u8], wanted: &Type, parameter: &Parameter) -> Result<Vec<u8>> {
    let (ours, theirs) = (given.leaves(), wanted.leaves());
    let refusal =
        || wrong(format!("`{}` cannot take a value of type `{given}`", parameter.declaration));
    match (given, wanted) {
        (Type::Struct(_), Type::Struct(_) | Type::Vector(..)) if given.size() == wanted.size() => {
            return Ok(bytes.to_vec());
        }
        (Type::Struct(_), Type::Struct(_)) => return Err(struct_sizes(given, wanted)),
        (Type::Struct(_), _) | (_, Type::Struct(_)) => {
            return Err(refusal().help(parameter.how_to_pass()));
        }
        _ if ours.len() != theirs.len() => {
            return Err(refusal().help(format!("pass {}", words::count(theirs.len(), "number"))));
        }
        _ => {}
    }
    let mut converted = vec![0; wanted.size()];
    for (from, to) in std::iter::zip(ours, theirs) {
        let number = from.scalar.read(&bytes[from.offset..]);
        to.scalar.write(number, &mut converted[to.offset..]).map_err(|why| {
            wrong(format!(
                "{} does not fit `{}`: {why}",
                from.scalar.format(number),
                parameter.declaration
            ))
            .help(format!("pass a Rust `{}`", to.scalar.rust_name()))
        })?;
    }
    Ok(converted)
}
