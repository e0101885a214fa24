//! A module's words, cut into instructions.
//!
//! rspirv supplies the grammar. Its own reader refuses some of what llvm-spirv writes, such as a
//! constant address with two indices, so operands stay plain words.

use crate::Ending;
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};

const MOST_BYTES: usize = 64 << 20;
const HEADER_WORDS: usize = 5;

pub type Id = u32;
pub type Result<T> = std::result::Result<T, Ending>;

pub fn malformed(what: &str) -> Ending {
    Ending::Malformed(what.to_owned())
}

pub fn unsupported(what: impl Into<String>) -> Ending {
    Ending::Unsupported(what.into(), None)
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    /// 0 where the instruction has none.
    pub ty: Id,
    pub id: Id,
    pub words: Vec<u32>,
}

impl Instruction {
    pub fn word(&self, index: usize) -> Result<u32> {
        self.words.get(index).copied().ok_or_else(|| malformed("a missing operand"))
    }

    pub fn rest(&self, from: usize) -> &[u32] {
        self.words.get(from..).unwrap_or_default()
    }

    pub fn text(&self, from: usize) -> String {
        let bytes = self.rest(from).iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|byte| *byte != 0))).into_owned()
    }
}

pub fn split(bytes: &[u8]) -> Result<Vec<Instruction>> {
    if bytes.len() > MOST_BYTES {
        return Err(unsupported("more than 64 MiB of code"));
    }
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
    let rest = words.get(HEADER_WORDS..).filter(|_| words[0] == MAGIC_NUMBER);
    let (mut rest, mut all) = (rest.ok_or_else(|| malformed("no SPIR-V header"))?, Vec::new());
    while let Some(first) = rest.first() {
        let whole = rest.split_off(..(first >> 16) as usize).and_then(|it| it.get(1..));
        let mut words = whole.ok_or_else(|| malformed("an instruction that is cut short"))?;
        let grammar = INSTRUCTION_TABLE.lookup_opcode(first & 0xffff);
        let grammar =
            grammar.ok_or_else(|| unsupported(format!("instruction {}", first & 0xffff)))?;
        let mut take = |kind| match grammar.operands.iter().take(2).any(|it| it.kind == kind) {
            true => words.split_off_first().copied().ok_or_else(|| malformed("a missing result")),
            false => Ok(0),
        };
        let (ty, id) = (take(OperandKind::IdResultType)?, take(OperandKind::IdResult)?);
        all.push(Instruction { op: grammar.opcode, ty, id, words: words.to_vec() });
    }
    Ok(all)
}
