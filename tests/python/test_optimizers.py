import copy
import inspect
import pickle

import pytest

import wick
from wick import optim
from wick.optim.optimizer import Optimizer, register_optimizer_step_pre_hook, required

# The options, and what PyTorch gave for the first row of `weights()` after 7 calls of `step`.
CASES = [
    ("SGD", {"momentum": 0.9, "dampening": 0.1}, [0.971513366, -1.173674762]),
    ("SGD", {"momentum": 0.9, "nesterov": True}, [0.963434175, -1.053331409]),
    ("Adam", {"lr": 0.1, "amsgrad": True, "weight_decay": 0.1}, [0.419546495, -1.326117105]),
    ("AdamW", {"lr": 0.1, "fused": True}, [0.429102985, -1.315014973]),
    ("RMSprop", {"momentum": 0.5, "centered": True}, [0.569431668, -1.375335189]),
    ("Adagrad", {"lr_decay": 0.1, "initial_accumulator_value": 0.3}, [0.968738082, -1.966896245]),
    ("Adadelta", {"weight_decay": 0.1}, [0.977306815, -1.976906169]),
    ("Adamax", {}, [0.986155883, -1.986018782]),
    ("NAdam", {"weight_decay": 0.1, "decoupled_weight_decay": True}, [0.987498723, -1.986036081]),
    ("RAdam", {}, [0.993125123, -1.772228084]),
    ("ASGD", {"t0": 2}, [0.918276095, -0.783916764]),
    ("Rprop", {"lr": 0.2}, [0.344, 0.5831808]),
    ("Adafactor", {"weight_decay": 0.1}, [0.906280298, -1.895316832]),
    ("Muon", {"lr": 0.01}, [0.979974064, -1.938489972]),
    ("LBFGS", {"max_iter": 1}, [0.50457979, 0.031693375]),
    ("LBFGS", {"max_iter": 1, "max_eval": 9, "line_search_fn": "strong_wolfe"}, [0.50457979, 0.031693375]),
]
each_optimizer = pytest.mark.parametrize(("name", "options"), [case[:2] for case in CASES])


def weights(dtype=wick.float64):
    return wick.tensor([[1.0, -2.0], [0.5, 1.5]], dtype=dtype, requires_grad=True)


def train(optimizer, steps, sign=1):
    (param,) = optimizer.param_groups[0]["params"]

    def closure():
        optimizer.zero_grad()
        loss = sign * ((param - 0.3) ** 4).sum()
        loss.backward()
        return loss

    for _ in range(steps):
        optimizer.step(closure)
    return param.detach()


@pytest.mark.parametrize(("name", "options", "expected"), CASES)
def test_steps_give_pytorchs_weights(name, options, expected):
    result = train(getattr(optim, name)([weights()], **options), 7)
    # Muon works in bfloat16.
    assert result[0].tolist() == pytest.approx(expected, abs=2e-3 if name == "Muon" else 1e-7)


@each_optimizer
@pytest.mark.parametrize("dtype", [wick.float32, wick.bfloat16])
def test_a_resumed_run_equals_an_unbroken_one(name, options, dtype):
    first = getattr(optim, name)([weights(dtype)], **options)
    second = getattr(optim, name)([train(first, 3).clone().requires_grad_()])
    second.load_state_dict(copy.deepcopy(first.state_dict()))
    assert wick.equal(train(second, 3), train(first, 3))


@pytest.mark.parametrize(("name", "options"), [case[:2] for case in CASES if case[0] != "Muon"])
def test_maximize_climbs_the_negated_loss(name, options):
    make = getattr(optim, name)
    assert wick.equal(train(make([weights()], maximize=True, **options), 3, -1), train(make([weights()], **options), 3))


@pytest.mark.parametrize("name", ["SGD", "Adam", "RMSprop", "Adagrad", "Adadelta", "NAdam", "Rprop"])
def test_a_complex_parameter_is_two_real_ones(name):
    real, pairs = weights(), wick.view_as_complex(weights().detach()).requires_grad_()
    real.grad = real.detach().flip(0)
    pairs.grad = wick.view_as_complex(real.grad.clone())
    getattr(optim, name)([real, pairs]).step()
    assert wick.equal(wick.view_as_real(pairs), real)
    assert not wick.equal(real, weights())


