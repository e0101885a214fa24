//! The processes below a process, as /proc lists them.

use rustix::process::{Pid, Signal, kill_process};

struct Process {
    pid: Pid,
    parent: Pid,
    name: String,
}

fn parse_stat(stat: &str) -> Option<Process> {
    let (pid, rest) = stat.split_once(" (")?;
    let (name, fields) = rest.rsplit_once(") ")?;
    let number = |text: &str| Pid::from_raw(text.parse().ok()?);
    Some(Process {
        pid: number(pid)?,
        parent: number(fields.split(' ').nth(1)?)?,
        name: name.to_owned(),
    })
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
