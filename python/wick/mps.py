"""Apple's GPUs, for which Wick has no backend."""

from wick._absent import *  # noqa: F403
