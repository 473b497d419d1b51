"""Measures what a library costs before it does any work: compiling, starting and disk space."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import table
from libraries import ROOT, Library, cmake

# A start takes milliseconds, so one round takes the median of several.
STARTS_PER_ROUND = 9


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compile_time(library: Library, program: Path) -> float:
    return seconds_of(lambda: library.compile(ROOT / "bench/five_lines.cpp", program))


def run_time(_: Library, program: Path) -> float:
    def run() -> None:
        subprocess.run([program], stdout=subprocess.DEVNULL, check=True)

    return median(seconds_of(run) for _ in range(STARTS_PER_ROUND))


def peak_memory(_: Library, program: Path) -> float:
    """From GNU time, because the peak of a direct child would count Python's own memory."""
    result = subprocess.run(["time", "--format=%M", program], capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) * 1024


def stripped_size(library: Library) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for path in library.shared_objects:
            subprocess.run(["strip", "-o", Path(folder, path.name), path], check=True)
        return sum(path.stat().st_size for path in Path(folder).iterdir())


def compare(libraries: Sequence[Library], rounds: int) -> None:
    table.print_header([library.name for library in libraries])
    with tempfile.TemporaryDirectory() as folder:
        for name, measure, describe in (
            ("five lines: compile and link", compile_time, table.duration),
            ("five lines: run", run_time, table.duration),
            ("five lines: peak memory", peak_memory, table.megabytes),
        ):
            by_round = [[measure(library, Path(folder, library.name)) for library in libraries] for _ in range(rounds)]
            table.print_row(name, list(zip(*by_round, strict=True)), describe)
    table.print_row("library, stripped", [[stripped_size(library)] for library in libraries], table.megabytes)


def time_clean_build(jobs: int) -> None:
    """Configures and builds the library alone, for its default instruction sets and with no compiler cache."""
    with tempfile.TemporaryDirectory() as folder:

        def build() -> None:
            cmake("-S", ROOT, "-B", folder, "--log-level=WARNING", "-DCMAKE_CXX_COMPILER_LAUNCHER=")
            cmake("--build", folder, "--target", "wick", "--parallel", str(jobs))

        seconds = seconds_of(build)
    table.print_header(["Wick"])
    table.print_row(f"clean build, {jobs} jobs", [[seconds]], table.duration)
