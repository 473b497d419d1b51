"""The ranges of the dtypes."""

from __future__ import annotations

import math

from wick import _C, _types

# The bits of a float's exponent, and those of its fraction.
_FLOAT_FORMATS = {_types.float16: (5, 10), _types.bfloat16: (8, 7), _types.float32: (8, 23), _types.float64: (11, 52)}
_FLOAT_FORMATS[_types.float8_e5m2] = (5, 2)
_FLOAT_FORMATS[_types.float8_e4m3fn] = (4, 3)


class _Limits:
    dtype: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Limits) and other.dtype == self.dtype

    def __hash__(self) -> int:
        return hash(self.dtype)


class finfo(_Limits):
    """The range and the precision of a floating dtype, or of the parts of a complex one."""

    def __init__(self, type: _types.dtype | type[float] | None = None) -> None:
        real = _types.float64 if type is float else type or _C.get_default_dtype()
        if not isinstance(real, _types.dtype) or real.to_real() not in _FLOAT_FORMATS:
            raise TypeError(f"finfo: {type} is not floating; use iinfo for integers")
        real = real.to_real()
        exponent, fraction = _FLOAT_FORMATS[real]
        bias = (1 << exponent - 1) - 1
        self.dtype = str(real).removeprefix("torch.")
        self.bits = 8 * real.itemsize
        self.eps = math.ldexp(1, -fraction)
        # This format has no infinity, and uses the highest exponent for all but its one NaN.
        has_infinity = real is not _types.float8_e4m3fn
        self.max = math.ldexp(2 - self.eps, bias) if has_infinity else math.ldexp(2 - 2 * self.eps, bias + 1)
        self.min = -self.max
        self.tiny = self.smallest_normal = math.ldexp(1, 1 - bias)
        self.resolution = 10.0 ** -int(fraction * math.log10(2))

    def __repr__(self) -> str:
        names = "resolution", "min", "max", "eps", "smallest_normal", "tiny"
        return f"finfo({''.join(f'{name}={getattr(self, name):g}, ' for name in names)}dtype={self.dtype})"


class iinfo(_Limits):
    """The range of an integer dtype."""

    def __init__(self, type: _types.dtype | type[int]) -> None:
        integer = _types.int64 if type is int else type
        if not isinstance(integer, _types.dtype) or "int" not in str(integer):
            raise TypeError(f"iinfo: {type} is not an integer dtype; use finfo for floats")
        self.dtype = str(integer).removeprefix("torch.")
        self.bits = 8 * integer.itemsize
        self.min = -(1 << self.bits - 1) if integer.is_signed else 0
        self.max = self.min + (1 << self.bits) - 1

    def __repr__(self) -> str:
        return f"iinfo(min={self.min:g}, max={self.max:g}, dtype={self.dtype})"
