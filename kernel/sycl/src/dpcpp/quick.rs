//! Compiling with sycl.hpp precompiled. The driver cannot do that, since it has two passes over the
//! source that each need a header of their own. So its plan is printed, amended, and run from here.

use super::Compiler;
use crate::tool::run_tool;
use crate::{Cell, Program, cache};
use clbook_process::supervisor;
use clbook_report::Interrupt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

/// The only version whose plan is known to take these changes.
const VERSION: &str = "DPC++/C++ Compiler 2025.3.";
const PRECOMPILED: &str = include_str!("precompiled.hpp");
const BUILTINS: &str = include_str!("builtins.hpp");
const PASSES: [&str; 2] = ["device", "host"];

type Step = Vec<String>;

/// Whether sycl.hpp would mean to this program just what it means precompiled.
pub fn suits(compiler: &Compiler, program: &Program) -> bool {
    let mut directives =
        program.code.lines().map(str::trim_start).filter(|line| line.starts_with('#'));
    let is_sycl = |line: &str| line.contains("<sycl/sycl.hpp>") || line.contains("<CL/sycl.hpp>");
    let first_of_note =
        directives.find(|line| is_sycl(line) || !(line.contains("include") && line.contains('<')));
    let harmless = |option: &str| option.starts_with("-W") && !option.contains(',');
    let wanted = std::env::var_os("CLBOOK_SYCL_QUICK").is_none_or(|setting| setting != "off");
    wanted
        && compiler.identity.contains(VERSION)
        && first_of_note.is_some_and(is_sycl)
        && program.compiler_options().all(harmless)
}

/// `plain` is the command whose work this does, with its temporary files in `scratch`.
pub fn compile(
    compiler: &Compiler,
    mut plain: Command,
    scratch: &Path,
    cell: &mut dyn Cell,
    log: &mut String,
) -> io::Result<bool> {
    let (interrupt, mut printed) = (cell.interrupt(), String::new());
    plain.arg("-###");
    run_tool(plain, &interrupt, &mut printed)?;
    let mut plan: Vec<Step> =
        printed.lines().filter(|line| line.starts_with(" \"")).filter_map(shlex::split).collect();
    let [device, host, ..] = plan.as_mut_slice() else { return Ok(false) };
    let headers = precompile(compiler, [device, host], cell)?;
    let file = |name: &str| headers.join(name).to_string_lossy().into_owned();
    device.splice(
        2..2,
        [
            "-include-pch".to_owned(),
            file("device.pch"),
            "-include".to_owned(),
            file("builtins.hpp"),
        ],
    );
    host.splice(2..2, ["-include-pch".to_owned(), file("host.pch")]);
    // Beside a precompiled header, the host pass would ignore this option.
    host.iter_mut()
        .filter(|word| *word == "-include-internal-header")
        .for_each(|word| *word = "-include".to_owned());
    for path in plan.iter().flatten().map(Path::new).filter(|path| path.starts_with(scratch)) {
        fs::create_dir_all(path.parent().unwrap_or(scratch))?;
    }
    for (number, step) in plan.iter().enumerate() {
        if let Some(doing) =
            ["Compiling for the device…", "Compiling for the host…", "Linking…"].get(number)
        {
            cell.status(Some(doing));
        }
        if !run_tool(command(step), &interrupt, log)? {
            // A header that has gone stale, as after an upgrade of the C++ library, is made again next time.
            if log.contains(".pch") {
                fs::remove_file(headers.join("ready"))?;
            }
            return Ok(false);
        }
    }
    Ok(true)
}

fn command(step: &[String]) -> Command {
    let mut command = supervisor::command(&step[0]);
    command.args(&step[1..]);
    command
}

/// The folder with a header for each pass, which the first kernel to need them makes.
fn precompile(compiler: &Compiler, passes: [&Step; 2], cell: &mut dyn Cell) -> io::Result<PathBuf> {
    let folder = cache::folder(&format!(
        "headers-{}",
        cache::key([&compiler.identity, super::FLAGS, PRECOMPILED, BUILTINS])
    ))?;
    let (ready, interrupt) = (folder.join("ready"), cell.interrupt());
    if ready.exists() {
        return Ok(folder);
    }
    cell.status(Some("Preparing SYCL's headers. This is done once, and takes a few seconds…"));
    let _lock = cache::lock(&folder, &interrupt)?;
    if !ready.exists() {
        fs::write(folder.join("precompiled.hpp"), PRECOMPILED)?;
        fs::write(folder.join("builtins.hpp"), BUILTINS)?;
        let made = std::thread::scope(|scope| {
            let threads = [0, 1].map(|pass| {
                let (folder, interrupt) = (&folder, &interrupt);
                scope.spawn(move || make_header(passes[pass], PASSES[pass], folder, interrupt))
            });
            threads.map(|thread| thread.join().is_ok_and(|made| made.unwrap_or(false)))
        });
        if made.contains(&false) {
            return Err(io::Error::other("the headers could not be precompiled"));
        }
        fs::write(ready, "")?;
    }
    Ok(folder)
}

/// Runs a pass without what concerns one source file, on the header instead.
fn make_header(pass: &Step, name: &str, folder: &Path, interrupt: &Interrupt) -> io::Result<bool> {
    let with_value = [
        "-o",
        "-x",
        "-include-internal-header",
        "-include-internal-footer",
        "-dependency-filter",
        "-main-file-name",
    ];
    let alone = ["-emit-", "-fsycl-int-header=", "-fsycl-int-footer=", "-clear-ast", "-Werror"];
    let (mut kept, mut words) = (Vec::new(), pass[..pass.len() - 1].iter());
    while let Some(word) = words.next() {
        if with_value.contains(&word.as_str()) {
            words.next();
        } else if !alone.iter().any(|start| word.starts_with(start)) {
            kept.push(word.clone());
        }
    }
    let mut command = command(&kept);
    command
        .args(["-emit-pch", "-fpch-instantiate-templates", "-o"])
        .arg(folder.join(format!("{name}.pch")));
    command.args(["-x", "c++-header"]).arg(folder.join("precompiled.hpp"));
    run_tool(command, interrupt, &mut String::new())
}
