"""A tensor has one Python object, which keeps its class and its attributes for as long as anything holds the tensor."""

import gc
import sys
import threading
import time
import weakref

import pytest

import wick


class Tagged(wick.Tensor):
    pass


def test_a_gradient_has_one_object():
    weights = [wick.ones(2, requires_grad=True) for _ in range(3)]
    sum(weights).sum().backward()
    assert weights[0].grad is weights[0].grad
    assert len({id(weight.grad) for weight in weights}) == 3


def test_an_object_stays_while_only_the_library_holds_its_tensor():
    base = wick.ones(4)
    base.note = "kept"
    weight = wick.ones(2, requires_grad=True)
    weight.grad = Tagged([1, 2])
    view, reference = base[1:], weakref.ref(base)
    del base
    gc.collect()
    assert type(weight.grad) is Tagged
    assert view._base.note == "kept"
    del view
    assert reference() is None


@pytest.mark.parametrize("used_first", [False, True])
def test_a_weak_reference_brings_such_an_object_back(used_first):
    base = wick.ones(4)
    view, reference = base[1:], weakref.ref(base)
    del base
    again = reference()
    if used_first:
        again.add_(0)
    del view
    assert again.tolist() == [1] * 4
    del again
    assert reference() is None


def test_a_cycle_through_an_attribute_is_collected_only_when_the_library_lets_go():
    base = wick.ones(4)
    base.itself = base
    view, reference = base[1:], weakref.ref(base)
    del base
    gc.collect()
    assert reference().itself is reference()
    del view
    gc.collect()
    assert reference() is None


def test_an_object_is_freed_when_backward_drops_its_tensor_without_the_gil():
    weight = wick.ones(2, requires_grad=True)
    weight.grad = wick.ones(2)
    reference = weakref.ref(weight.grad)
    (weight * weight).sum().backward(create_graph=True)
    assert reference() is None
    weight.grad = None


def test_threads_may_share_and_drop_objects():
    weight = wick.ones(300, 300, requires_grad=True)
    references = []

    def work():
        for _ in range(100):
            scaled = (weight * 2).as_subclass(Tagged)
            references.append(weakref.ref(scaled))
            assert wick.autograd.grad(scaled[1:].sum(), weight)[0][1, 1] == 2

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(references) == 400
    assert not any(reference() is not None for reference in references)


@pytest.mark.parametrize("kernel", [lambda: wick.ones(1500, 1500).sum(), lambda: wick.ones(1).repeat(1500, 1500)])
def test_other_threads_run_during_a_long_kernel(kernel, without_switching):
    turns = []
    wanted = threading.Event()
    other = threading.Thread(target=lambda: turns.append(wanted.wait()))
    other.start()
    wanted.set()
    give_up = time.monotonic() + 60
    while not turns and time.monotonic() < give_up:
        kernel()
    assert turns
    other.join()


@pytest.fixture
def without_switching():
    """A thread then keeps the GIL until it lets go of it."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


def test_results_have_the_class_of_a_subclass_but_not_that_of_a_parameter():
    tagged = Tagged([[1, 2]])
    for result in (
        2 * tagged,
        tagged[0],
        tagged.T,
        tagged.data,
        tagged.max(0).values,
        wick.cat([wick.ones(1, 2), tagged]),
    ):
        assert type(result) is Tagged
    assert type(wick.nn.Parameter(wick.ones(1)) + 1) is wick.Tensor


def test_any_class_can_take_over_a_function():
    class Recorder:
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            return func, types, len(args), kwargs

    assert wick.cat([wick.ones(1), Recorder()], dim=0) == (wick.cat, (Recorder,), 1, {"dim": 0})


def test_a_subclass_is_asked_before_its_base():
    class Refined(Tagged):
        pass

    assert type(Tagged([1]) + Refined([1])) is Refined
