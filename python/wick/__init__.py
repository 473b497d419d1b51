"""Wick: a small, fast tensor library with PyTorch's API."""

# ruff: noqa: F403

from math import e as e, inf as inf, nan as nan, pi as pi
from typing import TYPE_CHECKING

from wick import _C as _C
from wick._C import (
    OutOfMemoryError as OutOfMemoryError,
    clear_autocast_cache as clear_autocast_cache,
    get_default_device as get_default_device,
    get_default_dtype as get_default_dtype,
    get_num_interop_threads as get_num_interop_threads,
    get_num_threads as get_num_threads,
    is_anomaly_check_nan_enabled as is_anomaly_check_nan_enabled,
    is_anomaly_enabled as is_anomaly_enabled,
    is_grad_enabled as is_grad_enabled,
    is_inference_mode_enabled as is_inference_mode_enabled,
    is_warn_always_enabled as is_warn_always_enabled,
    set_anomaly_enabled as set_anomaly_enabled,
    set_default_dtype as set_default_dtype,
    set_num_interop_threads as set_num_interop_threads,
    set_num_threads as set_num_threads,
    set_warn_always as set_warn_always,
)
from wick._C.aten import *
from wick._finders import install_finders as _install_finders
from wick._lazy import lazy_attributes as _lazy_attributes
from wick._types import *

# isort: split
from wick._tensor import Tensor as Tensor

# isort: split
from wick._creation import (
    BFloat16Tensor as BFloat16Tensor,
    BoolTensor as BoolTensor,
    ByteTensor as ByteTensor,
    CharTensor as CharTensor,
    DoubleTensor as DoubleTensor,
    FloatTensor as FloatTensor,
    HalfTensor as HalfTensor,
    IntTensor as IntTensor,
    LongTensor as LongTensor,
    ShortTensor as ShortTensor,
    as_tensor as as_tensor,
    asarray as asarray,
    is_tensor as is_tensor,
    set_default_device as set_default_device,
    set_default_tensor_type as set_default_tensor_type,
    tensor as tensor,
    typename as typename,
)
from wick.functional import *
from wick.overrides import DisableTorchFunctionSubclass as DisableTorchFunctionSubclass
from wick.random import (
    Generator as Generator,
    default_generator as default_generator,
    get_rng_state as get_rng_state,
    initial_seed as initial_seed,
    manual_seed as manual_seed,
    seed as seed,
    set_rng_state as set_rng_state,
)

if TYPE_CHECKING:
    from wick import (
        _arrays as _arrays,
        _creation as _creation,
        _dynamo as _dynamo,
        _tensor_str as _tensor_str,
        _utils as _utils,
        accelerator as accelerator,
        amp as amp,
        autograd as autograd,
        backends as backends,
        compiler as compiler,
        cpu as cpu,
        cuda as cuda,
        distributions as distributions,
        export as export,
        fft as fft,
        func as func,
        hub as hub,
        jit as jit,
        linalg as linalg,
        mps as mps,
        nn as nn,
        optim as optim,
        overrides as overrides,
        profiler as profiler,
        random as random,
        serialization as serialization,
        special as special,
        storage as storage,
        testing as testing,
        utils as utils,
        version as version,
        xpu as xpu,
    )
    from wick._alias import install_as_torch as install_as_torch
    from wick._arrays import (
        from_dlpack as from_dlpack,
        from_numpy as from_numpy,
        frombuffer as frombuffer,
        to_dlpack as to_dlpack,
    )
    from wick._compile import compile as compile
    from wick._limits import finfo as finfo, iinfo as iinfo
    from wick._lowrank import pca_lowrank as pca_lowrank, svd_lowrank as svd_lowrank
    from wick._quantize import quantize as quantize
    from wick._symbolic import (
        _assert as _assert,
        _check as _check,
        sym_float as sym_float,
        sym_int as sym_int,
        sym_max as sym_max,
        sym_min as sym_min,
        sym_not as sym_not,
    )
    from wick._tensor_str import get_printoptions as get_printoptions, set_printoptions as set_printoptions
    from wick.accelerator import get_device_module as get_device_module
    from wick.amp.autocast_mode import (
        autocast as autocast,
        get_autocast_cpu_dtype as get_autocast_cpu_dtype,
        get_autocast_dtype as get_autocast_dtype,
        get_autocast_gpu_dtype as get_autocast_gpu_dtype,
        is_autocast_cache_enabled as is_autocast_cache_enabled,
        is_autocast_cpu_enabled as is_autocast_cpu_enabled,
        is_autocast_enabled as is_autocast_enabled,
        set_autocast_dtype as set_autocast_dtype,
        set_autocast_enabled as set_autocast_enabled,
    )
    from wick.amp.grad_scaler import GradScaler as GradScaler
    from wick.autograd.grad_mode import (
        enable_grad as enable_grad,
        inference_mode as inference_mode,
        no_grad as no_grad,
        set_grad_enabled as set_grad_enabled,
    )
    from wick.backends._flags import (
        are_deterministic_algorithms_enabled as are_deterministic_algorithms_enabled,
        get_float32_matmul_precision as get_float32_matmul_precision,
        is_deterministic_algorithms_warn_only_enabled as is_deterministic_algorithms_warn_only_enabled,
        set_float32_matmul_precision as set_float32_matmul_precision,
        use_deterministic_algorithms as use_deterministic_algorithms,
    )
    from wick.func import vmap as vmap
    from wick.serialization import load as load, save as save
    from wick.storage import (
        BFloat16Storage as BFloat16Storage,
        BoolStorage as BoolStorage,
        ByteStorage as ByteStorage,
        CharStorage as CharStorage,
        ComplexDoubleStorage as ComplexDoubleStorage,
        ComplexFloatStorage as ComplexFloatStorage,
        DoubleStorage as DoubleStorage,
        FloatStorage as FloatStorage,
        HalfStorage as HalfStorage,
        IntStorage as IntStorage,
        LongStorage as LongStorage,
        ShortStorage as ShortStorage,
        Storage as Storage,
        TypedStorage as TypedStorage,
        UntypedStorage as UntypedStorage,
        is_storage as is_storage,
    )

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
