import pytest

import wick


def test_a_custom_operator_has_the_derivative_that_is_registered():
    @wick.library.custom_op("tests::scale", mutates_args=())
    def scale(x, factor=2.0, *, shift=0.0):
        return x * factor + shift

    def setup_context(ctx, inputs, keyword_only_inputs, output):
        ctx.slope = 10 * inputs[1] + keyword_only_inputs["shift"]

    x = wick.ones(1, requires_grad=True)
    with pytest.raises(RuntimeError, match="register_autograd"):
        scale(x).backward()
    wick.library.register_autograd("tests::scale", lambda ctx, g: (g * ctx.slope, None), setup_context=setup_context)
    y = wick.ops.tests.scale(x, shift=1.0)
    y.backward()
    assert (y.item(), x.grad.item()) == (3.0, 21.0)


def test_gradients_for_a_list_are_refused_and_not_dropped():
    first = wick.library.custom_op("tests::first", lambda tensors: tensors[0].clone(), mutates_args=())
    assert first([wick.ones(1)]).item() == 1
    with pytest.raises(NotImplementedError, match="list of tensors"):
        first([wick.ones(1, requires_grad=True)])


def test_a_binary_extension_fails_as_a_missing_library_does():
    with pytest.raises(OSError, match=r"extension\.so"):
        wick.ops.load_library("extension.so")
