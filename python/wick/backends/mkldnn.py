"""oneDNN, which Wick does not use. Its flags only hold their values."""

from wick._absent import is_available

__all__ = ["deterministic", "enabled", "is_available"]

enabled = True
deterministic = False
