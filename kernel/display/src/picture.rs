//! Pictures inside HTML, as images with their data in them, and the words around them.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

/// An image cannot take the theme's text colour. This grey can be read on both white and black.
pub const INK: &str = "#7a7a7a";

pub fn title(text: &str) -> Markup {
    html! { div style="font-family:monospace;font-weight:bold" { (text) } }
}

pub fn remark(text: &str) -> Markup {
    html! { div style="opacity:0.75;font-size:90%" { (prose(text)) } }
}

/// What stands between backticks is set as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (place, piece) in text.split('`').enumerate() {
            @if place % 2 == 1 { code { (piece) } } @else { (piece) }
        }
    }
}

pub fn source(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn image(media_type: &str, bytes: &[u8], description: &str) -> Markup {
    html! { img src=(source(media_type, bytes)) alt=(description) style="max-width:100%;margin:0"; }
}

pub fn drawing((width, height): (usize, usize), description: &str, body: Markup) -> Markup {
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ "0 0 " (width) " " (height) } font-family="monospace" font-size="11" fill=(INK) {
            (body)
        }
    };
    image("image/svg+xml", svg.into_string().as_bytes(), description)
}
