"""Running one function in several processes, and stopping them all if one fails."""

from __future__ import annotations

import multiprocessing
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from wick.multiprocessing._mailbox import Mailbox

# How long a process may take to end once it has been asked to.
GRACE_SECONDS = 5.0


class ProcessException(Exception):
    """One of the processes failed."""

    def __init__(self, msg: str, error_index: int, error_pid: int | None, *details: object) -> None:
        super().__init__(msg, error_index, error_pid, *details)
        self.msg, self.error_index, self.error_pid, self.pid = msg, error_index, error_pid, error_pid

    def __str__(self) -> str:
        return self.msg


class ProcessRaisedException(ProcessException):
    """Its function raised an exception."""


class ProcessExitedException(ProcessException):
    """It exited with a status other than 0, or was killed."""

    def __init__(
        self, msg: str, error_index: int, error_pid: int | None, exit_code: int, signal_name: str | None = None
    ) -> None:
        super().__init__(msg, error_index, error_pid, exit_code, signal_name)
        self.exit_code, self.signal_name = exit_code, signal_name


def _signal_name(exit_code: int) -> str | None:
    return next((each.name for each in signal.Signals if each == -exit_code), None)


def describe_exit(exit_code: int) -> str:
    """How a process ended, as the end of a sentence."""
    if exit_code < 0:
        return f"was killed by signal {_signal_name(exit_code) or -exit_code}"
    return f"exited with code {exit_code}"


def _join_all(processes: Iterable[BaseProcess], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for process in processes:
        process.join(max(deadline - time.monotonic(), 0))


def join_or_kill(processes: Sequence[BaseProcess]) -> None:
    """Waits for processes that have been asked to end, and kills those that do not."""
    try:
        _join_all(processes, GRACE_SECONDS)
    finally:
        for process in processes:
            process.kill()
            process.join()


def _run(fn: Callable[..., object], index: int, args: Sequence[Any], report: Mailbox) -> None:
    try:
        fn(index, *args)
    except KeyboardInterrupt:
        pass
    except Exception:
        report.put(traceback.format_exc())
        sys.exit(1)


class ProcessContext:
    """The processes that `spawn` started."""

    def __init__(self, processes: list[BaseProcess], reports: list[Mailbox]) -> None:
        self.processes = processes
        self._reports = reports

    def pids(self) -> list[int | None]:
        """Their ids."""
        return [process.pid for process in self.processes]

    def join(self, timeout: float | None = None, grace_period: float | None = None) -> bool:
        """Waits until one more has ended, and returns whether all have.

        If one has failed, the others get `grace_period` seconds before they are terminated, and its failure is raised.
        """
        running = {process.sentinel: process for process in self.processes if process.exitcode is None}
        if running and not any(process.exitcode for process in self.processes):
            for sentinel in wait(list(running), timeout):
                running[sentinel].join()  # type: ignore[index]
        for index, process in enumerate(self.processes):
            if process.exitcode:
                _join_all(self.processes, grace_period or 0)
                self._terminate()
                raise self._failure(index, process.exitcode)
        return all(process.exitcode == 0 for process in self.processes)

    def _terminate(self) -> None:
        for process in self.processes:
            process.terminate()
        join_or_kill(self.processes)

    def _failure(self, index: int, exit_code: int) -> ProcessException:
        pid, report = self.processes[index].pid, self._reports[index]
        if not report.is_empty():
            return ProcessRaisedException(f"spawn: process {index} raised an exception:\n{report.take()}", index, pid)
        message = f"spawn: process {index} {describe_exit(exit_code)}"
        return ProcessExitedException(message, index, pid, exit_code, _signal_name(exit_code))


def start_processes(
    fn: Callable[..., object],
    args: Sequence[Any] = (),
    nprocs: int = 1,
    join: bool = True,
    daemon: bool = False,
    start_method: str = "spawn",
) -> ProcessContext | None:
    """Calls `fn(index, *args)` in each of `nprocs` new processes. It waits for them, or else returns them."""
    context: Any = multiprocessing.get_context(start_method)
    started = ProcessContext([], [Mailbox() for _ in range(nprocs)])
    try:
        for index, report in enumerate(started._reports):
            process = context.Process(target=_run, args=(fn, index, args, report), daemon=daemon)
            process.start()
            started.processes.append(process)
        while join and not started.join():
            pass
    except BaseException:
        started._terminate()
        raise
    return None if join else started


spawn = start_processes
