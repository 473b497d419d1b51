"""Measures wick::compile beside Wick's eager mode and, given a prefix, beside LibTorch and Python's torch.compile."""

import contextlib
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

import speed
import table
from libraries import ROOT, LibTorch, Wick
from speed import Report

# Gives one round of a case.
Runner = Callable[[str], Report]


def program_runner(program: Path, mode: str, threads: int, min_time: float) -> Runner:
    def run(name: str) -> Report:
        os.environ["WICK_BENCH_MODE"] = mode
        return speed.run_cases(program, [name], threads, min_time)[name]

    return run


@contextlib.contextmanager
def python_runner(command: list[str | Path], threads: int, min_time: float) -> Iterator[Runner]:
    """One process serves all rounds, since it takes a minute to compile a model."""
    environment = os.environ | speed.thread_environment(threads)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as peer:

        def run(name: str) -> Report:
            assert peer.stdin and peer.stdout
            print(name, min_time, file=peer.stdin, flush=True)
            if not (answer := peer.stdout.readline()):
                raise subprocess.CalledProcessError(peer.wait(), command)
            seconds, first_calls = map(float, answer.split())
            return {"real_time": seconds * 1e9, "first_calls": first_calls}

        yield run


def print_case(name: str, reports: list[list[Report]]) -> None:
    """`reports` has the rounds of each runner, the compiled one first."""
    times = [speed.seconds(rounds) for rounds in reports]
    cells = [table.duration(median(times[0])), *(table.ratio([times[0], other]) for other in times[1:])]
    table.print_cells(name, cells)
    if "resnet18" not in name:
        return
    for counter, title, describe in (
        ("first_calls", "first two calls", table.duration),
        ("peak_memory", "peak memory", table.megabytes),
    ):
        values = [[report[counter] for report in rounds if counter in report] for rounds in reports]
        table.print_cells(f"  {title}", [describe(median(each)) if each else "" for each in values])


def compare(wick: Wick, prefix: Path | None, mode: str, threads: int, rounds: int, min_time: float) -> None:
    program = wick.build_cases()
    runners = {"compiled": program_runner(program, mode, threads, min_time)}
    runners["eager"] = program_runner(program, "eager", threads, min_time)
    with contextlib.ExitStack() as stack:
        if prefix:
            runners["LibTorch"] = program_runner(LibTorch(prefix).build_cases(), "eager", threads, min_time)
        if prefix and (prefix / "bin/python").exists():
            peer = python_runner([prefix / "bin/python", ROOT / "bench/compiled_peer.py"], threads, min_time)
            runners["torch.compile"] = stack.enter_context(peer)
        table.print_columns(list(runners))
        os.environ["WICK_BENCH_MODE"] = mode
        for name in speed.list_cases(program):
            if speed.family_of(name) != "compile":
                continue
            turns = [[run(name) for run in runners.values()] for _ in range(rounds)]
            print_case(name, [list(reports) for reports in zip(*turns, strict=True)])
