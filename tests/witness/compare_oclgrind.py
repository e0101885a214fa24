"""Compares clbook's checker with Oclgrind on every case in tests/cases that launches a kernel.

Oclgrind runs each case as the OpenCL driver, with clbook's checker off. What counts is the kinds of
mistake that each reports. A difference must be explained in oclgrind.toml, and each case that
is named there must still differ.
"""

import argparse
import re
import sys
import tempfile
import threading
import tomllib
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))

import cases
from client import Kernel, register, start_kernel

EXPLANATIONS = Path(__file__).with_name("oclgrind.toml")
#: The codes that the checker gives, with the words in which Oclgrind reports the same.
KINDS = {
    "out-of-bounds": r"Invalid (read|write) of size|exceeds static array",
    "misaligned-access": r"Unaligned address|not aligned",
    "data-race": r"data race",
    "uninitialized-read": r"[Uu]ninitialized (value|address|index|mask)|depends on uninitialized",
    "barrier-divergence": r"Work-group divergence",
    "missing-wait": r"without waiting for events|Invalid wait event",
    "arithmetic": None,
    "launch-shape": None,
    "may-hang": None,
}
#: Why Oclgrind may not run a case to its end, by the code that the notebook then gives.
STOPS = {
    "late": "runs out of time",
    "device-crash": "crashes",
    "compile-error": "cannot build it",
    "unsupported": "lacks what it uses",
    "driver-error": "refuses the launch",
}
SETTINGS = {
    "CLBOOK_CHECKER": "off",
    "CLBOOK_DEVICE": "Oclgrind",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_UNINITIALIZED": "1",
    "OCLGRIND_UNIFORM_WRITES": "1",
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
    "OCLGRIND_NUM_THREADS": "1",
}
#: clbook puts guard zones around a buffer, and Oclgrind sees no stray access that lands in them. A
#: device as small as the first of these has no room for them. The second is for larger buffers.
MEMORIES = (128 << 10, 128 << 20)


def all_cases() -> dict[str, list[str]]:
    found = {
        f"{folder.name}/{case.name}": case.cells
        for folder in sorted(cases.FOLDER.iterdir())
        for case in cases.under(folder.name)
    }
    for path in sorted(cases.FOLDER.glob("*/*/*.cell")):
        found[str(path.relative_to(cases.FOLDER).with_suffix(""))] = [path.read_text()]
    return {name: cells for name, cells in found.items() if "%launch" in "".join(cells)}


def ours(kernel: Kernel, name: str, cells: list[str]) -> set[str]:
    kernel.ok("%reset")
    kernel.ok("%device simulator" if name.startswith("simulated/") else "%device 0")
    return set(codes_within(60, kernel, cells))


def codes_within(seconds: float, kernel: Kernel, cells: list[str]) -> list[str]:
    is_late, codes = threading.Event(), []

    def stop() -> None:
        is_late.set()
        kernel.interrupt()

    timer = threading.Timer(seconds, stop)
    timer.start()
    for cell in cells:
        if not is_late.is_set():
            codes += kernel.run(cell).codes
    timer.cancel()
    timer.join()
    return codes + ["late"] * is_late.is_set()


def theirs(folder: Path, path: Path, cells: list[str], seconds: float) -> tuple[set[str], set[str]]:
    """The kinds of mistake in its log, and the codes of the cells' diagnostics."""
    log = folder / "log"
    for memory in MEMORIES:
        log.unlink(missing_ok=True)
        places = {"OCL_ICD_VENDORS": str(folder), "OCLGRIND_LOG": str(log)}
        environment = SETTINGS | places | {"OCLGRIND_GLOBAL_MEM_SIZE": str(memory)}
        with start_kernel(jupyter_path=path, env=environment) as kernel:
            assert "Oclgrind" in kernel.ok("%devices").text
            codes = codes_within(seconds, kernel, cells)
        if "limit-exceeded" not in codes:
            break
    text = log.read_text(errors="replace") if log.exists() else ""
    kinds = {kind for kind, words in KINDS.items() if words and re.search(words, text)}
    return kinds, {*codes, *["device-crash"] * ("FATAL ERROR" in text)}


def explain(
    entries: list[dict[str, Any]], case: str, difference: str, found: set[str]
) -> str | None:
    for it in entries:
        is_meant = it["difference"] == difference and case in it.get("cases", [case])
        if is_meant and ("beside" not in it or it["beside"] in found):
            return str(it["because"])
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of the cases' names")
    parser.add_argument("--driver", type=Path, default="/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    parser.add_argument("--seconds", type=float, default=10, help="for Oclgrind, on each case")
    options = parser.parse_args()
    if not options.driver.exists():
        parser.error(f"{options.driver} is missing: install Oclgrind, or give --driver")
    explanations = tomllib.loads(EXPLANATIONS.read_text())["explanation"]
    chosen = {name: it for name, it in all_cases().items() if re.search(options.pattern, name)}
    agreed, unfinished, failures = 0, 0, 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "oclgrind.icd").write_text(f"{options.driver}\n")
        path = register(folder)
        with start_kernel(jupyter_path=path) as checker:
            for name, cells in chosen.items():
                all_mine = ours(checker, name, cells)
                other, codes = theirs(folder, path, cells, options.seconds)
                # clbook's lints read the source, so they give the same codes on both sides.
                mine, other = all_mine & KINDS.keys(), other | codes & KINDS.keys()
                # A program that is wrong for every driver is refused on both sides.
                codes -= all_mine - {"late", "device-crash"}
                if stops := [why for code, why in STOPS.items() if code in codes]:
                    unfinished += 1
                    print(f"{name}: not compared, since Oclgrind {stops[0]}")
                    continue
                differences = [f"only Oclgrind: {it}" for it in sorted(other - mine)]
                differences += [f"only clbook: {it}" for it in sorted(mine - other)]
                agreed += not differences
                for difference in differences:
                    because = explain(explanations, name, difference, mine)
                    failures += because is None
                    print(f"{name}: {difference}\n    {because or 'UNEXPLAINED'}", flush=True)
                for it in explanations:
                    if name in it.get("cases", []) and it["difference"] not in differences:
                        failures += 1
                        print(f"{name}: STALE explanation of `{it['difference']}`")
    print(f"{len(chosen)} cases: {agreed} agree, and Oclgrind does not finish {unfinished}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
