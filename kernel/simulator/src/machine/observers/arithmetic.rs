//! Results that OpenCL leaves undefined. They are marked, and reported only if they come to matter:
//! `b != 0 ? a / b : 0` on vectors divides by zero and is right.

use super::definedness::HAZARD;
use super::findings::Key;
use crate::lanes::{Lane, Word};
use crate::machine::Machine;
use crate::program::Operation;
use crate::registers::Mark;
use crate::{Fault, Hazard, Number};
use std::collections::HashMap;

/// Beyond this, a step's latest case stands for its later ones.
const MOST_CASES: usize = 1 << 17;

#[derive(Default)]
pub struct Hazards {
    cases: Vec<Case>,
    latest: HashMap<usize, Mark>,
}

#[derive(Clone, Copy)]
struct Case {
    hazard: Hazard,
    ty: Number,
    operands: [u64; 3],
    count: usize,
    step: usize,
    group: usize,
    lane: Lane,
}

impl Machine<'_> {
    /// Finds the work-items for which the running step objected.
    pub fn mark_hazards(&mut self, operation: &Operation, lanes: &[Lane]) {
        let (step, registers) = (self.step(), self.registers);
        let Some((hazard, ty)) = operation.hazard else { return };
        let ins = [0, 1, 2].map(|at| step.ins.get(at).copied().unwrap_or(registers.zero));
        self.steps += 12 * lanes.len() as u64;
        for &lane in lanes.iter().filter(|lane| registers.mark(step.outs[0], **lane) == 0) {
            if (operation.run)(
                &[lane],
                registers.column(step.outs[0]),
                ins.map(|it| registers.column(it)),
            ) {
                let operands = ins.map(|it| registers.get(it, lane));
                let hazard = if hazard == Hazard::ZeroDivisor('/') && operands[1] != 0 {
                    Hazard::Overflow('/')
                } else {
                    hazard
                };
                registers.set_mark(
                    step.outs[0],
                    lane,
                    self.hazard_mark(hazard, ty, operands, step.ins.len(), lane),
                );
            }
        }
    }

    pub fn hazard_mark(
        &mut self,
        hazard: Hazard,
        ty: Number,
        operands: [u64; 3],
        count: usize,
        lane: Lane,
    ) -> Mark {
        let Hazards { cases, latest } = &mut self.observers.hazards;
        let mark = latest.entry(self.now).or_insert(0);
        self.steps += 50;
        if *mark == 0 || cases.len() < MOST_CASES {
            *mark = HAZARD + cases.len() as Mark;
            cases.push(Case {
                hazard,
                ty,
                operands,
                count,
                step: self.now,
                group: self.group.number,
                lane,
            });
        }
        *mark
    }

    pub(super) fn report_hazard(&mut self, mark: Mark, user: Lane) {
        let Case { hazard, ty, operands, count, step, group, lane } =
            self.observers.hazards.cases[(mark - HAZARD) as usize];
        self.report_of(Key::Other(step), &[(self.group.number, user)], |machine| {
            let operands = operands[..count].iter().map(|word| text(*word, ty)).collect();
            (Fault::Arithmetic { hazard, ty, operands }, machine.event(step, group, lane))
        });
    }
}

fn text(word: u64, ty: Number) -> String {
    let float = match ty {
        Number::Unsigned(_) => return word.to_string(),
        Number::Signed(bits) => return ((word << (64 - bits)) as i64 >> (64 - bits)).to_string(),
        Number::Float(16) => half::f16::from_word(word).into(),
        Number::Float(32) => f32::from_word(word).into(),
        Number::Float(_) => f64::from_word(word),
    };
    // A float is widened before it is converted, and should not show the digits that this adds.
    if f64::from(float as f32) == float {
        format!("{:?}", float as f32)
    } else {
        format!("{float:?}")
    }
}
