//! What the OpenCL layer and the kernel say to each other.
//!
//! The layer connects for each [`Report`], and does as it is told until it gets an
//! [`Answer::Done`].

use serde::{Deserialize, Serialize};
use std::ops::Range;

pub const SOCKET_VARIABLE: &str = "CLBOOK_LAYER_SOCKET";
/// If this is set, buffers get spare room. That hides a driver's complaints about their ends, which
/// a SYCL program never hears anyway.
pub const PADDING_VARIABLE: &str = "CLBOOK_LAYER_PADS";

/// New memory is filled with this, so that what was never written shows, wherever it is copied to.
/// As a float or half of a double, it is a NaN.
pub const UNSET: u32 = 0xfffb_c1b0;

/// The calls that were under way in the program's own executable, innermost first, each as an
/// address in that file.
pub type Calls = Vec<u64>;

#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    /// The layer is loaded.
    Present,
    Launch(Launch),
    /// A launch that the checker cannot be given, with words that follow "it uses".
    Unchecked {
        what: String,
        calls: Calls,
    },
    /// The driver refused the launch that was last reported.
    Refused,
    Slip(Slip),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Answer {
    /// Asks for bytes of one of the launch's memories, or of its module, which follows them. The
    /// layer sends none if it cannot.
    Read { memory: usize, bytes: Range<usize> },
    /// What the launch does to USM.
    Done(Vec<Touch>),
    /// The launch waits for the host. So the layer must not wait for it, nor for any that follow.
    Withdraw,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    pub code: Code,
    pub kernel: String,
    pub device: String,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub offset: [usize; 3],
    pub sub_group: Option<usize>,
    pub arguments: Vec<Argument>,
    /// The sizes of the buffers and images among the arguments.
    pub buffers: Vec<usize>,
    /// All the program's USM, in order of address. As memories, they follow the buffers.
    pub allocations: Vec<Allocation>,
    pub calls: Calls,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Code {
    Text { text: String, options: String },
    Module { digest: u64, bytes: usize, constants: Vec<(u32, Vec<u8>)> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Argument {
    Buffer(usize),
    /// With its channel order and type.
    Image {
        buffer: usize,
        sides: [usize; 3],
        format: [u32; 2],
    },
    /// As for `clCreateSampler`.
    Sampler([u32; 3]),
    Local(usize),
    Address(u64),
    Value(Vec<u8>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allocation {
    pub address: u64,
    pub bytes: usize,
    /// So many bytes on each side belong to nothing else.
    pub margin: usize,
    pub usm: Usm,
    pub made: Calls,
    pub freed: Option<Calls>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Usm {
    Device,
    Host,
    Shared,
}

/// The addresses that a command uses in one way, within one allocation or outside all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Touch {
    pub kind: Kind,
    /// In order, and at least one.
    pub stretches: Vec<Range<u64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Actor {
    Host,
    Kernel,
    Copy,
    Fill,
    Free,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Access {
    pub actor: Actor,
    pub kind: Kind,
    pub calls: Calls,
}

/// A mistake of the host's.
#[derive(Debug, Serialize, Deserialize)]
pub struct Slip {
    pub fault: Fault,
    pub access: Access,
    /// `None` for the host's ordinary memory.
    pub allocation: Option<Allocation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fault {
    /// Nothing has waited for this earlier access.
    Unordered(Access),
    DeviceMemory,
    Freed,
    /// It takes these bytes, counted from the allocation's start.
    Overrun(Range<i64>),
}
