"""Invertible functions, for `TransformedDistribution` and for constrained parameters."""

from __future__ import annotations

import math
from typing import Any

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions._transform import ComposeTransform, IndependentTransform, Transform, _spanning
from wick.distributions.distribution import Shape
from wick.distributions.utils import _sum_rightmost, broadcast_all
from wick.nn.functional import logsigmoid

__all__ = [
    "AbsTransform",
    "AffineTransform",
    "ComposeTransform",
    "ExpTransform",
    "IndependentTransform",
    "LowerCholeskyTransform",
    "PowerTransform",
    "ReshapeTransform",
    "SigmoidTransform",
    "SoftmaxTransform",
    "SoftplusTransform",
    "StickBreakingTransform",
    "TanhTransform",
    "Transform",
    "identity_transform",
]

identity_transform = ComposeTransform([])


class _Fixed(Transform):
    """A transform that has no parameters."""

    def _definition(self) -> tuple[Any, ...]:
        return ()


class _Rising(_Fixed):
    """A rising function of each real number."""

    domain = constraints.real
    bijective = True
    sign = 1


def _inside_unit_interval(probs: Tensor) -> Tensor:
    limits = wick.finfo(probs.dtype)
    return probs.clamp(limits.tiny, 1 - limits.eps)


class ExpTransform(_Rising):
    """The exponential."""

    codomain = constraints.positive

    def _call(self, x: Tensor) -> Tensor:
        return x.exp()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x


class SigmoidTransform(_Rising):
    """The logistic function."""

    codomain = constraints.unit_interval

    def _call(self, x: Tensor) -> Tensor:
        return _inside_unit_interval(x.sigmoid())

    def _inverse(self, y: Tensor) -> Tensor:
        return _inside_unit_interval(y).logit()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return logsigmoid(x) + logsigmoid(-x)


class SoftplusTransform(_Rising):
    """`log(1 + exp(x))`."""

    codomain = constraints.positive

    def _call(self, x: Tensor) -> Tensor:
        return -logsigmoid(-x)

    def _inverse(self, y: Tensor) -> Tensor:
        return y + (-(-y).expm1()).log()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return logsigmoid(x)


class TanhTransform(_Rising):
    """The hyperbolic tangent. Give it `cache_size=1`, since a result that rounds to 1 has no finite inverse."""

    codomain = constraints.interval(-1.0, 1.0)

    def _call(self, x: Tensor) -> Tensor:
        return x.tanh()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.atanh()

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return math.log(4) + logsigmoid(2 * x) + logsigmoid(-2 * x)


class AbsTransform(_Fixed):
    """The absolute value."""

    domain = constraints.real
    codomain = constraints.positive

    def _call(self, x: Tensor) -> Tensor:
        return x.abs()

    def _inverse(self, y: Tensor) -> Tensor:
        return y


class SoftmaxTransform(_Fixed):
    """The softmax over the last dimension. `StickBreakingTransform` is the one-to-one map to the simplex."""

    domain = constraints.real_vector
    codomain = constraints.simplex

    def _call(self, x: Tensor) -> Tensor:
        return x.softmax(-1)

    def _inverse(self, y: Tensor) -> Tensor:
        return y.log()


class LowerCholeskyTransform(_Fixed):
    """Keeps a matrix's lower triangle, with the exponential of its diagonal."""

    domain = constraints.independent(constraints.real, 2)
    codomain = constraints.lower_cholesky

    def _call(self, x: Tensor) -> Tensor:
        return x.tril(-1) + x.diagonal(0, -2, -1).exp().diag_embed()

    def _inverse(self, y: Tensor) -> Tensor:
        return y.tril(-1) + y.diagonal(0, -2, -1).log().diag_embed()


