"""Compiles each source of a unity build alone, as WICK_UNITY=OFF does, to find a missing #include.

Only the syntax is checked, and only of the sources that changed since they last passed. The slowest of the headers that
a source reaches anyway are precompiled.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import INCLUDE, ROOT, Entry, flags_of, flags_without_level, inputs_of, missing_stamps, read_entries

SLOW_HEADERS = ("gtest/gtest.h", "fmt/core.h", "wick/tensor.h", "hwy/highway.h")
# Precompiling takes about as long as it saves on this many sources.
FEWEST_TO_PRECOMPILE = 4


def slow_headers_of(source: Path, entry: Entry) -> tuple[str, ...]:
    included = {name for file in inputs_of(source, entry["command"]) for name in INCLUDE.findall(file.read_text())}
    return tuple(header for header in SLOW_HEADERS if header in included)


def check(sources: list[Path], flags: str, headers: tuple[str, ...], stamps: dict[Path, Path]) -> int:
    """Returns the number that fail."""
    command = shlex.split(flags)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        if headers and len(sources) >= FEWEST_TO_PRECOMPILE:
            prelude = Path(folder, "prelude.h")
            prelude.write_text("".join(f"#include <{header}>\n" for header in headers))
            subprocess.run([*command, "-c", "-x", "c++-header", prelude], check=True)
            command[1:1] = ["-include", str(prelude)]
        for source in sources:
            if subprocess.run([*command, "-fsyntax-only", "-x", "c++", source], check=False).returncode == 0:
                stamps[source].touch()
            else:
                failures += 1
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True, help="where compile_commands.json is")
    parser.add_argument("--stamps", type=Path, required=True, help="where the stamps are kept")
    arguments = parser.parse_args()

    # The build itself compiles the other sources alone.
    entries = {
        source: entry
        for source, entry in read_entries(arguments.build_dir).items()
        if Path(entry["file"]).resolve() != source and source.is_relative_to(ROOT)
    }
    compiler = shlex.split(flags_of(next(iter(entries.values()))))[0]
    tool = subprocess.check_output([compiler, "--version"], text=True)
    stamps = missing_stamps(entries, tool, arguments.stamps)

    groups: dict[tuple[str, tuple[str, ...]], list[Path]] = defaultdict(list)
    for source in stamps:
        groups[flags_without_level(entries[source]), slow_headers_of(source, entries[source])].append(source)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [
            pool.submit(check, sources, flags, headers, stamps)
            for (flags, headers), sources in sorted(groups.items(), key=lambda group: -len(group[1]))
        ]
    failures = sum(done.result() for done in checks)
    if failures > 0:
        sys.exit(f"{failures} of {len(entries)} sources do not compile alone.")


if __name__ == "__main__":
    main()
