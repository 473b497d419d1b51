"""The base class of transforms, and those that are made of others."""

from __future__ import annotations

import copy
import math
from typing import Any

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.constraints import Constraint
from wick.distributions.distribution import Shape
from wick.distributions.utils import _sum_rightmost


class Transform:
    """A function from `domain` to `codomain` that has an inverse, `inv`, and knows how it stretches volumes.

    A subclass defines `_call`, `_inverse` and `log_abs_det_jacobian`. With `cache_size=1` the last pair of values is
    kept, so that the inverse of a result is exact.
    """

    bijective: Any = False
    domain: Any
    codomain: Any

    def __init__(self, cache_size: int = 0) -> None:
        if cache_size not in (0, 1):
            raise ValueError(f"{type(self).__name__}: cache_size is {cache_size}; it must be 0 or 1")
        self._cache_size = cache_size
        self._cached_x_y: tuple[Tensor, Tensor] | None = None

    def __call__(self, x: Tensor) -> Tensor:
        if self._cached_x_y is not None and x is self._cached_x_y[0]:
            return self._cached_x_y[1]
        y = self._call(x)
        if self._cache_size:
            self._cached_x_y = x, y
        return y

    def _inv_call(self, y: Tensor) -> Tensor:
        if self._cached_x_y is not None and y is self._cached_x_y[1]:
            return self._cached_x_y[0]
        x = self._inverse(y)
        if self._cache_size:
            self._cached_x_y = x, y
        return x

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Transform) or (own := self._definition()) is None:
            return self is other
        return type(self) is type(other) and all(map(_are_equal, own, other._definition() or ()))

    def _definition(self) -> tuple[Any, ...] | None:
        """What tells apart the transforms of this class, if that is known."""
        return None

    @property
    def event_dim(self) -> int:
        """How many dimensions one value spans, if that is the same on both sides."""
        if self.domain.event_dim != self.codomain.event_dim:
            raise ValueError("event_dim: the two sides differ; read domain.event_dim or codomain.event_dim")
        return int(self.domain.event_dim)

    @property
    def inv(self) -> Transform:
        """The inverse transform."""
        return _InverseTransform(self)

    @property
    def sign(self) -> Any:
        """1 if the function rises, and -1 if it falls."""
        raise self._lacks("sign")

    def with_cache(self, cache_size: int = 1) -> Transform:
        """The same function with this size of cache."""
        if cache_size == self._cache_size:
            return self
        new = copy.copy(self)
        Transform.__init__(new, cache_size)
        return new

    def _call(self, x: Tensor) -> Tensor:
        raise self._lacks("_call")

    def _inverse(self, y: Tensor) -> Tensor:
        raise self._lacks("_inverse")

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        """The log of the factor by which volumes grow at `x`, whose image is `y`."""
        raise self._lacks("log_abs_det_jacobian")

    def forward_shape(self, shape: Shape) -> Shape:
        """The shape of the result for an argument of this shape."""
        return shape

    def inverse_shape(self, shape: Shape) -> Shape:
        """`forward_shape` of the inverse."""
        return shape

    def _lacks(self, name: str) -> NotImplementedError:
        return NotImplementedError(f"{name}: {type(self).__name__} does not define it")


def _are_equal(left: Any, right: Any) -> bool:
    same = left == right
    return bool(same.all() if isinstance(same, Tensor) else same)


