"""Compares gradients with finite differences.

The inputs are moved in place and put back, unlike in the C++ library's check, because a Python function often reaches
them by another way than its arguments, such as a module's parameters.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import wick
from wick import Tensor
from wick.autograd.functional import _pull_back
from wick.autograd.grad_mode import enable_grad
from wick.functional import _as_reals

__all__ = ["GradcheckError", "gradcheck", "gradgradcheck"]

# PyTorch's options for checks of things that Wick does not have, or for quicker ways to make the same check.
_NEEDLESS_OPTIONS = {
    "check_backward_ad",
    "check_batched_grad",
    "check_grad_dtypes",
    "check_rev_over_rev",
    "check_undefined_grad",
    "fast_mode",
    "gen_non_contig_grad_outputs",
    "masked",
    "nondet_tol",
}
_FORWARD_MODE_OPTIONS = {"check_batched_forward_grad", "check_forward_ad", "check_fwd_over_rev"}


class GradcheckError(RuntimeError):
    """A gradient differs from its finite differences."""


def _as_tuple(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, tuple | list) else (values,)


def _requires_grad(value: object) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _flat(tensor: Tensor) -> Tensor:
    return _as_reals(tensor).reshape(-1).to("cpu", wick.float64, copy=True)


def _finite_differences(evaluate: Callable[[], Tensor], x: Tensor, rows: int, eps: float) -> Tensor:
    elements = _as_reals(x.data)
    if any(stride == 0 and size > 1 for stride, size in zip(elements.stride(), elements.shape, strict=True)):
        raise RuntimeError(f"gradcheck: an input has the strides {x.stride()}, so its elements overlap; clone it")
    original = elements.clone(memory_format=wick.contiguous_format)
    jacobian = wick.zeros(rows, elements.numel(), dtype=wick.float64, device="cpu")

    def value_at(index: int, step: float) -> Tensor:
        moved = original.clone()
        moved.view(-1)[index] += step
        elements.copy_(moved)
        return evaluate().detach()

    try:
        for column in range(elements.numel()):
            jacobian[:, column] = (value_at(column, eps) - value_at(column, -eps)) / (2 * eps)
    finally:
        elements.copy_(original)
    return jacobian


def _derivatives(output: Tensor, variables: tuple[Tensor, ...]) -> list[Tensor]:
    jacobians = [wick.zeros(len(output), _as_reals(x).numel(), dtype=wick.float64, device="cpu") for x in variables]
    for row, seed in enumerate(wick.eye(len(output), dtype=wick.float64, device="cpu")):
        for jacobian, gradient in zip(jacobians, _pull_back((output,), variables, [seed], False), strict=True):
            if gradient is not None:
                jacobian[row] = _flat(gradient)
    return jacobians


@enable_grad()
def gradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    **options: Any,
) -> bool:
    """Whether the whole Jacobian of `func(*inputs)`, for each input that requires grad, matches finite differences.

    A derivative may be off by `atol + rtol * abs(difference)`. The defaults are meant for float64.
    """
    for name, value in options.items():
        if name not in _NEEDLESS_OPTIONS | _FORWARD_MODE_OPTIONS:
            raise TypeError(f"gradcheck: it has no option {name}; leave that out")
        if value and name in _FORWARD_MODE_OPTIONS:
            raise NotImplementedError(f"gradcheck: Wick lacks forward-mode differentiation; leave out {name}")
    arguments = _as_tuple(inputs)
    variables = {position: x for position, x in enumerate(arguments) if _requires_grad(x)}
    if not variables:
        raise ValueError("gradcheck: no input requires grad; call requires_grad_() on one")
    for position, x in variables.items():
        if _as_reals(x).dtype != wick.float64:
            warnings.warn(f"gradcheck: input {position} is {x.dtype}, which is coarse; use float64", stacklevel=3)

    def evaluate() -> Tensor:
        outputs = [y for y in _as_tuple(func(*arguments)) if isinstance(y, Tensor)]
        # Outputs that are marked as having no gradient are left out, unless there are no others.
        checked = [y for y in outputs if y.requires_grad] or [y for y in outputs if _as_reals(y).is_floating_point()]
        return wick.cat([_flat(y) for y in checked]) if checked else wick.zeros(0)

    output = evaluate()
    for (position, x), found in zip(variables.items(), _derivatives(output, tuple(variables.values())), strict=True):
        expected = _finite_differences(evaluate, x, len(output), eps)
        for row, column in (~wick.isclose(found, expected, rtol=rtol, atol=atol)).nonzero().tolist():
            if not raise_exception:
                return False
            raise GradcheckError(
                f"gradcheck: the derivative of output element {row} by element {column} of input {position} is "
                f"{found[row, column].item()}, but finite differences give {expected[row, column].item()}; "
                "check the formula, or move the input off a kink"
            )
    return True


@enable_grad()
def gradgradcheck(
    func: Callable[..., Any],
    inputs: Tensor | Sequence[Any],
    grad_outputs: Tensor | Sequence[Tensor] | None = None,
    **options: Any,
) -> bool:
    """`gradcheck` for the second derivatives, with the same options. `grad_outputs` are random by default."""
    arguments = _as_tuple(inputs)
    variables = tuple(filter(_requires_grad, arguments))

    def outputs() -> tuple[Tensor, ...]:
        return tuple(filter(_requires_grad, _as_tuple(func(*arguments))))

    if grad_outputs is None:
        grad_outputs = [wick.randn_like(y).requires_grad_() for y in outputs()]
    seeds = _as_tuple(grad_outputs)
    return gradcheck(lambda *_: _pull_back(outputs(), variables, seeds, True), (*arguments, *seeds), **options)
