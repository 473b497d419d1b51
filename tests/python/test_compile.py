"""`compile`, on functions and modules."""

import copy
import pickle
import subprocess
import sys
import threading

import pytest

import wick
from wick import nn
from wick.testing import assert_close


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Linear(8, 2))
        self.scale = 1.0

    def forward(self, x):
        return self.layers(x) * self.scale


@pytest.mark.parametrize(
    "settings", [{}, {"mode": "reduce-overhead"}, {"mode": "max-autotune"}, {"backend": "aot_eager"}, {"dynamic": True}]
)
def test_training_follows_the_eager_model(settings):
    eager = Scaled()
    compiled = wick.compile(copy.deepcopy(eager), fullgraph=True, **settings)
    for x in wick.randn(4, 6, 4):
        for model in (eager, compiled):
            model.zero_grad()
            model(x).square().mean().backward()
            wick.optim.SGD(model.parameters(), lr=0.1).step()
    assert_close(list(compiled.state_dict().values()), list(eager.state_dict().values()))
    assert compiled.stats().replays > 0


def test_each_call_follows_the_state_of_python():
    model, x = Scaled(), wick.randn(6, 4)
    compiled = wick.compile(model)
    old_weight = model.layers[0].weight
    changes = [
        compiled.eval,
        lambda: setattr(compiled, "scale", 3.0),
        lambda: setattr(model.layers[0], "weight", nn.Parameter(old_weight * 2)),
        lambda: model.layers.register_forward_hook(lambda module, args, output: output + 1),
    ]
    with wick.no_grad():
        for change in changes:
            for _ in range(3):
                compiled(x)
            change()
            assert_close(compiled(x), model(x))
    assert (model.scale, model.training) == (3.0, False)


def test_a_compiled_module_wraps_the_original():
    model, x = Scaled().eval(), wick.randn(6, 4)
    compiled = wick.compile(model)
    assert compiled._orig_mod is model
    assert compiled.layers is model.layers
    assert list(compiled.state_dict()) == [f"_orig_mod.{key}" for key in model.state_dict()]
    for twin in (copy.deepcopy(compiled), pickle.loads(pickle.dumps(compiled))):
        assert twin._orig_mod is not model
        assert_close(twin(x), model(x))


def test_temporaries_in_variables_are_fused():
    class Owner:
        @wick.compile(fullgraph=True)
        def method(self, pair, *, table):
            product = pair[0] * pair[1]
            shifted = product + table["shift"]
            return {"results": [shifted.relu()]}

    x = wick.randn(1000)
    for _ in range(3):
        assert_close(Owner().method((x, x + 1), table={"shift": x})["results"][0], (x * (x + 1) + x).relu())
    assert "fused[mul, add, relu]" in Owner.method.explain()
    assert (Owner.method.stats().compilations, Owner.method.stats().replays) == (1, 2)
    wick.compiler.reset()
    assert Owner.method.stats().compilations == 0


def test_reading_an_element_breaks_the_graph():
    def function(x):
        return x + 1 if x.sum() > 0 else x - 1

    compiled = wick.compile(function)
    assert [compiled(wick.tensor(value)).item() for value in (1.0, -1.0, 2.0)] == [2, -2, 3]
    with pytest.raises(RuntimeError, match="fullgraph"):
        wick.compile(function, fullgraph=True)(wick.ones(1))


def test_fullgraph_allows_the_reads_that_pytorch_allows():
    # As source, since pytest rewrites the `assert` statements of this file.
    scope = {}
    exec("def function(x):\n  assert x.sum() > 0\n  return x[x * 2 > 2] * x.sum().item()", scope)
    assert wick.compile(scope["function"], fullgraph=True)(wick.tensor([1, 2])).tolist() == [6]


def test_an_exception_passes_through_after_the_earlier_writes():
    @wick.compile
    def function(x):
        x.add_(1)
        raise KeyError("mine")

    x = wick.zeros(2)
    with pytest.raises(KeyError, match="mine"):
        function(x)
    assert x.tolist() == [1, 1]
    assert not wick.compiler.is_compiling()


def test_disable_keeps_a_function_out_of_the_graph():
    inner = wick.compiler.disable(lambda x: (x.cos(), wick.compiler.is_compiling()))
    outer = wick.compile(lambda x: (*inner(x.sin()), wick.compiler.is_compiling()))
    y, *flags = outer(wick.zeros(2))
    assert (y.tolist(), flags) == ([1, 1], [False, True])
    assert "sin" in outer.explain()
    assert "cos" not in outer.explain()
    with wick.compiler.set_stance("force_eager"):
        assert outer(wick.zeros(2))[2] is False


def test_bad_settings_raise():
    for settings in ({"mode": "fastest"}, {"backend": "none"}, {"backend": lambda graph, inputs: graph}):
        with pytest.raises(RuntimeError):
            wick.compile(print, **settings)
    assert wick.compile(print, disable=True) is print


def test_threads_share_a_function_and_each_others_deferred_tensors():
    shared, results = [wick.ones(4)], []

    @wick.compile
    def function(x):
        shared[0] = x * 1
        return shared[0] + shared[0].sum() * x

    def work():
        results.extend(function(wick.ones(4)).sum().item() + shared[0].sum().item() for _ in range(200))

    threads = [threading.Thread(target=work) for _ in range(4)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert results == [24] * 800


DAEMON = """
import threading, time, wick
started = threading.Event()

@wick.compile
def spin():
    started.set()
    while True:
        pass

class SlowToEnd:
    def __del__(self, sleep=time.sleep):
        sleep(0.05)

threading.Thread(target=spin, daemon=True).start()
started.wait()
time.last = SlowToEnd()
"""


def test_python_can_end_while_a_daemon_thread_is_in_a_compiled_call():
    assert subprocess.run([sys.executable, "-c", DAEMON], check=False).returncode == 0
