"""Measures the models that scripts/export-models has written, beside LibTorch's jit::load."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean, median

import table
from libraries import ROOT, Library, Wick

# The models that the project also has in C++.
TWINS = ("resnet18", "encoder")
FIGURES: list[tuple[str, Callable[[float], str]]] = [
    ("load and first call", table.duration),
    ("steady call", table.duration),
    ("peak memory", table.megabytes),
]


def run(program: Path, model: Path, min_time: float, *options: str) -> list[float]:
    inputs = model.with_name(f"{model.name.split('.')[0]}.inputs")
    output = subprocess.check_output([program, model, inputs, str(min_time), *options], text=True)
    return [float(figure) for figure in output.split()]


def compare_runtimes(programs: list[Path], models: list[Path], rounds: int, min_time: float, *options: str) -> None:
    """Wick's program comes first. LibTorch cannot load a .pt2 file, so it gets the model's trace instead."""
    table.print_columns([column for name, _ in FIGURES for column in [name, "ratio"][: len(programs)]])
    ratios = []
    for model in models:
        traced = model.with_name(f"{model.name.split('.')[0]}.traced.pt")
        files = [model, traced if model.suffix == ".pt2" else model]
        turns = [[run(*each, min_time, *options) for each in zip(programs, files, strict=False)] for _ in range(rounds)]
        cells = []
        for position, (_, describe) in enumerate(FIGURES):
            samples = [[turn[library][position] for turn in turns] for library in range(len(programs))]
            cells += [describe(median(samples[0])), *([table.ratio(samples)] if len(programs) > 1 else [])]
        table.print_cells(model.name, cells)
        ratios.append([median(turn[-1][i] / turn[0][i] for turn in turns) for i in range(len(FIGURES))])
    if len(programs) > 1:
        means = [table.three_digits(geometric_mean(column)) for column in zip(*ratios, strict=True)]
        table.print_cells("geometric mean", [cell for mean in means for cell in ("", mean)])


def compare(wick: Wick, peers: list[Library], paths: list[Path], optimize: bool, rounds: int, min_time: float) -> None:
    twins = [path for path in paths if path.name.startswith(TWINS)]
    if others := [path for path in paths if path not in twins]:
        with tempfile.TemporaryDirectory() as scratch:
            programs = [wick.build("wick_exported_bench"), *(Path(scratch) / peer.name for peer in peers)]
            for peer, program in zip(peers, programs[1:], strict=True):
                peer.compile(ROOT / "bench/exported.cpp", program)
            compare_runtimes(programs, others, rounds, min_time, *(["optimize"] if optimize else []))
    if twins:
        program = wick.build("wick_twins_bench")
        table.print_columns(["compiled / C++"])
        for model in twins:
            table.print_cells(model.name, [f"{median(run(program, model, min_time)[0] for _ in range(rounds)):.3f}"])
