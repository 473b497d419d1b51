"""Writes the sample files that come from Python's libraries, into the folder that the argument names."""

import argparse
import collections
import datetime
import io
import json
import os
import pathlib
import pickle
import sys
import zipfile
from unittest import mock

import model as sample
import numpy as np
import safetensors.torch
import torch

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]
FORMATS = {"zip": True, "stream": False}


def ramp(dtype):
    """What `ramp` in the tests gives."""
    return torch.tensor([[0, 1, 2], [3, 100, 127]]).to(getattr(torch, dtype))


def every_dtype():
    return {dtype: ramp(dtype) for dtype in DTYPES} | {"scalar": torch.tensor(-2.5), "empty": torch.empty(0, 3)}


def views():
    base = torch.arange(12.0)
    noted = torch.ones(2)
    vars(noted)["note"] = "an attribute"
    return {
        "base": base,
        "transposed": base.view(3, 4).t(),
        "sliced": base[3:10:2],
        "expanded": base[5].expand(2, 2),
        "parameter": torch.nn.Parameter(base[8:]),
        "noted": noted,
        "empty_float": torch.empty(0),
        "empty_long": torch.empty(0, dtype=torch.int64),
    }


def training_checkpoint():
    """With the plain values that real checkpoints have beside their tensors."""
    torch.manual_seed(0)
    model = sample.make_model()
    optimizer = torch.optim.Adam(model.parameters(), 0.05, betas=(0.8, 0.9))
    for _ in range(3):
        sample.take_step(model, optimizer)
    saved = io.BytesIO()
    torch.save({"model": torch.nn.DataParallel(model).state_dict(), "optimizer": optimizer.state_dict()}, saved)
    output = sample.evaluate(model)
    sample.take_step(model, optimizer)
    return torch.load(io.BytesIO(saved.getvalue())) | {
        "output": output,
        "next_output": sample.evaluate(model),
        "epoch": 3,
        "tokens": -(2**40),
        "best": np.float32(0.25),
        "history": [{"loss": 1.5}, {"loss": 0.5}],
        "pair": (torch.zeros(1), None),
        "mean": np.asfortranarray(np.arange(6.0).reshape(2, 3)) + 200,
        "arguments": argparse.Namespace(name="déjà vu", folder=pathlib.Path("runs"), when=datetime.date(2000, 1, 1)),
        "others": [{1, 2}, b"\xff", bytearray(2), 2**100, 1j, range(3), torch.Size([2]), torch.float16],
        "more": [collections.Counter("aa"), collections.defaultdict(list), torch.device("cpu"), torch.__version__],
    }


class Command:
    """Unpickling one would make a folder."""

    def __reduce__(self):
        return os.mkdir, ("made_by_a_pickle",)


def write_torch():
    for name, is_zip in FORMATS.items():
        options = {"_use_new_zipfile_serialization": is_zip}
        torch.save(every_dtype(), f"dtypes.{name}.pt", **options)
        torch.save(views(), f"views.{name}.pt", **options)
        torch.save(torch.nn.Linear(1, 1), f"whole_model.{name}.pt", **options)
        for protocol in (2, 3, 4, 5):
            torch.save(training_checkpoint(), f"training.{name}.{protocol}.pt", pickle_protocol=protocol, **options)
        # The name of its device is all that marks a storage from a GPU.
        with mock.patch("torch.serialization.location_tag", return_value="cuda:1"):
            torch.save(ramp("float32"), f"gpu.{name}.pt", **options)
    with mock.patch("sys.byteorder", "big"):
        torch.save(torch.from_numpy(ramp("float32").numpy().byteswap()), "big_endian.pt")
    torch.save({"weight": torch.ones(1), "command": Command()}, "command.pt")
    torch.save(torch.eye(2).to_sparse(), "sparse.pt")
    rare = {"complex": torch.ones(1, dtype=torch.complex64), "wide": torch.ones(1, dtype=torch.uint32)}
    torch.save({"model": {"weight": torch.ones(1)}} | {key: {"x": x} for key, x in rare.items()}, "rare_dtypes.pt")
    extras = [{1: "a", "1": "b"}, torch.eye(2).to_sparse(), torch.empty(1, device="meta"), torch.strided, np.float32]
    torch.save({"model": {"weight": torch.ones(1)}, "x": [*extras, torch.ones(2).topk(1)]}, "extras.pt")
    torch.save([torch.ones(1), None, torch.ones(2)], "list_with_none.pt")
    torch.save(torch.optim.AdamW([torch.ones(1)]).state_dict(), "adamw.pt")
    cycle: list[object] = [torch.ones(1)]
    cycle.append(cycle)
    torch.save(cycle, "cycle.pt")
    tree: list[object] = [None]
    for _ in range(40):
        tree = [tree, tree]
    torch.save({"k" * 10000: tree}, "huge_tree.pt")
    pathlib.Path("plain.pickle").write_bytes(pickle.dumps({"weight": [1.0, 2.0, 3.0]}))


def write_safetensors():
    safetensors.torch.save_file(every_dtype(), "dtypes.safetensors", {"author": "nobody"})
    tied = torch.nn.Sequential(torch.nn.Embedding(2, 3), torch.nn.Linear(3, 2, bias=False))
    tied[0].weight = tied[1].weight = torch.nn.Parameter(ramp("float32"))
    safetensors.torch.save_model(tied, "tied.safetensors")

    for folder, stem, suffix, save in (
        ("sharded", "model", "safetensors", safetensors.torch.save_file),
        ("sharded_bin", "pytorch_model", "bin", torch.save),
    ):
        pathlib.Path(folder).mkdir(exist_ok=True)
        tensors = every_dtype()
        homes = {key: f"{stem}-0000{i % 2 + 1}-of-00002.{suffix}" for i, key in enumerate(tensors)}
        for shard in set(homes.values()):
            save({key: tensors[key] for key in homes if homes[key] == shard}, f"{folder}/{shard}")
        index = {"metadata": {"total_size": sum(x.nbytes for x in tensors.values())}, "weight_map": homes}
        pathlib.Path(folder, f"{stem}.{suffix}.index.json").write_text(json.dumps(index, indent=2))


def write_numpy():
    arrays = {key: x.numpy() for key, x in every_dtype().items() if key != "bfloat16"}
    for key in ("float32", "scalar", "empty"):
        np.save(f"{key}.npy", arrays[key])
    np.save("vector.npy", np.array([True, False]))
    np.savez("dtypes.npz", **arrays)
    swapped = {key: x.astype(x.dtype.newbyteorder(">"), order="F") for key, x in arrays.items()}
    np.savez_compressed("big_endian_fortran.npz", **swapped)
    # With this limit, the sizes and offsets are written as those of a file over 4 GB are.
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 10):
        np.savez("zip64.npz", **arrays)
    for major in (2, 3):
        with pathlib.Path(f"version{major}.npy").open("wb") as file:
            np.lib.format.write_array(file, arrays["float32"], (major, 0))
    np.save("objects.npy", np.array([Command()]))
    np.save("records.npy", np.zeros(1, [("x", "f4")]))


os.chdir(sys.argv[1])
write_torch()
write_safetensors()
write_numpy()
