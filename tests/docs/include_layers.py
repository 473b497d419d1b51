"""Checks that includes point one way between folders, in the order of the table of layers in docs/architecture.md."""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PAGE = "docs/architecture.md"
# A file may include files of its own tree and of the trees before it.
TREES = ("include/wick", "src", "kernels", "python")
SUFFIXES = (".h", ".cpp", ".cuh", ".cu")
INCLUDE_PATH = (".", "include", "include/wick/compat")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"]+)', re.MULTILINE)

Graph = dict[str, set[str]]


def read_layers(root: Path) -> dict[str, int]:
    """Maps each folder and top-level header in the table to the number of its row."""
    section = (root / PAGE).read_text().split("\n## Layers\n")[1].split("\n#")[0]
    rows = [line.split("|")[1:3] for line in section.splitlines() if line.startswith("|")]
    layers: dict[str, int] = {}
    for number, (folders, headers) in enumerate(rows):
        layers |= dict.fromkeys(re.findall("`(.+?)`", folders), number)
        layers |= {f"include/wick/{name.rstrip('/')}": number for name in re.findall("`(.+?)`", headers)}
    return layers


def tree_of(file: str) -> str:
    return next(tree for tree in TREES if file.startswith(tree + "/"))


def folder_of(file: str) -> str:
    """What the table lists a file under: its outermost folder within its tree, or else the file itself."""
    tree = tree_of(file)
    return f"{tree}/{Path(file).relative_to(tree).parts[0]}"


def read_includes(root: Path) -> Graph:
    """Maps each file to the files of this repository that it includes."""
    includes: Graph = {}
    for path in sorted(path for tree in TREES for path in (root / tree).rglob("*") if path.suffix in SUFFIXES):
        file = path.relative_to(root)
        includes[str(file)] = set()
        for bracket, name in INCLUDE.findall(path.read_text()):
            bases = (file.parent, *INCLUDE_PATH) if bracket == '"' else INCLUDE_PATH
            candidates = (os.path.normpath(Path(base, name)) for base in bases)
            if found := next((each for each in candidates if (root / each).is_file()), None):
                includes[str(file)].add(found)
    return includes


def cycle_in(graph: Graph) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "the includes form a cycle: " + " -> ".join(reversed(error.args[1]))


def find_problems(root: Path) -> Iterator[str]:
    layers = read_layers(root)
    includes = read_includes(root)
    folders = {folder_of(file) for file in includes}
    for folder in sorted(folders - layers.keys()):
        yield f"{folder} is in no layer; add it to the table in {PAGE}"
    for folder in sorted(layers.keys() - folders):
        yield f"{folder} does not exist; remove it from the table in {PAGE}"

    within_layers: Graph = defaultdict(set)
    for file, targets in includes.items():
        allowed_trees = TREES[: TREES.index(tree_of(file)) + 1]
        for target in sorted(targets):
            if not target.startswith(tuple(tree + "/" for tree in allowed_trees)):
                yield f"{file} includes {target}, but may include only files under {', '.join(allowed_trees)}"
                continue
            own, other = folder_of(file), folder_of(target)
            if own == other or own not in layers or other not in layers:
                continue
            if layers[other] > layers[own]:
                yield f"{file} includes {target}, which is in a higher layer"
            elif layers[other] == layers[own] and (root / other).is_dir():
                within_layers[own].add(other)
    yield from cycle_in(within_layers)
    yield from cycle_in(includes)


if __name__ == "__main__":
    sys.exit("\n".join(find_problems(Path(__file__).resolve().parents[2])) or None)
