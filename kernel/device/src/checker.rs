//! Oclgrind, the simulator that checks launches, as the driver of a worker.

use crate::Client;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const LIBRARY: &str = "liboclgrind-rt.so";

/// Optimised, Oclgrind crashes on correct vector code and misses faults. Unoptimised, a plain
/// `inline` function has no body to call.
pub const BUILD_OPTIONS: &str = "-cl-opt-disable -Dinline= -D__inline= -D__inline__=";

const SETTINGS: [(&str, &str); 6] = [
    // It counts reports over its whole life, and would fall silent after a thousand.
    ("OCLGRIND_MAX_ERRORS", "2000000000"),
    ("OCLGRIND_NUM_THREADS", "1"),
    // The real device's limits are the ones that count.
    ("OCLGRIND_MAX_WGSIZE", "65536"),
    ("OCLGRIND_LOCAL_MEM_SIZE", "1073741824"),
    ("OCLGRIND_CONSTANT_MEM_SIZE", "1073741824"),
    ("OCLGRIND_GLOBAL_MEM_SIZE", "2000000000"),
];

#[derive(Clone)]
pub struct Oclgrind {
    pub library: PathBuf,
}

impl Oclgrind {
    /// `CLBOOK_OCLGRIND` names the library, or is `off`. Otherwise it lies beside the `oclgrind` program.
    pub fn find() -> Option<Oclgrind> {
        if let Some(chosen) =
            std::env::var_os("CLBOOK_OCLGRIND").filter(|chosen| !chosen.is_empty())
        {
            return Some(PathBuf::from(chosen))
                .filter(|path| path.is_file())
                .map(|library| Oclgrind { library });
        }
        let program = which::which("oclgrind").ok();
        let prefixes = program
            .iter()
            .flat_map(|program| program.ancestors().nth(2))
            .chain([Path::new("/usr")]);
        let folders = prefixes
            .flat_map(|prefix| ["lib/oclgrind", "lib", "lib64"].map(|lib| prefix.join(lib)));
        folders
            .map(|folder| folder.join(LIBRARY))
            .find(|path| path.is_file())
            .map(|library| Oclgrind { library })
    }

    /// With `equal_writes`, work-items that write the same value to one place race too.
    pub fn connect(&self, equal_writes: bool) -> Client {
        let searches = ["OCLGRIND_DATA_RACES", "OCLGRIND_UNINITIALIZED"].into_iter();
        let searches = searches.chain(equal_writes.then_some("OCLGRIND_UNIFORM_WRITES"));
        self.connect_with(searches.map(|name| (name.into(), "1".into())).collect())
    }

    /// A worker that searches only for what these settings ask.
    pub fn connect_with(&self, mut environment: Vec<(OsString, OsString)>) -> Client {
        environment.extend(SETTINGS.map(|(name, value)| (name.into(), value.into())));
        environment.push(("OPENCL_DYLIB_PATH".into(), self.library.clone().into()));
        Client::new(environment).open(0)
    }
}
