//! Code that must run inside a cell's library, since the cell has a standard library of its own.

use crate::wire::Message;
use std::io::Write;

/// Called before each cell, so that a panic becomes a diagnostic and not text on stderr.
#[unsafe(no_mangle)]
pub extern "C" fn clbook_enter_cell() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a value that is not text");
        let _ = Message::request_from("panic", panic.location()).with(message).ask();
    }));
}

/// Called after each cell, or a last line with no newline would appear in a later one.
#[unsafe(no_mangle)]
pub extern "C" fn clbook_leave_cell() {
    let _ = std::io::stdout().flush();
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
