//! The host program in C, with a Makefile.

use crate::host::{Data, Host, Origin, Passed, SETTINGS, step};
use crate::print::{self, Printer};
use crate::shape::{self, Record, Shape};
use crate::text::{indent, list, sides, steps};
use crate::{File, Memory};
use clbook_language::Scalar;

const DEVICE: &str = r#"cl_int status;
cl_device_id device = first_of_type(CL_DEVICE_TYPE_GPU);
if (!device) device = first_of_type(CL_DEVICE_TYPE_ALL);
cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
check(status, "clCreateContext");
cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
check(status, "clCreateCommandQueue");"#;

pub fn files(host: &Host) -> Vec<File> {
    let makefile = include_str!("c/Makefile").to_owned();
    vec![File::text("main.c", program(host)), File::text("Makefile", makefile)]
}

fn program(host: &Host) -> String {
    let loads = !host.data_files().is_empty();
    let headers = [
        ("CL/cl.h", true),
        ("CL/cl_half.h", host.prints_half()),
        ("math.h", true),
        ("stdio.h", true),
        ("stdlib.h", true),
        ("string.h", loads || host.prints_floats()),
    ];
    let includes =
        headers.iter().filter(|(_, used)| *used).map(|(h, _)| format!("#include <{h}>\n"));
    let mut parts = vec![format!(
        "// The host's side of one launch of `{}`, which is in kernel.cl. Start it with `make run`.\n\n\
         #define CL_TARGET_OPENCL_VERSION 120\n{}",
        host.launch.kernel,
        includes.collect::<String>()
    )];
    parts.extend(host.records.all.iter().map(|record| definition(record)));
    parts.push(include_str!("c/helpers.c").to_owned());
    parts.extend(loads.then(|| include_str!("c/load.c").to_owned()));
    parts.extend(host.has_images().then(|| include_str!("c/image.c").to_owned()));
    parts.extend(host.prints_floats().then(|| include_str!("c/spell.c").to_owned()));
    let settings = SETTINGS.map(|(name, value)| format!("setenv({name:?}, {value:?}, 0);"));
    parts.push(format!(
        "int main(void) {{\n    // {}\n{}\n\n{}\n}}\n",
        step::SETTINGS,
        indent(&settings.join("\n")),
        main(host)
    ));
    parts.join("\n")
}

fn main(host: &Host) -> String {
    let arrays = host.memories.iter().map(|(_, data)| array(data));
    let samplers = host.samplers().map(|(name, sampler)| {
        let normalized = if sampler.normalized { "CL_TRUE" } else { "CL_FALSE" };
        let arguments = ["context", normalized, sampler.addressing, sampler.filter];
        create(&format!("cl_sampler {name}"), "clCreateSampler", &arguments)
    });
    steps(&[
        (step::DEVICE, vec![DEVICE.to_owned()]),
        (step::BUILD, vec![build(host)]),
        (step::DATA, arrays.chain(host.values().map(value)).collect()),
        (step::UPLOAD, host.memories.iter().map(|(memory, data)| upload(memory, data)).collect()),
        (step::SAMPLERS, samplers.collect()),
        (step::ARGUMENTS, host.arguments.iter().enumerate().map(argument).collect()),
        (step::LAUNCH, launch(host)),
        (step::READ, host.results().map(|(memory, data)| result(memory, data)).collect()),
        ("Give back all that was made.", release(host)),
    ])
}

fn call(start: &str, arguments: &[&str]) -> String {
    list(&format!("{start}("), arguments, ");", None)
}

/// A call that returns its status.
fn checked(function: &str, arguments: &[&str]) -> String {
    format!("{}\ncheck(status, \"{function}\");", call(&format!("status = {function}"), arguments))
}

/// A call that returns a handle, and its status through a last argument.
fn create(variable: &str, function: &str, arguments: &[&str]) -> String {
    let made = call(&format!("{variable} = {function}"), &[arguments, &["&status"]].concat());
    format!("{made}\ncheck(status, \"{function}\");")
}

fn build(host: &Host) -> String {
    format!(
        r#"size_t length;
const char *source = read_file("kernel.cl", &length);
cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &status);
check(status, "clCreateProgramWithSource");
free((void *)source);
status = clBuildProgram(program, 1, &device, "{}", NULL, NULL);
if (status != CL_SUCCESS) {{
    static char text[1 << 20];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL);
    fputs(text, stderr);
}}
check(status, "clBuildProgram");
cl_kernel kernel = clCreateKernel(program, "{}", &status);
// {}
if (status == CL_INVALID_KERNEL_NAME) kernel = clCreateKernel(program, "{}", &status);
check(status, "clCreateKernel");"#,
        escape(&host.launch.options),
        escape(&host.launch.kernel),
        step::RENAMED,
        escape(&host.renamed_kernel())
    )
}

