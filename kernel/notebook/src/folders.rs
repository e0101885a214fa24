//! A folder that is full or cannot be written makes compilers and drivers fail in ways that never
//! mention it.

use clbook_device::DeviceInfo;
use clbook_process::ensure_writable;
use clbook_report::{Code, Diagnostic, Result};
use std::env;
use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

/// No build gets by with less.
const LEAST_BYTES: u64 = 1 << 20;
const POCL_CACHE: &str = "POCL_CACHE_DIR";
const SYMPTOMS: [Code; 8] = [
    Code::CompileError,
    Code::DeviceCrash,
    Code::DriverError,
    Code::NoDevice,
    Code::NoRust,
    Code::NoSycl,
    Code::NoTrace,
    Code::RustCrash,
];

/// Names each full folder, if that may be behind the error.
pub fn suspect(error: Diagnostic) -> Diagnostic {
    if !SYMPTOMS.contains(&error.code) {
        return error;
    }
    let pocl = env::var_os(POCL_CACHE).map(PathBuf::from);
    let folders = [Some(env::temp_dir()), dirs::cache_dir(), pocl].into_iter().flatten();
    let is_full = |folder: &PathBuf| {
        // A read-only disk has no room either, and none can be made.
        rustix::fs::statvfs(folder).is_ok_and(|disk| {
            disk.f_bavail * disk.f_frsize < LEAST_BYTES
                && !disk.f_flag.contains(rustix::fs::StatVfsMountFlags::RDONLY)
        })
    };
    folders.filter(is_full).fold(error, |error, folder| {
        let folder = folder.display();
        error.because(format!(
            "{folder} is full, and compilers write there: make room, then run the cell again"
        ))
    })
}

/// Fails if the device's driver could build nothing, for want of a cache.
pub fn ensure_cache_for(device: &DeviceInfo) -> Result<()> {
    if device.platform.starts_with("Portable Computing") { ensure_pocl_cache() } else { Ok(()) }
}

/// Without its cache PoCL hides its device, or fails each build with no cause in the log. It makes
/// the folder only when it starts, and the user may have deleted it since.
pub fn ensure_pocl_cache() -> Result<()> {
    let (variable, folder) = match (env::var_os(POCL_CACHE), dirs::cache_dir()) {
        (Some(chosen), _) => (POCL_CACHE, chosen.into()),
        (None, Some(cache)) => ("XDG_CACHE_HOME", cache.join("pocl/kcache")),
        (None, None) => return Ok(()),
    };
    let make = |()| DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    ensure_writable(&folder).and_then(make).map_err(|cause| {
        let message = format!("the PoCL driver needs a folder for its cache, and {cause}");
        Diagnostic::error(Code::NoDevice, message).help(format!(
            "make that folder writable and run the cell again, or start Jupyter with {variable} set to one that is"
        ))
    })
}
