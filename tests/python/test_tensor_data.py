"""Making tensors from Python's data, indexing them and converting them, beside NumPy."""

import copy
import fractions
import pickle

import numpy as np
import pytest

import wick

_ = np.s_
SUBSCRIPTS = [
    _[1], _[-1, 0], _[()], _[..., None], _[:, 1::2], _[5:], _[: 10**30], _[[1, 0]], _[[0, 1], [2, 0]], _[:, []],
    _[[True, False]], _[np.array([1, 0]), :, np.int64(1)], _[range(2), range(2)], _[None, ..., [0, 3]], _[True],
    _[np.arange(24).reshape(2, 3, 4) % 5 == 0], _[:, range(0)], _[np.array([1, 0], np.int16)],
]  # fmt: skip


@pytest.mark.parametrize("subscript", SUBSCRIPTS)
def test_indexing_agrees_with_numpy(subscript):
    array = np.arange(24).reshape(2, 3, 4)
    tensor = wick.tensor(array)
    assert tensor[subscript].shape == array[subscript].shape
    assert tensor[subscript].tolist() == array[subscript].tolist()
    array[subscript] *= -2
    tensor[subscript] *= -2
    assert tensor.tolist() == array.tolist()


@pytest.mark.parametrize(
    ("subscript", "exception"),
    [(2, IndexError), ([2], IndexError), (_[0, 0, 0], IndexError), (1.0, IndexError), (_[::-1], ValueError)],
)
def test_bad_subscripts(subscript, exception):
    with pytest.raises(exception):
        wick.ones(2, 2)[subscript]


@pytest.mark.parametrize(
    ("data", "dtype", "values"),
    [
        (True, wick.bool, True),
        ([True, 2], wick.int64, [1, 2]),
        ([2**62 + 1], wick.int64, [2**62 + 1]),
        (((1, 2.5),), wick.float32, [[1, 2.5]]),
        ([[], []], wick.float32, [[], []]),
        (range(2), wick.int64, [0, 1]),
        ([1j], wick.complex64, [1j]),
        (1e40, wick.float32, float("inf")),
        ([np.float64(0.1)], wick.float64, [0.1]),
        ([np.ones(2, np.int16)], wick.int16, [[1, 1]]),
        ([np.ones(0, np.int16)], wick.int16, [[]]),
        ([np.longdouble(2)], wick.float32, [2]),
        (np.arange(3)[::-1], wick.int64, [2, 1, 0]),
        ([wick.tensor(1, dtype=wick.uint8)], wick.uint8, [1]),
    ],
)
def test_the_dtype_follows_the_data(data, dtype, values):
    assert (wick.tensor(data).dtype, wick.tensor(data).tolist()) == (dtype, values)


def test_any_real_number_becomes_a_float():
    assert wick.tensor([fractions.Fraction(1, 4), 2**70], dtype=wick.float64).tolist() == [0.25, 2.0**70]


def test_an_assigned_number_may_overflow_a_float():
    scores = wick.zeros(2, dtype=wick.float16)
    scores[0], scores[scores == 0] = -1e9, 10**9
    assert scores.tolist() == [-np.inf, np.inf]


def test_bad_data():
    class Unbounded:
        def __getitem__(self, index):
            return 1

    endless = []
    endless.append(endless)
    for data in [[1], [1, 2]], ["a"], endless, [wick.ones(2)]:
        with pytest.raises(ValueError, match=r"^tensor: "):
            wick.tensor(data)
    for data in [1, [2]], [[1], 2], "a", Unbounded():
        with pytest.raises(TypeError, match=r"^tensor: "):
            wick.tensor(data)
    with pytest.raises(RuntimeError, match="300 does not fit in uint8"):
        wick.tensor(300, dtype=wick.uint8)


def test_only_as_tensor_shares_memory():
    array = np.zeros(2)
    copied, shared = wick.tensor(array), wick.as_tensor(array)
    array += 1
    assert (copied.tolist(), shared.tolist()) == ([0, 0], [1, 1])
    with pytest.raises(ValueError, match="without a copy"):
        wick.asarray(array, dtype=wick.float32, copy=False)


def test_the_old_constructors():
    assert wick.Tensor(2, 3).shape == wick.Tensor(wick.Size([2, 3])).shape == (2, 3)
    assert wick.Tensor([2, 3]).tolist() == [2.0, 3.0]
    assert isinstance(wick.LongTensor([1]), wick.LongTensor)
    assert not isinstance(wick.ones(1), wick.LongTensor)
    assert wick.ones(1).type("torch.IntTensor").new([2]).type() == "torch.IntTensor"


def test_to():
    x = wick.ones(2)
    assert x.to("cpu") is x.to(x) is x.float() is x
    assert x.to(x, copy=True) is not x
    assert x.to("cpu", wick.half, True).dtype is wick.half
    assert x.to("meta", dtype=int).dtype is wick.int64


def test_a_device_is_the_default_within_its_block():
    with wick.device("meta"):
        assert wick.ones(1).is_meta
        assert wick.tensor([1]).is_meta
    assert wick.ones(1).is_cpu


def test_converted_data_goes_to_the_default_device_but_indices_and_the_old_constructor_do_not():
    x, array = wick.ones(2), np.array([1, 0])
    with wick.device("meta"):
        assert all(make(data).is_meta for make in (wick.tensor, wick.as_tensor, wick.asarray) for data in (x, array))
        assert x[array].tolist() == wick.Tensor([1, 1]).tolist() == [1, 1]
        assert (x == array).tolist() == [True, False]


def test_values_print_compare_and_pickle():
    values = wick.float32, wick.device("cuda", 1), wick.Size([2, 3]), wick.channels_last
    assert repr(values) == "(torch.float32, device(type='cuda', index=1), torch.Size([2, 3]), torch.channels_last)"
    assert pickle.loads(pickle.dumps(values)) == copy.deepcopy(values) == values
    assert wick.device("cuda:1") == values[1] != wick.device("cuda")
    assert ((4,) + values[2][1:] + (2,)).numel() == 24  # noqa: RUF005


@pytest.mark.parametrize("name", ["float16", "float32", "float64", "complex64", "uint8", "int8", "int32", "int64"])
def test_limits_are_numpys(name):
    kind, fields = ("iinfo", ["min", "max", "bits"]) if "int" in name else ("finfo", ["min", "max", "eps", "tiny"])
    ours, theirs = getattr(wick, kind)(getattr(wick, name)), getattr(np, kind)(name)
    assert [getattr(ours, field) for field in fields] == [getattr(theirs, field) for field in fields]


def test_generators():
    generator = wick.Generator().manual_seed(-1)
    twin = pickle.loads(pickle.dumps(generator))
    assert generator.initial_seed() == 2**64 - 1
    assert wick.equal(wick.rand(3, generator=generator), wick.rand(3, generator=twin))
    with wick.random.fork_rng():
        inside = wick.rand(3)
    assert wick.equal(inside, wick.rand(3))
