"""The name of PyTorch's code generator, whose settings programs change."""

from wick._inductor import config

__all__ = ["config"]
