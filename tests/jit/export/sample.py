"""Saves a model in each way that PyTorch allows, beside what PyTorch gets from each saved file."""

import copy
import dataclasses
import enum
import io
import json
import pathlib
import shutil
import zipfile

import torch

BATCH = LENGTH = torch.export.Dim.DYNAMIC
WAYS = ["traced.pt", "scripted.pt", "frozen.pt", "exported.pt2", "decomposed.pt2"]


@dataclasses.dataclass
class Sample:
    # A module, or a file that others have saved.
    model: torch.nn.Module | pathlib.Path
    # The arguments of each call, in order. The first are the example for tracing.
    inputs: list
    dynamic_shapes: list | dict | None = None
    ways: list = dataclasses.field(default_factory=lambda: WAYS)
    keywords: dict = dataclasses.field(default_factory=dict)
    # Whether the expected outputs are the model's own, and not those of the saved file.
    compares_with_model: bool = False


def save(sample, way, path):
    if isinstance(sample.model, pathlib.Path):
        shutil.copy(sample.model, path)
        return
    model, example = copy.deepcopy(sample.model).eval(), copy.deepcopy(sample.inputs[0])
    if way.endswith(".pt2"):
        program = torch.export.export(model, example, sample.keywords, dynamic_shapes=sample.dynamic_shapes)
        torch.export.save(program.run_decompositions() if way == "decomposed.pt2" else program, path)
        return
    is_scripted = way == "scripted.pt" or "traced.pt" not in sample.ways
    module = (
        torch.jit.script(model) if is_scripted else torch.jit.trace(model, example, strict=False, check_trace=False)
    )
    torch.jit.save(torch.jit.freeze(module) if way == "frozen.pt" else module, path)


def load(path):
    return torch.export.load(path).module() if path.suffix == ".pt2" else torch.jit.load(path)


def plain(value):
    """A copy that is made of Python's own containers."""
    if isinstance(value, torch.Tensor):
        return value.detach().clone()
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(plain(each) for each in value)
    return value.value if isinstance(value, enum.Enum) else value


def gradient_norms(path, sample):
    """The norm of each parameter's gradient, for a loss that is the sum of the sines of all outputs."""
    module = load(path)
    outputs = torch.utils._pytree.tree_leaves(module(*plain(sample.inputs[0]), **sample.keywords))
    terms = [each.sin().sum() for each in outputs if isinstance(each, torch.Tensor) and each.requires_grad]
    if terms:
        torch.autograd.backward(terms)
    return {name: each.grad.norm().item() for name, each in module.named_parameters() if each.grad is not None}


def record(path, sample, with_gradients):
    """Writes PATH.calls, with each call that PyTorch accepts: a trace or an export may be tied to some sizes."""
    module, calls = sample.model if sample.compares_with_model else load(path), []
    for number, inputs in enumerate(sample.inputs):
        try:
            with torch.no_grad(), torch.jit.optimized_execution(False):
                output = module(*plain(inputs), **sample.keywords)
            calls.append({"inputs": plain(inputs), "keywords": sample.keywords, "output": plain(output)})
        except (RuntimeError, AssertionError) as error:
            print(f"  PyTorch refuses call {number}: {str(error).strip().splitlines()[-1][:100]}")
    gradients = gradient_norms(path, sample) if with_gradients else {}
    torch.save({"calls": calls, "gradients": gradients}, f"{path}.calls")


def without_metadata(node):
    return node | {"metadata": {}} if "target" in node and "metadata" in node else node


def shrink(path):
    """Deflates a zip, and leaves out the stack traces, which name the folders of this machine."""
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            contents = old.read(name)
            if name.endswith(("models/model.json", "program.json")):
                contents = json.dumps(json.loads(contents, object_hook=without_metadata)).encode()
            if not name.endswith(".debug_pkl"):
                new.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED, 9)
    path.write_bytes(packed.getvalue())
