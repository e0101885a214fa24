//! `%%sycl` cells, which share nothing with the rest of the notebook but its checker and its outputs.

use crate::Notebook;
use crate::directives::trace::GROUP;
use crate::launch::Traced;
use crate::running::Running;
use clbook_language::cell::{self, Body, Directive};
use clbook_language::options::Options;
use clbook_report::{Diagnostic, Interrupt, Result, Source, Span, Stream};
use clbook_simulator::Site;
use clbook_sycl::{Marked, Program};
use clbook_trace::{Line, Trace};
use std::sync::Arc;

const USAGE: &str = "%trace [group=N]";

pub fn run(
    notebook: &mut Notebook,
    source: &Arc<Source>,
    options: Vec<String>,
    body: Body,
    running: &mut Running,
) -> Result<()> {
    let read = |line: &Directive| {
        let options = Options::parse(&mut line.parser(USAGE, &())?, &[GROUP]);
        options.map_err(|error| {
            error.help(format!(
                "in a SYCL cell, write `{USAGE}` on a line of its own, above the launch"
            ))
        })
    };
    let marks = body.directives.iter().map(read).collect::<Result<_>>()?;
    let program = Program {
        source: source.clone(),
        code: body.code,
        options,
        marks: body.directives.iter().map(Directive::span).collect(),
    };
    let mut cell = SyclCell { running, first_line: cell::first_line(source), marks };
    notebook
        .sycl
        .run(&program, &mut notebook.bench.checker, &mut cell)
        .map_err(|error| error.or_at(cell.first_line))
}

struct SyclCell<'a, 'r> {
    running: &'a mut Running<'r>,
    /// For a diagnostic that names no line of the program.
    first_line: Span,
    marks: Vec<Options>,
}

impl clbook_sycl::Cell for SyclCell<'_, '_> {
    fn print(&mut self, stream: Stream, bytes: &[u8]) {
        self.running.print(stream, bytes);
    }

    fn status(&mut self, line: Option<&str>) {
        self.running.status(line);
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.running.report(diagnostic.or_at(self.first_line.clone()));
    }

    fn log(&mut self, title: &str, text: &str) {
        self.running.display(clbook_display::folded(title, text));
    }

    fn interrupt(&self) -> Interrupt {
        self.running.interrupt.clone()
    }

    fn observe(&mut self, mark: usize, launch: Marked) -> Result<()> {
        let group = self.marks[mark].size(&GROUP);
        let traced = Traced {
            kernel: &launch.name,
            global: launch.global,
            local: launch.local,
            group: group.as_deref(),
            remark: (launch.global.len() > 1)
                .then_some("sizes and ids list SYCL's last dimension first"),
        };
        let line = |site: &Site| Some(Line { number: site.0.first()?.line, home: None });
        let picture = traced.draw(
            |recording| traced.usable((launch.record)(recording), self.running),
            |execution| Trace::new(execution, Vec::new(), line),
        )?;
        self.running.display(picture);
        Ok(())
    }
}
