"""Runs the README's first command in fresh Debian 13 roots, and then the first lesson in a browser.

It needs root, debootstrap and micromamba, and reuses this checkout's build.
"""

import argparse
import os
import shutil
import ssl
import subprocess
from pathlib import Path

import nbformat

import client
from client import ROOT, TARGET, wait_until
from course import endings
from lab import Notebook, copy_without_outputs, open_browser, serve

LESSON = "00-first-kernel.ipynb"
HOME = Path("/home/learner")
CARGO = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
RUSTUP = Path(os.environ.get("RUSTUP_HOME") or Path.home() / ".rustup")
CERTIFICATES = "/etc/host-certificates.pem"
USERS = {"root": 0, "no-root": 1000}
# Its arguments are the root, the user, rustup's folder and a command.
ENTER = """set -e; root=$1 user=$2
mount -t proc proc "$root/proc"; mount --rbind /dev "$root/dev"; mount --rbind /sys "$root/sys"
mount --bind /tmp "$root/tmp"; mount --bind --read-only "$3" "$root$3"
chown -R "$user" "${JUPYTER_RUNTIME_DIR%/*}"
shift 3; exec chroot --userspec="$user:$user" "$root" "$@"
"""


def make_root(root: Path, user: int) -> None:
    """It gets Rust and a checkout, each at the same path, so that cargo reuses the build."""
    shutil.rmtree(root, ignore_errors=True)
    packages = root.parent / "packages"
    packages.mkdir(parents=True, exist_ok=True)
    debootstrap = ["debootstrap", "--variant=minbase", f"--cache-dir={packages}", "trixie"]
    subprocess.run([*debootstrap, root], check=True, stdout=subprocess.DEVNULL)

    def inside(path: Path) -> Path:
        return root / path.relative_to("/")

    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listed, cwd=ROOT, text=True).split("\0")
    sources = [ROOT / name for name in names if (ROOT / name).is_file()]
    copied = [*sources, TARGET / "release", CARGO / "bin", CARGO / "registry"]
    relative = [it.relative_to("/") for it in copied]
    subprocess.run(["cp", "--archive", "--parents", *relative, root], cwd="/", check=True)
    for folder in (HOME, RUSTUP):
        inside(folder).mkdir(parents=True)
    for folder in (*ROOT.parents, *CARGO.parents, *RUSTUP.parents):
        inside(folder).chmod(0o755)
    owned = [inside(it) for it in (HOME, ROOT, TARGET, CARGO)]
    subprocess.run(["chown", "-R", str(user), *owned], check=True)
    shutil.copy(ssl.get_default_verify_paths().cafile, inside(Path(CERTIFICATES)))
    if user != 0:
        (root / "etc/ssl/certs").mkdir(parents=True, exist_ok=True)
        shutil.copy(inside(Path(CERTIFICATES)), root / "etc/ssl/certs/ca-certificates.crt")
        shutil.copy(shutil.which("micromamba") or "micromamba", root / "usr/local/bin")
        with (root / "etc/passwd").open("a") as users:
            users.write(f"learner:x:{user}:{user}::{HOME}:/bin/bash\n")


def take_lesson(root: Path, user: int) -> None:
    env = {
        "PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
        "HOME": str(HOME),
        "CARGO_HOME": str(CARGO),
        "RUSTUP_HOME": str(RUSTUP),
        "CARGO_TARGET_DIR": str(TARGET),
    } | dict.fromkeys(["SSL_CERT_FILE", "PIP_CERT", "CURL_CA_BUNDLE"], CERTIFICATES)
    enter: list[str | Path] = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        ENTER,
        "sh",
        root,
        str(user),
        RUSTUP,
    ]
    home, shipped = root / HOME.relative_to("/"), ROOT / "notebooks" / LESSON
    with serve([*enter, ROOT / "install.sh", "--lab", "--"], cwd=root, env=env) as server:
        log = home / ".local/lib/clbook/bin/build.log"
        wait_until(lambda: not log.exists(), "the build of the Rust host")
        copy_without_outputs(shipped, home / "clbook-lessons")
        with open_browser() as page:
            notebook = Notebook(page, server, LESSON)
            notebook.run_all()
            notebook.command("docmanager:save")
            shown = "\n".join(notebook.outputs())
            notebook.screenshot(f"fresh-{root.name}")
    ran = endings(nbformat.read(home / "clbook-lessons" / LESSON, as_version=4))
    assert all(ran), ran
    assert ran == endings(nbformat.read(shipped, as_version=4)), ran
    assert "[not-checked]" not in shown, shown
    assert "[no-device]" not in shown, shown
    print(f"{root.name}: the lesson ran, checked, with the values {ran[0]} and the errors {ran[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=USERS)
    only = parser.parse_args().only
    client.TIMEOUT = 1800
    for name in [only] if only else USERS:
        make_root(TARGET / "roots" / name, USERS[name])
        take_lesson(TARGET / "roots" / name, USERS[name])


if __name__ == "__main__":
    main()
