//! The commands that install what is missing, for the system that this is.

use crate::places::OWN_PREFIX;

const CONDA_PACKAGES: &str = "pocl-cpu=7.1 ocl-icd clang-19 llvm-spirv-19";
/// The version of LLVM that each release's PoCL is built with.
const RELEASES: [(&str, u32); 3] = [("bookworm", 15), ("trixie", 18), ("noble", 16)];

#[derive(Clone, Copy)]
pub enum Part {
    Driver,
    FrontEnd,
}

/// Lines to follow a colon, each a way to get the part.
pub fn how_to_install(part: Part) -> String {
    on(&std::fs::read_to_string("/etc/os-release").unwrap_or_default(), part)
}

fn on(release: &str, part: Part) -> String {
    let has = |keys: &[&str], word: &str| {
        let fields = release.lines().filter_map(|line| line.split_once('='));
        fields
            .filter(|(key, _)| keys.contains(key))
            .any(|(_, value)| value.split([' ', '"', '\'']).any(|it| it == word))
    };
    let packages = match part {
        Part::Driver => ["debian", "ubuntu"]
            .iter()
            .any(|it| has(&["ID", "ID_LIKE"], it))
            .then(|| "pocl-opencl-icd ocl-icd-libopencl1".to_owned()),
        Part::FrontEnd => RELEASES
            .iter()
            .find(|(name, _)| {
                has(&["VERSION_CODENAME", "UBUNTU_CODENAME", "DEBIAN_CODENAME"], name)
            })
            .map(|(_, version)| format!("clang-{version} llvm-spirv-{version}")),
    };
    let conda = format!(
        "micromamba create --prefix ~/{OWN_PREFIX} --override-channels --channel conda-forge {CONDA_PACKAGES}"
    );
    match packages {
        Some(packages) => format!(
            "sudo apt-get install {packages}\nor, with no root (mamba and conda do as well):\n{conda}"
        ),
        None => format!("{conda}\nmamba and conda do as well"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_gets_its_own_packages() {
        for (release, part, start) in [
            (
                "ID=debian\nVERSION_CODENAME=bookworm",
                Part::FrontEnd,
                "sudo apt-get install clang-15 llvm-spirv-15\n",
            ),
            (
                "ID=debian\nVERSION_CODENAME=trixie",
                Part::FrontEnd,
                "sudo apt-get install clang-18 llvm-spirv-18\n",
            ),
            (
                "VERSION_CODENAME=wilma\nUBUNTU_CODENAME=\"noble\"",
                Part::FrontEnd,
                "sudo apt-get install clang-16 ",
            ),
            (
                "ID=linuxmint\nID_LIKE=\"ubuntu debian\"",
                Part::Driver,
                "sudo apt-get install pocl-opencl-icd ",
            ),
            ("ID=debian\nVERSION_CODENAME=forky", Part::FrontEnd, "micromamba create "),
            ("ID=fedora\nNAME=\"not debian\"", Part::Driver, "micromamba create "),
            ("", Part::Driver, "micromamba create "),
        ] {
            assert!(on(release, part).starts_with(start), "{release}");
        }
    }

    #[test]
    fn the_installer_takes_the_same_packages() {
        assert!(include_str!("../../../package/conda.sh").contains(CONDA_PACKAGES));
    }
}
