"""Records what a thread runs: operators, the nodes of backward passes, compiled kernels, and labels."""

from __future__ import annotations

import os
import sys
from typing import Any

from wick import _C
from wick.autograd.grad_mode import _DecoratorContextManager
from wick.autograd.profiler_util import EventList, FunctionEvent

__all__ = ["EventList", "FunctionEvent", "profile", "record_function"]


class record_function(_DecoratorContextManager):
    """A context or a decorator that names a span of your code in this thread's profile, if there is one."""

    def __init__(self, name: str, args: str | None = None) -> None:
        self.name = name
        self._label: _C.ProfilerLabel | None = None

    def __enter__(self) -> record_function:
        self._label = _C.ProfilerLabel(self.name)
        return self

    def __exit__(self, *exception: Any) -> None:
        self._label = None


class profile:
    """A context that records this thread's work, on the CPU and on any GPU.

    Wick records no Python stacks, modules or operation counts, so the options that ask for them add no column.
    """

    def __init__(
        self,
        enabled: bool = True,
        *,
        use_cuda: bool = False,
        use_device: str | None = None,
        record_shapes: bool = False,
        with_flops: bool = False,
        profile_memory: bool = False,
        with_stack: bool = False,
        with_modules: bool = False,
        use_kineto: bool = False,
        use_cpu: bool = True,
        experimental_config: object = None,
        acc_events: bool = False,
    ) -> None:
        self.enabled = enabled
        self.record_shapes = record_shapes
        self.profile_memory = profile_memory
        self.acc_events = acc_events
        self._recordings: list[_C.Profile] = []
        self._is_recording = False
        self._events: EventList | None = None

    def __enter__(self) -> Any:
        if not self.enabled:
            return None
        self._start_recording()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop_recording()

    def __str__(self) -> str:
        return repr(self) if self._is_recording else self.table()

    def _start_recording(self) -> None:
        recording = _C.Profile(sys.maxsize)
        self._recordings = [*self._recordings, recording] if self.acc_events else [recording]
        self._is_recording, self._events = True, None

    def _stop_recording(self) -> None:
        if self._is_recording:
            self._recordings[-1].stop()
            self._is_recording = False

    def _require_results(self) -> None:
        if self._is_recording:
            raise RuntimeError("profile: it is still recording; ask for its results after it has stopped")

    @property
    def function_events(self) -> EventList:
        """The events, in the order in which they began."""
        self._require_results()
        if self._events is None:
            self._events = EventList._of(self._recordings, self.record_shapes, self.profile_memory)
        return self._events

    @property
    def self_cpu_time_total(self) -> float:
        """All the time that was recorded, in microseconds."""
        return self.function_events.self_cpu_time_total

    def key_averages(self, group_by_input_shape: bool = False, group_by_stack_n: int = 0) -> EventList:
        """The totals for each name, or with `record_shapes` for each name and shapes of the inputs."""
        return self.function_events.key_averages(group_by_input_shape)

    def total_average(self) -> Any:
        """The totals of all events together."""
        return self.function_events.total_average()

    def table(self, *args: Any, **kwargs: Any) -> str:
        """A row for each event: see `EventList.table`."""
        return self.function_events.table(*args, **kwargs)

    def export_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the latest recording as the JSON that ui.perfetto.dev opens, compressed if the path ends in ".gz"."""
        self._require_results()
        if not self._recordings:
            raise RuntimeError("export_chrome_trace: nothing was recorded; run the steps that the schedule records")
        self._recordings[-1].export_chrome_trace(os.fspath(path))
        if os.fspath(path).endswith(".gz"):
            import gzip
            from pathlib import Path

            Path(path).write_bytes(gzip.compress(Path(path).read_bytes()))
