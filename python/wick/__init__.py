"""Wick: a small, fast tensor library with PyTorch's API."""

from math import e, inf, nan, pi
from typing import TYPE_CHECKING

from wick import _C, _types
from wick._C import (
    OutOfMemoryError,
    get_default_device,
    get_default_dtype,
    get_num_threads,
    is_grad_enabled,
    is_inference_mode_enabled,
    is_warn_always_enabled,
    set_default_dtype,
    set_num_threads,
    set_warn_always,
)
from wick._C.aten import *
from wick._lazy import lazy_attributes as _lazy_attributes
from wick._types import *

# isort: split
from wick._tensor import Tensor

# isort: split
from wick._creation import (
    BFloat16Tensor,
    BoolTensor,
    ByteTensor,
    CharTensor,
    DoubleTensor,
    FloatTensor,
    HalfTensor,
    IntTensor,
    LongTensor,
    ShortTensor,
    as_tensor,
    asarray,
    is_tensor,
    set_default_device,
    set_default_tensor_type,
    tensor,
    typename,
)
from wick.functional import *
from wick.overrides import DisableTorchFunctionSubclass
from wick.random import Generator, default_generator, get_rng_state, initial_seed, manual_seed, seed, set_rng_state

if TYPE_CHECKING:
    from wick import (
        _arrays,
        _creation,
        _tensor_str,
        _utils,
        accelerator,
        amp,
        autograd,
        backends,
        compiler,
        cpu,
        cuda,
        distributions,
        fft,
        func,
        hub,
        jit,
        linalg,
        nn,
        optim,
        overrides,
        profiler,
        random,
        serialization,
        special,
        storage,
        testing,
        utils,
    )
    from wick._arrays import from_dlpack, from_numpy, frombuffer, to_dlpack
    from wick._compile import compile
    from wick._limits import finfo, iinfo
    from wick._quantize import quantize
    from wick._symbolic import _assert, _check, sym_float, sym_int, sym_max, sym_min, sym_not
    from wick._tensor_str import get_printoptions, set_printoptions
    from wick.amp.autocast_mode import (
        autocast,
        get_autocast_dtype,
        is_autocast_cache_enabled,
        is_autocast_enabled,
        set_autocast_dtype,
        set_autocast_enabled,
    )
    from wick.amp.grad_scaler import GradScaler
    from wick.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled
    from wick.backends._flags import (
        are_deterministic_algorithms_enabled,
        get_float32_matmul_precision,
        is_deterministic_algorithms_warn_only_enabled,
        set_float32_matmul_precision,
        use_deterministic_algorithms,
    )
    from wick.func import vmap
    from wick.serialization import load, save
    from wick.storage import (
        BFloat16Storage,
        BoolStorage,
        ByteStorage,
        CharStorage,
        ComplexDoubleStorage,
        ComplexFloatStorage,
        DoubleStorage,
        FloatStorage,
        HalfStorage,
        IntStorage,
        LongStorage,
        ShortStorage,
        Storage,
        TypedStorage,
        UntypedStorage,
        is_storage,
    )

__version__ = _C.version
newaxis = None

# These modules, and the names that each gives this one, are loaded on first use.
_LAZY_NAMES = {
    "._arrays": "from_dlpack from_numpy frombuffer to_dlpack",
    "._compile": "compile",
    "._quantize": "quantize",
    "._tensor_str": "get_printoptions set_printoptions",
    "._limits": "finfo iinfo",
    "._symbolic": "_assert _check sym_float sym_int sym_max sym_min sym_not",
    ".amp.autocast_mode": "autocast get_autocast_dtype is_autocast_cache_enabled is_autocast_enabled set_autocast_dtype set_autocast_enabled",
    ".amp.grad_scaler": "GradScaler",
    ".autograd.grad_mode": "enable_grad inference_mode no_grad set_grad_enabled",
    ".backends._flags": "are_deterministic_algorithms_enabled get_float32_matmul_precision is_deterministic_algorithms_warn_only_enabled set_float32_matmul_precision use_deterministic_algorithms",
    ".func": "vmap",
    ".serialization": "load save",
    ".storage": "BFloat16Storage BoolStorage ByteStorage CharStorage ComplexDoubleStorage ComplexFloatStorage DoubleStorage FloatStorage HalfStorage IntStorage LongStorage ShortStorage TypedStorage UntypedStorage Storage is_storage",
}
_find = _lazy_attributes(globals(), {name: source for source, names in _LAZY_NAMES.items() for name in names.split()})

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name.startswith("_foreach_") and hasattr(_find("_foreach"), name):
            return getattr(_find("_foreach"), name)
        return _find(name)
