"""Dropout of elements and of whole channels."""

from __future__ import annotations

import warnings

from wick import Tensor
from wick._C import aten

__all__ = ["alpha_dropout", "dropout", "dropout1d", "dropout2d", "dropout3d", "feature_alpha_dropout"]


def _check_probability(name: str, p: float) -> None:
    if p < 0 or p > 1:
        raise ValueError(f"{name}: p is {p}; a probability lies between 0 and 1")


def dropout(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """In training, zeroes each element with probability `p`, and scales the others by 1 / (1 - p)."""
    _check_probability("dropout", p)
    return aten.dropout_(input, p, training) if inplace else aten.dropout(input, p, training)


def _drop_channels(name: str, input: Tensor, is_batch: bool, p: float, training: bool, inplace: bool) -> Tensor:
    _check_probability(name, p)
    drop = aten.feature_dropout_ if inplace else aten.feature_dropout
    return drop(input, p, training) if is_batch else drop(input.unsqueeze(0), p, training).squeeze(0)


def dropout1d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels of [N, C, L] or [C, L]."""
    if input.dim() not in (2, 3):
        raise RuntimeError(f"dropout1d: the input has sizes {list(input.shape)}; pass [N, C, L] or [C, L]")
    return _drop_channels("dropout1d", input, input.dim() == 3, p, training, inplace)


def dropout2d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels of [N, C, H, W]."""
    if input.dim() != 4:
        warnings.warn(
            f"dropout2d: the input has {input.dim()} dimensions and is taken as [N, C, ...]; pass [N, C, H, W]",
            stacklevel=2,
        )
    return _drop_channels("dropout2d", input, True, p, training, inplace)


def dropout3d(input: Tensor, p: float = 0.5, training: bool = True, inplace: bool = False) -> Tensor:
    """`dropout` of whole channels of [N, C, D, H, W] or [C, D, H, W]."""
    if input.dim() not in (4, 5):
        warnings.warn(
            f"dropout3d: the input has {input.dim()} dimensions and is taken as [C, ...]; pass [N, C, D, H, W]",
            stacklevel=2,
        )
    return _drop_channels("dropout3d", input, input.dim() == 5, p, training, inplace)


def alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """Dropout that keeps the mean and variance of `selu`'s results."""
    _check_probability("alpha_dropout", p)
    return aten.alpha_dropout_(input, p, training) if inplace else aten.alpha_dropout(input, p, training)


def feature_alpha_dropout(input: Tensor, p: float = 0.5, training: bool = False, inplace: bool = False) -> Tensor:
    """`alpha_dropout` of whole channels."""
    _check_probability("feature_alpha_dropout", p)
    drop = aten.feature_alpha_dropout_ if inplace else aten.feature_alpha_dropout
    return drop(input, p, training)
