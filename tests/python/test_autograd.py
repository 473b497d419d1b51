"""Backward passes, the grad modes, the graph's nodes and hooks."""

import gc
import signal
import threading
import weakref

import pytest

import wick
from wick import autograd


def leaf(*values):
    return wick.tensor(values, dtype=wick.float64, requires_grad=True)


class Marker:
    pass


def test_backward_accumulates_only_into_the_inputs():
    x, y = leaf(1, 2), leaf(3, 4)
    (x * y).sum().backward(inputs=[x])
    (x * y).backward(wick.tensor([10.0, 100.0], dtype=wick.float64), inputs=x)
    assert x.grad.tolist() == [33, 404]
    assert y.grad is None


def test_a_second_backward_needs_retain_graph():
    x = leaf(2)
    y = x * x
    y.backward(retain_graph=True)
    y.backward()
    assert x.grad.item() == 8
    with pytest.raises(RuntimeError, match="retain_graph=True"):
        y.backward()


def test_backward_refuses_bad_arguments():
    x = leaf(1, 2)
    for call in (x.backward, wick.ones(1).backward, lambda: x.sum().backward(inputs=[])):
        with pytest.raises(RuntimeError):
            call()
    with pytest.raises(TypeError):
        x.backward([1.0, 1.0])


def test_grad_gives_higher_derivatives():
    x = leaf(3)
    (first,) = autograd.grad(x**3, x, create_graph=True)
    assert (first.item(), autograd.grad(first, x)[0].item(), x.grad) == (27, 18, None)


def test_grad_of_an_unused_input():
    x, unused = leaf(1), leaf(1, 2)
    with pytest.raises(RuntimeError):
        autograd.grad(x * 2, [x, unused])
    assert autograd.grad(x * 2, [x, unused], allow_unused=True)[1] is None
    assert autograd.grad(x * 2, {"x": x, "unused": unused}, materialize_grads=True)["unused"].tolist() == [0, 0]


def test_batched_grad_outputs():
    x = leaf(1, 2)
    (rows,) = autograd.grad(x * x, x, wick.eye(2, dtype=wick.float64), is_grads_batched=True)
    assert rows.tolist() == [[2, 0], [0, 4]]


def test_grad_modes_nest_and_restore_after_an_error():
    x = leaf(1)
    with pytest.raises(KeyError), wick.no_grad():
        assert not (x * 2).requires_grad
        with wick.enable_grad():
            assert (x * 2).requires_grad
        with wick.set_grad_enabled(True):
            assert wick.is_grad_enabled()
        assert not wick.is_grad_enabled()
        raise KeyError
    assert wick.is_grad_enabled()


@pytest.mark.parametrize(
    "make",
    [
        lambda: wick.no_grad,
        lambda: wick.no_grad(),
        lambda: wick.inference_mode,
        lambda: wick.inference_mode(),
        lambda: wick.set_grad_enabled(False),
    ],
)
def test_a_decorated_generator_has_its_mode_only_while_it_runs(make):
    seen = []

    @make()
    def generate():
        try:
            seen.append((yield wick.is_grad_enabled()))
            yield
        except KeyError:
            yield wick.is_grad_enabled()
        finally:
            seen.append(wick.is_grad_enabled())

    generator = generate()
    assert next(generator) is False
    assert wick.is_grad_enabled()
    generator.send("sent")
    assert generator.throw(KeyError()) is False
    generator.close()
    assert seen == ["sent", False]
    assert make()(lambda: wick.is_grad_enabled())() is False
    assert wick.is_grad_enabled()


def test_the_modes_belong_to_one_thread():
    seen = []
    thread = threading.Thread(target=lambda: seen.append((wick.is_grad_enabled(), wick.is_inference_mode_enabled())))
    with wick.inference_mode():
        assert wick.ones(1).is_inference()
        thread.start()
        thread.join()
    assert seen == [(True, False)]


def test_nodes_have_names_edges_and_one_object():
    x = leaf(1)
    y = x * 2
    z = y + x
    assert x.grad_fn is None
    assert (type(z.grad_fn).__name__, y.grad_fn.name()) == ("AddBackward0", "MulBackward0")
    (product, _), (accumulator, _) = z.grad_fn.next_functions
    assert product is y.grad_fn
    assert product.next_functions == ((accumulator, 0), (None, 0))
    assert accumulator.variable is x


