"""Reads the files of cells under cases/.

A `.cells` file holds cases, each headed `==== NAME`. A line `----` starts another cell of the same
case. A comment `//~ SEVERITY CODE` says that its line gets that diagnostic, and a case gets no
error or warning that is not marked.
"""

import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "cases"
MARK = re.compile(r" *//~ (\w+) (\S+)$", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    name: str
    cells: list[str]
    #: Severity, code and line, for the last cell.
    expected: list[tuple[str, str, int]]

    def __str__(self) -> str:
        return self.name


def read(path: Path) -> list[Case]:
    cases = []
    for block in re.split(r"^==== ", path.read_text(), flags=re.MULTILINE)[1:]:
        name, text = block.split("\n", 1)
        cells = text.split("\n----\n")
        marks = MARK.finditer(cells[-1])
        expected = [(m[1], m[2], cells[-1].count("\n", 0, m.start()) + 1) for m in marks]
        cases.append(Case(f"{path.stem}/{name}", [MARK.sub("", c) for c in cells], expected))
    return cases


def under(folder: str) -> list[Case]:
    return [case for path in sorted((FOLDER / folder).glob("*.cells")) for case in read(path)]
