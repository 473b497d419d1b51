"""What the driver says about a GPU. The C++ library has no use for these facts, so the driver is asked directly."""

from __future__ import annotations

from typing import Any, NamedTuple

from wick.cuda._devices import Device, _resolved_index, is_available

# The values of CUdevice_attribute.
_ATTRIBUTES = {
    "major": 75,
    "minor": 76,
    "multi_processor_count": 16,
    "max_threads_per_multi_processor": 39,
    "shared_memory_per_block": 8,
    "warp_size": 10,
    "L2_cache_size": 38,
    "is_integrated": 18,
}
_LONGEST_NAME = 256


class _CudaDeviceProperties(NamedTuple):
    """A GPU's name, its memory in bytes, its compute capability and its limits."""

    name: str
    total_memory: int
    major: int
    minor: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    shared_memory_per_block: int
    warp_size: int
    L2_cache_size: int
    is_integrated: int


class _Driver:
    def __init__(self, caller: str, device: Device) -> None:
        import ctypes

        index = _resolved_index(device)
        self.caller, self.types = caller, ctypes
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise RuntimeError(f"{caller}: {error}; install NVIDIA's driver") from None
        self.call("cuInit", 0)
        self.device = self.get(ctypes.c_int, "cuDeviceGet", index)

    def call(self, function: str, *arguments: Any) -> None:
        if status := self.library[function](*arguments):
            raise RuntimeError(f"{self.caller}: {function} failed with error {status}; check the GPU with nvidia-smi")

    def get(self, kind: Any, function: str, *arguments: Any) -> int:
        """The number that a function writes through its first parameter."""
        result = kind()
        self.call(function, self.types.byref(result), *arguments)
        return int(result.value)


def get_device_properties(device: Device = None) -> _CudaDeviceProperties:
    """A GPU's `name`, `total_memory`, `major`, `minor`, `multi_processor_count` and the like."""
    driver = _Driver("get_device_properties", device)
    name = driver.types.create_string_buffer(_LONGEST_NAME)
    driver.call("cuDeviceGetName", name, _LONGEST_NAME, driver.device)
    memory = driver.get(driver.types.c_size_t, "cuDeviceTotalMem_v2", driver.device)
    attributes = {
        key: driver.get(driver.types.c_int, "cuDeviceGetAttribute", number, driver.device)
        for key, number in _ATTRIBUTES.items()
    }
    return _CudaDeviceProperties(name.value.decode(), memory, **attributes)


def get_device_name(device: Device = None) -> str:
    """The name of a GPU's model."""
    return get_device_properties(device).name


def get_device_capability(device: Device = None) -> tuple[int, int]:
    """A GPU's compute capability, such as (9, 0)."""
    properties = get_device_properties(device)
    return properties.major, properties.minor


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Whether there is a GPU, and it can compute in bfloat16."""
    return is_available() and (including_emulation or is_tf32_supported())


def is_tf32_supported() -> bool:
    """Whether there is a GPU, and it has Ampere's tensor cores or later ones."""
    return is_available() and get_device_capability() >= (8, 0)


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """The free and the total bytes of a GPU, for all processes together."""
    driver = _Driver("mem_get_info", device)
    types = driver.types
    free, total = types.c_size_t(), types.c_size_t()
    # The context stays retained: it is the one that Wick's kernels use for as long as the process runs.
    context = driver.get(types.c_void_p, "cuDevicePrimaryCtxRetain", driver.device)
    driver.call("cuCtxPushCurrent_v2", types.c_void_p(context))
    try:
        driver.call("cuMemGetInfo_v2", types.byref(free), types.byref(total))
    finally:
        driver.get(types.c_void_p, "cuCtxPopCurrent_v2")
    return free.value, total.value
