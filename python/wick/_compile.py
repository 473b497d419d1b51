"""`compile`: a function runs as usual in every call, but its kernels are deferred and run as one optimised graph."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, overload

import wick
from wick import _C
from wick._compile_state import COMPILED, EAGER, FULLGRAPH, compiling

F = TypeVar("F", bound=Callable[..., Any])

# PyTorch's names for modes and backends, and Wick's for them.
MODES = {
    "default": "default",
    "lite": "default",
    "reduce-overhead": "reduce-overhead",
    "max-autotune": "max-autotune",
    "max-autotune-no-cudagraphs": "max-autotune",
}
BACKENDS = {"inductor": "default", "cudagraphs": "default", "eager": "eager", "aot_eager": "eager"}
# The entries of `options` that are Wick's own. Any other tunes PyTorch's code generator, and means nothing here.
_OWN_OPTIONS = ("check", "cache_size", "max_constant_bytes", "passes")


class Runner:
    """Calls functions with their kernels launched at once, even within a compiled call."""

    def run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if compiling.level == EAGER:
            return function(*args, **kwargs)
        return compiling.run(EAGER, _C.call_undeferred, function, args, kwargs)

    def wrap(self, caller: str, target: Any) -> Any:
        """A module or a function that calls `target` through `run`. A class is changed so that its instances do."""
        if not callable(target):
            raise TypeError(f"{caller}: it got a {type(target).__name__}; pass a function or a module")
        if isinstance(target, type):
            target.__call__ = self.wrap(caller, target.__call__)  # type: ignore[method-assign]
            return target
        if isinstance(target, wick.nn.Module):
            return wick._dynamo.OptimizedModule(target, self)

        @functools.wraps(target)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return self.run(target, args, kwargs)

        vars(wrapper).update(self.reports(), _torchdynamo_orig_callable=target)
        return wrapper

    def reports(self) -> dict[str, Callable[[], Any]]:
        """The methods that what it wraps gains."""
        return {}


class Graphs(Runner):
    """Calls functions with their kernels deferred, and caches the graphs."""

    living: ClassVar[weakref.WeakSet[Graphs]] = weakref.WeakSet()
    #: What `compiler.set_stance` was given.
    stance: ClassVar[str] = "default"

    def __init__(self, settings: dict[str, Any], level: int) -> None:
        self.settings, self.level = settings, level
        self.reset()
        Graphs.living.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graphs, (self.settings, self.level)

    def reset(self) -> None:
        self.cache = _C.CompiledFunction(**self.settings)

    def run(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if self.stance == "force_eager":
            return function(*args, **kwargs)
        return compiling.run(max(compiling.level, self.level), self.cache.call, function, args, kwargs)

    def reports(self) -> dict[str, Callable[[], Any]]:
        return {"stats": lambda: self.cache.stats(), "explain": lambda: self.cache.explain()}


def _settings(backend: object, mode: str | None, options: dict[str, Any] | None) -> dict[str, Any]:
    if callable(backend):
        raise NotImplementedError("compile: Wick lacks FX graphs to give a backend of your own; pass a backend's name")
    if backend is not None and backend not in BACKENDS:
        raise RuntimeError(f"compile: there is no backend {backend!r}; pass one of {', '.join(BACKENDS)}")
    if mode is not None and mode not in MODES:
        raise RuntimeError(f"compile: there is no mode {mode!r}; pass one of {', '.join(MODES)}")
    options = options or {}
    if mode is None and options.get("max_autotune"):
        mode = "max-autotune"
    elif mode is None and (backend == "cudagraphs" or options.get("triton.cudagraphs")):
        mode = "reduce-overhead"
    own = {name: options[name] for name in _OWN_OPTIONS if name in options}
    return {"mode": MODES[mode or "default"], "backend": BACKENDS[str(backend or "inductor")], **own}


@overload
def compile(model: None = None, **settings: Any) -> Callable[[F], F]: ...
@overload
def compile(model: F, **settings: Any) -> F: ...
def compile(  # type: ignore[misc]
    model: Any = None,
    *,
    fullgraph: bool = False,
    dynamic: bool | None = None,
    backend: str | Callable[..., Any] | None = None,
    mode: str | None = None,
    options: dict[str, Any] | None = None,
    name: str | None = None,
    disable: bool = False,
    recompile_limit: int | None = None,
) -> Any:
    """A faster form of a function or a module, or a decorator that makes one. It has `stats()` and `explain()`.

    The Python code runs in every call, so results and side effects are those of the eager call, up to rounding.

    Args:
        fullgraph: Whether a branch on a tensor's value raises. `stats().breaks` counts every break of the graph.
        dynamic: Whether a size becomes an input of the graph at its first change. In the default mode it always does.
        backend: "inductor" optimises the graph; "eager" and "aot_eager" replay it as it is.
        mode: "default", "reduce-overhead" or "max-autotune".
        options: "check", "cache_size", "max_constant_bytes" and "passes", as in the C++ library.
        disable: Whether to return `model` as it is.
        recompile_limit: Another name for the option "cache_size".
    """
    settings = {**_settings(backend, mode, options), "dynamic": bool(dynamic)}
    if recompile_limit is not None:
        settings.setdefault("cache_size", recompile_limit)

    def decorate(target: Any) -> Any:
        return target if disable else Graphs(settings, FULLGRAPH if fullgraph else COMPILED).wrap("compile", target)

    return decorate if model is None else decorate(model)
