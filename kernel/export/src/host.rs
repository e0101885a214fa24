//! What a host program holds and does, in neither language yet.

use crate::names::Names;
use crate::shape::{Records, Shape};
use crate::{Argument, File, Image, Launch, Memory, Sampler, text};
use clbook_language::{Scalar, Type};
use std::sync::Arc;

/// Data with more numbers than this goes into a file.
const MOST_LITERAL_NUMBERS: usize = 256;

/// The variables that the notebook gives a driver, unless they are set already.
pub const SETTINGS: [(&str, &str); 2] =
    [("POCL_WORK_GROUP_SPECIALIZATION", "0"), ("CL_CONFIG_USE_VECTORIZER", "false")];

/// The comment on each step of `main`.
pub mod step {
    pub const DEVICE: &str = "Choose a device. A context owns what is made for it, and a queue \
        carries commands to it.";
    pub const BUILD: &str = "Compile the program for that device, and pick the kernel out of it.";
    pub const DATA: &str = "Set out the data in the host's memory, as it was before the launch.";
    pub const UPLOAD: &str =
        "Copy it into the device's memory, which the host knows only by handles.";
    pub const SAMPLERS: &str = "Say how images are sampled: whether coordinates run from 0 to 1, \
        what lies past\nthe edge, and whether neighbours are blended.";
    pub const ARGUMENTS: &str =
        "Set the arguments by position. OpenCL compares their sizes, but not their types.";
    pub const LAUNCH: &str = "Launch. The call only queues the work, so wait for it. The kernel's \
        printf output\nhas appeared by the time it is finished.";
    pub const READ: &str = "Copy back what the kernel can write, and print it.";
    pub const SETTINGS: &str =
        "Turn off two optimisations with which PoCL and Intel's CPU driver miscompile some loops.";
    pub const RENAMED: &str = "PoCL renames a kernel that has the name of a built-in function.";
}

pub struct Host<'a> {
    pub launch: &'a Launch,
    pub records: Records,
    pub memories: Vec<(&'a Memory, Data)>,
    /// Each with the name of its parameter.
    pub arguments: Vec<(&'a str, Passed<'a>)>,
}

pub enum Passed<'a> {
    /// The variable that holds its handle.
    Memory(String),
    Null,
    Local(Shape, usize),
    Value(Data),
    /// With the variable that holds its handle.
    Sampler(String, &'a Sampler),
}

/// A buffer's contents, or an argument's.
pub struct Data {
    stem: String,
    pub shape: Shape,
    pub count: usize,
    /// The elements in a row of its literal.
    pub row: Option<usize>,
    pub bytes: Arc<Vec<u8>>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Every element is like the first, which a literal gives.
    Repeated,
    Literal,
    File,
}

impl Data {
    fn new(stem: String, shape: Shape, bytes: Arc<Vec<u8>>, row: Option<usize>) -> Data {
        let (first, count) = (&bytes[..shape.size()], bytes.len() / shape.size());
        let elements = || bytes.chunks(shape.size());
        let is_short = |count: usize| count * shape.numbers() <= MOST_LITERAL_NUMBERS;
        let origin = if is_short(1) && shape.can_spell(first) && elements().all(|e| e == first) {
            Origin::Repeated
        } else if is_short(count) && elements().all(|element| shape.can_spell(element)) {
            Origin::Literal
        } else {
            Origin::File
        };
        Data { stem, shape, count, row, bytes, origin }
    }

    pub fn host(&self) -> String {
        format!("{}_host", self.stem)
    }

    pub fn device(&self) -> String {
        format!("{}_device", self.stem)
    }

    pub fn file(&self) -> String {
        format!("{}.bin", self.stem)
    }

    pub fn elements(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.shape.size())
    }

    pub fn first(&self) -> &[u8] {
        &self.bytes[..self.shape.size()]
    }
}

impl Memory {
    pub(crate) fn access(&self) -> &'static str {
        if self.writable { "CL_MEM_READ_WRITE" } else { "CL_MEM_READ_ONLY" }
    }
}

impl Image {
    /// `8, 4, 1`.
    pub(crate) fn sides(&self) -> String {
        text::sides(&[self.width, self.height, self.depth.unwrap_or(1)])
    }
}

impl<'a> Host<'a> {
    pub fn new(launch: &'a Launch) -> Self {
        let (mut records, mut names) = (Records::default(), Names::default());
        let mut memories = Vec::new();
        for memory in &launch.memories {
            let buffer = &memory.buffer;
            let (stem, shape) = (names.stem(&buffer.name), records.shape(&buffer.element));
            // Structs are long, and read best with a line for each.
            let row = matches!(buffer.element, Type::Struct(_)).then_some(1).or(buffer.columns());
            memories.push((memory, Data::new(stem, shape, buffer.bytes.clone(), row)));
        }
        let mut arguments = Vec::new();
        for (name, argument) in &launch.arguments {
            let passed = match argument {
                Argument::Memory(index) => Passed::Memory(memories[*index].1.device()),
                Argument::Null => Passed::Null,
                Argument::Local(element, count) => Passed::Local(records.shape(element), *count),
                Argument::Value(ty, bytes) => {
                    let bytes = Arc::new(bytes.clone());
                    Passed::Value(Data::new(names.stem(name), records.shape(ty), bytes, None))
                }
                Argument::Sampler(sampler) => {
                    Passed::Sampler(format!("{}_device", names.stem(name)), sampler)
                }
            };
            arguments.push((name.as_str(), passed));
        }
        Host { launch, records, memories, arguments }
    }

    pub fn values(&self) -> impl Iterator<Item = &Data> {
        self.arguments.iter().filter_map(|(_, passed)| match passed {
            Passed::Value(data) => Some(data),
            _ => None,
        })
    }

    pub fn samplers(&self) -> impl Iterator<Item = (&str, &Sampler)> {
        self.arguments.iter().filter_map(|(_, passed)| match passed {
            Passed::Sampler(name, sampler) => Some((name.as_str(), *sampler)),
            _ => None,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = &(&'a Memory, Data)> {
        self.memories.iter().filter(|(memory, _)| memory.writable)
    }

    pub fn prints_half(&self) -> bool {
        self.results().any(|(_, data)| data.shape.holds(|scalar| scalar == Scalar::Half))
    }

    pub fn prints_floats(&self) -> bool {
        self.results().any(|(_, data)| data.shape.holds(Scalar::is_float))
    }

    /// The kernel's name on PoCL, if a built-in function has its own.
    pub fn renamed_kernel(&self) -> String {
        format!("_cl_{}", self.launch.kernel)
    }

    pub fn has_images(&self) -> bool {
        self.memories.iter().any(|(memory, _)| memory.image.is_some())
    }

    pub fn data_files(&self) -> Vec<File> {
        let all = self.memories.iter().map(|(_, data)| data).chain(self.values());
        let stored = all.filter(|data| data.origin == Origin::File);
        stored.map(|data| File { path: data.file(), bytes: data.bytes.clone() }).collect()
    }
}
