//! What the flow of values says of each step, whatever the order of the steps.

use super::allocate::Life;
use crate::program::{Class, Effect, Input, Op, Program, Question, Register, Step};
use crate::{Leeway, Space, address};
use std::collections::HashSet;
use std::ops::Range;

/// What a value may have been made from, as bits. A size has a bit for each dimension.
const LOCAL_ID: u64 = 1;
const ANYTHING: u64 = 2;
const SIZE: u64 = 4;

struct Flow<'a> {
    steps: &'a [Step],
    writers: Vec<Vec<usize>>,
    readers: Vec<Vec<usize>>,
    constants: HashSet<Register>,
}

pub fn describe(program: &mut Program, lives: &[Option<Life>]) {
    let flow = Flow::new(program);
    let all = 0..flow.steps.len();
    let decides = flow.feeding(&all, |step| match &step.op {
        Op::Compute(it) if it.class == Class::Compare => &step.ins,
        Op::Switch(..) => &step.ins,
        Op::Store(it) if it.space != Some(Space::Global) => &step.ins[1..],
        _ => &[],
    });
    let matters = flow.feeding(&all, |step| {
        if step.op.is_pure() || matches!(step.op, Op::Switch(..)) { &[] } else { &step.ins }
    });
    let staged = flow.feeding(&all, |step| match &step.op {
        Op::Store(it) if it.space == Some(Space::Local) => &step.ins[1..],
        _ => &[],
    });
    let origins = flow.spread(program.registers, &[], origin);
    let coordinates = [1, 2].map(|dimension| flow.uses_of_id(dimension, &origins));
    let mut traits = Vec::new();
    for step in flow.steps {
        let mut it = step.traits;
        it.leeway = leeway(step, &flow);
        it.ignores_group = step
            .ins
            .first()
            .is_some_and(|it| origins[*it as usize] & (LOCAL_ID | ANYTHING) == LOCAL_ID);
        match step.op {
            Op::Atomic(_) => it.listens = decides.contains(&step.outs[0]),
            Op::Load(_) => {
                it.is_signal = !step.outs.iter().any(|out| matters.contains(out));
                it.unused = flow.unused_lanes(step);
                it.is_staged = step.outs.iter().any(|out| staged.contains(out));
            }
            Op::Store(_) => {
                it.is_signal = step.ins[1..].iter().all(|it| flow.constants.contains(it))
            }
            Op::Ask(question, dimension @ 1..) if is_id(question) => {
                (it.is_coordinate, it.is_compared) = coordinates[dimension - 1]
            }
            _ => {}
        }
        traits.push(it);
    }
    let mut states = Vec::new();
    for it in &program.loops {
        let steps = program.steps_of(it);
        let course = flow.feeding(&steps, |step| if step.op.is_pure() { &[] } else { &step.ins });
        let is_carried = |register: &Register| {
            lives[*register as usize].is_some_and(|life| !life.is_brief)
                && !flow.writers_in(*register, &steps).is_empty()
        };
        states.push(Vec::from_iter(course.into_iter().filter(is_carried)));
        // OpenCL 1.2 has no atomic load, so a loop waits on a volatile one.
        let exits = program.blocks[it.blocks.clone()]
            .iter()
            .filter(|block| block.next.iter().any(|next| !it.blocks.contains(next)));
        let tests = exits
            .filter(|block| block.next.len() > 1)
            .map(|block| flow.steps[block.steps.end - 1].ins[0]);
        let tested = flow.sources(tests.collect(), &steps);
        for now in steps {
            let step = &flow.steps[now];
            traits[now].listens |= matches!(&step.op, Op::Load(it) if it.is_volatile)
                && step.outs.iter().any(|out| tested.contains(out));
        }
    }
    let written = flow.written_regions(program);
    program
        .regions
        .iter_mut()
        .enumerate()
        .for_each(|(index, region)| region.may_change = written >> (index % 64) & 1 == 1);
    std::iter::zip(&mut program.steps, traits).for_each(|(step, traits)| step.traits = traits);
    std::iter::zip(&mut program.loops, states).for_each(|(it, state)| it.state = state);
}

