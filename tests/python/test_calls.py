"""How a call from Python finds its overload, and what it returns or raises. The expected values are PyTorch's."""

import operator
import pickle
import warnings

import numpy as np
import pytest

import wick


@pytest.fixture
def x():
    return wick.arange(6.0).view(2, 3)


def test_every_row_of_the_table_can_be_described():
    for row in wick._C.function_table():
        assert row["name"] + "(" in getattr(wick._C.aten, row["name"]).__doc__


@pytest.mark.parametrize(
    "sizes", [(3, 2), ((3, 2),), ([3, -1],), (wick.Size([3, 2]),), (np.int64(3), 2), (wick.tensor(3), 2)]
)
def test_sizes_may_be_spread_or_listed(x, sizes):
    assert x.view(*sizes).shape == (3, 2)


def test_a_list_may_change_while_it_is_read():
    class Clearing:
        def __index__(self):
            sizes.clear()
            return 2

    sizes = [Clearing(), 3, 4]
    assert wick.ones(sizes).shape == (2, 3, 4)


def test_only_a_lone_list_may_be_spread(x):
    with pytest.raises(TypeError, match="keepdim must be bool"):
        x.sum(0, 1)


def test_an_integer_prefers_an_integer_parameter(x):
    assert [part.shape for part in x.hsplit(3)] == [(2, 1)] * 3
    assert [part.shape for part in x.hsplit([1])] == [(2, 1), (2, 2)]


def test_a_positional_flag_of_std_is_unbiased(x):
    assert x.std(0, False).tolist() == [1.5] * 3
    assert x.var(0, True, True).tolist() == [[4.5] * 3]
    assert x.var(0, correction=0).tolist() == [2.25] * 3


def test_numpy_spellings(x):
    assert wick.sum(a=x, axis=1, keepdims=True).tolist() == [[3], [12]]
    assert x.sum(**{"".join("dim"): 0}).tolist() == [3, 5, 7]
    assert (x * np.float32(2) + np.int64(1))[0].tolist() == [1, 3, 5]
    assert (x == np.ones(3))[0].tolist() == [False, True, False]


def test_factories_take_requires_grad():
    assert wick.ones(2, requires_grad=True).requires_grad
    assert not wick.ones(2, requires_grad=False).requires_grad
    assert wick.ones(2, dtype=int, requires_grad=False).dtype is wick.int64
    assert wick.randint(3, (2,), dtype=None).dtype is wick.int64


def test_a_tensor_stands_for_a_number_unless_it_needs_a_gradient(x):
    assert x.add(x, alpha=wick.tensor(2.0))[0].tolist() == [0, 3, 6]
    with pytest.raises(TypeError):
        x.add(x, alpha=wick.tensor(2.0, requires_grad=True))


def test_the_factor_may_come_first(x):
    assert x.clone().add_(2, x)[0].tolist() == [0, 3, 6]
    assert x.addcmul(2, x, x)[0].tolist() == [0, 3, 10]
    assert wick.ones(2, 2).addmm_(3, -2, x, x.T).tolist() == [[-7, -25], [-25, -97]]


def test_out(x):
    out = wick.empty(0)
    assert wick.add(x, 1, out=out) is out
    assert out[1].tolist() == [4, 5, 6]
    values, indices = wick.empty(0), wick.empty(0, dtype=wick.long)
    wick.max(x, 1, out=(values, indices))
    assert (values.tolist(), indices.tolist()) == ([2, 5], [2, 2])
    assert wick.zeros(2, dtype=wick.float32, out=out) is out
    assert out.tolist() == [0, 0]


def test_results_have_names(x):
    result = x.max(1)
    assert isinstance(result, wick.return_types.max)
    assert result.values is result[0]
    assert repr(result) == "torch.return_types.max(\nvalues=tensor([2., 5.]),\nindices=tensor([2, 2]))"
    assert pickle.loads(pickle.dumps(result)).indices.tolist() == [2, 2]


@pytest.mark.parametrize(
    "name", ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and_", "or_", "xor", "lshift", "rshift"]
)
def test_operators_agree_with_those_of_numbers(name):
    apply, in_place = getattr(operator, name), getattr(operator, "i" + name.rstrip("_"))
    dtype = wick.float64 if name == "truediv" else wick.int64
    six, four = wick.tensor(6, dtype=dtype), wick.tensor(4, dtype=dtype)
    assert apply(six, four).item() == apply(6, four).item() == apply(six, 4).item() == apply(6, 4)
    assert in_place(six, 4) is six
    assert six.item() == apply(6, 4)


