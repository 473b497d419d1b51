"""What printing and loading know of a layer that `wick.quantize` has converted."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import wick

VERSION_NAME = "quantized_version"


def _describe_bits(layer: Any) -> str:
    """The last setting in a layer's `extra_repr`, if its weight is quantised."""
    return f", bits={wick._C.quantized_bits(layer.weight)}" if VERSION_NAME in layer._buffers else ""


def quantization_problem(layer: Any, state_dict: Mapping[str, Any], prefix: str) -> str | None:
    """Why the state dict's weight cannot go into this layer, if either is quantised and it cannot."""
    version = state_dict.get(prefix + VERSION_NAME)
    if version is None and VERSION_NAME not in layer._buffers:
        return None
    if version is not None and version.item() != wick._C.QUANTIZED_VERSION:
        return (
            f"is version {version.item():g} of quantised weights, where this Wick reads version "
            f"{wick._C.QUANTIZED_VERSION}; upgrade it"
        )
    weight = state_dict.get(prefix + "weight")
    if weight is None or (bits := wick._C.quantized_bits(weight)) == wick._C.quantized_bits(layer.weight):
        return None
    if bits is None:
        return "is not quantised; load it before you call quantize"
    return f"is quantised to {bits} bits; call quantize with those on the new model first"
