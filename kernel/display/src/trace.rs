//! Which work-item read and wrote which element, group by group and barrier by barrier.

mod axis;
mod cells;
mod chart;
mod counts;
mod dots;
mod faults;
mod figure;
mod group;
mod scene;
mod step;
mod symbols;
mod text;

pub use scene::Scene;

use crate::{picture, tint};
use clbook_language::launch::format_size;
use clbook_report::Bundle;
use group::Group;
use maud::html;

/// In pixels, with the words and the table.
const MOST_HEIGHT: usize = 1200;
/// Of a line of text or a row of the table, and of a fault, which may take two lines.
const LINE: usize = 20;
const ALARM: usize = 40;

pub fn show(scene: &Scene) -> Bundle {
    let title = format!(
        "trace of {}: global={} local={}",
        scene.kernel,
        format_size(scene.global),
        format_size(scene.local)
    );
    let (faults, counts) = (faults::list(scene), counts::table(scene));
    let lines = 4 + scene.remarks.len() + counts.rows.len();
    let room = MOST_HEIGHT.saturating_sub(LINE * lines + ALARM * faults.len());
    let groups = Vec::from_iter(scene.groups.iter().map(|&n| Group::new(scene, n, room)));
    let keys = std::collections::BTreeSet::from_iter(groups.iter().flat_map(Group::keys));

    let mut plain = vec![title.clone()];
    plain.extend(scene.remarks.iter().chain(&faults).cloned());
    plain.push(counts.plain());
    plain.extend(groups.iter().flat_map(|group| group.lines(scene)));

    let alarm = format!(
        "margin:3px 0;padding:3px 8px;border-left:4px solid #d32f2f;background-color:{}",
        tint::RED
    );
    let markup = html! {
        (picture::title(&title))
        @for remark in &scene.remarks { (picture::remark(remark)) }
        @for fault in &faults { div style=(alarm) { (fault) } }
        (counts.markup())
        (symbols::legend())
        @for key in keys { (picture::remark(key)) }
        div style="display:flex;flex-wrap:wrap" {
            @for (group, is_open) in std::iter::zip(&groups, group::unfolded(&groups, room)) {
                (group.markup(is_open))
            }
        }
    };
    crate::bundle(plain.join("\n"), markup)
}
