"""The random draws of samplers and loaders."""

from __future__ import annotations

import wick


def random_order(count: int, generator: wick.Generator | None) -> list[int]:
    """A permutation of the first `count` numbers, whatever the default device is."""
    order: list[int] = wick.randperm(count, generator=generator, device=device_of(generator)).tolist()
    return order


def random_seed(generator: wick.Generator | None) -> int:
    """A seed for another generator."""
    return int(wick.empty((), dtype=wick.int64, device=device_of(generator)).random_(generator=generator))


def device_of(generator: wick.Generator | None) -> wick.device:
    """Where a generator draws. None stands for the default one of the CPU."""
    return wick.device("cpu") if generator is None else generator.device
