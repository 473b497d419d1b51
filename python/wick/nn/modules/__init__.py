"""The modules of `wick.nn`, in the files in which PyTorch has them."""

# ruff: noqa: F403
from wick.nn.modules.activation import *
from wick.nn.modules.adaptive import *
from wick.nn.modules.batchnorm import *
from wick.nn.modules.channelshuffle import *
from wick.nn.modules.container import *
from wick.nn.modules.conv import *
from wick.nn.modules.distance import *
from wick.nn.modules.dropout import *
from wick.nn.modules.flatten import *
from wick.nn.modules.fold import *
from wick.nn.modules.instancenorm import *
from wick.nn.modules.linear import *
from wick.nn.modules.loss import *
from wick.nn.modules.module import Module as Module
from wick.nn.modules.normalization import *
from wick.nn.modules.padding import *
from wick.nn.modules.pixelshuffle import *
from wick.nn.modules.pooling import *
from wick.nn.modules.rnn import *
from wick.nn.modules.sparse import *
from wick.nn.modules.transformer import *
from wick.nn.modules.upsampling import *
