//! The processes below a process, as /proc lists them.

use rustix::process::{Pid, Signal, kill_process};
use std::time::Duration;

/// The unit of time in /proc, whatever the system's own clock.
const CLOCK_TICK: Duration = Duration::from_millis(10);

struct Process {
    pid: Pid,
    parent: Pid,
    name: String,
    cpu_time: Duration,
}

fn parse_stat(stat: &str) -> Option<Process> {
    let (pid, rest) = stat.split_once(" (")?;
    let (name, fields) = rest.rsplit_once(") ")?;
    let number = |text: &str| Pid::from_raw(text.parse().ok()?);
    let fields: Vec<&str> = fields.split(' ').collect();
    let ticks = |index: usize| fields.get(index)?.parse::<u32>().ok();
    let cpu_time = CLOCK_TICK * (ticks(11)? + ticks(12)?);
    Some(Process {
        pid: number(pid)?,
        parent: number(fields.get(1)?)?,
        name: name.to_owned(),
        cpu_time,
    })
}

pub fn cpu_time(pid: Pid) -> Option<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    Some(parse_stat(&stat)?.cpu_time)
}

/// Kills each child of `root` whose name is `chosen`, and all below it.
pub fn kill_below(root: Pid, chosen: impl Fn(&str) -> bool) {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let all: Vec<Process> = entries
        .filter_map(|entry| parse_stat(&std::fs::read_to_string(entry.path().join("stat")).ok()?))
        .collect();
    let mut doomed: Vec<&Process> =
        all.iter().filter(|p| p.parent == root && chosen(&p.name)).collect();
    while let Some(process) = doomed.pop() {
        let _ = kill_process(process.pid, Signal::KILL);
        doomed.extend(all.iter().filter(|p| p.parent == process.pid));
    }
}
