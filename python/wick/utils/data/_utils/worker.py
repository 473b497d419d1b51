"""What runs in a loader's worker process."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import wick
from wick._utils import ExceptionWrapper
from wick.utils.data._utils.fetch import Fetcher
from wick.utils.data.dataset import IterableDataset

if TYPE_CHECKING:
    from socket import socket

    from wick.multiprocessing._mailbox import Mailbox

# Each message on a worker's socket is one of these bytes. Keys and batches pass through its mailboxes, in turn.
FETCH, NEW_EPOCH, DONE = b"f", b"e", b"d"


class WorkerInfo(NamedTuple):
    """Which of a loader's workers this is, its seed, and its own copy of the dataset."""

    id: int
    num_workers: int
    seed: int
    dataset: Any


class EndOfStream:
    """A worker's answer once its `IterableDataset` has ended."""


class Assignment(NamedTuple):
    """All that a worker is given at its start."""

    info: WorkerInfo
    fetcher: Fetcher
    init_fn: Callable[[int], None] | None


_worker_info: WorkerInfo | None = None


def get_worker_info() -> WorkerInfo | None:
    """Describes the worker that calls it. It is None in the main process."""
    return _worker_info


def _seed_generators(seed: int) -> None:
    import random

    random.seed(seed)
    wick.manual_seed(seed)
    if (numpy := sys.modules.get("numpy")) is not None:
        numpy.random.seed(divmod(seed, 1 << 32))


def _exit_after_hang_up(channel: socket) -> None:
    """Ends this process, even in the middle of a batch, soon after the loader's process has gone."""
    import select
    import threading
    import time

    from wick.multiprocessing.spawn import GRACE_SECONDS

    def watch() -> None:
        poller = select.poll()
        poller.register(channel, select.POLLRDHUP)
        poller.poll()
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class _Worker:
    def __init__(self, assignment: Assignment) -> None:
        self._info, self._fetcher, init_fn = assignment
        self._init_failure = self._attempt(init_fn, self._info.id) if init_fn else None
        self._failure: ExceptionWrapper | None = None

    def _attempt(self, function: Callable[..., object], *args: object) -> ExceptionWrapper | None:
        try:
            function(*args)
        except Exception:
            return ExceptionWrapper(where=f"in DataLoader worker process {self._info.id}")
        return None

    def start_epoch(self) -> None:
        self._failure = self._init_failure or self._attempt(self._fetcher.start_epoch)

    def _fetch(self, mailbox: Mailbox) -> None:
        try:
            batch = self._fetcher.fetch(mailbox.take())
        except StopIteration:
            if not isinstance(self._info.dataset, IterableDataset):
                raise
            batch = EndOfStream()
        mailbox.put(batch)

    def answer(self, mailbox: Mailbox) -> None:
        failure = self._failure or self._attempt(self._fetch, mailbox)
        if failure is not None and self._attempt(mailbox.put, failure) is not None:
            failure.exc_type = RuntimeError  # Its own class cannot be pickled.
            mailbox.put(failure)


def serve(assignment: Assignment, channel: socket, mailboxes: list[Mailbox]) -> None:
    """A worker's life. It ends when the loader hangs up, and Ctrl-C is left for the main process to report."""
    global _worker_info
    with channel, contextlib.suppress(KeyboardInterrupt, ConnectionError):
        _exit_after_hang_up(channel)
        _worker_info = assignment.info
        wick.set_num_threads(1)
        _seed_generators(assignment.info.seed)
        worker, answered = _Worker(assignment), 0
        while message := channel.recv(1):
            if message == NEW_EPOCH:
                worker.start_epoch()
            else:
                worker.answer(mailboxes[answered % len(mailboxes)])
                answered += 1
                channel.send(DONE)
