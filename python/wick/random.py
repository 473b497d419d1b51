"""Streams of random numbers. They are Wick's own, so a seed gives other values than in PyTorch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, SupportsInt

from wick import _C, _types
from wick._tensor import Tensor

if TYPE_CHECKING:
    from wick.types import Device


class Generator(_C.Generator):
    """A stream of random numbers. It serves every device, whichever it names."""

    __module__ = "wick"

    def __init__(self, device: Device = None) -> None:
        super().__init__(is_default=False)
        self.device = _types.device("cpu" if device is None else device)

    def manual_seed(self, seed: SupportsInt) -> Generator:
        """Restarts the stream from a seed."""
        if not -(2**63) <= int(seed) < 2**64:
            raise ValueError(f"manual_seed: {seed} does not fit in 64 bits; pass a smaller seed")
        self._restart(int(seed) % 2**64)
        return self

    def set_state(self, new_state: Tensor) -> Generator:
        """Goes back to what `get_state` returned."""
        self._restore(new_state)
        return self

    def clone_state(self) -> Generator:
        """An independent generator at the same position."""
        return Generator(self.device).set_state(self.get_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self.device,), self.get_state()

    def __setstate__(self, state: Tensor) -> None:
        self.set_state(state)


default_generator = Generator.__new__(Generator)
_C.Generator.__init__(default_generator, is_default=True)
default_generator.device = _types.device("cpu")


def manual_seed(seed: SupportsInt) -> Generator:
    """Restarts the default generator, which serves every device, from a seed."""
    return default_generator.manual_seed(seed)


def seed() -> int:
    """Restarts the default generator from a seed that the system picks, and returns that."""
    return default_generator.seed()


def initial_seed() -> int:
    """The seed from which the default generator started."""
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The default generator's seed and position."""
    return default_generator.get_state()


def set_rng_state(new_state: Tensor) -> None:
    """Takes the default generator back to what `get_rng_state` returned."""
    default_generator.set_state(new_state)


@contextmanager
def fork_rng(devices: object = None, enabled: bool = True, device_type: str | None = None) -> Iterator[None]:
    """Puts the default generator back where it was when the block ends. That covers every device."""
    state = get_rng_state()
    try:
        yield
    finally:
        if enabled:
            set_rng_state(state)
