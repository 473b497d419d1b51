"""A profile's events, their totals by name, and the table of either. Times are in microseconds."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from wick import _C

__all__ = ["EventList", "FunctionEvent", "FunctionEventAvg", "Interval"]


class Interval(NamedTuple):
    """When an event began and ended."""

    start: float
    end: float

    def elapsed_us(self) -> float:
        """Its length."""
        return self.end - self.start


def _time(microseconds: float) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{microseconds / size:.3f}{unit}"
    return f"{microseconds:.3f}us"


def _bytes(count: int) -> str:
    for unit, size in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
        if count >= size:
            return f"{count / size:.2f} {unit}"
    return f"{count} B"


class FunctionEventAvg:
    """The totals of some events. A `self_` figure leaves out the nested events. Memory is what was allocated."""

    _SUMS = (
        "count",
        "cpu_time_total",
        "self_cpu_time_total",
        "device_time_total",
        "self_device_time_total",
        "cpu_memory_usage",
        "self_cpu_memory_usage",
        "device_memory_usage",
        "self_device_memory_usage",
    )

    count = 0
    cpu_time_total = self_cpu_time_total = device_time_total = self_device_time_total = 0.0
    cpu_memory_usage = self_cpu_memory_usage = device_memory_usage = self_device_memory_usage = 0

    def __init__(self, key: str, input_shapes: list[list[int]]) -> None:
        self.key = key
        self.input_shapes = input_shapes

    def __repr__(self) -> str:
        return f"<{type(self).__name__} key={self.key} count={self.count} cpu_time_total={_time(self.cpu_time_total)}>"

    def add(self, other: FunctionEventAvg) -> FunctionEventAvg:
        """Adds another's figures to these."""
        for name in self._SUMS:
            setattr(self, name, getattr(self, name) + getattr(other, name))
        return self

    @property
    def cpu_time(self) -> float:
        """The host's time for one call."""
        return self.cpu_time_total / max(self.count, 1)

    @property
    def device_time(self) -> float:
        """The GPU's time for one call."""
        return self.device_time_total / max(self.count, 1)


class FunctionEvent(FunctionEventAvg):
    """One call of an operator, a node of the backward graph, a kernel of a compiled function, or a label."""

    count = 1

    def __init__(self, event: _C.ProfilerEvent, parent: FunctionEvent | None, with_shapes: bool) -> None:
        self.name = f"aten::{event.name}" if event.is_operator else event.name
        # The operands read "float32[8, 3], float32[3]".
        operands = event.operands.split("[")[1:] if with_shapes else []
        shapes = [[int(size) for size in each.partition("]")[0].split(",") if size] for each in operands]
        super().__init__("ProfilerStep*" if self.name.startswith("ProfilerStep#") else self.name, shapes)
        self.is_user_annotation = event.is_label
        self.time_range = Interval(event.start, event.start + event.duration)
        self.cpu_time_total, self.self_cpu_time_total = event.duration, event.self_duration
        self.cpu_parent = parent
        self.cpu_children: list[FunctionEvent] = []
        if parent is not None:
            parent.cpu_children.append(self)
        self._event = event

    def _add_up(self) -> None:
        """Works out the figures that depend on the children, which have done so already."""
        children, event = self.cpu_children, self._event
        own_bytes = event.allocated - sum(child._event.allocated for child in children)
        if event.device.type == "cpu":
            self.self_cpu_memory_usage = own_bytes
        else:
            self.self_device_memory_usage = own_bytes
        self.cpu_memory_usage = self.self_cpu_memory_usage + sum(child.cpu_memory_usage for child in children)
        self.device_memory_usage = event.allocated - self.cpu_memory_usage
        nested = sum(child.device_time_total for child in children)
        self.device_time_total = max(event.gpu_duration, nested)
        self.self_device_time_total = self.device_time_total - nested


