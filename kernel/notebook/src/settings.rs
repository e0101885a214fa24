//! The limits that a teacher can set, in the kernel's environment.

use clbook_report::{Code, Diagnostic, words};
use std::sync::LazyLock;
use std::time::Duration;

pub const BUFFER_MIB: &str = "CLBOOK_BUFFER_MIB";
pub const LAUNCH_SECONDS: &str = "CLBOOK_LAUNCH_SECONDS";

const USUAL_BUFFER_MIB: f64 = 2048.0;
/// Far beyond any machine and any lesson, and safe to convert.
const GREATEST: f64 = 1e9;

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    Settings::read(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
});

pub struct Settings {
    /// For all of a notebook's buffers together.
    pub buffer_bytes: usize,
    pub launch_time: Option<Duration>,
    /// A warning for each variable that could not be used.
    pub complaints: Vec<Diagnostic>,
}

impl Settings {
    fn read(variable: impl Fn(&str) -> Option<String>) -> Settings {
        let mut complaints = Vec::new();
        let mut number = |name: &str, example: &str| {
            let text = variable(name).filter(|text| !text.trim().is_empty())?;
            let value = text.trim().parse().ok().filter(|value| *value > 0.0 && *value <= GREATEST);
            if value.is_none() {
                let message = format!("{name} is `{}`, and is ignored", words::clip(&text, 40));
                complaints.push(Diagnostic::warning(Code::BadValue, message).help(format!(
                    "set it to a number above 0 with no unit, such as {example}, and restart Jupyter"
                )));
            }
            value
        };
        let mebibytes: f64 = number(BUFFER_MIB, "256").unwrap_or(USUAL_BUFFER_MIB);
        let launch_time = number(LAUNCH_SECONDS, "60").map(Duration::from_secs_f64);
        Settings { buffer_bytes: (mebibytes * 1024.0 * 1024.0) as usize, launch_time, complaints }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both(text: &str) -> (usize, Option<Duration>, usize) {
        let settings = Settings::read(|_| Some(text.to_owned()));
        (settings.buffer_bytes, settings.launch_time, settings.complaints.len())
    }

    #[test]
    fn a_number_sets_the_limit_and_a_blank_leaves_it() {
        assert_eq!(both(" 1.5\r\n"), (3 << 19, Some(Duration::from_millis(1500)), 0));
        assert_eq!(both(" "), (2 << 30, None, 0));
    }

    #[test]
    fn anything_else_gets_a_warning() {
        for text in ["0", "-1", "1G", "1,5", "nan", "inf", "1e300"] {
            assert_eq!(both(text), (2 << 30, None, 2), "{text}");
        }
    }
}
