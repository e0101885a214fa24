//! What a launch's runs amount to: the buffers to keep, and what to tell the learner.

use super::prepared::Prepared;
use super::runs::Runs;
use super::{failure, mismatch};
use crate::Bench;
use crate::running::Running;
use clbook_checker::{Check, Excuse, clean};
use clbook_device::{Outcome, Stop};
use clbook_diagnosis::printing::Printed;
use clbook_language::Buffer;
use clbook_report::{Code, Diagnostic, Result, Severity};
use clbook_simulator::{Ending, Execution, Fault, Kind};

pub struct Verdict {
    pub buffers: Vec<Buffer>,
    pub diagnostics: Vec<Diagnostic>,
    /// To its end, with no finding.
    pub is_checked: bool,
    /// It wrote where it should not, so its worker was replaced.
    pub has_strayed: bool,
}

impl Bench {
    /// An error is for a launch that gave no result.
    pub(super) fn judge(
        &mut self,
        prepared: &Prepared,
        Runs { device, printed, check }: Runs,
        running: &mut Running,
    ) -> Result<Verdict> {
        let findings = check.as_ref().map(|it| prepared.findings(it)).unwrap_or_default();
        let Some(result) = device else {
            return self.judge_simulation(prepared, check, printed, findings, running);
        };
        let (_, client) = self.hardware.device(running)?;
        let mut faults = check.iter().flat_map(|it| &it.findings).map(|it| &it.fault);
        let has_strayed = faults.any(|it| {
            matches!(it, Fault::OutOfBounds { kind, .. } | Fault::BadIndex { kind, .. } | Fault::BadPointer { kind, .. } | Fault::OutsideImage { kind, .. } if *kind != Kind::Read)
        });
        if has_strayed && result.as_ref().is_ok_and(|it| it.stray.is_none()) {
            client.replace();
        }
        // A time limit that only the checker ran into costs the check, and not the result.
        let result = result.and_then(|outcome| {
            if running.interrupt.is_wished() { Err(Stop::Cancelled) } else { Ok(outcome) }
        });
        let mut outcome = result.map_err(|stop| {
            failure::report(prepared, stop, &findings, &check, printed.bytes, running)
        })?;
        if let Some(stray) = outcome.stray.filter(|_| prepared.is_bare) {
            // The worker is gone, and with it the buffers that it kept.
            return Err(prepared.stray(stray));
        }
        let stray = stray(prepared, &outcome, &check, &findings);
        let has_strayed = has_strayed || outcome.stray.is_some();
        for (memory, contents) in outcome.contents.iter_mut().enumerate() {
            contents.take_if(|_| clean(&check).is_none() && prepared.is_read_only(memory));
        }
        let truncated = prepared.text().truncated(
            printed,
            clean(&check).map(all_printed),
            outcome.count,
            &prepared.device,
        );
        let buffers = prepared.buffers_after(outcome);
        let rest = match clean(&check) {
            Some(simulated) => mismatch::diagnose(
                prepared,
                &buffers,
                simulated,
                client,
                &mut self.checker,
                running,
            ),
            None if prepared.is_bare => None,
            None => self.note(prepared, &check),
        };
        if running.interrupt.is_wished() {
            return Err(prepared.failure(Stop::Cancelled, running));
        }
        Ok(Verdict {
            buffers,
            is_checked: clean(&check).is_some(),
            has_strayed,
            diagnostics: findings.into_iter().chain(stray).chain(truncated).chain(rest).collect(),
        })
    }

    pub(super) fn note(&mut self, prepared: &Prepared, check: &Check) -> Option<Diagnostic> {
        let place = |site: &_| prepared.run(check.as_ref().ok()?).span(site);
        self.checker.note(
            check,
            prepared.launch.call_span.clone(),
            place,
            "add `check=on` to wait for all of it",
        )
    }

    fn judge_simulation(
        &mut self,
        prepared: &Prepared,
        check: Check,
        printed: Printed,
        mut diagnostics: Vec<Diagnostic>,
        running: &mut Running,
    ) -> Result<Verdict> {
        let Some(execution) = check.as_ref().ok().filter(|it| it.ending == Ending::Complete) else {
            diagnostics.extend(failure::of_simulation(prepared, &check, running));
            return Err(running
                .report_all(diagnostics)
                .err()
                .unwrap_or_else(|| prepared.failure(Stop::Died("stopped".to_owned()), running)));
        };
        if prepared.launch.check == Some(false) {
            diagnostics = Vec::from_iter(self.note(prepared, &Err(Excuse::Declined)));
        }
        diagnostics.extend(prepared.text().truncated(
            printed,
            Some(all_printed(execution)),
            None,
            &prepared.device,
        ));
        Ok(Verdict {
            buffers: prepared.buffers_after(Outcome::of(execution, &prepared.memories())),
            diagnostics,
            is_checked: true,
            has_strayed: false,
        })
    }
}

fn all_printed(execution: &Execution) -> Printed {
    Printed { bytes: execution.output.bytes, lines: execution.output.lines }
}

/// What the device's guard zones show, unless the checker has told of its cause.
fn stray(
    prepared: &Prepared,
    outcome: &Outcome,
    check: &Check,
    findings: &[Diagnostic],
) -> Option<Diagnostic> {
    let is_explained = findings.iter().any(|it| {
        [Code::OutOfBounds, Code::BarrierDivergence, Code::UninitializedRead, Code::Arithmetic]
            .contains(&it.code)
            || it.code == Code::LaunchShape && it.is_error()
    });
    // C lets a kernel cast `const` away, which only a clean check tells from a stray write.
    let stray = outcome
        .stray
        .filter(|it| !(is_explained || clean(check).is_some() && prepared.is_inside(it)))?;
    let mut diagnostic = prepared.stray(stray);
    diagnostic.severity =
        if prepared.launch.check == Some(false) { Severity::Warning } else { Severity::Error };
    Some(diagnostic)
}
