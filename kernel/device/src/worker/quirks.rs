//! What drivers' compilers get wrong, and the changes to a build that make up for it.

use crate::Code;

/// A kernel that is not the learner's.
pub const FILLER: &str = "clbook_filler";
pub const STRICT: &str = "-cl-std=CL1.2";
pub const LATEST: &str = "-cl-std=CL3.0";

#[derive(Clone, Copy, Default)]
pub struct Driver {
    /// It takes a pointer of any address space for a plain one, though OpenCL C 1.2 is the standard's
    /// default. NVIDIA's and PoCL 7's do.
    pub is_lenient: bool,
    pub is_nvidia: bool,
    /// PoCL 5 and 6 have `wait_group_events` only as OpenCL C 3.0 declares it, and abort at the launch.
    pub lacks_old_wait: bool,
}

pub struct Attempt<P, E> {
    pub program: Result<P, E>,
    pub log: String,
}

type Edit = fn(&mut Code);

struct Quirk {
    applies: fn(Driver, &Code) -> bool,
    first: Edit,
    /// The edit to try in its place, given whether the build succeeded, and the log.
    instead: fn(bool, &str) -> Option<Edit>,
}

const NOTHING: Edit = |_| {};

/// Each attempt of a row goes through all the rows below it.
const QUIRKS: [Quirk; 4] = [
    Quirk {
        applies: |driver, code| {
            driver.lacks_old_wait && !names_version(code) && code.text.contains("wait_group_events")
        },
        first: |code| add_option(code, LATEST),
        instead: |_, _| None,
    },
    // A lenient driver keeps its other extras, but not the one that hides a missing `global`.
    Quirk {
        applies: |driver, code| driver.is_lenient && !names_version(code),
        first: |code| add_option(code, STRICT),
        instead: |is_built, log| match log.lines().find(|it| it.contains("error: ")) {
            // NVIDIA links a call of a later version's built-in, and warns that it is unknown.
            _ if is_built => {
                log.contains("implicit declaration").then_some(|code| add_option(code, LATEST))
            }
            Some(error) if error.contains("changes address space") => None,
            _ => Some(NOTHING),
        },
    },
    // NVIDIA's assembler chokes on the description of a kernel that has no parameters.
    Quirk {
        applies: |_, _| true,
        first: |code| add_option(code, "-cl-kernel-arg-info"),
        instead: |is_built, log| (!is_built && log.contains("ptxas")).then_some(NOTHING),
    },
    // NVIDIA's cache keeps a program without its log, and a new last line keeps it from answering. That is a
    // declaration, since the cache may ignore comments and macros, and one that cannot complete an unfinished
    // program. The driver crashes on a program with no kernel, so one follows. Errors come from the text as it is.
    Quirk {
        applies: |driver, _| driver.is_nvidia,
        first: |code| {
            let new = fastrand::u64(..);
            code.text += &format!(
                "\n\n_Static_assert(1, \"{new}\");\nkernel void {FILLER}(global int *clbook_p) {{ *clbook_p = 0; }}\n"
            );
        },
        instead: |is_built, _| (!is_built).then_some(NOTHING),
    },
];

fn names_version(code: &Code) -> bool {
    code.options.contains("-cl-std=")
}

fn add_option(code: &mut Code, option: &str) {
    code.options.insert_str(0, &format!("{option} "));
}

/// A second attempt is the answer, unless it fails where the first did not.
pub fn build<P, E>(
    driver: Driver,
    code: &Code,
    attempt: &mut dyn FnMut(&Code) -> Attempt<P, E>,
) -> Attempt<P, E> {
    through(&QUIRKS, driver, code, attempt)
}

fn through<P, E>(
    quirks: &[Quirk],
    driver: Driver,
    code: &Code,
    attempt: &mut dyn FnMut(&Code) -> Attempt<P, E>,
) -> Attempt<P, E> {
    let Some(at) = quirks.iter().position(|it| (it.applies)(driver, code)) else {
        return attempt(code);
    };
    let (quirk, below) = (&quirks[at], &quirks[at + 1..]);
    let mut with = |edit: Edit| {
        let mut code = code.clone();
        edit(&mut code);
        through(below, driver, &code, attempt)
    };
    let first = with(quirk.first);
    let second = (quirk.instead)(first.program.is_ok(), &first.log).map(with);
    second.filter(|it| it.program.is_ok() || first.program.is_err()).unwrap_or(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NVIDIA: Driver = Driver { is_lenient: true, is_nvidia: true, lacks_old_wait: false };
    const INFO: &str = "-cl-kernel-arg-info";

    /// The options of the build that counts, with `+` if its text was added to, and the number of attempts.
    fn outcome(
        driver: Driver,
        options: &str,
        answer: fn(&str) -> (bool, &'static str),
    ) -> (Result<String, String>, usize) {
        let (code, mut attempts) = (Code { text: String::new(), options: options.to_owned() }, 0);
        let last = build(driver, &code, &mut |code| {
            attempts += 1;
            let (is_built, log) = answer(&code.options);
            let mark = format!("{}{}", code.options, if code.text.is_empty() { "" } else { "+" });
            Attempt { program: if is_built { Ok(mark) } else { Err(mark) }, log: log.to_owned() }
        });
        (last.program, attempts)
    }

    #[test]
    fn a_good_program_is_built_once() {
        assert_eq!(outcome(Driver::default(), "", |_| (true, "")), (Ok(format!("{INFO} ")), 1));
        assert_eq!(outcome(NVIDIA, "", |_| (true, "")), (Ok(format!("{INFO} {STRICT} +")), 1));
        assert_eq!(
            outcome(NVIDIA, "-cl-std=CL2.0", |_| (true, "")),
            (Ok(format!("{INFO} -cl-std=CL2.0+")), 1)
        );
    }

    #[test]
    fn only_a_missing_address_space_is_reported_from_the_strict_build() {
        let pointer = outcome(NVIDIA, "", |_| (false, "error: this changes address space"));
        assert_eq!(pointer, (Err(format!("{INFO} {STRICT} ")), 2));
        assert_eq!(
            outcome(NVIDIA, "", |_| (false, "error: expected ';'")),
            (Err(format!("{INFO} ")), 4)
        );
        assert_eq!(
            outcome(NVIDIA, "", |it| (!it.contains(STRICT), "error: ")).0,
            Ok(format!("{INFO} +"))
        );
    }

    #[test]
    fn an_unknown_built_in_gets_the_latest_version_if_that_builds() {
        let later = outcome(NVIDIA, "", |_| (true, "implicit declaration"));
        assert_eq!(later.0, Ok(format!("{INFO} -cl-std=CL3.0 +")));
        let kept = outcome(NVIDIA, "", |it| (it.contains(STRICT), "implicit declaration"));
        assert_eq!(kept.0, Ok(format!("{INFO} {STRICT} +")));
    }

    #[test]
    fn the_description_is_dropped_for_the_assembler() {
        assert_eq!(
            outcome(NVIDIA, "", |it| (!it.contains(INFO), "ptxas")),
            (Ok(format!("{STRICT} +")), 3)
        );
    }
}
