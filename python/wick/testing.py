"""Assertions for tests."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import wick
from wick import Tensor

# PyTorch's default rtol and atol. Integers and bools must be equal.
_TOLERANCES = {
    wick.float16: (1e-3, 1e-5),
    wick.bfloat16: (1.6e-2, 1e-5),
    wick.float32: (1.3e-6, 1e-5),
    wick.float64: (1e-7, 1e-7),
}


def _pairs(actual: Any, expected: Any, place: str = "") -> list[tuple[Any, Any, str]]:
    """The leaves of two nested containers side by side, each with the subscripts that lead to it."""
    both = actual, expected
    if all(isinstance(each, Mapping) for each in both):
        keys, other_keys = actual.keys(), expected.keys()
    elif all(isinstance(each, Sequence) and not isinstance(each, str) for each in both):
        keys, other_keys = range(len(actual)), range(len(expected))
    else:
        return [(actual, expected, place)]
    if keys != other_keys:
        raise AssertionError(f"assert_close: actual{place} has the entries {keys}, and expected{place} {other_keys}")
    return [pair for key in keys for pair in _pairs(actual[key], expected[key], f"{place}[{key!r}]")]


def _as_tensor(value: Any) -> Tensor:
    if isinstance(value, wick.Tensor):
        return value.detach()
    return wick.as_tensor(value, wick.float64 if type(value) is float else None, "cpu")


def _difference(actual: Tensor, expected: Tensor, rtol: float | None, atol: float | None, equal_nan: bool) -> str:
    if rtol is None or atol is None:
        rtol, atol = max(_TOLERANCES.get(each.dtype.to_real(), (0.0, 0.0)) for each in (actual, expected))
    dtype = wick.promote_types(actual.dtype, expected.dtype)
    actual, expected = actual.to("cpu", dtype), expected.to("cpu", dtype)
    differs = ~wick.isclose(actual, expected, rtol, atol, equal_nan)
    if not differs.any():
        return ""
    first = tuple(differs.nonzero()[0].tolist())
    return (
        f"{differs.sum()} of {differs.numel()} elements differ by more than {atol} + {rtol} * |expected|; "
        f"at {list(first)}, {actual[first].item()} should be {expected[first].item()}"
    )


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raises AssertionError unless two tensors, numbers or containers of them agree to `atol + rtol * |expected|`."""
    if (rtol is None) != (atol is None):
        raise ValueError("assert_close: only one of rtol and atol is given; pass both, or neither")
    for one, other, place in _pairs(actual, expected):
        if one is None and other is None:
            continue
        if isinstance(one, Tensor) != isinstance(other, Tensor) or not (allow_subclasses or type(one) is type(other)):
            raise TypeError(f"assert_close: a {type(one).__name__} is beside a {type(other).__name__}; convert one")
        ours, theirs = _as_tensor(one), _as_tensor(other)
        facts = [
            ("sizes", True, ours.shape, theirs.shape),
            ("dtypes", check_dtype and not isinstance(one, (int, float, complex)), ours.dtype, theirs.dtype),
            ("devices", check_device, ours.device, theirs.device),
            ("strides", check_stride, ours.stride(), theirs.stride()),
        ]
        unlike = (f"the {name} are {a} and {b}" for name, is_checked, a, b in facts if is_checked and a != b)
        if problem := next(unlike, "") or _difference(ours, theirs, rtol, atol, equal_nan):
            text = f"assert_close: {f'in {place}, ' if place else ''}{problem}"
            raise AssertionError(text if msg is None else msg if isinstance(msg, str) else msg(text))
