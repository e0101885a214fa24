//! A worker's way to the memories, which stay in the kernel.

use crate::ByteBuf;
use crate::messages::Reply;
use clbook_process::frame;
use clbook_simulator::Contents;
use std::ops::Range;
use std::os::unix::net::UnixStream;

/// Small enough to stay in the processor's cache on its way.
const PIECE: usize = 1 << 18;

pub fn pieces(bytes: usize) -> impl Iterator<Item = Range<usize>> {
    (0..bytes).step_by(PIECE).map(move |start| start..bytes.min(start + PIECE))
}

/// A lost link ends the process through its watchdog, so it is no error here.
#[derive(Clone, Copy)]
pub struct Remote<'a>(pub &'a UnixStream);

impl Remote<'_> {
    fn ask(self, question: &Reply) -> Vec<u8> {
        frame::write(self.0, question).and_then(|()| frame::read(self.0)).unwrap_or_default()
    }

    pub fn whole(mut self, memory: usize, bytes: usize) -> Vec<u8> {
        let mut all = vec![0; bytes];
        pieces(bytes).for_each(|piece| self.read(memory, piece.start, &mut all[piece]));
        all
    }

    /// Pieces go in order. The answer is whether the memory differs from the kernel's so far.
    pub fn give(self, memory: usize, offset: usize, bytes: Vec<u8>) -> bool {
        frame::decode(&self.ask(&Reply::Has { memory, offset, bytes: ByteBuf::from(bytes) }))
            .unwrap_or_default()
    }
}

impl Contents for Remote<'_> {
    fn read(&mut self, memory: usize, offset: usize, into: &mut [u8]) {
        let answer = self.ask(&Reply::Wants { memory, bytes: offset..offset + into.len() });
        if let Ok(bytes) = frame::decode::<&serde_bytes::Bytes>(&answer) {
            into.copy_from_slice(bytes);
        }
    }
}
