import copy
import gc
import pickle
import weakref
from collections import OrderedDict

import pytest

import wick
from wick import nn


class Scale(nn.Module):
    def __init__(self, factor=2.0):
        super().__init__()
        self.factor = nn.Parameter(wick.full((2,), factor))
        self.register_buffer("count", wick.tensor(0))
        self.scratch = nn.Buffer(wick.zeros(1), persistent=False)

    def forward(self, x, shift=0):
        return x * self.factor + shift


def tree():
    root = nn.Module()
    root.first = Scale()
    root.inner = nn.Sequential(Scale(3.0), root.first)
    return root


def names(pairs):
    return [name for name, _ in pairs]


def test_a_parameter_shares_memory_and_has_no_history():
    data = wick.ones(2, requires_grad=True) * 2
    parameter = nn.Parameter(data)
    assert parameter.is_leaf and parameter.requires_grad and parameter.data_ptr() == data.data_ptr()
    assert type(parameter + 1) is wick.Tensor
    assert repr(parameter) == "Parameter containing:\ntensor([2., 2.], requires_grad=True)"


def test_a_tensor_subclass_keeps_its_type_as_a_parameter():
    class Tagged(wick.Tensor):
        pass

    parameter = nn.Parameter(wick.ones(2).as_subclass(Tagged))
    assert type(parameter) is Tagged and isinstance(parameter, nn.Parameter)


def test_listings_go_depth_first_and_show_shared_members_once():
    root = tree()
    assert names(root.named_modules()) == ["", "first", "inner", "inner.0"]
    assert names(root.named_parameters(prefix="m")) == ["m.first.factor", "m.inner.0.factor"]
    assert names(root.named_parameters(remove_duplicate=False))[-1] == "inner.1.factor"
    assert names(root.first.named_buffers()) == ["count", "scratch"]
    assert list(root.parameters(recurse=False)) == []
    visited = []
    root.inner.apply(visited.append)
    assert visited == [root.inner[0], root.first, root.inner]


def test_assignment_moves_a_name_between_kinds():
    module = Scale()
    module.scratch = wick.ones(3)
    assert list(module.state_dict()) == ["factor", "count"]
    module.scratch = nn.Parameter(wick.ones(1))
    assert list(module.state_dict()) == ["factor", "scratch", "count"]
    module.factor = None
    del module.count
    assert list(module.state_dict()) == ["scratch"] and module.factor is None and not hasattr(module, "count")


@pytest.mark.parametrize(
    ("error", "action"),
    [
        (TypeError, lambda m: setattr(m, "factor", wick.ones(2))),
        (TypeError, lambda m: setattr(m, "count", 3)),
        (TypeError, lambda m: m.add_module("child", len)),
        (KeyError, lambda m: m.register_buffer("a.b", None)),
        (KeyError, lambda m: m.register_buffer("factor", None)),
        (KeyError, lambda m: m.register_parameter("forward", None)),
        (AttributeError, lambda m: m.absent),
        (AttributeError, lambda m: m.get_submodule("factor")),
        (AttributeError, lambda m: m.get_parameter("count")),
        (AttributeError, lambda m: m.get_buffer("factor")),
        (AttributeError, lambda m: m.set_submodule("child", Scale(), strict=True)),
        (AttributeError, lambda m: setattr(Scale.__new__(Scale), "child", m)),
        (ValueError, lambda m: m.train("yes")),
        (TypeError, lambda m: m.to(wick.int32)),
        (NotImplementedError, lambda m: nn.Module()(1)),
    ],
)
def test_misuse_raises_and_changes_nothing(error, action):
    module = Scale()
    with pytest.raises(error):
        action(module)
    assert list(module.state_dict()) == ["factor", "count"]


def test_subclasses_can_take_part_in_attribute_lookup():
    class Forwarding(Scale):
        def __getattr__(self, name):
            return "OTHER" if name == "other" else super().__getattr__(name)

        @property
        def broken(self):
            raise KeyError("inside")

    class Intercepting(Scale):
        def __getattribute__(self, name):
            return 7 if name == "seven" else super().__getattribute__(name)

    assert Forwarding().factor.shape == (2,)
    assert Forwarding().other == "OTHER"
    with pytest.raises(KeyError):
        _ = Forwarding().broken
    assert Intercepting().seven == 7 and Intercepting().count == 0


