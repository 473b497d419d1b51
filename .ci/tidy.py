"""Runs clang-tidy on the sources that changed since they last passed.

A source that passes leaves a stamp, named by a hash of what decides the result: the tool, its configuration, the flags,
the source and the project headers that it reaches. Paths are relative to the project, so clones share their stamps.

Most of a source's time goes on the standard headers, so those of a folder are joined and checked at once. Any that
draws a complaint there, perhaps only for a name that another has too, is checked again without the others.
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
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CLANG_TIDY = "clang-tidy-19"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

BATCH_SIZE = 12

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
    """`source`, the project headers that it reaches, and the configuration."""
    flags = shlex.split(command)
    directories = tuple(Path(flag.removeprefix("-I")) for flag in flags if flag.startswith("-I"))
    pending = [source, *(ROOT / name for flag, name in itertools.pairwise(flags) if flag == "-include")]
    reached = set(pending)
    while pending:
        fresh = direct_includes(pending.pop(), directories) - reached
        reached |= fresh
        pending += fresh
    return reached | {ROOT / ".clang-tidy"}


@functools.cache
def tool_version() -> str:
    """The first line alone, as a later one names the host's processor."""
    return subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]


def stamp_name(source: Path, entry: Entry) -> str:
    flags = [flag.replace(str(ROOT), "") for flag in shlex.split(entry["command"])]
    inputs = [(str(path.relative_to(ROOT)), path.read_text()) for path in sorted(inputs_of(source, entry["command"]))]
    return hashlib.sha256(json.dumps([tool_version(), flags, inputs]).encode()).hexdigest()


def run_tidy(entry: Entry) -> subprocess.CompletedProcess[str]:
    # clang-tidy runs once for each of a file's entries, so it gets a database with only one.
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", database, entry["file"]]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def joined(sources: list[Path]) -> list[tuple[Path, str]]:
    """Each line with its source, less the includes that an earlier source has."""
    lines: list[tuple[Path, str]] = []
    for source in sources:
        earlier = {match[1] for _, line in lines if (match := INCLUDE.match(line))}
        for line in source.read_text().splitlines():
            match = INCLUDE.match(line)
            if not match or match[1] not in earlier:
                lines.append((source, line))
    return lines


def suspects_among(sources: list[Path], entry: Entry) -> list[Path]:
    """Checks them as one. `entry` is that of the first."""
    lines = joined(sources)
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix) as file:
        print(*(line for _, line in lines), sep="\n", file=file, flush=True)
        command = f"{entry['command'].replace(entry['file'], file.name)} -iquote {shlex.quote(str(sources[0].parent))}"
        result = run_tidy(entry | {"file": file.name, "command": command})
    numbers = re.findall(rf"^{re.escape(file.name)}:(\d+):\d+: error", result.stdout, re.MULTILINE)
    named = {lines[int(number) - 1][0] for number in numbers}
    return [] if result.returncode == 0 else [source for source in sources if source in named] or sources


def check(sources: list[Path], entries: dict[Path, Entry], stamps: dict[Path, Path]) -> int:
    """Returns the number that fail."""
    start = time.monotonic()
    complaints = ""
    if len(sources) == 1:
        result = run_tidy(entries[sources[0]])
        complaints = f"FAILED\n{result.stdout}" if result.returncode != 0 else ""
    elif suspects := suspects_among(sources, entries[sources[0]]):
        others = [source for source in sources if source not in suspects]
        parts = [others, suspects] if others else [[source] for source in sources]
        return sum(check(part, entries, stamps) for part in parts)
    for source in [] if complaints else sources:
        stamps[source].touch()
    names = f"{os.path.relpath(sources[0].parent, ROOT)}/ {' '.join(source.name for source in sources)}"
    print(f"{names} ({time.monotonic() - start:.0f} s): {complaints or 'passed'}", flush=True)
    return 1 if complaints else 0


def batches_of(sources: list[Path], entries: dict[Path, Entry]) -> list[list[Path]]:
    """Sources of one folder and with the same flags. A program stays alone."""
    groups = defaultdict(list)
    for source in sources:
        flags = entries[source]["command"].partition(" -o ")[0]
        groups[source if "int main(" in source.read_text() else source.parent, source.suffix, flags].append(source)
    batches = [group[i : i + BATCH_SIZE] for group in groups.values() for i in range(0, len(group), BATCH_SIZE)]
    return sorted(batches, key=len, reverse=True)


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
        failures = sum(pool.map(lambda batch: check(batch, entries, stamps), batches_of(stale, entries)))
    if failures > 0:
        sys.exit(f"clang-tidy rejected {failures} of {len(sources)} sources.")


if __name__ == "__main__":
    main()
