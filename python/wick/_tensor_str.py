"""The text of a tensor, laid out as PyTorch lays it out."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import wick

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from wick import Tensor

# Numbers are written with exponents if their magnitudes leave this range, or differ by more than this ratio.
_SMALLEST_PLAIN, _LARGEST_PLAIN, _WIDEST_RATIO = 1e-4, 1e8, 1000


class _PrintOptions:
    precision: int = 4
    threshold: float = 1000
    edgeitems: int = 3
    linewidth: int = 80
    sci_mode: bool | None = None


PRINT_OPTS = _PrintOptions()

_PROFILES: dict[str, dict[str, float]] = {
    "default": {"precision": 4, "threshold": 1000, "edgeitems": 3, "linewidth": 80},
    "short": {"precision": 2, "threshold": 1000, "edgeitems": 2, "linewidth": 80},
    "full": {"precision": 4, "threshold": math.inf, "edgeitems": 3, "linewidth": 80},
}


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    profile: str | None = None,
    sci_mode: bool | None = None,
) -> None:
    """Sets how tensors print.

    A tensor of more than `threshold` elements shows only `edgeitems` at each end of a dimension. `profile`, which is
    "default", "short" or "full", gives values to the options that are left out. `sci_mode` forces exponents on or off,
    until the next call.
    """
    if profile is not None and profile not in _PROFILES:
        raise ValueError(f"set_printoptions: there is no profile {profile!r}; choose from {list(_PROFILES)}")
    given = {"precision": precision, "threshold": threshold, "edgeitems": edgeitems, "linewidth": linewidth}
    options = vars(PRINT_OPTS)
    options.update(_PROFILES.get(profile or "", {}))
    options.update({name: value for name, value in given.items() if value is not None}, sci_mode=sci_mode)


def get_printoptions() -> dict[str, Any]:
    """The present options, as keywords for `set_printoptions`."""
    return {name: getattr(PRINT_OPTS, name) for name in (*_PROFILES["default"], "sci_mode")}


class printoptions:
    """Applies `set_printoptions` within a `with` block."""

    def __init__(self, **kwargs: Any) -> None:
        self._options = kwargs

    def __enter__(self) -> None:
        self._before = get_printoptions()
        set_printoptions(**self._options)

    def __exit__(self, *exception: object) -> None:
        set_printoptions(**self._before)


class _Column:
    """The one format and width in which all of some numbers are written."""

    def __init__(self, text_of: Callable[[Any], str], width: int) -> None:
        self.text_of = text_of
        self.width = width

    def __call__(self, number: Any) -> str:
        return self.text_of(number).rjust(self.width)


def _whole_text(number: float) -> str:
    return f"{number:.0f}." if math.isfinite(number) else str(number)


def _real_column(numbers: list[float]) -> _Column:
    # Zeros, infinities and NaNs have no say in the format or the width.
    telling = [number for number in numbers if number != 0 and math.isfinite(number)]
    if not telling:
        return _Column(_whole_text, 1)
    smallest, largest = min(map(abs, telling)), max(map(abs, telling))
    has_exponents = PRINT_OPTS.sci_mode
    if has_exponents is None:
        has_exponents = smallest < _SMALLEST_PLAIN or largest > _LARGEST_PLAIN or largest / smallest > _WIDEST_RATIO
    text_of: Callable[[float], str] = f"{{:.{PRINT_OPTS.precision}{'e' if has_exponents else 'f'}}}".format
    if not has_exponents and all(number.is_integer() for number in telling):
        text_of = _whole_text
    return _Column(text_of, max(len(text_of(number)) for number in telling))


class _ComplexColumn(_Column):
    def __init__(self, numbers: list[complex]) -> None:
        self.real = _real_column([number.real for number in numbers])
        self.imag = _real_column([number.imag for number in numbers])
        self.width = self.real.width + self.imag.width + len("j")

    def __call__(self, number: complex) -> str:
        imaginary = self.imag.text_of(number.imag)
        return f"{self.real(number.real)}{'' if imaginary.startswith('-') else '+'}{imaginary}j"


def _column_for(tensor: Tensor, numbers: list[Any]) -> _Column:
    if tensor.is_complex():
        return _ComplexColumn(numbers)
    if tensor.is_floating_point():
        return _real_column(numbers)
    return _Column(str, max((len(str(number)) for number in numbers), default=1))


def _edges(tensor: Tensor) -> Any:
    """The ends of each dimension as nested lists, with an Ellipsis for whatever is left out."""
    count, edge = len(tensor), PRINT_OPTS.edgeitems

    def entries(part: Tensor) -> list[Any]:
        return part.tolist() if part.dim() == 1 else [_edges(row) for row in part.unbind()]

    if count <= 2 * edge:
        return entries(tensor)
    return [*entries(tensor[:edge]), ..., *entries(tensor[count - edge :])]


def _numbers_in(entries: Any) -> Iterator[Any]:
    if isinstance(entries, list):
        for entry in entries:
            yield from _numbers_in(entry)
    elif entries is not ...:
        yield entries


def _bracketed(entries: list[Any], dims: int, column: _Column, indent: int) -> str:
    if dims > 1:
        lines = ["..." if entry is ... else _bracketed(entry, dims - 1, column, indent + 1) for entry in entries]
    else:
        gap = " ..." if len(entries) > 1 else "..."
        texts = [gap if entry is ... else column(entry) for entry in entries]
        per_line = max(1, int((PRINT_OPTS.linewidth - indent) // (column.width + len(", "))))
        lines = [", ".join(texts[start : start + per_line]) for start in range(0, len(texts), per_line)]
    separator = "," + "\n" * max(1, dims - 1) + " " * (indent + 1)
    return f"[{separator.join(lines)}]"


def _tensor_str(tensor: Tensor, indent: int) -> str:
    """The elements, for text that starts at column `indent`."""
    if tensor.is_meta:
        return "..."
    if tensor.numel() == 0:
        return "[]"
    plain = wick.Tensor._make_subclass(wick.Tensor, tensor, False)
    entries = _edges(plain) if plain.dim() > 0 and plain.numel() > PRINT_OPTS.threshold else plain.tolist()
    column = _column_for(plain, list(_numbers_in(entries)))
    return _bracketed(entries, plain.dim(), column, indent) if plain.dim() > 0 else column(entries)


def _suffixes(tensor: Tensor) -> Iterator[str]:
    """What the elements do not tell about the tensor."""
    if tensor.device.type != "cpu" or wick.get_default_device().type != "cpu":
        yield f"device='{tensor.device}'"
    if tensor.is_meta or (tensor.dim() != 1 if tensor.numel() == 0 else PRINT_OPTS.edgeitems == 0):
        yield f"size={tuple(tensor.shape)}"
    implied = [wick.get_default_dtype()]
    if not tensor.is_meta and tensor.numel() > 0:
        implied += [wick.complex128 if implied[0] == wick.float64 else wick.complex64, wick.int64, wick.bool]
    if tensor.dtype not in implied:
        yield f"dtype={tensor.dtype}"
    if not tensor.is_leaf:
        yield f"grad_fn=<{type(tensor.grad_fn).__name__}>"
    elif tensor.requires_grad:
        yield "requires_grad=True"


def tensor_repr(tensor: Tensor, *, tensor_contents: str | None = None) -> str:
    """The `repr` of a tensor. A subclass may give its own text for the elements."""
    kind = type(tensor)
    is_plain = kind is wick.Tensor or (kind.__module__, kind.__name__) == ("wick.nn.parameter", "Parameter")
    text = "tensor(" if is_plain else f"{kind.__name__}("
    indent = len(text)
    text += _tensor_str(tensor, indent) if tensor_contents is None else tensor_contents
    # PyTorch counts the last line of the elements as two columns longer than it is.
    used = len(text.rpartition("\n")[2]) + 2
    for suffix in _suffixes(tensor):
        used += len(", ") + len(suffix)
        if used <= PRINT_OPTS.linewidth:
            text += f", {suffix}"
        else:
            text += f",\n{' ' * indent}{suffix}"
            used = indent + len(suffix)
    return f"Parameter({text}))" if not is_plain and getattr(tensor, "_is_param", False) else f"{text})"
