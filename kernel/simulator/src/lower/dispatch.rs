//! Which part of the simulator takes each instruction.

use super::Lowering;
use crate::lower::builtins::{self, atomics, convert, floats, geometry, groups, images, integers};
use crate::module::{Instruction, Position, Result, unsupported};
use crate::program::Register;
use rspirv::spirv::{Op::*, OpenclDebuginfo100Op as Debug, OpenclStd100Op};

impl Lowering<'_> {
    pub(super) fn dispatch(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        match it.op {
            Line => {
                self.move_to(Position {
                    file: it.word(0)?,
                    line: it.word(1)?,
                    column: it.word(2)?,
                });
                Ok(Vec::new())
            }
            NoLine | Nop | LoopMerge | SelectionMerge | LifetimeStart | LifetimeStop
            | AssumeTrueKHR | LoopControlINTEL => Ok(Vec::new()),
            Label | Phi | Return | ReturnValue | Branch | BranchConditional | Switch => {
                self.control(it)
            }
            Unreachable => Err(unsupported("a path that the compiler takes to be impossible")),
            FunctionCall => self.call(it),
            ExtInst => self.extended(it),
            Variable => self.variable(it),
            Load => self.load_instruction(it),
            Store => self.store_instruction(it).map(|()| Vec::new()),
            CopyMemory | CopyMemorySized => self.copy_memory(it).map(|()| Vec::new()),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                self.follow_built_in(it).and_then(|()| self.access_chain(it))
            }
            CopyObject | ExpectKHR | ArithmeticFenceEXT | PtrCastToGeneric | GenericCastToPtr => {
                self.follow_built_in(it).and_then(|()| self.same(it))
            }
            GenericCastToPtrExplicit | GenericPtrMemSemantics | PtrDiff => {
                self.pointer_question(it)
            }
            Bitcast => self.follow_built_in(it).and_then(|()| self.bitcast(it)),
            Undef => Ok(vec![self.code.constant(0); self.module.leaf_count(it.ty)?]),
            CompositeConstruct | CompositeExtract | CompositeInsert | VectorShuffle
            | VectorExtractDynamic | VectorInsertDynamic | Select | Any | All => self.rearrange(it),
            Dot => geometry::dot(self, it),
            ControlBarrier | MemoryBarrier | GroupAsyncCopy | GroupWaitEvents => {
                groups::synchronise(self, it)
            }
            SampledImage
            | Image
            | ImageSampleExplicitLod
            | ImageRead
            | ImageWrite
            | ImageQuerySize
            | ImageQuerySizeLod
            | ImageQueryFormat
            | ImageQueryOrder => images::lower(self, it),
            op => {
                let families =
                    [integers::core, floats::core, convert::core, atomics::core, groups::core];
                let lowered = families.iter().find_map(|family| family(self, it).transpose());
                lowered.unwrap_or_else(|| Err(unsupported(feature(&format!("Op{op:?}")))))
            }
        }
    }

    fn extended(&mut self, it: &Instruction) -> Result<Vec<Register>> {
        let set = self.module.text(it.word(0)?);
        match self.module.as_debug(it) {
            Some((Debug::DebugDeclare, [_, pointer, ..])) => {
                self.declare(*pointer).map(|()| Vec::new())
            }
            Some((Debug::DebugScope, [_, inlined_at @ ..])) => {
                self.enter_scope(inlined_at.first().copied());
                Ok(Vec::new())
            }
            Some(_) => Ok(Vec::new()),
            None if set.starts_with("NonSemantic.") => {
                self.move_to(self.module.line(it).unwrap_or_default());
                Ok(Vec::new())
            }
            None => match OpenclStd100Op::from_u32(it.word(1)?).filter(|_| set == "OpenCL.std") {
                Some(function) => builtins::extended(self, function, it),
                None => Err(unsupported(format!("the instructions `{set}`"))),
            },
        }
    }
}

fn feature(instruction: &str) -> &str {
    let has = |parts: &[&str]| parts.iter().any(|part| instruction.contains(part));
    if has(&["Pipe", "ReserveId"]) {
        "pipes"
    } else if has(&["Enqueue", "Queue", "NDRange", "NDrange", "Event", "GetKernel"]) {
        "device-side enqueue"
    } else {
        instruction
    }
}
