"""Measures compiled inference beside ONNX Runtime and OpenVINO, on models that PyTorch exports for all three."""

import subprocess
import sys
from pathlib import Path
from statistics import median

import exported
import table
from libraries import CACHE, ROOT, Wick

MODELS = ("resnet18", "resnet50", "mobilenetv2_100", "minilm")
BATCHES = (1, 8)
RUNTIMES = {"onnxruntime": "ONNX Runtime", "openvino": "OpenVINO"}


def compare(wick: Wick, python: Path, threads: int, rounds: int, min_time: float) -> None:
    """`python` has PyTorch, timm, transformers and onnxscript. It measures the runtimes that it has too."""
    peer = [str(python), str(ROOT / "bench/runtime_peer.py")]
    found = [name for name in RUNTIMES if subprocess.call([python, "-c", f"import {name}"]) == 0]
    if not found:
        sys.exit(f"{python} has neither onnxruntime nor openvino. docs/building.md says how to install them.")
    program = wick.build("wick_exported_bench")

    def turn(stem: Path) -> list[float]:
        ours = exported.run(program, stem.with_suffix(".pt2"), min_time, "optimize")[1]
        commands = ([*peer, name, f"{stem}.onnx", str(threads), str(min_time)] for name in found)
        return [ours, *(float(subprocess.check_output(command)) for command in commands)]

    table.print_columns(["Wick", *(f"{RUNTIMES[name]} / Wick" for name in found)])
    for batch in BATCHES:
        for model in MODELS:
            stem = CACHE / f"{model}_batch{batch}"
            if not stem.with_suffix(".npz").exists():
                CACHE.mkdir(parents=True, exist_ok=True)
                subprocess.run([*peer, "export", str(stem), model, str(batch)], stdout=sys.stderr, check=True)
            ours, *others = zip(*(turn(stem) for _ in range(rounds)), strict=True)
            cells = [table.duration(median(ours)), *(table.ratio([ours, theirs]) for theirs in others)]
            table.print_cells(f"{model}, batch {batch}", cells)
