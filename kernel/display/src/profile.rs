//! A profile: what to try, the source with its counts, and pictures.

mod banks;
mod branch;
mod listing;
mod part;
mod roofline;
pub mod rounds;
mod sectors;
mod totals;

use crate::picture;
use clbook_profile::advice::{self, Concern, Focus};
use clbook_profile::{Kind, Profile, Space, Subject, Totals};
use clbook_report::{Bundle, words};
use maud::html;
use part::{MODEL, Part};

/// `previous` is the kernel's last profile.
pub fn show(profile: &Profile, previous: Option<&(Subject, Totals)>) -> Bundle {
    let (subject, concerns) = (&profile.subject, advice::concerns(profile));
    let title = format!("Profile of {}: {}", subject.kernel, subject.setting());
    let mut parts = vec![Part { markup: picture::title(&title), plain: title }];
    parts.extend(subject.is_estimate().then(|| sampling(subject)));
    parts.push(verdict(profile, &concerns));
    parts.extend(previous.map(|it| totals::change(profile, it)));
    parts.push(listing::show(profile, &concerns));
    parts.extend(focuses(profile, &concerns).into_iter().map(|focus| match focus {
        Focus::Access(line, it) if it.object.space == Space::Local => banks::show(line, it),
        Focus::Access(line, it) => sectors::show(line, it),
        Focus::Branch(line, it) => branch::show(line, it),
    }));
    parts.extend([roofline::show(profile), totals::show(profile)]);
    let remarks = profile.remarks.iter().map(|it| format!(" {}.", part::capitalised(it)));
    parts.push(Part::remark(format!("{MODEL}{}", String::from_iter(remarks))));
    let plain = Vec::from_iter(parts.iter().map(|it| it.plain.as_str())).join("\n\n");
    crate::bundle(
        plain,
        html! { @for it in &parts { div style="margin:0 0 10px;max-width:960px" { (it.markup) } } },
    )
}

fn sampling(subject: &Subject) -> Part {
    Part::remark(format!(
        "This is an estimate: {} of {} were sampled, and the sums, marked ≈, are scaled to the whole launch.",
        words::number(subject.groups.0),
        words::count(subject.groups.1, "work-group")
    ))
}

fn verdict(profile: &Profile, concerns: &[Concern]) -> Part {
    let (sentences, edge) = match concerns {
        [] => (vec![advice::praise(profile)], "#1f9d63"),
        _ => (concerns.iter().map(|it| part::capitalised(&it.sentence)).collect(), "#ffb300"),
    };
    let markup = html! {
        @for sentence in &sentences {
            div style={ "margin:4px 0;padding:3px 10px;border-left:4px solid " (edge) } { (picture::prose(sentence)) }
        }
    };
    Part { plain: sentences.join("\n"), markup }
}

/// The worst concern of each kind, or else the busiest access to each kind of memory.
fn focuses<'a>(profile: &'a Profile, concerns: &[Concern<'a>]) -> Vec<Focus<'a>> {
    let is_local = |focus: &Focus| match focus {
        Focus::Access(_, access) => Some(access.object.space == Space::Local),
        Focus::Branch(..) => None,
    };
    let mut chosen = Vec::new();
    for focus in concerns.iter().filter_map(|it| it.focus) {
        if chosen.iter().all(|it| is_local(it) != is_local(&focus)) {
            chosen.push(focus);
        }
    }
    if chosen.is_empty() {
        let all =
            profile.lines.iter().flat_map(|line| line.accesses.iter().map(move |it| (line, it)));
        let busiest = |space| {
            let within =
                all.clone().filter(|it| it.1.kind != Kind::Atomic && it.1.object.space == space);
            within.max_by_key(|it| (it.1.cost, it.1.kind == Kind::Read))
        };
        let both = [Space::Global, Space::Local].into_iter().filter_map(busiest);
        chosen.extend(both.map(|(line, access)| Focus::Access(line, access)));
    }
    chosen
}
