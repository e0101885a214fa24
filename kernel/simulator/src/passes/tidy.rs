//! Leaving out the copies and dead work that unoptimised code is full of.

use crate::program::builder::Draft;
use crate::program::{Op, Register};
use std::collections::{HashMap, HashSet};

pub fn tidy(drafts: &mut [Draft], registers: usize) {
    drafts.iter_mut().for_each(drop_needless_unsetting);
    let mut may_be_unset = vec![false; registers];
    for step in
        drafts.iter().flat_map(|draft| &draft.steps).filter(|it| matches!(it.op, Op::Unset(..)))
    {
        may_be_unset[step.outs[0] as usize] = true;
    }
    drafts.iter_mut().for_each(|draft| pass_over_copies(draft, &may_be_unset));
    drop_dead_steps(drafts, registers);
}

/// A variable with an initialiser is written before it is read.
fn drop_needless_unsetting(draft: &mut Draft) {
    let mut overwritten = HashSet::new();
    draft.steps.reverse();
    draft.steps.retain(|step| {
        let is_needless = matches!(step.op, Op::Unset(..)) && overwritten.contains(&step.outs[0]);
        overwritten.extend(step.outs.iter().copied());
        for register in &step.ins {
            overwritten.remove(register);
        }
        !is_needless
    });
    draft.steps.reverse();
}

/// A read of what may be unset stays, since its site is the one to report.
fn pass_over_copies(draft: &mut Draft, may_be_unset: &[bool]) {
    let mut written = HashMap::<Register, usize>::new();
    let mut copies = HashMap::<Register, (Register, usize)>::new();
    for (now, step) in draft.steps.iter_mut().enumerate() {
        for register in &mut step.ins {
            let holds = |(source, then): &&(Register, usize)| {
                written.get(source).is_none_or(|last| last < then)
            };
            *register = copies.get(register).filter(holds).map_or(*register, |(source, _)| *source);
        }
        for register in &step.outs {
            written.insert(*register, now);
            copies.remove(register);
        }
        match step.op {
            Op::Copy if may_be_unset[step.ins[0] as usize] => step.op = Op::Read,
            Op::Copy => drop(copies.insert(step.outs[0], (step.ins[0], now))),
            _ => {}
        }
    }
}

fn drop_dead_steps(drafts: &mut [Draft], registers: usize) {
    let (mut sources, mut pending) = (vec![Vec::new(); registers], Vec::new());
    for step in drafts.iter().flat_map(|draft| &draft.steps) {
        match step.op.is_pure() {
            true => sources[step.outs[0] as usize].extend(&step.ins),
            false => pending.extend(&step.ins),
        }
    }
    let mut is_needed = vec![false; registers];
    while let Some(register) = pending.pop() {
        let register: Register = register;
        is_needed[register as usize] = true;
        pending.append(&mut sources[register as usize]);
    }
    for draft in drafts {
        draft.steps.retain(|step| !step.op.is_pure() || is_needed[step.outs[0] as usize]);
    }
}
