"""The sampler that divides a dataset among the processes of a job."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

import wick
from wick.utils.data._utils.draws import random_order
from wick.utils.data.sampler import Sampler, batch_count

_T_co = TypeVar("_T_co", covariant=True)


class DistributedSampler(Sampler[_T_co]):
    """One rank's share of the indices. All shares are equally long: some indices repeat, or else the last are dropped.

    Call `set_epoch` before each epoch, or every epoch has the same order.
    """

    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        job = importlib.import_module("wick.distributed")
        self.num_replicas: int = job.get_world_size() if num_replicas is None else num_replicas
        self.rank: int = job.get_rank() if rank is None else rank
        if not 0 <= self.rank < self.num_replicas:
            raise ValueError(f"DistributedSampler: invalid rank {self.rank}; choose one below {self.num_replicas}")
        self.dataset = dataset
        self.shuffle = shuffle
        self.seed = seed
        self.drop_last = drop_last
        self.epoch = 0
        self.num_samples = batch_count(len(dataset), self.num_replicas, drop_last)
        self.total_size = self.num_samples * self.num_replicas

    def __iter__(self) -> Iterator[Any]:
        count = len(self.dataset)
        order = (
            random_order(count, wick.Generator().manual_seed(self.seed + self.epoch)) if self.shuffle else range(count)
        )
        return itertools.islice(itertools.cycle(order), self.rank, self.total_size, self.num_replicas)

    def __len__(self) -> int:
        return self.num_samples

    def set_epoch(self, epoch: int) -> None:
        """Chooses the shuffle, which is the same in every process that gives the same epoch."""
        self.epoch = epoch
