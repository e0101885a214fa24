//! What the work-items print.

use super::Machine;
use crate::address;
use crate::lanes::Lane;
use crate::lower::builtins::printf;
use crate::module::Result;
use crate::program::Printed;

impl Machine<'_> {
    pub(super) fn print(&mut self, values: &[Printed], lanes: &[Lane]) -> Result<()> {
        let (ins, registers) = (&self.step().ins, self.registers);
        self.use_values(ins, lanes);
        for &lane in lanes {
            let words: Vec<u64> = ins.iter().map(|it| registers.get(*it, lane)).collect();
            let mut rest = &words[1..];
            let values =
                values.iter().map(|it| (it.number, rest.split_off(..it.lanes).unwrap_or_default()));
            let format = self.string(words[0], lane);
            let text = printf::format(&format, values, &mut |pointer| self.string(pointer, lane));
            self.steps += 4 * text.len() as u64;
            self.output.bytes += text.len();
            self.output.lines += text.iter().filter(|byte| **byte == b'\n').count();
            if self.output.bytes <= self.launch.limits.output {
                self.output.text.extend(text);
            }
        }
        Ok(())
    }

    /// Up to its zero, or to the end of its region.
    fn string(&mut self, pointer: u64, lane: Lane) -> Vec<u8> {
        let mut text = || {
            let (region, offset) =
                (address::region(pointer)?, usize::try_from(address::offset(pointer)).ok()?);
            let size = self.memory.regions.get(region)?.size.checked_sub(offset)?.min(1 << 20);
            let (home, at) = self.locate((region, offset), lane, size).ok()?;
            Some(
                self.memory.stores[home].bytes[at..][..size]
                    .iter()
                    .copied()
                    .take_while(|byte| *byte != 0)
                    .collect(),
            )
        };
        text().unwrap_or_default()
    }
}
