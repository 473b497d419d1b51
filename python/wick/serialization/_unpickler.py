"""Three ways to read a pickle: trusting it, allowing it only data, and building nothing of it."""

from __future__ import annotations

import _compat_pickle
import pickle
import struct
from collections.abc import Callable
from typing import IO, Any, ClassVar

import wick
from wick._lazy import is_within
from wick.serialization._names import wick_name
from wick.serialization._numpy import NotNumbersError, is_plain_state
from wick.serialization._safe_globals import AllowList

# What the unpickler lets through when its opcodes or their operands make no sense.
SIGNS_OF_DAMAGE = (AttributeError, LookupError, OverflowError, TypeError, ValueError, struct.error)


def trusting_unpickler(file: IO[bytes], pickle_module: Any, **options: Any) -> Any:
    """An unpickler that runs whatever the file asks for, with Wick in PyTorch's place."""

    class Unpickler(pickle_module.Unpickler):  # type: ignore[misc]
        def find_class(self, module: str, name: str) -> Any:
            # PyTorch pickles its functions and its memory formats as attributes of these.
            if is_within(module, "torch") and name in ("_VariableFunctionsClass", "torch"):
                return wick
            return super().find_class(*wick_name(module, name))

    return Unpickler(file, **options)


def _modern_name(module: str, name: str) -> tuple[str, str]:
    """Protocol 2 has Python 2's names, such as `__builtin__`."""
    return _compat_pickle.NAME_MAPPING.get((module, name), (_compat_pickle.IMPORT_MAPPING.get(module, module), name))


class _WaryUnpickler(pickle._Unpickler):
    """An unpickler for a file that may be damaged, which does not reach the registry of extension codes."""

    stack: list[Any]
    metastack: list[list[Any]]

    def _load_bytearray(self) -> None:
        # The usual handler fills a bytearray of the length that the file claims, before it reads any of it.
        self.dispatch[pickle.BINBYTES8[0]](self)
        self.stack[-1] = bytearray(self.stack[-1])

    dispatch: ClassVar[dict[int, Callable[[Any], None]]] = {
        opcode: handler
        for opcode, handler in pickle._Unpickler.dispatch.items()
        if opcode not in pickle.EXT1 + pickle.EXT2 + pickle.EXT4
    } | {pickle.BYTEARRAY8[0]: _load_bytearray}

    def load(self) -> Any:
        try:
            return super().load()
        except SIGNS_OF_DAMAGE as error:
            raise pickle.UnpicklingError(f"load: the pickle is damaged ({error!r}); fetch or write it again") from error


def _refuse(reason: str) -> pickle.UnpicklingError:
    return pickle.UnpicklingError(
        f"load: Weights only load failed: {reason}. If you trust the file, allow that with "
        "wick.serialization.add_safe_globals([...]), or pass weights_only=False, which lets the file run any code"
    )


def _guarded(check: Callable[[Any], None], *opcodes: bytes) -> dict[int, Callable[[Any], None]]:
    """The usual handlers of some opcodes, each of which runs only after `check`."""

    def guard(handler: Callable[[Any], None]) -> Callable[[Any], None]:
        def run(unpickler: Any) -> None:
            check(unpickler)
            handler(unpickler)

        return run

    return {code: guard(_WaryUnpickler.dispatch[code]) for code in b"".join(opcodes)}


class DataUnpickler(_WaryUnpickler):
    """Builds tensors, plain values and containers, and instances of what the user has allowed."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(file, **options)
        self._allowed = AllowList()

    def load(self) -> Any:
        try:
            return super().load()
        except NotNumbersError as error:
            raise _refuse(str(error)) from None

    def find_class(self, module: str, name: str) -> Any:
        module, name = _modern_name(module, name)
        found = self._allowed.find(module, name)
        if found is None:
            raise _refuse(f"Unsupported global: GLOBAL {module}.{name} is not allowed by default")
        return found

    def _check_call(self, callee: object) -> None:
        if not self._allowed.may_call(callee):
            raise _refuse(f"the file calls a {type(callee).__name__} that is not allowed to be called")

    def _check_container(self, target: object) -> None:
        is_allowed = self._allowed.may_change(target) and not isinstance(target, wick.Tensor)
        if not is_allowed and type(target) not in (list, dict, set):
            raise _refuse(f"the file adds items to a {type(target)}")

    def _check_build(self) -> None:
        target, state = self.stack[-2:]
        if not self._allowed.may_change(target) and not is_plain_state(target, state):
            raise _refuse(f"the file sets the attributes of a {type(target)}")
        # An attribute of a dict could stand in for a method that the unpickler or a constructor calls.
        if isinstance(target, dict) and not hasattr(type(target), "__setstate__"):
            parts = state if isinstance(state, tuple) else (state,)
            for name in (name for part in parts for name in part or ()):
                if hasattr(type(target), name) or name in ("__setstate__", "append", "extend", "add"):
                    raise _refuse(f"the file replaces {name} of a {type(target)}")

    def _instantiate(self, klass: Any, args: Any) -> None:
        self._check_call(klass)
        super()._instantiate(klass, args)  # type: ignore[misc]

    dispatch: ClassVar[dict[int, Callable[[Any], None]]] = {
        **_WaryUnpickler.dispatch,
        **_guarded(lambda self: self._check_call(self.stack[-2]), pickle.REDUCE, pickle.NEWOBJ),
        **_guarded(lambda self: self._check_call(self.stack[-3]), pickle.NEWOBJ_EX),
        **_guarded(_check_build, pickle.BUILD),
        **_guarded(lambda self: self._check_container(self.stack[-2]), pickle.APPEND),
        **_guarded(lambda self: self._check_container(self.stack[-3]), pickle.SETITEM),
        **_guarded(
            lambda self: self._check_container(self.metastack[-1][-1]), pickle.APPENDS, pickle.SETITEMS, pickle.ADDITEMS
        ),
    }


class Inert:
    """Stands for any global, and for whatever is made of one."""

    name = ""

    def __new__(cls, *args: object, **kwargs: object) -> Inert:
        return object.__new__(Inert)

    def _absorb(self, *args: object) -> Inert:
        return Inert()

    __call__ = __setstate__ = __setitem__ = append = extend = add = _absorb


class Scanner(_WaryUnpickler):
    """Finds what a pickle names, without importing or running any of it. Plain values come out as they are."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")
        self.globals: set[tuple[str, str]] = set()
        self.persistent_ids: list[Any] = []

    def find_class(self, module: str, name: str) -> Inert:
        self.globals.add(_modern_name(module, name))
        found = Inert()
        found.name = name
        return found

    def persistent_load(self, identity: Any) -> Inert:
        self.persistent_ids.append(identity)
        return Inert()
