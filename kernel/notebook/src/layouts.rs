//! Types by name, with the layout of structs as the device itself reports it.

use crate::Bench;
use crate::probe::Probe;
use crate::programs::Program;
use crate::running::Running;
use clbook_language::{Field, Scalar, Struct, Type};
use clbook_report::{Code, Diagnostic, Result, words};
use clbook_source::{CType, Model};
use std::sync::Arc;

/// Each number in an element may be looked at by itself, so there is a limit to them.
const MOST_NUMBERS: usize = 1 << 24;
const LARGEST_STRUCT: usize = 16 << 20;
const MOST_MEMBERS: usize = 10_000;

impl Bench {
    pub fn type_named(&mut self, name: &str, running: &mut Running) -> Result<Type> {
        if let Some(ty) = Type::named(name) {
            return Ok(ty);
        }
        let types = &self.programs.types;
        let Some((name, program)) =
            types.get_key_value(name).or_else(|| types.get_key_value(&format!("struct {name}")))
        else {
            let builtin = Type::builtin_names();
            let known = types.keys().chain(&builtin).map(String::as_str);
            let unknown = Diagnostic::unknown(
                "type",
                name,
                known,
                "use a type such as `int` or `float4`, or a struct from a `%%opencl` cell",
            );
            return Err(match CType::builtin(name).and_then(|ty| ty.scalar()) {
                Some(fixed) => unknown.help(format!(
                    "the size of `{name}` depends on the device: use `{}`",
                    fixed.name()
                )),
                None => unknown,
            });
        };
        let (name, program) = (name.clone(), program.clone());
        let program = self.current(program, running)?;
        let ty = program.subject.model.types.get(&name).cloned().ok_or_else(|| {
            Diagnostic::error(Code::UnknownName, format!("this device has no type named `{name}`"))
                .help(format!("in {}, an `#if` leaves it out", program.home()))
        })?;
        self.lay_out(&program, &ty, running)
    }

    pub fn lay_out(
        &mut self,
        program: &Program,
        ty: &CType,
        running: &mut Running,
    ) -> Result<Type> {
        let laid_out = self.lay_out_any(program, ty, running)?;
        if laid_out.leaf_count() <= MOST_NUMBERS {
            return Ok(laid_out);
        }
        let message =
            format!("one `{laid_out}` holds over {} numbers", words::number(MOST_NUMBERS));
        Err(Diagnostic::error(Code::LimitExceeded, message)
            .help("make the buffer long, and the type of its elements small"))
    }

    fn lay_out_any(
        &mut self,
        program: &Program,
        ty: &CType,
        running: &mut Running,
    ) -> Result<Type> {
        let model = &program.subject.model;
        let unsupported = || {
            Diagnostic::error(Code::ArgumentType, match ty { CType::Unknown | CType::Foreign(_) => "of the opaque types, clbook can pass `image2d_t`, `image3d_t` and `sampler_t` only".to_owned(), _ => format!("clbook cannot hold values of the type `{}`", model.spell(ty)) })
                .help("use numbers, vectors, and named structs of those and of arrays, without bit-fields")
        };
        let record = match ty {
            CType::Record(record) if !model.records[*record].members.is_empty() => *record,
            CType::Vector(lane, n) => return Ok(Type::Vector(*lane, *n)),
            CType::Array(element, Some(n @ 1..)) => {
                return Ok(Type::Array(self.lay_out_any(program, element, running)?.into(), *n));
            }
            _ => return ty.scalar().map(Type::Scalar).ok_or_else(unsupported),
        };
        if let Some(known) = program.layouts.borrow().get(&record) {
            return Ok(known.clone());
        }
        let root = &model.records[record].name;
        let mut questions = Vec::new();
        let mut ask = |question| {
            questions.push(question);
            (questions.len() < MOST_MEMBERS).then_some(1)
        };
        if model.least_size(ty) > LARGEST_STRUCT
            || (Walk { model, root, ask: &mut ask }).measure(ty, "").is_none()
        {
            return Err(unsupported()
                .because("a struct may have 16 MiB and some thousands of members at most"));
        }
        let mut answers =
            self.probe(program, &questions, running)?.ok_or_else(unsupported)?.into_iter();
        let laid_out = (Walk { model, root, ask: &mut |_| answers.next() }).measure(ty, "");
        let laid_out = laid_out
            .filter(|ty| (1..=LARGEST_STRUCT).contains(&ty.size()))
            .ok_or_else(unsupported)?;
        program.layouts.borrow_mut().insert(record, laid_out.clone());
        Ok(laid_out)
    }

