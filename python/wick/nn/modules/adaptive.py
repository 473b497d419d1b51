"""A softmax over many classes that is cheap for the common ones (Grave and others, 2017)."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import wick
from wick import Tensor
from wick.nn.modules.container import ModuleList, Sequential
from wick.nn.modules.linear import Linear
from wick.nn.modules.module import Module
from wick.types import Device

__all__ = ["AdaptiveLogSoftmaxWithLoss"]


class _ASMoutput(NamedTuple):
    """The log-probability of each target, and minus their mean."""

    output: Tensor
    loss: Tensor


class AdaptiveLogSoftmaxWithLoss(Module):
    """Scores the classes below the first cutoff directly, and the rarer ones in clusters.

    Classes are numbered from the commonest on. Each cluster has `div_value` times fewer features than the one before.
    """

    def __init__(
        self,
        in_features: int,
        n_classes: int,
        cutoffs: Sequence[int],
        div_value: float = 4.0,
        head_bias: bool = False,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__()
        bounds = [*cutoffs, n_classes]
        if len(bounds) < 2 or any(low >= high or int(low) != low for low, high in itertools.pairwise([0, *bounds])):
            raise ValueError(
                f"AdaptiveLogSoftmaxWithLoss: the cutoffs are {bounds[:-1]}; "
                f"give whole numbers that rise from above 0 to below {n_classes}"
            )
        self.in_features = in_features
        self.n_classes = n_classes
        self.cutoffs = bounds
        self.div_value = div_value
        self.head_bias = head_bias
        self.shortlist_size = bounds[0]
        self.n_clusters = len(bounds) - 1
        self.head_size = self.shortlist_size + self.n_clusters
        self.head = Linear(in_features, self.head_size, head_bias, device, dtype)
        self.tail = ModuleList()
        for depth, (low, high) in enumerate(itertools.pairwise(bounds), 1):
            features = int(in_features // div_value**depth)
            narrow = Linear(in_features, features, False, device, dtype)
            self.tail.append(Sequential(narrow, Linear(features, high - low, False, device, dtype)))

    def reset_parameters(self) -> None:
        """Draws the parameters anew."""
        for layer in self.modules():
            if isinstance(layer, Linear):
                layer.reset_parameters()

    def forward(self, input_: Tensor, target_: Tensor) -> _ASMoutput:
        """For an input [N, in_features] and targets [N]. Both may lack N."""
        if target_.dim() > 1 or input_.dim() == 0 or input_.shape[:-1] != target_.shape:
            raise RuntimeError(
                f"AdaptiveLogSoftmaxWithLoss: the input has sizes {list(input_.shape)} and the target "
                f"{list(target_.shape)}; pass [N, {self.in_features}] and [N]"
            )
        rows, classes = wick.atleast_2d(input_), target_.flatten()
        if ((classes < 0) | (classes >= self.n_classes)).any():
            raise RuntimeError(f"AdaptiveLogSoftmaxWithLoss: a target is no class; use 0 to {self.n_classes - 1}")
        entries, output = classes.clone(), rows.new_zeros(classes.shape)
        for index, (low, high) in enumerate(itertools.pairwise(self.cutoffs)):
            members = ((classes >= low) & (classes < high)).nonzero().squeeze(1)
            if members.numel() > 0:
                entries.index_fill_(0, members, self.shortlist_size + index)
                within = _log_probability(self.tail[index](rows[members]), classes[members] - low)
                output = output.index_copy(0, members, within.to(output.dtype))
        output = output + _log_probability(self.head(rows), entries)
        return _ASMoutput(output.view(target_.shape), -output.mean())

    def log_prob(self, input: Tensor) -> Tensor:
        """The log-probabilities of all classes."""
        entries = self.head(input).log_softmax(-1)
        parts = [entries.narrow(-1, 0, self.shortlist_size)]
        for entry, cluster in enumerate(self.tail, self.shortlist_size):
            parts.append(cluster(input).log_softmax(-1) + entries.narrow(-1, entry, 1))
        return wick.cat(parts, -1)

    def predict(self, input: Tensor) -> Tensor:
        """The likeliest class."""
        return self.log_prob(input).argmax(-1)


def _log_probability(logits: Tensor, classes: Tensor) -> Tensor:
    return logits.log_softmax(1).gather(1, classes.unsqueeze(1)).squeeze(1)
