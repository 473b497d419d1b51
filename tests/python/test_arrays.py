"""Sharing memory with NumPy, buffers and DLPack."""

import gc
import weakref

import pytest

import wick
from wick.utils import dlpack

np = pytest.importorskip("numpy")

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64", "complex64"]
IMPORTS = [wick.from_numpy, wick.from_dlpack, wick.as_tensor]
EXPORTS = [wick.Tensor.numpy, np.asarray, np.from_dlpack]


@pytest.fixture(autouse=True)
def fresh_warnings(monkeypatch):
    monkeypatch.setattr("wick._arrays._warned", set())


@pytest.mark.parametrize("name", DTYPES)
@pytest.mark.parametrize("share", IMPORTS)
def test_a_tensor_shares_an_array(share, name):
    array = np.zeros((3, 4), name)
    tensor = share(array[1:, ::2].T)
    assert (tensor.dtype, tensor.stride()) == (getattr(wick, name), (2, 4))
    tensor[1, 0] = 1
    assert np.argwhere(array).tolist() == [[1, 2]]


@pytest.mark.parametrize("name", DTYPES)
@pytest.mark.parametrize("share", EXPORTS)
def test_an_array_shares_a_tensor(share, name):
    tensor = wick.zeros(3, 4, dtype=getattr(wick, name))
    array = share(tensor[1:, ::2].T)
    tensor[1, 2] = 1
    assert array.dtype == name
    assert array.tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize("shape", [(), (0,), (2, 0)])
def test_scalars_and_empty_arrays_keep_their_shapes(shape):
    assert wick.from_numpy(np.ones(shape)).numpy().shape == shape


@pytest.mark.parametrize("share", IMPORTS)
def test_an_array_lives_as_long_as_a_view_of_its_tensor(share):
    array = np.arange(4.0)
    alive, view = weakref.ref(array), share(array)[2:]
    del array
    assert view.tolist() == [2, 3]
    assert alive() is not None
    del view
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("size", [4, 1 << 20])
@pytest.mark.parametrize("share", EXPORTS)
def test_memory_stays_under_its_array(share, size):
    tensor = wick.ones(size)
    array = share(tensor)
    with pytest.raises(RuntimeError, match="cannot grow"):
        tensor.resize_(2 * size)
    tensor.share_memory_().zero_()
    del tensor
    wick.zeros(size)
    assert array.sum() == size


@pytest.mark.parametrize(
    ("array", "error"),
    [
        (np.arange(3)[::-1], ValueError),
        (np.ones(3, ">f4"), ValueError),
        (np.ones(3, "i1,f4")["f1"], ValueError),
        (np.array(["text"]), TypeError),
        (np.array([None]), TypeError),
        ([1.0], TypeError),
    ],
)
def test_from_numpy_refuses_what_it_cannot_share(array, error):
    with pytest.raises(error, match="from_numpy"):
        wick.from_numpy(array)


def test_tensor_copies_what_cannot_be_shared():
    assert wick.tensor(np.arange(3, dtype=">i4")[::-1]).tolist() == [2, 1, 0]


def test_wide_unsigned_numbers_are_copied_to_signed_ones():
    assert wick.tensor(np.array([2**32 - 1], "u4")).tolist() == [2**32 - 1]
    with pytest.warns(UserWarning, match="signed copy"):
        assert wick.from_numpy(np.array([65535], "u2")).tolist() == [65535]
    with pytest.raises(OverflowError):
        wick.tensor(np.array([2**63], "u8"))


def test_misaligned_and_read_only_memory_give_warnings():
    data = bytearray(b"\0" + np.float32(2.5).tobytes())
    with pytest.warns(UserWarning, match="not aligned"):
        assert wick.from_numpy(np.frombuffer(data, "f4", offset=1)).tolist() == [2.5]
    with pytest.warns(UserWarning, match="not aligned"):
        assert wick.frombuffer(data, dtype=wick.float32, offset=1).tolist() == [2.5]
    with pytest.warns(UserWarning, match="read-only"):
        assert wick.from_numpy(np.broadcast_to(np.arange(2), (3, 2))).stride() == (0, 1)


def test_numpy_refuses_a_gradient_and_a_dtype_that_it_lacks():
    leaf = wick.ones(2, requires_grad=True)
    with pytest.raises(RuntimeError, match="requires grad"):
        leaf.numpy()
    with pytest.raises(BufferError):
        np.from_dlpack(leaf)
    assert leaf.numpy(force=True).tolist() == [1, 1]
    for tensor in (wick.ones(1, dtype=wick.bfloat16), wick.ones(1, device="meta")):
        with pytest.raises(TypeError):
            tensor.numpy()


def test_numpy_copies_when_asked_and_its_functions_give_tensors():
    tensor = wick.zeros(2)
    np.array(tensor)[0] = 5
    np.from_dlpack(tensor, copy=True)[1] = 5
    assert wick.equal(np.exp(tensor), wick.ones(2))
    assert wick.equal(np.float32(2) + tensor, wick.full((2,), 2.0))


def test_frombuffer_shares_a_buffer_and_keeps_it_from_moving():
    data = bytearray(8)
    tensor = wick.frombuffer(data, dtype=wick.int16, offset=2, count=2).fill_(1)
    assert data == b"\0\0\1\0\1\0\0\0"
    with pytest.raises(BufferError):
        data.extend(bytes(1000))
    del tensor
    for wrong in ({"count": 5}, {"offset": 1}, {"offset": -2}, {"count": 0}):
        with pytest.raises(ValueError, match="frombuffer"):
            wick.frombuffer(data, dtype=wick.int16, **wrong)


def test_a_capsule_serves_once():
    tensor = wick.zeros(2, dtype=wick.bfloat16)
    capsule = dlpack.to_dlpack(tensor)
    dlpack.from_dlpack(capsule).fill_(3)
    assert tensor.tolist() == [3, 3]
    with pytest.raises(RuntimeError, match="only once"):
        dlpack.from_dlpack(capsule)


def test_a_versioned_capsule_is_given_only_on_request():
    assert '"dltensor"' in repr(wick.ones(1).__dlpack__())
    assert '"dltensor_versioned"' in repr(wick.ones(1).__dlpack__(max_version=(1, 1)))


@pytest.mark.cuda
def test_a_gpu_tensor_is_shared_through_dlpack_and_copied_for_numpy():
    tensor = wick.zeros(2, device="cuda")
    wick.from_dlpack(tensor).fill_(2)
    assert tensor.numpy(force=True).tolist() == [2, 2]
    with pytest.raises(TypeError, match="cpu"):
        tensor.numpy()