def test_submodules_are_found_and_replaced_by_name():
    root, other = tree(), Scale()
    root.set_submodule("inner.0", other)
    assert root.get_submodule("inner.0") is other and root.get_parameter("inner.0.factor") is other.factor


def test_to_converts_parameters_and_gradients_in_place():
    module = Scale()
    factor = module.factor
    module(wick.ones(2)).sum().backward()
    assert module.to("cpu", wick.float64) is module and module.factor is factor
    assert [t.dtype for t in (factor, factor.grad, module.scratch, module.count)] == [wick.float64] * 3 + [wick.int64]
    assert factor.grad.tolist() == [1, 1]
    assert module.to(wick.ones(1).half()).factor.dtype == wick.float16


def test_the_meta_device_takes_no_values_from_other_holders():
    module = Scale()
    factor = module.factor
    assert module.to("meta").factor.is_meta and factor.tolist() == [2, 2]
    with pytest.raises(NotImplementedError):
        module.to("cpu")
    assert module.to_empty(device="cpu").factor.is_cpu and module.factor.requires_grad


def test_zero_grad_drops_or_clears():
    module = Scale()
    module(wick.ones(2)).sum().backward()
    module.zero_grad(set_to_none=False)
    assert module.factor.grad.tolist() == [0, 0]
    module.zero_grad()
    assert module.factor.grad is None


def test_a_state_dict_shares_memory_and_has_versions():
    root = tree()
    state = root.state_dict()
    assert list(state) == [f"{path}.{name}" for path in ("first", "inner.0", "inner.1") for name in ("factor", "count")]
    assert state._metadata["inner.0"] == {"version": 1}
    assert not state["first.factor"].requires_grad and state["first.factor"].data_ptr() == root.first.factor.data_ptr()


def test_loading_reports_the_keys_that_differ():
    root = tree()
    assert repr(root.load_state_dict(root.state_dict())) == "<All keys matched successfully>"
    state = root.state_dict() | {"inner.0.factor": wick.full((2,), 5.0), "inner.2.x": 1, "first.scratch": wick.ones(1)}
    del state["first.count"]
    assert root.load_state_dict(state, strict=False) == (["first.count"], ["first.scratch", "inner.2.x"])
    assert root.inner[0].factor.tolist() == [5, 5]
    with pytest.raises(RuntimeError, match=r"first\.count"):
        root.load_state_dict(state)
    with pytest.raises(RuntimeError, match=r"size mismatch for first\.factor"):
        root.load_state_dict({"first.factor": wick.ones(1)}, strict=False)


def test_assign_takes_the_tensors_of_the_state_dict():
    with wick.device("meta"):
        module = Scale()
    state = Scale(4.0).double().state_dict()
    with pytest.warns(UserWarning, match="assign"):
        module.load_state_dict(state)
    module.load_state_dict(state, assign=True)
    assert module.factor.data_ptr() == state["factor"].data_ptr() and module.factor.requires_grad


def test_extra_state_and_state_dict_hooks():
    class Counter(nn.Module):
        steps = 0

        def get_extra_state(self):
            return {"steps": self.steps}

        def set_extra_state(self, state):
            self.steps = state["steps"]

    source, target = nn.Sequential(Counter()), nn.Sequential(Counter())
    source[0].register_state_dict_pre_hook(lambda module, prefix, keep_vars: setattr(module, "steps", 3))
    source.register_state_dict_post_hook(lambda module, state, *_: state.update(old=state.pop("0._extra_state"), x=1))
    target.register_load_state_dict_pre_hook(lambda module, state, *_: state.update({"0._extra_state": state["old"]}))
    target.register_load_state_dict_post_hook(lambda module, keys: keys.unexpected_keys.clear())
    state = source.state_dict()
    target.load_state_dict(state)
    assert target[0].steps == 3 and list(state) == ["old", "x"]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda module: pickle.loads(pickle.dumps(module))])
def test_a_copy_keeps_ties_and_shares_nothing(duplicate):
    root = tree().eval()
    root.inner[0].factor = root.first.factor
    twin = duplicate(root)
    assert twin.inner[1] is twin.first and twin.inner[0].factor is twin.first.factor and not twin.first.training
    assert type(twin.first.factor) is nn.Parameter and twin.first.factor.tolist() == [2, 2]
    assert twin.first.factor.data_ptr() != root.first.factor.data_ptr()


