"""Losses. `reduction` is 'none', 'mean' or 'sum'; `size_average` and `reduce` are its deprecated forms."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from wick import _C, Tensor
from wick._C import aten
from wick.nn._reduction import chosen, get_enum
from wick.nn.functional._overrides import overridable

__all__ = [
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "cosine_embedding_loss",
    "cross_entropy",
    "ctc_loss",
    "gaussian_nll_loss",
    "hinge_embedding_loss",
    "huber_loss",
    "kl_div",
    "l1_loss",
    "linear_cross_entropy",
    "margin_ranking_loss",
    "mse_loss",
    "multi_margin_loss",
    "multilabel_margin_loss",
    "multilabel_soft_margin_loss",
    "nll_loss",
    "poisson_nll_loss",
    "smooth_l1_loss",
    "soft_margin_loss",
    "triplet_margin_loss",
    "triplet_margin_with_distance_loss",
]

_NONE, _MEAN, _SUM = map(get_enum, ("none", "mean", "sum"))


def _kind(size_average: bool | None, reduce: bool | None, reduction: str) -> int:
    return get_enum(chosen(size_average, reduce, reduction))


def _reduced(losses: Tensor, kind: int) -> Tensor:
    if kind == _NONE:
        return losses
    return losses.mean() if kind == _MEAN else losses.sum()


def _warn_if_broadcast(name: str, input: Tensor, target: Tensor) -> None:
    if input.shape != target.shape:
        warnings.warn(
            f"{name}: the target has sizes {list(target.shape)} and the input {list(input.shape)}, so they are "
            "broadcast, which likely gives a wrong loss; give them the same sizes",
            stacklevel=3,
        )


def _check_sizes(name: str, input: Tensor, role: str, other: Tensor) -> None:
    if input.shape != other.shape:
        raise ValueError(
            f"{name}: the input has sizes {list(input.shape)} and the {role} {list(other.shape)}; make them equal"
        )


def _weighted(name: str, losses: Tensor, weight: Tensor, kind: int) -> Tensor:
    _check_sizes(name, losses, "weight", weight)
    return (losses * weight).sum() / weight.sum() if kind == _MEAN else _reduced(losses * weight, kind)


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The squared difference. With `weight`, the mean is a weighted one."""
    _warn_if_broadcast("mse_loss", input, target)
    kind = _kind(size_average, reduce, reduction)
    if weight is None:
        return aten.mse_loss(input, target, kind)
    return _weighted("mse_loss", aten.mse_loss(input, target, _NONE), weight, kind)


def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The absolute difference. With `weight`, the mean is a weighted one."""
    _warn_if_broadcast("l1_loss", input, target)
    kind = _kind(size_average, reduce, reduction)
    if weight is None:
        return aten.l1_loss(input, target, kind)
    return _weighted("l1_loss", aten.l1_loss(input, target, _NONE), weight, kind)


def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """A loss that is quadratic for differences below `beta`, and has a slope of 1 beyond."""
    _warn_if_broadcast("smooth_l1_loss", input, target)
    return aten.smooth_l1_loss(input, target, _kind(size_average, reduce, reduction), beta)


def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    """Half the squared difference up to `delta`, and linear beyond. The mean is not divided by the weights."""
    _warn_if_broadcast("huber_loss", input, target)
    if weight is None:
        return aten.huber_loss(input, target, get_enum(reduction), delta)
    _check_sizes("huber_loss", input, "weight", weight)
    return _reduced(aten.huber_loss(input, target, _NONE, delta) * weight, get_enum(reduction))


def nll_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-probability of each target class, for log-probabilities [N, C, ...]."""
    return aten.nll_loss_nd(input, target, weight, _kind(size_average, reduce, reduction), ignore_index)


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """The cross entropy of logits [N, C, ...] with targets that are classes or probabilities."""
    kind = _kind(size_average, reduce, reduction)
    return aten.cross_entropy_loss(input, target, weight, kind, ignore_index, label_smoothing)


def linear_cross_entropy(
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | None = None,
    weight: Tensor | None = None,
    reduction: str = "mean",
    ignore_index: int | None = None,
    label_smoothing: float = 0.0,
    options: None = None,
) -> Tensor:
    """`cross_entropy` of the logits that a linear map [C, ..., features] gives."""
    if options is not None:
        raise NotImplementedError("linear_cross_entropy: Wick does not compute the logits in chunks; leave options out")
    logits = aten.linear(input, linear_weight.flatten(0, -2), None if linear_bias is None else linear_bias.flatten())
    logits = logits.unflatten(-1, linear_weight.shape[:-1])
    ignored = -100 if ignore_index is None else ignore_index
    return aten.cross_entropy_loss(logits, target, weight, get_enum(reduction), ignored, label_smoothing)


def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The cross entropy of probabilities with targets between 0 and 1."""
    _check_sizes("binary_cross_entropy", input, "target", target)
    return aten.binary_cross_entropy(input, target, weight, _kind(size_average, reduce, reduction))


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """`binary_cross_entropy` of the input's sigmoid, without overflow. `pos_weight` scales the positive terms."""
    _check_sizes("binary_cross_entropy_with_logits", input, "target", target)
    kind = _kind(size_average, reduce, reduction)
    return aten.binary_cross_entropy_with_logits(input, target, weight, pos_weight, kind)


