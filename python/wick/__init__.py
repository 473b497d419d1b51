"""Wick: a small, fast tensor library with PyTorch's API."""

# ruff: noqa: F403

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi
from typing import TYPE_CHECKING

from wick import _C as _C
from wick._C import OutOfMemoryError as OutOfMemoryError
from wick._C import clear_autocast_cache as clear_autocast_cache
from wick._C import get_default_device as get_default_device
from wick._C import get_default_dtype as get_default_dtype
from wick._C import get_num_interop_threads as get_num_interop_threads
from wick._C import get_num_threads as get_num_threads
from wick._C import is_anomaly_check_nan_enabled as is_anomaly_check_nan_enabled
from wick._C import is_anomaly_enabled as is_anomaly_enabled
from wick._C import is_grad_enabled as is_grad_enabled
from wick._C import is_inference_mode_enabled as is_inference_mode_enabled
from wick._C import is_warn_always_enabled as is_warn_always_enabled
from wick._C import set_anomaly_enabled as set_anomaly_enabled
from wick._C import set_default_dtype as set_default_dtype
from wick._C import set_num_interop_threads as set_num_interop_threads
from wick._C import set_num_threads as set_num_threads
from wick._C import set_warn_always as set_warn_always
from wick._C.aten import *
from wick._finders import install_finders as _install_finders
from wick._lazy import lazy_attributes as _lazy_attributes
from wick._types import *

# isort: split
from wick._tensor import Tensor as Tensor

# isort: split
from wick._creation import BFloat16Tensor as BFloat16Tensor
from wick._creation import BoolTensor as BoolTensor
from wick._creation import ByteTensor as ByteTensor
from wick._creation import CharTensor as CharTensor
from wick._creation import DoubleTensor as DoubleTensor
from wick._creation import FloatTensor as FloatTensor
from wick._creation import HalfTensor as HalfTensor
from wick._creation import IntTensor as IntTensor
from wick._creation import LongTensor as LongTensor
from wick._creation import ShortTensor as ShortTensor
from wick._creation import as_tensor as as_tensor
from wick._creation import asarray as asarray
from wick._creation import is_tensor as is_tensor
from wick._creation import set_default_device as set_default_device
from wick._creation import set_default_tensor_type as set_default_tensor_type
from wick._creation import tensor as tensor
from wick._creation import typename as typename
from wick.functional import *
from wick.overrides import DisableTorchFunctionSubclass as DisableTorchFunctionSubclass
from wick.random import Generator as Generator
from wick.random import default_generator as default_generator
from wick.random import get_rng_state as get_rng_state
from wick.random import initial_seed as initial_seed
from wick.random import manual_seed as manual_seed
from wick.random import seed as seed
from wick.random import set_rng_state as set_rng_state

