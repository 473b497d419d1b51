"""Interleaving of channels."""

from __future__ import annotations

from wick import Tensor
from wick.nn import functional as F
from wick.nn.modules._layer import describe
from wick.nn.modules.module import Module

__all__ = ["ChannelShuffle"]


class ChannelShuffle(Module):
    """Splits the channels of [N, C, ...] into groups, and takes one from each group in turn."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = groups

    def forward(self, input: Tensor) -> Tensor:
        return F.channel_shuffle(input, self.groups)

    def extra_repr(self) -> str:
        return describe(self, "groups")
