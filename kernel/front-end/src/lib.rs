//! OpenCL C to SPIR-V, with the system's clang and llvm-spirv.
//!
//! Each spends longer loading LLVM than compiling a kernel. So the next pair is started as soon as
//! the last is done, and waits for its input.

mod dialect;
mod pair;

pub use dialect::{Dialect, FILE, FIRST_KERNEL, Source, is_program};
pub use pair::{CHOICE, Pair};

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};

pub struct FrontEnd {
    pair: Pair,
    spare: Option<Pipeline>,
    /// Of the latest compilation, which the next is likely to share.
    arguments: Vec<String>,
}

pub struct Compiled {
    /// The compiler's errors and warnings.
    pub log: String,
    pub module: Result<Vec<u8>, Failure>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    Options,
    Compiler,
    Translator,
}

struct Pipeline {
    arguments: Vec<String>,
    compiler: Child,
    translator: Child,
}

impl FrontEnd {
    pub fn new(pair: Pair) -> Self {
        FrontEnd { pair, spare: None, arguments: Vec::new() }
    }

    /// Starts the programs for a source like this one, or like the last.
    pub fn get_ready(&mut self, like: Option<&Source>) {
        if let Some(Ok((arguments, _))) = like.map(|it| it.for_clang(self.pair.version)) {
            self.arguments = arguments;
        }
        if !self.arguments.is_empty()
            && self.spare.as_ref().is_none_or(|it| it.arguments != self.arguments)
        {
            self.spare = Pipeline::start(&self.pair, &self.arguments).ok();
        }
    }

    pub fn compile(&mut self, source: &Source) -> Compiled {
        let text;
        (self.arguments, text) = match source.for_clang(self.pair.version) {
            Ok(both) => both,
            Err(option) => {
                return Compiled {
                    log: format!("unknown option {option}"),
                    module: Err(Failure::Options),
                };
            }
        };
        let spare = self
            .spare
            .take()
            .and_then(|mut it| (it.arguments == self.arguments && it.is_waiting()).then_some(it));
        let pipeline = spare.map_or_else(|| Pipeline::start(&self.pair, &self.arguments), Ok);
        pipeline.and_then(|mut it| it.run(&text)).unwrap_or_else(|error| Compiled {
            log: format!("{} could not be run: {error}", self.pair),
            module: Err(Failure::Translator),
        })
    }
}

impl Pipeline {
    fn start(pair: &Pair, arguments: &[String]) -> io::Result<Pipeline> {
        let (bitcode, theirs) = io::pipe()?;
        let translator = Command::new(&pair.translator)
            .args(["--spirv-ext=+SPV_KHR_no_integer_wrap_decoration", "-o", "-", "-"])
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(bitcode)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let compiler = Command::new(&pair.clang)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(theirs)
            .stderr(Stdio::piped())
            .spawn()?;
        Ok(Pipeline { arguments: arguments.to_vec(), compiler, translator })
    }

    fn is_waiting(&mut self) -> bool {
        [&mut self.compiler, &mut self.translator]
            .into_iter()
            .all(|it| matches!(it.try_wait(), Ok(None)))
    }

    /// Each program reads all of its input before it writes, so no pipe can fill up unread.
    fn run(&mut self, text: &str) -> io::Result<Compiled> {
        fn all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
            let mut bytes = Vec::new();
            pipe.map(|mut it| it.read_to_end(&mut bytes)).transpose().map(|_| bytes)
        }
        // A compiler that refuses its options has gone already, and its log says why.
        let _ = self.compiler.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        let log = String::from_utf8_lossy(&all(self.compiler.stderr.take())?).into_owned();
        let module = all(self.translator.stdout.take())?;
        let module = match (self.compiler.wait()?.success(), self.translator.wait()?.success()) {
            (false, _) => Err(Failure::Compiler),
            (_, false) => Err(Failure::Translator),
            _ => Ok(module),
        };
        Ok(Compiled { log, module })
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        for child in [&mut self.compiler, &mut self.translator] {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}
