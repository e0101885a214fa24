//! A work-group's run as a table: a row for each statement, and a column for each work-item.

mod abridging;
mod markup;
mod memory;
mod outline;
mod scene;
mod statements;
mod text;

pub use scene::Scene;

use crate::picture;
use clbook_language::launch::format_size;
use clbook_report::Bundle;
use maud::html;

pub fn show(scene: &Scene) -> Bundle {
    let title = format!(
        "steps of {}: global={} local={}",
        scene.kernel,
        format_size(scene.global),
        format_size(scene.local)
    );
    let mut statements = statements::read(scene);
    let abridged = abridging::abridge(scene, &mut statements);
    statements::recall_memory(&mut statements);
    let remarks = Vec::from_iter(
        scene.remarks.iter().map(String::as_str).chain(abridged.as_deref()).chain(scene.cut),
    );
    let faults = Vec::from_iter(scene.faults.iter().map(|it| scene.fault(it)));
    let (parts, key) = (outline::outline(&statements), statements::key(&statements));

    let mut plain = vec![title.clone()];
    plain.extend(remarks.iter().map(|it| it.to_string()).chain(faults.iter().cloned()));
    plain.extend(text::lines(scene, &parts));
    plain.extend(scene.cut.map(|_| "… cut short here".to_owned()).into_iter().chain(key.clone()));
    let markup = html! {
        (picture::title(&title))
        @for remark in &remarks { (picture::remark(remark)) }
        @for fault in &faults { (markup::alarm(fault)) }
        (markup::table(scene, &statements, &parts))
        @if scene.cut.is_some() { (picture::remark("… cut short here")) }
        @if let Some(key) = &key { (picture::remark(key)) }
    };
    crate::bundle(plain.join("\n"), markup)
}
