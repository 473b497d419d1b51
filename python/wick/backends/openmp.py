"""OpenMP, which Wick does not use."""

from wick._absent import is_available

__all__ = ["is_available"]
