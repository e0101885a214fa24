//! Mistakes as data. Wording them is for whoever knows the source language.

use serde::{Deserialize, Serialize};

/// All that went wrong in one way at one site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// As it first happened.
    pub fault: Fault,
    pub event: Event,
    /// The linear ids of the work-items that took part, in order: [`MOST_ITEMS`] of them at most.
    pub items: Vec<u64>,
}

pub const MOST_ITEMS: usize = 1 << 16;

/// A place in the source, then the calls that led there.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site(pub Vec<Frame>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    /// 0 if it is not known.
    pub column: usize,
    pub function: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub site: Site,
    pub group: [usize; 3],
    /// A global id, or `None` for what a group does as one.
    pub item: Option<[usize; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    OutOfBounds {
        kind: Kind,
        place: Place,
        bytes: usize,
    },
    /// Outside an array that is part of something larger: a row, or a member.
    BadIndex {
        kind: Kind,
        array: Place,
        index: i64,
        length: usize,
    },
    /// Through a pointer that leads to no memory of this launch.
    BadPointer {
        kind: Kind,
        is_null: bool,
        /// The parameter, or its member, that it was most likely made from.
        source: Option<String>,
    },
    BadLane {
        index: i64,
        lanes: usize,
    },
    Misaligned {
        place: Place,
        alignment: usize,
    },
    OutsideImage {
        kind: Kind,
        image: Object,
        at: Vec<i64>,
        sides: Vec<usize>,
    },
    Race(Box<Race>),
    /// `read` is where the unset value left its variable. The finding's event is where it mattered.
    Uninitialized {
        origin: Place,
        read: Option<Site>,
    },
    Arithmetic {
        hazard: Hazard,
        ty: Number,
        operands: Vec<String>,
    },
    Divergence(Divergence),
    /// The work-items of a group give one copy different arguments.
    UnevenCopy,
    /// `used` is an access to memory that the copy had yet to finish with. Otherwise the kernel ended.
    MissingWait {
        used: Option<(Event, Place)>,
    },
    Waiting(Waiting),
    /// The kernel asks for its id in a dimension that the launch does not have.
    MissingDimension(usize),
    /// The launch spreads over a dimension that the kernel never asks about.
    IgnoredDimension(usize),
    /// A `sycl::stream` dropped text: for want of room in all of it, or in one work-item's part.
    StreamFull {
        is_whole: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Private,
    Local,
    Global,
    Constant,
}

/// A variable, or what a parameter points to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    pub space: Space,
    pub role: Role,
    pub declared: Option<Frame>,
    pub bytes: usize,
    /// An array's lengths, outermost first, and the type and size of what lies under them all.
    pub lengths: Vec<usize>,
    pub element: String,
    pub element_bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Variable,
    /// A kernel's, with the launch's memory that it was given.
    Parameter {
        position: usize,
        memory: Option<usize>,
    },
    /// What the function of this name returns.
    Result,
}

/// A part of an object, which need not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub object: Object,
    /// `None` for one too far away to tell.
    pub offset: Option<i64>,
    /// What follows the object's name: `[3].position.x`.
    pub path: String,
    /// Its type, if it is one number.
    pub number: Option<Number>,
}

/// A type of number, with its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Number {
    Signed(u32),
    Unsigned(u32),
    Float(u32),
}

/// Two accesses with nothing to order them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Race {
    pub place: Place,
    /// In the order of lock-step, which for one group is the order that the source suggests.
    pub sides: [Side; 2],
    pub relation: Relation,
    /// Both write the same value.
    pub is_equal: bool,
    /// A barrier that the group passed between them, and that does not fence this memory.
    pub weak_barrier: Option<Site>,
    /// The innermost loop around both.
    pub around: Option<Round>,
}

impl Race {
    /// Whether a read came before the write that it races with, and so missed it.
    pub fn is_read_first(&self) -> bool {
        self.sides[0].kind == Kind::Read && self.sides[0].event.site != self.sides[1].event.site
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    /// Two work-items of a group write at one step, in the same round of any loop.
    AtOnce,
    InGroup,
    AcrossGroups,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub event: Event,
    pub kind: Kind,
    /// It writes a constant, or reads only to choose a branch.
    pub is_signal: bool,
    /// What it reads goes into local memory.
    pub is_staged: bool,
    /// The kernel writes to other shared memory after this.
    pub has_sequel: bool,
    /// Its address depends on the place in the group and not on which group it is.
    pub ignores_group: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub site: Site,
    /// The second access does not stand after the first, so it may be of the next round.
    pub is_crossed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hazard {
    /// Of a signed `+`, `-`, `*` or `/`.
    Overflow(char),
    /// In `/` or `%`.
    ZeroDivisor(char),
    /// The operand is a float, and this is the type that it does not fit.
    Unfit(Number),
    /// `mul24` and `mad24`.
    Over24Bits,
    /// Of `clamp`.
    CrossedBounds,
    /// A broadcast or shuffle from a work-item that is not there.
    NoSuchItem,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    pub is_sub_group: bool,
    /// False for a function that the whole group computes.
    pub is_barrier: bool,
    pub reached: usize,
    pub all: usize,
    /// Where others wait, if they have not ended.
    pub elsewhere: Option<Site>,
    /// The test that sent them different ways.
    pub test: Option<Site>,
}

/// A loop that goes round with nothing changing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Waiting {
    /// It ended only when others of the group were let run first.
    ForItsGroup { is_lock: bool },
    /// Only a group that has not yet run could end it.
    ForAnotherGroup,
    /// It tries to take a lock that nobody gives back.
    ForKeptLock,
    /// Nothing can end it.
    ForEver { reads_shared: bool },
}
