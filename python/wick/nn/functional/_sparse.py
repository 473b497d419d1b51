"""Look-ups in a table of vectors. `sparse` has no effect: Wick's gradients are dense."""

from __future__ import annotations

from wick import _C, Tensor
from wick._C import aten
from wick.nn.functional._overrides import overridable

__all__ = ["embedding", "embedding_bag", "one_hot"]

one_hot = aten.one_hot

_BAG_MODES = ("mean", "sum", "max")  # In the order of C++'s `EmbeddingBagMode`.


def _padding_row(name: str, padding_idx: int | None, rows: int) -> int | None:
    if padding_idx is None:
        return None
    if not -rows <= padding_idx < rows:
        raise AssertionError(
            f"{name}: padding_idx {padding_idx} is not among the {rows} rows; use {-rows} to {rows - 1}"
        )
    return padding_idx % rows


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows of `weight` that `input` names, first shrunk in place to `max_norm`. Row `padding_idx` never learns."""
    row = _padding_row("embedding", padding_idx, weight.size(0))
    if max_norm is not None:
        return _C.bounded_embedding(input, weight, row, max_norm, norm_type, scale_grad_by_freq)
    return aten.embedding(weight, input, -1 if row is None else row, scale_grad_by_freq)


@overridable
def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
) -> Tensor:
    """Combines the rows of `weight` in each bag: a row of a matrix `input`, or a vector's part from an offset on."""
    if mode not in _BAG_MODES:
        raise ValueError(f"embedding_bag: the mode {mode!r} is unknown; use one of {_BAG_MODES}")
    if input.dim() != (2 if offsets is None else 1):
        raise ValueError(
            f"embedding_bag: the input has sizes {list(input.shape)}; pass a matrix, or a vector with offsets"
        )
    if per_sample_weights is not None and per_sample_weights.shape != input.shape:
        raise ValueError(
            f"embedding_bag: per_sample_weights has sizes {list(per_sample_weights.shape)}; "
            f"give it the input's, {list(input.shape)}"
        )
    if per_sample_weights is not None and mode != "sum":
        raise NotImplementedError(f"embedding_bag: per_sample_weights do not go with the mode {mode!r}; use 'sum'")
    return _C.embedding_bag(
        input,
        weight,
        offsets,
        max_norm,
        norm_type,
        bool(scale_grad_by_freq),
        _BAG_MODES.index(mode),
        per_sample_weights,
        bool(include_last_offset),
        padding_idx,
    )