/// Text for the inside of a string literal. Two question marks could begin a trigraph.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' | '?' => format!("\\{c}"),
        _ if c.is_ascii() && !c.is_control() || c.is_alphanumeric() || c == '…' => c.to_string(),
        _ => c.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
    };
    text.chars().map(escaped).collect()
}

fn declare(shape: &Shape, name: &str) -> String {
    match shape {
        Shape::Number(scalar) => format!("cl_{} {name}", scalar.name()),
        Shape::Vector(lane, n) => format!("cl_{}{n} {name}", lane.name()),
        Shape::Array(element, n) => declare(element, &format!("{name}[{n}]")),
        Shape::Record(record) => format!("{} {name}", record.name),
    }
}

fn type_name(shape: &Shape) -> String {
    declare(shape, "").replace(' ', "")
}

fn definition(record: &Record) -> String {
    let members: String =
        record.members.iter().map(|m| format!("{};\n", declare(&m.shape, &m.name))).collect();
    let (name, size) = (&record.name, record.device.size);
    format!(
        "// {}\ntypedef struct {}{{\n{}\n}} {name};\n\
         _Static_assert(sizeof({name}) == {size}, \"the size on the device\");\n",
        record.comment(),
        if record.packed { "__attribute__((packed)) " } else { "" },
        indent(&members),
    )
}

fn literal(shape: &Shape, bytes: &[u8]) -> String {
    let parts = shape.parts(bytes);
    let literals = || parts.iter().map(|(shape, bytes)| literal(shape, bytes));
    let joined = |parts: Vec<String>| format!("{{{}}}", parts.join(", "));
    match shape {
        Shape::Number(scalar) => {
            let text = shape::number(*scalar, bytes, "f", ["NAN", "INFINITY"]);
            match scalar {
                Scalar::Long if text == i64::MIN.to_string() => "CL_LONG_MIN".to_owned(),
                Scalar::ULong => text + "u",
                _ => text,
            }
        }
        // A vector is a union, whose first member is the array of its lanes.
        Shape::Vector(..) => format!("{{{}}}", joined(literals().collect())),
        Shape::Array(..) => joined(literals().collect()),
        Shape::Record(record) => {
            let members = std::iter::zip(&record.members, &parts);
            let given = members.filter(|(m, (_, bytes))| !m.is_padding || !is_zero(bytes));
            joined(
                given
                    .map(|(m, (_, bytes))| format!(".{} = {}", m.name, literal(&m.shape, bytes)))
                    .collect(),
            )
        }
    }
}

fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| *byte == 0)
}

/// Arrays are static, since a large one would not fit on the stack.
fn array(data: &Data) -> String {
    let (name, count) = (data.host(), data.count);
    let declared = format!("static {}", declare(&data.shape, &format!("{name}[{count}]")));
    match data.origin {
        Origin::File => format!("{declared};\nload(\"{}\", {name}, sizeof {name});", data.file()),
        Origin::Repeated if is_zero(data.first()) => format!("{declared}; // all zero"),
        Origin::Repeated if count > 1 && !matches!(data.shape, Shape::Array(..)) => {
            let cast = match data.shape {
                Shape::Number(_) => String::new(),
                _ => format!("({})", type_name(&data.shape)),
            };
            let first = literal(&data.shape, data.first());
            format!("{declared};\n{} {name}[i] = {cast}{first};", C::each("i", count))
        }
        _ => {
            let items: Vec<String> = data.elements().map(|e| literal(&data.shape, e)).collect();
            list(&format!("{declared} = {{"), &items, "};", data.row)
        }
    }
}

fn value(data: &Data) -> String {
    match data.origin {
        Origin::File => array(data),
        _ => format!(
            "{} = {};",
            declare(&data.shape, &data.host()),
            literal(&data.shape, data.first())
        ),
    }
}

