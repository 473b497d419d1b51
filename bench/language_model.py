"""Measures SmolLM2-135M beside llama.cpp, its LoRA step beside PyTorch's, and 8-bit MiniLM beside ONNX Runtime."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import table
from libraries import CACHE, ROOT, Wick, cmake

MODELS = CACHE.parent / "models"
# Each precision as Wick's program spells it, and llama.cpp's nearest.
PRECISIONS = {
    "f32": ("32", "F32"),
    "f16": ("16", "F16"),
    "bf16": ("bf16", "F16"),
    "q8": ("8", "Q8_0"),
    "q4": ("4", "Q4_0"),
}
# For the tasks that read real text, how many tokens each of its rows predicts, and how many rows there are.
TEXT_SHAPES = {"perplexity": (512, 8), "lora": (128, 4)}
# The Python package that each peer needs, and its name.
PEERS = {"llama_cpp": "llama.cpp", "transformers": "PyTorch", "onnxruntime": "ONNX Runtime"}


class Case(NamedTuple):
    peer: str
    task: str
    size: int
    precision: str

    def __str__(self) -> str:
        return f"{self.task}/{self.size}/{self.precision}"


class Figures(NamedTuple):
    """What one run prints. The first is in seconds, unless it is a perplexity."""

    value: float
    peak_bytes: float
    weight_bytes: float


CASES = [
    *(
        Case("llama_cpp", task, size, precision)
        for task, size in (("generate", 128), ("generate", 4000), ("prompt", 512), ("perplexity", 4096))
        for precision in PRECISIONS
    ),
    *(Case("transformers", "lora", 512, precision) for precision in ("f32", "q4")),
    Case("onnxruntime", "embed", 128, "q8"),
]


def run(command: Sequence[str | Path]) -> Figures:
    return Figures(*map(float, subprocess.check_output(command, text=True).split()))


@dataclass
class Benchmark:
    wick: Wick
    python: Path | None
    text: Path
    rounds: int
    min_time: float
    compiles: bool

    def compare(self, pattern: re.Pattern[str]) -> None:
        cases = [case for case in CASES if pattern.search(str(case))]
        if not cases:
            sys.exit(f"No case matches '{pattern.pattern}'. The cases are: {' '.join(map(str, CASES))}")
        if not all((MODELS / name / "model.safetensors").exists() for name in ("smollm2", "minilm")):
            subprocess.run([ROOT / "scripts/get-models", MODELS], check=True)
        program = self.wick.build("wick_language_model_bench")
        for peer, name in PEERS.items():
            if chosen := [case for case in cases if case.peer == peer]:
                self.print_table(program, chosen, name if self.has_package(peer) else None)

    def has_package(self, package: str) -> bool:
        probe = f"import importlib.util, sys; sys.exit(not importlib.util.find_spec('{package}'))"
        if self.python and subprocess.call([self.python, "-c", probe]) == 0:
            return True
        print(f"To compare with {PEERS[package]}, pass a --python that has {package}.", file=sys.stderr)
        return False

    def print_table(self, program: Path, cases: list[Case], peer_name: str | None) -> None:
        table.print_header(["Wick", *([peer_name] if peer_name else [])])
        baseline: list[float] = []
        for case in cases:
            with tempfile.NamedTemporaryFile("w") as tokens:
                if case.task in TEXT_SHAPES:
                    print(self.token_rows(*TEXT_SHAPES[case.task]), file=tokens, flush=True)
                size = tokens.name if case.task in TEXT_SHAPES else str(case.size)
                runs = self.take_turns(program, case, size, peer_name is not None)
            if case.task != "perplexity":
                print_speed(case, runs)
                continue
            if case.precision == "f32":
                baseline = [rounds[0].value for rounds in runs]
            print_perplexity(case, runs, baseline)

    def token_rows(self, length: int, count: int) -> str:
        """The start of the text as lines of token ids. Each line has one more, which is only predicted."""
        cmake("--build", self.wick.build_dir, "--target", "generate_text")
        program = self.wick.build_dir / "examples/generate_text"
        options = ["--raw", "--ids", "--max-tokens=0", f"--file={self.text}"]
        ids = subprocess.check_output([program, MODELS / "smollm2", *options], text=True).split()
        if len(ids) <= length * count:
            sys.exit(f"{self.text} has {len(ids)} tokens. Pass a --text of more than {length * count}.")
        return "\n".join(" ".join(ids[row * length : (row + 1) * length + 1]) for row in range(count))

    def take_turns(self, program: Path, case: Case, size: str, has_peer: bool) -> list[list[Figures]]:
        """Wick's figures in each round, and then the peer's."""
        model = MODELS / ("minilm" if case.task == "embed" else "smollm2")
        bits, gguf_type = PRECISIONS[case.precision]
        task = [case.task, size, str(self.min_time)]
        our_command = [str(program), str(model), bits, *task, *(["compile"] if self.compiles else [])]
        peer = [str(self.python), "-B", str(ROOT / "bench/language_model_peer.py")]
        commands = [[*peer, str(model), *task]] if has_peer else []
        if has_peer and case.peer == "llama_cpp":
            commands = [[*peer, str(self.gguf(model, gguf_type)), *task, *flag] for flag in (["flash"], [])]

        ours, theirs = [], []
        for _ in range(1 if case.task == "perplexity" else self.rounds):
            ours.append(run(our_command))
            if commands:
                # The first round tries each of the peer's settings, and the later ones keep the best.
                figures, best = min((run(command), command) for command in commands)
                theirs.append(figures)
                commands = [best]
        return [ours, theirs] if has_peer else [ours]

    def gguf(self, model: Path, gguf_type: str) -> Path:
        path = CACHE / f"{model.name}.{gguf_type}.gguf"
        if not path.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            source = self.gguf(model, "F16") if gguf_type.startswith("Q") else model
            command = [str(self.python), "-B", str(ROOT / "bench/write_gguf.py"), str(source), gguf_type]
            subprocess.run([*command, path.with_suffix(".part")], stdout=sys.stderr, check=True)
            path.with_suffix(".part").rename(path)
        return path


def print_speed(case: Case, runs: list[list[Figures]]) -> None:
    seconds = [[figures.value for figures in rounds] for rounds in runs]
    if case.peer != "llama_cpp":
        table.print_row(str(case), seconds, table.duration)
        return
    table.print_row(str(case), seconds, lambda each: f"{table.three_digits(1 / each)} tokens/s")
    peaks = [[figures.peak_bytes for figures in rounds] for rounds in runs]
    table.print_row(f"{case}, peak memory", peaks, table.megabytes)


def print_perplexity(case: Case, runs: list[list[Figures]], baseline: list[float]) -> None:
    """With a `baseline` of each library's perplexity in float32, it also gives the rise over that."""
    values = [rounds[0].value for rounds in runs]
    cells = [f"{value:.3f}" for value in values]
    if baseline and case.precision != "f32":
        cells = [f"{value:.3f} ({value / base - 1:+.2%})" for value, base in zip(values, baseline, strict=True)]
    table.print_cells(str(case), [*cells, *(f"{value / values[0]:.3f}" for value in values[1:])])
    table.print_row(f"{case}, weights", [[rounds[0].weight_bytes] for rounds in runs], table.megabytes)
