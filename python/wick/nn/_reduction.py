"""The ways in which a loss combines its terms."""

from __future__ import annotations

import warnings

_NUMBERS = {"none": 0, "mean": 1, "sum": 2}


def get_enum(reduction: str) -> int:
    """ATen's number for a reduction."""
    try:
        return _NUMBERS[reduction]
    except KeyError:
        raise ValueError(f"loss: the reduction {reduction!r} is unknown; use 'none', 'mean' or 'sum'") from None


def legacy_get_string(size_average: bool | None, reduce: bool | None, emit_warning: bool = True) -> str:
    """The reduction that the two deprecated flags stand for. A flag that is None counts as true."""
    if reduce is not None and not reduce:
        reduction = "none"
    else:
        reduction = "mean" if size_average is None or size_average else "sum"
    if emit_warning:
        warnings.warn(f"loss: size_average and reduce are deprecated; pass reduction={reduction!r}", stacklevel=4)
    return reduction


def legacy_get_enum(size_average: bool | None, reduce: bool | None, emit_warning: bool = True) -> int:
    """ATen's number for the reduction that the two deprecated flags stand for."""
    return get_enum(legacy_get_string(size_average, reduce, emit_warning))


def chosen(size_average: bool | None, reduce: bool | None, reduction: str) -> str:
    """`reduction`, unless one of the deprecated flags overrides it."""
    return reduction if size_average is None and reduce is None else legacy_get_string(size_average, reduce)
