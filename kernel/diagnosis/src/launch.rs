//! What a program's text says about one launch of a kernel.

use crate::{Subject, lints};
use clbook_report::{Code, Diagnostic, Span};
use clbook_source::{Access, CType, Call, Space, Variable, closure};
use std::collections::HashSet;

/// A kernel together with the functions that it calls.
pub struct KernelText<'a> {
    pub subject: &'a Subject,
    pub(crate) kernel: Option<usize>,
    functions: HashSet<usize>,
}

impl<'a> KernelText<'a> {
    /// If the parser missed the kernel, this knows nothing and so finds no fault.
    pub fn new(subject: &'a Subject, name: &str) -> Self {
        let kernel = subject.model.function(name);
        let functions = kernel.iter().flat_map(|&it| subject.model.reachable(it)).collect();
        KernelText { subject, kernel, functions }
    }

    /// An index into the model's variables.
    pub fn parameter_index(&self, position: usize) -> Option<usize> {
        self.subject.model.functions[self.kernel?].parameters.get(position).copied()
    }

    pub fn parameter(&self, position: usize) -> Option<&'a Variable> {
        Some(&self.subject.model.variables[self.parameter_index(position)?])
    }

    /// The calls of built-ins that get a variable, directly or through the program's own functions.
    pub fn builtins_given(&self, variable: usize) -> Vec<&'a Call> {
        let model = &self.subject.model;
        let given = |holder: usize| {
            self.calls().filter_map(move |call| {
                Some((call, call.arguments.iter().position(|it| it.variable == Some(holder))?))
            })
        };
        let holders = closure([variable], |&holder| {
            given(holder).filter_map(|(call, position)| {
                model.functions[model.function(&call.name)?].parameters.get(position).copied()
            })
        });
        let calls = holders.into_iter().flat_map(given).map(|(call, _)| call);
        calls.filter(|call| model.function(&call.name).is_none()).collect()
    }

    pub fn name_span(&self) -> Option<Span> {
        Some(self.subject.span(&self.subject.model.functions[self.kernel?].at))
    }

    pub(crate) fn holds(&self, function: Option<usize>) -> bool {
        function.is_some_and(|function| self.functions.contains(&function))
    }

    pub fn calls(&self) -> impl Iterator<Item = &'a Call> {
        self.subject.model.calls.iter().filter(|call| self.holds(call.function))
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &'a Variable> {
        self.subject.model.variables.iter().filter(|variable| self.holds(variable.function))
    }

    /// Whether the size of a work-group can change what the kernel does.
    pub fn depends_on_groups(&self) -> bool {
        let asks = self
            .calls()
            .any(|call| ["local", "group", "barrier"].iter().any(|part| call.name.contains(part)));
        let shares = self
            .variables()
            .any(|v| v.space == Space::Local || matches!(v.ty, CType::Pointer(_, Space::Local)));
        asks || shares || self.kernel.is_none()
    }

    /// Whether a group's work-items wait for each other, so that none may leave early and the
    /// group's size is part of the algorithm.
    pub(crate) fn cooperates(&self) -> bool {
        let waits = ["barrier", "work_group_", "sub_group_", "async_work_group_"];
        self.calls().any(|call| waits.iter().any(|start| call.name.starts_with(start)))
    }

    /// The error for following a pointer that can only have come from the host, inside a buffer.
    pub fn host_pointer(&self) -> Option<Diagnostic> {
        let model = &self.subject.model;
        let uses = || model.uses.iter().filter(|used| self.holds(used.function));
        let buffers = (0..).map_while(|position| self.parameter(position)).filter(|parameter| {
            matches!(parameter.ty, CType::Pointer(_, Space::Global | Space::Constant))
        });
        let mut members = buffers.flat_map(|parameter| {
            let within = parameter.ty.target().map(|target| model.members_within(target));
            within.into_iter().flatten().map(move |member| (parameter, member))
        });
        let (parameter, pointer, used) = members.find_map(|(parameter, index)| {
            let member = model.member(index);
            let (mut touching, levels) =
                (uses().filter(|used| used.members.contains(&index)), member.ty.flattened());
            let first = touching.next().filter(|_| matches!(levels.0, CType::Pointer(..)))?;
            // A kernel that first stores a pointer of its own there is using a device address.
            let stores = first.access == Access::Write
                && self.subject.quote(&first.at).ends_with(&member.name)
                && !self.subject.quote(&first.at).starts_with('*');
            (!stores).then_some((parameter, member, first))
        })?;
        let (name, member) = (&parameter.name, &pointer.name);
        let diagnostic = Diagnostic::error(Code::HostPointer, format!("`{member}` is a pointer that came from the host, in the buffer passed for `{name}`"))
            .at(self.subject.span(&used.at))
            .label("this follows an address that means nothing on the device")
            .also(self.subject.span(&pointer.at), "a buffer carries the address, not what it points to")
            .because("a CPU device in the host's own process may get the right value by luck; a GPU has its own memory")
            .help(lints::pointer_cure(self.subject, pointer));
        Some(diagnostic)
    }

    pub fn private_overflow(&self, group_size: usize) -> Option<Diagnostic> {
        lints::overflow(self.subject, self.kernel?, group_size)
    }
}
