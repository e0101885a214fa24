//! Launches, which take the same path as `%launch`.

use crate::buffer::values_of;
use crate::wire::Message;
use crate::{Buffer, Error, MacroValue, Profile, Result, WorkSize};
use std::panic::UnwindSafe;
use std::time::Duration;

/// Begins a launch of a kernel that a `%%opencl` cell has built.
pub fn launch(kernel: &str) -> Launch {
    let (global, local, check, defines, arguments) = Default::default();
    Launch { kernel: kernel.to_owned(), global, local, check, defines, arguments }
}

#[derive(Clone, Debug)]
#[must_use = "nothing is launched until `.run()`"]
pub struct Launch {
    kernel: String,
    global: String,
    local: String,
    check: &'static str,
    defines: Vec<(String, String)>,
    arguments: Message,
}

impl Launch {
    /// How many work-items to run: `8`, `[8, 8]` or `[4, 4, 4]`.
    pub fn global(self, size: impl WorkSize) -> Self {
        Launch { global: size.spell(), ..self }
    }

    /// How many work-items make a work-group.
    pub fn local(self, size: impl WorkSize) -> Self {
        Launch { local: size.spell(), ..self }
    }

    /// `true` lifts the checker's budget, and `false` skips the check.
    pub fn check(self, on: bool) -> Self {
        Launch { check: if on { "on" } else { "off" }, ..self }
    }

    /// Uses a build of the kernel in which the macro has this value, as `-D` does.
    pub fn define(mut self, name: &str, value: impl MacroValue) -> Self {
        self.defines.retain(|(other, _)| other != name);
        self.defines.push((name.to_owned(), value.in_c()));
        self
    }

    /// The next argument: `&buffer`, a number, an array for a vector, a struct, [`local`] or [`NULL`].
    pub fn arg<Kind>(self, argument: impl Argument<Kind>) -> Self {
        Launch { arguments: self.arguments.then(argument.fields()), ..self }
    }

    /// Runs the kernel and waits for it. A finding of the checker returns `Ok`, so that the buffers
    /// can still be looked at, and fails the cell at its end.
    #[track_caller]
    pub fn run(self) -> Result<()> {
        self.ask("launch").map(drop)
    }

    /// The median of several runs on the device's own clock, as `%time` measures it. They print
    /// nothing and change no buffer.
    #[track_caller]
    pub fn time(self) -> Result<Duration> {
        Ok(Duration::from_nanos(self.ask("time")?.number() as u64))
    }

    /// Shows what the launch would cost a GPU, as `%profile` does, and gives the totals. It prints
    /// nothing and changes no buffer.
    #[track_caller]
    pub fn profile(self) -> Result<Profile> {
        Profile::read(&self.ask("profile")?.text())
            .ok_or_else(|| Error("the clbook kernel's profile lacks a total".to_owned()))
    }

    #[track_caller]
    fn ask(self, verb: &str) -> Result<Message> {
        crate::hooks::flush();
        let mut request = Message::request(verb)
            .with(self.kernel)
            .with(self.global)
            .with(self.local)
            .with(self.check);
        for (name, body) in self.defines {
            request = request.with("define").with(name).with(body);
        }
        request.then(self.arguments).ask()
    }

    /// evcxr calls this on a cell's last expression, which rustc does not count as unused.
    #[doc(hidden)]
    #[track_caller]
    pub fn evcxr_display(&self) {
        let _ = Message::request("unlaunched").ask();
    }
}

/// An argument for a `local` pointer: room for so many elements in each work-group.
pub fn local(elements: usize) -> Local {
    Local(elements)
}

#[derive(Clone, Debug)]
pub struct Local(usize);

/// An argument for a pointer that the kernel does not follow.
pub const NULL: Null = Null;

#[derive(Clone, Debug)]
pub struct Null;

/// What [`Launch::arg`] takes. `Kind` is inferred; it only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass `&buffer`, a number, an array, `cl::local(n)`, `cl::NULL`, or a struct with `#[repr(C)] #[derive(Clone, Copy)]`"
)]
pub trait Argument<Kind> {
    #[doc(hidden)]
    fn fields(self) -> Message;
}

impl<T: Copy> Argument<Buffer<T>> for &Buffer<T> {
    fn fields(self) -> Message {
        Message::default().with("buffer").with(self.name())
    }
}

impl Argument<Local> for Local {
    fn fields(self) -> Message {
        Message::default().with("local").with(self.0.to_string())
    }
}

impl Argument<Null> for Null {
    fn fields(self) -> Message {
        Message::default().with("null")
    }
}

/// `&Buffer` is `Copy` too. It is not `UnwindSafe`, which all plain data is.
impl<T: Copy + UnwindSafe> Argument<()> for T {
    fn fields(self) -> Message {
        Message::default().with("value").then(values_of(&[self]))
    }
}
