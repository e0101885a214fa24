//! A launch from end to end.

use crate::machine::Machine;
use crate::memory::{self, Memory};
use crate::module::{Result, malformed};
use crate::program::{Input, Program};
use crate::registers::Registers;
use crate::steps::Wish;
use crate::{
    Argument, Contents, Ending, Execution, LARGEST_GROUP, Launch, Leeway, Module, SUB_GROUP,
    address, lower, passes, sampling,
};
use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A sample that can never become the whole stops at this much memory.
const SAMPLE_BYTES: usize = 48 << 20;

/// SPIR-V has more rules than are worth checking one by one. A module that breaks one of the rest
/// shows as an index out of range, which in safe code ends only this call.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(malformed("operands that do not suit their instruction")))
}

/// With the end of the learner's file's name, the program is slower, and can be followed.
pub fn compile(module: &Module, kernel: &str, own_file: Option<&str>) -> Result<Program> {
    guarded(|| passes::finish(lower::lower(module, kernel, own_file)?))
}

pub fn simulate(program: &Program, launch: &Launch, contents: &mut dyn Contents) -> Execution {
    guarded(|| execute(program, launch, contents))
        .unwrap_or_else(|ending| Execution { ending, ..Execution::default() })
}

fn execute(program: &Program, launch: &Launch, contents: &mut dyn Contents) -> Result<Execution> {
    let size = |sides: &[usize]| {
        sides.iter().try_fold(1usize, |all, side| all.checked_mul(*side)).unwrap_or(0)
    };
    let lanes = size(&launch.local);
    let is_shaped = (1..=3).contains(&launch.global.len())
        && launch.global.len() == launch.local.len()
        && size(&launch.global) > 0;
    if !is_shaped
        || !(1..=LARGEST_GROUP).contains(&lanes)
        || launch.arguments.len() != program.inputs.len()
        || !SUB_GROUP.is_multiple_of(launch.sub_group())
    {
        return Err(malformed("a launch that does not suit the kernel"));
    }
    let room = launch
        .limits
        .bytes
        .checked_sub(Registers::bytes(program.registers, lanes))
        .ok_or(Ending::OutOfMemory)?;
    let registers = Registers::new(program.registers, lanes);
    let memory = Memory::new(program, launch, contents, room)?;
    set_inputs(program, launch, &registers, &memory)?;
    let mut machine = Machine::new(program, launch, &registers, memory);
    let mut finished = 0;
    let ending = run_groups(&mut machine, &mut finished).err().unwrap_or_default();
    let (is_complete, findings) = (ending == Ending::Complete, machine.finish_findings());
    let ran = program.blocks.iter().zip(&machine.reached).filter(|(_, is_reached)| **is_reached);
    let leeway = ran
        .flat_map(|(block, _)| &program.steps[block.steps.clone()])
        .map(|step| step.traits.leeway)
        .max();
    let statics: Vec<(usize, Vec<u8>)> = machine.memory.statics().collect();
    let is_free = !statics.is_empty() || machine.observers.has_stored_unset;
    Ok(Execution {
        ending,
        groups: (finished, machine.grid.group_count()),
        steps: machine.steps,
        findings,
        changes: (0..launch.memories.len())
            .filter(|_| is_complete)
            .map(|it| machine.memory.changes(it))
            .collect(),
        statics,
        followed: machine.followed(),
        last_write: machine.last_write(),
        costs: machine.costs(finished),
        footprints: machine.footprints(),
        traffic: machine.traffic(is_complete),
        leeway: if is_free { Leeway::Any } else { leeway.unwrap_or_default() },
        output: machine.output,
        record: machine.observers.record.record,
    })
}

fn set_inputs(
    program: &Program,
    launch: &Launch,
    registers: &Registers,
    memory: &Memory,
) -> Result<()> {
    program.constants.iter().for_each(|(register, word)| registers.fill(*register, *word));
    for (input, argument) in std::iter::zip(&program.inputs, &launch.arguments) {
        let leaves = match (input, argument) {
            (Input::Value(leaves), _) => leaves,
            (Input::Region(_, register), Argument::Address(address)) => {
                registers.fill(*register, memory.atlas.translate(*address));
                continue;
            }
            (Input::Region(index, register), _) => {
                registers.fill(*register, address::of(*index));
                continue;
            }
        };
        for (register, leaf) in leaves {
            let word = match argument {
                Argument::Value(bytes) => bytes
                    .get(leaf.offset..leaf.offset + leaf.size)
                    .map(|it| memory.atlas.translate(memory::word(it))),
                Argument::Sampler(sampler) => Some(sampler.word()),
                _ => None,
            };
            registers
                .fill(*register, word.ok_or_else(|| malformed("an argument of the wrong kind"))?);
        }
    }
    Ok(())
}

/// In order for as long as all seem to fit the budget, and from then on as a sample.
fn run_groups(machine: &mut Machine, finished: &mut usize) -> Result<()> {
    if let Some(only) = machine.launch.recording.and_then(|it| it.only_group) {
        return machine.run_group(only).map(|()| *finished = 1);
    }
    if let Some(Wish::Table { group, .. }) = machine.launch.following.as_ref().map(|it| &it.wish) {
        // What it reads may come from the groups before it.
        while *finished < *group
            && u128::from(machine.steps) * *group as u128
                <= u128::from(machine.launch.limits.steps / 4) * *finished as u128
        {
            if machine.run_group(*finished).is_err() {
                break;
            }
            *finished += 1;
        }
        // Their faults would hide its own of the same kind.
        (machine.steps, machine.observers.findings) = Default::default();
        return machine.run_group(*group);
    }
    let (count, budget) = (machine.grid.group_count(), machine.launch.limits.steps);
    // The first groups also pay for fetching and shadowing memory that later ones use.
    let fits = |steps: u64, done: usize| {
        steps < budget / 16
            || u128::from(steps) * count as u128 <= u128::from(budget) * done as u128
    };
    while *finished < count && fits(machine.steps, *finished) {
        machine.run_group(*finished)?;
        *finished += 1;
    }
    let (in_order, mut sampled) = (*finished, HashSet::new());
    machine.observers.costs.iter_mut().for_each(|it| it.begin_sample(in_order));
    let order: Box<dyn Iterator<Item = usize>> = match machine.launch.counts_costs {
        true => Box::new(sampling::even(count)),
        false => Box::new(sampling::order(machine.grid.groups)),
    };
    for group in
        order.filter(|group| *group >= in_order && sampled.insert(*group)).take(count - in_order)
    {
        if machine.memory.taken > SAMPLE_BYTES && !fits(machine.steps / 2, *finished) {
            return Err(Ending::OutOfSteps);
        }
        machine.run_group(group)?;
        *finished += 1;
    }
    Ok(())
}
