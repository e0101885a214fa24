//! What a launch or a program printed, kept so that it can be checked.

use clbook_report::{Code, Diagnostic, Result, words};

const MOST_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Transcript {
    /// One byte more than is allowed marks it as cut short.
    bytes: Vec<u8>,
}

impl Transcript {
    pub(super) fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes.iter().take(MOST_BYTES + 1 - self.bytes.len()));
    }

    /// Sorted, since work-items print in any order.
    pub fn lines(&self) -> Result<Vec<String>> {
        if self.bytes.len() > MOST_BYTES {
            let most = words::bytes(MOST_BYTES as u64);
            let message = format!("more than {most} was printed, which is too much to check");
            return Err(Diagnostic::error(Code::OutputLimit, message)
                .help("print less, or write the results to a buffer and check that"));
        }
        let mut lines =
            Vec::from_iter(String::from_utf8_lossy(&self.bytes).lines().map(str::to_owned));
        lines.sort();
        Ok(lines)
    }
}
