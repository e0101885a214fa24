//! What a device does wrong with a correct `printf`.

use crate::launch::KernelText;
use clbook_device::{DeviceInfo, DeviceKind};
use clbook_report::{Diagnostic, words};
use clbook_source::Call;

/// NVIDIA's driver holds this many calls for each compute unit, and overwrites them when more come at once.
const CALLS_PER_UNIT: usize = 256;

impl KernelText<'_> {
    fn printfs(&self) -> impl Iterator<Item = &Call> {
        self.calls().filter(|call| call.name == "printf")
    }

    /// The likely cause of a crash that the checker cannot explain. The standard allows `%s` only
    /// of a literal, and NVIDIA's driver holds a kernel to that.
    pub fn indirect_string(&self) -> Option<Diagnostic> {
        let is_text = |ty: &clbook_source::CType| ty.target().is_some();
        let has_string = |call: &&Call| {
            call.arguments
                .first()
                .and_then(|it| it.literal.as_ref())
                .is_some_and(|it| it.contains("%s"))
        };
        let mut values = self.printfs().filter(has_string).flat_map(|call| &call.arguments);
        let value = values.find(|value| value.literal.is_none() && is_text(&value.ty))?;
        let diagnostic = Diagnostic::error(
            "printf-format",
            "this device crashes on `%s` of anything but a string literal",
        )
        .at(self.subject.span(&value.at))
        .help("write the string in the call itself, with one `printf` for each choice");
        Some(diagnostic)
    }

    /// The error for output that the device dropped. `expected` is what the checker's run printed.
    pub fn truncated(
        &self,
        printed: Printed,
        expected: Option<Printed>,
        device: &DeviceInfo,
        items: usize,
    ) -> Option<Diagnostic> {
        let capacity = device.printf_buffer;
        // A driver may fill its buffer with text, or with the values in records of its own.
        let full = match expected {
            Some(expected) => {
                printed.lines < expected.lines
                    && printed.bytes < expected.bytes
                    && expected.bytes > capacity / 64
            }
            None => {
                device.kind == DeviceKind::Gpu
                    && (CALLS_PER_UNIT * device.compute_units as usize..items)
                        .contains(&printed.lines)
                    && self.printfs().any(|call| call.condition.is_none())
            }
        } || (capacity.saturating_sub(4096)..=capacity).contains(&printed.bytes)
            && expected != Some(printed);
        let printfs: Vec<&Call> = self.printfs().collect();
        let busiest = printfs
            .iter()
            .find(|call| call.condition.is_some())
            .or(printfs.first())
            .filter(|_| full)?;
        let of_all =
            expected.map_or(String::new(), |all| format!(" of {}", words::number(all.lines)));
        let diagnostic = Diagnostic::warning("printf-truncated", "the kernel printed more than the device can hold, and the rest is lost")
            .at(self.subject.span(&busiest.at))
            .because(format!(
                "printf collects its output in a buffer of {}; {}{of_all} lines came back",
                words::bytes(capacity as u64),
                words::number(printed.lines),
            ))
            .help("print less, as with `if (get_global_id(0) == 0)` or every thousandth step, or write to a buffer and `%show` it");
        Some(diagnostic)
    }
}

/// How much a run printed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Printed {
    pub bytes: usize,
    pub lines: usize,
}

impl Printed {
    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len();
        self.lines += bytes.iter().filter(|byte| **byte == b'\n').count();
    }
}
