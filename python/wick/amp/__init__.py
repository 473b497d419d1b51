"""Automatic mixed precision."""

from __future__ import annotations

from wick.amp.autocast_mode import autocast, custom_bwd, custom_fwd, is_autocast_available
from wick.amp.grad_scaler import GradScaler

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd", "is_autocast_available"]
