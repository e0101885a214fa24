//! Buffers, traces, layouts and notes as HTML, each with a plain text form.
//!
//! In a notebook that is not trusted, JupyterLab strips style sheets, inline SVG and CSS variables.
//! So everything here is tables and images with inline styles. The text colour is the theme's own,
//! and backgrounds are translucent, which suits light and dark themes alike.

pub mod animation;
pub mod comparison;
mod grid;
pub mod heatmap;
pub mod image;
pub mod layout;
mod panels;
mod picture;
pub mod plot;
mod points;
pub mod profile;
mod raster;
mod scale;
pub mod scatter;
mod series;
mod sheet;
pub mod step;
pub mod sweep;
pub mod table;
pub mod timing;
pub mod trace;

pub use grid::{Entry, Grid};
pub use scale::Limits;

use clbook_report::{Bundle, Diagnostic, Severity};
use maud::{Markup, html};

mod tint {
    pub const RED: &str = "rgba(229,57,53,0.3)";
    pub const BLUE: &str = "rgba(47,128,216,0.3)";
    pub const AMBER: &str = "rgba(255,179,0,0.3)";
}

fn bundle(plain: String, markup: Markup) -> Bundle {
    Bundle::text(plain).with("text/html", markup.into_string())
}

/// A warning in full; a note as one quiet line.
pub fn diagnostic(diagnostic: &Diagnostic) -> Bundle {
    if diagnostic.severity == Severity::Note {
        let line =
            format!("note[{}]: {}; {}", diagnostic.code, diagnostic.message, diagnostic.help);
        return bundle(line.clone(), html! { div style="opacity:0.75;font-size:90%" { (line) } });
    }
    let text = diagnostic.render();
    let style = "margin:2px 0;padding:6px 10px;border-left:4px solid #ffb300;background-color:rgba(255,179,0,0.12)";
    bundle(
        text.clone(),
        html! { div style=(style) { pre style="margin:0;background-color:transparent" { (text) } } },
    )
}

/// A page of clbook's own help.
pub fn markdown(text: &str) -> Bundle {
    Bundle::text(text).with("text/markdown", text)
}

/// A long text that opens on a click. Its plain form only says that it is there.
pub fn folded(title: &str, text: &str) -> Bundle {
    let title = format!("{title} ({})", clbook_report::words::count(text.lines().count(), "line"));
    let markup = html! { details { summary style="opacity:0.75;cursor:pointer" { (title) } pre { (text) } } };
    bundle(format!("{title} is in this output's HTML form."), markup)
}
