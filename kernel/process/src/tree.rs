//! The processes below a process, as /proc lists them.

use rustix::process::{Pid, Signal, kill_process};
use std::path::PathBuf;
use std::time::Duration;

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

/// Whether the threads that run below `root` all go round one small loop in a library, which is a
/// way to wait. /proc tells where a thread is only while it is stopped, so each is, for a moment.
pub fn spins_below(root: Pid, library: &str) -> bool {
    const MOMENT: Duration = Duration::from_millis(5);
    const SMALL: u64 = 64;
    let Some(pid) = below(root, |_| true).first().map(|it| it.pid) else { return false };
    let folder = PathBuf::from(format!("/proc/{pid}"));
    let hex = |text: &str| u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok();
    let maps = std::fs::read_to_string(folder.join("maps")).unwrap_or_default();
    let code = Vec::from_iter(maps.lines().filter(|it| it.contains(library)).filter_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(hex(start)?..hex(end)?)
    }));
    let mut places = Vec::new();
    for _ in 0..4 {
        let _ = kill_process(pid, Signal::STOP);
        std::thread::sleep(MOMENT);
        let threads = std::fs::read_dir(folder.join("task")).into_iter().flatten().flatten();
        places.extend(threads.filter_map(|thread| {
            let state = std::fs::read_to_string(thread.path().join("syscall")).ok()?;
            hex(state.strip_prefix("-1 ")?.split_once(' ')?.1)
        }));
        let _ = kill_process(pid, Signal::CONT);
        std::thread::sleep(MOMENT);
    }
    places.len() >= 3
        && places.iter().all(|it| it.abs_diff(places[0]) < SMALL)
        && code.iter().any(|it| it.contains(&places[0]))
}
