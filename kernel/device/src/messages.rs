//! What the kernel and a worker say to each other. A request stands alone unless it names a memory
//! that is [`Freshness::Ahead`], so a new worker can take over from a dead one.

use crate::Binding;
use clbook_front_end::Source;
use clbook_simulator::{Execution, Launch};
use serde::{Deserialize, Serialize};
pub use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "only one exists at a time")]
pub(crate) enum Request {
    Devices,
    /// Has no reply. The worker prepares the device while nobody waits for it.
    Open(usize),
    Build(Code),
    Run(Job),
    /// Sends back a memory that was kept.
    Fetch {
        slot: usize,
        bytes: usize,
    },
    /// Has no reply. Frees all that was kept.
    Release,
    Simulate(Simulation),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Devices(Vec<DeviceInfo>),
    Built(Build),
    /// The program is built and the kernel is about to run.
    /// The worker waits for an empty frame in answer, or what the kernel prints could overtake this.
    Starting,
    Ran(Outcome),
    Refused(ClFailure),
    /// The worker waits for these bytes in answer.
    Wants {
        memory: usize,
        bytes: std::ops::Range<usize>,
    },
    /// A memory's next piece. The worker waits to hear whether the memory differs so far.
    Has {
        memory: usize,
        offset: usize,
        bytes: ByteBuf,
    },
    Simulated(Box<Execution>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub name: String,
    pub platform: String,
    pub driver: String,
    pub kind: DeviceKind,
    pub language: String,
    pub extensions: Vec<String>,
    pub compute_units: u32,
    pub max_group_size: usize,
    pub max_item_sizes: Vec<usize>,
    pub global_memory: u64,
    pub max_allocation: u64,
    pub local_memory: u64,
    pub constant_memory: u64,
    pub printf_buffer: usize,
    /// The greatest sides of a 2-D and of a 3-D image, from the width, if the device has images.
    pub max_image: Option<([usize; 2], [usize; 3])>,
}

impl DeviceInfo {
    /// How many `printf` calls of one launch the driver holds, if it does not cope with more.
    /// NVIDIA's overwrites earlier lines, or never finishes.
    pub fn printf_calls(&self) -> Option<u64> {
        self.platform.contains("NVIDIA").then_some(256 * u64::from(self.compute_units))
    }
}

/// In order of preference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DeviceKind {
    Gpu,
    #[default]
    Cpu,
    Other,
    Simulator,
}

impl DeviceKind {
    pub fn name(self) -> &'static str {
        match self {
            DeviceKind::Gpu => "GPU",
            DeviceKind::Cpu => "CPU",
            DeviceKind::Other => "other",
            DeviceKind::Simulator => "simulator",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    pub text: String,
    pub options: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    pub log: String,
    pub kernels: Result<Vec<Kernel>, ClFailure>,
    /// The version of OpenCL C that it was read as, unless its options name one: 120, 200 or 300.
    pub standard: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    /// `None` for one that the driver does not describe.
    pub parameters: Vec<Option<Parameter>>,
    /// What the driver vouches for. It may run larger groups, up to the device's limit.
    pub max_group_size: usize,
    /// From `reqd_work_group_size`.
    pub required_group: Option<Vec<usize>>,
    /// The bytes of the kernel's own `local` variables.
    pub local_memory: u64,
    /// Whether the last group of a side may be smaller than the others.
    pub takes_ragged_groups: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Without qualifiers: `float*`, `Body`.
    pub type_name: String,
    /// `global`, `local`, `constant` or `private`.
    pub space: String,
    /// It points to `const` or `constant` memory, or is a `read_only` image.
    pub is_read_only: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub code: Code,
    pub kernel: String,
    pub arguments: Vec<Binding>,
    pub memories: Vec<Memory>,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    pub purpose: Purpose,
    /// A kernel of the same program that moves a count into its `ulong` buffer. It follows each run.
    pub tally: Option<String>,
}

/// The worker asks for its contents piece by piece, so that neither side holds a second copy.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Memory {
    pub bytes: usize,
    /// Whether to put guard zones around it, which show stray writes even with no checker.
    pub guarded: bool,
    /// Whether a change to it is a stray write too.
    pub is_read_only: bool,
    pub kept: Option<Kept>,
}

