"""The text of a case, as tests/oracle/case.cpp reads it: tokens with spaces between them."""

import torch

DTYPES = {torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
DTYPES |= {torch.float16, torch.bfloat16, torch.float32, torch.float64, torch.complex64, torch.complex128}
DIGITS = {torch.float64: 13, torch.float32: 7}


def elements(tensor, digits=None):
    if tensor.is_complex():
        return elements(torch.view_as_real(tensor.resolve_conj()), digits)
    if not tensor.is_floating_point():
        return [int(value) for value in tensor.flatten().tolist()]
    return [f"{value:.{digits or DIGITS.get(tensor.dtype, 4)}g}" for value in tensor.flatten().tolist()]


def dtype_name(dtype):
    return str(dtype).removeprefix("torch.")


def layout(tensor):
    return [dtype_name(tensor.dtype), tensor.dim(), *tensor.shape, *tensor.stride()]


def results(tensors):
    """A count, then for each tensor its layout and its elements, or `none`."""
    tokens: list[object] = [len(tensors)]
    for tensor in tensors:
        tokens += ["none"] if tensor is None else layout(tensor) + elements(tensor.detach())
    return tokens


class Arguments:
    """Encodes values. A tensor names its storage, whose elements come with the first tensor that uses it."""

    def __init__(self):
        self.storages = {}

    def tensor(self, tensor):
        tokens = ["tensor", int(tensor.requires_grad), *layout(tensor), tensor.storage_offset()]
        key = tensor.untyped_storage()._cdata
        if key in self.storages:
            return [*tokens, self.storages[key]]
        self.storages[key] = len(self.storages)
        whole = torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())
        return [*tokens, self.storages[key], whole.numel(), *elements(whole, 17)]

    def __call__(self, value):
        match value:
            case torch.Tensor():
                return self.tensor(value)
            case None:
                return ["none"]
            case bool():
                return ["bool", int(value)]
            case int():
                return ["int", value]
            case float():
                return ["real", repr(value)]
            case complex():
                return ["complex", repr(value.real), repr(value.imag)]
            case torch.memory_format():
                return ["format", str(value).removeprefix("torch.")]
            case str():
                return ["text", f'"{value}"']
            case torch.dtype():
                return ["dtype", dtype_name(value)]
            case slice():
                return self({"start": value.start, "stop": value.stop, "step": value.step})
            case dict():
                return ["named", len(value), *(token for key in value for token in [key, *self(value[key])])]
            case list() | tuple():
                return ["list", len(value), *(token for item in value for token in self(item))]
        return self("...")
