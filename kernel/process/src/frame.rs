//! Messages between the kernel and its children: a length, then that many bytes.

use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};

pub(crate) const PREFIX: usize = size_of::<u64>();

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let encode = || {
        let length: usize = postcard::serialize_with_flavor(message, Size::default())?;
        let mut bytes = Vec::with_capacity(PREFIX + length);
        bytes.extend((length as u64).to_le_bytes());
        postcard::to_io(message, bytes)
    };
    encode().expect("messages are plain data")
}

pub fn decode<'a, T: Deserialize<'a>>(body: &'a [u8]) -> io::Result<T> {
    postcard::from_bytes(body).map_err(io::Error::other)
}

pub fn write(mut link: impl Write, message: &impl Serialize) -> io::Result<()> {
    link.write_all(&encode(message))
}

/// Waits for a whole frame and returns its body.
pub fn read(mut link: impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; PREFIX];
    link.read_exact(&mut length)?;
    let mut body = vec![0; u64::from_le_bytes(length) as usize];
    link.read_exact(&mut body)?;
    Ok(body)
}
