"""Runs the cases of cases.cpp, alternating between the libraries."""

import functools
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import table
from libraries import Library

# Google Benchmark appends this to the name of a case that is timed by the wall clock.
SUFFIX = "/real_time"


@dataclass(frozen=True)
class Timing:
    seconds: float
    flop: float


def output_of(program: Path, *flags: str) -> str:
    return subprocess.check_output([program, *flags], text=True)


def time_cases(program: Path, names: Sequence[str], min_time: float) -> dict[str, Timing]:
    selection = f"--benchmark_filter=^({'|'.join(names)}){SUFFIX}$"
    report = json.loads(output_of(program, selection, f"--benchmark_min_time={min_time}", "--benchmark_format=json"))
    return {
        case["name"].removesuffix(SUFFIX): Timing(case["real_time"] * 1e-9, case.get("flop", 0))
        for case in report["benchmarks"]
    }


def describe(flop: float, seconds: float) -> str:
    return table.duration(seconds) + (f", {flop / seconds / 1e9:3.0f} GFLOP/s" if flop else "")


def compare(libraries: Sequence[Library], pattern: re.Pattern[str], rounds: int, min_time: float) -> None:
    programs = [library.build_cases() for library in libraries]
    known = [line.removesuffix(SUFFIX) for line in output_of(programs[0], "--benchmark_list_tests").split()]
    chosen = [name for name in known if pattern.search(name)]
    if not chosen:
        sys.exit("\n  ".join([f"No case matches '{pattern.pattern}'. The cases are:", *known]))

    table.print_header([library.name for library in libraries])
    # A turn is one family: short enough that both libraries meet the same load, and long enough to be worth a start.
    for _, family in itertools.groupby(chosen, key=lambda name: name.partition("/")[0]):
        names = list(family)
        turns: dict[Path, list[dict[str, Timing]]] = {program: [] for program in programs}
        for program in programs * rounds:
            turns[program].append(time_cases(program, names, min_time))
        for name in names:
            seconds = [[turn[name].seconds for turn in turns[program]] for program in programs]
            table.print_row(name, seconds, functools.partial(describe, turns[programs[0]][0][name].flop))
