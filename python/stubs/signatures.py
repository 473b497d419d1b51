"""Turns the rows of the function table into definitions for a stub."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import wick

Row = dict[str, Any]

# The table's names for types, where a stub needs others.
TYPES = {
    "Number": "builtins.complex",
    "Device": "wick.device | str | int",
    "Generator": "wick.Generator",
    "dtype": "wick.dtype",
    "layout": "wick.layout",
    "memory_format": "wick.memory_format",
}
RESULTS = {
    "()": "None",
    "Scalar": "Any",
    "ScalarType": "wick.dtype",
    "Tensor[]": "tuple[Tensor, ...]",
    "int[]": "tuple[int, ...]",
}
LITERAL = re.compile(r"None|True|False|-?\d[\d.e-]*|'.*'|\[[-\d, ]*\]")


class Parameter(NamedTuple):
    """`/` and `*` are parameters with only a name."""

    name: str
    annotation: str = ""
    default: str = ""

    def __str__(self) -> str:
        return self.name + f": {self.annotation}" * bool(self.annotation) + f" = {self.default}" * bool(self.default)


def read_parameter(text: str) -> Parameter:
    name, _, rest = text.partition(": ")
    annotation, _, default = rest.partition(" = ")
    annotation = re.sub(r"\w+", lambda word: TYPES.get(word[0], word[0]), annotation)
    return Parameter(name, annotation, default if not default or LITERAL.fullmatch(default) else "...")


def parameters_of(row: Row) -> tuple[list[Parameter], list[Parameter]]:
    """Those that may be given by position, and those that must be named, without `out`."""
    listed = row["signature"].partition("(")[2].removesuffix(")")
    parameters = [read_parameter(text) for text in re.split(r", (?=\*|\w+:)", listed) if text]
    star = [*parameters, Parameter("*")].index(Parameter("*"))
    positional, named = parameters[:star], [each for each in parameters[star + 1 :] if each.name != "out"]

    # What may be None may be left out, and Python allows no default before a parameter that has none.
    may_default = True
    for index, each in reversed(list(enumerate(positional))):
        default = each.default or "None" * each.annotation.endswith("| None")
        may_default = may_default and bool(default)
        positional[index] = each._replace(default=default * may_default)
    return positional, named


def result_of(row: Row) -> str:
    result: str = row["result"]
    if result.startswith("(Tensor"):
        is_named = wick._C.named_result_type(row["name"]) is not None
        return f"results.{row['name']}" if is_named else f"tuple[{result[1:-1]}]"
    return RESULTS.get(result, result)


def joined(positional: list[Parameter], named: list[Parameter]) -> str:
    # A parameter such as `from` can be given only by position.
    for index, each in reversed(list(enumerate(positional))):
        if keyword.iskeyword(each.name):
            positional = [
                *positional[:index],
                each._replace(name=f"{each.name}_"),
                Parameter("/"),
                *positional[index + 1 :],
            ]
    needs_star = named and not (positional and positional[-1].name.startswith("*"))
    return ", ".join(map(str, [*positional, *[Parameter("*")] * bool(needs_star), *named]))


def signatures_of(row: Row, as_method: bool) -> Iterator[str]:
    """The row's own, and one with the sizes as separate arguments if it allows that."""
    positional, named = parameters_of(row)
    result = result_of(row)
    if as_method:
        positional[0] = Parameter("self")
    elif "Tensor" in row["result"] and not row["name"].endswith("_"):
        named.append(Parameter("out", f"{'Tensor' if result == 'Tensor' else 'Sequence[Tensor]'} | None", "None"))
    yield f"({joined(positional, named)}) -> {result}"
    if (index := row["variadic"]) is not None:
        sizes = Parameter(f"*{positional[index].name}", "int")
        yield f"({joined([*positional[:index], sizes], positional[index + 1 :] + named)}) -> {result}"


def definitions(name: str, rows: list[Row], as_method: bool) -> str:
    """All the overloads of one name."""
    docs = {signature: row["doc"] for row in rows for signature in signatures_of(row, as_method)}
    text = ""
    for signature, doc in docs.items():
        body = '\n    """' + doc.replace("\\", "\\\\").replace('"', '\\"') + '"""' if doc else " ..."
        text += "@overload\n" * (len(docs) > 1) + f"def {name}{signature}:{body}\n"
    return text
