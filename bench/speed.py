"""Runs the cases of bench/cases, alternating between the libraries."""

import itertools
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from libraries import Library, Wick

# Google Benchmark appends this to the name of a case that is timed by the wall clock.
SUFFIX = "/real_time"
# What a case may count its work in. bench/limits.cpp has a case limit/UNIT for each.
UNITS = ("flop", "flop64", "bytes")

# A case's entry in Google Benchmark's report: its counters, and `real_time` in nanoseconds.
Report = dict[str, float]


@dataclass(frozen=True)
class Result:
    """A case on some number of threads. The lists have an entry for each round."""

    ours: list[float]
    # Empty without a peer.
    theirs: list[float]
    share_of_limit: float | None = None

    @property
    def ratios(self) -> list[float]:
        """Each round is divided on its own, as its two runs met the same load on the machine."""
        return [theirs / ours for ours, theirs in zip(self.ours, self.theirs, strict=False)]


@dataclass(frozen=True)
class Row:
    name: str
    by_threads: dict[int, Result]
    is_memory: bool = False
    # Whether it counts toward its family's mean: a time beside LibTorch's.
    is_case: bool = True


def thread_environment(threads: int) -> dict[str, str]:
    variables = ("WICK_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
    return dict.fromkeys(variables, str(threads))


def family_of(name: str) -> str:
    return name.partition("/")[0]


def list_cases(program: Path) -> list[str]:
    names = subprocess.check_output([program, "--benchmark_list_tests"], text=True)
    return [name.removesuffix(SUFFIX) for name in names.split()]


def run_cases(program: Path, names: Sequence[str], threads: int, min_time: float) -> dict[str, Report]:
    command = [str(program), f"--benchmark_filter=^({'|'.join(names)}){SUFFIX}$", f"--benchmark_min_time={min_time}"]
    output = subprocess.check_output(
        [*command, "--benchmark_format=json"], env=os.environ | thread_environment(threads)
    )
    return {case["name"].removesuffix(SUFFIX): case for case in json.loads(output)["benchmarks"]}


def seconds(reports: Sequence[Report]) -> list[float]:
    return [report["real_time"] * 1e-9 for report in reports]


def rate(report: Report, unit: str) -> float:
    return report[unit] / report["real_time"]


class Turns:
    """The rounds of some cases on some number of threads, in each of which every program has a turn."""

    def __init__(
        self, turns: Sequence[tuple[str, Path, Sequence[str]]], threads: int, rounds: int, min_time: float
    ) -> None:
        self.reports: dict[tuple[str, str], list[Report]] = {}
        for runner, program, names in list(turns) * rounds:
            for name, report in run_cases(program, names, threads, min_time).items():
                self.reports.setdefault((runner, name), []).append(report)

    def time(self, name: str, peer: str) -> Result:
        ours = self.reports["Wick", name]
        unit = next((unit for unit in UNITS if unit in ours[0]), "")
        # Use the best round: two virtual processors may share a core for seconds, and then reach half the limit.
        limit = max((rate(report, unit) for report in self.reports.get(("limits", f"limit/{unit}"), [])), default=None)
        share = median(rate(report, unit) for report in ours) / limit if limit else None
        return Result(seconds(ours), seconds(self.reports.get((peer, name), [])), share)

    def peak_memory(self, name: str) -> Result:
        ours, theirs = (
            [report["peak_memory"] for report in self.reports.get((library, name), [])]
            for library in ("Wick", "LibTorch")
        )
        return Result(ours, theirs)


def rows_of(name: str, by_threads: dict[int, Turns]) -> Iterator[Row]:
    reports = next(iter(by_threads.values())).reports
    yield Row(name, {threads: turns.time(name, "LibTorch") for threads, turns in by_threads.items()})
    if "peak_memory" in reports["Wick", name][0]:
        peaks = {threads: turns.peak_memory(name) for threads, turns in by_threads.items()}
        yield Row(f"{name}, peak memory", peaks, is_memory=True, is_case=False)
    if ("limits", name) in reports:
        times = {threads: turns.time(name, "limits") for threads, turns in by_threads.items()}
        yield Row(f"{name}, beside OpenBLAS", times, is_case=False)


def measure(
    wick: Wick, peers: Sequence[Library], pattern: re.Pattern[str], threads: Sequence[int], rounds: int, min_time: float
) -> Iterator[Row]:
    programs = {library.name: library.build_cases() for library in (wick, *peers)}
    limits = wick.build("wick_limits")
    known = [name for name in list_cases(programs["Wick"]) if family_of(name) != "sweep"]
    chosen = [name for name in known if pattern.search(name)]
    if not chosen:
        sys.exit("\n  ".join([f"No case matches '{pattern.pattern}'. The cases are:", *known]))

    # A turn is one run of a program. It is short enough that all programs see the same load on the machine, and long
    # enough to be worth the start-up. It has a few cases of one family, or one model, whose peak memory is its own.
    for family, members in itertools.groupby(chosen, key=family_of):
        cases = list(members)
        size = 1 if family == "model" else 7
        for names in (cases[first : first + size] for first in range(0, len(cases), size)):
            turns = [(library, program, names) for library, program in programs.items()]
            if family not in ("model", "tiny"):
                turns.insert(0, ("limits", limits, [*(f"limit/{unit}" for unit in UNITS), *names]))
            by_threads = {count: Turns(turns, count, rounds, min_time) for count in threads}
            for name in names:
                yield from rows_of(name, by_threads)
