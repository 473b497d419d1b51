"""Differentiable draws from the gamma distribution, on which several others are built."""

from __future__ import annotations

import math
from typing import Any

import wick
from wick import Tensor
from wick.autograd.function import Function, once_differentiable

# Below this log of x, the gamma CDF equals the first term of its series in float64.
_LOG_TINY = -40
# The step of a central difference, in standard deviations. It balances truncation against rounding.
_STEP = 1e-4


def log_standard_gamma(concentration: Tensor) -> Tensor:
    """The logs of draws with the rate 1. With a small concentration, the draws themselves would underflow."""
    logs: Tensor = _LogGamma.apply(concentration)
    return logs


def _draw_logs(shape: Tensor) -> Tensor:
    """The rejection method of Marsaglia and Tsang (2000) for `shape + 1`, and their step from there down to `shape`."""
    center = shape + 2 / 3
    logs = wick.full_like(shape, math.nan)
    is_pending = (shape >= 0) & shape.isfinite()
    while is_pending.any():
        normal = wick.randn_like(shape)
        log_ratio = 3 * (normal / (9 * center).sqrt()).log1p()
        # A ratio that would be negative makes this NaN, and so is rejected.
        log_chance = normal.square() / 2 + center * (log_ratio - log_ratio.expm1())
        is_accepted = is_pending & (wick.rand_like(shape).log() < log_chance)
        logs = wick.where(is_accepted, center.log() + log_ratio, logs)
        is_pending &= ~is_accepted
    return logs - wick.empty_like(shape).exponential_() / shape


def _slope(shape: Tensor, logs: Tensor) -> Tensor:
    """How the log of a draw moves with the shape while its CDF is held fixed (Figurnov and others, 2018)."""
    draws = logs.exp()
    step = _STEP * shape.minimum(shape.sqrt())
    # The smaller tail is the one that is computed precisely.
    lower = wick.igamma(shape - step, draws) - wick.igamma(shape + step, draws)
    upper = wick.igammac(shape + step, draws) - wick.igammac(shape - step, draws)
    density = (shape * logs - draws - shape.lgamma()).exp()
    slope = wick.where(draws < shape, lower, upper) / (2 * step * density)
    return wick.where(logs < _LOG_TINY, ((shape + 1).digamma() - logs) / shape, slope)


class _LogGamma(Function):
    @staticmethod
    def forward(ctx: Any, concentration: Tensor) -> Tensor:
        shape = concentration.double()
        logs = _draw_logs(shape)
        ctx.save_for_backward(shape, logs)
        return logs.to(wick.result_type(concentration, 1.0), copy=True)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        return grad * _slope(*ctx.saved_tensors).to(grad.dtype)
