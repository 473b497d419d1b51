"""`wick._foreach_add` and its like, which apply an operator to lists of tensors, for other libraries' optimizers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import wick
from wick import Tensor

_UNARY = (
    "abs acos asin atan ceil cos cosh erf erfc exp expm1 floor frac lgamma log log10 log1p log2 neg reciprocal round "
    "rsqrt sigmoid sign sin sinh sqrt tan tanh trunc"
)
_WITH_OPERANDS = "add sub mul div pow lerp clamp_min clamp_max"
# The methods that take numbers as well as tensors, and have a form in place.
_SYNONYMS = {"maximum": "clamp_min", "minimum": "clamp_max"}


def _rows(name: str, *columns: Any) -> list[tuple[Any, ...]]:
    """The arguments of each call. One that is not a list goes to all of them."""
    lengths = {len(column) for column in columns if isinstance(column, list | tuple)}
    if len(lengths) != 1 or 0 in lengths:
        raise RuntimeError(f"_foreach_{name}: the lists have the lengths {sorted(lengths)}; pass equal ones, not empty")
    (length,) = lengths
    return list(zip(*(each if isinstance(each, list | tuple) else [each] * length for each in columns), strict=True))


def _foreach(method: str) -> Callable[..., Any]:
    def apply(self: Sequence[Tensor], *args: Any, **kwargs: Any) -> Any:
        """Calls the method of this name on each tensor, with the matching item of every argument that is a list."""
        results = tuple(getattr(first, method)(*rest, **kwargs) for first, *rest in _rows(method, self, *args))
        return self if method.endswith("_") else results

    return apply


def _foreach_with_value(method: str) -> Callable[..., Any]:
    def apply(
        self: Sequence[Tensor],
        tensor1: Sequence[Tensor],
        tensor2: Sequence[Tensor],
        value: Any = 1,
        *,
        scalars: Any = None,
    ) -> Any:
        """Calls the method of this name on each tensor, with one value for all or one for each."""
        values = value if scalars is None else scalars
        rows = _rows(method, self, tensor1, tensor2, values.tolist() if isinstance(values, Tensor) else values)
        results = tuple(getattr(first, method)(left, right, value=factor) for first, left, right, factor in rows)
        return self if method.endswith("_") else results

    return apply


def _foreach_pow(self: Any, exponent: Any) -> tuple[Tensor, ...]:
    """The powers of a list of bases, or of one base to a list of exponents."""
    return tuple(base**power for base, power in _rows("pow", self, exponent))


def _foreach_norm(self: Sequence[Tensor], ord: float = 2, dtype: wick.dtype | None = None) -> tuple[Tensor, ...]:
    """The vector norm of each tensor."""
    return tuple(wick.linalg.vector_norm(tensor, ord, dtype=dtype) for (tensor,) in _rows("norm", self))


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name + end: _foreach(_SYNONYMS.get(name, name) + end)
        for name in (*_UNARY.split(), *_WITH_OPERANDS.split(), *_SYNONYMS)
        for end in ("", "_")
    },
    **{name: _foreach(name) for name in ("clone", "copy_", "max", "mm", "zero_")},
    **{name: _foreach_with_value(name) for name in ("addcdiv", "addcdiv_", "addcmul", "addcmul_")},
    "norm": _foreach_norm,
    "pow": _foreach_pow,
}
globals().update({f"_foreach_{name}": function for name, function in _FUNCTIONS.items()})
