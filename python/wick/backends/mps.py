"""Apple's Metal, which Wick does not use."""

from wick._absent import is_available, is_built

__all__ = ["is_available", "is_built"]
