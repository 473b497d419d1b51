"""`save` and `load`. PyTorch wrote the files in tests/io/files."""

import argparse
import collections
import io
import os
import pickle
import pickletools
import resource
import signal
import sys
import zipfile
from pathlib import Path

import pytest

import wick
from wick import nn, serialization

FILES = Path(__file__).parents[1] / "io" / "files"
RAMP = [[0, 1, 2], [3, 100, 127]]


def saved(obj, **options):
    file = io.BytesIO()
    wick.save(obj, file, **options)
    file.seek(0)
    return file


def pickle_in(file):
    return zipfile.ZipFile(file).read("archive/data.pkl")


def with_pickle(data):
    """A checkpoint whose storage "0" has four floats."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("archive/data.pkl", data)
        archive.writestr("archive/data/0", bytes(16))
    file.seek(0)
    return file


@pytest.mark.parametrize("name", ["dtypes.zip.pt", "dtypes.stream.pt", "dtypes.safetensors"])
def test_every_dtype_loads_from_pytorch(name):
    tensors = wick.load(FILES / name)
    assert (tensors.pop("scalar").item(), tensors.pop("empty").shape) == (-2.5, (0, 3))
    for dtype, tensor in tensors.items():
        assert tensor.dtype == getattr(wick, dtype)
        assert wick.equal(tensor, wick.tensor(RAMP).to(tensor.dtype))
        assert tensor.untyped_storage().resizable()


@pytest.mark.parametrize("kind", ["zip", "stream"])
def test_views_parameters_and_attributes_load_from_pytorch(kind):
    views = wick.load(FILES / f"views.{kind}.pt")
    views["base"].neg_()
    assert views["sliced"].tolist() == [-3, -5, -7, -9]
    assert views["transposed"].stride() == (1, 4)
    assert type(views["parameter"]) is nn.Parameter
    assert views["noted"].note == "an attribute"


@pytest.mark.parametrize("kind", ["zip", "stream"])
def test_a_whole_model_loads_from_pytorch_only_if_it_is_trusted(kind):
    path = FILES / f"whole_model.{kind}.pt"
    with pytest.raises(pickle.UnpicklingError, match=r"torch\.nn\.modules\.linear\.Linear"):
        wick.load(path)
    assert serialization.get_unsafe_globals_in_checkpoint(path) == ["torch.nn.modules.linear.Linear"]
    with serialization.safe_globals([nn.Linear]):
        allowed = wick.load(path)
    for layer in (allowed, wick.load(path, weights_only=False)):
        assert wick.equal(layer(wick.zeros(1)), layer.bias)
    assert serialization.get_safe_globals() == []
    assert sys.modules.get("torch", wick) is wick


@pytest.mark.parametrize("name", ["zip.2", "zip.5", "stream.2", "stream.4"])
def test_other_objects_load_from_pytorch(name, monkeypatch):
    # Python 3.13 wrote the files, and has `Path` in this module.
    monkeypatch.setitem(sys.modules, "pathlib._local", sys.modules["pathlib"])
    pytest.importorskip("numpy")
    checkpoint = wick.load(FILES / f"training.{name}.pt", weights_only=False)
    assert checkpoint["arguments"].name == "déjà vu"
    assert checkpoint["others"][-2:] == [wick.Size([2]), wick.float16]
    assert checkpoint["optimizer"]["state"][0]["step"] == 3


def test_big_endian_elements_are_converted():
    assert wick.load(FILES / "big_endian.pt").tolist() == RAMP


@pytest.mark.parametrize("location", ["cpu", wick.device("cpu"), {"cuda:1": "cpu"}, lambda storage, tag: storage])
def test_map_location_brings_a_tensor_from_a_gpu(location):
    assert wick.load(FILES / "gpu.zip.pt", location).tolist() == RAMP


def test_a_missing_gpu_is_reported():
    if wick.cuda.is_available():
        pytest.skip("there is a GPU")
    with pytest.raises(RuntimeError, match="map_location"):
        wick.load(FILES / "gpu.stream.pt")


@pytest.mark.cuda
def test_a_tensor_returns_to_its_gpu():
    tensor = wick.load(saved(wick.arange(3, device="cuda")))
    assert (tensor.device.type, tensor.tolist()) == ("cuda", [0, 1, 2])


@pytest.mark.parametrize("protocol", [2, 5])
@pytest.mark.parametrize("is_zip", [True, False])
def test_plain_values_come_back(is_zip, protocol):
    values = [wick.int8, wick.strided, wick.Size([1]), wick.device("cuda:1"), b"", b"\xff", bytearray(1), {1}, 1j]
    values += [collections.Counter("aa"), "cwick\nTensor\n", 2**100]
    assert wick.load(saved(values, pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)) == values


def test_a_file_names_everything_as_pytorch_does():
    noted = wick.ones(1)
    noted.note = nn.functional.relu
    data = pickle_in(saved([nn.Linear(1, 1), noted, wick.float16, wick.Size([1]), wick.device("cpu")]))
    names = {argument for opcode, argument, _ in pickletools.genops(data) if opcode.name == "GLOBAL"}
    assert names == {
        "__builtin__ set",
        "collections OrderedDict",
        "torch FloatStorage",
        "torch Size",
        "torch Tensor",
        "torch device",
        "torch float16",
        "torch._tensor _rebuild_from_type_v2",
        "torch._utils _rebuild_parameter",
        "torch._utils _rebuild_tensor_v2",
        "torch.nn.functional relu",
        "torch.nn.modules.linear Linear",
    }


def test_a_tensor_is_pickled_as_pytorch_pickles_it():
    with zipfile.ZipFile(FILES / "big_endian.pt") as archive:
        expected = archive.read("big_endian/data.pkl")
    assert pickletools.optimize(pickle_in(saved(wick.ones(2, 3)))) == pickletools.optimize(expected)


def test_streams_follow_one_another_in_a_file():
    file = io.BytesIO()
    for value in range(2):
        wick.save(wick.tensor(value), file, _use_new_zipfile_serialization=False)
    file.seek(0)
    assert [wick.load(file).item() for _ in range(2)] == [0, 1]


def test_mapped_tensors_never_write_to_their_file_and_survive_a_save_over_it(tmp_path):
    path = tmp_path / "x.pt"
    wick.save(wick.ones(5000), path)
    mapped = wick.load(path, mmap=True)
    mapped[0] = 2
    assert wick.load(path).sum() == 5000
    wick.save(wick.zeros(1), path)
    assert mapped.sum() == 5001


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "x.pt"
    wick.save("old", path)
    with pytest.raises((pickle.PicklingError, AttributeError)):
        wick.save([wick.ones(1), lambda: None], path)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 16, limits[1]))
    try:
        with pytest.raises(RuntimeError, match="make room"):
            wick.save(wick.ones(1 << 16), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert wick.load(path) == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_no_code_runs_by_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(pickle.UnpicklingError, match="mkdir"):
        wick.load(FILES / "command.pt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(b"ctorch\nload\n.", id="another function of the package"),
        pytest.param(b"ctorch._utils\nsys.modules\n.", id="an attribute of an allowed module"),
        pytest.param(b"ctorch\nTensor\nK\x09\x85R.", id="uninitialised memory"),
        pytest.param(b"(K\x09itorch\nFloatStorage\n.", id="the same by INST"),
        pytest.param(b"ctorch\nTensor\nK\x09\x85\x81.", id="the same by NEWOBJ"),
        pytest.param(
            b"ctorch._tensor\n_rebuild_from_type_v2\n(ctorch\nTensor\n2K\x09\x85NtR.", id="the same at second hand"
        ),
        pytest.param(b"c__builtin__\nbytearray\nK\x09\x85R.", id="an allocation"),
        pytest.param(b"c_codecs\nencode\nVa\nVrot13\n\x86R.", id="a codec"),
        pytest.param(b"ctorch._utils\n_rebuild_tensor\n}Vx\nNsb.", id="an attribute of a function"),
        pytest.param(b"ctorch.nn.parameter\nParameter\nN}Vx\nNs\x86b.", id="an attribute of a class"),
        pytest.param(b"ctorch\nfloat32\n}Vx\nNsb.", id="an attribute of a dtype"),
        pytest.param(b"ccollections\nOrderedDict\n)R}Vkeys\nctorch\nTensor\nsb.", id="a method of a dict"),
        pytest.param(b"\x82\x01.", id="an extension code"),
    ],
)
def test_a_pickle_cannot_misuse_what_is_allowed(data):
    with pytest.raises(pickle.UnpicklingError):
        wick.load(with_pickle(data))


def test_an_allowed_class_is_built():
    file = saved(argparse.Namespace(rate=0.5))
    with serialization.safe_globals([argparse.Namespace]):
        assert wick.load(file).rate == 0.5


@pytest.mark.parametrize(
    ("count", "offset", "size", "stride"),
    [(5, 0, 1, 1), (2**62, 0, 1, 1), (4, 4, 1, 1), (4, -1, 1, 1), (4, 0, 5, 1), (4, 1, 3, -1), (4, 0, 5, 2**62)],
)
def test_a_tensor_must_lie_inside_its_record(count, offset, size, stride):
    def tensor_pickle(count, offset, size, stride):
        storage = f"(Vstorage\nctorch\nFloatStorage\nV0\nVcpu\nI{count}\ntQ"
        return f"ctorch._utils\n_rebuild_tensor\n({storage}I{offset}\n(I{size}\nt(I{stride}\nttR.".encode()

    assert wick.load(with_pickle(tensor_pickle(4, 1, 2, 2))).tolist() == [0, 0]
    with pytest.raises(RuntimeError):
        wick.load(with_pickle(tensor_pickle(count, offset, size, stride)))


@pytest.mark.parametrize("is_zip", [True, False])
def test_every_truncation_is_an_error(is_zip):
    data = saved({"x": wick.ones(3)}, _use_new_zipfile_serialization=is_zip).getvalue()
    for length in range(0, len(data), 3):
        with pytest.raises((RuntimeError, EOFError, pickle.UnpicklingError)):
            wick.load(io.BytesIO(data[:length]))


def test_changed_elements_fail_the_checksum():
    data = saved(wick.tensor(list(b"elements"), dtype=wick.uint8)).getvalue()
    with pytest.raises(RuntimeError, match="checksum"):
        wick.load(io.BytesIO(data.replace(b"elements", b"Elements")))


def test_files_that_cannot_load_say_why(tmp_path):
    with pytest.raises(FileNotFoundError):
        wick.load(tmp_path / "missing")
    with pytest.raises(pickle.UnpicklingError, match="Git LFS"):
        wick.load(io.BytesIO(b"version https://git-lfs.github.com/spec/v1"))
    with pytest.raises(NotImplementedError, match="dense"):
        wick.load(FILES / "sparse.pt")
    with pytest.raises(RuntimeError, match=r"jit\.load"):
        wick.load(FILES / "module.scripted.pt")


def test_a_pipe_is_read_to_its_end():
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb", buffering=0) as file:
        wick.save(wick.arange(3), file)
    with os.fdopen(reading, "rb") as file:
        assert wick.load(file).tolist() == [0, 1, 2]


def test_a_storage_longer_than_any_file_is_damage(tmp_path):
    path = tmp_path / "old.pt"
    wick.save(wick.ones(1), path, _use_new_zipfile_serialization=False)
    path.write_bytes(path.read_bytes()[:-12] + (1 << 60).to_bytes(8, "little"))
    with pytest.raises(RuntimeError, match="damaged"):
        wick.load(path)


def test_numpys_numbers_load_by_default(tmp_path):
    np = pytest.importorskip("numpy")
    saved = [np.arange(6.0).reshape(2, 3).T, np.ones(2, ">i2"), np.empty((0, 2), bool), np.float64(0.5), np.uint16(7)]
    wick.save(saved, tmp_path / "arrays.pt")
    for loaded, expected in zip(wick.load(tmp_path / "arrays.pt"), saved, strict=True):
        assert (type(loaded), loaded.dtype.name, loaded.shape) == (type(expected), expected.dtype.name, expected.shape)
        assert loaded.tolist() == expected.tolist()


def test_numpys_other_arrays_are_refused_by_default(tmp_path):
    np = pytest.importorskip("numpy")

    class FlaggedAsObjects:
        def __reduce__(self):
            return np.dtype, ("i8", False, True), (3, "<", None, None, None, -1, -1, 63)

    class Uninitialised:
        def __reduce__(self):
            return np.ndarray, ((4,),)

    for saved in np.array([None]), np.zeros(1, "i4,f4"), FlaggedAsObjects(), Uninitialised():
        wick.save(saved, tmp_path / "array.pt")
        with pytest.raises(pickle.UnpicklingError, match="Weights only load failed"):
            wick.load(tmp_path / "array.pt")
