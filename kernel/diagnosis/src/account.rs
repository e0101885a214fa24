//! What happened in a finding, in words that suit any language. Places and cures are each language's own.

use clbook_report::{Code, Diagnostic, Severity, words};
use clbook_simulator::{
    self as simulator, Divergence, Event, Fault, Finding, Hazard, Kind, MOST_ITEMS, Number, Object,
    Place, Race, Side, Site, Waiting,
};
use std::collections::HashSet;

const BY_LUCK: &str =
    "it holds whatever was in that memory before: often 0 on a CPU, by luck, and garbage on a GPU";

/// A launch's work-items.
pub struct Grid<'a> {
    pub global: &'a [usize],
    /// False if the simulator did not run every work-group, so that counts are too low.
    pub is_whole: bool,
    /// SYCL lists the dimensions from last to first.
    pub is_reversed: bool,
}

impl Grid<'_> {
    /// `work-item 10`, or `work-item (3, 1)`.
    pub fn who(&self, event: &Event) -> String {
        match event.item {
            Some(id) => format!("work-item {}", self.coordinates(id)),
            None => format!("the copy of group {}", self.coordinates(event.group)),
        }
    }

    pub fn coordinates(&self, id: [usize; 3]) -> String {
        let mut sides = id[..self.global.len()].to_vec();
        if self.is_reversed {
            sides.reverse();
        }
        words::id(&sides)
    }

    /// Adds how many work-items made the mistake, if more than one did.
    pub fn counted(&self, diagnostic: Diagnostic, findings: &[&Finding], what: &str) -> Diagnostic {
        let items: HashSet<&u64> = findings.iter().flat_map(|finding| &finding.items).collect();
        let all = crate::work_size::total(self.global);
        // Of the many that may have touched an element, the simulator remembers two.
        let is_race = findings.iter().any(|it| matches!(it.fault, Fault::Race(_)));
        let is_exact = self.is_whole && items.len() < MOST_ITEMS && !is_race;
        let at_least = if is_exact { "" } else { "at least " };
        match items.len() {
            0 | 1 => diagnostic,
            2 if all == 2 => diagnostic.because(format!("both work-items {what}")),
            n if n == all => {
                diagnostic.because(format!("all {} work-items {what}", words::number(n)))
            }
            n => diagnostic.because(format!(
                "{at_least}{} of the {} work-items {what}",
                words::number(n),
                words::number(all)
            )),
        }
    }

    /// `part` names what was read.
    pub fn unset(&self, finding: &Finding, part: &str) -> Diagnostic {
        let message = match finding.items.len() == crate::work_size::total(self.global) {
            true => format!("`{part}` is read before it has been given a value"),
            false => format!(
                "{} read `{part}` before it had been given a value",
                self.who(&finding.event)
            ),
        };
        Diagnostic::error(Code::UninitializedRead, message).because(BY_LUCK)
    }

    /// `work-item 3 writes`.
    pub fn does(&self, side: &Side) -> String {
        let verb = match side.kind {
            Kind::Read => "reads",
            Kind::Write => "writes",
            Kind::Atomic => "updates",
        };
        format!("{} {verb}", self.who(&side.event))
    }

    pub fn divergence(&self, event: &Event, it: &Divergence) -> Diagnostic {
        let (Divergence { reached, all, .. }, group) = (it, self.coordinates(event.group));
        let what = if it.is_barrier { "barrier" } else { "call" };
        let team = if it.is_sub_group {
            format!("a sub-group of group {group}")
        } else {
            format!("group {group}")
        };
        let message = match it.elsewhere {
            None => format!("only {reached} of the {all} work-items in {team} reached this {what}"),
            Some(_) => format!("the work-items of {team} wait at different {what}s"),
        };
        Diagnostic::error(Code::BarrierDivergence, message).because(match it.is_barrier {
            true => "a barrier waits for every work-item of the group, so on a GPU this can hang or give wrong results",
            false => "the work-items do this together, so on a GPU it can hang or give wrong results",
        })
    }
}

/// An index that is out of range, whatever it is an index of.
pub struct Stray<'a> {
    pub finding: &'a Finding,
    pub kind: Kind,
    pub object: &'a Object,
    /// The object's name, or that of the row or member.
    pub array: String,
    pub index: Option<i64>,
    pub length: usize,
    pub bytes: usize,
}

/// One line, or one set of work-items straying at several lines, is one mistake.
pub fn strays(findings: &[Finding], line: impl Fn(&Site) -> usize) -> Vec<Vec<Stray<'_>>> {
    let mut causes: Vec<Vec<Stray>> = Vec::new();
    for stray in findings.iter().filter_map(stray) {
        let related = |known: &Stray| {
            let [a, b] = [known.finding, stray.finding];
            line(&a.event.site) == line(&b.event.site) || a.items == b.items
        };
        match causes.iter_mut().find(|cause| cause.iter().any(related)) {
            Some(cause) => cause.push(stray),
            None => causes.push(vec![stray]),
        }
    }
    causes
}

