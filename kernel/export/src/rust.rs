//! The host program in Rust, as a Cargo project that uses opencl3.

use crate::host::{Data, Host, Origin, Passed, SETTINGS, step};
use crate::print::{self, Printer};
use crate::shape::{self, Record, Shape};
use crate::text::{indent, list, sides, steps};
use crate::{File, Memory, names};
use clbook_language::Scalar;
use std::collections::BTreeSet;

const DEVICE: &str = r#"let (gpus, all) = (get_all_devices(CL_DEVICE_TYPE_GPU)?, get_all_devices(CL_DEVICE_TYPE_ALL)?);
let device = Device::new(*gpus.first().or(all.first()).ok_or("there is no OpenCL device")?);
let context = Context::from_device(&device)?;
let queue = CommandQueue::create_default(&context, 0)?;"#;

pub fn files(host: &Host) -> Vec<File> {
    let manifest = format!(
        "[package]\nname = \"{}-host\"\nversion = \"0.1.0\"\nedition = \"2021\"\n\n\
         [dependencies]\nopencl3 = \"0.12\"\n\n\
         # This keeps the project apart from any workspace in a folder above it.\n[workspace]\n",
        names::snake(&host.launch.kernel).replace('_', "-")
    );
    vec![File::text("src/main.rs", program(host)), File::text("Cargo.toml", manifest)]
}

fn program(host: &Host) -> String {
    let mut parts = vec![format!(
        "//! The host's side of one launch of `{}`, which is in kernel.cl. Start it with `cargo run`.\n\n{}",
        host.launch.kernel,
        imports(host)
    )];
    parts.extend(host.records.all.iter().map(|record| definition(record)));
    parts.push(format!(
        r#"fn main() -> Result<(), Box<dyn Error>> {{
    // {}
    let settings = {SETTINGS:?};
    for (name, value) in settings {{
        if std::env::var_os(name).is_none() {{
            std::env::set_var(name, value);
        }}
    }}

{}
    Ok(())
}}
"#,
        step::SETTINGS,
        main(host)
    ));
    let helpers = [
        (include_str!("rust/upload.rs.txt"), host.memories.iter().any(|(m, _)| m.image.is_none())),
        (include_str!("rust/image.rs.txt"), host.has_images()),
        (include_str!("rust/load.rs.txt"), !host.data_files().is_empty()),
        (include_str!("rust/half.rs.txt"), host.prints_half()),
        (include_str!("rust/spell.rs.txt"), host.prints_floats()),
    ];
    parts.extend(helpers.iter().filter(|(_, used)| *used).map(|(text, _)| (*text).to_owned()));
    parts.join("\n")
}

