"""What PyTorch gives for a call, and the gradients of that."""

import re

import differences
import encode
import torch

REFUSALS = (RuntimeError, IndexError, ValueError, AssertionError, TypeError)


def tensors_in(value):
    """The tensors in nested lists and dicts, in order."""
    if isinstance(value, dict):
        return tensors_in(list(value.values()))
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


def outcome(call):
    """What `call` returns, as a list, and its tokens. A refusal gives `None` and "throws"."""
    try:
        result = call()
    except REFUSALS as error:
        if differences.is_lenient(error):
            raise differences.Unrecorded from error
        return None, ["throws", '"' + re.sub(r'[\\"\s]+', " ", str(error))[:60] + '"']
    if isinstance(result, bool | int | float | complex):
        result = torch.tensor(result, dtype={float: torch.float64, complex: torch.complex128}.get(type(result)))
    tensors = tensors_in(result)
    return tensors, ["gives", *encode.results(tensors)]


def cotangent(tensor, position):
    """Numbers that every dtype holds, which tests/oracle/oracle_test.cpp computes too."""
    steps = (torch.arange(tensor.numel()) * 7 + position * 3) % 11 - 4
    reals = (steps / 4).reshape(tensor.shape)
    return (torch.complex(reals, 1 - reals) if tensor.is_complex() else reals).to(tensor.dtype)


def gradients(results, leaves):
    outputs = [(result, cotangent(result, i)) for i, result in enumerate(results) if result.requires_grad]
    found = torch.autograd.grad([y for y, _ in outputs], leaves, [g for _, g in outputs], allow_unused=True)
    return [
        torch.zeros_like(leaf) if gradient is None or gradient._is_zerotensor() else gradient.to_dense()
        for leaf, gradient in zip(leaves, found, strict=True)
    ]
