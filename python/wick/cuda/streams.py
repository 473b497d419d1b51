"""Queues of work on a GPU, and the events that order and time them."""

from __future__ import annotations

import wick
from wick import _C
from wick.cuda._devices import Device, _get_device_index, current_device, set_device

__all__ = ["Event", "Stream", "StreamContext", "current_stream", "default_stream", "set_stream", "stream"]


class Stream:
    """The next of a GPU's 32 side streams. They all have one priority.

    Work on different streams runs in no set order, unless one waits for the other.
    """

    def __init__(self, device: Device = None, priority: int = 0) -> None:
        self._handle = _C.CudaStream(_get_device_index(device))

    @classmethod
    def _of(cls, handle: _C.CudaStream) -> Stream:
        stream = object.__new__(cls)
        stream._handle = handle
        return stream

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and (self.device, self.stream_id) == (other.device, other.stream_id)

    def __hash__(self) -> int:
        return hash((self.device, self.stream_id))

    def __repr__(self) -> str:
        return f"<wick.cuda.Stream device={self.device} cuda_stream={self.cuda_stream:#x}>"

    def __enter__(self) -> Stream:
        context = StreamContext(self)
        context.__enter__()
        vars(self).setdefault("_contexts", []).append(context)
        return self

    def __exit__(self, *exception: object) -> None:
        vars(self)["_contexts"].pop().__exit__()

    @property
    def device(self) -> wick.device:
        """Its GPU."""
        return self._handle.device

    @property
    def stream_id(self) -> int:
        """Its number on that GPU, which is 0 for the default stream."""
        return self._handle.id

    @property
    def cuda_stream(self) -> int:
        """The `cudaStream_t`, for kernels of your own."""
        return self._handle.handle()

    def query(self) -> bool:
        """Whether all its work is done."""
        return self._handle.query()

    def synchronize(self) -> None:
        """Waits for its work."""
        self._handle.synchronize()

    def record_event(self, event: Event | None = None) -> Event:
        """Places an event, or a new one, after the work that is now queued."""
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: Event) -> None:
        """Makes its later work wait for an event. The host does not wait."""
        event.wait(self)

    def wait_stream(self, stream: Stream) -> None:
        """Makes its later work wait for what is now queued on another stream."""
        self.wait_event(stream.record_event())


class Event:
    """A point in a stream's work. One that was never recorded counts as done."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        if interprocess:
            raise NotImplementedError("Event: Wick lacks events that processes share; leave out interprocess")
        self.enable_timing = bool(enable_timing)
        self._recorded: _C.CudaEvent | None = None

    def record(self, stream: Stream | None = None) -> None:
        """Places the event after the work that is now queued on a stream, by default the current one."""
        self._recorded = (stream or current_stream())._handle.record_event(self.enable_timing)

    def wait(self, stream: Stream | None = None) -> None:
        """Makes a stream's later work wait for the event."""
        if self._recorded is not None:
            (stream or current_stream())._handle.wait_event(self._recorded)

    def query(self) -> bool:
        """Whether the work before it is done."""
        return self._recorded is None or self._recorded.query()

    def synchronize(self) -> None:
        """Waits for that work."""
        if self._recorded is not None:
            self._recorded.synchronize()

    def elapsed_time(self, end_event: Event) -> float:
        """Waits for both events, and gives the milliseconds between them."""
        if not (self.enable_timing and end_event.enable_timing):
            raise ValueError("elapsed_time: an event has no timing; make both with enable_timing=True")
        if self._recorded is None or end_event._recorded is None:
            raise ValueError("elapsed_time: an event was never recorded; call record on both first")
        return self._recorded.elapsed_time(end_event._recorded)


def current_stream(device: Device = None) -> Stream:
    """The stream on which this thread's operators run on a GPU."""
    return Stream._of(_C.cuda_current_stream(_get_device_index(device)))


def default_stream(device: Device = None) -> Stream:
    """The stream that every thread starts with."""
    return Stream._of(_C.cuda_default_stream(_get_device_index(device)))


def set_stream(stream: Stream | None) -> None:
    """Makes a stream, and its GPU, the current ones of this thread. None changes nothing."""
    if stream is not None:
        set_device(stream.device)
        stream._handle.make_current()


class StreamContext:
    """A context in which a stream, and its GPU, are the current ones. None changes nothing."""

    def __init__(self, stream: Stream | None) -> None:
        self.stream = stream

    def __enter__(self) -> None:
        if self.stream is not None:
            self._outer = current_device(), current_stream(self.stream.device)
            set_stream(self.stream)

    def __exit__(self, *exception: object) -> None:
        if self.stream is not None:
            set_stream(self._outer[1])
            set_device(self._outer[0])


stream = StreamContext
