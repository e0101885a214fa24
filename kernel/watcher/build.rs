//! Builds the layer, which the kernel carries inside itself. Cargo cannot yet hand one crate's
//! shared library to another, so it is run again.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    for input in ["../layer", "../layer-wire", "../process/src/frame.rs", "../../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let variable = |name| env::var_os(name).unwrap_or_default();
    let (out, target) = (PathBuf::from(variable("OUT_DIR")), variable("TARGET"));
    let library = out.join("layer.so");
    // clippy links nothing, and reads the layer as a crate of the workspace.
    if env::var_os("CLIPPY_ARGS").is_some() {
        return fs::write(library, "");
    }
    // cargo has downloaded the layer's crates by now, since the kernel needs them too.
    let status = Command::new(variable("CARGO"))
        .args(["build", "--release", "--offline", "--package=clbook-layer", "--target"])
        .arg(&target)
        .arg("--target-dir")
        .arg(&out)
        .status()?;
    assert!(status.success(), "the layer did not build");
    fs::copy(out.join(target).join("release/libclbook_layer.so"), library).map(drop)
}
