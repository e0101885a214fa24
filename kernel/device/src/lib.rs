//! OpenCL drivers and the simulator, each in a worker process that can be killed at any moment.
//!
//! Only [`worker`] touches a driver, and only [`simulated`] runs the simulator. The rest runs in
//! the kernel and talks to workers.

mod client;
mod discovery;
mod exchange;
mod image;
mod messages;
mod remote;
pub mod simulated;
pub mod worker;

pub use clbook_simulator::{Addressing, Argument as Binding, Channel, Image, Sampler};
pub use client::{Client, Stop, Watch};
pub use discovery::{Catalogue, Device};
pub use image::{image_format, image_with, sampler_constants, sampler_with};
pub use messages::*;
pub use worker::driver_settings;
