"""Runs PyTorch's own samples of its operators against Wick, and reports by operator. scripts/op-db runs it.

Each call of an ATen function that a sample makes becomes a case, if Wick's function table has that function.
"""

import argparse
import collections
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import differences
import encode
import torch
from outcomes import gradients, outcome, tensors_in
from subjects import require_pinned_version
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

DTYPES = (torch.float32, torch.int64, torch.bool, torch.complex64)
MOST_ELEMENTS = 20_000
# The device is the test's to choose, and random numbers are not compared.
UNSAID = {"device", "layout", "pin_memory", "generator"}
LEAST_SHARE = 0.99


class Calls(TorchDispatchMode):
    """Collects the outermost calls. Under inference mode, composite functions arrive here whole."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        named = dict(zip((each.name for each in func._schema.arguments), args, strict=False)) | (kwargs or {})
        self.calls.append((func, named))
        return func(*args, **(kwargs or {}))


def wicks_functions():
    headers = Path(__file__).parents[3] / "include" / "wick"
    text = "".join(path.read_text() for path in [headers / "tensor.h", *(headers / "ops").glob("*.h")])
    return {"".join(parts) for parts in re.findall(r'WICK_(?:FUNCTION|METHOD)\(\s*(\w+),\s*"([^"]*)"', text)}


def fresh(tensor):
    """A copy with the same strides and offset, which may require grad."""
    tensor = tensor.resolve_conj().resolve_neg()
    storage = tensor.untyped_storage().clone()
    return torch.empty(0, dtype=tensor.dtype).set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())


def is_plain(tensor):
    return (
        tensor.layout == torch.strided
        and not tensor.is_nested
        and tensor.dtype in encode.DTYPES
        and tensor.untyped_storage().nbytes() <= MOST_ELEMENTS * tensor.itemsize
    )


def as_overload(func, named):
    """Python passes numbers where the schema says Tensor. Returns the overload that takes them as they are."""
    numbers = {key for key, value in named.items() if isinstance(value, bool | int | float | complex)}
    if not any(each.name in numbers and str(each.type) == "Tensor" for each in func._schema.arguments):
        return func
    names = [each.name for each in func._schema.arguments]
    for other in (getattr(func.overloadpacket, each) for each in func.overloadpacket.overloads()):
        arguments = other._schema.arguments
        if [each.name for each in arguments] == names and all(
            (str(each.type) == "Tensor") == isinstance(named[each.name], torch.Tensor)
            for each in arguments
            if each.name in named
        ):
            return other
    return func


def case_of(name, func, named):
    named = tree_map_only(torch.Tensor, fresh, {key: value for key, value in named.items() if key not in UNSAID})
    is_random = differences.is_random(func, named)

    def call():
        copies = tree_map_only(torch.Tensor, lambda each: each if each.requires_grad else fresh(each), named)
        return differences.without_phases(name, func(**copies))

    inputs = [
        each
        for key, value in named.items()
        if not is_random and not func._schema.is_mutable and not differences.is_constant(name, key)
        for each in tensors_in(value)
        if each.is_floating_point() or each.is_complex()
    ]
    for leaves in (inputs, inputs[:1], []):
        for each in inputs:
            each.requires_grad_(any(each is leaf for leaf in leaves))
        results, said = outcome(call)
        if results is None:
            continue
        found, _ = outcome(lambda results=results, leaves=leaves: gradients(results, leaves)) if leaves else ([], [])
        if found is None:
            continue
        if not all(map(is_plain, results)):
            return None
        tokens = [name, "random" if is_random else "functional", *encode.Arguments()(named), "any_strides"]
        tokens += ["any_phases"] * (name in differences.ANY_PHASES) + said
        # Where a value is not finite, the order of a formula's steps decides which gradients are NaN.
        if found and all(each.isfinite().all() for each in results + leaves + found):
            tokens += ["gradients", *encode.results(found)]
        return " ".join(map(str, tokens))
    return None


def calls_of(info, dtype):
    for sample in info.sample_inputs("cpu", dtype):
        try:
            with torch.inference_mode():
                given = tree_map_only(torch.Tensor, fresh, (sample.input, sample.args, sample.kwargs))
                with Calls() as mode:
                    info.op(given[0], *given[1], **given[2])
        except (RuntimeError, AttributeError, AssertionError):
            continue
        yield from mode.calls


def record(pattern, output):
    """Returns the number of cases of each function, and the functions that Wick lacks."""
    known = wicks_functions()
    counts: collections.Counter[str] = collections.Counter()
    lacking = set()
    seen = set()
    for info in (each for each in op_db if re.search(pattern, each.full_name)):
        for dtype in (each for each in DTYPES if each in info.supported_dtypes("cpu")):
            for func, named in calls_of(info, dtype):
                func = as_overload(func, named)
                name = func.name().removeprefix("aten::")
                if name not in known:
                    lacking.add(name)
                    continue
                if not all(map(is_plain, tensors_in(named))):
                    continue
                try:
                    line = case_of(name, func, named)
                except differences.Unrecorded:
                    continue
                if line is not None and hash(line) not in seen:
                    seen.add(hash(line))
                    counts[name] += 1
                    output.write(line.encode() + b"\n")
    return counts, lacking


def failures_in(test_oracle, cases, folder):
    report = folder / "report.json"
    command = [test_oracle, "--gtest_filter=Oracle.*", f"--gtest_output=json:{report}"]
    subprocess.run(command, env=os.environ | {"WICK_ORACLE_CASES": str(cases)}, stdout=subprocess.DEVNULL, check=False)
    tests = [test for suite in json.loads(report.read_text())["testsuites"] for test in suite["testsuite"]]
    return {test["value_param"].strip('"'): [each["failure"] for each in test.get("failures", [])] for test in tests}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test_oracle", help="the program that compares Wick with the cases")
    parser.add_argument("--only", default="", help="a pattern that the names of PyTorch's operators must match")
    parser.add_argument("--keep", type=Path, help="a gzipped file to leave the cases in")
    flags = parser.parse_args()
    require_pinned_version()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    with tempfile.TemporaryDirectory() as name:
        cases = flags.keep or Path(name) / "cases.gz"
        with gzip.open(cases, "wb", compresslevel=1) as output:
            counts, lacking = record(flags.only, output)
        failures = failures_in(flags.test_oracle, cases, Path(name))

    for function, count in sorted(counts.items()):
        first = "".join(failures[function][:1]).split("Failed\n")[-1][:300]
        print(f"{function:48} {count - len(failures[function]):5} of {count:5} agree  {first}".rstrip())
    print(f"\nWick lacks {len(lacking)} functions that the samples call: {' '.join(sorted(lacking))}")
    total = counts.total()
    agreeing = total - sum(map(len, failures.values()))
    print(f"\n{agreeing} of {total} cases of {len(counts)} functions agree: {agreeing / total:.2%}.")
    sys.exit(agreeing < LEAST_SHARE * total)


main()
