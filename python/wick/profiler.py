"""The profiler, with a schedule for loops: it records some steps, and hands each recording to a function."""

from __future__ import annotations

import enum
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import wick
from wick.autograd import profiler
from wick.autograd.profiler import EventList, record_function

__all__ = [
    "ProfilerAction",
    "ProfilerActivity",
    "profile",
    "record_function",
    "schedule",
    "supported_activities",
    "tensorboard_trace_handler",
]


class ProfilerActivity(enum.Enum):
    """A kind of device. A profile records the work on every device, whichever it is given."""

    CPU = 0
    XPU = 1
    CUDA = 2


class ProfilerAction(enum.Enum):
    """What a profile does in a step. After one of `RECORD_AND_SAVE` it calls `on_trace_ready`."""

    NONE = 0
    WARMUP = 1
    RECORD = 2
    RECORD_AND_SAVE = 3


def supported_activities() -> set[ProfilerActivity]:
    """The kinds of device that this machine can record."""
    return {ProfilerActivity.CPU, ProfilerActivity.CUDA} if wick.cuda.is_available() else {ProfilerActivity.CPU}


def schedule(
    *, wait: int, warmup: int, active: int, repeat: int = 0, skip_first: int = 0, skip_first_wait: int = 0
) -> Callable[[int], ProfilerAction]:
    """After `skip_first` steps, cycles of idle, warm-up and recorded steps: `repeat` of them, or with 0 no end."""
    if min(wait, warmup, active - 1, repeat, skip_first) < 0:
        raise AssertionError(
            f"schedule: it got {wait=}, {warmup=}, {active=}, {repeat=} and {skip_first=}; "
            "make active at least 1, and none negative"
        )

    def action(step: int) -> ProfilerAction:
        cycle, place = divmod(step - skip_first + (wait if skip_first_wait else 0), wait + warmup + active)
        if step < skip_first or 0 < repeat <= cycle or place < wait:
            return ProfilerAction.NONE
        if place < wait + warmup:
            return ProfilerAction.WARMUP
        return ProfilerAction.RECORD if place < wait + warmup + active - 1 else ProfilerAction.RECORD_AND_SAVE

    return action


class profile(profiler.profile):
    """A context that records this thread's work. With a `schedule`, call `step` after each step of the loop.

    The results are those of the latest cycle, or with `acc_events` of all. The other options are those of
    `wick.autograd.profiler.profile`.
    """

    def __init__(
        self,
        *,
        activities: Iterable[ProfilerActivity] | None = None,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Callable[[profile], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.activities = supported_activities() if activities is None else set(activities)
        self.schedule = schedule
        self.on_trace_ready = on_trace_ready
        self.step_num = 0
        self.current_action = ProfilerAction.NONE
        self._step_label = record_function("")

    def __enter__(self) -> profile:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def start(self) -> None:
        """Begins the present step."""
        self.current_action = self.schedule(self.step_num) if self.schedule else ProfilerAction.RECORD
        if self.current_action in (ProfilerAction.NONE, ProfilerAction.WARMUP):
            self.stop()
            return
        if not self._is_recording:
            self._start_recording()
        if self.schedule:
            self._step_label = record_function(f"ProfilerStep#{self.step_num}").__enter__()

    def stop(self) -> None:
        """Ends the recording, if one is under way, and calls `on_trace_ready`."""
        self._step_label.__exit__()
        if self._is_recording:
            self._stop_recording()
            if self.on_trace_ready:
                self.on_trace_ready(self)

    def step(self) -> None:
        """Ends a step and begins the next."""
        self._step_label.__exit__()
        self.step_num += 1
        if self.current_action is ProfilerAction.RECORD_AND_SAVE:
            self.stop()
        self.start()

    def events(self) -> EventList:
        """The events, in the order in which they began."""
        return self.function_events


def tensorboard_trace_handler(
    dir_name: str | os.PathLike[str], worker_name: str | None = None, use_gzip: bool = False
) -> Callable[[profile], None]:
    """An `on_trace_ready` that writes each trace to a new file in a folder."""

    def write(finished: profile) -> None:
        Path(dir_name).mkdir(parents=True, exist_ok=True)
        worker = worker_name or f"{os.uname().nodename}_{os.getpid()}"
        finished.export_chrome_trace(Path(dir_name, f"{worker}.{time.time_ns()}.pt.trace.json{'.gz' * use_gzip}"))

    return write
