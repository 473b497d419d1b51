"""Storing the weights of a model's `Linear` and `Embedding` layers in 8 or 4 bits."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

from wick import _C, nn
from wick.nn.modules._quantized import VERSION_NAME


def _has_own_forward(module: nn.Module) -> bool:
    """Whether it is a layer whose code might take a quantised weight's bytes for its numbers."""
    is_layer = isinstance(module, nn.Linear | nn.Embedding)
    return is_layer and type(module).forward not in (nn.Linear.forward, nn.Embedding.forward)


def _mirror(module: nn.Module, mirrors: dict[nn.Module, _C.ModuleMirror]) -> _C.ModuleMirror:
    """A C++ module with the same tree and tensors, in which only the layers to quantise have their class."""
    if module not in mirrors:
        tensors = {name: t for name, t in (module._parameters | module._buffers).items() if t is not None}
        mirrors[module] = _C.ModuleMirror(
            type(module).__name__,
            list(tensors.items()),
            [(name, _mirror(child, mirrors)) for name, child in module.named_children()],
            is_linear=isinstance(module, nn.Linear) and not _has_own_forward(module),
            is_embedding=isinstance(module, nn.Embedding) and not _has_own_forward(module),
            max_norm=module.max_norm if isinstance(module, nn.Embedding) else None,
        )
    return mirrors[module]


def quantize(module: nn.Module, bits: int = 8, *, tied_bits: int = 8, skip: Iterable[str] = ()) -> _C.QuantizeReport:
    """Quantises the weight of each `Linear` and `Embedding` in the tree to 8 or 4 bits, in place.

    `tied_bits` is for a weight that an `Embedding` shares with a `Linear`, and `skip` names modules to leave as they
    are, with all below them. Weights that were shared still are. A layer that cannot be quantised is left as it is,
    and is in the report's `skipped`. A subclass with its own `forward` is left too, with a warning. If a weight is not
    finite, it raises and changes nothing.
    """
    if not isinstance(module, nn.Module):
        raise TypeError(f"quantize: got a {type(module).__name__}; pass a Module")
    mirrors: dict[nn.Module, _C.ModuleMirror] = {}
    report = _mirror(module, mirrors).quantize(bits, tied_bits, [skip] if isinstance(skip, str) else list(skip))
    for layer, mirror in mirrors.items():
        if (version := mirror.quantized_version) is not None:
            layer.register_buffer(VERSION_NAME, version)
    if classes := sorted({type(layer).__name__ for layer in mirrors if _has_own_forward(layer)}):
        warnings.warn(
            f"quantize: each {' and '.join(classes)} is left as it is, since its own forward may read the weight; "
            "to quantise it, make the plain layer its child",
            stacklevel=2,
        )
    return report
