"""A tensor has one Python object, which keeps its class and its attributes for as long as anything holds the tensor."""

import gc
import subprocess
import sys
import threading
import time
import weakref

import pytest

import wick


class Tagged(wick.Tensor):
    pass


class Slotted(wick.Tensor):
    __slots__ = ("note",)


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


def test_slots_stay_while_the_library_holds_the_tensor_and_their_cycles_go_after():
    weight = wick.ones(2, requires_grad=True)
    weight.grad = Slotted([1, 2])
    weight.grad.note = [weight.grad, wick.ones(1)]
    gc.collect()
    assert weight.grad.note[0] is weight.grad
    reference = weakref.ref(weight.grad.note[1])
    weight.grad = None
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("kind", [Slotted, Tagged])
@pytest.mark.parametrize("through_views", [False, True])
def test_a_long_chain_of_objects_is_freed(kind, through_views):
    last = wick.ones(1)
    reference = weakref.ref(last)
    for _ in range(30_000):
        link = wick.Tensor._make_subclass(kind, reference())
        with wick.DisableTorchFunctionSubclass():
            link.note, last = last, link[:] if through_views else link
    del link, last
    assert reference() is None


def test_an_object_may_change_its_class():
    class Refined(Slotted):
        __slots__ = ()

    tensor = Slotted([1])
    tensor.note = marker = wick.ones(1)
    tensor.__class__ = Refined
    marker.owner, reference = tensor, weakref.ref(marker)
    del marker
    gc.collect()
    assert tensor.note.owner is tensor
    del tensor
    gc.collect()
    assert reference() is None


def test_a_finalizer_waits_for_the_library_and_may_keep_the_object():
    finalized = []

    class Watched(wick.Tensor):
        def __del__(self):
            finalized.append(self)

    weight = wick.ones(2, requires_grad=True)
    weight.grad = Watched([1, 2])
    assert not finalized
    weight.grad = None
    reference = weakref.ref(finalized[0])
    assert finalized.pop().tolist() == [1, 2]
    assert reference() is None


def test_a_finalizer_that_runs_as_a_tensor_is_wrapped_gets_the_same_object():
    class Reader:
        def __del__(self):
            seen.append(weight.grad)

    seen, weight = [], wick.ones(1, requires_grad=True)
    weight.backward()
    thresholds = gc.get_threshold()
    gc.collect()
    reader = Reader()
    reader.itself = reader
    del reader
    gc.set_threshold(1)
    gradient = weight.grad
    gc.set_threshold(*thresholds)
    gc.collect()
    assert seen[0] is gradient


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


DAEMONS = """
import collections, sys, threading, time, warnings, wick

def linger(*args):
    entered.release()
    while True:
        time.sleep(0.001)

class Overriding(wick.Tensor):
    __torch_function__ = classmethod(linger)

class Finalized(wick.Tensor):
    __del__ = linger

class Listed(collections.UserList):
    __getitem__ = linger

class Index:
    __index__ = linger

class File:
    write = flush = linger

class Last:
    def __del__(self, sleep=time.sleep):
        sleep(0.1)  # The threads wake up while Python is ending.

x, entered, sys.last, warnings.showwarning = wick.ones(2, requires_grad=True), threading.Semaphore(0), Last(), linger
x.register_hook(linger)
for job in (
    lambda: x + Overriding([1]),
    lambda: Finalized([1]).ndim,
    lambda: wick.tensor([Listed([1])]),
    lambda: wick.ones([Index()]),
    lambda: (x * 2).grad,
    lambda: x.sum().backward(),
    lambda: wick.save(x, File()),
    lambda: wick.optim.LBFGS([x]).step(linger),
):
    threading.Thread(target=job, daemon=True).start()
    assert entered.acquire(timeout=60)
"""


def test_python_ends_while_daemon_threads_are_called_back():
    ended = subprocess.run([sys.executable, "-X", "dev", "-c", DAEMONS], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, "")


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
