"""Intel's GPUs, for which Wick has no backend."""

from wick._absent import *  # noqa: F403
from wick._absent import is_available

is_current_stream_capturing = is_initialized = is_available