class _InverseTransform(Transform):
    def __init__(self, transform: Transform) -> None:
        super().__init__()
        self._inv = transform
        self.bijective = transform.bijective

    def __repr__(self) -> str:
        return f"_InverseTransform({self._inv!r})"

    def _definition(self) -> tuple[Any, ...]:
        return (self._inv,)

    @property
    def domain(self) -> Any:
        return self._inv.codomain

    @property
    def codomain(self) -> Any:
        return self._inv.domain

    @property
    def sign(self) -> Any:
        return self._inv.sign

    @property
    def inv(self) -> Any:
        return self._inv

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self._inv.with_cache(cache_size).inv

    def _call(self, x: Tensor) -> Tensor:
        return self._inv._inv_call(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return -self._inv.log_abs_det_jacobian(y, x)

    def forward_shape(self, shape: Shape) -> Shape:
        return self._inv.inverse_shape(shape)

    def inverse_shape(self, shape: Shape) -> Shape:
        return self._inv.forward_shape(shape)


def _spanning(constraint: Constraint, event_dim: int) -> Constraint:
    extra = event_dim - constraint.event_dim
    return constraints.independent(constraint, extra) if extra > 0 else constraint


class ComposeTransform(Transform):
    """Applies its parts in order."""

    def __init__(self, parts: list[Transform], cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.parts = [part.with_cache(cache_size) for part in parts] if cache_size else parts
        self.bijective = all(part.bijective for part in parts)
        # A value must span enough dimensions for every part. `gained` is how many the parts so far have added.
        rank = gained = 0
        for part in parts:
            rank = max(rank, part.domain.event_dim - gained)
            gained += part.codomain.event_dim - part.domain.event_dim
        self.domain = _spanning(parts[0].domain, rank) if parts else constraints.real
        self.codomain = _spanning(parts[-1].codomain, rank + gained) if parts else constraints.real

    def __repr__(self) -> str:
        return f"{type(self).__name__}(\n    " + ",\n    ".join(map(repr, self.parts)) + "\n)"

    def _definition(self) -> tuple[Any, ...]:
        return (self.parts,)

    @property
    def sign(self) -> Any:
        return math.prod(part.sign for part in self.parts)

    @property
    def inv(self) -> Transform:
        return ComposeTransform([part.inv for part in reversed(self.parts)])

    def with_cache(self, cache_size: int = 1) -> Transform:
        return self if cache_size == self._cache_size else ComposeTransform(self.parts, cache_size)

    def _call(self, x: Tensor) -> Tensor:
        for part in self.parts:
            x = part(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        return self.inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        if not self.parts:
            return wick.zeros_like(x)
        terms = []
        rank = self.domain.event_dim
        for index, part in enumerate(self.parts, 1):
            image = y if index == len(self.parts) else part(x)
            terms.append(_sum_rightmost(part.log_abs_det_jacobian(x, image), rank - part.domain.event_dim))
            rank += part.codomain.event_dim - part.domain.event_dim
            x = image
        return sum(terms[1:], terms[0])

    def forward_shape(self, shape: Shape) -> Shape:
        for part in self.parts:
            shape = part.forward_shape(shape)
        return shape

    def inverse_shape(self, shape: Shape) -> Shape:
        return self.inv.forward_shape(shape)


class IndependentTransform(Transform):
    """Treats more of the last dimensions as one value, so that `log_abs_det_jacobian` sums over them."""

    def __init__(self, base_transform: Transform, reinterpreted_batch_ndims: int, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.base_transform = base_transform
        self.reinterpreted_batch_ndims = reinterpreted_batch_ndims
        self.bijective = base_transform.bijective
        self.domain = constraints.independent(base_transform.domain, reinterpreted_batch_ndims)
        self.codomain = constraints.independent(base_transform.codomain, reinterpreted_batch_ndims)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.base_transform!r}, {self.reinterpreted_batch_ndims})"

    @property
    def sign(self) -> Any:
        return self.base_transform.sign

    def _call(self, x: Tensor) -> Tensor:
        return self.base_transform(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self.base_transform.inv(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        return _sum_rightmost(self.base_transform.log_abs_det_jacobian(x, y), self.reinterpreted_batch_ndims)

    def forward_shape(self, shape: Shape) -> Shape:
        return self.base_transform.forward_shape(shape)

    def inverse_shape(self, shape: Shape) -> Shape:
        return self.base_transform.inverse_shape(shape)
