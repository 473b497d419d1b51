"""Spells a call of one of ATen's operators in each way that a Python user could."""

import gzip
import re
from functools import cache, partial
from typing import NamedTuple

from oracle.cases import FOLDER

import wick

with gzip.open(FOLDER / "schemas.gz", "rt") as file:
    SCHEMAS = re.findall(r"aten::([\w.]+)\((.*)\) -> (.*)", file.read())
SIGNATURES = {name: signature for name, signature, _ in SCHEMAS}
RESULT_COUNTS = {name: result.count(",") + 1 for name, _, result in SCHEMAS}

# These have no default, but must be named.
KEYWORD_ONLY = {"rounding_mode", "stable", "upper", "indexing", "reduce"}
REDUCTIONS = ("none", "mean", "sum")
# The operators that `nn.functional` has under another name.
FUNCTIONAL_NAMES = {"cross_entropy_loss": "cross_entropy", "log_sigmoid": "logsigmoid", "nll_loss_nd": "nll_loss"}

# Python's function or method of the operator's name takes other parameters, or gives other results.
OTHER_FUNCTIONS = {"unique_consecutive"}
OTHER_METHODS = {"index", "unique_consecutive"}
OTHER_FUNCTIONALS = {"batch_norm", "elu", "embedding", "fractional_max_pool2d", "group_norm", "unfold"}


class Parameter(NamedTuple):
    type: str
    name: str
    has_default: bool


@cache
def parameters_of(subject):
    """As PyTorch's schema has them."""
    found = re.findall(r"(?:^|, )([A-Za-z][\w?\[\]]*) (\w+)(=?)", SIGNATURES[subject])
    return [Parameter(kind, "input" if name == "self" else name, bool(equals)) for kind, name, equals in found]


def spelled(function, parameters, *values, **out):
    """Calls `function`, and names the arguments from the first one that has a default."""
    positional, named = [], {}
    for parameter, value in zip(parameters, values, strict=False):
        if named or parameter.has_default or parameter.name in KEYWORD_ONLY:
            named[parameter.name] = value
        else:
            positional.append(value)
    return function(*positional, **named, **out)


def as_function(name):
    namespace, _, rest = name.partition("_")
    if namespace in ("fft", "linalg", "special"):
        return getattr(getattr(wick, namespace), rest)
    return None if name in OTHER_FUNCTIONS else getattr(wick, name, None)


def as_method(name):
    if name in OTHER_METHODS or not callable(getattr(wick.Tensor, name, None)):
        return None
    return lambda tensor, *arguments, **keywords: getattr(tensor, name)(*arguments, **keywords)


def as_functional(name):
    function = getattr(wick.nn.functional, FUNCTIONAL_NAMES.get(name, name), None)

    def call(*arguments, **keywords):
        if "reduction" in keywords:
            keywords["reduction"] = REDUCTIONS[keywords["reduction"]]
        return function(*arguments, **keywords)

    return call if function and name not in OTHER_FUNCTIONALS else None


def with_out(call, count, *values):
    """A case has the tensors to write to first."""
    return call(*values[count:], out=values[0] if count == 1 else values[:count])


def subscript(recorded):
    return tuple(
        slice(*each.values()) if isinstance(each, dict) else ... if isinstance(each, str) else each for each in recorded
    )


def assigned(tensor, indices, values):
    result = tensor.clone()
    result[subscript(indices)] = values
    return result


def function_calls(case):
    """The callables that take the arguments of a case, by the names that a report gives them."""
    if case.subject == "subscript":
        return {"subscript": lambda tensor, indices: tensor[subscript(indices)]}
    if case.subject == "assign":
        return {"subscript": assigned}
    if case.subject == "copy":
        return {"method": lambda x, y: (x if case.form == "in_place" else x.clone()).copy_(y)}

    name = case.subject.partition(".")[0] + "_" * (case.form == "in_place")
    parameters = parameters_of(case.subject)
    found = {"function": as_function(name)}
    if case.form != "out":
        found["method"] = parameters[0] == ("Tensor", "input", False) and as_method(name)
        found["functional"] = as_functional(name)
    found = {kind: each for kind, each in found.items() if each} or {"operator": getattr(wick._C.aten, name)}
    calls = {kind: partial(spelled, each, parameters) for kind, each in found.items()}
    if case.form == "out":
        return {kind: partial(with_out, call, RESULT_COUNTS[case.subject]) for kind, call in calls.items()}
    return calls
