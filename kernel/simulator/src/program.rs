//! One kernel, in the form that the machine runs.

pub mod builder;

use crate::lanes::Lanewise;
use crate::module::Leaf;
use crate::shape::Shape;
use crate::steps::Way;
use crate::{Frame, Hazard, Kind, Leeway, Number, Role, Site, Space};
use std::ops::Range;
use std::sync::Arc;

pub type Register = u32;

/// A stamp in the search for races has this many bits for its step.
pub const STEP_BITS: u32 = 18;

#[derive(Default)]
pub struct Program {
    /// Block after block.
    pub(crate) steps: Vec<Step>,
    /// In an order in which the earliest block that any work-item waits at should run next: a
    /// loop's blocks lie together, and otherwise every branch leads forward.
    pub(crate) blocks: Vec<Block>,
    pub(crate) loops: Vec<Loop>,
    pub(crate) registers: usize,
    pub(crate) constants: Vec<(Register, u64)>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) regions: Vec<Region>,
    pub(crate) sites: Vec<Link>,
    pub(crate) texts: Vec<String>,
    /// How the name of the learner's file ends, if the program is to be followed.
    pub(crate) own_file: Option<String>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub op: Op,
    pub outs: Vec<Register>,
    pub ins: Vec<Register>,
    pub site: u32,
    pub traits: Traits,
}

/// What the flow of values says of a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    /// An atomic or a volatile read whose value decides something, so that it can take a lock.
    pub listens: bool,
    /// A write of a constant, or a read that only chooses a branch.
    pub is_signal: bool,
    /// A read whose value goes into local memory.
    pub is_staged: bool,
    pub ignores_group: bool,
    /// For an id: it serves as a coordinate, and is not merely folded into one number.
    pub is_coordinate: bool,
    pub is_compared: bool,
    /// For a read of a vector, the lanes that nothing needs, as bits.
    pub unused: u32,
    pub leeway: Leeway,
}

#[derive(Clone)]
pub(crate) enum Op {
    Compute(Operation),
    Copy,
    /// A copy from a variable that may be unset.
    Read,
    /// Makes a register an unset byte of a region: the region, and the offset.
    Unset(usize, usize),
    /// Makes all that its input points to the unset bytes of a region.
    Forget(usize),
    Ask(Question, usize),
    /// Takes a pointer, the array that it was made from and the index, before the pointer is used.
    Guard {
        kind: Kind,
        length: usize,
        stride: usize,
    },
    /// Takes an index into a vector with so many lanes, and passes it on.
    GuardLane(usize),
    /// Takes whether a stream had room for a text: all of the stream, or the work-item's part.
    GuardStream {
        is_whole: bool,
    },
    /// Takes a pointer.
    Load(Transfer),
    /// Takes a pointer, then the values.
    Store(Transfer),
    /// Takes the target, the source and the number of bytes, for values with this alignment.
    Move(usize),
    /// Takes a pointer, then the operands.
    Atomic(Atomic),
    Fence,
    /// Takes the memory semantics.
    Barrier {
        is_sub_group: bool,
    },
    Collective(Collective),
    /// Takes the target, the source, a count, a stride and an event, for elements of this size.
    StartCopy(usize),
    /// Takes a number of events, and a pointer to them.
    Wait,
    /// Takes the format, then the lanes of each value.
    Print(Vec<Printed>),
    /// Takes an image, perhaps a sampler, and coordinates.
    ReadImage {
        has_sampler: bool,
        has_floats: bool,
        dimensions: usize,
    },
    /// Takes an image, coordinates and four values.
    WriteImage,
    /// Takes an image, and gives its sides, channel order and channel type.
    DescribeImage,
    /// Takes a pointer, and gives the semantics that fence its memory.
    SpaceOf,
    /// Chooses among its block's successors: the one after that of the equal case, else the first.
    /// Each successor has its way, unless the source has no statement that tests here, as within `a && b`.
    Switch(Vec<u64>, Vec<Option<Way>>),
    /// In a program that is to be followed: a line of the learner's begins or goes on, or has declared that parameter.
    Reach(Option<usize>),
    Unsupported(String),
}

/// Work on numbers that touches no memory.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub run: Lanewise,
    pub class: Class,
    /// In steps, for each work-item.
    pub cost: u8,
    pub flops: u8,
    pub leeway: Leeway,
    /// What it means when `run` objects, and the type of the operands.
    pub hazard: Option<(Hazard, Number)>,
}

/// The operations that observers must tell apart.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Other,
    Add,
    Multiply,
    And,
    /// With the value that has all its bits set.
    Or(u64),
    Compare,
    Resize,
    /// Takes a condition, and the values for true and false.
    Select,
    /// Takes a pointer, an index and a stride.
    Advance,
}

#[derive(Clone)]
pub(crate) struct Transfer {
    pub leaves: Vec<Leaf>,
    /// For a store, the leaves that only go back where they were just read, as bits.
    pub untouched: u32,
    pub alignment: usize,
    pub is_volatile: bool,
    pub has_pointers: bool,
    pub space: Option<Space>,
}

#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    /// From the old value and the operands to the new value. `None` for a load.
    pub update: Option<Lanewise>,
    pub size: usize,
    pub effect: Effect,
    pub releases: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    Load,
    Replace,
    CompareAndReplace,
    /// A minimum or a maximum.
    Bound,
    Accumulate,
}

#[derive(Clone, Copy)]
pub(crate) struct Collective {
    pub is_sub_group: bool,
    /// Whether every work-item of the group or sub-group must take part.
    pub is_uniform: bool,
    pub work: Teamwork,
}

