//! Sharing registers among values that are never alive at once, so that they stay in the cache.

use crate::program::{Input, Program, Register};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The first and the last step at which a register's value matters.
#[derive(Clone, Copy)]
pub struct Life {
    first: usize,
    last: usize,
    /// Written and used up within one block.
    pub is_brief: bool,
}

pub fn lives(program: &Program) -> Vec<Option<Life>> {
    let mut lives = vec![None::<Life>; program.registers];
    for block in &program.blocks {
        for now in block.steps.clone() {
            let step = &program.steps[now];
            let uses =
                step.ins.iter().map(|it| (it, false)).chain(step.outs.iter().map(|it| (it, true)));
            for (register, is_brief) in uses {
                let life = lives[*register as usize].get_or_insert(Life {
                    first: now,
                    last: now,
                    is_brief,
                });
                (life.last, life.is_brief) =
                    (now, life.is_brief && block.steps.contains(&life.first));
            }
        }
    }
    // A loop is listed after those inside it.
    let mut outermost = Vec::from_iter((0..program.steps.len()).map(|step| (step, step)));
    for steps in program.loops.iter().map(|it| program.steps_of(it)).filter(|it| !it.is_empty()) {
        outermost[steps.clone()].fill((steps.start, steps.end));
    }
    for life in lives.iter_mut().flatten().filter(|life| !life.is_brief) {
        (life.first, life.last) = (outermost[life.first].0, outermost[life.last].1);
    }
    lives
}

pub fn share_registers(program: &mut Program, lives: &[Option<Life>]) {
    program.constants.retain(|(register, _)| lives[*register as usize].is_some());
    let inputs = program.inputs.iter_mut().flat_map(|input| match input {
        Input::Value(leaves) => Vec::from_iter(leaves.iter_mut().map(|(register, _)| register)),
        Input::Region(_, register) => vec![register],
    });
    let fixed = inputs.chain(program.constants.iter_mut().map(|(register, _)| register));
    let (mut shared, mut count) = (vec![None::<Register>; lives.len()], 0);
    for register in fixed {
        *register = *shared[*register as usize].insert(count);
        count += 1;
    }
    let mut others: Vec<(Life, usize)> = (0..lives.len())
        .filter_map(|it| Some((lives[it].filter(|_| shared[it].is_none())?, it)))
        .collect();
    others.sort_by_key(|(life, _)| life.first);
    let (mut taken, mut free) = (BinaryHeap::new(), Vec::new());
    for (life, register) in others {
        while let Some(&Reverse((last, done))) = taken.peek()
            && last < life.first
        {
            taken.pop();
            free.push(done);
        }
        let chosen = free.pop().unwrap_or(count);
        count = count.max(chosen + 1);
        taken.push(Reverse((life.last, chosen)));
        shared[register] = Some(chosen);
    }
    let steps = program.steps.iter_mut().flat_map(|step| step.ins.iter_mut().chain(&mut step.outs));
    for register in steps.chain(program.loops.iter_mut().flat_map(|it| &mut it.state)) {
        *register = shared[*register as usize].unwrap_or(0);
    }
    program.registers = count as usize;
}
