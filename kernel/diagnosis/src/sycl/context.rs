//! From the layer's calls and the simulator's sites to places in the cell.

use super::reading::{Element, Text};
use crate::account::Grid;
use clbook_layer_wire::{Allocation, Calls, Launch};
use clbook_report::{Diagnostic, Span};
use clbook_simulator::{Finding, Object, Role, Site};

/// A program that is running.
pub struct Scene<'a> {
    pub text: Text<'a>,
    /// The line and column of each call that the cell made, innermost first.
    pub locate: Box<Locate<'a>>,
}

type Locate<'a> = dyn Fn(&Calls) -> Vec<(usize, usize)> + 'a;

/// One of its launches.
pub struct Run<'a> {
    pub scene: &'a Scene<'a>,
    pub launch: &'a Launch,
    pub is_whole: bool,
}

impl Scene<'_> {
    pub fn places(&self, calls: &Calls) -> Vec<usize> {
        (self.locate)(calls).into_iter().map(|(line, column)| self.text.at(line, column)).collect()
    }

    pub fn place(&self, calls: &Calls) -> Option<usize> {
        self.places(calls).first().copied()
    }

    pub fn call(&self, calls: &Calls) -> Option<Span> {
        self.place(calls).map(|at| self.text.span(self.text.callee(at)))
    }

    /// The variable that was given the allocation.
    pub(super) fn name_of(&self, allocation: &Allocation) -> Option<&str> {
        let (text, call) = (&self.text, self.place(&allocation.made)?);
        let sign = (text.statement(call).start..call).rev().find(|it| text.word(*it) == "=");
        let name = sign.map_or(call, |it| it.wrapping_sub(1));
        Some(text.word(name))
            .filter(|it| text.is_name(name) && !it.contains("alloc") && *it != "sycl")
    }

    /// The queue that a command went to, or else the one that was declared last before it.
    pub(super) fn queue(&self, calls: &Calls) -> &str {
        const COMMANDS: [&str; 7] =
            ["submit", "parallel_for", "single_task", "memcpy", "memset", "copy", "fill"];
        let (text, at) = (&self.text, self.place(calls).unwrap_or_default());
        let is_command = COMMANDS.contains(&text.word(at)) && text.before(at) == ".";
        let receiver = at.checked_sub(2).filter(|it| is_command && text.is_name(*it));
        receiver.or_else(|| text.variable_of(&["queue"], at)).map_or("q", |it| text.word(it))
    }
}

impl<'a> Run<'a> {
    pub(super) fn text(&self) -> &'a Text<'a> {
        &self.scene.text
    }

    pub(super) fn grid(&self) -> Grid<'a> {
        Grid { global: &self.launch.global, is_whole: self.is_whole, is_reversed: true }
    }

    pub(super) fn counted(
        &self,
        diagnostic: Diagnostic,
        findings: &[&Finding],
        what: &str,
    ) -> Diagnostic {
        // DPC++ rounds a large range up, so the launch has work-items that the learner never asked for.
        let is_rounded = ["RoundedRange", "__pf_kernel_wrapper"]
            .iter()
            .any(|it| self.launch.kernel.contains(it));
        if is_rounded { diagnostic } else { self.grid().counted(diagnostic, findings, what) }
    }

    /// What the library does for a kernel counts as done where that is submitted.
    pub(super) fn place(&self, site: &Site) -> usize {
        let own = site.0.first().map(|it| self.text().at(it.line, it.column));
        own.or_else(|| self.scene.place(&self.launch.calls)).unwrap_or(0)
    }

    pub(super) fn element(&self, site: &Site) -> Option<Element> {
        self.text().element(self.place(site)).filter(|_| !site.0.is_empty())
    }

    pub fn span(&self, site: &Site) -> Span {
        self.text()
            .span(self.element(site).map_or(self.text().callee(self.place(site)), |it| it.whole))
    }

    pub(super) fn line(&self, site: &Site) -> usize {
        self.text().line(self.place(site))
    }

    pub(super) fn allocation(&self, object: &Object) -> Option<&'a Allocation> {
        let Role::Parameter { memory, .. } = object.role else { return None };
        self.launch.allocations.get(memory?.checked_sub(self.launch.buffers.len())?)
    }

    /// Whether the learner chose the work-groups, and so can use a barrier.
    pub(super) fn item(&self, site: &Site) -> Option<&'a str> {
        self.launch.local.as_ref()?;
        let (text, at) = (self.text(), self.place(site));
        let generic =
            || (0..at).rev().find(|it| text.before(*it) == "auto" && text.word(it + 1) == ")");
        text.find(text.all(), &["nd_range"])?;
        text.variable_of(&["nd_item"], at).or_else(generic).map(|it| text.word(it))
    }

    pub(super) fn barrier(&self, site: &Site) -> String {
        format!("sycl::group_barrier({}.get_group());", self.item(site).unwrap_or("item"))
    }
}