#[derive(Clone, Copy)]
pub(crate) enum Teamwork {
    /// With the operation and its identity, and for a reduction the size of a cluster, or 0.
    Reduce(Lanewise, u64, usize),
    Scan {
        combine: Lanewise,
        identity: u64,
        is_inclusive: bool,
    },
    /// Takes a value, and the number of the work-item whose value is wanted.
    Fetch,
    /// Takes a value, and gives that of the first work-item that takes part.
    First,
}

#[derive(Clone, Copy)]
pub(crate) struct Printed {
    pub lanes: usize,
    /// A pointer is an unsigned number.
    pub number: Number,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    EnqueuedLocalSize,
    Groups,
    Offset,
    Dimensions,
    GlobalLinearId,
    LocalLinearId,
    SubGroupId,
    SubGroupLocalId,
    SubGroupSize,
    LargestSubGroup,
    SubGroups,
    EnqueuedSubGroups,
}

#[derive(Clone, Default)]
pub(crate) struct Block {
    pub steps: Range<usize>,
    /// None ends the work-item. With several, the last step is a [`Op::Switch`].
    pub next: Vec<usize>,
    /// Its first step needs the whole work-group.
    pub gathers: bool,
    /// The loop that goes round again from here.
    pub repeats: Option<usize>,
    /// In steps: for the block, and for each work-item in it.
    pub cost: (u64, u64),
}

#[derive(Clone, Default)]
pub(crate) struct Loop {
    pub blocks: Range<usize>,
    pub site: u32,
    /// The registers that carry from round to round what decides the loop's course.
    pub state: Vec<Register>,
}

/// How a kernel's parameter arrives.
#[derive(Clone)]
pub(crate) enum Input {
    /// A pointer, an image, or a struct that is copied from there: a region, and the register that
    /// points to it.
    Region(usize, Register),
    Value(Vec<(Register, Leaf)>),
}

/// A variable, or what a parameter points to.
#[derive(Clone)]
pub(crate) struct Region {
    pub name: String,
    pub space: Space,
    pub role: Role,
    pub declared: Option<Frame>,
    /// For a pointer parameter, these are of one element.
    pub shape: Arc<Shape>,
    pub size: usize,
    pub initial: Vec<u8>,
    /// False only if no step can write it, so that its reads need no watching.
    pub may_change: bool,
}

/// A place in the source. Its texts are indices into [`Program::texts`].
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Link {
    pub file: u32,
    pub line: u32,
    pub column: u32,
    pub function: u32,
    pub caller: Option<u32>,
}

impl Operation {
    pub fn new(run: Lanewise) -> Self {
        Operation {
            run,
            class: Class::Other,
            cost: 1,
            flops: 0,
            leeway: Leeway::Rounding,
            hazard: None,
        }
    }

    pub fn class(self, class: Class) -> Self {
        Operation { class, ..self }
    }

    pub fn cost(self, cost: u8) -> Self {
        Operation { cost, ..self }
    }

    pub fn flops(self, flops: u8) -> Self {
        Operation { flops, ..self }
    }

    pub fn leeway(self, leeway: Leeway) -> Self {
        Operation { leeway, ..self }
    }

    pub fn hazard(self, hazard: Hazard, operands: Number) -> Self {
        Operation { hazard: Some((hazard, operands)), ..self }
    }
}

impl Op {
    /// Whether it can be left out if nothing needs its result.
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Op::Compute(_) | Op::Copy | Op::Read | Op::Unset(..) | Op::Ask(..) | Op::GuardLane(_)
        )
    }

    /// Whether it writes through its first input.
    pub fn writes(&self) -> bool {
        match self {
            Op::Atomic(atomic) => atomic.update.is_some(),
            _ => matches!(self, Op::Store(_) | Op::Move(_) | Op::StartCopy(_) | Op::WriteImage),
        }
    }
}

impl Transfer {
    pub fn size(&self) -> usize {
        self.leaves.last().map_or(0, |leaf| leaf.offset + leaf.size)
    }
}

impl Program {
    pub(crate) fn site(&self, site: u32) -> Site {
        let links = std::iter::successors(Some(self.sites[site as usize]), |link| {
            link.caller.map(|caller| self.sites[caller as usize])
        });
        let frame = |link: Link| Frame {
            file: self.texts[link.file as usize].clone(),
            line: link.line as usize,
            column: link.column as usize,
            function: self.texts[link.function as usize].clone(),
        };
        Site(links.filter(|link| link.line > 0).map(frame).collect())
    }

    pub(crate) fn is_own(&self, file: &str) -> bool {
        self.own_file.as_ref().is_some_and(|own| file.ends_with(own))
    }

    /// A kernel that is only `for (;;);` has no step at all.
    pub(crate) fn site_of(&self, step: usize) -> Site {
        self.site(self.steps.get(step).map_or(0, |it| it.site))
    }

    pub(crate) fn steps_of(&self, repeated: &Loop) -> Range<usize> {
        self.blocks[repeated.blocks.start].steps.start
            ..self.blocks[repeated.blocks.end - 1].steps.end
    }

    /// The innermost loop around both steps.
    pub(crate) fn loop_around(&self, a: usize, b: usize) -> Option<&Loop> {
        let holds = |it: &&Loop| self.steps_of(it).contains(&a) && self.steps_of(it).contains(&b);
        self.loops.iter().filter(holds).min_by_key(|it| it.blocks.len())
    }

    /// The bytes of local memory that the kernel declares.
    pub fn local_bytes(&self) -> usize {
        let used = self.constants.iter().filter_map(|(_, word)| crate::address::region(*word));
        let regions = used.filter_map(|region| self.regions.get(region));
        regions
            .filter(|it| it.space == Space::Local && it.role == Role::Variable)
            .map(|it| it.size)
            .sum()
    }
}
