"""Putting parameters into one vector, and taking them out again."""

from __future__ import annotations

from collections.abc import Iterable

import wick
from wick import Tensor


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """All the elements in one vector."""
    return wick.cat([parameter.flatten() for parameter in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Makes the parameters views of successive parts of a vector."""
    if not isinstance(vec, Tensor):
        raise TypeError(f"vector_to_parameters: vec is a {type(vec).__name__}; pass a tensor")
    targets = list(parameters)
    counts = [parameter.numel() for parameter in targets]
    for parameter, part in zip(targets, vec.detach()[: sum(counts)].split(counts), strict=True):
        parameter.data = part.view_as(parameter)
