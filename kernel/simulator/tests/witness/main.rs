//! The simulator on programs from the real front end, with no driver.

mod limits;
mod races;

use clbook_front_end::{Dialect, FrontEnd, Pair, Source};
use clbook_simulator::{Execution, Launch, Module, compile, simulate};

fn spirv(text: &str) -> Vec<u8> {
    let options = "-cl-std=CL2.0".to_owned();
    let source = Source { text: text.to_owned(), options, dialect: Dialect::Own };
    let compiled = FrontEnd::new(Pair::find().expect("clang and llvm-spirv")).compile(&source);
    compiled.module.unwrap_or_else(|why| panic!("{why:?}: {}", compiled.log))
}

/// Each memory starts as zeros.
fn run(module: &Module, kernel: &str, launch: &Launch) -> Execution {
    let memories = Vec::from_iter(launch.memories.iter().map(|size| vec![0; *size]));
    match compile(module, kernel, None) {
        Ok(program) => simulate(&program, launch, &mut memories.as_slice()),
        Err(ending) => Execution { ending, ..Execution::default() },
    }
}

/// `CLBOOK_TEST_SEED` and `CLBOOK_TEST_ROUNDS` choose others.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().and_then(|it| it.parse().ok());
    let first = setting("CLBOOK_TEST_SEED").unwrap_or(0);
    first..first + setting("CLBOOK_TEST_ROUNDS").unwrap_or(count)
}
