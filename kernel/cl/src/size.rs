//! The sides of a launch or of a buffer.

/// One to three sides: `8`, `[8, 8]` or `(4, 4, 4)`.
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
