"""Measures two one-thread ranks beside two independent one-thread processes, and estimates larger jobs from that."""

import json
import math
import os
import subprocess
from pathlib import Path
from statistics import median

import speed
import table
from libraries import Wick
from speed import Report

# A name, the bytes a second in each direction, and the seconds that a message takes.
NETWORKS = [("1 Gbit/s", 1e9 / 8, 100e-6), ("10 Gbit/s", 10e9 / 8, 30e-6), ("100 Gbit/s", 100e9 / 8, 5e-6)]


def run_together(commands: list[list[str | Path]]) -> list[Report]:
    permissions = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    environment = os.environ | speed.thread_environment(1) | permissions
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) for command in commands]
    outputs = [process.communicate()[0] for process in processes]
    for process, command in zip(processes, commands, strict=True):
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
    return [json.loads(output) for output in outputs]


def images_a_second(reports: list[Report]) -> float:
    return sum(report["images"] / report["step"] for report in reports)


def estimate(alone: Report, joined: Report, machines: int, bandwidth: float, latency: float) -> float:
    """A ring sends nearly twice the gradients. All buckets but the last can travel while backward runs."""
    hops = 2 * (machines - 1)
    wire = hops / machines * joined["bytes"] / bandwidth + joined["buckets"] * hops * latency
    exposed = max(wire / joined["buckets"], wire - alone["backward"])
    return alone["step"] / (max(joined["step"], alone["step"]) + exposed)


def medians(reports: list[Report]) -> Report:
    return {key: median(report[key] for report in reports) for key in reports[0]}


def compare(wick: Wick, rounds: int, min_time: float) -> None:
    # A step takes about a second, and a turn should have several.
    command: list[str | Path] = [wick.build("wick_distributed_bench"), str(math.ceil(20 * min_time))]
    job = ["mpirun", "--oversubscribe", "-n", "2", *command]
    turns = [(run_together([command, command]), run_together([job])) for _ in range(rounds)]
    rates = [[images_a_second(reports) for reports in side] for side in zip(*turns, strict=True)]
    alone = medians([report for apart, _ in turns for report in apart])
    joined = medians([together[0] for _, together in turns])

    table.print_columns(["independent", "2 ranks", "ratio"])
    table.print_cells("images a second", [*(table.three_digits(median(side)) for side in rates), table.ratio(rates)])
    for key in ("step", "backward"):
        table.print_cells(key, [table.duration(alone[key]), table.duration(joined[key]), ""])
    table.print_cells(f"gradients, in {joined['buckets']:.0f} buckets", ["", table.megabytes(joined["bytes"]), ""])
    for key in ("reducing", "waiting"):
        table.print_cells(key, ["", table.duration(joined[key]), ""])
    print()
    table.print_columns([name for name, _, _ in NETWORKS])
    for machines in (8, 64):
        estimates = [estimate(alone, joined, machines, bandwidth, latency) for _, bandwidth, latency in NETWORKS]
        table.print_cells(f"estimate for {machines} machines", [f"{each:.2f}" for each in estimates])