fn is_id(question: Question) -> bool {
    matches!(question, Question::GlobalId | Question::LocalId | Question::GroupId)
}

fn origin(step: &Step) -> u64 {
    match step.op {
        Op::Ask(Question::LocalId | Question::LocalLinearId, _) => LOCAL_ID,
        Op::Ask(
            Question::GlobalSize
            | Question::LocalSize
            | Question::EnqueuedLocalSize
            | Question::Groups,
            dimension,
        ) => SIZE << dimension,
        _ => ANYTHING,
    }
}

fn leeway(step: &Step, flow: &Flow) -> Leeway {
    let is_free = match &step.op {
        Op::Compute(operation) => return operation.leeway,
        Op::Atomic(it) => {
            !matches!(it.effect, Effect::Accumulate | Effect::Bound)
                || !flow.readers[step.outs[0] as usize].is_empty()
        }
        Op::Store(it) => it.has_pointers && it.space != Some(Space::Private),
        Op::Ask(question, _) => *question as u8 >= Question::SubGroupId as u8,
        Op::Collective(_) | Op::ReadImage { .. } | Op::WriteImage => true,
        _ => false,
    };
    if is_free { Leeway::Any } else { Leeway::Rounding }
}

impl<'a> Flow<'a> {
    fn new(program: &'a Program) -> Self {
        let (mut writers, mut readers) =
            (vec![Vec::new(); program.registers], vec![Vec::new(); program.registers]);
        for (now, step) in program.steps.iter().enumerate() {
            step.outs.iter().for_each(|it| writers[*it as usize].push(now));
            step.ins.iter().for_each(|it| readers[*it as usize].push(now));
        }
        Flow {
            steps: &program.steps,
            writers,
            readers,
            constants: program.constants.iter().map(|(it, _)| *it).collect(),
        }
    }

    fn writers_in(&self, register: Register, steps: &Range<usize>) -> &[usize] {
        let all = &self.writers[register as usize];
        &all[all.partition_point(|it| *it < steps.start)..all.partition_point(|it| *it < steps.end)]
    }

    /// Those that are never read, or only to be put back. A value that is wholly dead was still asked for.
    fn unused_lanes(&self, load: &Step) -> u32 {
        let puts_back = |at: usize, reader: &usize| {
            let Step { op, ins, .. } = &self.steps[*reader];
            matches!(op, Op::Store(it) if it.untouched >> at & 1 == 1)
                && ins
                    .iter()
                    .skip(1)
                    .enumerate()
                    .all(|(lane, from)| (*from == load.outs[at]) == (lane == at))
        };
        let readers =
            || load.outs.iter().take(16).map(|out| &self.readers[*out as usize]).enumerate();
        let unused = readers().filter(|(at, all)| all.iter().all(|reader| puts_back(*at, reader)));
        if readers().all(|(_, all)| all.is_empty()) {
            0
        } else {
            unused.fold(0, |bits, (at, _)| bits | 1 << at)
        }
    }

