"""Runs the family `sweep`, and prints its worst cases first."""

import re
import sys
from collections.abc import Sequence
from statistics import geometric_mean, median

import speed
import table
from libraries import Library, Wick

# A turn is short enough that both libraries see the same load on the machine.
CASES_IN_A_TURN = 8


def compare(
    wick: Wick, peers: Sequence[Library], pattern: re.Pattern[str], threads: int, rounds: int, min_time: float
) -> None:
    programs = {library.name: library.build_cases() for library in (wick, *peers)}
    names = [name for name in speed.list_cases(programs["Wick"]) if name.startswith("sweep/") and pattern.search(name)]
    if not names:
        sys.exit(f"No case of the sweep matches '{pattern.pattern}'.")
    reports: dict[tuple[str, str], list[speed.Report]] = {}
    for first in range(0, len(names), CASES_IN_A_TURN):
        turns = [(library, program, names[first : first + CASES_IN_A_TURN]) for library, program in programs.items()]
        reports |= speed.Turns(turns, threads, rounds, min_time).reports

    times = {name: [speed.seconds(reports[library, name]) for library in programs] for name in names}
    ratios = {name: median(speed.Result(each[0], each[-1]).ratios) for name, each in times.items()}
    table.print_columns(["Wick", *(f"{peer.name} / Wick" for peer in peers), *(f"memory, {name}" for name in programs)])
    for name in sorted(names, key=ratios.__getitem__):
        memory = [median(report["call_memory"] for report in reports[library, name]) for library in programs]
        ratio = [table.ratio(times[name])] if peers else []
        table.print_cells(name, [table.duration(median(times[name][0])), *ratio, *map(table.megabytes, memory)])
    if peers:
        mean = table.three_digits(geometric_mean(ratios.values()))
        table.print_cells(f"**geometric mean of {len(names)}**", ["", f"**{mean}**", "", ""])
