"""The GPUs' random numbers. One generator serves every device, so with a GPU these act on `wick.default_generator`."""

from __future__ import annotations

from collections.abc import Iterable

import wick
from wick import Tensor
from wick.cuda._devices import Device, device_count, is_available

__all__ = [
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]


def manual_seed(seed: int) -> None:
    """Seeds the generator, if there is a GPU."""
    if is_available():
        wick.manual_seed(seed)


def seed() -> None:
    """Seeds the generator at random, if there is a GPU."""
    if is_available():
        wick.seed()


manual_seed_all = manual_seed
seed_all = seed


def initial_seed() -> int:
    """The generator's latest seed."""
    return wick.initial_seed()


def get_rng_state(device: Device = "cuda") -> Tensor:
    """The generator's state, as bytes."""
    return wick.get_rng_state()


def set_rng_state(new_state: Tensor, device: Device = "cuda") -> None:
    """Restores the generator's state, if there is a GPU."""
    if is_available():
        wick.set_rng_state(new_state)


def get_rng_state_all() -> list[Tensor]:
    """The state for each GPU."""
    return [get_rng_state(index) for index in range(device_count())]


def set_rng_state_all(new_states: Iterable[Tensor]) -> None:
    """Restores what `get_rng_state_all` gave."""
    for index, state in enumerate(new_states):
        set_rng_state(state, index)
