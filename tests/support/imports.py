"""Finds modules of a crate that import each other in a circle.

    python tests/support/imports.py

A module counts with all that lies under it, so a circle is among siblings. Parents and children may
name each other. A name that a parent passes on with `use` counts for the module that defines it.
Test modules are left out.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

Name = tuple[str, ...]

KERNEL = Path(__file__).resolve().parents[2] / "kernel"
TOKEN = re.compile(
    r"""//[^\n]* | /\*.*?\*/
    | [bc]?r(?P<hashes>\#*)".*?"(?P=hashes) | "(?:\\.|[^"\\])*" | '(?:\\.[^']*|[^'\\])'
    | (?P<word>\w+ | :: | \S)""",
    re.VERBOSE | re.DOTALL,
)
DEFINERS = {"const", "enum", "fn", "static", "struct", "trait", "type", "union"}
FOR_TESTS = ["#", "[", "cfg", "(", "test", ")", "]"]


@dataclass
class Module:
    paths: list[Name] = field(default_factory=list)
    """Every path that the module writes."""
    aliases: dict[str, Name] = field(default_factory=dict)
    """The names that its `use` lines bring in."""
    globs: list[Name] = field(default_factory=list)
    items: set[str] = field(default_factory=set)
    """The names that it defines."""


def item_end(words: list[str], at: int) -> int:
    """Just after the `;` or `}` that ends the item."""
    depth = 0
    for end in range(at, len(words)):
        depth += (words[end] in "{[(") - (words[end] in "}])")
        if depth == 0 and words[end] in ";}":
            return end + 1
    return len(words)


def use_tree(words: Iterator[str], prefix: Name = ()) -> Iterator[tuple[str, Name]]:
    """Each name that the words after `use` bring in, with its path."""
    path, alias = prefix, ""
    for word in words:
        if word == "{":
            yield from use_tree(words, path)
            path = prefix
        elif word == "as":
            alias = next(words)
        elif word in ",};":
            if path != prefix:
                path = prefix if path == (*prefix, "self") else path
                yield alias or path[-1], path
            if word != ",":
                return
            path, alias = prefix, ""
        elif word != "::":
            path = (*path, word)


def tokens(file: Path) -> list[str]:
    return [token["word"] for token in TOKEN.finditer(file.read_text()) if token["word"]]


def read(words: list[str], name: Name, folder: Path) -> dict[Name, Module]:
    """The module of these words and those under it, whose files are in `folder`."""
    module, at, depth = Module(), 0, 0
    modules = {name: module}
    while at < len(words):
        start, at = at, at + 1
        if words[start : start + len(FOR_TESTS)] == FOR_TESTS:
            at = item_end(words, start)
        elif words[start] == "mod":
            child, at = words[at], item_end(words, at)
            files = [folder / f"{child}.rs", folder / child / "mod.rs"]
            is_inline = words[start + 2] == "{"
            body = (
                words[start + 3 : at - 1] if is_inline else tokens(next(filter(Path.exists, files)))
            )
            modules |= read(body, (*name, child), folder / child)
        elif words[start] == "use" and words[at] != "<":
            at = words.index(";", at) + 1
            brought = list(use_tree(iter(words[start + 1 : at])))
            module.aliases |= brought
            module.globs += [path[:-1] for alias, path in brought if alias == "*"]
            module.paths += [path for _, path in brought]
        elif words[start] in DEFINERS and words[start - 1] != "'" and depth == 0:
            module.items.add(words[at])
        elif words[start] in "{}":
            depth += 1 if words[start] == "{" else -1
        elif words[at : at + 1] == ["::"]:
            while words[at] == "::" and words[at + 1].isidentifier():
                at += 2
            module.paths.append(tuple(words[start:at:2]))
    return modules


def resolve(modules: dict[Name, Module], here: Name, path: Name) -> Name:
    """The path from the crate's root, as far as the item that a module defines."""
    for at, word in enumerate(path):
        if here not in modules:
            break
        module = modules[here]
        if word in ("crate", "super", "self"):
            here = {"crate": (), "super": here[:-1], "self": here}[word]
        elif (*here, word) in modules or word in module.items:
            here = (*here, word)
        elif word in module.aliases and module.aliases[word][0] != word:
            here = resolve(modules, here, module.aliases[word])
        else:
            # For a path's first word, the module's own `use …::*` line is the import.
            globbed = (resolve(modules, here, glob) for glob in module.globs if at > 0)
            homes = [it for it in globbed if it in modules and word in modules[it].items]
            here = (*(homes[0] if homes else here), word)
    return here


def circles(root: Path) -> list[str]:
    """One circle for each set of siblings that has any. `root` is a lib.rs or main.rs."""
    modules = read(tokens(root), (), root.parent)
    siblings: dict[Name, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for name, module in modules.items():
        for other in {resolve(modules, name, path) for path in module.paths}:
            pairs = enumerate(zip(name, other, strict=False))
            fork = next((at for at, (ours, theirs) in pairs if ours != theirs), None)
            if fork is None or other[: fork + 1] not in modules:
                continue
            siblings[name[:fork]][other[fork]].add(name[fork])
    found = []
    for parent, graph in sorted(siblings.items()):
        try:
            graphlib.TopologicalSorter({it: sorted(graph[it]) for it in sorted(graph)}).prepare()
        except graphlib.CycleError as error:
            found.append(" -> ".join("::".join((*parent, it)) for it in error.args[1]))
    return found


def roots() -> list[Path]:
    return sorted([*KERNEL.glob("*/src/lib.rs"), *KERNEL.glob("*/src/main.rs")])


if __name__ == "__main__":
    lines = [f"{root.parts[-3]}: {circle}" for root in roots() for circle in circles(root)]
    sys.exit("\n".join(lines) or None)