    /// Has the device evaluate expressions at the end of the program. `None` if it cannot compile them.
    fn probe(
        &mut self,
        program: &Program,
        questions: &[String],
        running: &mut Running,
    ) -> Result<Option<Vec<usize>>> {
        let stores: String = questions
            .iter()
            .enumerate()
            .map(|(n, question)| format!("clbook_out[{n}] = {question};\n"))
            .collect();
        let text = format!(
            "{}\nkernel void clbook_layout(global ulong *clbook_out) {{\n{stores}}}\n",
            program.code.text
        );
        let probe = Probe {
            code: clbook_device::Code { text, options: program.code.options.clone() },
            kernel: "clbook_layout",
            answer_bytes: questions.len() * size_of::<u64>(),
            purpose: "the measuring of a struct",
        };
        let number = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes) as usize;
        let answer = probe.run(&mut self.hardware, running)?;
        Ok(answer.map(|bytes| bytes.as_chunks().0.iter().map(number).collect()))
    }
}

/// Goes through a struct twice in the same order: to collect the questions, and to use the answers.
struct Walk<'a> {
    model: &'a Model,
    root: &'a str,
    ask: &'a mut dyn FnMut(String) -> Option<usize>,
}

impl Walk<'_> {
    fn offset_of(&self, path: &str) -> String {
        path.strip_prefix('.')
            .map_or("0".to_owned(), |member| format!("__builtin_offsetof({}, {member})", self.root))
    }

    /// `path` leads from the root to a part of it: `.inner.values[0]`.
    fn measure(&mut self, ty: &CType, path: &str) -> Option<Type> {
        let whole = format!("(*(global {} *)0)", self.root);
        let size = (self.ask)(format!("sizeof({whole}{path})"))?;
        Some(match ty {
            CType::Vector(lane, n) => Type::Vector(*lane, *n),
            CType::Scalar(scalar) if scalar.size() == size => Type::Scalar(*scalar),
            CType::Array(element, _) => {
                let element = self.measure(element, &format!("{path}[0]"))?;
                let length = size.checked_div(element.size())?;
                Type::Array(element.into(), length.max(1))
            }
            CType::Record(record) => {
                let record = &self.model.records[*record];
                let align = (self.ask)(format!("__alignof__({whole}{path})"))?;
                let mut fields = Vec::new();
                for member in &record.members {
                    let inner = format!("{path}.{}", member.name);
                    let question = format!("{} - {}", self.offset_of(&inner), self.offset_of(path));
                    let offset = (self.ask)(question)?;
                    let (name, spelling) = (member.name.clone(), self.model.spell(&member.ty));
                    fields.push(Field {
                        name,
                        offset,
                        ty: self.measure(&member.ty, &inner)?,
                        spelling,
                    });
                }
                Type::Struct(Arc::new(Struct {
                    name: record.name.clone(),
                    size,
                    align,
                    is_union: record.is_union,
                    fields,
                }))
            }
            // Pointers, `size_t` and `bool` count as the unsigned integer of their size.
            _ => Type::Scalar(
                [Scalar::UChar, Scalar::UShort, Scalar::UInt, Scalar::ULong]
                    .into_iter()
                    .find(|s| s.size() == size)?,
            ),
        })
    }
}
