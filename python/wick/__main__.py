"""Runs a program as `python` does, with `import torch` giving Wick."""

from __future__ import annotations

import builtins
import runpy
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, NoReturn

import wick

USAGE = """usage: python -m wick (SCRIPT | -m MODULE | -c COMMAND) [ARG...]

Runs a Python program in which `import torch` gives Wick. Options for Python itself go before `-m wick`."""


def refuse(message: str) -> NoReturn:
    """Exits with the status that Python gives a bad command line."""
    print(message, file=sys.stderr)
    sys.exit(2)


def search_first(folder: str) -> None:
    """Replaces the working directory, which `-m wick` put first on the path unless Python was told not to."""
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = folder


def run_module(name: str, *, alter_argv: bool) -> None:
    # The interpreter's own entry for -m. Unlike `run_module`, it leaves `__main__` in place for threads and `atexit`.
    runpy._run_module_as_main(name, alter_argv)  # type: ignore[attr-defined]


def run_script(name: str, namespace: dict[str, Any]) -> None:
    path = Path(name).absolute()
    if path.is_dir() or path.suffix in (".pyz", ".zip"):
        search_first(str(path))
        run_module("__main__", alter_argv=False)
        return
    try:
        source = path.read_bytes()
    except OSError as error:
        refuse(f"python -m wick: cannot open {path}: {error.strerror}")
    search_first(str(path.resolve().parent))
    namespace.update(__file__=str(path), __cached__=None, __loader__=SourceFileLoader("__main__", str(path)))
    exec(compile(source, path, "exec", dont_inherit=True), namespace)


def hide_own_frames() -> None:
    """Makes the report of the exception in flight start at the program's first frame."""
    report = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        sys.excepthook = report
        own = (globals(), vars(runpy))
        while traceback and any(traceback.tb_frame.f_globals is namespace for namespace in own):
            traceback = traceback.tb_next
        report(kind, error.with_traceback(traceback), traceback)

    sys.excepthook = hook


def main(first: str = "-", *rest: str) -> None:
    if first in ("-h", "--help"):
        print(USAGE)
        return
    if first.startswith("-") and not (first in ("-c", "-m") and rest):
        refuse(USAGE)
    wick.install_as_torch()
    program = sys.modules["__main__"] = ModuleType("__main__")
    vars(program)["__builtins__"] = builtins
    sys.argv[:] = [first, *(rest[1:] if first in ("-c", "-m") else rest)]
    try:
        if first == "-m":
            run_module(rest[0], alter_argv=True)
        elif first == "-c":
            search_first("")
            exec(compile(rest[0], "<string>", "exec", dont_inherit=True), vars(program))
        else:
            run_script(first, vars(program))
    except SystemExit:
        raise
    except BaseException:
        hide_own_frames()
        raise


if __name__ == "__main__":
    main(*sys.argv[1:])
