import copy
import math

import pytest

import wick
from wick import nn
from wick.nn import init
from wick.nn.utils import parametrizations, parametrize, prune, rnn
from wick.testing import assert_close


def linear(rows):
    layer = nn.Linear(len(rows[0]), len(rows), bias=False)
    layer.weight.data = wick.tensor(rows, dtype=wick.float32)
    return layer


RANDOM_FILLS = [
    (init.xavier_uniform_, {"gain": 2}, 2 * math.sqrt(2 / (80 + 400))),
    (init.xavier_normal_, {}, math.sqrt(2 / (80 + 400))),
    (init.kaiming_uniform_, {"a": 1}, math.sqrt(1 / 80)),
    (init.kaiming_normal_, {"mode": "fan_out", "nonlinearity": "relu"}, math.sqrt(2 / 400)),
    (init.kaiming_normal_, {"nonlinearity": "selu"}, 0.75 / math.sqrt(80)),
    (init.trunc_normal_, {"a": -1, "b": 1}, 0.53956),
    (init.orthogonal_, {}, math.sqrt(1 / 100)),
    (init.uniform_, {}, math.sqrt(1 / 12)),
    (init.normal_, {"std": 3}, 3),
]


@pytest.mark.parametrize(("fill", "options", "deviation"), RANDOM_FILLS)
def test_initializers_have_their_deviation_and_use_the_generator(fill, options, deviation):
    weight, before = nn.Parameter(wick.empty(100, 20, 4)), wick.get_rng_state()
    assert fill(weight, **options, generator=wick.Generator().manual_seed(1)) is weight
    assert weight.std().item() == pytest.approx(deviation, rel=0.03)
    assert wick.get_rng_state().equal(before)


def test_structured_initializers():
    assert init.eye_(wick.empty(2, 3)).tolist() == [[1, 0, 0], [0, 1, 0]]
    assert init.dirac_(wick.empty(2, 1, 3), groups=2).tolist() == [[[0, 1, 0]]] * 2
    assert (init.sparse_(wick.empty(10, 3), 0.25) == 0).sum(0).tolist() == [3, 3, 3]


@pytest.mark.parametrize(
    "action",
    [
        lambda: init.calculate_gain("gelu"),
        lambda: init.xavier_normal_(wick.empty(3)),
        lambda: init.kaiming_normal_(wick.empty(3, 3), mode="both"),
        lambda: init.dirac_(wick.empty(3, 3, 3), groups=2),
    ],
)
def test_initializers_refuse_what_they_cannot_fill(action):
    with pytest.raises(ValueError):
        action()


def with_gradients(*gradients):
    parameters = [nn.Parameter(wick.zeros(len(values))) for values in gradients]
    for parameter, values in zip(parameters, gradients, strict=True):
        parameter.grad = wick.tensor(values)
    return [*parameters, nn.Parameter(wick.zeros(1))]


def test_clipping_by_norm_and_by_value():
    parameters = with_gradients([3.0, 0.0], [-4.0])
    assert_close(nn.utils.clip_grad_norm_(parameters, 10, math.inf), wick.tensor(4.0))
    assert_close(nn.utils.clip_grad_norm_(iter(parameters), 1), wick.tensor(5.0))
    assert_close(parameters[1].grad, wick.tensor([-0.8]))
    nn.utils.clip_grad_value_(parameters[0], 0.5)
    assert parameters[0].grad.tolist() == [0.5, 0]
    assert nn.utils.clip_grad_norm_(parameters[2], 1) == 0
    with pytest.raises(RuntimeError, match="non-finite"):
        nn.utils.clip_grad_norm_(with_gradients([math.nan]), 1, error_if_nonfinite=True)


def test_parameters_go_to_a_vector_and_back():
    layer = nn.utils.skip_init(nn.Linear, 2, 2)
    nn.utils.vector_to_parameters(wick.arange(6.0), layer.parameters())
    assert layer.bias.tolist() == [4, 5]
    assert nn.utils.parameters_to_vector(layer.parameters()).tolist() == [0, 1, 2, 3, 4, 5]


def test_sequences_are_packed_longest_first_and_come_back_in_order():
    sequences = [wick.tensor([1]), wick.tensor([2, 3, 4]), wick.tensor([5, 6])]
    packed = rnn.pack_sequence(sequences, enforce_sorted=False)
    assert [part.tolist() for part in packed] == [[2, 5, 1, 3, 6, 4], [3, 2, 1], [1, 2, 0], [2, 0, 1]]
    padded, lengths = rnn.pad_packed_sequence(packed.float(), batch_first=True, padding_value=-1, total_length=4)
    assert padded.tolist() == [[1, -1, -1, -1], [2, 3, 4, -1], [5, 6, -1, -1]] and lengths.tolist() == [1, 3, 2]
    assert_close(rnn.unpack_sequence(copy.deepcopy(packed)), sequences)
    with pytest.raises(RuntimeError):
        rnn.pack_sequence(sequences)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_weight_norm_trains_lengths_and_both_forms_share_files():
    layer = nn.utils.weight_norm(linear([[3, 4], [0, 2]]))
    assert layer.weight_g.tolist() == [[5], [2]]
    layer.weight_g.data.fill_(10)
    layer(wick.ones(2)).sum().backward()
    assert_close(layer.weight_g.grad, wick.tensor([[1.4], [1.0]]))
    other = parametrizations.weight_norm(nn.Linear(2, 2, bias=False))
    other.load_state_dict(layer.state_dict())
    nn.utils.remove_weight_norm(layer)
    assert list(layer.state_dict()) == ["weight"]
    assert other.weight.tolist() == layer.weight.tolist() == [[6, 8], [0, 10]]


