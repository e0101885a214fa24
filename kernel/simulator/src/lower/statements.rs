//! What a program that is to be followed says of its source's statements.

use super::Lowering;
use crate::module::{Id, Instruction, Result};
use crate::program::Op;
use crate::steps::Way;
use rspirv::spirv::Op as Code;

/// How clang's names for blocks begin: those that a condition leads to when it holds, and when it does not.
const HELD: [&str; 4] = ["if.then", "for.body", "while.body", "do.body"];
const FAILED: [&str; 7] =
    ["if.else", "if.end", "for.end", "for.cond.cleanup", "while.end", "while.exit", "do.end"];

impl Lowering<'_> {
    pub(super) fn before(&mut self, it: &Instruction) {
        let is_silent = match it.op {
            Code::Line
            | Code::NoLine
            | Code::Label
            | Code::Phi
            | Code::Variable
            | Code::LifetimeStart
            | Code::LifetimeStop => true,
            Code::ExtInst => {
                it.words.first().is_none_or(|set| self.module.text(*set) != "OpenCL.std")
            }
            _ => false,
        };
        if !is_silent {
            self.reach();
        }
    }

    fn is_in_own_line(&self) -> bool {
        let (program, link) = (&self.code.program, self.code.link);
        self.has_line && link.line > 0 && program.is_own(&program.texts[link.file as usize])
    }

    pub(super) fn reach(&mut self) {
        let link = self.code.link;
        let here = Some((link.file, link.line, link.caller, self.code.current));
        if self.is_in_own_line() && std::mem::replace(&mut self.reached, here) != here {
            self.code.push(Op::Reach(None), &[], &[]);
        }
    }

    pub(super) fn reach_parameter(&mut self, pointer: Id) {
        if let Some(&region) = self.regions.get(&pointer).filter(|_| self.is_in_own_line()) {
            self.code.push(Op::Reach(Some(region)), &[], &[]);
            // The next parameter's store has no line, and is no statement.
            self.has_line = false;
        }
    }

    /// `if (!a)` tests `a`, with its successors exchanged. So only their names tell which is which.
    pub(super) fn ways(
        &mut self,
        it: &Instruction,
        cases: &[u64],
        labels: &[Id],
    ) -> Result<Vec<Option<Way>>> {
        if it.op == Code::Switch {
            let ty = self.operand(it, 0)?.ty;
            let unused = 64 - self.module.bits(ty)?;
            let cases = cases.iter().map(|case| Some((*case << unused) as i64 >> unused));
            // clang also leaves a scope through a `switch` of its own.
            let is_written = labels.iter().any(|label| self.module.text(*label).starts_with("sw."));
            return Ok([None]
                .into_iter()
                .chain(cases)
                .map(|case| is_written.then_some(Way::Case(case)))
                .collect());
        }
        let way = |label: &Id| {
            let is_among = |names: &[&str]| {
                names.iter().any(|name| self.module.text(*label).starts_with(name))
            };
            [(is_among(&HELD), true), (is_among(&FAILED), false)]
                .into_iter()
                .find(|it| it.0)
                .map(|it| Way::Held(it.1))
        };
        Ok(labels.iter().map(way).collect())
    }
}
