"""What is not recorded, because PyTorch has no answer or docs/libtorch.md lists Wick's as different."""

import re
from collections.abc import Callable

import torch


class Unrecorded(Exception):
    pass


# PyTorch refuses these, and Wick may compute them.
LENIENCIES = re.compile("not implemented for|Calculated output [HW]:|Supports only ChannelsLast3d")

# The first result may be contiguous where PyTorch's follows from how it happens to be computed.
CONTIGUOUS = {
    "conv1d",
    "conv1d.padding",
    "nn::Conv1d",
    "nn::MultiheadAttention",
    "einsum",
    "batch_norm",
    "nn::BatchNorm1d",
    "nn::BatchNorm2d",
    "max_pool1d",
    "subscript",
    "index.Tensor",
    "scaled_dot_product_attention",
}
# Wick has no channels-last format for volumes.
CONTIGUOUS |= {
    name + overload
    for name in ("upsample_nearest3d", "_upsample_nearest_exact3d", "upsample_trilinear3d")
    for overload in ("", ".vec")
}

CONTIGUOUS |= {
    f"nn::{name}1d" for name in ("ConvTranspose", "MaxPool", "AvgPool", "LPPool", "AdaptiveAvgPool", "AdaptiveMaxPool")
}
CONTIGUOUS |= {"nn::GRUCell", "nn::RNNCell"}
CONTIGUOUS |= {
    f"nn::{name}3d"
    for name in (
        "Conv",
        "ConvTranspose",
        "BatchNorm",
        "MaxPool",
        "AvgPool",
        "LPPool",
        "AdaptiveAvgPool",
        "AdaptiveMaxPool",
        "ZeroPad",
        "ConstantPad",
        "ReflectionPad",
        "ReplicationPad",
    )
}

# PyTorch's `out` forms of these fail for a reduction or a strided tensor, some by corrupting the heap.
BROKEN_OUT = {"binary_cross_entropy", "matmul", "tril", "triu"}

# From this position on, the arguments have no gradient in PyTorch.
FIRST_CONSTANT = {
    "batch_norm": 3,
    "nll_loss_nd": 2,
    "nll_loss2d": 2,
    "instance_norm": 3,
    "multi_margin_loss": 4,
    "soft_margin_loss": 1,
    "fractional_max_pool2d": 3,
    "fractional_max_pool3d": 3,
    "cross_entropy_loss": 2,
    "binary_cross_entropy": 2,
    "binary_cross_entropy_with_logits": 2,
}


def wraps_a_number(arguments):
    """PyTorch turns a negative 0-dim integer into uint8 before it compares it with one."""
    tensors = [each for each in arguments if isinstance(each, torch.Tensor) and not each.is_floating_point()]
    return any(each.dtype == torch.uint8 for each in tensors) and any(each.dim() == 0 and each < 0 for each in tensors)


def shrinks_to_a_line(options, x):
    """With antialiasing, PyTorch then reads and writes out of bounds."""
    sizes = options["size"] or [
        int(size * factor) for size, factor in zip(x.shape[2:], options["scale_factor"], strict=True)
    ]
    return options["antialias"] and 1 in sizes


def confuses_batch_norm(x, *per_channel):
    """PyTorch's gradient reads these as if they were contiguous."""
    return (1 in x.shape and not x.is_contiguous()) or not all(
        each is None or each.is_contiguous() for each in per_channel
    )


def misplaces_in_sixteen_bits(x, bins, low, high):
    """PyTorch rounds each step of finding an element's bin to 16 bits."""
    if x.dtype.itemsize != 2:
        return False
    rounded = torch.tensor([low, high], dtype=x.dtype).tolist()
    try:
        return not x.histc(bins, low, high).float().equal(x.float().histc(bins, *rounded))
    except RuntimeError:
        return False


# PyTorch's result is wrong, or it lets bad arguments pass that Wick refuses.
WRONG_RESULT: dict[str, Callable] = {
    "batch_norm": lambda x, weight, bias, *_: (
        x.dim() < 2 or x.numel() == x.shape[1] or any(each is not None and each.dim() != 1 for each in (weight, bias))
    ),
    "binary_cross_entropy": lambda x, target, *_: x.shape != target.shape,
    "index_add": lambda x, *_: x.numel() == 0,
    "cumsum": lambda x, *_: x.dtype == torch.bool and x.dim() == 0,
    "cumprod": lambda x, *_: x.dtype == torch.bool and x.dim() == 0,
    "kron": lambda *factors: not all(each.is_contiguous() for each in factors),
    "polygamma": lambda n, x: n == 1 and x.dtype == torch.float64,
    "pad": lambda x, amounts, mode: mode == "circular" and min(amounts) < 0 and min(x.shape) <= 2,
    "var_mean.correction": lambda x, *_: not x.isfinite().all(),
    "conv_transpose2d.input": lambda x, weight, _, stride, padding, *rest: (
        x.numel() == 0
        or any(x.shape[i] + weight.shape[i] <= 2 * padding[i] + 1 for i in (-2, -1) if min(x.dim(), weight.dim()) > 2)
    ),
    "pow.Tensor_Scalar": lambda x, exponent: x.dtype == torch.bool and isinstance(exponent, bool),
    "scaled_dot_product_attention": lambda query, key, value, *_: key.shape[-2:-1] != value.shape[-2:-1],
    "functional::interpolate": shrinks_to_a_line,
    "histc": misplaces_in_sixteen_bits,
}

