import pytest

import wick
from wick import func, nn
from wick.testing import assert_close

X = [0.5, -1.0, 2.0]


def test_functional_call_replaces_tied_weights_and_restores_them():
    model = nn.Sequential(nn.Linear(1, 1, bias=False), nn.Linear(1, 1, bias=False))
    model[1].weight = weight = model[0].weight
    assert func.functional_call(model, {"0.weight": wick.tensor([[3.0]])}, wick.ones(1)).item() == 9
    with pytest.raises(RuntimeError):
        func.functional_call(model, {"0.weight": wick.ones(2, 2)}, wick.ones(1))
    with pytest.raises(RuntimeError):
        func.functional_call(model, {}, wick.ones(1), strict=True)
    assert model[0].weight is weight and model[1].weight is weight


def test_grad_nests_and_leaves_no_history_of_its_own():
    x = wick.tensor(0.5)
    second = func.grad(func.grad(wick.sin))(x)
    assert_close(second, -x.sin())
    assert not second.requires_grad and not x.requires_grad
    with wick.no_grad():
        assert_close(func.grad(func.grad(wick.sin))(x), second)


def test_grad_treats_other_uses_of_its_argument_as_constants():
    assert func.grad(lambda x: x * func.grad(lambda y: x * y)(x))(wick.tensor(3.0)).item() == 6


def test_a_gradient_keeps_the_history_of_a_captured_weight():
    weight = wick.tensor(3.0, requires_grad=True)
    func.grad(lambda x: weight * x * x)(wick.tensor(2.0)).backward()
    assert weight.grad.item() == 4


def test_grad_and_value_takes_trees_and_gives_aux():
    def loss(values, unused):
        return values["a"] * values["b"], values["a"] + 1

    one = wick.tensor(1.0)
    grads, (value, aux) = func.grad_and_value(loss, (0, 1), has_aux=True)({"a": one * 2, "b": one * 5}, one)
    assert grads == ({"a": 5, "b": 2}, 0) and (value, aux) == (10, 3)
    with pytest.raises(RuntimeError):
        func.grad(wick.sin)(wick.ones(2))


def test_jacobians_and_products():
    x, v = wick.tensor(X), wick.tensor([1.0, 2.0, 3.0])
    assert_close(func.jacrev(lambda x: x.cumsum(0)[1:])(x), wick.ones(3, 3).tril()[1:])
    assert_close(func.hessian(lambda x: x.sin().sum())(x), wick.diag(-x.sin()))
    value, tangent = func.jvp(wick.sin, (x,), (v,))
    assert_close((value, tangent), (x.sin(), x.cos() * v))
    assert not tangent.requires_grad
    assert_close(func.vjp(wick.sin, x)[1](v), (x.cos() * v,))


def test_vmap_maps_the_named_dimensions():
    a, b = wick.randn(3, 4), wick.randn(3)
    assert_close(wick.vmap(wick.mul, in_dims=(1, None), out_dims=1)(a, b), a * b[:, None])
    assert_close(func.vmap(lambda d: {"s": d["x"].sum()})({"x": a}), {"s": a.sum(1)})
    with pytest.raises(ValueError):
        func.vmap(wick.mul)(a, wick.ones(2))


def test_vmap_draws_random_numbers_as_asked():
    def noisy(x):
        return x + wick.rand(())

    same, different = (func.vmap(noisy, randomness=kind)(wick.zeros(2)) for kind in ("same", "different"))
    assert same[0] == same[1] and different[0] != different[1]
    with pytest.raises(RuntimeError):
        func.vmap(noisy)(wick.zeros(2))


def test_per_sample_gradients_and_ensembles():
    models, inputs = [nn.Linear(3, 1) for _ in range(2)], wick.randn(4, 3)

    def output(weights, x):
        return func.functional_call(models[0], weights, x).sum()

    grads = func.vmap(func.grad(output), in_dims=(None, 0))(dict(models[0].named_parameters()), inputs)
    assert_close(grads["weight"], inputs[:, None])
    stacked, _ = func.stack_module_state(models)
    assert_close(func.vmap(output, in_dims=(0, None))(stacked, inputs), wick.stack([m(inputs).sum() for m in models]))