    /// The registers that `wanted` picks from some steps, and all that they are worked out from there.
    fn feeding(
        &self,
        steps: &Range<usize>,
        wanted: impl Fn(&'a Step) -> &'a [Register],
    ) -> HashSet<Register> {
        self.sources(self.steps[steps.clone()].iter().flat_map(wanted).copied().collect(), steps)
    }

    fn sources(&self, mut pending: Vec<Register>, steps: &Range<usize>) -> HashSet<Register> {
        let mut found = HashSet::new();
        while let Some(register) = pending.pop() {
            if found.insert(register) {
                let writers = self.writers_in(register, steps).iter().map(|it| &self.steps[*it]);
                pending.extend(writers.filter(|it| it.op.is_pure()).flat_map(|it| &it.ins));
            }
        }
        found
    }

    /// Bits that pass from operands to results. `own` gives those of a result that is not worked out.
    fn spread(
        &self,
        registers: usize,
        given: &[(Register, u64)],
        own: impl Fn(&Step) -> u64,
    ) -> Vec<u64> {
        let is_derived = |step: &Step| step.op.is_pure() && !matches!(step.op, Op::Ask(..));
        let made = self
            .steps
            .iter()
            .filter(|it| !is_derived(it))
            .flat_map(|it| it.outs.iter().map(|out| (*out, own(it))));
        let (mut bits, mut pending) =
            (vec![0; registers], Vec::from_iter(made.chain(given.iter().copied())));
        while let Some((register, more)) = pending.pop() {
            let known = &mut bits[register as usize];
            if more & !*known != 0 {
                *known |= more;
                let readers = self.readers[register as usize].iter().map(|it| &self.steps[*it]);
                pending.extend(readers.filter(|it| is_derived(it)).map(|it| (it.outs[0], more)));
            }
        }
        bits
    }

    /// A bit for each region, which those 64 apart share.
    fn written_regions(&self, program: &Program) -> u64 {
        let region = |(register, word): (Register, u64)| {
            let index = address::region(word).filter(|it| {
                program.regions.get(*it).is_some_and(|it| it.space == Space::Global)
            })?;
            Some((register, 1 << (index % 64)))
        };
        let parameters = program.inputs.iter().filter_map(|input| match input {
            Input::Region(index, register) => Some((*register, address::of(*index))),
            Input::Value(_) => None,
        });
        let given =
            Vec::from_iter(program.constants.iter().copied().chain(parameters).filter_map(region));
        let unknown = |step: &Step| {
            if matches!(&step.op, Op::Load(it) if it.has_pointers) { u64::MAX } else { 0 }
        };
        let roots = self.spread(program.registers, &given, unknown);
        let is_near = |step: &Step| matches!(&step.op, Op::Store(it) if matches!(it.space, Some(Space::Private | Space::Local)));
        self.steps
            .iter()
            .filter(|it| it.op.writes() && !is_near(it))
            .fold(0, |all, it| all | roots[it.ins[0] as usize])
    }

    /// Whether the id in a dimension serves as a coordinate, and whether it is compared. A kernel
    /// that only multiplies it by the size of a lower dimension suits a launch of any shape.
    fn uses_of_id(&self, dimension: usize, origins: &[u64]) -> (bool, bool) {
        let asks = self.steps.iter().filter(
            |it| matches!(it.op, Op::Ask(question, its) if is_id(question) && its == dimension),
        );
        let (mut pending, mut seen) = (Vec::from_iter(asks.map(|it| it.outs[0])), HashSet::new());
        let (mut is_coordinate, mut is_compared) = (false, false);
        while let Some(register) = pending.pop() {
            for step in self.readers[register as usize]
                .iter()
                .filter(|it| seen.insert(**it))
                .map(|it| &self.steps[*it])
            {
                let others = step
                    .ins
                    .iter()
                    .filter(|it| **it != register)
                    .fold(0, |all, it| all | origins[*it as usize]);
                match &step.op {
                    Op::Compute(it) => match it.class {
                        Class::Multiply
                            if others & ((SIZE << dimension) - SIZE) != 0
                                && others & (LOCAL_ID | ANYTHING) == 0 => {}
                        Class::Multiply if others == SIZE << dimension => {
                            pending.push(step.outs[0])
                        }
                        Class::Select if !self.constants.contains(&step.ins[0]) => {}
                        Class::Add | Class::Resize | Class::Select => pending.push(step.outs[0]),
                        Class::Compare => is_compared = true,
                        _ => is_coordinate = true,
                    },
                    Op::Copy | Op::Read => pending.push(step.outs[0]),
                    // To print it is how one learns what it is.
                    Op::Print(_) => {}
                    _ => is_coordinate = true,
                }
            }
        }
        (is_coordinate, is_compared)
    }
}
