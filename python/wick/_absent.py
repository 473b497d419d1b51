"""The answers of every device type and library that Wick has no backend for."""

from __future__ import annotations

__all__ = ["device_count", "empty_cache", "is_available", "is_built", "manual_seed", "manual_seed_all"]


def is_available() -> bool:
    """False: Wick has no such backend."""
    return False


is_built = is_available


def device_count() -> int:
    """0: Wick has no such backend."""
    return 0


def manual_seed(seed: int) -> None:
    """Does nothing, since there is no such device."""


manual_seed_all = manual_seed


def empty_cache() -> None:
    """Does nothing, since there is no such device."""
