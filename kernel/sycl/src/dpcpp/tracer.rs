//! DPC++'s tracer, which knows every USM allocation and so can tell a host pointer from one.
//!
//! `sycl-trace --verify` would hide the program's exit status, so its variables are set directly.
//! It writes to the program's stdout, from which its reports are taken out again.

use std::ffi::OsString;
use std::path::Path;

/// How its reports begin. A program may well print `[USM] ` itself.
const STARTS: [&[u8]; 5] = [
    b"\n[USM] Function uses ",
    b"\n[USM] Requested ",
    b"\n[USM] Attempt to ",
    b"\n[USM] Buffer size exceeds ",
    b"\n[USM] Found ",
];
const CONTINUATION: &[u8] = b"      | ";

pub fn environment(prefix: &Path) -> Option<Vec<(&'static str, OsString)>> {
    let library = |name: &str| {
        Some(prefix.join("lib").join(name)).filter(|path| path.is_file()).map(Into::into)
    };
    Some(vec![
        ("XPTI_FRAMEWORK_DISPATCHER", library("libxptifw.so")?),
        ("XPTI_SUBSCRIBERS", library("libsycl_ur_trace_collector.so")?),
        ("XPTI_TRACE_ENABLE", "1".into()),
        ("SYCL_TRACE_VERIFICATION_ENABLE", "1".into()),
        ("UR_ENABLE_LAYERS", "UR_LAYER_TRACING".into()),
    ])
}

#[derive(Default)]
pub struct Filter {
    held: Vec<u8>,
    /// The report that the last line belonged to.
    report: Option<String>,
    /// The lines that submitted a kernel with a host pointer; 0 if the report names none.
    host_pointers: Vec<usize>,
}

impl Filter {
    /// Returns the program's own output. A newline is held back until it is clear that no report follows.
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let input = [std::mem::take(&mut self.held).as_slice(), bytes].concat();
        let (mut rest, mut own) = (input.as_slice(), Vec::new());
        while let Some(&byte) = rest.first() {
            let agrees = |marker: &&[u8]| rest.iter().zip(*marker).all(|(a, b)| a == b);
            let Some(marker) = self
                .report
                .as_ref()
                .map(|_| CONTINUATION)
                .filter(agrees)
                .or(STARTS.into_iter().find(agrees))
            else {
                self.close();
                own.push(byte);
                rest = &rest[1..];
                continue;
            };
            let Some(end) = rest.iter().skip(marker.len()).position(|byte| *byte == b'\n') else {
                break;
            };
            if marker != CONTINUATION {
                self.close();
            }
            let (line, after) = rest.split_at(marker.len() + end + 1);
            self.report.get_or_insert_default().push_str(&String::from_utf8_lossy(line));
            rest = after;
        }
        self.held = rest.to_vec();
        own
    }

    /// The rest of the output, and the lines with host pointers.
    pub fn finish(mut self) -> (Vec<u8>, Vec<usize>) {
        self.close();
        (self.held, self.host_pointers)
    }

    /// The tracer's other complaints include legal code.
    fn close(&mut self) {
        let Some(report) = self
            .report
            .take()
            .filter(|r| r.contains("unknown USM pointer") && r.contains("as kernel parameter"))
        else {
            return;
        };
        let line =
            report.trim_end().rsplit_once("cell:").and_then(|(_, it)| it.parse().ok()).unwrap_or(0);
        if !self.host_pointers.contains(&line) {
            self.host_pointers.push(line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const REPORT: &str = "\n[USM] Function uses unknown USM pointer (released) as kernel parameter with index = 0.\n      | kernel location:  function run at cell:4\n";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn reports_are_taken_out_and_output_is_kept(own in "(\n|\\[US|\\[USM\\] |a| ){0,12}", chunk in 1..30usize) {
            let mut filter = Filter::default();
            let mixed = format!("{own}{REPORT}{own}\n[USM] Found 1 leaked memory allocations\n{own}");
            let mut kept: Vec<u8> = mixed.as_bytes().chunks(chunk).flat_map(|bytes| filter.feed(bytes)).collect();
            let (rest, lines) = filter.finish();
            kept.extend(rest);
            prop_assert_eq!((String::from_utf8(kept).unwrap(), lines), (own.repeat(3), vec![4]));
        }
    }
}
