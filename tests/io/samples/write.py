"""Writes the sample files that come from Python's libraries, into the folder that the argument names."""

import argparse
import collections
import dataclasses
import datetime
import enum
import functools
import io
import json
import os
import pathlib
import pickle
import sys
import typing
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


class Task(enum.Enum):
    REGRESSION = 1


@dataclasses.dataclass
class Node:
    """Like a node of OmegaConf, it knows its parent."""

    depth: int
    parent: "Node | None" = None
    child: "Node | None" = None
    x: torch.Tensor | None = None


@dataclasses.dataclass(slots=True)
class Slots:
    scale: torch.Tensor


class Pair(typing.NamedTuple):
    first: torch.Tensor
    second: torch.Tensor


class Settings(dict[str, object]):
    """Like Lightning's AttributeDict."""


class Steps(list[object]):
    pass


def layer_weights() -> dict[str, torch.Tensor]:
    return {"weight": ramp("float32"), "bias": torch.tensor([4.0, 5.0])}


def family(x: torch.Tensor | None) -> Node:
    parent = Node(1)
    parent.child = Node(2, parent, x=x)
    return parent


def checkpoint_with_objects() -> dict[str, object]:
    """Each tensor beside the weights is a 7."""
    seven = torch.tensor([7.0])
    mirrored = Settings(x=seven, rate=0.5)
    vars(mirrored).update(mirrored)
    ragged = np.empty(2, object)
    ragged[:] = [np.array([7.0]), np.array([[7]], np.uint8)]
    shared = {"x": seven, "config": family(None)}
    return {
        "state_dict": layer_weights(),
        "settings": Settings(rate=0.5, mean=seven),
        "mirrored": mirrored,
        "pair": Pair(seven, seven),
        "slots": Slots(seven),
        "list": Steps([seven, "text"]),
        "owner": family(seven),
        "ragged": ragged,
        "first": shared,
        "second": shared,
        "config": family(None),
        "task": Task.REGRESSION,
        "seed": np.uint32(4_000_000_000),
        "names": np.array(["cat", "dog"]),
        "functions": [functools.partial(torch.optim.Adam, lr=0.1), Task.REGRESSION.__repr__, torch.nn.MSELoss()],
        "numpy": [np.str_("a"), np.datetime64("2000"), np.uint64(2**63), np.array(["2000"], "M8[D]"), np.dtype("f4")],
    }


def special_tensors() -> dict[str, object]:
    tree: object = {"k" * 10000: torch.ones(1)}
    for _ in range(40):
        tree = [tree, tree]
    chain: object = torch.ones(1)
    for _ in range(200):
        chain = {"next": chain, "other": None}
    return {
        "state_dict": layer_weights(),
        "quantized": {"x": torch.quantize_per_tensor(torch.ones(3), 0.1, 0, torch.qint8)},
        "nested": {"x": torch.nested.nested_tensor([torch.ones(1), torch.ones(2)])},
        "twins": {"a.b": torch.ones(1), "a": {"b": torch.ones(1)}},
        "tree": tree,
        "chain": chain,
    }


class Detector(torch.nn.Module):
    """It has tensors that its state dict leaves out, and one layer under two names."""

    def __init__(self) -> None:
        super().__init__()
        self.layer = self.same = torch.nn.Linear(3, 2)
        self.register_buffer("mean", torch.ones(2))
        self.stride = torch.tensor([8.0])
        self.grids = [torch.zeros(1)]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layer(x) * self.stride + self.mean + self.grids[0]


def save_script(module: torch.jit.ScriptModule, path: str) -> None:
    """Without the members for debugging, which have the paths of this machine's sources."""
    with zipfile.ZipFile(io.BytesIO(module.save_to_buffer())) as whole, zipfile.ZipFile(path, "w") as archive:
        for member in whole.infolist():
            if not member.filename.endswith(".debug_pkl"):
                archive.writestr(member, whole.read(member))


def write_objects() -> None:
    permuted = np.arange(24, dtype=np.float32).reshape(2, 3, 4).transpose(2, 0, 1)
    torch.save({"x": permuted}, "permuted.pt", pickle_protocol=5)
    for name, protocol in (("zip", 1), ("stream", 1), ("zip", 2), ("stream", 2), ("zip", 5)):
        with (
            # Before protocol 2, a class with slots has to give its state itself.
            mock.patch.object(Slots, "__getstate__", lambda self: (None, {"scale": self.scale})),
            # The older format keeps the source of a module's class, and its path.
            mock.patch("torch.serialization.get_source_lines_and_file", return_value=(["pass"], 1, "loss.py")),
        ):
            path = f"objects.{name}.{protocol}.pt"
            is_zip = FORMATS[name]
            torch.save(checkpoint_with_objects(), path, pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
    torch.save(layer_weights(), "protocol0.pt", pickle_protocol=0)

    unsigned = {f"fit.uint{bits}": np.array([0, 258, min(2**bits, 2**63) - 1], f"uint{bits}") for bits in (16, 32, 64)}
    unsigned["large"] = np.array([2**63], np.uint64)
    np.savez("unsigned.npz", **{key: x.astype(x.dtype.newbyteorder(">")) for key, x in unsigned.items()})  # type: ignore[arg-type]
    tensors = {key: torch.from_numpy(x) for key, x in unsigned.items()}
    safetensors.torch.save_file(tensors, "unsigned.safetensors")
    for name, is_zip in FORMATS.items():
        torch.save(tensors, f"unsigned.{name}.pt", _use_new_zipfile_serialization=is_zip)
        torch.save(special_tensors(), f"special.{name}.pt", _use_new_zipfile_serialization=is_zip)
    spare = layer_weights() | {"scale": torch.zeros(2).to(torch.float8_e4m3fn)}
    safetensors.torch.save_file(spare, "spare.safetensors")

    torch.manual_seed(0)
    module = Detector().eval()
    safetensors.torch.save_file({key: x.clone() for key, x in module.state_dict().items()}, "module.safetensors")
    save_script(torch.jit.script(module), "module.scripted.pt")
    save_script(torch.jit.freeze(torch.jit.script(module)), "module.frozen.pt")
    module.register_buffer("cache", torch.ones(1), persistent=False)
    torch.save({"epoch": 1, "model": module}, "module.pickled.pt")

    arrays = {key: x.numpy() for key, x in layer_weights().items()}
    np.savez("untidy.npz", weight=arrays["weight"], bias=np.zeros(2), names=["a"], records=np.zeros(1, [("x", "f4")]))
    with zipfile.ZipFile("untidy.npz", "a") as archive:
        archive.writestr("__MACOSX/._weight.npy", bytes(32))
        with archive.open("bias.npy", "w") as member:
            np.save(member, arrays["bias"])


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
write_objects()
write_safetensors()
write_numpy()
