"""The layers' computations as functions, which take their parameters as arguments."""

# ruff: noqa: F403
from __future__ import annotations

from types import FunctionType

from wick import Tensor as Tensor
from wick.nn import _reduction as _Reduction  # noqa: F401 (libraries use this name)
from wick.nn.functional._activation import *
from wick.nn.functional._attention import *
from wick.nn.functional._dropout import *
from wick.nn.functional._linear import *
from wick.nn.functional._loss import *
from wick.nn.functional._normalization import *
from wick.nn.functional._pooling import *
from wick.nn.functional._sparse import *
from wick.nn.functional._vision import *

# A layer may hold a function, and its pickle must name that as PyTorch does.
for _function in list(globals().values()):
    if isinstance(_function, FunctionType):
        _function.__module__ = __name__
