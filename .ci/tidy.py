"""Runs clang-tidy on the sources that changed since they last passed.

A source that passes leaves a stamp, named by a hash of what decides the result: the tool, its configuration, the flags,
the source and the project headers that it reaches. Paths are relative to the project, so clones share their stamps.
"""

import argparse
import functools
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-19"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

# An entry of compile_commands.json.
Entry = dict[str, str]


def read_entries(build_dir: Path) -> dict[Path, Entry]:
    """The first C++ entry for each source: a SIMD one is checked for one target, and a CUDA one as it is simulated."""
    entries = json.loads((build_dir / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry for entry in reversed(entries) if " -x cu " not in entry["command"]}


@functools.cache
def direct_includes(file: Path, directories: tuple[Path, ...]) -> frozenset[Path]:
    """The project files that `file` may include. Ignoring conditionals and search order errs toward too many."""
    names = INCLUDE.findall(file.read_text())
    candidates = ((directory / name).resolve() for name in names for directory in (file.parent, *directories))
    return frozenset(path for path in candidates if path.is_relative_to(ROOT) and path.is_file())


def inputs_of(source: Path, command: str) -> set[Path]:
    """`source`, the project headers that it reaches, and the configuration files above them."""
    flags = shlex.split(command)
    directories = tuple(Path(flag.removeprefix("-I")) for flag in flags if flag.startswith("-I"))
    pending = [source, *(ROOT / name for flag, name in itertools.pairwise(flags) if flag == "-include")]
    reached = set(pending)
    while pending:
        fresh = direct_includes(pending.pop(), directories) - reached
        reached |= fresh
        pending += fresh
    configurations = {folder / ".clang-tidy" for file in reached for folder in file.parents}
    return reached | {path for path in configurations if path.is_relative_to(ROOT) and path.is_file()}


@functools.cache
def tool_version() -> str:
    """The first line alone, as a later one names the host's processor."""
    return subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]


def stamp_name(source: Path, entry: Entry) -> str:
    flags = [flag.replace(str(ROOT), "") for flag in shlex.split(entry["command"])]
    inputs = [(str(path.relative_to(ROOT)), path.read_text()) for path in sorted(inputs_of(source, entry["command"]))]
    return hashlib.sha256(json.dumps([tool_version(), flags, inputs]).encode()).hexdigest()


def check(entry: Entry, stamp: Path) -> bool:
    start = time.monotonic()
    # clang-tidy runs once for each of a file's entries, so it gets a database with only one.
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command = [CLANG_TIDY, "--quiet", "-p", database, entry["file"]]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    passed = result.returncode == 0
    if passed:
        stamp.touch()
    verdict = "passed" if passed else f"FAILED\n{result.stdout}"
    print(f"{os.path.relpath(entry['file'], ROOT)} ({time.monotonic() - start:.0f} s): {verdict}", flush=True)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True, help="where compile_commands.json is")
    parser.add_argument("--stamps", type=Path, required=True, help="where the stamps are kept")
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()

    entries = read_entries(arguments.build_dir)
    sources = [source.resolve() for source in arguments.sources]
    if orphans := [str(source) for source in sources if source not in entries]:
        sys.exit(f"No CMake target compiles these, so they cannot be checked: {' '.join(orphans)}")

    arguments.stamps.mkdir(parents=True, exist_ok=True)
    stamps = {source: arguments.stamps / stamp_name(source, entries[source]) for source in sources}
    stale = [source for source in sources if not stamps[source].exists()]
    print(f"Checking {len(stale)} of {len(sources)} sources; the others passed as they are.", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: check(entries[source], stamps[source]), stale))
    if not all(results):
        sys.exit(f"clang-tidy rejected {results.count(False)} of {len(sources)} sources.")


if __name__ == "__main__":
    main()
