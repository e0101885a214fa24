//! OpenCL drivers, each in a worker process that can be killed at any moment.
//!
//! Only [`worker`] touches a driver. The rest runs in the kernel and talks to workers.

pub mod checker;
mod client;
mod discovery;
mod image;
mod messages;
pub mod worker;

pub use client::{Client, Stop, Watch};
pub use discovery::{Catalogue, Device};
pub use image::{Addressing, Channel, Image, Sampler};
pub use messages::*;
pub use worker::driver_settings;
