//! Launches, which take the same path as `%launch`.

use crate::buffer::values_of;
use crate::wire::Message;
use crate::{Buffer, Result};
use std::panic::UnwindSafe;

/// Begins a launch of a kernel that a `%%opencl` cell has built.
pub fn launch(kernel: &str) -> Launch {
    let (global, local, check, arguments) = Default::default();
    Launch { kernel: kernel.to_owned(), global, local, check, arguments }
}

#[derive(Clone, Debug)]
#[must_use = "nothing is launched until `.run()`"]
pub struct Launch {
    kernel: String,
    global: String,
    local: String,
    check: &'static str,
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

    /// The next argument: `&buffer`, a number, an array for a vector, a struct, or [`local`].
    pub fn arg<Kind>(self, argument: impl Argument<Kind>) -> Self {
        Launch { arguments: self.arguments.then(argument.fields()), ..self }
    }

    /// Runs the kernel and waits for it. A finding of the checker returns `Ok`, so that the buffers
    /// can still be looked at, and fails the cell at its end.
    #[track_caller]
    pub fn run(self) -> Result<()> {
        crate::hooks::flush();
        let request =
            Message::request("launch").with(self.kernel).with(self.global).with(self.local);
        request.with(self.check).then(self.arguments).ask().map(drop)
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

/// What [`Launch::arg`] takes. `Kind` is inferred; it only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed to a kernel",
    note = "pass `&buffer`, a number, an array, `cl::local(n)`, or a struct with `#[repr(C)] #[derive(Clone, Copy)]`"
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

/// `&Buffer` is `Copy` too. It is not `UnwindSafe`, which all plain data is.
impl<T: Copy + UnwindSafe> Argument<()> for T {
    fn fields(self) -> Message {
        Message::default().with("value").then(values_of(&[self]))
    }
}

/// A number of work-items, in one to three dimensions.
pub trait WorkSize {
    #[doc(hidden)]
    fn spell(self) -> String;
}

macro_rules! whole_numbers_are_work_sizes {
    ($($number:ty),*) => {$(
        impl WorkSize for $number {
            fn spell(self) -> String {
                self.to_string()
            }
        }
    )*};
}

whole_numbers_are_work_sizes!(usize, u32, u64, i32, i64);

impl<T: WorkSize, const N: usize> WorkSize for [T; N] {
    fn spell(self) -> String {
        self.map(WorkSize::spell).join("x")
    }
}

impl<T: WorkSize> WorkSize for (T, T) {
    fn spell(self) -> String {
        <[T; 2]>::from(self).spell()
    }
}

impl<T: WorkSize> WorkSize for (T, T, T) {
    fn spell(self) -> String {
        <[T; 3]>::from(self).spell()
    }
}
