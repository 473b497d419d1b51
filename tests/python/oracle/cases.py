"""Reads the cases that tests/oracle/record wrote."""

import gzip
import math
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import wick

FOLDER = Path(__file__).resolve().parents[2] / "oracle"
TOKEN = re.compile(r'"[^"]*"|\S+')


def lines_by_subject():
    """Those of cases.gz, or of the file that WICK_ORACLE_CASES names."""
    lines = defaultdict(list)
    with gzip.open(os.environ.get("WICK_ORACLE_CASES", FOLDER / "cases.gz"), "rt") as file:
        for line in file:
            lines[line.partition(" ")[0]].append(line)
    return lines


class Expected(NamedTuple):
    dtype: wick.dtype
    sizes: tuple
    strides: tuple
    # A complex element is two of these.
    values: list


class Case:
    """A call's arguments, and what PyTorch made of them."""

    def __init__(self, line):
        self._words = iter(TOKEN.findall(line))
        self._storages = []
        self.subject, self.form = self._word(), self._word()
        self.arguments = self._argument()
        self.refusal, self.results, self.gradients, self.flags = None, [], [], set()
        for word in self._words:
            if word == "throws":
                self.refusal = self._word()
            elif word == "gives":
                self.results = self._results()
            elif word == "gradients":
                self.gradients = self._results()
            else:
                self.flags.add(word)

    def _word(self):
        return next(self._words).strip('"')

    def _integer(self):
        return int(next(self._words))

    def _numbers(self, dtype, count):
        read = float if dtype.is_floating_point or dtype.is_complex else int
        return [read(next(self._words)) for _ in range(count * (2 if dtype.is_complex else 1))]

    def _layout(self):
        dtype, rank = getattr(wick, self._word()), self._integer()
        return dtype, tuple(self._integer() for _ in range(rank)), tuple(self._integer() for _ in range(rank))

    def _results(self):
        layouts = (self._layout() for _ in range(self._integer()))
        return [Expected(*layout, self._numbers(layout[0], math.prod(layout[1]))) for layout in layouts]

    def _tensor(self):
        requires_grad = bool(self._integer())
        dtype, sizes, strides = self._layout()
        offset, storage = self._integer(), self._integer()
        if storage == len(self._storages):
            values = self._numbers(dtype, self._integer())
            if dtype.is_complex:
                values = list(map(complex, values[::2], values[1::2]))
            self._storages.append(wick.tensor(values, dtype=dtype))
        return self._storages[storage].as_strided(sizes, strides, offset).detach().requires_grad_(requires_grad)

    def _argument(self):
        match tag := self._word():
            case "tensor":
                return self._tensor()
            case "none":
                return None
            case "bool":
                return bool(self._integer())
            case "int":
                return self._integer()
            case "real":
                return float(self._word())
            case "complex":
                return complex(float(self._word()), float(self._word()))
            case "text":
                return self._word()
            case "dtype" | "format":
                return getattr(wick, self._word())
            case "list":
                return [self._argument() for _ in range(self._integer())]
            case "named":
                return {self._word(): self._argument() for _ in range(self._integer())}
        raise ValueError(f"a case of {self.subject} has the unknown tag {tag}")


def tensors_in(value):
    """The tensors in nested lists and dicts, in order."""
    if isinstance(value, dict):
        return tensors_in(list(value.values()))
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, wick.Tensor) else []
