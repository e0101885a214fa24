//! Verdicts on races, against a model that lists every access and tries every pair.

use crate::{run, seeds, spirv};
use clbook_simulator::{Argument, Ending, Fault, Kind, Launch, Module, SUB_GROUP};
use fastrand::Rng;
use std::collections::BTreeSet;

const KERNELS: usize = 100;
const BYTES: usize = 2048;
/// As OpenCL C numbers the flags of a barrier.
const LOCAL: usize = 1;
const GLOBAL: usize = 2;

struct Program {
    groups: usize,
    items: usize,
    rounds: usize,
    statements: Vec<Statement>,
}

enum Statement {
    Access(Access),
    Barrier { flags: usize },
    SubGroupBarrier { flags: usize, only: Option<usize> },
}

struct Access {
    memory: usize,
    kind: Kind,
    size: usize,
    /// The work-items that make it, in each group or in one. None stands for all.
    items: Vec<usize>,
    group: Option<usize>,
    /// The element is the sum of the last, and of the others times the local id and the group's.
    index: [usize; 3],
}

#[derive(Clone, Copy)]
struct Made<'a> {
    access: &'a Access,
    /// Among the statements, with the loop written out.
    time: usize,
    group: usize,
    item: usize,
    start: usize,
}

impl Program {
    fn random(random: &mut Rng) -> Program {
        let (groups, items) = (random.usize(1..=3), [2, 5, 34, 70][random.usize(..4)]);
        // Programs differ in what they have most of, so that many are a step from having no race.
        let (usual, reads, barriers) = (1 + random.usize(..2), random.f32(), random.f32() * 0.7);
        let (spread, of_sub_groups) = (random.f32().powi(2), random.f32());
        let statement = |random: &mut Rng| {
            let flags = if random.bool() { usual } else { random.usize(..4) };
            if random.f32() < barriers {
                let only = (random.u8(..4) == 0).then(|| random.usize(..2));
                return match random.f32() < of_sub_groups {
                    true => Statement::SubGroupBarrier { flags, only },
                    false => Statement::Barrier { flags },
                };
            }
            let changes = if random.u8(..3) == 0 { Kind::Atomic } else { Kind::Write };
            let kind = if random.f32() < reads { Kind::Read } else { changes };
            let size =
                1 << if kind == Kind::Atomic { random.usize(2..4) } else { random.usize(..5) };
            let is_spread = random.f32() < spread;
            let count = if is_spread { random.usize(..2) } else { 1 + random.usize(..4) / 3 };
            let item = |_| [0, 1, 2, 31, 32, 33, 64][random.usize(..7)] % items;
            Statement::Access(Access {
                items: (0..count).map(item).collect(),
                memory: if random.u8(..5) == 0 { LOCAL + GLOBAL - usual } else { usual },
                group: random.bool().then(|| random.usize(..groups)),
                index: [
                    usize::from(is_spread),
                    items * random.usize(..2),
                    random.usize(..=8 / size),
                ],
                kind,
                size,
            })
        };
        let statements = (0..random.usize(2..10)).map(|_| statement(random)).collect();
        Program { groups, items, rounds: random.usize(1..=2), statements }
    }

    /// Each statement's line is its position plus one.
    fn text(&self, name: &str) -> String {
        let line = |statement: &Statement| match statement {
            Statement::Barrier { flags } => format!("barrier({flags});\n"),
            Statement::SubGroupBarrier { flags, only } => {
                let test = only.map_or("1".to_owned(), |it| format!("get_sub_group_id() == {it}"));
                format!("if ({test}) sub_group_barrier({flags});\n")
            }
            Statement::Access(access) => access.text(),
        };
        let (rounds, body) = (self.rounds, String::from_iter(self.statements.iter().map(line)));
        format!(
            "kernel void {name}(global char *globals, local char *locals, global long *sums) {{
            int me = get_local_id(0), group = get_group_id(0); long sum = 0;
            for (int round = 0; round < {rounds}; round++) {{\n#line 1\n{body}}}
            sums[get_global_id(0)] = sum; }}\n"
        )
    }

    fn is_ordered(&self, a: Made, b: Made) -> bool {
        let (memory, sub_group) = (a.access.memory, a.item / SUB_GROUP);
        let fences = |time: usize| match self.statements[time % self.statements.len()] {
            Statement::Access(_) => false,
            Statement::Barrier { flags } => flags & memory != 0,
            Statement::SubGroupBarrier { flags, only } => {
                flags & memory != 0
                    && b.item / SUB_GROUP == sub_group
                    && only.is_none_or(|it| it == sub_group)
            }
        };
        a.group == b.group && (a.item == b.item || (a.time..b.time).any(fences))
    }

