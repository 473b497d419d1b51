"""`nn.functional` against NumPy, and against values that PyTorch gave."""

import math
import pickle

import numpy as np
import pytest

import wick
import wick.nn.functional as F
from wick import nn
from wick.nn.attention import SDPBackend, sdpa_kernel


def randn(*sizes):
    return wick.randn(sizes, dtype=wick.float64)


def assert_near(tensor, expected):
    np.testing.assert_allclose(np.array(tensor.tolist()), np.array(expected, dtype=float), 1e-6, 1e-6, strict=True)


def softmax(x, axis):
    return np.exp(x) / np.exp(x).sum(axis, keepdims=True)


@pytest.mark.parametrize(
    ("function", "settings", "formula"),
    [
        (F.relu, (), lambda x: np.maximum(x, 0)),
        (F.relu6, (), lambda x: x.clip(0, 6)),
        (F.leaky_relu, (0.2,), lambda x: np.where(x > 0, x, 0.2 * x)),
        (F.rrelu, (0.1, 0.3), lambda x: np.where(x > 0, x, 0.2 * x)),
        (F.threshold, (1, 9), lambda x: np.where(x > 1, x, 9)),
        (F.hardtanh, (-2, 3), lambda x: x.clip(-2, 3)),
        (F.elu, (2,), lambda x: np.where(x > 0, x, 2 * np.expm1(x))),
        (F.celu, (2,), lambda x: np.where(x > 0, x, 2 * np.expm1(x / 2))),
        (F.silu, (), lambda x: x / (1 + np.exp(-x))),
        (F.mish, (), lambda x: x * np.tanh(np.log1p(np.exp(x)))),
        (F.hardsigmoid, (), lambda x: (x / 6 + 0.5).clip(0, 1)),
        (F.hardswish, (), lambda x: x * (x / 6 + 0.5).clip(0, 1)),
    ],
)
def test_an_activation_overwrites_its_input_only_when_asked(function, settings, formula):
    x = wick.linspace(-8, 8, 14, dtype=wick.float64)
    before = x.numpy().copy()
    assert_near(function(x, *settings), formula(before))
    assert_near(x, before)
    assert function(x, *settings, inplace=True) is x
    assert_near(x, formula(before))


def test_composed_functions():
    x = randn(2, 3, 4)
    a = x.numpy()
    assert_near(F.softsign(x), a / (1 + abs(a)))
    assert_near(F.tanhshrink(x), a - np.tanh(a))
    assert_near(F.softmin(x, 2), softmax(-a, 2))
    assert_near(F.normalize(x, 1, -1), a / abs(a).sum(-1, keepdims=True))
    assert_near(F.normalize(x, dim=(1, 2)), a / np.sqrt((a**2).sum((1, 2), keepdims=True)))
    assert_near(F.lp_pool1d(x, 2, 2), np.hypot(a[..., ::2], a[..., 1::2]))
    assert_near(F.lp_pool1d(x, math.inf, 2), np.maximum(abs(a[..., ::2]), abs(a[..., 1::2])))
    assert_near(F.local_response_norm(x, 5, 10, 0.5, 3), a / np.sqrt(3 + 2 * (a**2).sum(1, keepdims=True)))


def test_a_temperature_a_power_and_a_margin_can_be_learnt():
    tau, power, margin = (wick.tensor(2.0, requires_grad=True) for _ in range(3))
    x = wick.tensor([[3.0, 4]])
    (F.gumbel_softmax(x, tau).max() + F.lp_pool1d(x, power, 2).sum()).backward()
    F.triplet_margin_with_distance_loss(x, x, x, margin=margin).backward()
    assert tau.grad < 0 and margin.grad == 1
    assert_near(power.grad, 5 * ((9 * math.log(3) + 16 * math.log(4)) / 50 - math.log(25) / 4))


def test_a_function_that_cpp_composes_keeps_a_subclass():
    class Image(wick.Tensor):
        pass

    assert type(F.normalize(randn(2, 3).as_subclass(Image))) is Image


def test_softmax_warns_when_it_guesses_the_dimension():
    x = randn(2, 3, 4)
    with pytest.warns(UserWarning, match="pass dim"):
        assert_near(F.softmax(x), softmax(x.numpy(), 0))


def test_hard_gumbel_samples_follow_the_probabilities_and_have_a_gradient():
    logits = wick.tensor([0.1, 0.3, 0.6]).log().requires_grad_()
    samples = F.gumbel_softmax(logits.expand(20000, 3), hard=True)
    assert set(samples.flatten().tolist()) == {0, 1}
    assert samples.mean(0).tolist() == pytest.approx([0.1, 0.3, 0.6], abs=0.02)
    samples[:, 0].sum().backward()
    assert logits.grad[0] > 0 > logits.grad[1]


