"""Batches of sequences of different lengths, padded or packed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import wick
from wick import Tensor
from wick._C import aten

__all__ = [
    "PackedSequence",
    "invert_permutation",
    "pack_padded_sequence",
    "pack_sequence",
    "pad_packed_sequence",
    "pad_sequence",
    "unpack_sequence",
    "unpad_sequence",
]


class _PackedFields(NamedTuple):
    data: Tensor
    batch_sizes: Tensor
    sorted_indices: Tensor | None
    unsorted_indices: Tensor | None


class PackedSequence(_PackedFields):
    """Sequences of different lengths, longest first.

    `data` has the first step of each, then the second of those that have one, and so on, and `batch_sizes` counts
    them. The indices lead from the order that was given to that one, and back.
    """

    def __new__(
        cls,
        data: Any,
        batch_sizes: Tensor | None = None,
        sorted_indices: Tensor | None = None,
        unsorted_indices: Tensor | None = None,
    ) -> PackedSequence:
        # Code that rebuilds any tuple passes all the fields as one argument.
        if batch_sizes is None:
            return cls(*data)
        if not batch_sizes.is_cpu:
            raise ValueError(f"PackedSequence: batch_sizes is on {batch_sizes.device}; keep it on the CPU")
        if unsorted_indices is None:
            unsorted_indices = invert_permutation(sorted_indices)
        return super().__new__(cls, data, batch_sizes, sorted_indices, unsorted_indices)

    @property
    def is_cuda(self) -> bool:
        """Whether the data is on a GPU."""
        return bool(self.data.is_cuda)

    def is_pinned(self) -> bool:
        """Whether the data is in pinned memory."""
        return self.data.is_pinned()

    def _with_data(self, data: Tensor) -> PackedSequence:
        if data is self.data:
            return self
        indices = (None if order is None else order.to(data.device) for order in self[2:])
        return type(self)(data, self.batch_sizes, *indices)

    def to(self, *args: Any, **kwargs: Any) -> PackedSequence:
        """`Tensor.to` of the data. The indices follow it to its device."""
        return self._with_data(self.data.to(*args, **kwargs))

    def cuda(self, *args: Any, **kwargs: Any) -> PackedSequence:
        """The sequences on a GPU."""
        return self._with_data(self.data.cuda(*args, **kwargs))

    def cpu(self) -> PackedSequence:
        """The sequences on the CPU."""
        return self.to("cpu")

    def pin_memory(self) -> PackedSequence:
        """The sequences in pinned memory."""
        return self._with_data(self.data.pin_memory())

    def double(self) -> PackedSequence:
        """The sequences as float64."""
        return self.to(wick.float64)

    def float(self) -> PackedSequence:
        """The sequences as float32."""
        return self.to(wick.float32)

    def half(self) -> PackedSequence:
        """The sequences as float16."""
        return self.to(wick.float16)

    def long(self) -> PackedSequence:
        """The sequences as int64."""
        return self.to(wick.int64)

    def int(self) -> PackedSequence:
        """The sequences as int32."""
        return self.to(wick.int32)

    def short(self) -> PackedSequence:
        """The sequences as int16."""
        return self.to(wick.int16)

    def char(self) -> PackedSequence:
        """The sequences as int8."""
        return self.to(wick.int8)

    def byte(self) -> PackedSequence:
        """The sequences as uint8."""
        return self.to(wick.uint8)


def invert_permutation(permutation: Tensor | None) -> Tensor | None:
    """The order that undoes this one."""
    return None if permutation is None else permutation.argsort()


def pack_padded_sequence(
    input: Tensor, lengths: Tensor | Sequence[int], batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Packs [L, N, ...] or [N, L, ...]. With `enforce_sorted`, the lengths must not rise."""
    counts = wick.as_tensor(lengths, dtype=wick.int64, device="cpu")
    return PackedSequence(*wick._C.pack_padded_sequence(input, counts, bool(batch_first), bool(enforce_sorted)))


def pad_packed_sequence(
    sequence: PackedSequence, batch_first: bool = False, padding_value: float = 0.0, total_length: int | None = None
) -> tuple[Tensor, Tensor]:
    """The padded sequences and their lengths, in the order in which they were given."""
    longest = sequence.batch_sizes.size(0)
    if total_length is not None and total_length < longest:
        raise ValueError(f"pad_packed_sequence: total_length is {total_length}; pass at least the longest, {longest}")
    padded, lengths = aten._pad_packed_sequence(
        sequence.data, sequence.batch_sizes, bool(batch_first), padding_value, total_length or longest
    )
    order = sequence.unsorted_indices
    if order is None:
        return padded, lengths
    return padded.index_select(0 if batch_first else 1, order), lengths[order.cpu()]


def pad_sequence(
    sequences: Iterable[Tensor], batch_first: bool = False, padding_value: float = 0.0, padding_side: str = "right"
) -> Tensor:
    """Stacks sequences, which it pads on the "right" or the "left"."""
    padded: Tensor = aten.pad_sequence(tuple(sequences), bool(batch_first), padding_value, padding_side)
    return padded


def unpad_sequence(padded_sequences: Tensor, lengths: Tensor, batch_first: bool = False) -> list[Tensor]:
    """The sequences without the padding on their right."""
    sequences = padded_sequences.unbind(0 if batch_first else 1)
    return [sequence[: int(length)].clone() for sequence, length in zip(sequences, lengths, strict=True)]


def pack_sequence(sequences: Sequence[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Packs a list of sequences."""
    lengths = [sequence.size(0) for sequence in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


def unpack_sequence(packed_sequences: PackedSequence) -> list[Tensor]:
    """The list of the sequences."""
    return unpad_sequence(*pad_packed_sequence(packed_sequences))
