"""How each source is compiled, what it includes, and whether it has changed since it last passed a check.

A source that passes leaves a stamp, named by a hash of what decides the result: the tool, the flags, the source and the
project headers that it reaches. Paths are relative to the project, so clones share their stamps.
"""

import functools
import hashlib
import itertools
import json
import re
import shlex
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

# An entry of compile_commands.json.
Entry = dict[str, str]


def read_entries(build_dir: Path) -> dict[Path, Entry]:
    """The first C++ entry for each source: a SIMD one is checked for one target, and a CUDA one as it is simulated.

    The sources of a unit share its entry. See cmake/unity.cmake.
    """
    entries: dict[Path, Entry] = {}
    for entry in json.loads((build_dir / "compile_commands.json").read_text()):
        if " -x cu " in entry["command"]:
            continue
        file = Path(entry["file"]).resolve()
        is_unit = file.is_relative_to(build_dir.resolve() / "wick-generated/unity")
        for source in [ROOT / name for name in INCLUDE.findall(file.read_text())] if is_unit else [file]:
            entries.setdefault(source, entry)
    return entries


def flags_of(entry: Entry) -> str:
    return entry["command"].partition(" -o ")[0]


def flags_without_level(entry: Entry) -> str:
    """The level of optimisation does not matter to a checker."""
    return re.sub(r" -O\w", "", flags_of(entry))


@functools.cache
def direct_includes(file: Path, directories: tuple[Path, ...]) -> frozenset[Path]:
    """The project files that `file` may include. Ignoring conditionals and search order errs toward too many."""
    names = INCLUDE.findall(file.read_text())
    candidates = ((directory / name).resolve() for name in names for directory in (file.parent, *directories))
    return frozenset(path for path in candidates if path.is_relative_to(ROOT) and path.is_file())


def inputs_of(source: Path, command: str) -> set[Path]:
    """`source` and the project headers that it reaches."""
    flags = shlex.split(command)
    directories = tuple(Path(flag.removeprefix("-I")) for flag in flags if flag.startswith("-I"))
    pending = [source, *(ROOT / name for flag, name in itertools.pairwise(flags) if flag == "-include")]
    reached = set(pending)
    while pending:
        fresh = direct_includes(pending.pop(), directories) - reached
        reached |= fresh
        pending += fresh
    return reached


def stamp_name(source: Path, entry: Entry, tool: str) -> str:
    """`tool` is any text that changes with the checker's version and configuration."""
    flags = [flag.replace(str(ROOT), "") for flag in shlex.split(flags_of(entry))]
    inputs = [(str(path.relative_to(ROOT)), path.read_text()) for path in sorted(inputs_of(source, entry["command"]))]
    return hashlib.sha256(json.dumps([tool, flags, inputs]).encode()).hexdigest()


def missing_stamps(entries: dict[Path, Entry], tool: str, folder: Path) -> dict[Path, Path]:
    """The sources that must be checked, each with the stamp to touch if it passes."""
    folder.mkdir(parents=True, exist_ok=True)
    stamps = {source: folder / stamp_name(source, entry, tool) for source, entry in entries.items()}
    missing = {source: stamp for source, stamp in stamps.items() if not stamp.exists()}
    print(f"Checking {len(missing)} of {len(entries)} sources; the others passed as they are.", flush=True)
    return missing