def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """The Kullback-Leibler divergence from log-probabilities. The reduction 'batchmean' gives its mean per sample."""
    reduction = chosen(size_average, reduce, reduction)
    if reduction == "batchmean":
        total = aten.kl_div(input, target, _SUM, log_target=log_target)
        return total / input.size(0) if input.dim() > 0 else total
    if reduction == "mean":
        warnings.warn("kl_div: 'mean' also divides by the number of classes; you may want 'batchmean'", stacklevel=2)
    return aten.kl_div(input, target, get_enum(reduction), log_target=log_target)


def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: bool | None = None,
    eps: float = 1e-8,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Minus the log-likelihood of counts under Poisson rates. `full` adds Stirling's estimate of the constant."""
    return aten.poisson_nll_loss(input, target, log_input, full, eps, _kind(size_average, reduce, reduction))


def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Tensor | float, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """Minus the log-likelihood under normal distributions, with variances of at least `eps`."""
    kind = get_enum(reduction)
    if not isinstance(var, Tensor):
        var = aten.full_like(input, var)
    elif var.shape == input.shape[:-1]:
        var = var.unsqueeze(-1)
    differing = [size for size, wanted in zip(var.shape, input.shape, strict=False) if size != wanted]
    if var.dim() != input.dim() or differing not in ([], [1]):
        raise ValueError(
            f"gaussian_nll_loss: var has sizes {list(var.shape)}; give it the input's, {list(input.shape)}, "
            "of which one may be 1 or the last be missing"
        )
    if (var < 0).any():
        raise ValueError("gaussian_nll_loss: var has a negative element; pass variances")
    # The gradient passes through the bound, so that a variance below it can grow again.
    var = var.clone()
    var.detach().clamp_(min=eps)
    losses = (var.log() + (input - target).square() / var) / 2
    return _reduced(losses + math.log(2 * math.pi) / 2 if full else losses, kind)


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Tensor | Sequence[int],
    target_lengths: Tensor | Sequence[int],
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> Tensor:
    """Minus the log-likelihood of label sequences, over all their alignments with `log_probs` [T, N, C]."""
    lengths: tuple[Any, Any] = input_lengths, target_lengths  # Either may be a tensor, whichever the other is.
    return aten.ctc_loss(log_probs, targets, *lengths, blank, get_enum(reduction), zero_infinity)


def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """x where the target is 1, and max(0, margin - x) where it is -1."""
    return aten.hinge_embedding_loss(input, target, margin, _kind(size_average, reduce, reduction))


def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """1 - cosine where the target is 1, and max(0, cosine - margin) where it is -1."""
    return aten.cosine_embedding_loss(input1, input2, target, margin, _kind(size_average, reduce, reduction))


def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """max(0, margin - target (input1 - input2))."""
    return aten.margin_ranking_loss(input1, input2, target, margin, _kind(size_average, reduce, reduction))


def soft_margin_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """log(1 + exp(-target x)), for targets of 1 and -1."""
    return aten.soft_margin_loss(input, target, _kind(size_average, reduce, reduction))


def _check_multi_margin(name: str, p: int, weight: Tensor | None) -> None:
    if p not in (1, 2):
        raise ValueError(f"{name}: p is {p}; use 1 or 2")
    if weight is not None and weight.dim() != 1:
        raise ValueError(f"{name}: weight has sizes {list(weight.shape)}; pass one value for each class")


def multi_margin_loss(
    input: Tensor,
    target: Tensor,
    p: int = 1,
    margin: float = 1.0,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The hinge loss of the target's score against that of each other class, to the power `p`."""
    _check_multi_margin("multi_margin_loss", p, weight)
    return aten.multi_margin_loss(input, target, p, margin, weight, _kind(size_average, reduce, reduction))


def multilabel_margin_loss(
    input: Tensor, target: Tensor, size_average: bool | None = None, reduce: bool | None = None, reduction: str = "mean"
) -> Tensor:
    """The hinge loss of each listed class against each other one. A row's list of classes ends at -1."""
    return aten.multilabel_margin_loss(input, target, _kind(size_average, reduce, reduction))


@overridable
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """The binary cross entropy of logits, averaged over the classes."""
    return _reduced(_C.multilabel_soft_margin_losses(input, target, weight), _kind(size_average, reduce, reduction))


def _check_margin(name: str, margin: float | Tensor) -> None:
    if margin <= 0:
        raise ValueError(f"{name}: the margin is {margin}; make it positive")


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
) -> Tensor:
    """max(0, margin + d(anchor, positive) - d(anchor, negative)), where d is the `p`-norm of the difference."""
    _check_margin("triplet_margin_loss", margin)
    kind = _kind(size_average, reduce, reduction)
    return aten.triplet_margin_loss(anchor, positive, negative, margin, p, eps, swap, kind)


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Callable[[Tensor, Tensor], Tensor] | None = None,
    margin: float | Tensor = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """`triplet_margin_loss` with any distance, by default `pairwise_distance`."""
    _check_margin("triplet_margin_with_distance_loss", margin)
    # The C++ function cannot take a margin that is learnt.
    distance = aten.pairwise_distance if distance_function is None else distance_function
    apart = distance(anchor, negative)
    if swap:
        apart = apart.minimum(distance(positive, negative))
    return _reduced((margin + distance(anchor, positive) - apart).clamp_min(0), get_enum(reduction))
