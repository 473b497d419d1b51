"""`wick.amp` with the device type given: the older spelling."""

from wick.cuda.amp.autocast_mode import autocast, custom_bwd, custom_fwd
from wick.cuda.amp.grad_scaler import GradScaler

__all__ = ["GradScaler", "autocast", "custom_bwd", "custom_fwd"]
