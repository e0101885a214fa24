//! Where a child's stdout or stderr goes.

use rustix::fs::{FallocateFlags, MemfdFlags, OFlags, fallocate, fcntl_setfl, memfd_create};
use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;

/// What a pipe holds, so one read of this size takes all that was written before it.
const CHUNK: usize = 1 << 16;

pub enum Outlet {
    /// Holds the writer up while nobody reads.
    Pipe(PipeReader),
    /// A file in memory, and how much of it has been read. Unlike a pipe, it keeps each write
    /// whole when several threads print at once, as a CPU driver's do.
    File(File, u64),
    Closed,
}

impl Outlet {
    /// Each also returns the end for the child.
    pub fn pipe() -> io::Result<(Outlet, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        // Where pages are larger, so are pipes. One that cannot be made smaller is small already.
        let _ = rustix::pipe::fcntl_setpipe_size(&reader, CHUNK);
        Ok((Outlet::Pipe(reader), writer.into()))
    }

    pub fn file() -> io::Result<(Outlet, OwnedFd)> {
        let file = memfd_create("output", MemfdFlags::CLOEXEC)?;
        fcntl_setfl(&file, OFlags::APPEND)?;
        Ok((Outlet::File(file.try_clone()?.into(), 0), file))
    }

    /// A file cannot be waited for, and is read at every tick instead.
    pub fn pollable(&self) -> Option<BorrowedFd<'_>> {
        if let Outlet::Pipe(pipe) = self { Some(pipe.as_fd()) } else { None }
    }

    /// Passes on all that has been written so far.
    pub fn drain(&mut self, print: &mut dyn FnMut(&[u8])) {
        let mut chunk = [0; CHUNK];
        match self {
            Outlet::Pipe(pipe) => match pipe.read(&mut chunk) {
                Ok(0) => *self = Outlet::Closed,
                Ok(n) => print(&chunk[..n]),
                Err(_would_block) => {}
            },
            Outlet::File(file, read) => {
                let written = file.metadata().map_or(0, |file| file.len());
                while *read < written
                    && let Ok(n @ 1..) = file.read_at(&mut chunk, *read)
                {
                    print(&chunk[..n]);
                    *read += n as u64;
                    let _ = fallocate(
                        &*file,
                        FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
                        0,
                        *read,
                    );
                }
            }
            Outlet::Closed => {}
        }
    }
}
