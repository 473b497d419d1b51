"""TorchScript. Wick loads and runs saved models; code that is marked for scripting runs as the Python that it is."""

import builtins
import functools
import os
import types
import typing
from collections.abc import Callable
from typing import Any, Final, TypeVar

import wick
from wick import _C
from wick.jit import annotations
from wick.jit._script import File, RecursiveScriptModule, ScriptModule
from wick.jit._stand_in import Scripted, Traced, refuse_to_save, stand_in

__all__ = [
    "Attribute",
    "Error",
    "Final",
    "Future",
    "RecursiveScriptModule",
    "ScriptModule",
    "TracerWarning",
    "annotate",
    "annotations",
    "export",
    "fork",
    "freeze",
    "ignore",
    "interface",
    "is_scripting",
    "is_tracing",
    "isinstance",
    "load",
    "missing_operators",
    "optimize_for_inference",
    "save",
    "script",
    "script_if_tracing",
    "script_method",
    "trace",
    "trace_module",
    "unused",
    "wait",
]

T = TypeVar("T")

#: What a `raise` in a loaded model's code becomes.
Error = RuntimeError


class TracerWarning(Warning):
    """A warning that programs filter. Wick never gives it."""


def load(
    f: File, map_location: wick.device | str | None = None, _extra_files: dict[str, Any] | None = None
) -> RecursiveScriptModule:
    """Reads TorchScript, or a .pt2 file of `torch.export`. The names in `_extra_files` get their contents, as bytes.

    Without `map_location`, a tensor goes to the GPU that it was saved from if this machine has it, and else to the CPU.
    """
    if builtins.isinstance(f, str | os.PathLike):
        if not os.path.isfile(f):  # noqa: PTH113
            raise ValueError(f"jit.load: there is no file {os.fspath(f)}; check the path")
        source: str | bytes = os.fspath(f)
    else:
        source = f.read()
    device = None if map_location is None else wick.device(map_location)
    handle, contents = _C.load_module(source, device, list(_extra_files or ()))
    if _extra_files:
        _extra_files.update(contents)
    return RecursiveScriptModule(handle)


def save(m: Any, f: File, _extra_files: dict[str, str | bytes] | None = None) -> None:
    """Writes a loaded model with its present weights, in the format that it came in."""
    (m.save if builtins.isinstance(m, RecursiveScriptModule) else refuse_to_save)(f, _extra_files)


def missing_operators(module: RecursiveScriptModule) -> list[str]:
    """The operators that a model's file names and Wick lacks. One raises only when a call reaches it."""
    return module._c.missing_operators()


def freeze(mod: Any, preserved_attrs: list[str] | None = None, optimize_numerics: bool = True) -> Any:
    """A compiled form of a module in evaluation mode. A loaded model's is a copy whose weights get no gradients."""
    if mod.training:
        raise RuntimeError("freeze: the module is in training mode; call eval() first")
    if builtins.isinstance(mod, RecursiveScriptModule):
        return RecursiveScriptModule(mod._c.freeze(preserved_attrs or []))
    return wick.compile(trace(mod))


def optimize_for_inference(mod: Any, other_methods: list[str] | None = None) -> Any:
    """`freeze`, after `eval`."""
    return freeze(mod.eval(), other_methods)


def _compiled_like(obj: Any, base: type[ScriptModule]) -> Any:
    if builtins.isinstance(obj, wick.nn.Module):
        return stand_in(obj, base)
    if builtins.isinstance(obj, types.FunctionType):
        vars(obj).setdefault("save", refuse_to_save)
    return obj


def script(obj: T, *args: Any, **kwargs: Any) -> T:
    """Runs as the Python that it is, and cannot be saved. A module's result shares its tensors, but not its mode."""
    return typing.cast(T, _compiled_like(obj, Scripted))


def trace(func: T, *args: Any, **kwargs: Any) -> T:
    """As `script`, but a module's result stays in the present mode. It goes on following its branches."""
    return typing.cast(T, _compiled_like(func, Traced))


trace_module = trace


def is_scripting() -> bool:
    """False, since Python code always runs as Python."""
    return False


is_tracing = is_scripting


def export(fn: T) -> T:
    """A mark for TorchScript's compiler. It returns its argument."""
    return fn


unused = interface = script_method = script_if_tracing = _script_if_tracing = _overload_method = _overload = export


def ignore(drop: Any = False, **kwargs: Any) -> Any:
    """The same, as a decorator with or without arguments."""
    return export if builtins.isinstance(drop, bool) else drop


def annotate(the_type: object, the_value: T) -> T:
    """Returns the value."""
    return the_value


def Attribute(value: T, type: object) -> T:
    """Returns the value."""
    return value


def isinstance(obj: object, target_type: Any) -> bool:
    """Python's `isinstance`, which also looks into lists, dicts, tuples and optionals, such as `list[Tensor]`."""
    origin, elements = typing.get_origin(target_type), typing.get_args(target_type)
    if builtins.isinstance(target_type, tuple) or origin in (typing.Union, types.UnionType):
        return any(isinstance(obj, option) for option in elements or target_type)
    if not builtins.isinstance(obj, origin or target_type):
        return False
    if not elements:
        return True
    if builtins.isinstance(obj, dict):
        return all(isinstance(key, elements[0]) and isinstance(value, elements[1]) for key, value in obj.items())
    if builtins.isinstance(obj, tuple):
        return len(obj) == len(elements) and all(map(isinstance, obj, elements))
    return all(map(functools.partial(isinstance, target_type=elements[0]), typing.cast(list[object], obj)))


class Future(typing.Generic[T]):
    """The result of a call that `fork` has already made."""

    def __init__(self, result: T) -> None:
        self._result = result

    def wait(self) -> T:
        """The result."""
        return self._result


def fork(func: Callable[..., T], *args: Any, **kwargs: Any) -> Future[T]:
    """Calls the function at once."""
    return Future(func(*args, **kwargs))


wait = Future.wait