fn stray(finding: &Finding) -> Option<Stray<'_>> {
    Some(match &finding.fault {
        Fault::OutOfBounds { kind, place: Place { object, offset, .. }, bytes } => {
            let length = object.lengths.first().copied().unwrap_or(1);
            let stride = object.lengths.iter().skip(1).product::<usize>() * object.element_bytes;
            let index = offset.map(|it| it.div_euclid(stride.max(1) as i64));
            Stray {
                finding,
                kind: *kind,
                object,
                array: object.name.clone(),
                index,
                length,
                bytes: *bytes,
            }
        }
        Fault::BadIndex { kind, array, index, length } => Stray {
            finding,
            kind: *kind,
            object: &array.object,
            array: name(array),
            index: Some(*index),
            length: *length,
            bytes: 0,
        },
        _ => return None,
    })
}

impl Stray<'_> {
    pub fn error(&self, who: &str, kind: Kind) -> Diagnostic {
        let (verb, array) = (did(kind), &self.array);
        let has = format!("{array} has {}", words::count(self.length, "element"));
        let message = match self.index {
            None => format!("{who} {verb} very far outside {array}; {has}"),
            Some(index) if (0..self.length as i64).contains(&index) => {
                format!(
                    "{who} {verb} {} from {array}[{index}] on; {has}",
                    words::bytes(self.bytes as u64)
                )
            }
            Some(index) => format!("{who} {verb} {array}[{index}]; {has}"),
        };
        Diagnostic::error(Code::OutOfBounds, message)
    }
}

/// What the cause's first expression does. `a[i] += 1` reads first, but to the learner it is a write.
pub fn kind_of<S: PartialEq>(cause: &[Stray], span: impl Fn(&Stray) -> S) -> Kind {
    let first = span(&cause[0]);
    cause.iter().filter(|it| span(it) == first).fold(cause[0].kind, |kind, it| kind.max(it.kind))
}

/// `source` names the pointer.
pub fn host_pointer(severity: Severity, kind: Kind, source: Option<&str>) -> Diagnostic {
    let through = source.map_or("a pointer".to_owned(), |name| format!("`{name}`, which points"));
    let message = format!("the kernel {} through {through} into the host's memory", did(kind));
    Diagnostic::new(severity, Code::HostPointer, message).because(
        "a CPU device shares the host's memory and so gets the right value by luck; a GPU does not",
    )
}

pub fn did(kind: Kind) -> &'static str {
    match kind {
        Kind::Read => "read",
        Kind::Write => "wrote",
        Kind::Atomic => "updated",
    }
}

/// To read before another work-item has written is a race, and a barrier mends both. A write that
/// strayed left its own place unset.
pub fn is_unset_by_another_fault(origin: &Place, findings: &[Finding]) -> bool {
    findings.iter().any(|it| match &it.fault {
        Fault::Race(race) => race.place.object == origin.object && race.is_read_first(),
        Fault::OutOfBounds { kind: Kind::Write, place, .. }
        | Fault::BadIndex { kind: Kind::Write, array: place, .. } => place.object == origin.object,
        _ => false,
    })
}

/// The side that writes, or of two such the later, and then the other.
pub fn writer_first(race: &Race) -> [&Side; 2] {
    let mut sides = [&race.sides[1], &race.sides[0]];
    sides.sort_by_key(|side| {
        [Kind::Write, Kind::Atomic, Kind::Read].iter().position(|kind| *kind == side.kind)
    });
    sides
}

pub fn race(message: String) -> Diagnostic {
    Diagnostic::error(Code::DataRace, message)
        .because("nothing fixes which comes first, so the result can change from run to run and device to device")
}

pub fn misaligned(who: &str, place: &Place, alignment: usize) -> Option<Diagnostic> {
    let (offset, name) = (words::count(place.offset? as usize, "byte"), &place.object.name);
    let error = Diagnostic::error(
        Code::MisalignedAccess,
        format!("{who} used an address that is not aligned for its type"),
    );
    Some(
        error
            .because(format!(
                "it lies {offset} into `{name}`, and must lie at a multiple of {alignment}"
            ))
            .because("a CPU may forgive this, but a GPU stops"),
    )
}

