"""Measures the Python package beside PyTorch, on the cases of python_cases.py."""

import contextlib
import os
import subprocess
from pathlib import Path

import speed
import table
from compiled import python_runner
from libraries import ROOT

TINY = ("add", "add_in_place", "mul_scalar", "view", "mm", "index_item", "keywords", "linear", "backward")
MODELS = ("resnet18", "cnn", "gpt")
# Wick loads its parts when they are first used, so the second of these counts them too.
STARTS = {
    "import": "",
    "import and a first step": "layer = torch.nn.Linear(2, 2); layer(torch.ones(2)).sum().backward(); "
    "torch.optim.SGD(layer.parameters()).step(); ",
}


def start_time(python: Path, package: str, work: str, threads: int) -> float:
    code = f"from time import perf_counter as now; start = now(); import {package} as torch; {work}print(now() - start)"
    environment = os.environ | speed.thread_environment(threads) | {"PYTHONDONTWRITEBYTECODE": ""}
    return float(subprocess.check_output([python, "-c", code], env=environment))


def compare(python: Path, peer: Path | None, threads: int, rounds: int, min_time: float) -> None:
    """`python` has Wick and `peer` has PyTorch, which is eager in every row."""
    packages = {"wick": python} | ({"torch": peer} if peer else {})
    table.print_header(["Wick", "PyTorch"][: len(packages)])
    for name, work in STARTS.items():
        # The extra turn fills the caches of files and bytecode.
        turns = [
            [start_time(at, package, work, threads) for package, at in packages.items()] for _ in range(rounds + 1)
        ]
        table.print_row(name, list(zip(*turns[1:], strict=True)), table.duration)

    cases = ROOT / "bench/python_cases.py"
    with contextlib.ExitStack() as stack:
        ours = stack.enter_context(python_runner([python, "-B", "-m", "wick", cases], threads, min_time))
        peers = [stack.enter_context(python_runner([peer, "-B", cases], threads, min_time))] if peer else []
        names = [f"tiny/{name}" for name in TINY]
        names += [f"{mode}/{model}" for model in MODELS for mode in ("training", "compiled")]
        for name in names:
            eager = name.replace("compiled/", "training/")
            turns = [speed.seconds([ours(name), *(run(eager) for run in peers)]) for _ in range(rounds)]
            table.print_row(name, list(zip(*turns, strict=True)), table.duration)
