"""The profiler."""

import gzip
import json

import pytest

import wick
from wick import profiler


def test_events_nest_and_add_up():
    x = wick.ones(64, 32, requires_grad=True)
    with profiler.profile(record_shapes=True, profile_memory=True) as profile:
        with profiler.record_function("forward"):
            y = x.sin().sin().sum()
        y.backward()
    label = profile.events()[0]
    assert [child.name for child in label.cpu_children] == ["aten::sin", "aten::sin", "aten::sum"]
    nested = sum(child.cpu_time_total for child in label.cpu_children)
    assert label.cpu_time_total == pytest.approx(label.self_cpu_time_total + nested)
    totals = {total.key: total for total in profile.key_averages(group_by_input_shape=True)}
    sines = totals["aten::sin"]
    assert (sines.count, sines.input_shapes, sines.cpu_memory_usage) == (2, [[64, 32]], 2 * 64 * 32 * 4)
    assert totals["SinBackward0"].count == 2


def test_the_table_is_sorted_and_cut():
    with wick.autograd.profiler.profile() as profile:
        x = wick.ones(1).sin().sin().sin().cos().cos()
    rows = profile.key_averages().table(sort_by="count", row_limit=2).splitlines()[3:-2]
    assert [(row.split()[0], row.split()[-1]) for row in rows] == [("aten::sin", "3"), ("aten::cos", "2")]
    assert x.shape == (1,)


def test_a_schedule_records_its_active_steps(tmp_path):
    schedule = profiler.schedule(wait=1, warmup=1, active=2, repeat=2, skip_first=1)
    handler = profiler.tensorboard_trace_handler(tmp_path, use_gzip=True)
    with profiler.profile(schedule=schedule, on_trace_ready=handler) as profile:
        for _ in range(14):
            profile.step()
    traces = [json.loads(gzip.decompress(path.read_bytes()))["traceEvents"] for path in sorted(tmp_path.iterdir())]
    steps = [[event["name"] for event in trace if "Step" in event["name"]] for trace in traces]
    assert steps == [["ProfilerStep#3", "ProfilerStep#4"], ["ProfilerStep#7", "ProfilerStep#8"]]
