//! Counting what a launch would cost a GPU. It has a budget of its own, so that its totals do not depend
//! on what the cell did before it.

use super::time_limit;
use crate::Bench;
use crate::running::Running;
use clbook_checker::{ABSENCE, Check, Excuse, WHOLE, cure_of_absence};
use clbook_device::Binding;
use clbook_front_end::CHOICE;
use clbook_language::launch::Launch;
use clbook_profile::{Profile, Subject};
use clbook_report::{Code, Diagnostic, Result};
use clbook_simulator::costs::Costs;
use clbook_simulator::{Ending, Execution};

/// The steps that a profile may take. `is_whole` is its `check=on`.
pub fn allowance(is_whole: bool) -> u64 {
    if is_whole { u64::MAX } else { WHOLE }
}

impl Bench {
    /// Reports what the checker finds on the way.
    pub fn profile(&mut self, launch: &Launch, running: &mut Running) -> Result<Profile> {
        self.history.totals = None;
        let prepared = self.prepare(launch, running)?;
        let mut simulation = prepared.simulation(&self.checker);
        (simulation.launch.counts_costs, simulation.launch.limits.steps) =
            (true, allowance(launch.check == Some(true)));
        let mut is_faulty = false;
        let (execution, costs) = time_limit::within(running, |running| {
            let check = self.simulate(&prepared, simulation, Some(true), running)?;
            let findings = Vec::from_iter(check.iter().flat_map(|it| prepared.findings(it)));
            is_faulty = findings.iter().any(Diagnostic::is_error);
            let counted = counted(check, &format!("`{}`", launch.kernel), running);
            match counted.is_ok() {
                true => findings.into_iter().for_each(|it| running.report(it)),
                false => running.report_all(findings)?,
            }
            counted
        })?;
        let subject = Subject {
            kernel: launch.kernel.clone(),
            global: launch.global.clone(),
            local: prepared.group.clone(),
            macros: launch.defines.iter().map(|it| format!("-D {}={}", it.name, it.body)).collect(),
            groups: execution.groups,
            is_sycl: false,
        };
        let run = prepared.run(&execution);
        let mut profile =
            Profile { is_faulty, ..Profile::new(subject, &costs, |site| run.span(site)) };
        let has_images = prepared.bound.bindings.iter().any(|it| matches!(it, Binding::Image(_)));
        let remarks = [
            (
                launch.local.is_none(),
                "the size of a work-group was chosen for you; `local=` sets it",
            ),
            (has_images, "accesses to images are left out"),
            (prepared.bound.constant.contains(&true), "reads of `constant` memory are left out"),
        ];
        profile.remarks.extend(remarks.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()));
        self.history.totals = Some((profile.subject.clone(), profile.totals.clone()));
        Ok(profile)
    }
}

/// `what` names the kernel.
pub fn counted(check: Check, what: &str, running: &Running) -> Result<(Execution, Costs)> {
    let cannot = |why: &str, help: &str| {
        Diagnostic::error(Code::NoTrace, format!("{what} cannot be profiled: {why}")).help(help)
    };
    let simpler = "profile a simpler form of the kernel";
    let mut execution = check.map_err(|excuse| match excuse {
        Excuse::Absent => cannot(
            &format!("that takes the simulator, and {ABSENCE} or {CHOICE} turns it off"),
            &cure_of_absence(),
        ),
        Excuse::Stopped => time_limit::halted("the profile", running),
        Excuse::Declined | Excuse::Crashed => cannot("the simulator failed", simpler),
    })?;
    match (&execution.ending, execution.costs.take()) {
        (Ending::Complete | Ending::OutOfSteps | Ending::OutOfMemory, Some(costs)) => {
            Ok((execution, costs))
        }
        (Ending::Unsupported(what, _) | Ending::Malformed(what), _) => {
            Err(cannot(&format!("it uses {what}, which the simulator lacks"), simpler))
        }
        (Ending::OutOfSteps, _) => Err(cannot(
            "the budget ran out within one work-group",
            "give each work-item less to do, or add `check=on` to wait for all of it",
        )),
        (Ending::OutOfMemory, _) => {
            Err(cannot("one work-group fills the simulator's memory", "profile a smaller launch"))
        }
        _ => Err(cannot("it does not run to its end", "a checked launch tells why")),
    }
}
