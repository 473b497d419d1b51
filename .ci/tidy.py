"""Runs clang-tidy on the sources that changed since they last passed.

Most of a source's time goes on the standard headers, so the sources that the build compiles as one unit are joined and
checked at once, and so are small programs. Their text is joined, since some checks pass over an included file. A source
that draws a complaint there, perhaps only for a name that another has too, is checked again without the others.
"""

import argparse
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

from sources import INCLUDE, ROOT, Entry, flags_of, flags_without_level, missing_stamps, read_entries

CLANG_TIDY = "clang-tidy-19"


def for_file(entry: Entry, file: str) -> Entry:
    """The entry that compiles `file` with the same flags."""
    return entry | {"file": file, "command": f"{flags_of(entry)} -c {shlex.quote(file)}"}


def tool_and_configuration() -> str:
    """Only the version's first line counts, as a later one names the host's processor."""
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]
    return version + (ROOT / ".clang-tidy").read_text()


def run_tidy(entry: Entry) -> subprocess.CompletedProcess[str]:
    # clang-tidy runs once for each of a file's entries, so it gets a database with only one.
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps([entry]))
        command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", database, entry["file"]]
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


def is_plain_program(source: Path) -> bool:
    """Whether it has `main`, and would mean the same inside a namespace."""
    text = source.read_text()
    return "int main(" in text and not re.search(r'^(namespace \w|#(?!include <|include "[\w/]+/))', text, re.MULTILINE)


def joined(sources: list[Path]) -> list[tuple[Path, str]]:
    """Each line with its source, less the includes that an earlier source has. Each program gets a namespace."""
    lines: list[tuple[Path, str]] = []
    for number, source in enumerate(sources):
        earlier = {match[1] for _, line in lines if (match := INCLUDE.match(line))}
        own = [
            line
            for line in source.read_text().splitlines()
            if not (match := INCLUDE.match(line)) or match[1] not in earlier
        ]
        if is_plain_program(source):
            body = [line for line in own if not INCLUDE.match(line)]
            own = [*filter(INCLUDE.match, own), f"namespace program{number} {{", *body, "}"]
        lines += [(source, line) for line in own]
    return lines


def suspects_among(sources: list[Path], entry: Entry) -> list[Path]:
    """Checks them as one. `entry` is that of the first."""
    lines = joined(sources)
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix) as file:
        print(*(line for _, line in lines), sep="\n", file=file, flush=True)
        entry = for_file(entry, file.name)
        folders = shlex.join(f"-iquote{folder}" for folder in sorted({source.parent for source in sources}))
        result = run_tidy(entry | {"command": f"{entry['command']} {folders}"})
    numbers = re.findall(rf"^{re.escape(file.name)}:(\d+):\d+: error", result.stdout, re.MULTILINE)
    named = {lines[int(number) - 1][0] for number in numbers}
    return [] if result.returncode == 0 else [source for source in sources if source in named] or sources


def check(sources: list[Path], entries: dict[Path, Entry], stamps: dict[Path, Path]) -> int:
    """Returns the number that fail."""
    start = time.monotonic()
    complaints = ""
    if len(sources) == 1:
        result = run_tidy(for_file(entries[sources[0]], str(sources[0])))
        complaints = f"FAILED\n{result.stdout}" if result.returncode != 0 else ""
    elif suspects := suspects_among(sources, entries[sources[0]]):
        others = [source for source in sources if source not in suspects]
        parts = [others, suspects] if others else [[source] for source in sources]
        return sum(check(part, entries, stamps) for part in parts)
    for source in [] if complaints else sources:
        stamps[source].touch()
    names = os.path.relpath(sources[0], ROOT) + (f" and {len(sources) - 1} more" if len(sources) > 1 else "")
    print(f"{names} ({time.monotonic() - start:.0f} s): {complaints or 'passed'}", flush=True)
    return 1 if complaints else 0


def batches_of(sources: list[Path], entries: dict[Path, Entry]) -> list[list[Path]]:
    """Sources with the same flags that are one unit, plain programs, or in one folder. The largest come first."""
    groups = defaultdict(list)
    for source in sources:
        entry = entries[source]
        compiled = Path(entry["file"]).resolve()
        group = compiled if compiled != source else "programs" if is_plain_program(source) else source.parent
        groups[group, source.suffix, flags_without_level(entry)].append(source)
    return sorted(groups.values(), key=lambda batch: sum(source.stat().st_size for source in batch), reverse=True)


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

    stamps = missing_stamps({source: entries[source] for source in sources}, tool_and_configuration(), arguments.stamps)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = sum(pool.map(lambda batch: check(batch, entries, stamps), batches_of(list(stamps), entries)))
    if failures > 0:
        sys.exit(f"clang-tidy rejected {failures} of {len(sources)} sources.")


if __name__ == "__main__":
    main()
