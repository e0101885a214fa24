//! Named buffers.

use crate::describe::describe;
use crate::wire::Message;
use crate::{Result, WorkSize};
use std::cell::Cell;
use std::marker::PhantomData;

/// One of the notebook's buffers. The handle holds only its name, so it always sees the current
/// contents.
///
/// `T` is a number, an array of them (`[f32; 4]` is a `float4`), or a `#[repr(C)]` struct of those.
/// The device can write any bits, so a `bool`, an enum or a reference is refused.
pub struct Buffer<T> {
    name: String,
    /// `Cell` keeps `&Buffer` apart from plain values: see [`crate::Argument`].
    element: PhantomData<Cell<T>>,
}

/// Makes a buffer, or replaces the one with this name.
#[track_caller]
pub fn buffer<T: Copy>(name: &str, values: &[T]) -> Result<Buffer<T>> {
    Message::request("buffer").with(name).then(values_of(values)).ask()?;
    Ok(Buffer { name: name.to_owned(), element: PhantomData })
}

/// A buffer that exists already, such as one made by `%buffer`.
#[track_caller]
pub fn get<T: Copy>(name: &str) -> Result<Buffer<T>> {
    Message::request("get").with(name).then(values_of::<T>(&[])).ask()?;
    Ok(Buffer { name: name.to_owned(), element: PhantomData })
}

impl<T: Copy> Buffer<T> {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives the buffer one to three sides, from the outermost: `[rows, columns]`, or
    /// `[layers, rows, columns]`. Its elements stay in their order.
    #[track_caller]
    pub fn shaped(&self, sides: impl WorkSize) -> Result<Self> {
        Message::request("shaped").with(self.name()).with(sides.spell()).ask()?;
        Ok(self.clone())
    }

    /// The sides, from the outermost, counted in the buffer's own elements.
    #[track_caller]
    pub fn shape(&self) -> Result<Vec<usize>> {
        let sides = Message::request("shape").with(self.name()).ask()?.text();
        Ok(sides.split('x').flat_map(str::parse).collect())
    }

    /// Copies the contents out.
    #[track_caller]
    pub fn read(&self) -> Result<Vec<T>> {
        let bytes =
            Message::request("read").with(self.name()).then(values_of::<T>(&[])).ask()?.bytes();
        // SAFETY: each chunk is as long as a `T`, and any bits make a `T`, since the kernel has
        // refused every other type.
        Ok(bytes
            .chunks_exact(size_of::<T>())
            .map(|chunk| unsafe { chunk.as_ptr().cast::<T>().read_unaligned() })
            .collect())
    }

    /// Replaces the contents with as many new values. The shape stays.
    #[track_caller]
    pub fn write(&self, values: &[T]) -> Result<()> {
        Message::request("write").with(self.name()).then(values_of(values)).ask().map(drop)
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Buffer { name: self.name.clone(), element: PhantomData }
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Buffer<{}>({:?})", std::any::type_name::<T>(), self.name)
    }
}

/// The type, and the values' bytes.
pub(crate) fn values_of<T: Copy>(values: &[T]) -> Message {
    // SAFETY: the bytes are those of `values`. Padding among them is only copied and sent on.
    let bytes =
        unsafe { std::slice::from_raw_parts(values.as_ptr().cast::<u8>(), size_of_val(values)) };
    describe::<T>().with(bytes)
}