def test_the_state_dict_has_pytorchs_layout():
    used, unused = weights(), weights()
    optimizer = optim.AdamW([{"params": [("unused", unused)]}, {"params": [("used", used)], "lr": 0.5}])
    used.grad = wick.ones_like(used)
    optimizer.step()
    saved = optimizer.state_dict()
    assert saved["param_groups"][1] == {
        "params": [1],
        "param_names": ["used"],
        "lr": 0.5,
        "betas": (0.9, 0.999),
        "eps": 1e-8,
        "weight_decay": 0.01,
        "amsgrad": False,
        "maximize": False,
        "foreach": None,
        "capturable": False,
        "differentiable": False,
        "fused": None,
        "decoupled_weight_decay": True,
    }
    assert {index: list(state) for index, state in saved["state"].items()} == {1: ["step", "exp_avg", "exp_avg_sq"]}
    step = saved["state"][1]["step"]
    assert (step.item(), step.shape, step.dtype) == (1, (), wick.float32)


def test_an_old_checkpoint_with_integer_steps_and_fewer_options_loads():
    first = optim.AdamW([weights()])
    second = optim.AdamW([train(first, 2).clone().requires_grad_()])
    saved = copy.deepcopy(first.state_dict())
    saved["state"][0]["step"] = 2
    del saved["param_groups"][0]["maximize"], saved["param_groups"][0]["decoupled_weight_decay"]
    second.load_state_dict(saved)
    assert wick.equal(train(second, 2), train(first, 2))


def test_a_pickled_optimizer_goes_on_by_itself():
    first = optim.Adam([weights()])
    train(first, 2)
    second = pickle.loads(pickle.dumps(first))
    assert wick.equal(train(second, 2), train(first, 2))


def test_a_tensor_serves_as_the_rate():
    with_tensor = optim.Adam([weights()], wick.tensor(0.25))
    assert wick.equal(train(with_tensor, 2), train(optim.Adam([weights()], 0.25), 2))


def test_a_refused_step_is_not_counted():
    optimizer = optim.Adam([weights()])
    train(optimizer, 1)
    (state,) = optimizer.state.values()
    state["exp_avg"] = wick.zeros(3)
    with pytest.raises(RuntimeError, match=r"Adam: .*exp_avg"):
        optimizer.step()
    assert state["step"] == 1


def test_zero_grad_can_keep_the_tensors():
    optimizer = optim.SGD([param := weights()])
    train(optimizer, 1)
    grad = param.grad
    optimizer.zero_grad(set_to_none=False)
    assert param.grad is grad and not grad.any()
    optimizer.zero_grad()
    assert param.grad is None


def test_step_hooks_run_once_around_a_subclass():
    class Logged(optim.SGD):
        def step(self, note):
            calls.append(note)
            super().step()

    calls = []
    optim.SGD([weights()])
    optimizer = Logged([weights()])
    optimizer.register_step_pre_hook(lambda self, args, kwargs: ((self,), {"note": "replaced"}))
    optimizer.register_step_post_hook(lambda *_: calls.append("after"))
    with register_optimizer_step_pre_hook(lambda *_: calls.append("global")):
        optimizer.step("first")
    optimizer.step("second")
    assert calls == ["global", "replaced", "after", "replaced", "after"]


def test_state_dict_hooks_can_replace_the_state():
    optimizer = optim.SGD([weights()], 0.5)
    optimizer.register_state_dict_post_hook(lambda _, state: {"inner": state})
    optimizer.register_load_state_dict_pre_hook(lambda _, state: state["inner"])
    saved = optimizer.state_dict()
    optimizer.param_groups[0]["lr"] = 1
    optimizer.load_state_dict(saved)
    assert list(saved) == ["inner"] and optimizer.param_groups[0]["lr"] == 0.5