WRONG_GRADIENT: dict[str, Callable] = {
    # It rounds each step to 16 bits, and the terms cancel.
    "cosine_similarity": lambda x, *_: x.dtype.itemsize == 2,
    # It gives the triangle of the factor that is never read a gradient too.
    "cholesky_solve": lambda x, *_: x.is_floating_point() or x.is_complex(),
    # It gives the imaginary part of the diagonal, which is never read, a gradient.
    "linalg_cholesky": lambda x, _: x.is_complex(),
    # Its trigamma has only nine digits.
    "digamma": lambda x: x.dtype == torch.float64,
    "polygamma": lambda n, x: n == 0 and x.dtype == torch.float64,
    # It negates an unsigned integer.
    "atan2": lambda y, x: torch.uint8 in (y.dtype, x.dtype),
    # It rounds 1 / 6 to float32.
    "hardsigmoid": lambda x: x.dtype == torch.float64,
    # A mean of operands that broadcast is divided by the count of only one.
    "mse_loss": lambda x, target, *_: x.shape != target.shape,
    "huber_loss": lambda x, target, *_: x.shape != target.shape,
    # The same, and a beta of 0 is unlike `l1_loss`, which Python calls instead.
    "smooth_l1_loss": lambda x, target, _, beta: x.shape != target.shape or beta == 0,
    "batch_norm": lambda *arguments: confuses_batch_norm(*arguments[:5]),
    "nn::BatchNorm1d": lambda _, state, training, inputs: confuses_batch_norm(*inputs, *state.values()),
    "nn::BatchNorm3d": lambda _, state, training, inputs: confuses_batch_norm(*inputs, *state.values()),
    "nn::BatchNorm2d": lambda _, state, training, inputs: confuses_batch_norm(*inputs, *state.values()),
}


# Each vector of these results may have any sign or phase, so only absolute values are compared.
ANY_PHASES = {"linalg_svd", "svd", "linalg_eigh", "linalg_eig"}


def without_phases(name, results):
    return [each.abs() for each in results] if name in ANY_PHASES else results


def is_random(overload, arguments):
    """Whether a call's values are drawn or left uninitialised, so that only its sizes and dtypes can be compared."""
    if "dropout_p" in (each.name for each in overload._schema.arguments):
        return arguments.get("dropout_p", 0) > 0
    is_off = not arguments.get("train", arguments.get("training", "rrelu" not in overload.name()))
    return (torch.Tag.nondeterministic_seeded in overload.tags and not is_off) or bool(
        re.search("empty|resize_", overload.name())
    )


def is_constant(name, parameter):
    """Whether PyTorch gives that argument of a function no gradient."""
    is_class_weight = parameter in ("weight", "pos_weight") and re.search("loss|entropy", name)
    return bool(is_class_weight) or parameter in (
        "running_mean",
        "running_var",
        "random_samples",
        "atol",
        "rtol",
        "rcond",
    )


def is_lenient(error):
    return LENIENCIES.search(str(error)) is not None


def leave_out(subject, arguments):
    if wraps_a_number(arguments) or (subject.name in WRONG_RESULT and WRONG_RESULT[subject.name](*arguments)):
        raise Unrecorded


def has_right_gradient(subject, arguments):
    return subject.name not in WRONG_GRADIENT or not WRONG_GRADIENT[subject.name](*arguments)


def takes_gradient(subject, tensor, arguments):
    """Weights of losses and running statistics have no gradient in PyTorch."""
    if subject.name.startswith("nn::"):
        options, state = arguments[:2]
        constants = [*options.values(), *(state[key] for key in state if "running" in key or "Loss" in subject.name)]
    else:
        constants = arguments[FIRST_CONSTANT.get(subject.name, len(arguments)) :]
    return (tensor.is_floating_point() or tensor.is_complex()) and not any(tensor is each for each in constants)
