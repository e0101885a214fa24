//! Requests to the kernel: a verb, the caller's line, and then the verb's own fields.

use crate::{Error, Result};
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::panic::Location;

/// Names the socket on which the kernel listens.
pub const SOCKET_VARIABLE: &str = "CLBOOK_RUST_SOCKET";

/// A length, then that many bytes.
pub fn write_frame(link: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    link.write_all(&(bytes.len() as u64).to_le_bytes())?;
    link.write_all(bytes)
}

pub fn read_frame(link: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut bytes) = ([0; 8], Vec::new());
    link.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    match link.take(length).read_to_end(&mut bytes)? as u64 == length {
        true => Ok(bytes),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Message(VecDeque<Vec<u8>>);

impl Message {
    #[track_caller]
    pub fn request(verb: &str) -> Message {
        Message::request_from(verb, Some(Location::caller()))
    }

    /// evcxr puts all cells' code in one file. A line anywhere else is sent as 0.
    pub fn request_from(verb: &str, location: Option<&Location>) -> Message {
        let line =
            location.filter(|location| location.file() == "src/lib.rs").map_or(0, Location::line);
        Message::default().with(verb).with(line.to_string())
    }

    pub fn with(mut self, field: impl Into<Vec<u8>>) -> Message {
        self.0.push_back(field.into());
        self
    }

    pub fn then(mut self, more: Message) -> Message {
        self.0.extend(more.0);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the next field. A missing one is empty.
    pub fn bytes(&mut self) -> Vec<u8> {
        self.0.pop_front().unwrap_or_default()
    }

    pub fn text(&mut self) -> String {
        String::from_utf8_lossy(&self.bytes()).into_owned()
    }

    pub fn number(&mut self) -> usize {
        self.text().parse().unwrap_or(0)
    }

    pub fn write(&self, link: &mut impl Write) -> io::Result<()> {
        write_frame(link, self.0.len().to_string().as_bytes())?;
        self.0.iter().try_for_each(|field| write_frame(link, field))
    }

    pub fn read(link: &mut impl Read) -> io::Result<Message> {
        let count = Message::default().with(read_frame(link)?).number();
        (0..count).map(|_| read_frame(link)).collect::<io::Result<_>>().map(Message)
    }

    /// Sends the request on a connection of its own, and returns what follows `ok` in the answer.
    pub fn ask(self) -> Result<Message> {
        let exchange = || {
            let mut link =
                UnixStream::connect(std::env::var_os(SOCKET_VARIABLE).unwrap_or_default())?;
            self.write(&mut link)?;
            Message::read(&mut link)
        };
        let mut answer = exchange()
            .map_err(|error| Error(format!("cannot reach the clbook kernel: {error}")))?;
        if answer.text() == "ok" { Ok(answer) } else { Err(Error(answer.text())) }
    }
}