    /// Each is a pair of lines, the lesser first.
    fn races(&self) -> BTreeSet<[usize; 2]> {
        let (mut all, count) = (Vec::new(), self.statements.len());
        for time in 0..self.rounds * count {
            let Statement::Access(access) = &self.statements[time % count] else { continue };
            for group in (0..self.groups).filter(|it| access.group.is_none_or(|only| only == *it)) {
                let takes_part = |it: &usize| access.items.is_empty() || access.items.contains(it);
                for item in (0..self.items).filter(takes_part) {
                    let [by_item, by_group, first] = access.index;
                    let start = (by_item * item + by_group * group + first) * access.size % BYTES;
                    all.push(Made { access, time, group, item, start });
                }
            }
        }
        let pairs =
            all.iter().enumerate().flat_map(|(at, b)| all[..at].iter().map(move |a| (a, b)));
        let conflict = |(a, b): &(&Made, &Made)| {
            a.access.memory == b.access.memory
                && (a.access.memory == GLOBAL || a.group == b.group)
                && a.start < b.start + b.access.size
                && b.start < a.start + a.access.size
                && (a.access.kind != b.access.kind || a.access.kind == Kind::Write)
                && !self.is_ordered(**a, **b)
        };
        pairs.filter(conflict).map(|(a, b)| sorted([a, b].map(|it| it.time % count + 1))).collect()
    }
}

impl Access {
    fn text(&self) -> String {
        let ty = ["char", "short", "int", "long", "int4"][self.size.ilog2() as usize];
        let space = if self.memory == LOCAL { "local" } else { "global" };
        let ([by_item, by_group, first], count) = (self.index, BYTES / self.size);
        let index = format!("({by_item} * me + {by_group} * group + {first}) % {count}");
        let place = format!("(({space} {ty} *){space}s)[{index}]");
        let work = match self.kind {
            Kind::Read if self.size == 16 => {
                format!("{{ int4 v = {place}; sum ^= v.x ^ v.y ^ v.z ^ v.w; }}")
            }
            Kind::Read => format!("sum ^= {place};"),
            Kind::Write => format!("{place} = me;"),
            Kind::Atomic => format!("atom_add(&{place}, 1);"),
        };
        let items = Vec::from_iter(self.items.iter().map(|it| format!("me == {it}")));
        let items = if items.is_empty() { "1".to_owned() } else { items.join(" || ") };
        let group = self.group.map_or("1".to_owned(), |it| format!("group == {it}"));
        format!("if (({items}) && {group}) {work}\n")
    }
}

fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

fn found(module: &Module, kernel: &str, program: &Program) -> BTreeSet<[usize; 2]> {
    let launch = Launch {
        global: vec![program.groups * program.items],
        local: vec![program.items],
        arguments: vec![Argument::Memory(0), Argument::Local(BYTES), Argument::Memory(1)],
        memories: vec![BYTES, 8 * program.groups * program.items],
        ..Launch::default()
    };
    let execution = run(module, kernel, &launch);
    assert_eq!(execution.ending, Ending::Complete);
    let lines = |fault| match fault {
        Fault::Race(race) => Some(sorted(race.sides.map(|it| it.event.site.0[0].line))),
        Fault::Uninitialized { .. } => None,
        other => panic!("{other:?}"),
    };
    execution.findings.into_iter().filter_map(|it| lines(it.fault)).collect()
}

/// The simulator remembers only some of a cell's accesses, so of each race it must name one line.
/// Gives the number of programs that have a race.
fn compare(programs: &[Program]) -> usize {
    let texts = programs.iter().enumerate().map(|(at, it)| it.text(&format!("k{at}")));
    let module = Module::parse(&spirv(&String::from_iter(texts))).unwrap();
    let has_race = |(at, program): &(usize, &Program)| {
        let (real, found) = (program.races(), found(&module, &format!("k{at}"), program));
        let named = BTreeSet::from_iter(found.iter().flatten());
        assert!(
            found.is_subset(&real) && real.iter().all(|it| it.iter().any(|it| named.contains(it))),
            "{} groups of {}: found {found:?} of {real:?} in\n{}",
            program.groups,
            program.items,
            program.text("k"),
        );
        !real.is_empty()
    };
    programs.iter().enumerate().filter(has_race).count()
}

#[test]
fn random_programs_get_the_verdicts_of_the_model() {
    let racy = |seed| {
        let mut random = Rng::with_seed(seed);
        compare(&Vec::from_iter((0..KERNELS).map(|_| Program::random(&mut random))))
    };
    let (with, all) = (seeds(20).map(racy).sum::<usize>(), KERNELS * seeds(20).count());
    assert!((all / 4..all * 3 / 4).contains(&with), "{with} of {all} have a race");
}

/// Random programs seldom crowd one cell enough to make the simulator forget a reader.
#[test]
fn so_does_each_order_of_reads_and_sub_group_barriers_before_a_write() {
    let statement = |kind, choice: usize| match [0, 1, 32, 33].get(choice) {
        Some(item) => Statement::Access(Access {
            memory: GLOBAL,
            kind,
            size: 4,
            items: vec![*item],
            group: None,
            index: [0; 3],
        }),
        None => Statement::SubGroupBarrier { flags: GLOBAL, only: None },
    };
    let program = |number: usize| {
        let before = (0..4).map(|place| statement(Kind::Read, number / 5usize.pow(place) % 5));
        let statements = before.chain([statement(Kind::Write, 0)]).collect();
        Program { groups: 1, items: 34, rounds: 1, statements }
    };
    let programs = Vec::from_iter((0..5usize.pow(4)).map(program));
    assert!(programs.chunks(KERNELS).map(compare).sum::<usize>() < programs.len());
}