fn upload(memory: &Memory, data: &Data) -> String {
    let (variable, host) = (format!("cl_mem {}", data.device()), data.host());
    let Some(image) = &memory.image else {
        let flags = format!("{} | CL_MEM_COPY_HOST_PTR", memory.access());
        let size = format!("sizeof {host}");
        return create(&variable, "clCreateBuffer", &["context", &flags, &size, &host]);
    };
    let format = format!("(cl_image_format){{{}, {}}}", image.order, image.channel);

    call(
        &format!("{variable} = upload_image"),
        &["context", memory.access(), &format, &image.sides(), &host],
    )
}

fn argument((index, (parameter, passed)): (usize, &(&str, Passed))) -> String {
    let variable = |name: &str| format!("sizeof {name}, &{name}");
    let (value, remark) = match passed {
        Passed::Memory(name) | Passed::Sampler(name, _) => (variable(name), ""),
        Passed::Value(data) => (variable(&data.host()), ""),
        Passed::Null => ("sizeof(cl_mem), NULL".to_owned(), "// This pointer is to be NULL.\n"),
        Passed::Local(shape, count) => (
            format!("{count} * sizeof({}), NULL", type_name(shape)),
            "// Local memory has a size, and no contents.\n",
        ),
    };
    let parameter = escape(parameter);
    format!("{remark}check(clSetKernelArg(kernel, {index}, {value}), \"setting {parameter}\");")
}

fn launch(host: &Host) -> Vec<String> {
    let (global, local) = (&host.launch.global, &host.launch.local);
    let (declared, passed) = match local {
        Some(local) => {
            (format!("size_t local[] = {{{}}}; // in a work-group", sides(local)), "local")
        }
        None => (
            "// With NULL for the size of a work-group, the driver chooses one.".to_owned(),
            "NULL",
        ),
    };
    let dimensions = global.len().to_string();
    let arguments = ["queue", "kernel", &dimensions, "NULL", "global", passed, "0, NULL, NULL"];
    vec![
        format!("size_t global[] = {{{}}}; // work-items in all", sides(global)),
        declared,
        checked("clEnqueueNDRangeKernel", &arguments),
        "check(clFinish(queue), \"clFinish\");".to_owned(),
    ]
}

fn result(memory: &Memory, data: &Data) -> String {
    let (host, device) = (data.host(), data.device());
    let (function, extent) = match &memory.image {
        Some(image) => (
            "clEnqueueReadImage",
            format!("(size_t[]){{0, 0, 0}}, (size_t[]){{{}}}, 0, 0", image.sides()),
        ),
        None => ("clEnqueueReadBuffer", format!("0, sizeof {host}")),
    };
    let read = checked(function, &["queue", &device, "CL_TRUE", &extent, &host, "0, NULL, NULL"]);
    format!("{read}\n{}", print::buffer::<C>(data, &memory.buffer))
}

fn release(host: &Host) -> Vec<String> {
    let memories =
        host.memories.iter().map(|(_, d)| format!("clReleaseMemObject({});", d.device()));
    let samplers = host.samplers().map(|(name, _)| format!("clReleaseSampler({name});"));
    let rest = "clReleaseKernel(kernel);\nclReleaseProgram(program);\n\
        clReleaseCommandQueue(queue);\nclReleaseContext(context);\nreturn 0;";
    memories.chain(samplers).chain([rest.to_owned()]).collect()
}

struct C;

impl Printer for C {
    const LANES: &str = ".s";
    const INDEX: &str = "%zu";

    fn text(text: &str) -> String {
        escape(text).replace('%', "%%")
    }

    fn number(scalar: Scalar, place: String, _packed: bool) -> (String, String) {
        let (format, argument) = match scalar {
            Scalar::Half => ("%s", format!("spell(cl_half_to_float({place}), 0).text")),
            Scalar::Float => ("%s", format!("spell({place}, 0).text")),
            Scalar::Double => ("%s", format!("spell({place}, 1).text")),
            Scalar::Long => ("%lld", format!("(long long){place}")),
            Scalar::ULong => ("%llu", format!("(unsigned long long){place}")),
            Scalar::UInt => ("%u", place),
            _ => ("%d", place),
        };
        (format.to_owned(), argument)
    }

    fn comma(index: &str) -> (String, String) {
        ("%s".to_owned(), format!("{index} > 0 ? \", \" : \"\""))
    }

    fn call(format: &str, arguments: &[String]) -> String {
        list("printf(", &[&[format!("\"{format}\"")], arguments].concat(), ");", None)
    }

    fn each(index: &str, count: usize) -> String {
        format!("for (size_t {index} = 0; {index} < {count}; {index}++)")
    }

    fn when(condition: &str) -> String {
        format!("if ({condition})")
    }
}
