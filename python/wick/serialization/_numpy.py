"""NumPy's arrays and scalars of numbers, as `load` builds them with `weights_only`.

NumPy's own constructors trust their arguments, and an array of objects could point anywhere.
"""

from __future__ import annotations

import sys
from typing import Any

_NUMBER_CODES = ("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")


class NotNumbersError(Exception):
    """The file has something of NumPy's that is not built here."""


class _ArrayClass:
    """Stands for `ndarray`, which a file may name but not call."""


def _dtype(code: str, align: bool = False, copy: bool = True) -> Any:
    if code not in _NUMBER_CODES:
        raise NotNumbersError(f"the file has NumPy elements of the type {code!r}, which are not numbers")
    import numpy

    return numpy.dtype(code, copy=True)


def _empty_array(kind: object, sizes: object, code: object) -> Any:
    import numpy

    if kind is not _ArrayClass and kind is not numpy.ndarray:
        raise NotNumbersError(f"the file has an array of the class {kind!r}")
    return numpy.empty(0, "i1")


def _scalar(dtype: Any, data: bytes) -> Any:
    import numpy

    if not isinstance(dtype, numpy.dtype):
        raise TypeError(f"a scalar has the dtype {dtype!r}")
    return numpy.frombuffer(data, dtype).reshape(())[()]


def is_plain_state(target: object, state: Any) -> bool:
    """Whether the target is a dtype that gets only its byte order, or an array that gets the bytes of numbers."""
    numpy = sys.modules.get("numpy")
    if numpy is None or type(state) is not tuple:
        return False
    if isinstance(target, numpy.dtype):
        return any(state == (3, order, None, None, None, -1, -1, 0) for order in "<>|")
    return type(target) is numpy.ndarray and type(state[-1]) is bytes and state[-3].str[1:] in _NUMBER_CODES


# NumPy 2 renamed `core`.
CALLABLES = {
    "numpy.dtype": _dtype,
    **{f"numpy.{core}.multiarray._reconstruct": _empty_array for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray.scalar": _scalar for core in ("core", "_core")},
}
MARKERS = {"numpy.ndarray": _ArrayClass}
