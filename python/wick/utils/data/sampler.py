"""The orders in which a loader reads a dataset."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, Generic, TypeVar

import wick
from wick.utils.data._utils.draws import device_of, random_order, random_seed

_T_co = TypeVar("_T_co", covariant=True)

# Sampling with replacement may be asked for more indices than would fit in memory.
_DRAWS_AT_ONCE = 4096


def _require_count(owner: str, name: str, value: object) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value <= 0:
        raise ValueError(f"{owner}: {name} is {value!r}; it should be a positive integer")


def _require_flag(owner: str, name: str, value: object, error: type[Exception] = ValueError) -> None:
    if not isinstance(value, bool):
        raise error(f"{owner}: {name} is {value!r}; it should be True or False")


class Sampler(Generic[_T_co]):
    """Yields the keys of a dataset's samples. A subclass defines `__iter__`, and usually `__len__`."""

    def __init__(self, data_source: Sized | None = None) -> None:
        """Older subclasses pass their dataset, which is not kept."""

    def __iter__(self) -> Iterator[_T_co]:
        raise NotImplementedError(f"Sampler: {type(self).__name__} has no __iter__; define one")


class SequentialSampler(Sampler[int]):
    """Every index, in order."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.data_source)))

    def __len__(self) -> int:
        return len(self.data_source)


class RandomSampler(Sampler[int]):
    """`num_samples` random indices, by default as many as there are. Without replacement, whole shuffles."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: wick.Generator | None = None,
    ) -> None:
        self.data_source = data_source
        self.replacement = replacement
        self._num_samples = num_samples
        self.generator = generator
        _require_flag("RandomSampler", "replacement", replacement, TypeError)
        _require_count("RandomSampler", "num_samples", self.num_samples)

    @property
    def num_samples(self) -> int:
        """The length of an epoch, which follows that of the dataset unless it was given."""
        return len(self.data_source) if self._num_samples is None else self._num_samples

    def __iter__(self) -> Iterator[int]:
        count, left = len(self.data_source), self.num_samples
        if count == 0 and left > 0:
            raise ValueError(f"RandomSampler: {left} samples are wanted from an empty dataset; fill it first")
        # A generator of its own keeps the order from depending on what else the program draws meanwhile.
        generator = self.generator or wick.Generator().manual_seed(random_seed(None))
        while left > 0:
            if self.replacement:
                size = (min(left, _DRAWS_AT_ONCE),)
                indices = wick.randint(count, size, generator=generator, device=device_of(generator)).tolist()
            else:
                indices = random_order(count, generator)
            yield from itertools.islice(indices, left)
            left -= len(indices)

    def __len__(self) -> int:
        return self.num_samples


class SubsetRandomSampler(Sampler[int]):
    """The given indices, shuffled."""

    def __init__(self, indices: Sequence[int], generator: wick.Generator | None = None) -> None:
        self.indices = indices
        self.generator = generator

    def __iter__(self) -> Iterator[int]:
        for position in random_order(len(self.indices), self.generator):
            yield self.indices[position]

    def __len__(self) -> int:
        return len(self.indices)


class WeightedRandomSampler(Sampler[int]):
    """`num_samples` indices, each drawn in proportion to its weight."""

    def __init__(
        self, weights: Any, num_samples: int, replacement: bool = True, generator: wick.Generator | None = None
    ) -> None:
        _require_count("WeightedRandomSampler", "num_samples", num_samples)
        _require_flag("WeightedRandomSampler", "replacement", replacement)
        self.weights = wick.as_tensor(weights, dtype=wick.float64)
        if self.weights.dim() != 1:
            raise ValueError(f"WeightedRandomSampler: the weights are {tuple(self.weights.shape)}; pass a vector")
        self.num_samples = num_samples
        self.replacement = replacement
        self.generator = generator

    def __iter__(self) -> Iterator[int]:
        yield from wick.multinomial(self.weights, self.num_samples, self.replacement, generator=self.generator).tolist()

    def __len__(self) -> int:
        return self.num_samples


class BatchSampler(Sampler[list[int]]):
    """Another sampler's indices, in lists of `batch_size`. The last list may be shorter, unless it is dropped."""

    def __init__(self, sampler: Iterable[Any], batch_size: int, drop_last: bool) -> None:
        _require_count("BatchSampler", "batch_size", batch_size)
        _require_flag("BatchSampler", "drop_last", drop_last)
        self.sampler = sampler
        self.batch_size = batch_size
        self.drop_last = drop_last

    def __iter__(self) -> Iterator[list[int]]:
        indices = iter(self.sampler)
        while batch := list(itertools.islice(indices, self.batch_size)):
            if len(batch) == self.batch_size or not self.drop_last:
                yield batch

    def __len__(self) -> int:
        return batch_count(len(self.sampler), self.batch_size, self.drop_last)  # type: ignore[arg-type]


def batch_count(samples: int, batch_size: int, drop_last: bool) -> int:
    """The number of batches that so many samples make."""
    return samples // batch_size if drop_last else -(-samples // batch_size)
