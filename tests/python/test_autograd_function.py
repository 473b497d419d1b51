"""Custom functions, the check of gradients, Jacobians and checkpoints."""

import copy
import gc
import math
import weakref

import pytest

import wick
from wick import autograd, nn
from wick.autograd import Function, functional
from wick.autograd.function import once_differentiable
from wick.utils.checkpoint import checkpoint, checkpoint_sequential


def leaf(*values):
    return wick.tensor(values, dtype=wick.float64, requires_grad=True)


def define(forward, backward):
    return type("Custom", (Function,), {"forward": staticmethod(forward), "backward": staticmethod(backward)})


class Exp(Function):
    @staticmethod
    def forward(ctx, x):
        y = x.exp()
        ctx.save_for_backward(y)
        return y

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0]


class Power(Function):
    @staticmethod
    def forward(x, exponent=3):
        return x**exponent

    @staticmethod
    def setup_context(ctx, inputs, output):
        x, ctx.exponent = inputs
        ctx.save_for_backward(x)

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.exponent * ctx.saved_tensors[0] ** (ctx.exponent - 1), None


@pytest.mark.parametrize("function", [Exp, Power])
def test_both_styles_have_first_and_second_derivatives(function):
    x = leaf(0.5, 2)
    assert type(function.apply(x).grad_fn).__name__ == f"{function.__name__}Backward"
    assert autograd.gradcheck(function.apply, x)
    assert autograd.gradgradcheck(function.apply, x)


def test_the_node_shows_the_attributes_of_ctx():
    assert Power.apply(leaf(1), exponent=5).grad_fn.exponent == 5


def test_arguments_and_outputs_need_not_be_tensors():
    seen = []

    def forward(ctx, label, x, constant):
        seen.append((ctx.needs_input_grad, wick.is_grad_enabled()))
        mask = x.sign()
        ctx.mark_non_differentiable(mask)
        return x * 2, label, mask, x * 3

    def backward(ctx, *grads):
        seen.append([grad if grad is None else grad.item() for grad in grads])
        return None, grads[0] * 2, None

    x = leaf(1)
    doubled, label, mask, _ = define(forward, backward).apply("label", x, wick.ones(1))
    doubled.backward()
    assert (label, mask.requires_grad, x.grad.item()) == ("label", False, 2)
    assert seen == [((False, True, False), False), [1, None, 0, 0]]


def test_a_dirty_input_is_the_output():
    def forward(ctx, x):
        ctx.mark_dirty(x)
        return x.mul_(3)

    x = leaf(1)
    y = x * 2
    assert define(forward, lambda ctx, grad: grad * 3).apply(y) is y
    y.backward()
    assert x.grad.item() == 6


def test_backward_can_differentiate_a_graph_that_forward_saved():
    def forward(ctx, x):
        with wick.enable_grad():
            inner = x.detach().requires_grad_()
            cube = inner**3
        ctx.save_for_backward(inner, cube)
        return cube.detach()

    def backward(ctx, grad):
        inner, cube = ctx.saved_tensors
        cube.backward(grad)
        return inner.grad

    x = leaf(2)
    define(forward, backward).apply(x).backward()
    assert x.grad.item() == 12


def test_a_saved_tensor_must_not_change():
    y = Exp.apply(leaf(1))
    y.detach().zero_()
    with pytest.raises(RuntimeError):
        y.backward()


@pytest.mark.parametrize(
    ("backward", "error"),
    [
        (lambda ctx, grad: (grad, grad), RuntimeError),
        (lambda ctx, grad: wick.ones(3), RuntimeError),
        (lambda ctx, grad: 1.0, RuntimeError),
        (lambda ctx, grad: 1 / 0, ZeroDivisionError),
        (Function.backward, NotImplementedError),
    ],
)
def test_a_faulty_backward_raises(backward, error):
    with pytest.raises(error):
        define(lambda ctx, x: x * 2, backward).apply(leaf(1, 2)).sum().backward()