def test_repr_nests_and_folds_equal_neighbours():
    root = nn.ModuleDict({"blocks": nn.ModuleList([nn.ReLU(), nn.ReLU(), nn.Sequential(nn.Tanh())])})
    root["value"] = nn.ParameterList([wick.ones(2, 3), 1])
    assert repr(root).replace("wick.", "torch.").splitlines() == [
        "ModuleDict(",
        "  (blocks): ModuleList(",
        "    (0-1): 2 x ReLU()",
        "    (2): Sequential(",
        "      (0): Tanh()",
        "    )",
        "  )",
        "  (value): ParameterList(",
        "      (0): Parameter containing: [torch.float32 of size 2x3]",
        "      (1): Object of type: int",
        "  )",
        ")",
    ]


def test_forward_hooks_run_in_order_and_replace_values():
    module, x = Scale(), wick.ones(2)
    module.register_forward_pre_hook(lambda m, args: args[0] + 1)
    module.register_forward_pre_hook(lambda m, args, kw: ((args[0] * 3,), {"shift": 1}), prepend=True, with_kwargs=True)
    with module.register_forward_hook(lambda m, args, kwargs, out: out * 10 + kwargs["shift"], with_kwargs=True):
        assert module(x).tolist() == [91, 91]
    assert module(x).tolist() == [9, 9]


def test_only_always_call_hooks_run_after_an_error():
    module, seen = Scale(), []
    module.register_forward_hook(lambda m, args, out: seen.append("usual"))
    module.register_forward_hook(lambda m, args, out: seen.append(out), always_call=True)
    with pytest.raises(RuntimeError):
        module(wick.ones(3))
    assert seen == [None]


def test_global_hooks_apply_until_removed():
    seen = []
    hooks = nn.modules.module
    with (
        hooks.register_module_forward_hook(lambda m, args, out: seen.append(type(m))),
        hooks.register_module_parameter_registration_hook(lambda m, name, p: nn.Parameter(p * 2)),
    ):
        model = nn.Sequential(Scale())
        model(wick.ones(2))
    assert model(wick.ones(2)).tolist() == [4, 4] and seen == [Scale, nn.Sequential]


def test_full_backward_hooks_see_and_replace_gradients():
    module, x, seen = Scale(), wick.ones(2, requires_grad=True), []

    def negate(m, grad_input, grad_output):
        seen.append((grad_input[0].tolist(), grad_input[1], grad_output[0].tolist()))
        return -grad_input[0], None

    module.register_full_backward_pre_hook(lambda m, grad_output: (grad_output[0] * 3,))
    module.register_full_backward_hook(negate)
    (module(x, 5) + x).sum().backward()
    assert seen == [([6, 6], None, [3, 3])]
    assert x.grad.tolist() == [-5, -5] and module.factor.grad.tolist() == [3, 3]


@pytest.mark.filterwarnings("ignore:Full backward hook")
def test_a_backward_hook_runs_though_no_input_needs_a_gradient():
    module, seen = Scale(), []
    module.register_full_backward_hook(lambda m, grad_input, grad_output: seen.append(grad_input))
    module(wick.ones(2)).sum().backward()
    assert seen == [(None,)]


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_older_backward_hook_works_with_an_in_place_layer():
    relu, x = nn.ReLU(inplace=True), wick.tensor([-1.0, 2.0, 3.0], requires_grad=True)
    relu.register_backward_hook(lambda m, grad_input, grad_output: (grad_input[0].clamp(min=0),))
    relu(x * 1).backward(wick.tensor([1.0, -1.0, 4.0]))
    assert x.grad.tolist() == [0, 0, 4]


def test_a_module_with_hooks_is_collected():
    module = Scale()
    module.register_full_backward_hook(lambda *args: None)
    module.output = module(wick.ones(2, requires_grad=True))
    reference = weakref.ref(module)
    del module
    gc.collect()
    assert reference() is None


def test_a_new_hook_does_not_replace_an_unpickled_one():
    module = Scale()
    module._forward_hooks[wick.utils.hooks.RemovableHandle.next_id] = lambda m, args, out: out + 1
    module.register_forward_hook(lambda m, args, out: out * 10)
    assert module(wick.ones(2)).tolist() == [30, 30]


def test_a_compiled_module_follows_its_weights_and_can_be_copied():
    module = Scale()
    module.compile()
    assert module(wick.ones(2)).tolist() == [2, 2]
    twin = copy.deepcopy(module)
    module.factor.data.fill_(5)
    assert module(wick.ones(2)).tolist() == [5, 5] and twin(wick.ones(2)).tolist() == [2, 2]


