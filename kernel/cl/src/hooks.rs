//! Code that must run inside a cell's library, since the cell has a standard library of its own.

use crate::wire::Message;
use std::any::type_name;
use std::io::Write;

/// Called before each cell, so that a panic becomes a diagnostic and not text on stderr.
#[unsafe(no_mangle)]
pub extern "C" fn clbook_enter_cell() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a value that is not text");
        let _ = Message::request_from("panic", panic.location()).with(message).ask();
    }));
}

/// Called after each cell and before stdin is read, or a last line with no newline would come late.
#[unsafe(no_mangle)]
pub extern "C" fn clbook_flush() {
    flush();
}

pub(crate) fn flush() {
    let _ = std::io::stdout().flush();
}

/// The Rust host puts this around each `Result` that rustc finds unused.
#[track_caller]
pub fn discarded<T, E>(result: Result<T, E>) -> Result<T, E> {
    if result.is_err() {
        let is_ours = type_name::<E>() == type_name::<crate::Error>();
        let _ = Message::request(if is_ours { "dropped-refusal" } else { "dropped-error" }).ask();
    }
    result
}

/// Stands in for `eprintln!`, which is how evcxr reports the error of an early `?`.
#[doc(hidden)]
#[macro_export]
macro_rules! cell_eprintln {
    ("{}", $value:ident) => {{
        fn site() {}
        $crate::hooks::eprintln_from(::std::any::type_name_of_val(&site), ::std::format!("{}", $value))
    }};
    ($($arguments:tt)*) => { ::std::eprintln!($($arguments)*) };
}

pub fn eprintln_from(site: &str, text: String) {
    if site.contains("EvcxrUserCodeError") {
        let _ = Message::request("failed").with(text).ask();
    } else {
        eprintln!("{text}");
    }
}
