//! The checker's findings, told in terms of the learner's own variables.

mod bounds;
mod divergence;
mod images;
mod log;
pub mod mismatch;
mod race;
mod uninitialized;

pub use log::Log;

use crate::launch::KernelText;
use clbook_report::{Diagnostic, Span, words};
use clbook_source::{Access, CType, Place, Space, Use, Variable};
use log::{Fault, Finding, Site};

/// What the checker was given.
pub struct Run<'a> {
    pub text: KernelText<'a>,
    pub global: Vec<usize>,
    pub regions: Vec<Region>,
    /// The kernel's integer parameters and their values.
    pub integers: Vec<(String, i128)>,
    /// False if the run was stopped, so that counts are too low.
    pub finished: bool,
}

/// The memory behind one of the kernel's pointer parameters.
#[derive(Clone, Debug)]
pub struct Region {
    pub parameter: String,
    /// Of what the parameter points to.
    pub element: clbook_language::Type,
    pub bytes: usize,
    /// A buffer's declaration and its place among the job's memories. Local memory has neither.
    pub buffer: Option<(String, usize)>,
}

impl Run<'_> {
    /// `unequal` is the log of a second run that ignored writes of equal values, if there was one.
    pub fn diagnose(&self, log: &Log, unequal: Option<&Log>) -> Vec<Diagnostic> {
        let context = Context { run: self, log };
        // After one of these, all else that goes wrong follows from it.
        if let Some(diagnostic) =
            divergence::diagnose(&context).or_else(|| images::diagnose(&context))
        {
            return vec![diagnostic];
        }
        let mut found = bounds::diagnose(&context);
        found.extend(race::diagnose(&context, unequal));
        let others = found.iter().any(Diagnostic::is_error);
        found.extend(uninitialized::diagnose(&context, others));
        found.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.line()));
        found
    }
}

struct Context<'a> {
    run: &'a Run<'a>,
    log: &'a Log,
}

/// An address, as an element of something that the learner named.
struct Element<'a> {
    name: String,
    index: Option<i128>,
    length: Option<usize>,
    region: Option<&'a Region>,
}

impl Element<'_> {
    fn text(&self) -> String {
        self.index.map_or(self.name.clone(), |index| format!("{}[{index}]", self.name))
    }
}

impl<'a> Context<'a> {
    fn subject(&self) -> &'a crate::Subject {
        self.run.text.subject
    }

    fn findings(&self, wanted: impl Fn(&Fault) -> bool) -> impl Iterator<Item = &'a Finding> {
        self.log.findings.iter().filter(move |finding| wanted(&finding.fault))
    }

    fn place(&self, site: &Site) -> Place {
        self.subject().unit.place_at(site.line, site.column)
    }

    fn variable(&self, used: &Use) -> &'a Variable {
        &self.subject().model.variables[used.variable]
    }

    /// The expression that made an access. A load's column is within it, and a store's just after it.
    fn use_at(&self, site: &Site, space: Space) -> Option<&'a Use> {
        let (unit, at) = (&self.subject().unit, self.place(site).start);
        let candidates = self.subject().model.uses.iter().filter(|used| {
            let variable = self.variable(used);
            let through_pointer = matches!(variable.ty, CType::Pointer(..));
            let lives =
                if let CType::Pointer(_, pointee) = variable.ty { pointee } else { variable.space };
            let same_memory =
                lives == space || (lives == Space::Constant && space == Space::Global);
            let touches =
                used.is_part || site.is_call() || (!through_pointer && space != Space::Private);
            let aggregate =
                space != Space::Private || variable.ty.target().is_some() || used.is_part;
            same_memory
                && touches
                && aggregate
                && (unit.line_of(&used.at) == site.line || used.at.contains(&at))
        });
        candidates.min_by_key(|used| match site.is_store() {
            true => {
                (!matches!(used.access, Access::Write | Access::Update), used.at.end.abs_diff(at))
            }
            false if site.is_call() => (used.at.start < at, used.at.start.abs_diff(at)),
            false => (
                used.access == Access::Write,
                used.at.start.abs_diff(at).min(used.at.end.abs_diff(at) + 1),
            ),
        })
    }

    fn span(&self, site: &Site, used: Option<&Use>) -> Option<Span> {
        let place = used.map_or_else(|| self.place(site), |used| used.at.clone());
        (site.line > 0).then(|| self.subject().span(&place))
    }

    fn element(&self, space: Space, address: u64, used: Option<&Use>) -> Element<'a> {
        // An address is a block's number and an offset, which for a negative index borrows from the number.
        let bits = if space == Space::Private { 32 } else { 48 };
        let offset = i128::from(((address << (64 - bits)) as i64) >> (64 - bits));
        let base = address.wrapping_sub(offset as u64);
        let variable = used.map(|used| self.variable(used));
        let named =
            |region: &&Region| variable.is_some_and(|variable| variable.name == region.parameter);
        let here = self.run.regions.iter().filter(|region| match &region.buffer {
            Some((_, memory)) => {
                space == Space::Global && self.log.addresses.get(*memory) == Some(&base)
            }
            None => space == Space::Local && named(region),
        });
        if let Some(region) = here.min_by_key(|region| !named(region)) {
            let size = region.element.size();
            let (index, length) = (offset.div_euclid(size as i128), region.bytes / size);
            return Element {
                name: region.parameter.clone(),
                index: Some(index),
                length: Some(length),
                region: Some(region),
            };
        }
        let name =
            variable.map_or(format!("{} memory", space.name()), |variable| variable.name.clone());
        let flat = variable.and_then(|variable| Some((variable.ty.target()?, &variable.ty)));
        let size = flat
            .filter(|(element, _)| element.scalar().is_some())
            .map(|(element, _)| self.subject().model.least_size(element));
        let length =
            flat.and_then(
                |(_, whole)| if let CType::Array(_, length) = whole { *length } else { None },
            );
        Element {
            name,
            index: size.map(|size| offset.div_euclid(size as i128)),
            length,
            region: None,
        }
    }

    /// `work-item 10`, or `work-item (3, 1)`.
    fn item(&self, id: [usize; 3]) -> String {
        format!("work-item {}", self.coordinates(id))
    }

    fn coordinates(&self, id: [usize; 3]) -> String {
        let sides: Vec<String> = id[..self.run.global.len()].iter().map(usize::to_string).collect();
        if sides.len() == 1 { sides.concat() } else { format!("({})", sides.join(", ")) }
    }

    /// Adds how many work-items made the mistake, if more than one did.
    fn counted(&self, diagnostic: Diagnostic, findings: &[&Finding], what: &str) -> Diagnostic {
        let items: std::collections::HashSet<_> =
            findings.iter().flat_map(|finding| &finding.items).collect();
        let (all, at_least) = (
            crate::work_size::total(&self.run.global),
            if self.run.finished { "" } else { "at least " },
        );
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
}
