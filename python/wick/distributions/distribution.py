"""The base class of probability distributions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import wick
from wick import Tensor
from wick.distributions import constraints
from wick.distributions.constraints import Constraint
from wick.distributions.utils import lazy_property

Shape: TypeAlias = Sequence[int]


class Distribution:
    """A batch of distributions. A draw from one has `event_shape`, and the batch has `batch_shape`.

    Parameters and values are checked against `arg_constraints` and `support`, unless `validate_args` is False.
    """

    arg_constraints: ClassVar[Mapping[str, Constraint]] = {}
    support: Any = None
    has_rsample: Any = False
    has_enumerate_support: Any = False
    _validate_args = __debug__

    def __init__(self, batch_shape: Shape = (), event_shape: Shape = (), validate_args: bool | None = None) -> None:
        self._batch_shape = wick.Size(batch_shape)
        self._event_shape = wick.Size(event_shape)
        if validate_args is not None:
            self._validate_args = validate_args
        if not self._validate_args:
            return
        for name, constraint in self.arg_constraints.items():
            is_derived = name not in vars(self) and isinstance(getattr(type(self), name, None), lazy_property)
            if not (is_derived or constraints.is_dependent(constraint)):
                self._require_within(constraint, name, wick.as_tensor(getattr(self, name)))

    @staticmethod
    def set_default_validate_args(value: bool) -> None:
        """Sets whether distributions check their parameters and values when they are not told."""
        if value not in (True, False):
            raise ValueError(f"set_default_validate_args: got {value!r}; pass True or False")
        Distribution._validate_args = value

    def __repr__(self) -> str:
        shown = {name: wick.as_tensor(vars(self)[name]) for name in self.arg_constraints if name in vars(self)}
        parts = (f"{name}: {value if value.numel() == 1 else value.shape}" for name, value in shown.items())
        return f"{type(self).__name__}({', '.join(parts)})"

    @property
    def batch_shape(self) -> wick.Size:
        """The shape of the batch of distributions."""
        return self._batch_shape

    @property
    def event_shape(self) -> wick.Size:
        """The shape of one draw from one distribution."""
        return self._event_shape

    @property
    def mean(self) -> Tensor:
        """The expected value."""
        raise self._lacks("mean")

    @property
    def mode(self) -> Tensor:
        """The most likely value."""
        raise self._lacks("mode")

    @property
    def variance(self) -> Tensor:
        """The variance of each element."""
        raise self._lacks("variance")

    @property
    def stddev(self) -> Tensor:
        """The standard deviation of each element."""
        return self.variance.sqrt()

    def sample(self, sample_shape: Shape = ()) -> Tensor:
        """Draws a tensor of the shape `sample_shape + batch_shape + event_shape`, with no gradient."""
        with wick.no_grad():
            return self.rsample(sample_shape)

    def rsample(self, sample_shape: Shape = ()) -> Tensor:
        """Like `sample`, but differentiable in the parameters. See `has_rsample`."""
        raise self._lacks("rsample")

    def sample_n(self, n: int) -> Tensor:
        """`sample((n,))`."""
        return self.sample((n,))

    def log_prob(self, value: Tensor) -> Tensor:
        """The log of the density, or of the mass, at each value."""
        raise self._lacks("log_prob")

    def cdf(self, value: Tensor) -> Tensor:
        """The probability of a draw that is at most each value."""
        raise self._lacks("cdf")

    def icdf(self, value: Tensor) -> Tensor:
        """The inverse of `cdf`."""
        raise self._lacks("icdf")

    def enumerate_support(self, expand: bool = True) -> Tensor:
        """All possible values, along the first dimension. With `expand`, they are repeated over the batch."""
        raise self._lacks("enumerate_support")

    def entropy(self) -> Tensor:
        """The entropy of each distribution, in nats."""
        raise self._lacks("entropy")

    def perplexity(self) -> Tensor:
        """The exponential of the entropy."""
        return self.entropy().exp()

    def expand(self, batch_shape: Shape, _instance: Distribution | None = None) -> Any:
        """The same distributions as a larger batch, which copies no parameter.

        A subclass with its own `__init__` overrides this, and passes what `_get_checked_instance` gives it.
        """
        if _instance is None and not type(self).__init__.__module__.startswith(f"{__package__}."):
            raise self._lacks("expand")
        new = object.__new__(type(self)) if _instance is None else _instance

        def expanded(name: str, value: Any) -> Any:
            if isinstance(value, Distribution):
                return value.expand((*batch_shape, *value.batch_shape[len(self.batch_shape) :]))
            if isinstance(value, Tensor) and name in self.arg_constraints:
                return value.expand((*batch_shape, *value.shape[len(self.batch_shape) :]))
            return value

        vars(new).update({name: expanded(name, value) for name, value in vars(self).items() if name not in vars(new)})
        new._batch_shape = wick.Size(batch_shape)
        return new

    def _get_checked_instance(self, cls: type, _instance: Distribution | None = None) -> Any:
        if _instance is None and type(self).__init__ is not cls.__init__:  # type: ignore[misc]
            raise self._lacks("expand")
        return object.__new__(type(self)) if _instance is None else _instance

    def _extended_shape(self, sample_shape: Shape = ()) -> wick.Size:
        return wick.Size((*sample_shape, *self._batch_shape, *self._event_shape))

    def _over_batch(self, values: Tensor, expand: bool) -> Tensor:
        """The result of `enumerate_support`, from the values of one distribution."""
        values = values.view((-1, *[1] * len(self._batch_shape), *self._event_shape))
        return values.expand(self._extended_shape((len(values),))) if expand else values

    def _check_value(self, value: Tensor) -> None:
        if self._validate_args:
            self._validate_sample(value)

    def _validate_sample(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise ValueError(f"{type(self).__name__}: the value is a {type(value).__name__}; pass a tensor")
        sizes = zip(reversed(value.shape), reversed(self._extended_shape()), strict=False)
        is_event = value.shape[value.dim() - len(self._event_shape) :] == self._event_shape
        if not is_event or any(given != own and 1 not in (given, own) for given, own in sizes):
            raise ValueError(
                f"{type(self).__name__}: the value has the shape {list(value.shape)}; it must end in the event shape "
                f"{list(self._event_shape)}, and before that broadcast with the batch shape {list(self._batch_shape)}"
            )
        if (support := self.support) is not None:
            self._require_within(support, "the value", value)

    def _require_within(self, constraint: Constraint, name: str, value: Tensor) -> None:
        if not constraint.check(value).all():
            raise ValueError(f"{type(self).__name__}: {name} must satisfy {constraint!r}, but is\n{value}")

    def _lacks(self, name: str) -> NotImplementedError:
        return NotImplementedError(f"{name}: {type(self).__name__} does not define it")
