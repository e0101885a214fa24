"""Which clang and llvm-spirv install.sh asks for, on machines made of stubs."""

import shutil
import subprocess

import pytest

from client import ROOT

APT_CACHE = """[ -e "$LISTS" ] || exit 0
case $1 in
depends) echo "  Depends: libllvm$POCL" ;;
policy) echo " $OFFERED " | grep -q " $2 " && echo "  Candidate: 1" || echo "  Candidate: (none)"
esac"""


def pairs(*versions):
    return " ".join(f"clang-{version} llvm-spirv-{version}" for version in versions)


@pytest.fixture
def choose(tmp_path):
    """Runs the script's choice where only `programs` are installed, and apt has no lists yet."""

    def run(programs, pocl, offered):
        for name in ("dirname", "realpath", "grep", "sed", "touch"):
            (tmp_path / name).symlink_to(shutil.which(name))
        stubs = {"id": "echo 0", "apt-get": 'touch "$LISTS"', "apt-cache": APT_CACHE}
        for name, script in (stubs | programs).items():
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)
        env = {"PATH": tmp_path, "LISTS": tmp_path / "lists", "POCL": pocl, "OFFERED": offered}
        script = 'source "$1"; checker_packages'
        command = [shutil.which("bash"), "-c", script, "test", ROOT / "install.sh"]
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True)

    return run


@pytest.mark.parametrize(
    ("pocl", "offered", "wanted"),
    [
        ("15", pairs(14, 15) + " clang-16 clang-19", 15),
        ("16t64", pairs(14, 15, 16, 17, 18), 16),
        ("18", pairs(17, 18, 19), 18),
        ("16", pairs(14, 15) + " clang-16 llvm-spirv-17", 15),
        ("21", pairs(18, 19, 21), 19),
    ],
)
def test_pocls_llvm_is_chosen_or_else_the_newest_pair(choose, pocl, offered, wanted):
    assert choose({}, pocl, offered).stdout.split() == pairs(wanted).split()


@pytest.mark.parametrize(
    ("programs", "is_pair"),
    [
        ({"clang-17": "", "llvm-spirv-17": ""}, True),
        ({"clang-19": "", "llvm-spirv": "echo LLVM version 19.1.7"}, True),
        ({"clang": "echo clang version 18.1.0", "llvm-spirv": "echo LLVM version 18.1.2"}, True),
        ({"clang": "echo clang version 14.0.6", "llvm-spirv": "echo LLVM version 18.1.2"}, False),
        ({"clang-14": "", "llvm-spirv-15": ""}, False),
    ],
)
def test_a_pair_that_is_there_is_enough(choose, programs, is_pair):
    assert (choose(programs, "15", pairs(15)).stdout == "") == is_pair


def test_with_no_pair_on_offer_the_script_says_where_to_get_one(choose):
    done = choose({}, "11", pairs(11))
    assert (done.stdout, "conda-forge" in done.stderr) == ("", True)
