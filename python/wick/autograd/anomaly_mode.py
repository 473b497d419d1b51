"""Anomaly detection: a backward pass, on any thread, raises at the first node that gives a NaN, and names it."""

from __future__ import annotations

from wick import _C
from wick.autograd.grad_mode import _DecoratorContextManager, _Setting

__all__ = ["detect_anomaly", "set_detect_anomaly"]


class set_detect_anomaly(_Setting):
    """Turns anomaly detection on or off at once. As a context or a decorator it also restores the previous mode."""

    def __init__(self, mode: bool, check_nan: bool = True) -> None:
        super().__init__((bool(mode), bool(check_nan)))

    def _exchange(self, mode: tuple[bool, bool]) -> tuple[bool, bool]:
        previous = _C.is_anomaly_enabled(), _C.is_anomaly_check_nan_enabled()
        _C.set_anomaly_enabled(*mode)
        return previous


class detect_anomaly(_DecoratorContextManager):
    """A context or a decorator in which anomaly detection is on."""

    def __init__(self, check_nan: bool = True) -> None:
        self.check_nan = check_nan

    def __enter__(self) -> None:
        self._setting = set_detect_anomaly(True, self.check_nan)

    def __exit__(self, *exception: object) -> None:
        self._setting.__exit__()
