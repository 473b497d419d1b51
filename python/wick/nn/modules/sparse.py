"""Tables of vectors. `sparse` has no effect: Wick's gradients are dense."""

from __future__ import annotations

import wick
from wick import Tensor
from wick.nn import functional as F, init
from wick.nn.functional._sparse import _padding_row
from wick.nn.modules._layer import describe
from wick.nn.modules._quantized import VERSION_NAME
from wick.nn.modules.module import Module, _describe_bits
from wick.nn.parameter import Parameter
from wick.types import Device

__all__ = ["Embedding", "EmbeddingBag"]


class _Table(Module):
    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None,
        max_norm: float | None,
        norm_type: float,
        scale_grad_by_freq: bool,
        sparse: bool,
    ) -> None:
        super().__init__()
        self.num_embeddings = num_embeddings
        self.embedding_dim = embedding_dim
        self.padding_idx = _padding_row(type(self).__name__, padding_idx, num_embeddings)
        self.max_norm = max_norm
        self.norm_type = norm_type
        self.scale_grad_by_freq = scale_grad_by_freq
        self.sparse = sparse

    def _add_weight(self, given: Tensor | None, device: Device, dtype: wick.dtype | None, freeze: bool = False) -> None:
        sizes = (self.num_embeddings, self.embedding_dim)
        if given is not None and given.shape != sizes:
            raise AssertionError(f"{type(self).__name__}: _weight has sizes {list(given.shape)}; give it {list(sizes)}")
        table = wick.empty(sizes, device=device, dtype=dtype) if given is None else given
        self.weight = Parameter(table, requires_grad=not freeze)
        if given is None:
            self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the rows anew from the standard normal distribution, and zeroes row `padding_idx`."""
        init.normal_(self.weight)
        self._fill_padding_idx_with_zero()

    def _fill_padding_idx_with_zero(self) -> None:
        if self.padding_idx is not None:
            self.weight.detach()[self.padding_idx].zero_()


def _table_sizes(embeddings: Tensor) -> tuple[int, int]:
    if embeddings.dim() != 2:
        raise AssertionError(f"from_pretrained: the table has sizes {list(embeddings.shape)}; pass a matrix")
    return embeddings.size(0), embeddings.size(1)


class Embedding(_Table):
    """Looks up a learnt vector for each index. `wick.nn.functional.embedding` describes the settings."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
        _weight: Tensor | None = None,
        _freeze: bool = False,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(num_embeddings, embedding_dim, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse)
        self._add_weight(_weight, device, dtype, _freeze)

    def forward(self, input: Tensor) -> Tensor:
        rows = F.embedding(
            input, self.weight, self.padding_idx, self.max_norm, self.norm_type, self.scale_grad_by_freq, self.sparse
        )
        # A quantised table's version has the dtype that its weight had.
        version = self._buffers.get(VERSION_NAME)
        return rows if version is None else rows.to(version.dtype)

    def extra_repr(self) -> str:
        settings = describe(self, padding_idx=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, sparse=False)
        return f"{self.num_embeddings}, {self.embedding_dim}{settings and ', '}{settings}{_describe_bits(self)}"

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        padding_idx: int | None = None,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        sparse: bool = False,
    ) -> Embedding:
        """A layer that shares the elements of a matrix, and unless `freeze`, trains them."""
        return cls(
            *_table_sizes(embeddings),
            padding_idx=padding_idx,
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            sparse=sparse,
            _weight=embeddings,
            _freeze=freeze,
        )


class EmbeddingBag(_Table):
    """The 'mean', 'sum' or 'max' of the learnt vectors of each bag of indices."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        _weight: Tensor | None = None,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(num_embeddings, embedding_dim, padding_idx, max_norm, norm_type, scale_grad_by_freq, sparse)
        self.mode = mode
        self.include_last_offset = include_last_offset
        self._add_weight(_weight, device, dtype)

    def forward(self, input: Tensor, offsets: Tensor | None = None, per_sample_weights: Tensor | None = None) -> Tensor:
        """The bags are the rows of a matrix, or the parts of a vector that start at `offsets`."""
        return F.embedding_bag(
            input,
            self.weight,
            offsets,
            self.max_norm,
            self.norm_type,
            self.scale_grad_by_freq,
            self.mode,
            self.sparse,
            per_sample_weights,
            self.include_last_offset,
            self.padding_idx,
        )

    def extra_repr(self) -> str:
        settings = describe(self, max_norm=None, norm_type=2, scale_grad_by_freq=False)
        sizes = f"{self.num_embeddings}, {self.embedding_dim}"
        return ", ".join(filter(None, (sizes, settings, f"mode={self.mode!r}", describe(self, padding_idx=None))))

    @classmethod
    def from_pretrained(
        cls,
        embeddings: Tensor,
        freeze: bool = True,
        max_norm: float | None = None,
        norm_type: float = 2.0,
        scale_grad_by_freq: bool = False,
        mode: str = "mean",
        sparse: bool = False,
        include_last_offset: bool = False,
        padding_idx: int | None = None,
    ) -> EmbeddingBag:
        """A layer that shares the elements of a matrix, and unless `freeze`, trains them."""
        layer = cls(
            *_table_sizes(embeddings),
            max_norm=max_norm,
            norm_type=norm_type,
            scale_grad_by_freq=scale_grad_by_freq,
            mode=mode,
            sparse=sparse,
            _weight=embeddings,
            include_last_offset=include_last_offset,
            padding_idx=padding_idx,
        )
        return layer.requires_grad_(not freeze)
