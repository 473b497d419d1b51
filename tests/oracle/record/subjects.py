"""What is recorded: each subject draws arguments, and says how PyTorch is called with them."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

import torch

PINNED = "2.14.1"
SUBJECTS: list["Subject"] = []


def require_pinned_version():
    if torch.__version__.split("+")[0] != PINNED:
        sys.exit(f"This is PyTorch {torch.__version__}; install {PINNED}.")


@dataclass
class Subject:
    name: str
    draw: Callable
    call: Callable
    in_place: Callable | None = None
    # It takes the tensors to write to first, as a list.
    out: Callable | None = None
    # Only the dtype and the layout of the result are compared.
    is_random: bool = False
    # Whether the floating tensors among the arguments may require grad.
    differentiates: bool = True
    # Whether the layout of the results is left open.
    has_any_strides: bool = False


def inputs_of(overload):
    return [argument for argument in overload._schema.arguments if not argument.is_out]


def signature(overload):
    return [(argument.name, str(argument.type)) for argument in inputs_of(overload)]


def positional(overload):
    """The operator with its arguments in a row, as C++ has them."""

    def call(*values, **outs):
        pairs = list(zip(inputs_of(overload), values, strict=False))
        named = {argument.name: value for argument, value in pairs if argument.kwarg_only}
        return overload(*values[: len(values) - len(named)], **named, **outs)

    return call


def sibling(overload, name, has_out):
    packet = getattr(torch.ops.aten, name, None)
    for other in [getattr(packet, each) for each in packet.overloads()] if packet else []:
        if signature(other) == signature(overload) and any(each.is_out for each in other._schema.arguments) == has_out:
            return other
    return None


def writing(overload):
    names = [argument.name for argument in overload._schema.arguments if argument.is_out]
    return lambda outs, *values: positional(overload)(*values, **dict(zip(names, outs, strict=True)))


def operators(names, forms="_ out", **traits):
    """Decorates what draws the arguments of ATen's operators, each named with its overload, as in "add.Scalar"."""

    def register(draw):
        for full_name in names.split():
            name, _, variant = full_name.partition(".")
            overload = getattr(getattr(torch.ops.aten, name), variant or "default")
            in_place = sibling(overload, name + "_", False) if "_" in forms else None
            out = sibling(overload, name, True) if "out" in forms else None
            SUBJECTS.append(
                Subject(
                    full_name,
                    draw,
                    positional(overload),
                    in_place and positional(in_place),
                    out and writing(out),
                    **traits,
                )
            )
        return draw

    return register


def function(name, call, **traits):
    """The same for anything else."""

    def register(draw):
        SUBJECTS.append(Subject(name, draw, call, **traits))
        return draw

    return register