def test_a_subclass_gets_its_state_in_the_parameters_dtype():
    optimizer = Optimizer([param := weights(wick.float16)], {})
    optimizer.load_state_dict({"state": {0: {"past": [wick.ones(2)], "name": "x"}}, "param_groups": [{"params": [0]}]})
    assert optimizer.state[param]["past"][0].dtype == wick.float16 and optimizer.state[param]["name"] == "x"


def test_parallel_lists_are_grouped_by_the_first_ones_dtype():
    tensors = [wick.ones(1), wick.ones(1).double(), wick.ones(1)]
    groups = Optimizer._group_tensors_by_device_and_dtype([tensors, list("abc"), []], with_indices=True)
    assert [(dtype, lists[1:], indices) for (_, dtype), (lists, indices) in groups.items()] == [
        (wick.float32, [["a", "c"], []], [0, 2]),
        (wick.float64, [["b"], []], [1]),
    ]


def test_lbfgs_lets_the_closures_error_through():
    with pytest.raises(ZeroDivisionError):
        optim.LBFGS([weights()]).step(lambda: 1 / 0)


def test_lbfgs_goes_on_from_where_its_closure_puts_the_parameters():
    x = wick.tensor([0.5, 0.25], dtype=wick.float64, requires_grad=True)
    optimizer = optim.LBFGS([x], max_iter=3)

    def closure():
        with wick.no_grad():
            x.clamp_(0, 0.6)
        optimizer.zero_grad()
        loss = (x - x.new_tensor([2, 0])).pow(2).sum()
        loss.backward()
        return loss

    optimizer.step(closure)
    assert x.tolist() == pytest.approx([0.6, 0.6])


def test_adamw_can_be_inspected():
    assert inspect.signature(optim.AdamW).parameters["fused"].default is None


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda p: optim.SGD(p), TypeError, "one tensor"),
        (lambda p: optim.SGD([]), ValueError, "empty"),
        (lambda p: optim.SGD([{"params": {p}}]), TypeError, "set"),
        (lambda p: optim.SGD([p * 2]), ValueError, "leaf"),
        (lambda p: optim.SGD([{"params": p}, {"params": p}]), ValueError, "two groups"),
        (lambda p: optim.SGD([p, ("name", weights())]), ValueError, "names"),
        (lambda p: optim.SGD([p], -1), ValueError, "lr is -1"),
        (lambda p: optim.SGD([p], nesterov=True), ValueError, "nesterov"),
        (lambda p: optim.SGD([{"params": p, "lr": "high"}]).step(), TypeError, "'lr' cannot be 'high'"),
        (lambda p: optim.Adam([p], betas=(0.9, 1)), ValueError, "betas"),
        (lambda p: optim.Adam([p], differentiable=True), NotImplementedError, "differentiate"),
        (lambda p: optim.Muon([wick.ones(2)]), ValueError, "2 dimensions"),
        (lambda p: Optimizer([p], {"lr": required}), ValueError, "no 'lr'"),
        (lambda p: optim.SGD([p]).load_state_dict(optim.SGD([p, weights()]).state_dict()), ValueError, r"\[2\]"),
    ],
)
def test_bad_arguments_are_refused(make, error, message):
    with pytest.raises(error, match=message):
        make(weights())


def test_foreach_functions_take_lists_and_single_values():
    def listed(tensors):
        return [tensor.item() for tensor in tensors]

    values, twos = [wick.tensor(4.0), wick.tensor(9.0)], [wick.tensor(2.0)] * 2
    assert listed(wick._foreach_sqrt(values)) == [2, 3]
    assert listed(wick._foreach_add(values, twos, alpha=3)) == [10, 15]
    assert listed(wick._foreach_addcdiv(values, values, twos, [1, -2])) == [6, 0]
    assert listed(wick._foreach_pow(3, twos)) == [9, 9]
    assert listed(wick._foreach_norm([wick.tensor([[3.0], [4.0]])])) == [5]
    wick._foreach_maximum_(values, 5)
    assert listed(values) == [5, 9]
    with pytest.raises(RuntimeError, match="lengths"):
        wick._foreach_mul_(values, [2])
