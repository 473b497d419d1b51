"""Exports models for the tests of torch::jit::load, and records what PyTorch gets from them."""

import argparse
import functools
import logging
import pathlib
import warnings

import torch
from features import FEATURES
from models import FULL_SIZE_ONLY, MODELS
from sample import record, save, shrink


def export(name, sample, folder, small):
    if not small or name == "classifier":
        # The benchmarks take the second call, which for a full-size model has a batch of one.
        torch.save(sample.inputs[1], folder / f"{name}.inputs")
    for way in sample.ways:
        path = folder / f"{name}.{way}"
        print(path.name, flush=True)
        try:
            save(sample, way, path)
        except Exception as error:  # PyTorch has many kinds, for the many models that it cannot script.
            print(f"  PyTorch cannot save it: {str(error).strip().splitlines()[0][:100]}")
            continue
        if small:
            shrink(path)
        record(path, sample, with_gradients=small)
        if small:
            shrink(path.with_name(f"{path.name}.calls"))


def export_quantized(folder):
    path = folder / "refused/quantized.pt"
    path.parent.mkdir(exist_ok=True)
    model = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(torch.nn.Linear(2, 2)))
    torch.jit.trace(model, torch.ones(1, 2)).save(path)
    shrink(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("names", nargs="*", help="the models; by default, all")
    parser.add_argument("--small", action="store_true", help="shrink the models, and add the samples of features")
    arguments = parser.parse_intermixed_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    makers: dict = {make.__name__: functools.partial(make, arguments.small) for make in MODELS}
    makers |= {make.__name__: make for make in (FEATURES if arguments.small else FULL_SIZE_ONLY)}
    if unknown := set(arguments.names) - set(makers):
        parser.error(f"there is no model {unknown.pop()}; choose among {', '.join(makers)}")
    for name in arguments.names or makers:
        torch.manual_seed(0)
        export(name, makers[name](), arguments.folder, arguments.small)
    if arguments.small:
        export_quantized(arguments.folder)


if __name__ == "__main__":
    main()
