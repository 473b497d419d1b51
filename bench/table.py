"""Prints measurements as a Markdown table, a row at a time."""

from collections.abc import Callable, Sequence
from statistics import median

# For each library, Wick first, its measurement in each round.
Samples = Sequence[Sequence[float]]

NAME_WIDTH = 42
CELL_WIDTH = 19


def three_digits(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if seconds >= size:
            return f"{three_digits(seconds / size)} {unit}"
    return f"{three_digits(seconds * 1e9)} ns"


def megabytes(count: float) -> str:
    return f"{three_digits(count / 1e6)} MB"


def ratio(samples: Samples) -> str:
    """The other library's figure divided by Wick's, for each round, since a round's two runs saw the same load."""
    ratios = [theirs / ours for ours, theirs in zip(*samples, strict=True)]
    spread = f" ({three_digits(min(ratios))} to {three_digits(max(ratios))})" if len(ratios) > 1 else ""
    return three_digits(median(ratios)) + spread


def print_cells(name: str, cells: Sequence[str]) -> None:
    print(f"| {name:{NAME_WIDTH}} |" + "".join(f" {cell:>{CELL_WIDTH}} |" for cell in cells), flush=True)


def print_columns(columns: Sequence[str]) -> None:
    print_cells("case", columns)
    print_cells("---", ["---:"] * len(columns))


def print_header(library_names: Sequence[str]) -> None:
    print_columns([*library_names, *(f"{peer} / Wick" for peer in library_names[1:])])


def print_row(name: str, samples: Samples, describe: Callable[[float], str]) -> None:
    cells = [describe(median(rounds)) for rounds in samples]
    print_cells(name, [*cells, ratio(samples)] if len(samples) > 1 else cells)
