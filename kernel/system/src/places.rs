//! What conda-forge's packages put in a prefix is found with no activation, after the system's own.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub const VENDORS: &str = "OCL_ICD_VENDORS";
/// opencl3 loads the first of these that exists.
const LOADERS: &str = "OPENCL_DYLIB_PATH";
const LOADER: &str = "libOpenCL.so.1";
const DRIVERS: &str = "etc/OpenCL/vendors";
/// Under the home folder. install.sh uses it too, unless it is given another prefix.
pub(crate) const OWN_PREFIX: &str = ".local/lib/clbook/opencl";

fn prefixes() -> Vec<PathBuf> {
    let program = env::current_exe().unwrap_or_default();
    let above = program.parent().and_then(Path::parent);
    let installed = above.map(|it| it.join("opencl"));
    let wheels = above.map(Path::to_owned).filter(|it| it.join("conda-meta").is_dir());
    let active = env::var_os("CONDA_PREFIX").map(PathBuf::from);
    let users = dirs::home_dir().map(|home| home.join(OWN_PREFIX));
    let mut found = Vec::new();
    for prefix in [installed, wheels, active, users].into_iter().flatten() {
        if prefix.is_dir() && !found.contains(&prefix) {
            found.push(prefix);
        }
    }
    found
}

pub fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).chain(prefixes().iter().map(|it| it.join("bin"))).collect()
}

/// Each names a driver.
pub fn icd_files() -> Vec<PathBuf> {
    let folders = match setting(VENDORS) {
        Some(chosen) => vec![PathBuf::from(chosen)],
        None => std::iter::once("/".into())
            .chain(prefixes())
            .map(|it: PathBuf| it.join(DRIVERS))
            .collect(),
    };
    let files_in = |folder: &PathBuf| {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut files = Vec::from_iter(entries.map(|entry| entry.path()));
        files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
        files.sort();
        files
    };
    folders.iter().flat_map(files_in).collect()
}

/// For a process that loads a driver. PoCL looks for a linker on the path.
pub fn driver_environment() -> Vec<(&'static str, OsString)> {
    let mut loaders = OsString::from(LOADER);
    for prefix in prefixes() {
        loaders.push(";");
        loaders.push(prefix.join("lib").join(LOADER));
    }
    let vendors = icd_files().first().and_then(|it| Some(it.parent()?.into()));
    let path = env::join_paths(search_path()).ok();
    [(LOADERS, setting(LOADERS).or(Some(loaders))), (VENDORS, vendors), ("PATH", path)]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
}

fn setting(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|it| !it.is_empty())
}
