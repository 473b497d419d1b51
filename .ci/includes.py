"""Compiles each source of a unity build alone, as WICK_UNITY=OFF does, to find a missing #include.

Only the syntax is checked, and only of the sources that changed since they last passed. Headers that several sources
reach anyway are precompiled for them.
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

from sources import ROOT, flags_without_level, inputs_of, missing_stamps, read_entries

# Unlike g++, it can precompile headers on top of others. The standard library's headers are the same.
CLANG = "clang++-19"
# Precompiling takes about as long as it saves on this many sources.
FEWEST_TO_PRECOMPILE = 4

# For each source, the project headers that it reaches and that are not yet precompiled.
Unparsed = dict[Path, set[Path]]


def most_alike(sources: Unparsed) -> tuple[list[Path], set[Path]]:
    """Those that gain most from precompiling the headers that they share, and those headers. Both may be empty."""
    users = defaultdict(list)
    for source, headers in sources.items():
        for header in sorted(headers):
            users[header].append(source)
    choices = [
        (group, set.intersection(*(sources[source] for source in group)))
        for group in users.values()
        if len(group) >= FEWEST_TO_PRECOMPILE
    ]
    return max(choices, key=lambda choice: len(choice[0]) * len(choice[1]), default=([], set()))


def check(sources: Unparsed, command: list[str], precompiled: list[str], stamps: dict[Path, Path]) -> int:
    """Returns the number that fail. `precompiled` are the options that load what the sources share so far."""
    failures = 0
    while (alike := most_alike(sources))[0]:
        group, shared = alike
        with tempfile.TemporaryDirectory() as folder:
            prelude = Path(folder, "prelude.h")
            prelude.write_text("".join(f'#include "{header}"\n' for header in sorted(shared)))
            subprocess.run([*command, *precompiled, "-fpch-instantiate-templates", "-xc++-header", prelude], check=True)
            remainders = {source: sources.pop(source) - shared for source in group}
            failures += check(remainders, command, ["-include-pch", f"{prelude}.pch"], stamps)
    for source in sources:
        syntax = ["-fsyntax-only", "-xc++", str(source)]
        quick = subprocess.run([*command, *precompiled, *syntax], check=False, capture_output=True)
        # clang can lose a macro in a chain of precompiled headers, so a failure counts only without them.
        if quick.returncode == 0 or subprocess.run([*command, *syntax], check=False).returncode == 0:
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
    stamps = missing_stamps(entries, subprocess.check_output([CLANG, "--version"], text=True), arguments.stamps)

    groups: dict[str, Unparsed] = defaultdict(dict)
    for source in stamps:
        entry = entries[source]
        groups[flags_without_level(entry)][source] = inputs_of(source, entry["command"]) - {source}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        checks = [
            pool.submit(check, sources, [CLANG, *shlex.split(flags)[1:], "-w"], [], stamps)
            for flags, sources in sorted(groups.items(), key=lambda group: -len(group[1]))
        ]
    failures = sum(done.result() for done in checks)
    if failures > 0:
        sys.exit(f"{failures} of {len(entries)} sources do not compile alone.")


if __name__ == "__main__":
    main()
