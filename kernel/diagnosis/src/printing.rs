//! What a device does wrong with a correct `printf`.

use crate::launch::KernelText;
use clbook_device::DeviceInfo;
use clbook_report::{Code, Diagnostic, words};
use clbook_source::{Call, format};

/// NVIDIA's driver prints rubbish for the values after these.
const MOST_VALUES: usize = 32;

impl KernelText<'_> {
    fn printfs(&self) -> impl Iterator<Item = &Call> {
        self.calls().filter(|call| call.name == "printf")
    }

    pub fn prints(&self) -> bool {
        self.printfs().next().is_some()
    }

    /// The error for a call with more numbers than NVIDIA's driver takes.
    pub fn overlong_printf(&self) -> Option<Diagnostic> {
        self.printfs().find_map(|call| {
            let conversions = format::conversions(call.arguments.first()?.literal.as_ref()?);
            let count: usize = conversions.iter().map(|it| it.lanes.unwrap_or(1)).sum();
            let message = format!("this device prints at most {MOST_VALUES} numbers in one call, and this one has {count}");
            let error = Diagnostic::error(Code::PrintfFormat, message).at(self.subject.span(&call.at));
            (count > MOST_VALUES).then(|| error.help("split it into several calls of `printf`"))
        })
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
            Code::PrintfFormat,
            "this device crashes on `%s` of anything but a string literal",
        )
        .at(self.subject.span(&value.at))
        .help("write the string in the call itself, with one `printf` for each choice");
        Some(diagnostic)
    }

    /// The warning for output that the device dropped. `expected` is what the checker's run printed,
    /// and `calls` how often the device met `printf`, where that was counted.
    pub fn truncated(
        &self,
        printed: Printed,
        expected: Option<Printed>,
        calls: Option<u64>,
        device: &DeviceInfo,
    ) -> Option<Diagnostic> {
        let (capacity, counted) = (device.printf_buffer, calls.zip(device.printf_calls()));
        // A driver may fill its buffer with text, or with the values in records of its own.
        let is_short = |expected: Printed| {
            printed.lines < expected.lines
                && printed.bytes < expected.bytes
                && expected.bytes > capacity / 64
        };
        let full = match counted {
            Some((calls, most)) => calls > most,
            None => {
                expected.is_some_and(is_short)
                    || (capacity.saturating_sub(4096)..=capacity).contains(&printed.bytes)
                        && expected != Some(printed)
            }
        };
        let printfs: Vec<&Call> = self.printfs().collect();
        let busiest = printfs
            .iter()
            .find(|call| call.condition.is_some())
            .or(printfs.first())
            .filter(|_| full)?;
        let of_all =
            expected.map_or(String::new(), |all| format!(" of {}", words::number(all.lines)));
        let cause = match counted {
            Some((calls, most)) => format!(
                "it holds {} calls of printf, and this launch made {}; a long call counts as several",
                words::number(most as usize),
                words::number(calls as usize),
            ),
            None => format!(
                "printf collects its output in a buffer of {}; {}{of_all} lines came back",
                words::bytes(capacity as u64),
                words::number(printed.lines),
            ),
        };
        let diagnostic = Diagnostic::warning(Code::PrintfTruncated, "the kernel printed more than the device can hold, and the rest is lost")
            .at(self.subject.span(&busiest.at))
            .because(cause)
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