@pytest.mark.parametrize("normalize", [nn.utils.spectral_norm, parametrizations.spectral_norm])
def test_spectral_norm_converges_in_training_only(normalize):
    layer = normalize(linear([[4, 0, 0], [0, 1, 0]]), n_power_iterations=5)
    (layer(wick.ones(3)) + layer(wick.ones(3))).sum().backward()
    assert_close(layer(wick.ones(3)), wick.tensor([1, 0.25]))
    layer.eval()
    next(layer.parameters()).data[1, 1] = 8
    assert_close(layer(wick.ones(3)), wick.tensor([1.0, 2.0]))


class Doubled(nn.Module):
    calls = 0

    def forward(self, x):
        self.calls += 1
        return x * 2

    def right_inverse(self, x):
        return x / 2


def test_a_parametrized_tensor_is_computed_assigned_cached_and_restored():
    layer, doubled = linear([[4]]), Doubled()
    weight = layer.weight
    parametrize.register_parametrization(layer, "weight", doubled)
    assert list(layer.state_dict()) == ["parametrizations.weight.original"] and weight.item() == 2
    layer.weight = wick.tensor([[6.0]])
    doubled.calls = 0
    with parametrize.cached():
        assert (layer.weight + layer.weight).item() == 12 and doubled.calls == 1
    parametrize.remove_parametrizations(layer, "weight")
    assert type(layer) is nn.Linear and layer.weight is weight and weight.item() == 6


def test_a_copy_keeps_a_parametrization_that_the_original_loses():
    layer = parametrize.register_parametrization(linear([[4]]), "weight", Doubled())
    twin = copy.deepcopy(layer)
    parametrize.remove_parametrizations(layer, "weight", leave_parametrized=False)
    assert (layer.weight.item(), twin.weight.item()) == (2, 4)


def test_a_parametrization_that_changes_the_shape_is_refused():
    layer = linear([[4]])
    with pytest.raises(ValueError):
        parametrize.register_parametrization(layer, "weight", nn.Flatten(0))
    assert not parametrize.is_parametrized(layer) and layer.weight.tolist() == [[4]]


@pytest.mark.parametrize("sizes", [(3, 3), (2, 4), (4, 2)])
@pytest.mark.parametrize(
    ("method", "has_base"), [("matrix_exp", True), ("cayley", True), ("householder", True), ("householder", False)]
)
def test_an_orthogonal_weight_can_be_assigned_and_stays_orthogonal(sizes, method, has_base):
    layer = parametrizations.orthogonal(nn.Linear(*sizes), "weight", method, use_trivialization=has_base)
    layer.weight = target = init.orthogonal_(wick.empty_like(layer.weight))
    assert_close(layer.weight, target)
    layer(wick.ones(sizes[0]))[0].backward()
    original = layer.parametrizations.weight.original
    original.data -= original.grad
    assert not wick.allclose(layer.weight, target)
    assert_close(wick.linalg.svdvals(layer.weight), wick.ones(min(sizes)))


def test_pruning_adds_up_and_can_be_made_permanent():
    layer = linear([[1, -6, 3], [4, 2, -5]])
    weight = layer.weight
    prune.l1_unstructured(layer, "weight", 2)
    prune.l1_unstructured(layer, "weight", 0.25)
    assert layer.weight_mask.tolist() == [[0, 1, 0], [1, 0, 1]] and layer.weight_orig is weight
    prune.ln_structured(layer, "weight", 1, n=1, dim=1)
    assert layer(wick.ones(3)).tolist() == [-6, -5] and prune.is_pruned(layer)
    prune.remove(layer, "weight")
    assert layer.weight is weight and weight.tolist() == [[0, -6, 0], [0, 0, -5]] and not prune.is_pruned(layer)


def test_global_and_random_pruning():
    small, large = linear([[1, 2, 9]]), linear([[3, 8], [7, 6]])
    prune.global_unstructured([(small, "weight"), (large, "weight")], prune.L1Unstructured, amount=3)
    assert small.weight.tolist() == [[0, 0, 9]] and large.weight.tolist() == [[0, 8], [7, 6]]
    assert prune.random_unstructured(large, "weight", 2).weight_mask.sum() == 1
    assert sorted(prune.random_structured(nn.Linear(3, 2), "weight", 1, 0).weight_mask.sum(1).tolist()) == [0, 3]
    with pytest.raises(ValueError):
        prune.l1_unstructured(small, "weight", 2)


@pytest.mark.parametrize(
    ("layer", "fuse", "sizes"),
    [
        (nn.Linear, nn.utils.fuse_linear_bn_eval, (5, 2)),
        (lambda *n: nn.Conv1d(*n, 2, bias=False), nn.utils.fuse_conv_bn_eval, (5, 2, 4)),
        (lambda *n: nn.ConvTranspose1d(*n, 2), lambda *m: nn.utils.fuse_conv_bn_eval(*m, True), (5, 2, 4)),
    ],
)
def test_a_fused_layer_gives_the_result_of_both(layer, fuse, sizes):
    model, x = nn.Sequential(layer(2, 3), nn.BatchNorm1d(3)), wick.randn(sizes)
    for parameter in model[1].parameters():
        init.normal_(parameter)
    model(x)
    assert_close(fuse(*model.eval())(x), model(x))
