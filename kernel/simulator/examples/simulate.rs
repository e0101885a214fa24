//! The simulator with no notebook around it, for the tests in `tests/witness`.
//!
//! A request is a line of JSON and then the bytes of each memory. So is the reply.

use clbook_front_end::{Dialect, FrontEnd, Pair, Source};
use clbook_simulator::{Argument, Execution, Launch, Module, compile, simulate};
use serde::Deserialize;
use std::error::Error;
use std::io::{BufRead, Read, Write};

#[derive(Deserialize)]
struct Request {
    text: String,
    options: String,
    kernel: String,
    global: Vec<usize>,
    local: Vec<usize>,
    offset: [usize; 3],
    arguments: Vec<Argument>,
    memories: Vec<usize>,
    statics: Vec<(usize, Vec<u8>)>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut front_end = FrontEnd::new(Pair::find().ok_or("no clang and llvm-spirv")?);
    let (mut input, mut output) = (std::io::stdin().lock(), std::io::stdout().lock());
    let (mut line, mut latest) = (String::new(), None);
    while input.read_line(&mut line)? > 0 {
        let it: Request = serde_json::from_str(&std::mem::take(&mut line))?;
        let mut memories: Vec<Vec<u8>> = it.memories.iter().map(|size| vec![0; *size]).collect();
        memories.iter_mut().try_for_each(|bytes| input.read_exact(bytes))?;
        let source = Source { text: it.text, options: it.options, dialect: Dialect::Own };
        latest.take_if(|(known, _)| *known != source);
        let (_, module) = latest.get_or_insert_with(|| {
            let compiled = front_end.compile(&source);
            let bytes = compiled.module.map_err(|why| format!("{why:?}: {}", compiled.log));
            (source, bytes.map(|bytes| Module::parse(&bytes)))
        });
        let Request { global, local, offset, arguments, memories: sizes, statics, .. } = it;
        let launch = Launch {
            global,
            local,
            offset,
            arguments,
            memories: sizes,
            statics,
            ..Launch::default()
        };
        let mut reply = module.as_ref().map(|module| {
            match module
                .as_ref()
                .map_err(Clone::clone)
                .and_then(|all| compile(all, &it.kernel, None))
            {
                Ok(program) => simulate(&program, &launch, &mut memories.as_slice()),
                Err(ending) => Execution { ending, ..Execution::default() },
            }
        });
        let changes = reply.as_mut().map(|it| std::mem::take(&mut it.changes)).unwrap_or_default();
        for (memory, stretches) in std::iter::zip(&mut memories, changes) {
            stretches.iter().for_each(|(at, new)| memory[*at..][..new.len()].copy_from_slice(new));
        }
        writeln!(output, "{}", serde_json::to_string(&reply)?)?;
        memories.iter().try_for_each(|bytes| output.write_all(bytes))?;
        output.flush()?;
    }
    Ok(())
}