impl Memory {
    pub fn plain(bytes: usize) -> Self {
        Memory { bytes, guarded: false, is_read_only: false, kept: None }
    }
}

/// A memory that stays on the device after its job.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Kept {
    pub slot: usize,
    pub freshness: Freshness,
    pub is_sent_back: bool,
}

/// How the device's copy stands to the kernel's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Freshness {
    Behind,
    Level,
    Ahead,
}

/// A write to where a kernel has no business.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Stray {
    pub memory: usize,
    /// In bytes from that memory's start: before it, after it, or inside one that is read-only.
    pub offset: isize,
}

#[derive(Serialize, Deserialize)]
pub struct Simulation {
    pub origin: Origin,
    pub kernel: String,
    pub launch: Launch,
    /// Whether later launches are to see what this one leaves in program-scope variables.
    pub keeps_state: bool,
}

/// Where a simulation's module comes from.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    Text(Source),
    /// SPIR-V that another compiler made. If it is new to the worker, that reads it as the memory
    /// that follows the launch's own.
    Module {
        digest: u64,
        bytes: usize,
        /// The values of its specialisation constants.
        constants: Vec<(u32, Vec<u8>)>,
    },
}

impl Origin {
    /// What a module of another compiler's calls the learner's cell.
    pub const CELL: &str = "cell";

    /// How the name ends of the file that holds the learner's code.
    pub(crate) fn own_file(&self) -> &'static str {
        match self {
            Origin::Text(_) => clbook_front_end::FILE,
            Origin::Module { .. } => Self::CELL,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Run,
    /// Run several times from the same contents, and report durations only.
    Time,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// For each memory, its new contents if they changed.
    pub contents: Vec<Option<ByteBuf>>,
    /// One in a guard zone, if there is any.
    pub stray: Option<Stray>,
    /// What [`Job::tally`] gave.
    pub count: Option<u64>,
    pub nanoseconds: Vec<u64>,
}

impl Outcome {
    /// Of a complete run that began with these memories.
    pub fn of(execution: &Execution, memories: &[&[u8]]) -> Outcome {
        let after = |(changes, before): (&Vec<(usize, ByteBuf)>, &&[u8])| {
            changes.iter().find(|(at, bytes)| before[*at..][..bytes.len()] != ***bytes)?;
            let mut after = before.to_vec();
            changes
                .iter()
                .for_each(|(at, bytes)| after[*at..][..bytes.len()].copy_from_slice(bytes));
            Some(ByteBuf::from(after))
        };
        Outcome {
            contents: std::iter::zip(&execution.changes, memories).map(after).collect(),
            ..Outcome::default()
        }
    }
}

/// An OpenCL call and the error number that it returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClFailure {
    pub call: String,
    pub number: i32,
}

impl ClFailure {
    /// `CL_INVALID_WORK_GROUP_SIZE`.
    pub fn name(&self) -> &'static str {
        opencl3::error_codes::error_text(self.number)
    }

    /// Whether the kernel had begun to run, so that the driver's state can no longer be trusted.
    pub fn is_fault(&self) -> bool {
        self.call == "clFinish"
    }
}

impl Request {
    /// Of the memories that the worker may ask for.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Request::Simulate(Simulation {
                launch, origin: Origin::Module { bytes, .. }, ..
            }) => [&launch.memories[..], &[*bytes]].concat(),
            Request::Simulate(it) => it.launch.memories.clone(),
            Request::Run(job) => job.memories.iter().map(|it| it.bytes).collect(),
            Request::Fetch { bytes, .. } => vec![*bytes],
            _ => Vec::new(),
        }
    }
}
