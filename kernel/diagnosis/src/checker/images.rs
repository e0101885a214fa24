//! Writes to an image that stray or collide. The checker sees an image as one run of bytes, so a
//! write past the end of a row lands in the next, and looks like a race there.

use super::Context;
use super::log::{Fault, Finding};
use clbook_report::Diagnostic;
use clbook_source::Call;

pub fn diagnose(context: &Context) -> Option<Diagnostic> {
    let of_images = |wanted: fn(&Fault) -> bool| -> Vec<&Finding> {
        let all = context.log.findings.iter();
        all.filter(|finding| finding.writes_image() && wanted(&finding.fault)).collect()
    };
    let strays = of_images(|fault| matches!(fault, Fault::Invalid { .. }));
    let races = of_images(|fault| matches!(fault, Fault::Race { .. }));
    let finding = strays.first().or(races.first())?;
    let (site, subject) = (&finding.sites[0], context.subject());
    let at = context.place(site).start;
    let is_there = |call: &&Call| call.name.starts_with("write_image") && call.at.contains(&at);
    let call = context.run.text.calls().find(is_there);
    let image = call.and_then(|call| call.arguments.first()?.variable);
    let name = image.map_or("image", |image| &subject.model.variables[image].name);
    let guard = format!(
        "return early with `if (x >= get_image_width({name}) || y >= get_image_height({name})) return;`"
    );
    let diagnostic = match &finding.sites[..] {
        [first, second] => {
            let (first, second) = (context.item(first.item), context.item(second.item));
            Diagnostic::error("data-race", format!("{first} and {second} write the same pixel of `{name}`"))
                .help(format!("give each work-item a pixel to itself; if the launch is wider than the image, {guard}"))
        }
        _ => {
            let message = format!("{} wrote outside the image `{name}`", context.item(site.item));
            Diagnostic::error("out-of-bounds", message)
                .because("a sampler keeps reads inside an image, but nothing does so for writes")
                .help(format!("the width comes first, in `global=WIDTHxHEIGHT` and in `(int2)(x, y)`; for a larger launch, {guard}"))
        }
    };
    Some(diagnostic.at(call.map(|call| subject.span(&call.at)).or(context.span(site, None))))
}