class StickBreakingTransform(_Fixed):
    """Maps n numbers to n + 1 probabilities. Each says how much to take of what is left; zeros give equal parts."""

    domain = constraints.real_vector
    codomain = constraints.simplex
    bijective = True

    def _call(self, x: Tensor) -> Tensor:
        shares = _inside_unit_interval((x - self._offsets(x)).sigmoid())
        one = x.new_ones((*x.shape[:-1], 1))
        return wick.cat([shares, one], -1) * wick.cat([one, (1 - shares).cumprod(-1)], -1)

    def _inverse(self, y: Tensor) -> Tensor:
        parts = y[..., :-1]
        left = (1 - parts.cumsum(-1)).clamp_min(wick.finfo(y.dtype).tiny)
        return parts.log() - left.log() + self._offsets(parts)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (logsigmoid(self._offsets(x) - x) + y[..., :-1].log()).sum(-1)

    def forward_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] + 1)

    def inverse_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], shape[-1] - 1)

    @staticmethod
    def _offsets(x: Tensor) -> Tensor:
        return wick.arange(x.size(-1), 0, -1, dtype=x.dtype, device=x.device).log()


class _Broadcasting(Transform):
    """A one-to-one function of each element, whose parameters broadcast with its argument."""

    bijective = True

    def forward_shape(self, shape: Shape) -> Shape:
        return wick.broadcast_shapes(shape, *(getattr(each, "shape", ()) for each in self._definition() or ()))

    def inverse_shape(self, shape: Shape) -> Shape:
        return self.forward_shape(shape)


class PowerTransform(_Broadcasting):
    """`x ** exponent`, for positive `x`."""

    domain = constraints.positive
    codomain = constraints.positive

    def __init__(self, exponent: Tensor | float, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        (self.exponent,) = broadcast_all(exponent)

    def _definition(self) -> tuple[Any, ...]:
        return (self.exponent,)

    @property
    def sign(self) -> Any:
        return self.exponent.sign()

    def _call(self, x: Tensor) -> Tensor:
        return x**self.exponent

    def _inverse(self, y: Tensor) -> Tensor:
        return y ** (1 / self.exponent)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return (self.exponent * y / x).abs().log()


class AffineTransform(_Broadcasting):
    """`loc + scale * x`. The last `event_dim` dimensions count as one value."""

    def __init__(self, loc: Tensor | float, scale: Tensor | float, event_dim: int = 0, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.loc = loc
        self.scale = scale
        self.domain = self.codomain = _spanning(constraints.real, event_dim)

    def _definition(self) -> tuple[Any, ...]:
        return self.loc, self.scale

    @property
    def sign(self) -> Any:
        return self.scale.sign() if isinstance(self.scale, Tensor) else int(self.scale > 0) - int(self.scale < 0)

    def _call(self, x: Tensor) -> Tensor:
        return self.loc + self.scale * x

    def _inverse(self, y: Tensor) -> Tensor:
        return (y - self.loc) / self.scale

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        scale = self.scale if isinstance(self.scale, Tensor) else x.new_tensor(self.scale)
        return _sum_rightmost(scale.abs().log().expand(self.forward_shape(x.shape)), self.event_dim)


class ReshapeTransform(Transform):
    """Reshapes the last dimensions from `in_shape` to `out_shape`."""

    bijective = True

    def __init__(self, in_shape: Shape, out_shape: Shape, cache_size: int = 0) -> None:
        if math.prod(in_shape) != math.prod(out_shape):
            raise ValueError(f"ReshapeTransform: {list(in_shape)} and {list(out_shape)} must have as many elements")
        super().__init__(cache_size)
        self.in_shape = wick.Size(in_shape)
        self.out_shape = wick.Size(out_shape)
        self.domain = constraints.independent(constraints.real, len(in_shape))
        self.codomain = constraints.independent(constraints.real, len(out_shape))

    def _call(self, x: Tensor) -> Tensor:
        return x.reshape(self.forward_shape(x.shape))

    def _inverse(self, y: Tensor) -> Tensor:
        return y.reshape(self.inverse_shape(y.shape))

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return x.new_zeros(_before(self.in_shape, x.shape))

    def forward_shape(self, shape: Shape) -> Shape:
        return (*_before(self.in_shape, shape), *self.out_shape)

    def inverse_shape(self, shape: Shape) -> Shape:
        return (*_before(self.out_shape, shape), *self.in_shape)


def _before(end: Shape, shape: Shape) -> Shape:
    kept = len(shape) - len(end)
    if tuple(shape[kept:]) != tuple(end):
        raise ValueError(f"ReshapeTransform: the shape is {list(shape)}; it must end in {list(end)}")
    return shape[:kept]
