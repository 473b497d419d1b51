"""The .pt2 files of `torch.export`. Wick loads, runs, trains and saves them, but makes none from Python code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from wick import Tensor, jit
from wick.jit._script import File, RecursiveScriptModule

__all__ = ["ExportedProgram", "load", "save"]


class ExportedProgram:
    """What `load` returns. It shares its weights with its `module()`."""

    def __init__(self, module: RecursiveScriptModule) -> None:
        self._module = module

    def module(self) -> RecursiveScriptModule:
        """The model, which can be called."""
        return self._module

    @property
    def state_dict(self) -> dict[str, Any]:
        """The parameters and the buffers by name."""
        return dict(self._module.state_dict(keep_vars=True))

    def named_parameters(self) -> Iterator[tuple[str, Tensor]]:
        """The parameters with their names."""
        return self._module.named_parameters()

    def parameters(self) -> Iterator[Tensor]:
        """The parameters."""
        return self._module.parameters()

    def named_buffers(self) -> Iterator[tuple[str, Tensor]]:
        """The buffers with their names."""
        return self._module.named_buffers()

    def buffers(self) -> Iterator[Tensor]:
        """The buffers."""
        return self._module.buffers()


def load(f: File, *, extra_files: dict[str, Any] | None = None) -> ExportedProgram:
    """Reads a .pt2 file. The names in `extra_files` get their contents, as text."""
    program = ExportedProgram(jit.load(f, _extra_files=extra_files))
    if extra_files:
        extra_files.update({name: contents.decode() for name, contents in extra_files.items()})
    return program


def save(ep: ExportedProgram, f: File, *, extra_files: dict[str, Any] | None = None) -> None:
    """Writes a loaded program with its present weights."""
    ep.module().save(f, extra_files)