/// `function` is the built-in that was called, and `spell` names a type.
pub fn arithmetic(
    who: &str,
    hazard: Hazard,
    ty: Number,
    operands: &[String],
    function: Option<&str>,
    spell: fn(Number) -> &'static str,
) -> Diagnostic {
    let operand = |at: usize| operands.get(at).map_or("", String::as_str);
    let a = |ty| {
        format!(
            "{} `{}`",
            if spell(ty).starts_with("in") || spell(ty).starts_with("un") { "an" } else { "a" },
            spell(ty)
        )
    };
    let differs = "the result is undefined, and devices differ in what they give";
    let (what, reason) = match hazard {
        Hazard::ZeroDivisor(sign) => (
            format!("divided by zero, in {} {sign} 0", operand(0)),
            "no error stops a kernel there: it goes on with whatever value the device gives",
        ),
        Hazard::Overflow(sign) => (
            format!(
                "worked out {} {sign} {}, which does not fit {}",
                operand(0),
                operand(1),
                a(ty)
            ),
            "signed overflow is undefined; it usually wraps round to a wrong number",
        ),
        Hazard::Unfit(target) => {
            (format!("converted {} to {}, which cannot hold it", operand(0), a(target)), differs)
        }
        Hazard::Over24Bits => (
            format!(
                "gave `{}` {} and {}, but it takes 24 bits of each",
                function.unwrap_or("mul24"),
                operand(0),
                operand(1)
            ),
            differs,
        ),
        Hazard::CrossedBounds => (
            format!(
                "gave `clamp` the lower bound {} and the upper bound {}",
                operand(1),
                operand(2)
            ),
            differs,
        ),
        Hazard::NoSuchItem => (
            format!(
                "used the value of work-item {} of its group or sub-group, which is not there",
                operand(0)
            ),
            differs,
        ),
    };
    let message = format!("{who} {what}");
    match hazard {
        Hazard::ZeroDivisor(_) => Diagnostic::error(Code::Arithmetic, message),
        Hazard::NoSuchItem => Diagnostic::error(Code::Arithmetic, message)
            .help("use the result only where that number is from 0 to one less than the size, and that work-item takes part"),
        Hazard::Over24Bits => Diagnostic::warning(Code::Arithmetic, message).help("multiply with `*`"),
        Hazard::CrossedBounds => Diagnostic::warning(Code::Arithmetic, message).help("the value comes first, then the smaller bound: `clamp(x, low, high)`"),
        Hazard::Overflow(_) | Hazard::Unfit(_) => Diagnostic::warning(Code::Arithmetic, message),
    }
    .because(reason)
}

/// The three are the language's names for a barrier, an atomic addition and an atomic exchange.
pub fn may_hang(who: &str, waiting: Waiting, [barrier, add, exchange]: [&str; 3]) -> Diagnostic {
    let lock_step = "a GPU runs a group's work-items in lock-step, and a CPU one after another, so the one that is waited for may never get its turn";
    let (message, reason, help) = match waiting {
        Waiting::ForItsGroup { is_lock: true } => (
            "waits in this loop for a lock that another of its group holds",
            lock_step,
            &*format!(
                "do without the lock: make the update one atomic, such as `{add}`, or reduce in local memory with barriers"
            ),
        ),
        Waiting::ForItsGroup { .. } => (
            "waits in this loop for another work-item of its group",
            lock_step,
            &*format!(
                "in place of the loop, put a `{barrier}` after the write, where every work-item reaches it"
            ),
        ),
        Waiting::ForAnotherGroup => (
            "waits in this loop for something that only a later work-group could do",
            "a device runs a few groups at a time, and starts no more until those end",
            "split the kernel in two at this point, and launch one after the other",
        ),
        Waiting::ForKeptLock => (
            "waits in this loop for a lock that is never given back",
            "its holder has ended or waits elsewhere, or its buffer began as locked",
            &*format!(
                "give it back on every path, with `{exchange}`; better still, do without the lock, and make the update one atomic"
            ),
        ),
        Waiting::ForEver { reads_shared: true } => (
            "waits in this loop for a change that no work-item makes",
            "each round is the same as the last",
            "see that some work-item writes the value that ends the loop, and that nothing stops it from getting there",
        ),
        Waiting::ForEver { .. } => (
            "never leaves this loop",
            "each round is the same as the last",
            "change what the loop tests, in each round",
        ),
    };
    Diagnostic::error(Code::MayHang, format!("{who} {message}")).because(reason).help(help)
}

/// `tile[3].x`.
pub fn name(place: &simulator::Place) -> String {
    format!("{}{}", place.object.name, place.path)
}

pub fn type_name(number: Number) -> &'static str {
    let (names, bits) = match number {
        Number::Signed(bits) => (["char", "short", "int", "long"], bits),
        Number::Unsigned(bits) => (["uchar", "ushort", "uint", "ulong"], bits),
        Number::Float(bits) => (["", "half", "float", "double"], bits),
    };
    names[(bits.max(8).ilog2() as usize - 3).min(3)]
}

/// The findings that share a key, in the order in which the keys first come.
pub fn grouped<K: PartialEq, T>(all: impl Iterator<Item = (K, T)>) -> Vec<Vec<T>> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for (key, item) in all {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, items)) => items.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups.into_iter().map(|(_, items)| items).collect()
}
