//! Finding a clang and an llvm-spirv of one version of LLVM, since the one reads the other's bitcode.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `off`, a version of LLVM, or the folder that holds the two programs.
pub const CHOICE: &str = "CLBOOK_CHECKER";
const OLDEST: u32 = 14;
const NEWEST_TESTED: u32 = 19;

#[derive(Clone, Debug)]
pub struct Pair {
    pub clang: PathBuf,
    pub translator: PathBuf,
    pub version: u32,
}

impl Pair {
    /// The newest that is tested, or else the oldest that is newer.
    pub fn find() -> Option<Pair> {
        let choice = std::env::var(CHOICE).unwrap_or_default();
        let (choice, wanted) = (choice.trim(), choice.trim().parse::<u32>().ok());
        let folders = match choice {
            _ if choice.eq_ignore_ascii_case("off") => return None,
            _ if choice.contains('/') => OsString::from(choice),
            _ => usual_folders(),
        };
        let program = |name: &str| which::which_in(name, Some(&folders), "/").ok();
        let numbered = |version: u32| {
            let translator = program(&format!("llvm-spirv-{version}"))?;
            Some(Pair { clang: program(&format!("clang-{version}"))?, translator, version })
        };
        let plain = || {
            let translator = program("llvm-spirv")?;
            let version = version_of(&translator)?;
            let clang = program(&format!("clang-{version}"))
                .or_else(|| program("clang").filter(|it| version_of(it) == Some(version)))?;
            Some(Pair { clang, translator, version })
                .filter(|_| version >= OLDEST && wanted.is_none_or(|it| it == version))
        };
        let versions = (OLDEST..=NEWEST_TESTED).rev().chain(NEWEST_TESTED + 1..NEWEST_TESTED + 12);
        versions
            .filter(|it| wanted.is_none_or(|wanted| wanted == *it))
            .find_map(numbered)
            .or_else(plain)
    }
}

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "clang and llvm-spirv {}", self.version)
    }
}

fn usual_folders() -> OsString {
    let folders = clbook_system::search_path().into_iter().chain(["/usr/bin".into()]);
    std::env::join_paths(folders).unwrap_or_default()
}

fn version_of(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").output().ok()?;
    String::from_utf8_lossy(&output.stdout)
        .split_once("version ")?
        .1
        .split('.')
        .next()?
        .parse()
        .ok()
}
