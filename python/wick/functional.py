"""The functions whose arguments or results in Python are not those of ATen."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from wick import _types
from wick._C import aten
from wick._tensor import Tensor

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "block_diag",
    "broadcast_shapes",
    "broadcast_tensors",
    "cartesian_prod",
    "cdist",
    "chain_matmul",
    "cholesky",
    "einsum",
    "is_same_size",
    "meshgrid",
    "nonzero",
    "norm",
    "qr",
    "split",
    "stft",
    "tensordot",
    "unique",
    "unique_consecutive",
    "unravel_index",
]


def _as_reals(tensor: Tensor) -> Tensor:
    """A view of a complex tensor as pairs of reals, or a real tensor itself."""
    return aten.view_as_real(tensor) if tensor.is_complex() else tensor


def _listed(operands: tuple[Any, ...]) -> Sequence[Tensor]:
    """The tensors, which were passed either one by one or as one sequence."""
    return operands[0] if len(operands) == 1 and isinstance(operands[0], (list, tuple)) else operands


def atleast_1d(*tensors: Any) -> Any:
    """A view of each tensor that has one dimension or more."""
    return aten.atleast_1d(tensors[0] if len(tensors) == 1 else tensors)


def atleast_2d(*tensors: Any) -> Any:
    """A view of each tensor that has two dimensions or more."""
    return aten.atleast_2d(tensors[0] if len(tensors) == 1 else tensors)


def atleast_3d(*tensors: Any) -> Any:
    """A view of each tensor that has three dimensions or more."""
    return aten.atleast_3d(tensors[0] if len(tensors) == 1 else tensors)


def block_diag(*tensors: Tensor) -> Tensor:
    """A matrix with these along its diagonal, and zeros elsewhere."""
    return aten.block_diag(tensors)


def broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Views of the tensors that all have the same sizes."""
    return aten.broadcast_tensors(tensors)


def broadcast_shapes(*shapes: int | Sequence[int]) -> _types.Size:
    """The sizes to which tensors of these sizes would broadcast."""
    return aten.broadcast_tensors([aten.empty(shape, device="meta") for shape in (*shapes, ())])[0].shape


def cartesian_prod(*tensors: Tensor) -> Tensor:
    """Every way to take one element from each vector, as rows."""
    return aten.cartesian_prod(tensors)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """The p-norm distance from each row of `x1` to each row of `x2`."""
    modes = ["use_mm_for_euclid_dist_if_necessary", "use_mm_for_euclid_dist", "donot_use_mm_for_euclid_dist"]
    if compute_mode not in modes:
        raise ValueError(f"cdist: there is no compute_mode {compute_mode!r}; use one of {modes}")
    return aten.cdist(x1, x2, p, modes.index(compute_mode))


def chain_matmul(*matrices: Tensor, out: Tensor | None = None) -> Tensor:
    """The product of the matrices, in the cheapest order."""
    return aten.chain_matmul(matrices, out=out)


def cholesky(input: Tensor, upper: bool = False, *, out: Tensor | None = None) -> Tensor:
    """`linalg.cholesky` under its old name."""
    return aten.linalg_cholesky(input, upper=upper, out=out)


def qr(input: Tensor, some: bool = True) -> tuple[Tensor, Tensor]:
    """`linalg.qr` under its old name."""
    return aten.linalg_qr(input, "reduced" if some else "complete")


def _subscripts(indices: Sequence[Any]) -> str:
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
    if any(index is not ... and index not in range(len(letters)) for index in indices):
        raise ValueError(f"einsum: the subscripts are {indices}; use integers from 0 to 51, or ...")
    return "".join("..." if index is ... else letters[index] for index in indices)


def einsum(*args: Any) -> Tensor:
    """Sums of products, by an equation such as "ij,jk->ik", or by a list of integers after each operand."""
    if len(args) < 2:
        raise ValueError(f"einsum: it was given {len(args)} arguments; pass an equation and its operands")
    if isinstance(args[0], str):
        return aten.einsum(args[0], _listed(args[1:]))
    result = f"->{_subscripts(args[-1])}" if len(args) % 2 else ""
    return aten.einsum(",".join(map(_subscripts, args[1::2])) + result, args[:-1:2])


