"""Measures Wick, beside LibTorch if its prefix is given, and prints a Markdown table.

Each figure is the median of the rounds. A ratio above 1 favours Wick; its range over the rounds follows it.
"""

import argparse
import math
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import chart
import compiled
import exported
import footprint
import language_model
import python_package
import ranks
import report
import runtimes
import speed
import sweep
from libraries import ROOT, Library, LibTorch, Wick


def positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"{text} is not a positive number")
        return kind(text)

    return number


def counts(text: str) -> list[int]:
    return [int(positive(int)(count)) for count in text.split(",")]


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}' is not a regular expression: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    what = parser.add_mutually_exclusive_group().add_argument
    what("filter", nargs="?", type=pattern, help="a regular expression for the cases, such as '^matmul/' (all)")
    what("--sweep", nargs="?", type=pattern, const="", metavar="FILTER", help="measure the wide sweep of calls instead")
    what("--runtimes", action="store_true", help="measure compiled inference beside ONNX Runtime and OpenVINO instead")
    language = "measure language models beside llama.cpp instead; FILTER is such as 'generate/128/q4'"
    what("--language-model", nargs="?", type=pattern, const="", metavar="FILTER", help=language)
    what("--footprint", action="store_true", help="measure a five-line program and the library's size instead")
    what("--build-time", action="store_true", help="time a clean build of Wick instead")
    what("--files", action="store_true", help="time the opening of a large file beside the reading of it instead")
    what("--streaming", action="store_true", help="time products of a few rows beside a plain read instead")
    what("--distributed", action="store_true", help="measure two ranks beside two independent processes instead")
    what("--exported", nargs="+", type=Path, metavar="FILE", help="measure models from scripts/export-models instead")
    what("--python-package", type=Path, metavar="PYTHON", help="measure the Wick in PYTHON beside PyTorch instead")
    modes = ("compiled", "max-autotune")
    what("--compile", nargs="?", choices=modes, const=modes[0], help="measure wick::compile beside eager mode instead")
    option = parser.add_argument
    libtorch = os.environ.get("WICK_LIBTORCH") or None
    option("--libtorch", type=Path, default=libtorch, metavar="PREFIX", help="where LibTorch is ($WICK_LIBTORCH)")
    option("--threads", type=counts, default=[2], metavar="N[,N]", help="thread counts, or build jobs (2)")
    option("--optimize", action="store_true", help="compile the models of --exported or --language-model")
    option("--python", type=Path, metavar="FILE", help="the Python with the peers of --language-model (the prefix's)")
    text = "/usr/share/common-licenses/GPL-3"
    option("--text", type=Path, default=text, metavar="FILE", help="what --language-model scores (%(default)s)")
    option("--chart", type=Path, metavar="FILE", help="also draw the ratios at the first thread count, as SVG")
    option("--rounds", type=positive(int), default=3, metavar="N", help="turns for each library (%(default)s)")
    option("--min-time", type=positive(float), default=0.2, metavar="SECONDS", help="for a case's turn (%(default)s)")
    arguments = parser.parse_args()
    if arguments.chart and not arguments.libtorch:
        parser.error("--chart draws ratios, so it needs --libtorch")
    if arguments.runtimes and not arguments.libtorch:
        parser.error("--runtimes uses the Python of the prefix, so it needs --libtorch")
    for python in (arguments.python, arguments.python_package):
        if python and not shutil.which(python):
            parser.error(f"{python} is not a program")
    return arguments


def processor() -> str:
    match = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else os.uname().machine


def main() -> None:
    arguments = parse_arguments()
    if arguments.build_time:
        footprint.time_clean_build(arguments.threads[0])
        return
    if arguments.python_package:
        peer = arguments.libtorch and arguments.libtorch / "bin/python"
        turns = (arguments.threads[0], arguments.rounds, arguments.min_time)
        python_package.compare(arguments.python_package, peer, *turns)
        return

    peers: list[Library] = [LibTorch(arguments.libtorch.resolve())] if arguments.libtorch else []
    wick = Wick(Path(os.environ.get("WICK_BUILD_DIR") or ROOT / "build").resolve())
    if arguments.files or arguments.streaming:
        subprocess.run([wick.build("wick_files_bench" if arguments.files else "wick_streaming_bench")], check=True)
        return
    if arguments.distributed:
        ranks.compare(wick, arguments.rounds, arguments.min_time)
        return
    if arguments.language_model:
        os.environ |= speed.thread_environment(arguments.threads[0])
        python = arguments.python or (arguments.libtorch and arguments.libtorch / "bin/python")
        options = (arguments.text, arguments.rounds, arguments.min_time, arguments.optimize)
        language_model.Benchmark(wick, python, *options).compare(arguments.language_model)
        return
    if not peers:
        print("To compare with LibTorch, pass --libtorch PREFIX.", file=sys.stderr)
    print(f"{processor()}; rounds: {arguments.rounds}", file=sys.stderr)
    if arguments.compile:
        prefix = arguments.libtorch and arguments.libtorch.resolve()
        compiled.compare(wick, prefix, arguments.compile, arguments.threads[0], arguments.rounds, arguments.min_time)
        return
    if arguments.sweep:
        sweep.compare(wick, peers, arguments.sweep, arguments.threads[0], arguments.rounds, arguments.min_time)
        return
    if arguments.runtimes:
        os.environ |= speed.thread_environment(arguments.threads[0])
        python = arguments.libtorch / "bin/python"
        runtimes.compare(wick, python, arguments.threads[0], arguments.rounds, arguments.min_time)
        return
    if arguments.exported:
        os.environ |= speed.thread_environment(arguments.threads[0])
        exported.compare(wick, peers, arguments.exported, arguments.optimize, arguments.rounds, arguments.min_time)
        return
    if arguments.footprint:
        os.environ |= speed.thread_environment(arguments.threads[0])
        footprint.compare([wick, *peers], arguments.rounds)
        return

    cases = arguments.filter or pattern("")
    measured = speed.measure(wick, peers, cases, arguments.threads, arguments.rounds, arguments.min_time)
    rows = report.print_table(measured, arguments.threads)
    if arguments.chart:
        arguments.chart.write_text(chart.draw(rows, arguments.threads[0]))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.cmd[0]} failed with status {error.returncode}.")
    except KeyboardInterrupt:
        sys.exit(130)
