//! Rust's values as the bodies of macros.

/// What [`crate::Launch::define`] takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a macro's value",
    note = "give a number, a `bool`, or a string of C such as \"float4\""
)]
pub trait MacroValue {
    #[doc(hidden)]
    fn in_c(&self) -> String;
}

macro_rules! spelled_alike {
    ($($ty:ty),*) => {$(
        impl MacroValue for $ty {
            fn in_c(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

spelled_alike!(i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, str, String);

impl MacroValue for bool {
    fn in_c(&self) -> String {
        u8::from(*self).to_string()
    }
}

/// `Debug` keeps the point of `2.0`, without which C would divide by an integer.
impl MacroValue for f64 {
    fn in_c(&self) -> String {
        format!("{self:?}").replace("inf", "INFINITY").replace("NaN", "NAN")
    }
}

impl MacroValue for f32 {
    fn in_c(&self) -> String {
        if self.is_finite() { format!("{self:?}f") } else { f64::from(*self).in_c() }
    }
}

impl<T: MacroValue + ?Sized> MacroValue for &T {
    fn in_c(&self) -> String {
        T::in_c(self)
    }
}
