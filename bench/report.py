"""Prints the rows of speed.py as a Markdown table, with a geometric mean for each family of operators."""

import itertools
from collections.abc import Iterable, Sequence
from statistics import geometric_mean, median

import table
from speed import Result, Row, family_of


def family_mean(rows: Iterable[Row], threads: int) -> float:
    return geometric_mean(median(row.by_threads[threads].ratios) for row in rows if row.is_case)


def cells_of(result: Result, is_memory: bool) -> list[str]:
    describe = table.megabytes if is_memory else table.duration
    ratio = table.ratio([result.ours, result.theirs]) if result.theirs else ""
    return [describe(median(result.ours)), ratio, f"{result.share_of_limit:.0%}" if result.share_of_limit else ""]


def print_table(rows: Iterable[Row], threads: Sequence[int]) -> list[Row]:
    """Prints each row as it is measured, and returns them all."""
    labels = [f"Wick, {count} thread{'s' if count > 1 else ''}" for count in threads]
    table.print_columns([column for label in labels for column in (label, "peer / Wick", "of the limit")])
    printed: list[Row] = []
    for family, members in itertools.groupby(rows, key=lambda row: family_of(row.name)):
        first = len(printed)
        for row in members:
            table.print_cells(row.name, [cell for n in threads for cell in cells_of(row.by_threads[n], row.is_memory)])
            printed.append(row)
        if family != "model" and len(printed) > first + 1 and printed[first].by_threads[threads[0]].theirs:
            means = [f"**{table.three_digits(family_mean(printed[first:], count))}**" for count in threads]
            table.print_cells(f"**{family}, geometric mean**", [cell for mean in means for cell in ("", mean, "")])
    return printed
