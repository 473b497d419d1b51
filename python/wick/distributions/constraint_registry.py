"""Transforms from all real values onto the sets that constraints describe."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from wick.distributions import constraints
from wick.distributions._transform import ComposeTransform, IndependentTransform, Transform
from wick.distributions.constraints import Constraint
from wick.distributions.transforms import (
    AffineTransform,
    ExpTransform,
    LowerCholeskyTransform,
    SigmoidTransform,
    SoftmaxTransform,
    StickBreakingTransform,
    identity_transform,
)

Factory: TypeAlias = Callable[[Any], Transform]


class ConstraintRegistry:
    """Gives a transform for a constraint, by the constraint's class."""

    def __init__(self) -> None:
        self._registry: dict[type, Factory] = {}

    def register(self, constraint: Constraint | type[Constraint], factory: Factory | None = None) -> Any:
        """Sets the function that makes the transform for a class of constraints. It also serves as a decorator."""
        if factory is None:
            return lambda factory: self.register(constraint, factory)
        kind = type(constraint) if isinstance(constraint, Constraint) else constraint
        if not (isinstance(kind, type) and issubclass(kind, Constraint)):
            raise TypeError(f"register: got {constraint!r}; pass a Constraint, or a class of them")
        self._registry[kind] = factory
        return factory

    def __call__(self, constraint: Constraint) -> Transform:
        if type(constraint) not in self._registry:
            raise NotImplementedError(f"ConstraintRegistry: there is no transform for {constraint!r}; register one")
        return self._registry[type(constraint)](constraint)


def _onto_interval(bounds: Any) -> Transform:
    return ComposeTransform(
        [SigmoidTransform(), AffineTransform(bounds.lower_bound, bounds.upper_bound - bounds.lower_bound)]
    )


def _with_usual_transforms(onto_simplex: type[Transform]) -> ConstraintRegistry:
    registry = ConstraintRegistry()
    registry.register(constraints.real, lambda _: identity_transform)
    registry.register(constraints.simplex, lambda _: onto_simplex())
    registry.register(
        constraints.independent,
        lambda each: IndependentTransform(registry(each.base_constraint), each.reinterpreted_batch_ndims),
    )
    registry.register(
        constraints.less_than, lambda each: ComposeTransform([ExpTransform(), AffineTransform(each.upper_bound, -1)])
    )
    for above in (constraints.greater_than, constraints.greater_than_eq):
        registry.register(above, lambda each: ComposeTransform([ExpTransform(), AffineTransform(each.lower_bound, 1)]))
    for between in (constraints.interval, constraints.half_open_interval):
        registry.register(between, _onto_interval)
    return registry


# The transforms of `biject_to` are one-to-one, and have Jacobians. Those of `transform_to` need only be onto.
biject_to = _with_usual_transforms(StickBreakingTransform)
transform_to = _with_usual_transforms(SoftmaxTransform)
transform_to.register(constraints.lower_cholesky, lambda _: LowerCholeskyTransform())