def is_same_size(input: Tensor, other: Tensor) -> bool:
    """Whether both have the same sizes."""
    return input.shape == other.shape


def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """For each vector, its coordinate at every point of the grid that they span."""
    return aten.meshgrid(_listed(tensors), indexing or "ij")


def nonzero(input: Tensor, *, out: Tensor | None = None, as_tuple: bool = False) -> Any:
    """The indices of the elements that are not zero: a row for each element, or a vector for each dimension."""
    if as_tuple and out is not None:
        raise TypeError("nonzero: a tuple cannot be written to out; leave out one of as_tuple and out")
    return aten.nonzero_numpy(input) if as_tuple else aten.nonzero(input, out=out)


def norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: int | Sequence[int] | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
    dtype: _types.dtype | None = None,
) -> Tensor:
    """The p-norm of the elements along `dim`, or the nuclear norm of matrices for "nuc"."""
    if p == "nuc":
        return aten.linalg_matrix_norm(input, p, (-2, -1) if dim is None else dim, keepdim, dtype=dtype, out=out)
    if isinstance(p, str) and p != "fro":
        raise RuntimeError(f"norm: there is no norm {p!r}; use a number, 'fro' or 'nuc'")
    order = 2 if p is None or isinstance(p, str) else p
    dims = () if dim is None else dim
    if dtype is None:
        return aten.norm(input, order, dims, keepdim, out=out)
    return aten.norm(input, order, dims, keepdim, dtype, out=out)


def split(
    tensor: Tensor, split_size_or_sections: int | Sequence[int] | None = None, dim: int = 0, **named: Any
) -> tuple[Tensor, ...]:
    """Views of consecutive parts of one size, or of each of these sizes. The method calls that `split_size`."""
    if split_size_or_sections is not None:
        return aten.split(tensor, split_size_or_sections, dim, **named)
    return aten.split(tensor, dim=dim, **named)


def stft(
    input: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
) -> Tensor:
    """The Fourier transforms of short, overlapping frames of a signal."""
    framing = n_fft, hop_length, win_length, window, center, pad_mode
    return aten.stft(input, *framing, normalized, onesided, return_complex, align_to_window)


def tensordot(a: Tensor, b: Tensor, dims: Any = 2, out: Tensor | None = None) -> Tensor:
    """Sums products over the last `dims` dimensions of `a` and the first of `b`, or over two lists of dimensions."""
    if isinstance(dims, Tensor):
        dims = dims.item() if dims.numel() == 1 else dims.tolist()
    if isinstance(dims, int):
        if not 0 <= dims <= min(a.ndim, b.ndim):
            raise RuntimeError(f"tensordot: dims is {dims}; pass 0 to {min(a.ndim, b.ndim)}")
        dims = list(range(-dims, 0)), list(range(dims))
    return aten.tensordot(a, b, dims[0], dims[1], out=out)


def _requested(results: tuple[Tensor, Tensor, Tensor], inverse: bool, counts: bool) -> Any:
    chosen = tuple(result for result, wanted in zip(results, (True, inverse, counts), strict=True) if wanted)
    return chosen if len(chosen) > 1 else chosen[0]


def unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct elements or slices, and if asked, where each of the input's went and how many there were."""
    if dim is None:
        return _requested(aten._unique2(input, sorted, return_inverse, return_counts), return_inverse, return_counts)
    return _requested(aten.unique_dim(input, dim, sorted, return_inverse, return_counts), return_inverse, return_counts)


def unique_consecutive(
    input: Tensor, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    """Like `unique`, but it merges only neighbours."""
    return _requested(aten.unique_consecutive(input, return_inverse, return_counts, dim), return_inverse, return_counts)


def unravel_index(indices: Tensor, shape: int | Sequence[int]) -> tuple[Tensor, ...]:
    """The coordinates in a tensor of these sizes of its elements with these row-major positions."""
    if indices.is_floating_point() or indices.is_complex():
        raise TypeError(f"unravel_index: the indices are of {indices.dtype}; pass integers")
    sizes = (shape,) if isinstance(shape, int) else tuple(shape)
    return tuple(indices.long() // math.prod(sizes[dim + 1 :]) % size for dim, size in enumerate(sizes))
