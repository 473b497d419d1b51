"""Replays what PyTorch did, as tests/oracle recorded it, through the Python API. tests/oracle/oracle_test.cpp has the
same rules for C++."""

import math

import pytest
from oracle.cases import Case, lines_by_subject, tensors_in
from oracle.functions import function_calls
from oracle.layers import layer_call

import wick

LINES = lines_by_subject()
REFUSALS = (RuntimeError, IndexError, ValueError, AssertionError, TypeError)


def tolerance_of(dtype):
    """The error allowed, as a share of the largest expected value or of 1. Each library rounds in its own order."""
    if not (dtype.is_floating_point or dtype.is_complex):
        return 0
    return {64: 1e-11, 32: 2e-5, 16: 4 * wick.finfo(dtype).eps}[wick.finfo(dtype).bits]


def values_of(tensor):
    values = tensor.detach().flatten().tolist()
    return [part for value in values for part in (value.real, value.imag)] if tensor.is_complex() else values


def wrong_value(actual, expected, tolerance):
    scale = max([1, *(abs(value) for value in expected.values if math.isfinite(value))])
    allowed = max(tolerance, tolerance_of(expected.dtype)) * scale if tolerance_of(expected.dtype) else 0
    for index, (value, wanted) in enumerate(zip(values_of(actual), expected.values, strict=True)):
        if not (value == wanted or abs(value - wanted) <= allowed or (math.isnan(value) and math.isnan(wanted))):
            return f"has {value} at {index}, not {wanted}"
    return None


def wrong_strides(actual, expected):
    pairs = zip(actual.shape, actual.stride(), expected.strides, strict=True)
    if actual.numel() > 0 and any(size > 1 and stride != wanted for size, stride, wanted in pairs):
        return f"has strides {actual.stride()}, not {expected.strides}"
    return None


def compare(role, tensors, all_expected, tolerance, checks_values=True, checks_strides=False):
    if len(tensors) != len(all_expected):
        return f"there are {len(tensors)} {role}s, not {len(all_expected)}"
    for index, (actual, expected) in enumerate(zip(tensors, all_expected, strict=True)):
        if actual.dtype != expected.dtype or actual.shape != expected.sizes:
            return f"{role} {index} is {actual.dtype} {tuple(actual.shape)}, not {expected.dtype} {expected.sizes}"
        problem = checks_values and wrong_value(actual, expected, tolerance)
        if problem := problem or (checks_strides and wrong_strides(actual, expected)):
            return f"{role} {index} {problem}"
    return None


def cotangent(result, position):
    """The same numbers as in tests/oracle/record/outcomes.py."""
    reals = [((index * 7 + position * 3) % 11 - 4) / 4 for index in range(result.numel())]
    values = [complex(real, 1 - real) for real in reals] if result.is_complex() else reals
    return wick.tensor(values, dtype=result.dtype).view(result.shape)


def gradients_of(results, arguments):
    outputs = {position: result for position, result in enumerate(results) if result.requires_grad}
    cotangents = [cotangent(result, position) for position, result in outputs.items()]
    leaves = [argument for argument in arguments if argument.requires_grad]
    return wick.autograd.grad(list(outputs.values()), leaves, cotangents, materialize_grads=True)


def problem_with(case, call):
    """How `call` disagrees with the case, if it does."""
    arguments = tensors_in(case.arguments)
    writes = case.form in ("in_place", "out")
    before = writes and repr([values_of(each) for each in arguments])
    try:
        result = call(*case.arguments)
    except REFUSALS as error:
        if case.refusal is None and "may_throw" not in case.flags:
            return f"it raises {error!r}"
        return "it raises, but has written" if writes and repr(list(map(values_of, arguments))) != before else None
    if case.refusal is not None:
        return f"it does not raise: {case.refusal}"

    results = [wick.tensor(result)] if isinstance(result, bool) else tensors_in(result)
    if writes and any(each is not written for each, written in zip(results, arguments, strict=False)):
        return "it does not return the tensors that it wrote to"
    if "any_phases" in case.flags:
        results = [each.abs() for each in results]
    # The coarsest dtype among the arguments and the results limits the accuracy of all.
    tolerance = max(tolerance_of(each.dtype) for each in arguments + results)
    is_excused = "any_strides" in case.flags or ("may_be_contiguous" in case.flags and results[0].is_contiguous())
    problem = compare("result", results, case.results, tolerance, case.form != "random", not writes and not is_excused)
    if problem or not case.gradients:
        return problem
    return compare("gradient", gradients_of(results, arguments), case.gradients, tolerance)


def problems_with(line):
    case = Case(line)
    calls = {"layer": layer_call(case.subject)} if "::" in case.subject else function_calls(case)
    for number, (kind, call) in enumerate(calls.items()):
        if problem := problem_with(Case(line) if number > 0 else case, call):
            yield f"{case.form}, as a {kind}: {problem}; for {Case(line).arguments}"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("subject", LINES)
def test_agrees_with_pytorch(subject):
    problems = [problem for line in LINES[subject] for problem in problems_with(line)]
    assert not problems, "\n".join(problems)


RIGHT = "gives 1 float32 2 2 2 1 2 -1 -3 -2 -4"


@pytest.mark.parametrize(
    ("outcome", "problem"),
    [
        (f"{RIGHT} gradients 1 float32 2 2 2 2 1 1 -0.75 0.25 -1.5", None),
        (f"{RIGHT} gradients 1 float32 2 2 2 2 1 1 -0.75 0.25 1.5", "gradient 0 has -1.5 at 3, not 1.5"),
        ("gives 1 float32 2 2 2 1 2 -1 -3 -2 -4.001", "result 0 has -4.0 at 3, not -4.001"),
        ("gives 1 float32 2 2 2 2 1 -1 -3 -2 -4", "result 0 has strides (1, 2), not (2, 1)"),
        ("gives 1 float64 2 2 2 1 2 -1 -3 -2 -4", f"result 0 is {wick.float32} (2, 2), not {wick.float64} (2, 2)"),
        ("throws no", "it does not raise: no"),
    ],
)
def test_notices_each_kind_of_disagreement(outcome, problem):
    case = Case(f"neg functional list 1 tensor 1 float32 2 2 2 1 2 0 0 4 1 2 3 4 {outcome}")
    assert problem_with(case, wick.neg) == problem