@pytest.mark.parametrize("kind", [lambda modules: nn.Sequential(*modules), nn.ModuleList])
def test_sequences_of_modules_behave_as_lists(kind):
    a, b, c, d = (Scale() for _ in range(4))
    modules = kind([a, b]).append(c)
    modules.insert(-1, d)
    assert list(modules) == [a, b, d, c] and list(modules[1::2]) == [b, c] and modules[-2] is d
    del modules[0]
    assert modules.pop(1) is d and names(modules.named_children()) == ["0", "1"]
    modules[-1] = a
    assert list(modules + modules) == [b, a, b, a]
    with pytest.raises(IndexError):
        modules[2]


def test_sequential_keeps_names_and_repeats():
    model = nn.Sequential(Scale(3.0))
    assert (model * 2)(wick.ones(2)).tolist() == [9, 9]
    assert names(nn.Sequential(OrderedDict(a=Scale(), b=Scale()))[1:].named_children()) == ["b"]


def test_appending_to_a_slice_loses_no_module():
    assert len(nn.Sequential(Scale(), Scale())[1:].append(Scale())) == 2


def test_containers_of_parameters_register_their_tensors():
    values = nn.ParameterList([wick.ones(1), "text"]).append(wick.zeros(2))
    assert names(values.named_parameters()) == ["0", "2"] and values[1] == "text" and values[-1].shape == (2,)
    entries = nn.ParameterDict({"b": wick.ones(1), "a": wick.ones(2)})
    entries |= nn.ParameterDict({"c": None})
    assert list(entries) == ["a", "b", "c"] and entries.pop("a").shape == (2,)
    assert list(entries.state_dict()) == ["b"] and entries.get("a", 4) == 4


class LazyScale(nn.modules.lazy.LazyModuleMixin, Scale):
    cls_to_become = Scale

    def __init__(self):
        super().__init__()
        self.factor = nn.UninitializedParameter()

    def initialize_parameters(self, x):
        if self.has_uninitialized_params():
            self.factor.materialize(x.shape)
            nn.init.constant_(self.factor, 3)


def test_a_lazy_module_takes_its_shape_from_the_first_input():
    module = copy.deepcopy(LazyScale().double())
    factor = module.factor
    with pytest.raises(ValueError):
        factor + 1
    assert module(wick.ones(3)).tolist() == [3, 3, 3]
    assert type(module) is Scale and module.factor is factor and type(factor) is nn.Parameter
    assert factor.dtype == wick.float64 and not module._forward_pre_hooks


def test_a_lazy_module_takes_its_shape_from_a_state_dict():
    module = pickle.loads(pickle.dumps(LazyScale()))
    module.load_state_dict(LazyScale().state_dict())
    assert module.has_uninitialized_params()
    module.load_state_dict(Scale(7.0).state_dict())
    assert module(wick.ones(2)).tolist() == [7, 7]


@pytest.mark.cuda
def test_a_module_moves_to_a_gpu_with_its_gradients():
    module = Scale()
    factor = module.factor
    module(wick.ones(2)).sum().backward()
    result = nn.DataParallel(module, device_ids=[0])(wick.ones(2), shift=wick.ones(2))
    assert result.is_cuda and result.tolist() == [3, 3]
    assert module.factor is factor and factor.grad.is_cuda and module.count.is_cuda
    assert nn.utils.clip_grad_norm_(factor, 1, norm_type=1).item() == 2
    assert module.cpu().factor.grad.tolist() == pytest.approx([0.5, 0.5], rel=1e-5)
    with pytest.warns(UserWarning, match="only the first"):
        assert nn.DataParallel(module, device_ids=[0, 1])(wick.ones(2)).device == wick.device("cuda:0")


@pytest.mark.parametrize("wrapper", [nn.DataParallel, nn.parallel.DistributedDataParallel])
def test_parallel_wrappers_run_the_module(wrapper):
    wrapped = wrapper(Scale(), [0] if wick.cuda.is_available() and wrapper is nn.DataParallel else None)
    assert wrapped(wick.ones(2), shift=1).tolist() == [3, 3]
    assert list(wrapped.state_dict()) == ["module.factor", "module.count"]


def test_several_processes_are_refused(monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(NotImplementedError, match="WORLD_SIZE"):
        nn.parallel.DistributedDataParallel(Scale())
