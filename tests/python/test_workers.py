"""A loader's worker processes, and `wick.multiprocessing`."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import wick
import wick.multiprocessing as mp
from wick.utils import data


class Calls(data.Dataset):
    """Each sample is what a function makes of its index."""

    def __init__(self, function, length=6):
        self.function, self.length = function, length

    def __getitem__(self, index):
        return self.function(index)

    def __len__(self):
        return self.length


class Shards(data.IterableDataset):
    def __iter__(self):
        worker = data.get_worker_info().id
        return iter(range(100 * worker, 100 * worker + 3 + 4 * worker))


def forked(dataset, batch_size=None, **options):
    return data.DataLoader(dataset, batch_size, num_workers=2, multiprocessing_context="fork", **options)


def open_files():
    return len(list(Path("/proc/self/fd").iterdir()))


@pytest.fixture(autouse=True)
def no_process_is_left(monkeypatch):
    monkeypatch.setattr(sys.modules["wick.multiprocessing.spawn"], "GRACE_SECONDS", 0.2)
    yield
    assert not mp.active_children()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_the_same_batches(method):
    dataset = data.TensorDataset(wick.randn(23, 3), wick.arange(23))

    def batches(**options):
        wick.manual_seed(1)
        return [[part.tolist() for part in batch] for batch in data.DataLoader(dataset, 4, shuffle=True, **options)]

    assert batches(num_workers=2, multiprocessing_context=method) == batches()


def test_batches_keep_their_layout_own_their_memory_and_hold_no_file():
    rows = wick.arange(600.0).view(100, 2, 3)
    before = open_files()
    batches = list(forked(Calls(lambda i: {"row": rows[i].T, "weight": wick.nn.Parameter(wick.ones(1))}, 100)))
    assert open_files() == before
    row = batches[7]["row"]
    assert (row.tolist(), row.stride()) == (rows[7].T.tolist(), (1, 3))
    assert (row.untyped_storage().nbytes(), row.untyped_storage().resizable()) == (24, True)
    assert type(batches[7]["weight"]) is wick.nn.Parameter


def test_streams_take_turns_until_each_ends():
    expected = [[0, 1], [100, 101], [2], [102, 103], [104, 105], [106]]
    loader = forked(Shards(), 2, persistent_workers=True)
    for _ in range(2):
        assert [batch.tolist() for batch in loader] == expected


def test_each_worker_and_epoch_has_its_own_random_numbers():
    np = pytest.importorskip("numpy")
    loader = forked(Calls(lambda i: (random.random(), np.random.rand(), wick.rand(()).item()), 2))
    wick.manual_seed(1)
    first, second = list(loader), list(loader)
    wick.manual_seed(1)
    assert list(loader) == first
    assert len({number for sample in first + second for number in sample}) == 12


def test_persistent_workers_start_an_epoch_afresh_after_a_break():
    loader = forked(Calls(lambda i: (i, os.getpid())), persistent_workers=True)
    _, pid = next(iter(loader))
    samples = list(loader)
    assert [index for index, _ in samples] == list(range(6))
    assert samples[0][1] == pid


def test_a_slow_batch_is_overtaken_only_on_request():
    release = mp.get_context("fork").Event()
    batches = iter(forked(Calls(lambda i: i if i or release.wait() else None, 2), in_order=False))
    assert next(batches) == 1
    release.set()
    assert list(batches) == [0]


def test_an_exception_comes_with_its_traceback_and_the_epoch_goes_on():
    batches = iter(forked(Calls(lambda i: 6 // i, 3)))
    with pytest.raises(ZeroDivisionError, match=r"(?s)worker process 0.*6 // i"):
        next(batches)
    assert list(batches) == [6, 3]


def test_failures_to_start_and_to_pickle_are_reported():
    class LocalError(Exception):
        pass

    def fail(worker):
        raise LocalError("no start")

    with pytest.raises(RuntimeError, match="no start"):
        list(forked([1], worker_init_fn=fail))
    with pytest.raises(TypeError, match="generator"):
        list(forked(Calls(lambda i: (each for each in ()))))


def test_a_dead_worker_is_reported_even_while_another_is_awaited():
    with pytest.raises(RuntimeError, match="SIGKILL"):
        list(forked(Calls(lambda i: os.kill(os.getpid(), signal.SIGKILL) if i else time.sleep(600))))


def test_an_epoch_that_lost_a_batch_does_not_end_quietly():
    batches = iter(forked(Calls(lambda i: os._exit(3), 1)))
    for reason in ("code 3", "stopped"):
        with pytest.raises(RuntimeError, match=reason):
            next(batches)


def test_a_stuck_worker_times_out():
    with pytest.raises(RuntimeError, match="timed out"):
        list(forked(Calls(lambda i: time.sleep(600)), timeout=0.05))


SCRIPT = """
import time
from wick.utils.data import DataLoader
batches = iter(DataLoader(range(99), num_workers=2, multiprocessing_context="fork"))
next(batches), next(batches)
print(flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize(("kill", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_workers_end_with_their_program(kill, number):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SCRIPT], start_new_session=True, **pipes) as program:
        program.stdout.readline()
        kill(program.pid, number)
        # The pipes close only when the workers have gone too.
        _, errors = program.communicate(timeout=60)
    assert errors.count(b"Traceback") == (number == signal.SIGINT)


def test_a_program_without_a_main_guard_fails_and_does_not_hang(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "from wick.utils.data import DataLoader\n"
        "list(DataLoader([bytes(1 << 20)], num_workers=1, multiprocessing_context='spawn'))"
    )
    result = subprocess.run([sys.executable, script], capture_output=True, timeout=60, check=False)
    assert b"exited unexpectedly" in result.stderr


@pytest.mark.cuda
@pytest.mark.parametrize("workers", [0, 1])
def test_batches_are_pinned(workers):
    [batch] = data.DataLoader([{"x": wick.ones(2)}], num_workers=workers, pin_memory=True)
    assert batch["x"].is_pinned()


def mark(index, tensor):
    tensor[index] = index + 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_processes_write_to_one_shared_tensor(method):
    tensor = wick.zeros(3)
    view = tensor[1:]
    assert tensor.share_memory_().is_shared()
    mp.start_processes(mark, (view,), nprocs=2, start_method=method)
    assert tensor.tolist() == [0, 1, 2]


def test_pythons_own_multiprocessing_keeps_a_tensor_shared():
    program = (
        "import multiprocessing, wick\n"
        "tensor = wick.zeros(2).share_memory_()\n"
        "with multiprocessing.get_context('spawn').Pool(1) as pool: pool.apply(exec, ('x += 1', {'x': tensor}))\n"
        "print(tensor.tolist())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60) == "[1.0, 1.0]\n"


def test_a_tensor_that_is_sent_is_shared():
    tensor, queue = wick.zeros(2), mp.SimpleQueue()
    queue.put(tensor)
    queue.get().fill_(1)
    assert tensor.tolist() == [1, 1]


def test_one_failure_stops_all_processes():
    with pytest.raises(mp.ProcessRaisedException, match="ZeroDivisionError") as caught:
        mp.start_processes(lambda index: 1 / 0 if index else time.sleep(600), nprocs=2, start_method="fork")
    assert caught.value.error_index == 1
