"""Types slips into the lessons' own cells, and judges the first error that each one gets.

A slip deletes one bracket, brace or semicolon, or misspells one keyword or directive. Run by hand,
this tries them all; test_slips.py tries a sample. docs/testing.md has the commands.
"""

import argparse
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from client import ROOT, SYCL_CXX, Diagnostic, Kernel, start_kernel

LESSONS = ROOT / "lessons"
FENCE = re.compile(r"^```(clbook|solution)(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
TOKEN = re.compile(
    r"""(?P<comment>//.*|/\*[\s\S]*?\*/)
      | r\#"[\s\S]*?"\# | "(?:\\[\s\S]|[^"\\])*" | '(?:\\.|[^'\\])'
      | ^[ \t]*(?P<directive>(?:%%?|\#)[a-z]+) | \w+ | \S""",
    re.MULTILINE | re.VERBOSE,
)
CLOSERS = {")": "(", "]": "[", "}": "{"}

C = """break case const continue default do else enum for if inline return sizeof static struct
    switch typedef union unsigned void volatile while bool char short int long float double"""
RUST = """as break const continue else enum fn for if impl in let loop match move mut pub return
    struct unsafe use while"""
KEYWORDS = {
    "opencl": f"""{C} kernel global local constant private __kernel __global __local __constant
        restrict read_only write_only uchar ushort uint ulong half size_t float2 float3 float4 int2
        int4 __attribute__""".split(),
    "sycl": f"{C} auto class constexpr namespace public template this typename using".split(),
    "rust": RUST.split(),
}
#: In C these are ordinary names.
DIRECTIVE_WORDS = ("iota", "fill", "random", "load", "as", "within", "check", "group")
DIRECTIVE_WORD = re.compile(r"^%(?:buffer|expect|show|export) |(?:check|group)=", re.MULTILINE)


@dataclass(frozen=True)
class LessonCell:
    lesson: Path
    #: Of its opening fence, in the lesson.
    line: int
    code: str
    #: The lesson's cells above it.
    earlier: tuple[str, ...]


@dataclass(frozen=True)
class Slip:
    cell: LessonCell
    start: int
    right: str
    typed: str
    #: The lines of the slip, and of the tokens on either side.
    near: frozenset[int]
    #: For a closing bracket, the line of the one that it closed.
    opened: int | None

    @property
    def code(self) -> str:
        code = self.cell.code
        return code[: self.start] + self.typed + code[self.start + len(self.right) :]

    @property
    def line(self) -> int:
        return line_of(self.cell.code, self.start)

    def __str__(self) -> str:
        change = f"`{self.typed}` for `{self.right}`" if self.typed else f"no `{self.right}`"
        text = self.code.split("\n")[self.line - 1].strip()
        place = f"{self.cell.lesson.name}:{self.cell.line + self.line}"
        return f"{place}: {change} in the cell's line {self.line}: {text}"


def line_of(code: str, offset: int) -> int:
    return code.count("\n", 0, offset) + 1


def language_of(code: str) -> str:
    """Directives count as OpenCL."""
    first = next(token[0].strip() for token in TOKEN.finditer(code) if not token["comment"])
    return "sycl" if first == "%%sycl" else "opencl" if first.startswith("%") else "rust"


def cells(language: str) -> Iterator[LessonCell]:
    """The cells and solutions that work as they stand, so that a slip is their only mistake."""
    for lesson in sorted(LESSONS.glob("*.md")):
        text, earlier = lesson.read_text(), list[str]()
        for fence in FENCE.finditer(text):
            code = fence[3].rstrip("\n")
            if language_of(code) == language and "fails=" not in fence[2]:
                yield LessonCell(lesson, line_of(text, fence.start()), code, tuple(earlier))
            # Only Rust cells rest on Rust cells, and no cell rests on a SYCL cell.
            if language != "sycl" and language_of(code) in ("opencl", language):
                earlier.append(code)


def misspell(word: str, taken: Sequence[str], chance: random.Random) -> str:
    """With two letters swapped, or one doubled, or one left out of a longer word."""
    letters = [at for at, letter in enumerate(word) if letter.isalpha()]
    forms = [word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in letters[:-1]]
    forms += [word[:at] + word[at] + word[at:] for at in letters]
    forms += [word[:at] + word[at + 1 :] for at in letters if len(letters) > 4]
    return chance.choice([form for form in forms if form != word and form not in taken])


def is_directive_word(cell: LessonCell, start: int, text: str) -> bool:
    places = (start, cell.code.rfind("\n", 0, start) + 1)
    return text in DIRECTIVE_WORDS and any(DIRECTIVE_WORD.match(cell.code, at) for at in places)


def slips_in(cell: LessonCell, chance: random.Random) -> Iterator[Slip]:
    keywords = KEYWORDS[language_of(cell.code)]
    found = [token for token in TOKEN.finditer(cell.code) if not token["comment"]]
    tokens = [(token.end() - len(token[0].lstrip()), token[0].lstrip()) for token in found]
    taken = [*keywords, *(text for _, text in tokens), "%device", "%devices"]
    lines, open_lines = [line_of(cell.code, start) for start, _ in tokens], list[int]()
    for index, (start, text) in enumerate(tokens):
        near = frozenset(lines[max(index - 1, 0) : index + 2])
        if text in CLOSERS:
            yield Slip(cell, start, text, "", near, open_lines.pop())
        elif text in CLOSERS.values():
            open_lines.append(lines[index])
            yield Slip(cell, start, text, "", near, None)
        elif text == ";":
            yield Slip(cell, start, text, "", near, None)
        elif text in keywords or found[index]["directive"] or is_directive_word(cell, start, text):
            yield Slip(cell, start, text, misspell(text, taken, chance), near, None)


def choose(language: str, sample: int | None, seed: int) -> list[Slip]:
    """In the order of the lessons. The seed chooses the misspellings, and the sample."""
    chance = random.Random(seed)
    every = [slip for cell in cells(language) for slip in slips_in(cell, chance)]
    chosen = range(len(every)) if sample is None else chance.sample(range(len(every)), sample)
    return [every[index] for index in sorted(chosen)]


def judge(slip: Slip, error: Diagnostic | None) -> str:
    """`good`, `accepted` if the cell still works, or what is wrong with the error."""
    if error is None:
        return "accepted"
    names_bracket = (
        error.line == slip.opened
        and f"`{CLOSERS.get(slip.right)}`" in error.message
        and "never closed" in error.message
    )
    if error.line not in slip.near and not names_bracket:
        return "far from the slip"
    for word in re.findall(r"did you mean `(.*?)`", error.help):
        if word == slip.typed or f"`{word}`" in error.message:
            return "suggests what is there"
        if slip.typed and word != slip.right:
            return "suggests another word"
    return "good"


def first_error(kernel: Kernel, code: str) -> Diagnostic | None:
    """A header is compiled only by a cell that includes it."""
    cell = kernel.run(code)
    if cell.status == "ok" and (header := re.match(r"%%opencl --header (\S+)", code)):
        cell = kernel.run(f'%%opencl\n#include "{header[1]}"\nkernel void k() {{}}')
    return next((d for d in cell.diagnostics if d.severity == "error"), None)


def prepare(kernel: Kernel, cell: LessonCell) -> None:
    kernel.ok("%reset")
    for code in cell.earlier:
        kernel.run(code)


def trials(kernel: Kernel, slips: Sequence[Slip]) -> Iterator[tuple[Slip, str, Diagnostic | None]]:
    """Each slip, with the verdict on its first error."""
    for cell, group in groupby(slips, lambda slip: slip.cell):
        is_prepared = False
        for slip in group:
            error = first_error(kernel, slip.code)
            # A slip in a cell's code is found whatever the notebook holds. Other errors may come
            # of what the cells before it, or the slips before this one, have left.
            is_of_text = error and error.code in ("compile-error", "directive-syntax")
            needs_state = '#include "' in cell.code or judge(slip, error) != "good"
            if (needs_state and not is_prepared) or not (is_of_text or is_named(slip, error)):
                prepare(kernel, cell)
                is_prepared, error = True, first_error(kernel, slip.code)
            yield slip, judge(slip, error), error


def is_named(slip: Slip, error: Diagnostic | None) -> bool:
    return bool(error and slip.typed and f"`{slip.typed}`" in error.message)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=KEYWORDS)
    parser.add_argument("--sample", type=int, help="try only so many slips")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--all", action="store_true", help="print the good errors too")
    options = parser.parse_args()
    counts = Counter[str]()
    slips = choose(options.language, options.sample, options.seed)
    with start_kernel(env={"CLBOOK_SYCL_CXX": SYCL_CXX}) as kernel:
        for slip, verdict, error in trials(kernel, slips):
            counts[verdict] += 1
            if verdict != "good" or options.all:
                said = f"line {error.line}: {error.message} | {error.help}" if error else "no error"
                print(f"{verdict}: {slip}\n    {said}", flush=True)
    print(f"{len(slips)} slips:", ", ".join(f"{n} {verdict}" for verdict, n in counts.items()))
    return int(bool(counts.keys() - {"good", "accepted"}))


if __name__ == "__main__":
    sys.exit(main())
