"""Mixed precision."""

import pytest

import wick
from wick import amp

X = wick.ones(2, 2)


def test_contexts_nest_and_restore():
    with wick.autocast("cpu"):
        assert ((X @ X).dtype, (X + X).dtype) == (wick.bfloat16, wick.float32)
        with wick.autocast("cpu", dtype=wick.float16):
            assert (X @ X).dtype == wick.get_autocast_dtype("cpu") == wick.float16
        with wick.autocast("cpu", enabled=False):
            assert (X @ X).dtype == wick.float32
        assert wick.is_autocast_enabled("cpu")
        assert not wick.is_autocast_enabled()
    assert ((X @ X).dtype, wick.get_autocast_dtype("cpu")) == (wick.float32, wick.bfloat16)


def test_as_a_decorator_it_gives_gradients_in_the_dtype_of_the_weights():
    weight = wick.ones(2, 2, requires_grad=True)
    y = wick.autocast("cpu")(lambda: X @ weight)()
    y.sum().backward()
    assert (y.dtype, weight.grad.dtype, weight.grad.tolist()) == (wick.bfloat16, wick.float32, [[2, 2], [2, 2]])


def test_a_dtype_that_it_cannot_compute_in_turns_it_off():
    with pytest.warns(UserWarning), wick.autocast("cpu", dtype=wick.float32):
        assert (X @ X).dtype == wick.float32
    with pytest.raises(RuntimeError):
        wick.autocast("abacus")


@pytest.mark.parametrize(("cast_inputs", "expected"), [(None, wick.bfloat16), (wick.float32, wick.float32)])
def test_a_custom_backward_has_the_precision_of_its_forward(cast_inputs, expected):
    seen = []

    class Square(wick.autograd.Function):
        @staticmethod
        @amp.custom_fwd(device_type="cpu", cast_inputs=cast_inputs)
        def forward(ctx, x):
            return x @ x

        @staticmethod
        @amp.custom_bwd(device_type="cpu")
        def backward(ctx, grad):
            seen.append((X @ X).dtype)
            return grad

    with wick.autocast("cpu"):
        y = Square.apply(X.bfloat16().requires_grad_())
    y.sum().backward()
    assert [y.dtype, *seen] == [expected, expected]


def test_a_context_may_end_within_a_compiled_call():
    weight = wick.ones(2, 2, requires_grad=True)
    context = wick.autocast("cpu")
    context.__enter__()
    wick.compile(lambda: context.__exit__(None, None, None))()
    with wick.autocast("cpu"):
        assert (X @ weight).tolist() == [[2, 2], [2, 2]]
    assert not wick.is_autocast_enabled("cpu")
