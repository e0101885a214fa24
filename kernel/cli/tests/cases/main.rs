//! Runs the marked cells of tests/cases in a notebook on the simulator, with no Jupyter and no driver.
//!
//! A notebook's workers are its own program started again, so this one has to answer as those.

mod format;

use clbook_device::{simulated, worker};
use clbook_notebook::Notebook;
use clbook_report::{Diagnostic, Frontend, Language, Output, Severity};
use format::Case;
use libtest_mimic::{Arguments, Failed, Trial};
use std::cell::RefCell;
use std::process::ExitCode;

const FOLDERS: [&str; 3] = ["correct", "variants", "simulated"];

/// What a driver refuses and the simulator does not. test_diagnostics.py runs these.
const OF_A_DRIVER: [&str; 4] = [
    "compiler/function with no body",
    "compiler/unknown option",
    "host/malloc with a prototype",
    "printf/too much from one group",
];

thread_local! {
    static NOTEBOOK: RefCell<Notebook> = RefCell::new(Notebook::new(Default::default()));
}

struct Nobody;

impl Frontend for Nobody {
    fn emit(&mut self, _: Output) {}

    fn ask(&mut self, _: &str, _: bool) -> Option<String> {
        None
    }
}

fn main() -> std::io::Result<ExitCode> {
    match std::env::args().nth(1).as_deref() {
        Some(simulated::SUBCOMMAND) => return simulated::main().map(|()| ExitCode::SUCCESS),
        Some(worker::SUBCOMMAND) => return worker::main().map(|()| ExitCode::SUCCESS),
        _ => {}
    }
    // SAFETY: no thread has been started yet.
    unsafe {
        std::env::set_var("CLBOOK_DEVICE", "simulator");
        std::env::set_var("OCL_ICD_VENDORS", format::FOLDER);
    }
    let arguments = Arguments::from_args();
    let cases = FOLDERS.into_iter().flat_map(format::under);
    let trials = cases
        .filter(|case| !OF_A_DRIVER.contains(&&*case.name))
        .map(|case| Trial::test(case.name.clone(), move || check(&case, arguments.nocapture)));
    Ok(libtest_mimic::run(&arguments, trials.collect()).exit_code())
}

fn run(cell: &str) -> Vec<Diagnostic> {
    NOTEBOOK.with_borrow_mut(|notebook| notebook.execute(cell, 1, &mut Nobody))
}

fn rendered(found: &[Diagnostic]) -> String {
    found.iter().map(|it| it.render() + "\n").collect()
}

fn run_quietly(cell: &str) -> Result<(), Failed> {
    let found = run(cell);
    if found.is_empty() { Ok(()) } else { Err(rendered(&found).into()) }
}

fn check(case: &Case, is_shown: bool) -> Result<(), Failed> {
    let (last, earlier) = case.cells.split_last().expect("a cell");
    run_quietly("%reset")?;
    earlier.iter().try_for_each(|cell| run_quietly(cell))?;
    if case.expected.is_empty() {
        return run_quietly(last);
    }
    let found = run(last);
    let complaints = found.iter().filter(|it| it.severity != Severity::Note);
    let marks = Vec::from_iter(complaints.map(|it| {
        let severity = if it.is_error() { "error" } else { "warning" };
        (it.line().unwrap_or(0), format!("{severity} {}", it.code))
    }));
    if marks != case.expected || found.iter().any(|it| it.help.is_empty()) {
        return Err(format!("expected {:?}, with help\n{}", case.expected, rendered(&found)).into());
    }
    if is_shown {
        println!("\n{}", rendered(&found));
    }
    let Some(cure) = &case.cure else { return Ok(()) };
    match cure.quotes.iter().find(|quote| !found.iter().any(|it| it.help.contains(*quote))) {
        Some(quote) => Err(format!("the help lacks: {quote}\n{}", rendered(&found)).into()),
        None => run_quietly(&cure.cell),
    }
}
