"""Datasets, and ways to combine and split them."""

from __future__ import annotations

import bisect
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

import wick
from wick import Tensor
from wick.utils.data._utils.draws import random_order

_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)


class Dataset(Generic[_T_co]):
    """Samples that are looked up by key.

    A subclass defines `__getitem__`, and usually `__len__`. If it has `__getitems__`, a loader calls that with the keys
    of a whole batch.
    """

    def __getitem__(self, index: Any) -> _T_co:
        raise NotImplementedError(f"Dataset: {type(self).__name__} has no __getitem__; define one")

    def __add__(self, other: Dataset[_T_co]) -> Dataset[_T_co]:
        return ConcatDataset([self, other])


class IterableDataset(Dataset[_T_co], Iterable[_T_co]):
    """A stream of samples. A subclass defines `__iter__`.

    Each worker of a loader iterates over its own copy, and can choose its share with `get_worker_info`.
    """

    def __add__(self, other: Dataset[_T_co]) -> Dataset[_T_co]:
        return ChainDataset([self, other])


def samples_at(dataset: Any, indices: Sequence[Any]) -> list[Any]:
    """The samples of a batch, in one call if the dataset offers that."""
    get_many = getattr(dataset, "__getitems__", None)
    return get_many(indices) if get_many else [dataset[index] for index in indices]


class TensorDataset(Dataset[tuple[Tensor, ...]]):
    """Each sample is a tuple of one row from each tensor."""

    def __init__(self, *tensors: Tensor) -> None:
        lengths = [tensor.size(0) for tensor in tensors]
        if len(set(lengths)) > 1:
            raise AssertionError(f"TensorDataset: size mismatch between tensors of {lengths} rows; make them equal")
        self.tensors = tensors

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(tensor[index] for tensor in self.tensors)

    def __len__(self) -> int:
        return self.tensors[0].size(0)


class StackDataset(Dataset[Any]):
    """Each sample has one from each dataset: in a tuple, or in a dict if they are given by keyword."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if bool(args) == bool(kwargs):
            raise ValueError("StackDataset: pass one or more datasets, either all by position or all by keyword")
        self.datasets: tuple[Any, ...] | dict[str, Any] = args or kwargs
        lengths = [len(dataset) for dataset in self._parts()]
        if len(set(lengths)) > 1:
            raise ValueError(f"StackDataset: the datasets have {lengths} samples; make them equal")
        self._length = lengths[0]

    def _parts(self) -> Iterable[Any]:
        return self.datasets.values() if isinstance(self.datasets, dict) else self.datasets

    def _sample(self, parts: Iterable[Any]) -> Any:
        return dict(zip(self.datasets, parts, strict=True)) if isinstance(self.datasets, dict) else tuple(parts)

    def __getitem__(self, index: Any) -> Any:
        return self._sample(dataset[index] for dataset in self._parts())

    def __getitems__(self, indices: list[Any]) -> list[Any]:
        columns = [samples_at(dataset, indices) for dataset in self._parts()]
        return [self._sample(parts) for _, *parts in zip(indices, *columns, strict=True)]

    def __len__(self) -> int:
        return self._length


class ConcatDataset(Dataset[_T_co]):
    """The samples of several datasets, one dataset after another."""

    def __init__(self, datasets: Iterable[Dataset[_T_co]]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise AssertionError("ConcatDataset: there are no datasets; pass at least one")
        if any(isinstance(dataset, IterableDataset) for dataset in self.datasets):
            raise AssertionError("ConcatDataset: an IterableDataset cannot be indexed; use ChainDataset")
        self.cumulative_sizes = self.cumsum(self.datasets)

    @staticmethod
    def cumsum(sequence: Iterable[Any]) -> list[int]:
        """The running totals of the datasets' lengths."""
        return list(itertools.accumulate(map(len, sequence)))

    def __getitem__(self, idx: int) -> _T_co:
        if idx < -len(self):
            raise ValueError(f"ConcatDataset: the index {idx} lies before the first of {len(self)} samples")
        position = idx + len(self) if idx < 0 else idx
        part = bisect.bisect_right(self.cumulative_sizes, position)
        if part == len(self.datasets):
            raise IndexError(f"ConcatDataset: the index {idx} lies after the last of {len(self)} samples")
        return self.datasets[part][position - self.cumulative_sizes[part - 1] if part else position]

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]


class ChainDataset(IterableDataset[Any]):
    """Several streams, one after another."""

    def __init__(self, datasets: Iterable[Dataset[Any]]) -> None:
        self.datasets = datasets

    def _streams(self) -> Iterator[Any]:
        for dataset in self.datasets:
            if not isinstance(dataset, IterableDataset):
                raise AssertionError(f"ChainDataset: a {type(dataset).__name__} is no stream; use ConcatDataset")
            yield dataset

    def __iter__(self) -> Iterator[Any]:
        return itertools.chain.from_iterable(self._streams())

    def __len__(self) -> int:
        return sum(map(len, self._streams()))


class Subset(Dataset[_T_co]):
    """The samples of a dataset at some indices."""

    def __init__(self, dataset: Dataset[_T_co], indices: Sequence[int]) -> None:
        self.dataset = dataset
        self.indices = indices

    def __getitem__(self, idx: Any) -> _T_co:
        return self.dataset[[self.indices[each] for each in idx] if isinstance(idx, list) else self.indices[idx]]

    def __getitems__(self, indices: list[int]) -> list[_T_co]:
        if type(self).__getitem__ is not Subset.__getitem__:  # A subclass's own lookup must not be bypassed.
            return [self[index] for index in indices]
        return samples_at(self.dataset, [self.indices[index] for index in indices])

    def __len__(self) -> int:
        return len(self.indices)


def _counts_from(fractions: Sequence[float], total: int) -> list[int]:
    if not all(0 <= fraction <= 1 for fraction in fractions):
        raise ValueError(f"random_split: the fractions are {list(fractions)}; keep each between 0 and 1")
    counts = [math.floor(total * fraction) for fraction in fractions]
    for extra in range(total - sum(counts)):
        counts[extra % len(counts)] += 1
    if 0 in counts:
        warnings.warn(f"random_split: the split at index {counts.index(0)} is empty", stacklevel=3)
    return counts


def random_split(
    dataset: Dataset[_T], lengths: Sequence[int | float], generator: wick.Generator | None = None
) -> list[Subset[_T]]:
    """Deals the samples at random into subsets, whose lengths are counts or else fractions that add up to 1."""
    total = len(dataset)  # type: ignore[arg-type]
    counts: Sequence[Any] = _counts_from(lengths, total) if math.isclose(sum(lengths), 1) else lengths
    if sum(counts) != total or min(counts, default=0) < 0:
        raise ValueError(f"random_split: the lengths {list(lengths)} do not divide {total} samples; make them add up")
    order = iter(random_order(total, generator))
    return [Subset(dataset, list(itertools.islice(order, count))) for count in counts]
