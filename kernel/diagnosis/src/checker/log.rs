//! Oclgrind's reports, read as they arrive and gathered by kind and place.

use clbook_source::Space;
use std::collections::HashSet;

/// A longer line is cut. Oclgrind quotes source lines, which can be enormous.
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Invalid {
        write: bool,
        space: Space,
    },
    /// An index beyond an array's declared length, even if the memory there exists.
    Index,
    Misaligned,
    Uninitialized,
    Race {
        space: Space,
    },
    Divergence,
}

#[derive(Clone, Debug, Default)]
pub struct Site {
    pub line: usize,
    pub column: usize,
    pub item: [usize; 3],
    pub group: [usize; 3],
    /// In LLVM's notation.
    pub instruction: String,
}

impl Site {
    pub fn is_store(&self) -> bool {
        self.instruction.starts_with("store ")
    }

    pub fn is_call(&self) -> bool {
        self.instruction.contains("call ")
    }

    pub fn writes(&self) -> bool {
        self.is_store()
            || ["atom", "vstore", "memcpy", "memset"]
                .iter()
                .any(|name| self.is_call() && self.instruction.contains(name))
    }

    pub fn position(&self) -> (usize, usize) {
        (self.line, self.column)
    }
}

/// All the reports of one fault at one place. The details are those of the first.
#[derive(Clone, Debug)]
pub struct Finding {
    pub fault: Fault,
    pub address: u64,
    /// The decimal numbers in the report's own words: a size, an index and a length, or two counts.
    pub numbers: Vec<u64>,
    pub sites: Vec<Site>,
    pub items: HashSet<[usize; 3]>,
}

impl Finding {
    pub fn writes_image(&self) -> bool {
        self.sites.iter().all(|site| site.instruction.contains("write_image"))
    }

    pub fn is_same(&self, other: &Finding) -> bool {
        let positions = |finding: &Finding| {
            let mut all: Vec<_> =
                finding.sites.iter().map(|site| (site.position(), site.writes())).collect();
            all.sort_unstable();
            all
        };
        self.fault == other.fault && positions(self) == positions(other)
    }
}

#[derive(Debug, Default)]
pub struct Log {
    pub(super) findings: Vec<Finding>,
    /// Of the job's memories.
    pub addresses: Vec<u64>,
    /// Oclgrind met something that it cannot simulate, and gave up.
    pub gave_up: bool,
    line: Vec<u8>,
    open: Option<Finding>,
    site: Site,
}

impl Log {
    pub fn feed(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line
                .extend(&piece[..piece.len().min(LONGEST_LINE.saturating_sub(self.line.len()))]);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                self.read(String::from_utf8_lossy(&line).trim_end_matches('\n'));
            }
        }
    }

    /// Whether two work-items wrote one place, which is harmless if they wrote the same value.
    pub fn has_write_races(&self) -> bool {
        self.findings
            .iter()
            .any(|f| matches!(f.fault, Fault::Race { .. }) && f.sites.iter().all(Site::writes))
    }

    pub fn has_stray_write(&self) -> bool {
        let strays =
            |it: &Finding| matches!(it.fault, Fault::Invalid { write: true, .. } | Fault::Index);
        self.findings.iter().any(strays)
    }

    pub fn has_divergence(&self) -> bool {
        self.findings.iter().any(|finding| finding.fault == Fault::Divergence)
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    fn read(&mut self, line: &str) {
        let Some(detail) = line.strip_prefix('\t') else {
            self.gave_up |= line.contains("OCLGRIND FATAL ERROR");
            (self.open, self.site) = (headline(line), Site::default());
            return;
        };
        let Some(open) = &mut self.open else { return };
        if let Some(instruction) = detail.strip_prefix("  ") {
            self.site.instruction = instruction.to_owned();
        } else if let Some((_, ids)) = detail.split_once("Global(") {
            let ids = numbers(ids);
            (self.site.item, self.site.group) =
                (triple(&ids), triple(ids.get(6..).unwrap_or_default()));
        } else if detail.starts_with("Work-group:") {
            self.site.group = triple(&numbers(detail));
        } else if detail.starts_with("Only ") {
            open.numbers = numbers(detail);
        } else if detail.starts_with("At line")
            || detail.starts_with("Debugging information not available")
        {
            [self.site.line, self.site.column, _] = triple(&numbers(detail));
            open.items.insert(self.site.item);
            open.sites.push(self.site.clone());
            let two_sided = matches!(open.fault, Fault::Race { .. })
                || (open.fault == Fault::Divergence && open.numbers.is_empty());
            if open.sites.len() > usize::from(two_sided) {
                self.close();
            }
        }
    }

    fn close(&mut self) {
        let Some(report) = self.open.take() else { return };
        match self.findings.iter_mut().find(|known| known.is_same(&report)) {
            Some(known) => known.items.extend(report.items),
            None => self.findings.push(report),
        }
    }
}

fn headline(line: &str) -> Option<Finding> {
    let (words, address) = line.split_once(" address 0x").unwrap_or((line, "0"));
    // Constant buffers share the numbering of global ones.
    let named = words.split(' ').find_map(Space::named).filter(|space| *space != Space::Constant);
    let space = named.unwrap_or(Space::Global);
    let says = |part: &str| words.contains(part);
    let fault = match () {
        () if says("Invalid read of size") || says("Invalid write of size") => {
            Fault::Invalid { write: says("write"), space }
        }
        () if says("exceeds static array size") => Fault::Index,
        () if says("not aligned") || says("Unaligned") => Fault::Misaligned,
        () if says("ninitialized") => Fault::Uninitialized,
        () if says("data race") => Fault::Race { space },
        () if says("divergence detected") => Fault::Divergence,
        () => return None,
    };
    let address = u64::from_str_radix(address.trim(), 16).unwrap_or(0);
    Some(Finding {
        fault,
        address,
        numbers: numbers(words),
        sites: Vec::new(),
        items: HashSet::new(),
    })
}

fn numbers(text: &str) -> Vec<u64> {
    let number = |word: &str| word.parse().ok().or_else(|| Some(word.parse::<i64>().ok()? as u64));
    text.split(|c: char| !c.is_ascii_digit() && c != '-').filter_map(number).collect()
}

fn triple(numbers: &[u64]) -> [usize; 3] {
    std::array::from_fn(|index| numbers.get(index).map_or(0, |n| *n as usize))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn report(item: usize) -> String {
        format!(
            "\nInvalid read of size 4 at global memory address 0x1000000000028\n\tKernel: k\n\
             \tEntity: Global({item},0,0) Local(0,0,0) Group(1,0,0)\n\t  %2 = load i32, i32* %p\n\
             \tAt line 3 (column 11) of input.cl:\n\t  x = a[i];\n\t\n"
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn reports_are_gathered_however_they_arrive(chunk in 1..300usize, noise in "\\PC{0,30}") {
            let mut log = Log::default();
            format!("{}{noise}{}", report(10), report(11)).as_bytes().chunks(chunk).for_each(|bytes| log.feed(bytes));
            let [finding] = &log.findings[..] else { panic!("{log:?}") };
            prop_assert_eq!(finding.fault, Fault::Invalid { write: false, space: Space::Global });
            prop_assert_eq!((finding.address, finding.items.len()), (0x1000000000028, 2));
            prop_assert_eq!((finding.sites[0].position(), finding.sites[0].item), ((3, 11), [10, 0, 0]));
        }
    }
}
