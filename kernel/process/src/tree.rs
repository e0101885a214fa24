//! The processes below a process, as /proc lists them.

use rustix::process::{Pid, Signal, kill_process};

struct Process {
    pid: Pid,
    parent: Pid,
    name: String,
    ticks: u64,
}

fn parse_stat(stat: &str) -> Option<Process> {
    let (pid, rest) = stat.split_once(" (")?;
    let (name, fields) = rest.rsplit_once(") ")?;
    let number = |text: &str| Pid::from_raw(text.parse().ok()?);
    Some(Process {
        pid: number(pid)?,
        parent: number(fields.split(' ').nth(1)?)?,
        name: name.to_owned(),
        ticks: fields.split(' ').skip(11).take(2).filter_map(|it| it.parse::<u64>().ok()).sum(),
    })
}

/// Each child of `root` whose name is `chosen`, and all below it.
fn below(root: Pid, chosen: impl Fn(&str) -> bool) -> Vec<Process> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut rest =
        Vec::from_iter(entries.filter_map(|entry| {
            parse_stat(&std::fs::read_to_string(entry.path().join("stat")).ok()?)
        }));
    let mut found = Vec::from_iter(rest.extract_if(.., |it| it.parent == root && chosen(&it.name)));
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|it| it.pid) {
        found.extend(rest.extract_if(.., |it| it.parent == parent));
        next += 1;
    }
    found
}

pub fn kill_below(root: Pid, chosen: impl Fn(&str) -> bool) {
    for process in below(root, chosen) {
        let _ = kill_process(process.pid, Signal::KILL);
    }
}

pub fn ticks_below(root: Pid) -> u64 {
    below(root, |_| true).iter().map(|it| it.ticks).sum()
}
