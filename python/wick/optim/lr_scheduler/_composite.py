"""Schedulers that are made of others."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from wick.optim.lr_scheduler._base import LRScheduler
from wick.optim.lr_scheduler._plateau import ReduceLROnPlateau
from wick.optim.optimizer import Optimizer


class _Composite(LRScheduler):
    def _adopt(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None) -> None:
        name = type(self).__name__
        if not schedulers:
            raise ValueError(f"{name}: the list of schedulers is empty; pass at least one")
        for index, scheduler in enumerate(schedulers):
            if not hasattr(scheduler, "optimizer"):
                raise TypeError(f"{name}: item {index} is a {type(scheduler).__name__}; pass only schedulers")
            if isinstance(scheduler, ReduceLROnPlateau):
                raise ValueError(f"{name}: a ReduceLROnPlateau needs a metric at each step; step it by itself")
            if scheduler.optimizer is not (optimizer or schedulers[0].optimizer):
                raise ValueError(f"{name}: scheduler {index} has another optimizer; make them all for the same one")
        self.optimizer = schedulers[0].optimizer
        self._schedulers = schedulers

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"_schedulers": [scheduler.state_dict() for scheduler in self._schedulers]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        for scheduler, state in zip(self._schedulers, state_dict["_schedulers"], strict=True):
            scheduler.load_state_dict(state)
        super().load_state_dict(state_dict | {"_schedulers": self._schedulers})


class ChainedScheduler(_Composite):
    """Steps all its schedulers at every step, in order."""

    def __init__(self, schedulers: Sequence[LRScheduler], optimizer: Optimizer | None = None) -> None:
        self._adopt(schedulers, optimizer)
        self._last_lr = self._values_of("lr")

    def step(self) -> None:  # type: ignore[override]
        for scheduler in self._schedulers:
            scheduler.step()
        self._last_lr = self._values_of("lr")


class SequentialLR(_Composite):
    """Goes on to the next of its schedulers at each milestone."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: Sequence[int], last_epoch: int = -1
    ) -> None:
        self._adopt(schedulers, optimizer)
        count = len(schedulers) - 1
        self._require(
            len(milestones) == count, "milestones", milestones, f"have {count}, one between each two schedulers"
        )
        self._milestones = milestones
        self.last_epoch = last_epoch + 1
        # Each scheduler took its first step when it was made. Only that of the first one is to count.
        self._set_rates(self._values_of("initial_lr"))
        self.recursive_undo()
        first = schedulers[bisect_right(milestones, 0)]
        first._initial_step()
        self._last_lr = first.get_last_lr()

    def recursive_undo(self, sched: LRScheduler | None = None) -> None:
        """Takes one epoch off the count of every scheduler inside this one, or inside `sched`."""
        sched = sched or self
        if isinstance(sched, _Composite):
            for inner in sched._schedulers:
                self.recursive_undo(inner)
        elif hasattr(sched, "last_epoch"):
            sched.last_epoch -= 1

    def step(self) -> None:  # type: ignore[override]
        self.last_epoch += 1
        index = bisect_right(self._milestones, self.last_epoch)
        scheduler = self._schedulers[index]
        if index > 0 and self._milestones[index - 1] == self.last_epoch:
            scheduler._update_lr(0)
        else:
            scheduler.step()
        self._last_lr = scheduler.get_last_lr()