@pytest.mark.parametrize(
    ("function", "sizes"), [(F.dropout1d, (8, 9, 3)), (F.dropout1d, (64, 3)), (F.dropout3d, (64, 1, 1, 3))]
)
def test_channel_dropout_drops_whole_channels(function, sizes):
    channels = function(wick.ones(sizes), 0.5).reshape(-1, 3).tolist()
    assert set(map(tuple, channels)) == {(0, 0, 0), (2, 2, 2)}


def test_unpooling_puts_the_maxima_back():
    x = wick.tensor([[1.0, 5, 7, 2, 9]])
    values, indices = F.max_pool1d(x, 2, return_indices=True)
    assert F.max_unpool1d(values, indices, 2).tolist() == [[0, 5, 7, 0]]
    assert F.max_unpool1d(values, indices, 2, output_size=x.shape).tolist() == [[0, 5, 7, 0, 0]]


def test_adaptive_pooling_keeps_a_size_of_none():
    x = randn(2, 3, 4)
    assert_near(F.adaptive_avg_pool2d(x, (None, 1)), x.numpy().mean(2, keepdims=True))
    assert_near(F.adaptive_max_pool2d(x, (1, None)), x.numpy().max(1, keepdims=True))


def test_fractional_pooling_gives_elements_at_its_indices():
    x = randn(2, 7, 9)
    values, indices = F.fractional_max_pool2d(x, 2, output_ratio=0.5, return_indices=True)
    assert values.shape == (2, 3, 4)
    assert wick.equal(values.flatten(1), x.flatten(1).gather(1, indices.flatten(1)))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"size": 4}, [0, 0, 3, 9]),
        ({"size": 4, "mode": "nearest-exact"}, [0, 3, 3, 9]),
        ({"size": 5, "mode": "linear", "align_corners": True}, [0, 1.5, 3, 6, 9]),
        ({"scale_factor": 0.8, "mode": "area"}, [1.5, 6]),
        ({"scale_factor": 0.8, "mode": "linear"}, [0.375, 5.25]),
        ({"scale_factor": 0.8, "mode": "linear", "recompute_scale_factor": True}, [0.75, 7.5]),
    ],
)
def test_interpolate(settings, expected):
    assert_near(F.interpolate(wick.tensor([[[0.0, 3, 9]]]), **settings)[0, 0], expected)


def test_an_affine_grid_mirrors_an_image():
    x = randn(1, 2, 3, 4)
    grid = F.affine_grid(wick.tensor([[[-1, 0, 0], [0, 1, 0]]], dtype=x.dtype), x.shape, align_corners=False)
    assert_near(F.grid_sample(x, grid, align_corners=False), x.numpy()[..., ::-1])


def test_fold_undoes_unfold_of_windows_that_do_not_overlap():
    x = randn(2, 3, 4, 6)
    assert wick.equal(F.fold(F.unfold(x, (2, 3), stride=(2, 3)), (4, 6), (2, 3), stride=(2, 3)), x)


def test_embedding_shrinks_the_rows_that_it_reads_and_spares_the_padding_row():
    table = wick.tensor([[3.0, 4], [6, 8], [0, 0.5]], requires_grad=True)
    F.embedding(wick.tensor([0, 2]), table, padding_idx=-1, max_norm=1).sum().backward()
    assert_near(table, [[0.6, 0.8], [6, 8], [0, 0.5]])
    assert table.grad.tolist() == [[1, 1], [0, 0], [0, 0]]


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_embedding_bag(mode):
    table = randn(5, 3)
    expected = [getattr(np, mode)(table.numpy()[bag], 0) for bag in ([4, 0], [1, 2, 2])]
    assert_near(F.embedding_bag(wick.tensor([4, 0, 1, 2, 2]), table, wick.tensor([0, 2]), mode=mode), expected)


def test_weighted_regression_losses_are_pytorchs():
    x, target, weight = wick.tensor([1.0, 2, 3, 5]), wick.zeros(4), wick.tensor([1.0, 2, 3, 4])
    assert_near(F.mse_loss(x, target, weight=weight), 13.6)
    assert_near(F.l1_loss(x, target, weight=weight), 3.4)
    assert_near(F.huber_loss(x, target, weight=weight), 7.25)


