//! From a finding's sites and ids to the program's text and the launch.

use crate::Subject;
use crate::account::Grid;
use crate::launch::KernelText;
use clbook_front_end::is_program;
use clbook_language::launch::Launch;
use clbook_report::Span;
use clbook_simulator::{Frame, Kind, Object, Role, Site};
use clbook_source::{Access, Call, Place, Use, Variable};

/// What the simulator was given.
pub struct Run<'a> {
    pub text: KernelText<'a>,
    pub launch: &'a Launch,
    pub regions: &'a [Region],
    /// The kernel's integer parameters and their values.
    pub integers: &'a [(String, i128)],
    /// False if it did not run every work-group, so that counts are too low.
    pub is_whole: bool,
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

impl<'a> Run<'a> {
    pub(super) fn subject(&self) -> &'a Subject {
        self.text.subject
    }

    pub(super) fn place_of(&self, frame: &Frame) -> Option<Place> {
        is_program(&frame.file).then(|| self.subject().unit.place_at(frame.line, frame.column))
    }

    /// The innermost token that is the learner's own.
    pub(super) fn place(&self, site: &Site) -> Option<Place> {
        site.0.iter().find_map(|frame| self.place_of(frame))
    }

    /// The call that begins at a site, or else its token.
    pub fn span(&self, site: &Site) -> Option<Span> {
        let at = self.call_at(site).map(|call| call.at.clone()).or(self.place(site))?;
        Some(self.subject().span(&at))
    }

    pub(super) fn line(&self, site: &Site) -> usize {
        self.span(site).map_or(0, |span| span.line())
    }

    pub(super) fn call_at(&self, site: &Site) -> Option<&'a Call> {
        let at = self.place(site)?.start;
        self.subject().model.calls.iter().rfind(|call| call.at.start == at)
    }

    pub(super) fn variable(&self, used: &Use) -> &'a Variable {
        &self.subject().model.variables[used.variable]
    }

    pub(super) fn declaration(&self, object: &Object) -> Option<&'a Variable> {
        let (subject, line) =
            (self.subject(), object.declared.as_ref().filter(|it| is_program(&it.file))?.line);
        subject
            .model
            .variables
            .iter()
            .find(|it| it.name == object.name && subject.unit.line_of(&it.at) == line)
    }

    pub(super) fn region(&self, object: &Object) -> Option<&'a Region> {
        self.regions
            .iter()
            .find(|it| it.parameter == object.name && matches!(object.role, Role::Parameter { .. }))
    }

    /// The expression that made an access. A site's column is that of the expression, of its last
    /// member, of the operator that assigns to it, or of the function that it is passed to.
    pub(super) fn use_at(&self, at: &Place, kind: Kind, object: &Object) -> Option<&'a Use> {
        let (subject, text) = (self.subject(), self.subject().unit.text());
        let call = subject.model.calls.iter().rfind(|call| call.at.start == at.start);
        let is_operator =
            text[at.clone()].ends_with('=') || ["++", "--"].contains(&&text[at.clone()]);
        let adjoins = |from: usize, to: usize| {
            text.get(from..to)
                .is_some_and(|gap| gap.chars().all(|c| c.is_whitespace() || "()".contains(c)))
        };
        let is_it = |used: &&Use| match call {
            _ if is_operator => {
                used.access != Access::Read
                    && (adjoins(used.at.end, at.start) || adjoins(at.end, used.at.start))
            }
            Some(call) => {
                call.at.contains(&used.at.start)
                    && (self.variable(used).name == object.name || used.access != Access::Read)
            }
            None => used.at.contains(&at.start),
        };
        subject.model.uses.iter().filter(is_it).min_by_key(|used| {
            let misfits = kind == Kind::Read && used.access == Access::Write
                || kind == Kind::Write && used.access == Access::Read;
            (
                self.variable(used).name != object.name,
                misfits,
                used.at.start != at.start,
                used.at.len(),
            )
        })
    }

    /// The expression behind an access if it is known, and what to underline.
    pub(super) fn access(
        &self,
        site: &Site,
        kind: Kind,
        object: &Object,
    ) -> (Option<&'a Use>, Option<Span>) {
        let used = self.place(site).and_then(|at| self.use_at(&at, kind, object));
        (used, used.map(|used| self.subject().span(&used.at)).or(self.span(site)))
    }

    /// The value that the launch gives an integer parameter.
    pub(super) fn integer(&self, name: &str) -> Option<i128> {
        self.integers.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// The rows and columns of a 2-D buffer.
    pub(super) fn sides(region: &Region) -> Option<[usize; 2]> {
        let sides = region.buffer.as_ref()?.0.split(['[', ']']).filter_map(|it| it.parse().ok());
        Vec::from_iter(sides).try_into().ok()
    }

    pub(super) fn grid(&self) -> Grid<'a> {
        Grid { global: &self.launch.global, is_whole: self.is_whole, is_reversed: false }
    }
}
