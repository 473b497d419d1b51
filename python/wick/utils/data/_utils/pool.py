"""A loader's worker processes, as its own process sees them."""

from __future__ import annotations

import contextlib
import math
import os
import socket
import time
import weakref
from collections.abc import Iterable, Sequence
from multiprocessing.connection import wait
from multiprocessing.reduction import ForkingPickler
from multiprocessing.util import Finalize
from typing import Any

from wick.multiprocessing._mailbox import Mailbox
from wick.multiprocessing.spawn import describe_exit, join_or_kill
from wick.utils.data._utils.worker import FETCH, NEW_EPOCH, Assignment, serve

# A worker's death shows at once on its socket, unless a child of its own keeps that open, or another is being awaited.
_SECONDS_BETWEEN_CHECKS = 0.5


class _ByMailbox:
    """Takes an assignment to a process that is not forked.

    Python would write it to a pipe, and wait for ever if the process failed before it had read it all.
    """

    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment
        self._mailbox = Mailbox()

    def __reduce__(self) -> tuple[Any, ...]:
        self._mailbox.put(bytes(ForkingPickler.dumps(self._assignment)))
        return _receive_assignment, (self._mailbox,)


def _receive_assignment(mailbox: Mailbox) -> Any:
    return ForkingPickler.loads(mailbox.take())


class Worker:
    """One process, which answers requests in order. It has a mailbox for each request that may be outstanding."""

    def __init__(self, context: Any, assignment: Assignment, depth: int) -> None:
        self.id = assignment.info.id
        self._mailboxes = [Mailbox() for _ in range(depth)]
        self._asked = self._answered = 0
        self.channel, far_end = socket.socketpair()
        self.channel.setblocking(True)
        _channels.add(self.channel)
        argument = assignment if context.get_start_method() == "fork" else _ByMailbox(assignment)
        self.process = context.Process(target=serve, args=(argument, far_end, self._mailboxes), daemon=True)
        with far_end:
            try:
                self.process.start()
            except BaseException:
                self.channel.close()
                raise

    def _send(self, message: bytes) -> None:
        # A worker that has died is reported when its answer is due.
        with contextlib.suppress(ConnectionError):
            self.channel.send(message, socket.MSG_NOSIGNAL)

    def start_epoch(self) -> None:
        self._send(NEW_EPOCH)

    def ask(self, keys: Any) -> None:
        self._mailboxes[self._asked % len(self._mailboxes)].put(keys)
        self._asked += 1
        self._send(FETCH)

    def answer(self) -> Mailbox:
        """Waits for the next answer, and returns the mailbox that holds it until the next request."""
        with contextlib.suppress(ConnectionError):
            if self.channel.recv(1):
                self._answered += 1
                return self._mailboxes[(self._answered - 1) % len(self._mailboxes)]
        join_or_kill([self.process])
        raise self.death()

    def death(self) -> RuntimeError:
        ending = describe_exit(self.process.exitcode)
        return RuntimeError(
            f"DataLoader worker (pid {self.process.pid}) exited unexpectedly: it {ending}; "
            "if memory ran out use fewer workers, and otherwise look for the cause with num_workers=0"
        )

    def hang_up(self) -> None:
        with self.channel:
            self.channel.shutdown(socket.SHUT_RDWR)
        for mailbox in self._mailboxes:
            mailbox.close()


# A forked process must not keep these open, or workers would not notice when the loader's process is killed.
_channels: weakref.WeakSet[socket.socket] = weakref.WeakSet()


def _close_channels() -> None:
    for channel in list(_channels):
        channel.close()


os.register_at_fork(after_in_child=_close_channels)


def _stop(workers: Sequence[Worker]) -> None:
    for worker in workers:
        worker.hang_up()
    join_or_kill([worker.process for worker in workers])


class WorkerPool:
    """Workers that stop when `close` is called, when this object goes, or when the program ends."""

    def __init__(self, context: Any, assignments: Iterable[Assignment], depth: int) -> None:
        self.workers: list[Worker] = []
        self.close = Finalize(self, _stop, (self.workers,), exitpriority=0)
        try:
            for assignment in assignments:
                self.workers.append(Worker(context, assignment, depth))
        except BaseException:
            self.close()
            raise

    def is_usable(self) -> bool:
        return self.close.still_active() and all(worker.process.is_alive() for worker in self.workers)

    def first_ready(self, candidates: Sequence[Worker], timeout: float) -> Worker:
        """Waits until one of these has an answer, or has died. A timeout of 0 is no limit."""
        deadline = time.monotonic() + (timeout or math.inf)
        while (left := deadline - time.monotonic()) > 0:
            if ready := wait({worker.channel for worker in candidates}, min(left, _SECONDS_BETWEEN_CHECKS)):
                return next(worker for worker in candidates if worker.channel in ready)
            for worker in self.workers:
                if worker.process.exitcode is not None:
                    raise worker.death()
        raise RuntimeError(f"DataLoader timed out after {timeout} seconds; raise its timeout, or pass 0 for none")