def test_cross_entropy_with_weights_and_an_ignored_class():
    logits, weight = randn(3, 4), wick.tensor([1, 2, 3, 4], dtype=wick.float64)
    log_probs = np.log(softmax(logits.numpy(), 1))
    loss = F.cross_entropy(logits, wick.tensor([3, 0, 1]), weight, ignore_index=0)
    assert_near(loss, -(4 * log_probs[0, 3] + 2 * log_probs[2, 1]) / 6)


def test_batchmean_divides_by_the_samples():
    p, q = softmax(randn(3, 4).numpy(), 1), softmax(randn(3, 4).numpy(), 1)
    assert_near(F.kl_div(wick.tensor(np.log(q)), wick.tensor(p), reduction="batchmean"), (p * np.log(p / q)).sum() / 3)


def test_a_variance_below_the_bound_still_gets_a_gradient():
    var = wick.tensor([0.1], requires_grad=True)
    loss = F.gaussian_nll_loss(wick.tensor([2.0]), wick.zeros(1), var, eps=0.5)
    loss.backward()
    assert_near(loss, (math.log(0.5) + 8) / 2)
    assert_near(var.grad, [-7])
    assert_near(var, [0.1])


def test_a_triplet_loss_calls_the_distance_that_it_is_given():
    anchor, positive, negative = wick.tensor([[0.0, 0], [1, 3], [2, 1]])
    settings = {"distance_function": lambda a, b: (a - b).abs(), "reduction": "none"}
    assert F.triplet_margin_with_distance_loss(anchor, positive, negative, **settings).tolist() == [0, 3]


def test_losses_warn_of_broadcasting_and_of_deprecated_flags():
    with pytest.warns(UserWarning, match="broadcast"):
        F.mse_loss(randn(3, 1), randn(3))
    with pytest.warns(UserWarning, match="reduction='sum'"):
        assert F.l1_loss(wick.ones(3), wick.zeros(3), size_average=False) == 3


def test_choosing_an_attention_backend_changes_nothing():
    q, k, v = randn(3, 1, 5, 4)
    with sdpa_kernel([SDPBackend.MATH, SDPBackend.FLASH_ATTENTION]):
        result = F.scaled_dot_product_attention(q, k, v)
    assert_near(result, softmax(q.numpy() @ k.mT.numpy() / 2, -1) @ v.numpy())


def test_the_gradients_of_a_convolution_are_autograds():
    x, weight, incoming = randn(2, 4, 7).requires_grad_(), randn(6, 2, 3).requires_grad_(), randn(2, 6, 4)
    F.conv1d(x, weight, None, 2, 1, 1, 2).backward(incoming)
    assert_near(nn.grad.conv1d_input(x.shape, weight, incoming, 2, 1, 1, 2), x.grad.tolist())
    assert_near(nn.grad.conv1d_weight(x, weight.shape, incoming, 2, 1, 1, 2), weight.grad.tolist())


@pytest.mark.parametrize("function", [F.relu, F.gelu, F.softsign, F.max_pool2d, F.lp_pool1d])
def test_a_function_can_be_pickled(function):
    assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda x: F.dropout(x, 2)),
        (ValueError, lambda x: F.hardtanh(x, 1, 0)),
        (ValueError, lambda x: F.batch_norm(x[:1, :, 0], None, None, training=True)),
        (ValueError, lambda x: F.instance_norm(x[..., :1])),
        (ValueError, lambda x: F.mse_loss(x, x, reduction="average")),
        (ValueError, lambda x: F.binary_cross_entropy_with_logits(x, x[0])),
        (ValueError, lambda x: F.gaussian_nll_loss(x, x, -1.0)),
        (ValueError, lambda x: F.cross_entropy(x[0], wick.tensor([0]))),
        (IndexError, lambda x: F.cross_entropy(x[0], wick.tensor([0, 1, 4]))),
        (ValueError, lambda x: F.interpolate(x)),
        (ValueError, lambda x: F.interpolate(x, (2, 2))),
        (ValueError, lambda x: F.interpolate(x, 2, align_corners=True)),
        (NotImplementedError, lambda x: F.interpolate(x, 2, mode="bilinear")),
        (ValueError, lambda x: F.max_unpool1d(x, x.long(), 2, output_size=[20])),
        (AssertionError, lambda x: F.embedding(x.long(), x[0], padding_idx=3)),
        (ValueError, lambda x: F.embedding_bag(x.long(), x[0])),
    ],
)
def test_bad_arguments_raise_pytorchs_exceptions(error, call):
    with pytest.raises(error, match=r"^\w+: "):
        call(wick.ones(2, 3, 4))