def test_an_operand_of_another_class_gets_its_turn(x):
    class Other:
        def __radd__(self, left):
            return "reflected"

    assert x + Other() == "reflected"
    assert operator.eq(x, None) is False


def test_functions_do_not_bind_and_can_be_pickled():
    class Layer:
        activation = wick.relu

    assert Layer().activation(wick.tensor(-1.0)).item() == 0
    for function in wick.relu, wick._C.aten.gelu, wick.linalg.inv, wick.Tensor.add_:
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("call", "exception"),
    [
        (lambda x: x.sum(2), IndexError),
        (lambda x: x.size(2), IndexError),
        (lambda x: x.narrow(1, 5, 1), IndexError),
        (lambda x: x[:0].max(0), IndexError),
        (lambda x: x[:0].max(), RuntimeError),
        (lambda x: x.gather(1, wick.tensor([[3]])), RuntimeError),
        (lambda x: x.view(4, 2), RuntimeError),
        (lambda x: x.view(3.0, 2), TypeError),
        (lambda x: x.sum(dims=0), TypeError),
        (lambda x: x.size(dims=None), TypeError),
        (lambda x: wick.randint(1, 3), TypeError),
        (lambda x: wick.tensor(1, device="gpu"), RuntimeError),
        (lambda x: wick.cat([]), ValueError),
        (lambda x: wick.cat([x, 1]), TypeError),
        (lambda x: wick.linalg.inv(wick.zeros(2, 2)), wick.linalg.LinAlgError),
        (lambda x: wick.empty(2**50), wick.OutOfMemoryError),
        (lambda x: x.to(wick.uint16), NotImplementedError),
        (lambda x: float(x), ValueError),
        (lambda x: bool(x), RuntimeError),
        (lambda x: len(x.sum()), TypeError),
    ],
)
def test_exception_types(x, call, exception):
    with pytest.raises(exception) as caught:
        call(x)
    assert caught.type is exception


def test_a_warning_from_the_library_is_pythons(x):
    wick.set_warn_always(True)
    try:
        with pytest.warns(UserWarning, match="not a leaf"):
            assert (x.requires_grad_() * 2).grad is None
        with warnings.catch_warnings(), pytest.raises(UserWarning):
            warnings.simplefilter("error")
            assert (x * 2).grad is None
    finally:
        wick.set_warn_always(False)


def test_functions_with_conventions_of_their_own(x):
    row = x[0]
    assert wick.einsum("ij,j->i", [x, row]).tolist() == wick.einsum(x, [0, 1], row, [1]).tolist() == [5, 14]
    assert wick.tensordot(x, row, 1).tolist() == [5, 14]
    assert [part.shape for part in x.split(split_size=2, dim=1)] == [(2, 2), (2, 1)]
    assert [each.tolist() for each in (x > 3).nonzero(as_tuple=True)] == [[1, 1], [1, 2]]
    assert [each.tolist() for each in (x > 3).unique(return_counts=True)] == [[False, True], [4, 2]]
    assert x.norm(1, dim=0).tolist() == [3, 5, 7]
    assert wick.broadcast_shapes((2, 1), 3) == (2, 3)
    assert [each.item() for each in wick.unravel_index(wick.tensor(5), (2, 3))] == [1, 2]


def test_low_rank_factors_recover_a_matrix_of_that_rank():
    matrix = wick.randn(30, 3, dtype=wick.float64) @ wick.randn(3, 20, dtype=wick.float64)
    left, values, right = wick.svd_lowrank(matrix, 3)
    wick.testing.assert_close(left * values @ right.T, matrix)
    wick.testing.assert_close(wick.pca_lowrank(matrix, 3)[1], wick.linalg.svdvals(matrix - matrix.mean(0))[:3])


@pytest.mark.parametrize("other", [[1.0, 2.001], [1.0], [1, 2], [1.0, float("nan")]])
def test_assert_close_finds_a_difference(other):
    with pytest.raises(AssertionError):
        wick.testing.assert_close({"a": [wick.tensor([1.0, 2.0])]}, {"a": [wick.tensor(other)]})
