"""Draws the ratios of the models, and of each family of operators, as bars in SVG."""

import itertools
from collections.abc import Sequence
from statistics import median

import report
import table
from speed import Row, family_of

WIDTH = 720
LABELS_WIDTH = 230
BARS_WIDTH = 440
ROW_HEIGHT = 24
TOP = 44


def bars_of(rows: Sequence[Row], threads: int) -> dict[str, float]:
    bars: dict[str, float] = {}
    for family, group in itertools.groupby(rows, key=lambda row: family_of(row.name)):
        members = list(group)
        if family == "model":
            bars |= {row.name: median(row.by_threads[threads].ratios) for row in members if row.is_case}
        elif len(members) > 1:  # As in the table, a single case has no mean.
            bars[f"{family}, geometric mean"] = report.family_mean(members, threads)
    return bars


def draw(rows: Sequence[Row], threads: int) -> str:
    bars = bars_of(rows, threads)
    scale = BARS_WIDTH / max(1, *bars.values())
    bottom = TOP + ROW_HEIGHT * len(bars)
    level = LABELS_WIDTH + round(scale)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" font-family="sans-serif" '
        'font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="24" font-weight="bold">LibTorch\'s time over Wick\'s (threads: {threads})</text>',
    ]
    for position, (name, ratio) in enumerate(bars.items()):
        y, length = TOP + ROW_HEIGHT * position, round(ratio * scale)
        lines += [
            f'<text x="{LABELS_WIDTH - 8}" y="{y + 13}" text-anchor="end">{name.removeprefix("model/")}</text>',
            f'<rect x="{LABELS_WIDTH}" y="{y}" width="{length}" height="17" fill="#e08a1e"/>',
            f'<text x="{max(LABELS_WIDTH + length, level) + 6}" y="{y + 13}">{table.three_digits(ratio)}</text>',
        ]
    lines += [
        f'<line x1="{level}" x2="{level}" y1="{TOP - 6}" y2="{bottom}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{level}" y="{bottom + 16}" text-anchor="middle">LibTorch</text>',
    ]
    return "\n".join([*lines, "</svg>", ""])
