"""Reads the files of cells under cases/, whose README.md gives their format."""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "cases"
MARK = re.compile(r" *//~ (\w+) (\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class Cure:
    #: What the help must hold.
    quotes: list[str]
    #: The cell with the cure applied.
    cell: str


@dataclass(frozen=True)
class Case:
    name: str
    cells: list[str]
    #: Severity, code and line, for the last cell.
    expected: list[tuple[str, str, int]]
    cure: Cure | None

    def __str__(self) -> str:
        return self.name


def apply(cure: str, cell: str) -> Cure:
    quotes = []
    for line in cure.splitlines():
        if line.startswith("says "):
            quotes.append(line.removeprefix("says "))
        elif " ~>" in line:
            old, new = line.split(" ~>")
            assert old in cell, line
            quotes += new.split("`")[1::2]
            cell = cell.replace(old, new.replace("`", "").strip())
        else:
            cell += f"\n{line}"
    return Cure(quotes, cell)


def read(path: Path) -> list[Case]:
    cases = []
    for block in re.split(r"^==== ", path.read_text(), flags=re.MULTILINE)[1:]:
        name, text = block.split("\n", 1)
        text, _, cure = text.partition("\n~~~~\n")
        cells = text.split("\n----\n")
        marks = MARK.finditer(cells[-1])
        expected = [(m[1], m[2], cells[-1].count("\n", 0, m.start()) + 1) for m in marks]
        cells = [MARK.sub("", cell) for cell in cells]
        cured = apply(cure, cells[-1]) if cure else None
        cases.append(Case(f"{path.stem}/{name}", cells, expected, cured))
    return cases


def under(folder: str) -> list[Case]:
    return [case for path in sorted((FOLDER / folder).glob("*.cells")) for case in read(path)]