def test_tensor_hooks_run_in_order_until_they_are_removed():
    x = leaf(1)
    first = x.register_hook(lambda grad: grad + 1)
    x.register_hook(lambda grad: grad * 10)
    (x * 2).backward()
    assert x.grad.item() == 30
    first.remove()
    assert autograd.grad(x * 2, x)[0].item() == 20


@pytest.mark.parametrize(("result", "error"), [(wick.ones(3, dtype=wick.float64), RuntimeError), (1.0, TypeError)])
def test_a_hook_must_keep_the_kind_of_the_gradient(result, error):
    x = leaf(1)
    x.register_hook(lambda grad: result)
    with pytest.raises(error):
        x.backward()


def test_node_hooks_replace_gradients():
    x, y = leaf(2), leaf(3)
    z = x * y
    z.grad_fn.register_prehook(lambda outputs: (outputs[0] * 10,))
    z.grad_fn.register_hook(lambda inputs, outputs: (inputs[0] + outputs[0], None))
    z.backward()
    assert (x.grad.item(), y.grad) == (40, None)


def test_a_post_accumulate_hook_follows_its_leaf():
    x, seen = leaf(1), []
    x.register_post_accumulate_grad_hook(lambda tensor: seen.append((tensor is x, tensor.grad.item())))
    (x * 2).backward()
    (x * 3).backward(inputs=[x])
    x.data, x.grad = x.data.float(), None
    (x * 4).backward()
    assert seen == [(True, 2), (True, 5), (True, 4)]
    with pytest.raises(RuntimeError):
        (x * 2).register_post_accumulate_grad_hook(print)


def test_an_exception_passes_through_backward_intact():
    x, error = leaf(1), KeyError("mine")

    def hook(grad):
        raise error

    x.register_hook(hook)
    with pytest.raises(KeyError) as caught:
        (x * 2).backward()
    assert caught.value is error


@pytest.mark.parametrize("where", ["leaf", "result", "behind a diamond", "node"])
def test_a_hook_that_refers_to_its_tensor_is_collected(where):
    def make_cycle():
        marker = Marker()
        hooked = leaf(1) if where == "leaf" else leaf(1) * 2
        held = hooked.sin() + hooked.cos() if where == "behind a diamond" else hooked
        if where == "node":
            hooked = held = hooked.grad_fn
        hooked.register_hook(lambda *grads: print(held, marker))
        return weakref.ref(marker)

    marker = make_cycle()
    gc.collect()
    assert marker() is None


def test_such_a_hook_lives_while_its_graph_is_in_use():
    x = leaf(3)

    def square():
        y = x * 1
        y.register_hook(lambda grad: grad * y.detach())
        return y + 0

    z = square()
    gc.collect()
    z.backward()
    assert x.grad.item() == 3


def test_saved_tensors_go_through_their_hooks():
    x = leaf(3)
    with autograd.graph.saved_tensors_hooks(lambda tensor: tensor.item(), lambda value: x.new_tensor([value + 1])):
        y = x * x
    (y + x * x).backward()
    assert x.grad.item() == 8 + 6


def test_anomaly_mode_names_the_node_that_gave_nan():
    x = leaf(0)
    with pytest.raises(RuntimeError, match="SqrtBackward0"), autograd.set_detect_anomaly(True):
        (x.sqrt() * 0).backward()
    assert not wick.is_anomaly_enabled()


def test_variable_makes_a_leaf_on_the_same_memory():
    data = wick.ones(2)
    variable = autograd.Variable(data, requires_grad=True)
    data.zero_()
    assert isinstance(data, autograd.Variable)
    assert (variable.tolist(), variable.requires_grad, data.requires_grad) == ([0, 0], True, False)


def test_a_signal_interrupts_backward():
    # The forward pass only makes views, while backward fills 64 MB for each of them: minutes of work.
    x = wick.empty(1 << 24, requires_grad=True)
    y = wick.stack([x.as_strided((), ()) for _ in range(5_000)]).sum()
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            y.backward()
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert x.grad is None


def test_the_older_name_of_grad_sets_it():
    shared, gradient = wick.zeros(2, requires_grad=True), wick.ones(2)
    shared._grad = gradient
    assert shared.grad is shared._grad is gradient