fn imports(host: &Host) -> String {
    let mut memory = BTreeSet::new();
    for (used, _) in &host.memories {
        memory.extend([used.access(), "CL_MEM_COPY_HOST_PTR", "ClMem", "cl_mem_flags"]);
        match &used.image {
            Some(image) => {
                memory.extend([
                    image.order,
                    image.channel,
                    "CL_MEM_OBJECT_IMAGE2D",
                    "CL_MEM_OBJECT_IMAGE3D",
                ]);
                memory.extend(["Image", "cl_image_desc", "cl_image_format"]);
            }
            None => memory.extend(["Buffer"]),
        }
    }
    for (_, sampler) in host.samplers() {
        memory.extend(["Sampler", sampler.addressing, sampler.filter]);
    }
    let memory = Vec::from_iter(memory);
    let lines = [
        Some("use opencl3::command_queue::CommandQueue;\nuse opencl3::context::Context;".to_owned()),
        Some(
            "use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device, get_all_devices};\n\
             use opencl3::kernel::Kernel;"
                .to_owned(),
        ),
        (!memory.is_empty()).then(|| list("use opencl3::memory::{", &memory, "};", None)),
        Some("use opencl3::program::Program;".to_owned()),
        host.results().next().map(|_| "use opencl3::types::CL_BLOCKING;".to_owned()),
        Some("use std::error::Error;\nuse std::ptr::null;\n".to_owned()),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn main(host: &Host) -> String {
    let build = format!(
        r#"let source = include_str!("../kernel.cl");
let program = Program::create_and_build_from_source(&context, source, {:?})
    .unwrap_or_else(|log| panic!("{{log}}"));
// {}
let kernel = Kernel::create(&program, {:?}).or_else(|_| Kernel::create(&program, {:?}))?;"#,
        host.launch.options,
        step::RENAMED,
        host.launch.kernel,
        host.renamed_kernel()
    );
    let vectors = host.memories.iter().map(|(memory, data)| vector(data, memory.writable));
    let samplers = host.samplers().map(|(name, sampler)| {
        let normalized = format!("{}.into()", sampler.normalized);
        let arguments = ["&context", &normalized, sampler.addressing, sampler.filter];
        call(&format!("let {name} = Sampler::create"), &arguments)
    });
    steps(&[
        (step::DEVICE, vec![DEVICE.to_owned()]),
        (step::BUILD, vec![build]),
        (step::DATA, vectors.chain(host.values().map(value)).collect()),
        (step::UPLOAD, host.memories.iter().map(|(memory, data)| upload(memory, data)).collect()),
        (step::SAMPLERS, samplers.collect()),
        (step::ARGUMENTS, arguments(host).into_iter().collect()),
        (step::LAUNCH, launch(host)),
        (step::READ, host.results().map(|(memory, data)| result(memory, data)).collect()),
    ])
}

fn call(start: &str, arguments: &[&str]) -> String {
    list(&format!("{start}("), arguments, ")?;", None)
}

fn unsafely(reason: &str, code: &str) -> String {
    format!("// SAFETY: {reason}.\nunsafe {{\n{}\n}}", indent(code))
}

fn type_name(shape: &Shape) -> String {
    match shape {
        Shape::Number(scalar) => scalar.rust_name().to_owned(),
        Shape::Vector(lane, n) => format!("[{}; {}]", lane.rust_name(), n.next_power_of_two()),
        Shape::Array(element, n) => format!("[{}; {n}]", type_name(element)),
        Shape::Record(record) => record.name.clone(),
    }
}

fn definition(record: &Record) -> String {
    let members: String =
        record.members.iter().map(|m| format!("{}: {},\n", m.name, type_name(&m.shape))).collect();
    let (name, size) = (&record.name, record.device.size);
    format!(
        "/// {}\n#[repr(C{})]\n#[derive(Clone, Copy)]\nstruct {name} {{\n{}\n}}\n\
         const _: () = assert!(size_of::<{name}>() == {size});\n",
        record.comment(),
        if record.packed { ", packed" } else { "" },
        indent(&members),
    )
}

fn literal(shape: &Shape, bytes: &[u8]) -> String {
    let parts: Vec<String> =
        shape.parts(bytes).iter().map(|(shape, bytes)| literal(shape, bytes)).collect();
    match shape {
        Shape::Number(scalar) => {
            let [nan, infinity] =
                ["NAN", "INFINITY"].map(|n| format!("{}::{n}", scalar.rust_name()));
            shape::number(*scalar, bytes, "", [&nan, &infinity])
        }
        Shape::Record(record) => {
            let members = std::iter::zip(&record.members, parts);
            let given: Vec<String> =
                members.map(|(m, part)| format!("{}: {part}", m.name)).collect();
            format!("{} {{ {} }}", record.name, given.join(", "))
        }
        _ if parts.len() > 2 && parts.iter().all(|part| *part == parts[0]) => {
            format!("[{}; {}]", parts[0], parts.len())
        }
        _ => format!("[{}]", parts.join(", ")),
    }
}

fn vector(data: &Data, mutable: bool) -> String {
    let keyword = if mutable { "let mut" } else { "let" };
    let start = format!("{keyword} {}: Vec<{}> =", data.host(), type_name(&data.shape));
    match data.origin {
        Origin::File => format!("{start} load({:?}, {})?;", data.file(), data.count),
        Origin::Repeated => {
            format!("{start} vec![{}; {}];", literal(&data.shape, data.first()), data.count)
        }
        Origin::Literal => {
            let items: Vec<String> = data.elements().map(|e| literal(&data.shape, e)).collect();
            list(&format!("{start} vec!["), &items, "];", data.row)
        }
    }
}

fn value(data: &Data) -> String {
    if data.origin == Origin::File {
        return vector(data, false);
    }
    let (ty, value) = (type_name(&data.shape), literal(&data.shape, data.first()));
    format!("let {}: {ty} = {value};", data.host())
}

fn upload(memory: &Memory, data: &Data) -> String {
    let (start, host) = (format!("let {} = upload", data.device()), format!("&{}", data.host()));
    let Some(image) = &memory.image else {
        return call(&start, &["&context", memory.access(), &host]);
    };
    let format = format!("({}, {})", image.order, image.channel);
    let size = format!("({})", image.sides());
    call(&format!("{start}_image"), &["&context", memory.access(), &format, &size, &host])
}

fn arguments(host: &Host) -> Option<String> {
    let set = |(index, (parameter, passed)): (usize, &(&str, Passed))| {
        let (method, value) = match passed {
            Passed::Memory(name) | Passed::Sampler(name, _) => {
                ("set_arg", format!("&{name}.get()"))
            }
            Passed::Value(data) if data.origin == Origin::File => {
                ("set_arg", format!("&{}[0]", data.host()))
            }
            Passed::Value(data) => ("set_arg", format!("&{}", data.host())),
            Passed::Null => ("set_arg", "&null::<u8>()".to_owned()),
            Passed::Local(shape, count) => {
                ("set_arg_local_buffer", format!("{count} * size_of::<{}>()", type_name(shape)))
            }
        };
        format!("kernel.{method}({index}, {value})?; // {parameter}\n")
    };
    let code: String = host.arguments.iter().enumerate().map(set).collect();
    (!code.is_empty()).then(|| unsafely("each value has the type of its parameter", &code))
}

fn launch(host: &Host) -> Vec<String> {
    let (global, local) = (&host.launch.global, &host.launch.local);
    let (declared, passed) = match local {
        Some(local) => {
            (format!("let local = [{}]; // in a work-group", sides(local)), "local.as_ptr()")
        }
        None => (
            "let local = null(); // the driver chooses the size of a work-group".to_owned(),
            "local",
        ),
    };
    let dimensions = global.len().to_string();
    let arguments = ["kernel.get()", &dimensions, "null()", "global.as_ptr()", passed, "&[]"];
    vec![
        format!("let global = [{}]; // work-items in all", sides(global)),
        declared,
        unsafely(
            "only as far as the kernel stays inside its buffers, which Rust cannot check",
            &call("queue.enqueue_nd_range_kernel", &arguments),
        ),
        "queue.finish()?;".to_owned(),
    ]
}

fn result(memory: &Memory, data: &Data) -> String {
    let (host, device) = (data.host(), format!("&{}", data.device()));
    let read = match &memory.image {
        Some(image) => {
            let extent = format!("[0, 0, 0].as_ptr(), [{}].as_ptr()", image.sides());
            let pixels = format!("{host}.as_mut_ptr().cast()");
            call(
                "queue.enqueue_read_image",
                &[&device, "CL_BLOCKING", &extent, "0, 0", &pixels, "&[]"],
            )
        }
        None => call(
            "queue.enqueue_read_buffer",
            &[&device, "CL_BLOCKING", "0", &format!("&mut {host}"), "&[]"],
        ),
    };
    let print = print::buffer::<Rust>(data, &memory.buffer);
    format!("{}\n{print}", unsafely("the read blocks, so the vector outlives it", &read))
}

struct Rust;

impl Printer for Rust {
    const LANES: &str = "";
    const INDEX: &str = "{}";

    fn text(text: &str) -> String {
        text.replace('{', "{{").replace('}', "}}").escape_debug().to_string()
    }

    fn number(scalar: Scalar, place: String, packed: bool) -> (String, String) {
        let argument = match scalar {
            Scalar::Half => format!("spell(half_to_float({place}))"),
            Scalar::Float | Scalar::Double => format!("spell({place})"),
            // The braces make a copy, since a reference must be aligned.
            _ if packed => format!("{{ {place} }}"),
            _ => place,
        };
        ("{}".to_owned(), argument)
    }

    fn comma(index: &str) -> (String, String) {
        ("{}".to_owned(), format!("if {index} > 0 {{ \", \" }} else {{ \"\" }}"))
    }

    fn call(format: &str, arguments: &[String]) -> String {
        let (name, format) =
            format.strip_suffix("\\n").map_or(("print", format), |f| ("println", f));
        list(&format!("{name}!("), &[&[format!("\"{format}\"")], arguments].concat(), ");", None)
    }

    fn each(index: &str, count: usize) -> String {
        format!("for {index} in 0..{count}")
    }

    fn when(condition: &str) -> String {
        format!("if {condition}")
    }
}