if TYPE_CHECKING:
    from wick import _arrays as _arrays
    from wick import _creation as _creation
    from wick import _dynamo as _dynamo
    from wick import _tensor_str as _tensor_str
    from wick import _utils as _utils
    from wick import accelerator as accelerator
    from wick import amp as amp
    from wick import autograd as autograd
    from wick import backends as backends
    from wick import compiler as compiler
    from wick import cpu as cpu
    from wick import cuda as cuda
    from wick import distributions as distributions
    from wick import export as export
    from wick import fft as fft
    from wick import func as func
    from wick import hub as hub
    from wick import jit as jit
    from wick import linalg as linalg
    from wick import mps as mps
    from wick import nn as nn
    from wick import optim as optim
    from wick import overrides as overrides
    from wick import profiler as profiler
    from wick import random as random
    from wick import serialization as serialization
    from wick import special as special
    from wick import storage as storage
    from wick import testing as testing
    from wick import utils as utils
    from wick import version as version
    from wick import xpu as xpu
    from wick._alias import install_as_torch as install_as_torch
    from wick._arrays import from_dlpack as from_dlpack
    from wick._arrays import from_numpy as from_numpy
    from wick._arrays import frombuffer as frombuffer
    from wick._arrays import to_dlpack as to_dlpack
    from wick._compile import compile as compile
    from wick._limits import finfo as finfo
    from wick._limits import iinfo as iinfo
    from wick._lowrank import pca_lowrank as pca_lowrank
    from wick._lowrank import svd_lowrank as svd_lowrank
    from wick._quantize import quantize as quantize
    from wick._symbolic import _assert as _assert
    from wick._symbolic import _check as _check
    from wick._symbolic import sym_float as sym_float
    from wick._symbolic import sym_int as sym_int
    from wick._symbolic import sym_max as sym_max
    from wick._symbolic import sym_min as sym_min
    from wick._symbolic import sym_not as sym_not
    from wick._tensor_str import get_printoptions as get_printoptions
    from wick._tensor_str import set_printoptions as set_printoptions
    from wick.accelerator import get_device_module as get_device_module
    from wick.amp.autocast_mode import autocast as autocast
    from wick.amp.autocast_mode import get_autocast_cpu_dtype as get_autocast_cpu_dtype
    from wick.amp.autocast_mode import get_autocast_dtype as get_autocast_dtype
    from wick.amp.autocast_mode import get_autocast_gpu_dtype as get_autocast_gpu_dtype
    from wick.amp.autocast_mode import is_autocast_cache_enabled as is_autocast_cache_enabled
    from wick.amp.autocast_mode import is_autocast_cpu_enabled as is_autocast_cpu_enabled
    from wick.amp.autocast_mode import is_autocast_enabled as is_autocast_enabled
    from wick.amp.autocast_mode import set_autocast_dtype as set_autocast_dtype
    from wick.amp.autocast_mode import set_autocast_enabled as set_autocast_enabled
    from wick.amp.grad_scaler import GradScaler as GradScaler
    from wick.autograd.grad_mode import enable_grad as enable_grad
    from wick.autograd.grad_mode import inference_mode as inference_mode
    from wick.autograd.grad_mode import no_grad as no_grad
    from wick.autograd.grad_mode import set_grad_enabled as set_grad_enabled
    from wick.backends._flags import are_deterministic_algorithms_enabled as are_deterministic_algorithms_enabled
    from wick.backends._flags import get_float32_matmul_precision as get_float32_matmul_precision
    from wick.backends._flags import (
        is_deterministic_algorithms_warn_only_enabled as is_deterministic_algorithms_warn_only_enabled,
    )
    from wick.backends._flags import set_float32_matmul_precision as set_float32_matmul_precision
    from wick.backends._flags import use_deterministic_algorithms as use_deterministic_algorithms
    from wick.func import vmap as vmap
    from wick.serialization import load as load
    from wick.serialization import save as save
    from wick.storage import BFloat16Storage as BFloat16Storage
    from wick.storage import BoolStorage as BoolStorage
    from wick.storage import ByteStorage as ByteStorage
    from wick.storage import CharStorage as CharStorage
    from wick.storage import ComplexDoubleStorage as ComplexDoubleStorage
    from wick.storage import ComplexFloatStorage as ComplexFloatStorage
    from wick.storage import DoubleStorage as DoubleStorage
    from wick.storage import FloatStorage as FloatStorage
    from wick.storage import HalfStorage as HalfStorage
    from wick.storage import IntStorage as IntStorage
    from wick.storage import LongStorage as LongStorage
    from wick.storage import ShortStorage as ShortStorage
    from wick.storage import Storage as Storage
    from wick.storage import TypedStorage as TypedStorage
    from wick.storage import UntypedStorage as UntypedStorage
    from wick.storage import is_storage as is_storage

__version__ = _C.version
newaxis = None

# These modules, and the names that each gives this one, are loaded on first use.
_LAZY_NAMES = {
    "._alias": "install_as_torch",
    "._arrays": "from_dlpack from_numpy frombuffer to_dlpack",
    "._compile": "compile",
    "._lowrank": "pca_lowrank svd_lowrank",
    "._quantize": "quantize",
    "._tensor_str": "get_printoptions set_printoptions",
    "._limits": "finfo iinfo",
    "._symbolic": "_assert _check sym_float sym_int sym_max sym_min sym_not",
    ".accelerator": "get_device_module",
    ".amp.autocast_mode": """autocast get_autocast_cpu_dtype get_autocast_dtype get_autocast_gpu_dtype
        is_autocast_cache_enabled is_autocast_cpu_enabled is_autocast_enabled set_autocast_dtype
        set_autocast_enabled""",
    ".amp.grad_scaler": "GradScaler",
    ".autograd.grad_mode": "enable_grad inference_mode no_grad set_grad_enabled",
    ".backends._flags": "are_deterministic_algorithms_enabled get_float32_matmul_precision "
    "is_deterministic_algorithms_warn_only_enabled set_float32_matmul_precision "
    "use_deterministic_algorithms",
    ".func": "vmap",
    ".serialization": "load save",
    ".storage": "BFloat16Storage BoolStorage ByteStorage CharStorage ComplexDoubleStorage "
    "ComplexFloatStorage DoubleStorage FloatStorage HalfStorage IntStorage LongStorage "
    "ShortStorage TypedStorage UntypedStorage Storage is_storage",
}
_SOURCES = {name: source for source, names in _LAZY_NAMES.items() for name in names.split()}
_find = _lazy_attributes(globals(), _SOURCES)


def __dir__() -> list[str]:
    return sorted({*globals(), *_SOURCES})


_install_finders()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return [each for each in __dir__() if not each.startswith("_")]
        if name.startswith("_foreach_") and hasattr(_find("_foreach"), name):
            return getattr(_find("_foreach"), name)
        return _find(name)
