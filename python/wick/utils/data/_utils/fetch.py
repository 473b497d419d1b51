"""Reading one batch, in the main process or in a worker."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import wick
from wick import Tensor
from wick.utils.data._utils.collate import collate_tensor_fn, default_collate, default_collate_fn_map
from wick.utils.data.dataset import IterableDataset, Subset, TensorDataset, samples_at


def _gather_rows(dataset: Any, indices: Any) -> list[Tensor] | None:
    """What `default_collate` would make of a `TensorDataset`'s samples, without a view for each. None for any other."""
    while type(dataset) is Subset:
        dataset, indices = dataset.dataset, [dataset.indices[index] for index in indices]
    if type(dataset) is not TensorDataset or default_collate_fn_map[Tensor] is not collate_tensor_fn:
        return None
    if set(map(type, indices)) != {int} or set(map(type, dataset.tensors)) != {Tensor}:
        return None
    rows = wick.tensor(indices, device="cpu")
    return [tensor[rows].contiguous() for tensor in dataset.tensors]


class Fetcher:
    """Reads batches from a dataset. It is given a list of keys if `is_batched`, and otherwise one key."""

    def __init__(self, dataset: Any, is_batched: bool, collate_fn: Callable[[Any], Any], drop_last: bool) -> None:
        self.dataset = dataset
        self.is_batched = is_batched
        self.collate_fn = collate_fn
        self.drop_last = drop_last
        self._stream: Any = None

    def start_epoch(self) -> None:
        """Goes back to the start of a stream."""
        if isinstance(self.dataset, IterableDataset):
            # The chain stays finished, even if the dataset's own iterator would start again.
            self._stream = itertools.chain(iter(self.dataset))

    def fetch(self, keys: Any) -> Any:
        """The batch. It raises `StopIteration` at the end of a stream, for which only the number of keys matters."""
        if not self.is_batched:
            return self.collate_fn(self.dataset[keys] if self._stream is None else next(self._stream))
        if self._stream is None:
            rows = _gather_rows(self.dataset, keys) if self.collate_fn is default_collate else None
            return rows or self.collate_fn(samples_at(self.dataset, keys))
        samples = list(itertools.islice(self._stream, len(keys)))
        if not samples or (self.drop_last and len(samples) < len(keys)):
            raise StopIteration
        return self.collate_fn(samples)
