"""Writes the stubs of `wick._C`, which must be importable, into a folder. The build runs this."""

from __future__ import annotations

import argparse
import re
import textwrap
from collections import defaultdict
from pathlib import Path

from nanobind.stubgen import ReplacePattern, StubGen  # type: ignore[import-untyped]
from signatures import Row, definitions

import wick

ATEN_PREAMBLE = """\
# mypy: disable-error-code="overload-cannot-match, overload-overlap"

import builtins
from collections.abc import Sequence
from typing import Any, overload

import wick
from wick import Tensor
from wick._C import results

"""
UNARY_OPERATORS = ("abs", "invert", "neg", "pos")
COMPARISONS = ("eq", "ge", "gt", "le", "lt", "ne")
ARITHMETIC = (
    "add",
    "and",
    "floordiv",
    "lshift",
    "matmul",
    "mod",
    "mul",
    "or",
    "pow",
    "rshift",
    "sub",
    "truediv",
    "xor",
)


def functions_stub(table: dict[str, list[Row]]) -> str:
    functions = "".join(definitions(name, rows, as_method=False) for name, rows in table.items())
    return f"{ATEN_PREAMBLE}__all__ = {sorted(wick._C.aten.__all__)}\n\n{functions}"


def tensor_stub(table: dict[str, list[Row]]) -> str:
    written = Path(__file__).with_name("tensor.pyi").read_text()
    binary = [*COMPARISONS, *(prefix + name for name in ARITHMETIC for prefix in ("", "r", "i"))]
    operators = {f"__{name}__": "(self)" for name in UNARY_OPERATORS}
    operators |= {f"__{name}__": "(self, other: Tensor | builtins.complex, /)" for name in binary}
    methods = [
        f"def {name}{rest} -> Tensor: ...\n" for name, rest in operators.items() if hasattr(wick._C.TensorBase, name)
    ]
    for name, rows in table.items():
        rows = [row for row in rows if row["is_method"]]
        if rows and name not in operators and not re.search(rf"^    (def )?{name}\b", written, re.MULTILINE):
            methods.append(definitions(name, rows, as_method=True))
    return written + textwrap.indent("".join(methods), "    ")


def results_stub(table: dict[str, list[Row]]) -> str:
    text = "from typing import NamedTuple\n\nfrom wick import Tensor\n"
    for name in table:
        if fields := getattr(wick._C.named_result_type(name), "__match_args__", ()):
            text += f"\nclass {name}(NamedTuple):\n"
            text += "".join(f"    {field}: Tensor\n" for field in fields)
    return text


def module_stub() -> str:
    """What nanobind has bound."""
    lines = {name: [f"from wick._C.tensor import {name} as {name}"] for name in ("SizeBase", "TensorBase")}
    # With this, a checker would allow any name.
    lines["__getattr__"] = []
    patterns = [ReplacePattern(re.compile(rf"^wick\._C\.{name}$"), text, 0) for name, text in lines.items()]
    generator = StubGen(wick._C, include_private=True, patterns=patterns)
    generator.put(wick._C)
    # nanobind does not know what a `dict`, a `list` or `**keywords` holds.
    return f"# mypy: allow-any-generics, allow-incomplete-defs, allow-untyped-defs\n{generator.get()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    table = defaultdict(list)
    for row in wick._C.function_table():
        table[row["name"]].append(row)
    stubs = {"aten": functions_stub(table), "tensor": tensor_stub(table), "results": results_stub(table)}
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (stubs | {"__init__": module_stub()}).items():
        (folder / f"{name}.pyi").write_text(text)


main()
