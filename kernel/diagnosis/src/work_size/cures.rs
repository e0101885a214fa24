//! What to do about work sizes that do not fit. A kernel with barriers needs cures of its own: it
//! may count on the size of its groups, and no work-item may skip a barrier.

use super::{largest_dividing, total};
use crate::launch::KernelText;
use clbook_device::{DeviceInfo, Kernel};
use clbook_language::launch::{Launch, format_size};
use clbook_report::words;
use clbook_source::{Access, CType, Space, Use};

pub struct Cures<'a> {
    pub launch: &'a Launch,
    pub local: &'a [usize],
    pub kernel: &'a Kernel,
    pub device: &'a DeviceInfo,
    pub text: &'a KernelText<'a>,
}

impl Cures<'_> {
    /// For a group of more than `most`.
    pub fn shrink(&self, most: usize) -> String {
        if self.kernel.required_group.is_some() {
            return "lower the sides in its `reqd_work_group_size`".to_owned();
        }
        if !self.text.cooperates() {
            return format!("use `local={}`, or leave `local=` out", self.smaller(most));
        }
        // Tiles are square, and trees halve, so the longest side is halved each time.
        let mut local = largest_dividing(
            &self.launch.global,
            &self.longest(),
            usize::MAX,
            usize::is_power_of_two,
        );
        let is_square = self.local.len() > 1 && self.local.iter().all(|it| *it == self.local[0]);
        while total(&local) > most.max(1) || is_square && local.iter().any(|it| *it != local[0]) {
            local.iter_mut().max().into_iter().for_each(|side| *side /= 2);
        }
        format!(
            "use `local={}`, which makes {}; change to match any size in the kernel or a buffer that depends on the groups",
            format_size(&local),
            words::count(total(&self.launch.global) / total(&local), "work-group"),
        )
    }

    /// For a global size that is no multiple of the local one.
    pub fn fill(&self, count_name: Option<&str>) -> String {
        let global = &self.launch.global;
        let rounded: Vec<usize> = std::iter::zip(global, self.local)
            .map(|(all, one)| all.next_multiple_of(*one))
            .collect();
        let limit = |side: usize| {
            count_name.filter(|_| global.len() == 1).map_or(side.to_string(), str::to_owned)
        };
        let inside = global.iter().enumerate().filter(|(axis, side)| rounded[*axis] != **side);
        let tests = inside.map(|(axis, side)| format!("get_global_id({axis}) < {}", limit(*side)));
        let guard = tests.collect::<Vec<_>>().join(" && ");
        let round_up = format!(
            "round up to `global={} local={}`",
            format_size(&rounded),
            format_size(self.local)
        );
        if self.text.cooperates() {
            let own = self.own_accesses(&guard);
            return format!(
                "{round_up}; the extra work-items must reach every barrier, so guard only what they read and write\n{}",
                if own.is_empty() {
                    format!("test `{guard}` at each use of a buffer, and never around a barrier")
                } else {
                    own.join("\n")
                }
            );
        }
        let guarded = format!("{round_up}, and guard the kernel's work with `if ({guard})`");
        match self.kernel.required_group {
            Some(_) => guarded,
            None => format!(
                "{guarded}\nor keep `global={}` and use `local={}`",
                format_size(global),
                self.smaller(self.device.max_group_size)
            ),
        }
    }

    fn longest(&self) -> Vec<usize> {
        std::iter::zip(self.local, &self.device.max_item_sizes).map(|(a, b)| *a.min(b)).collect()
    }

    fn smaller(&self, most: usize) -> String {
        format_size(&largest_dividing(&self.launch.global, &self.longest(), most, |_| true))
    }

    /// A line for each access to a buffer at the work-item's own index.
    fn own_accesses(&self, guard: &str) -> Vec<String> {
        let (subject, model) = (self.text.subject, &self.text.subject.model);
        let is_id = |text: &str| text.replace(' ', "").ends_with("get_global_id(0)");
        let is_own = |used: &&Use| {
            let [index] = used.indices.as_slice() else { return false };
            let variable = model.uses.iter().find(|it| it.at == *index).map(|it| it.variable);
            let first = variable.and_then(|it| model.variables[it].initializer.as_ref());
            is_id(&subject.quote(first.map_or(index, |first| &first.at)))
        };
        let is_buffer = |used: &&Use| {
            let ty = &model.variables[used.variable].ty;
            used.function == self.text.kernel
                && matches!(ty, CType::Pointer(_, Space::Global | Space::Constant))
        };
        let cure = |used: &Use| {
            let access = subject.quote(&used.at);
            match used.access {
                Access::Read => format!(
                    "in place of `{access}`, read `({guard} ? {access} : 0)`, or for 0 whatever leaves the result unchanged"
                ),
                _ => format!("put `if ({guard})` before the statement that writes `{access}`"),
            }
        };
        let uses = model.uses.iter().filter(|_| self.launch.global.len() == 1).filter(is_buffer);
        let mut cures: Vec<String> = uses.take(100).filter(is_own).map(cure).collect();
        cures.dedup();
        cures
    }
}
