"""The methods of PyTorch's tensors that Wick lacks, so that asking for one says so."""

from __future__ import annotations

from typing import NoReturn

_NAMES = """
    ccol_indices coalesce col_indices crow_indices dense_dim dequantize indices int_repr is_coalesced q_scale
    q_zero_point qscheme row_indices sparse_dim sparse_mask to_mkldnn to_padded_tensor to_sparse to_sparse_bsc
    to_sparse_bsr to_sparse_coo to_sparse_csc to_sparse_csr values xpu"""


class _Lacking:
    """A `__getattr__` could say the same, but would slow down every other attribute."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> NoReturn:
        raise AttributeError(f"Wick lacks Tensor.{self._name}")


def mark_lacking_methods(tensor_class: type) -> None:
    for name in _NAMES.split():
        setattr(tensor_class, name, _Lacking(name))