def test_once_differentiable_refuses_a_second_derivative():
    x = leaf(1)
    y = define(lambda ctx, x: x * 2, once_differentiable(lambda ctx, grad: grad * 2)).apply(x)
    (first,) = autograd.grad(y * y, x, create_graph=True)
    assert first.item() == 8
    with pytest.raises(RuntimeError, match="once_differentiable"):
        first.backward()


def test_a_ctx_that_holds_its_output_is_collected_once_unused():
    contexts = []

    def forward(ctx, x):
        contexts.append(weakref.ref(ctx))
        ctx.output = x.exp()
        return ctx.output

    x = leaf(1)
    z = define(forward, lambda ctx, grad: grad * ctx.output).apply(x) + 1
    gc.collect()
    z.backward()
    assert x.grad.item() == pytest.approx(math.e)
    del z
    gc.collect()
    assert contexts[0]() is None


def test_gradcheck_finds_a_wrong_formula_and_restores_the_inputs():
    wrong = define(lambda ctx, x: x * 2, lambda ctx, grad: grad * 3)
    x = leaf(1, 2)
    with pytest.raises(RuntimeError):
        autograd.gradcheck(wrong.apply, x)
    # The function may reach its input by another way than its arguments.
    assert not autograd.gradcheck(lambda _: wrong.apply(x), x, raise_exception=False)
    assert (x.tolist(), x.grad) == ([1, 2], None)


def test_jacobians_have_the_nesting_of_the_outputs_and_inputs():
    x, y = leaf(1, 2), leaf(3, 4)
    (by_x, by_y), (sum_by_x, sum_by_y) = functional.jacobian(lambda x, y: (x * y, x.sum()), (x, y))
    assert (by_x.tolist(), by_y.tolist()) == ([[3, 0], [0, 4]], [[1, 0], [0, 2]])
    assert (sum_by_x.tolist(), sum_by_y.tolist()) == ([1, 1], [0, 0])
    with pytest.raises(RuntimeError):
        functional.jacobian(lambda x, y: x * 2, (x, y), strict=True)


def test_products_with_a_jacobian():
    matrix = wick.tensor([[1.0, 2.0], [3.0, 4.0]])
    x, v = wick.ones(2), wick.tensor([1.0, 10.0])
    with wick.no_grad():
        assert [each.tolist() for each in functional.vjp(matrix.mv, x, v)] == [[3, 7], [31, 42]]
        assert [each.tolist() for each in functional.jvp(matrix.mv, x, v)] == [[3, 7], [21, 43]]


def test_a_hessian_and_its_products():
    def function(x):
        return x[0] ** 2 * x[1]

    x, v = leaf(2, 3), leaf(1, 10)
    assert functional.hessian(function, x).tolist() == [[6, 4], [4, 0]]
    for product in (functional.hvp, functional.vhp):
        assert [each.tolist() for each in product(function, x, v)] == [12, [46, 4]]
    assert autograd.grad(functional.hessian(function, x, create_graph=True).sum(), x)[0].tolist() == [4, 2]


@pytest.mark.parametrize("use_reentrant", [False, True])
def test_checkpoints_give_the_same_gradients_with_dropout(use_reentrant):
    model = nn.Sequential(nn.Linear(4, 8), nn.Dropout(), nn.Tanh(), nn.Linear(8, 8), nn.Dropout(), nn.Linear(8, 1))
    twin = copy.deepcopy(model)
    x = wick.randn(5, 4, requires_grad=True)
    wick.manual_seed(1)
    model(x).sum().backward()
    wick.manual_seed(1)
    checkpoint_sequential(twin, 3, x, use_reentrant=use_reentrant).sum().backward()
    for expected, found in zip(model.parameters(), twin.parameters(), strict=True):
        assert wick.equal(expected.grad, found.grad)


def test_a_checkpoint_runs_again_with_its_arguments():
    calls = []

    def function(x, pair, *, scale):
        calls.append(pair[1])
        return {"y": (x * pair[0]).exp() * scale}

    x, w = leaf(0), leaf(2)
    y = checkpoint(function, x, (w, "text"), scale=w * 3, use_reentrant=False)["y"]
    assert calls == ["text"]
    y.backward()
    assert (calls, x.grad.item(), w.grad.item()) == (["text", "text"], 12, 3)