class EventList(list[Any]):
    """Events in the order in which they began, or their totals."""

    def __init__(self, events: Iterable[Any] = (), *, profile_memory: bool = False) -> None:
        super().__init__(events)
        self._profile_memory = profile_memory

    @classmethod
    def _of(cls, profiles: Iterable[_C.Profile], with_shapes: bool, profile_memory: bool) -> EventList:
        events = cls(profile_memory=profile_memory)
        enclosing: list[FunctionEvent] = []
        for event in (event for profile in profiles for event in profile.events()):
            del enclosing[event.depth :]
            enclosing.append(FunctionEvent(event, enclosing[-1] if enclosing else None, with_shapes))
            events.append(enclosing[-1])
        for each in reversed(events):
            each._add_up()
        return events

    def __str__(self) -> str:
        return self.table()

    @property
    def self_cpu_time_total(self) -> float:
        """All the time that was recorded."""
        return float(sum(event.self_cpu_time_total for event in self))

    def key_averages(self, group_by_input_shapes: bool = False) -> EventList:
        """The totals for each name, or for each name and shapes of the inputs."""
        totals: dict[tuple[str, str], FunctionEventAvg] = {}
        for event in self:
            shapes = event.input_shapes if group_by_input_shapes else []
            totals.setdefault((event.key, str(shapes)), FunctionEventAvg(event.key, shapes)).add(event)
        return EventList(totals.values(), profile_memory=self._profile_memory)

    def total_average(self) -> FunctionEventAvg:
        """The totals of all events together."""
        total = FunctionEventAvg("Total", [])
        for event in self:
            total.add(event)
        return total

    def _columns(self) -> dict[str, Callable[[FunctionEventAvg], str]]:
        whole = self.self_cpu_time_total or 1
        has_gpu = any(event.device_time_total for event in self)
        columns: dict[str, Callable[[FunctionEventAvg], str]] = {
            "Self CPU %": lambda row: f"{row.self_cpu_time_total / whole:.2%}",
            "Self CPU": lambda row: _time(row.self_cpu_time_total),
            "CPU total %": lambda row: f"{row.cpu_time_total / whole:.2%}",
            "CPU total": lambda row: _time(row.cpu_time_total),
            "CPU time avg": lambda row: _time(row.cpu_time),
        }
        if has_gpu:
            columns["Self CUDA"] = lambda row: _time(row.self_device_time_total)
            columns["CUDA total"] = lambda row: _time(row.device_time_total)
            columns["CUDA time avg"] = lambda row: _time(row.device_time)
        if self._profile_memory:
            columns["CPU Mem"] = lambda row: _bytes(row.cpu_memory_usage)
            columns["Self CPU Mem"] = lambda row: _bytes(row.self_cpu_memory_usage)
        if self._profile_memory and has_gpu:
            columns["CUDA Mem"] = lambda row: _bytes(row.device_memory_usage)
            columns["Self CUDA Mem"] = lambda row: _bytes(row.self_device_memory_usage)
        columns["# of Calls"] = lambda row: str(row.count)
        if any(event.input_shapes for event in self):
            columns["Input Shapes"] = lambda row: str(row.input_shapes)
        return columns

    def table(
        self,
        sort_by: str | None = None,
        row_limit: int = 100,
        max_src_column_width: int = 75,
        max_name_column_width: int | None = 55,
        max_shapes_column_width: int | None = 80,
        header: str | None = None,
        top_level_events_only: bool = False,
    ) -> str:
        """A row for each entry. `sort_by` names an attribute, whose largest come first; a negative limit shows all."""
        if not self:
            return ""
        rows = [row for row in self if not (top_level_events_only and getattr(row, "cpu_parent", None))]
        if sort_by is not None:
            attribute = sort_by.replace("cuda", "device").replace("xpu", "device")
            rows.sort(key=lambda row: getattr(row, attribute), reverse=True)
        columns = self._columns()
        cells = [["Name", *columns]] + [
            [row.key[:max_name_column_width], *(cell(row)[:max_shapes_column_width] for cell in columns.values())]
            for row in (rows if row_limit < 0 else rows[:row_limit])
        ]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        rule = ["-" * width for width in widths]
        lines = ["  ".join(map(str.rjust, line, widths)) for line in (rule, cells[0], rule, *cells[1:], rule)]
        lines.append(f"Self CPU time total: {_time(self.self_cpu_time_total)}")
        if "Self CUDA" in columns:
            lines.append(f"Self CUDA time total: {_time(sum(row.self_device_time_total for row in self))}")
        return "\n".join([header, *lines] if header else lines) + "\n"
