"""The summaries that events carry. The fields' numbers are those of TensorBoard's summary.proto and its plugins."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Mapping
from typing import Any

import wick
from wick import _C, Tensor
from wick.utils.tensorboard._events import field, float32_field

_STRING_DTYPE = 7
_GRID_COLUMNS = 8
# PNG's colour type for each number of channels.
_COLOUR_TYPES = {1: 0, 3: 2, 4: 6}


def _summary(tag: str, *fields: bytes) -> bytes:
    return field(1, field(1, tag) + b"".join(fields))


def _plugin(name: str, content: bytes = b"") -> bytes:
    return field(9, field(1, field(1, name) + field(2, content)))


def _on_cpu(values: Any, dtype: wick.dtype | None = None) -> Tensor:
    return wick.as_tensor(values, dtype=dtype, device="cpu").detach()


def scalar(tag: str, value: Any) -> bytes:
    return _summary(tag, float32_field(2, float(value.item() if hasattr(value, "item") else value)))


def text(tag: str, string: str) -> bytes:
    shape = field(2, field(1, 1))
    tensor = field(1, _STRING_DTYPE) + field(2, shape) + field(8, string)
    return _summary(f"{tag}/text_summary", field(8, tensor), _plugin("text"))


def _edges(values: Tensor, bins: Any) -> Tensor:
    if isinstance(bins, int):
        return wick.histogram(values, bins)[1]
    if not isinstance(bins, str):
        return _on_cpu(bins, wick.float64)
    if bins != "tensorflow":
        import numpy

        return wick.from_numpy(numpy.histogram_bin_edges(values.numpy(), bins))
    positive = [1e-12 * 1.1**power for power in range(774)]
    return _on_cpu([*(-edge for edge in reversed(positive)), 0, *positive], wick.float64)


def histogram(tag: str, values: Any, bins: Any) -> bytes:
    values = _on_cpu(values, wick.float64).flatten()
    edges = _edges(values, bins)
    counts = wick.histogram(values, edges)[0]
    used = counts.nonzero().flatten().tolist()
    if not used:
        raise ValueError(f"add_histogram: no value of {tag!r} lies in a bin; check that it has finite ones")
    # Only right edges are stored, so an empty bucket gives the first one its left edge.
    limits, buckets = edges[used[0] : used[-1] + 2].tolist(), [0.0, *counts[used[0] : used[-1] + 1].tolist()]
    totals = values.min(), values.max(), len(values), values.sum(), values.dot(values)
    fields = [field(number, float(total)) for number, total in enumerate(totals, 1)]
    fields += [field(6, limit) for limit in limits] + [field(7, bucket) for bucket in buckets]
    return _summary(tag, field(5, b"".join(fields)))


def _grid(images: Tensor, dataformats: str) -> Tensor:
    """The images side by side, as bytes by row, column and channel."""
    missing = [name for name in "NC" if name not in dataformats]
    order = [*missing, *dataformats]
    if sorted(order) != sorted("NCHW") or images.ndim != len(dataformats):
        raise ValueError(f"add_image: the sizes {list(images.shape)} are not {dataformats!r}; name them in dataformats")
    images = images[(None,) * len(missing)].permute([order.index(name) for name in "NHWC"])
    count, height, width, channels = images.shape
    if channels not in _COLOUR_TYPES or images.numel() == 0:
        raise ValueError(f"add_image: got {count} images of {height}x{width}x{channels}; pass 1, 3 or 4 channels")
    if images.dtype != wick.uint8:
        images = (images.float() * 255).clamp(0, 255).byte()
    columns = min(count, _GRID_COLUMNS)
    images = wick.cat([images, images.new_zeros(-count % columns, height, width, channels)])
    return images.reshape(-1, columns, height, width, channels).transpose(1, 2).reshape(-1, columns * width, channels)


def png_of(images: Any, dataformats: str) -> bytes:
    pixels = _grid(_on_cpu(images), dataformats.upper())
    height, width, channels = pixels.shape
    # Each row starts with the number of its filter.
    rows = wick.cat([pixels.new_zeros(height, 1), pixels.flatten(1)], 1)
    chunks = (
        b"IHDR" + struct.pack(">IIBBxxx", width, height, 8, _COLOUR_TYPES[channels]),
        b"IDAT" + zlib.compress(_C.copy_to_bytes(rows.flatten())),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def image(tag: str, png: bytes) -> bytes:
    width, height = struct.unpack_from(">II", png, png.index(b"IHDR") + 4)
    return _summary(tag, field(4, field(1, height) + field(2, width) + field(4, png)))


def _hyperparameter(name: str, value: Any) -> bytes:
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, bool | str):
        content = field(4 if isinstance(value, bool) else 3, value)
    elif isinstance(value, int | float):
        content = field(2, float(value))
    else:
        raise ValueError(f"add_hparams: {name!r} is a {type(value).__name__}; pass a number, a bool or a string")
    return field(1, field(1, name) + field(2, content))


def hparams(values: Mapping[str, Any]) -> bytes:
    start = b"".join(_hyperparameter(name, value) for name, value in values.items() if value is not None)
    return _summary("_hparams_/session_start_info", _plugin("hparams", field(3, start)))
