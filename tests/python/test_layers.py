"""The layers' settings, parameters and state. The texts of `repr` are those that PyTorch gave."""

import copy
import math
import pickle

import pytest

import wick
import wick.nn.functional as F
from wick import nn
from wick.nn.modules.utils import _pair, consume_prefix_in_state_dict_if_present
from wick.testing import assert_close


@pytest.mark.parametrize(
    ("layer", "settings"),
    [
        (nn.Linear(2, 3, False), "in_features=2, out_features=3, bias=False"),
        (nn.ReLU(), ""),
        (nn.LeakyReLU(inplace=True), "negative_slope=0.01, inplace=True"),
        (nn.GELU(), "approximate='none'"),
        (nn.Conv1d(2, 4, 3, padding="valid"), "2, 4, kernel_size=(3,), stride=(1,), padding=valid"),
        (
            nn.Conv2d(2, 4, 3, 2, (1, 2), 2, 2, False, "reflect"),
            "2, 4, kernel_size=(3, 3), stride=(2, 2), padding=(1, 2), dilation=(2, 2), groups=2, bias=False, "
            "padding_mode=reflect",
        ),
        (nn.BatchNorm1d(3), "3, eps=1e-05, momentum=0.1, affine=True, bias=True, track_running_stats=True"),
        (nn.LayerNorm(3), "(3,), eps=1e-05, elementwise_affine=True, bias=True"),
        (nn.MaxPool1d(2), "kernel_size=2, stride=2, padding=0, dilation=1, ceil_mode=False"),
        (nn.ConstantPad2d(1, 2), "padding=(1, 1, 1, 1), value=2"),
        (nn.ZeroPad1d(1), "(1, 1)"),
        (nn.Embedding(3, 4, -1, 1.0), "3, 4, padding_idx=2, max_norm=1.0"),
        (nn.LSTM(2, 3, 2, proj_size=1, bidirectional=True), "2, 3, proj_size=1, num_layers=2, bidirectional=True"),
        (nn.RNNCell(2, 3, False, "relu"), "2, 3, bias=False, nonlinearity=relu"),
        (nn.Upsample(scale_factor=2), "scale_factor=2.0, mode='nearest'"),
    ],
)
def test_repr_survives_pickling(layer, settings):
    assert repr(layer) == repr(pickle.loads(pickle.dumps(layer))) == f"{type(layer).__name__}({settings})"


@pytest.mark.parametrize(
    ("make", "fan_in"),
    [
        (lambda: nn.Linear(16, 300), 16),
        (lambda: nn.Bilinear(9, 2, 300), 9),
        (lambda: nn.Conv2d(4, 300, 3, groups=2), 18),
        (lambda: nn.ConvTranspose1d(4, 300, 2), 600),
        (lambda: nn.GRU(3, 100), 100),
        (lambda: nn.LSTMCell(3, 100), 100),
    ],
)
def test_parameters_start_uniform_within_the_inverse_root_of_the_fan_in(make, fan_in):
    for parameter in make().parameters():
        scaled = parameter.detach() * math.sqrt(fan_in)
        assert -1 <= scaled.min() < -0.9 and 0.9 < scaled.max() <= 1


def test_same_padding_puts_an_odd_element_last():
    layer = nn.Conv1d(1, 1, 2, padding="same", padding_mode="circular", bias=False)
    nn.init.ones_(layer.weight)
    assert layer(wick.tensor([[1.0, 2, 4]])).tolist() == [[3, 6, 5]]


def test_a_transposed_convolution_gives_the_size_that_is_asked_for():
    layer, x = nn.ConvTranspose2d(2, 3, 3, stride=2), wick.randn(1, 2, 4, 4)
    expected = F.conv_transpose2d(x, layer.weight, layer.bias, 2, output_padding=(1, 0))
    assert wick.equal(layer(x, output_size=(1, 3, 10, 9)), expected)
    with pytest.raises(ValueError, match="output_size"):
        layer(x, output_size=(11, 9))


@pytest.mark.parametrize(("momentum", "mean", "var"), [(0.5, 3.5, 4.75), (None, 4.0, 5.0)])
def test_batch_norm_keeps_running_statistics_and_uses_them_in_evaluation(momentum, mean, var):
    layer = nn.BatchNorm1d(1, momentum=momentum)
    layer(wick.tensor([[1.0], [3]]))
    layer(wick.tensor([[4.0], [8]]))
    with pytest.raises(ValueError, match="no variance"):
        layer(wick.ones(1, 1))
    assert layer.eval()(wick.zeros(1, 1)).item() == pytest.approx(-mean / math.sqrt(var + 1e-5))
    assert [buffer.item() for buffer in layer.buffers()] == pytest.approx([mean, var, 2])


def test_batch_norm_loads_a_state_from_before_it_counted_batches():
    layer = nn.BatchNorm2d(2)
    state = layer.state_dict()
    del state["num_batches_tracked"]
    with pytest.raises(RuntimeError, match="num_batches_tracked"):
        layer.load_state_dict(state)
    assert not layer.load_state_dict(dict(state)).missing_keys


def test_conversion_to_sync_batch_norm_shares_tensors_and_keeps_the_mode():
    norm = nn.BatchNorm2d(2).eval()
    converted = nn.SyncBatchNorm.convert_sync_batchnorm(nn.Sequential(nn.Sequential(norm)))[0][0]
    assert type(converted) is nn.SyncBatchNorm and not converted.training
    assert converted.weight is norm.weight and converted.running_var is norm.running_var


def test_instance_norm_takes_a_sample_without_a_batch():
    x = wick.randn(3, 8)
    expected = (x - x.mean(1, keepdim=True)) / (x.var(1, correction=0, keepdim=True) + 1e-5).sqrt()
    assert_close(nn.InstanceNorm1d(3)(x), expected)


LAZY_LAYERS = [
    (lambda: nn.LazyLinear(2), lambda: nn.Linear(6, 2)),
    (lambda: nn.LazyConv2d(2, 3, groups=2), lambda: nn.Conv2d(4, 2, 3, groups=2)),
    (lambda: nn.LazyConvTranspose2d(2, 3, bias=False), lambda: nn.ConvTranspose2d(4, 2, 3, bias=False)),
    (nn.LazyBatchNorm2d, lambda: nn.BatchNorm2d(4)),
    (nn.LazyInstanceNorm2d, lambda: nn.InstanceNorm2d(4, affine=True, track_running_stats=True)),
]


@pytest.mark.parametrize(("make_lazy", "make"), LAZY_LAYERS)
def test_a_lazy_layer_becomes_the_plain_one(make_lazy, make):
    x, lazy = wick.randn(3, 4, 5, 6), make_lazy()
    wick.manual_seed(1)
    result = lazy(x)
    wick.manual_seed(1)
    plain = make()
    assert wick.equal(result, plain(x))
    assert repr(lazy) == repr(plain)


@pytest.mark.parametrize(("make_lazy", "make"), LAZY_LAYERS)
def test_a_lazy_layer_keeps_a_state_that_was_loaded(make_lazy, make):
    x, lazy, plain = wick.randn(3, 4, 5, 6), make_lazy(), make()
    nn.init.normal_(plain.weight)
    lazy.load_state_dict(plain.state_dict())
    assert wick.equal(lazy(x), plain(x))
    assert repr(lazy) == repr(plain)


def test_an_embeddings_padding_row_is_zero_unless_it_is_pretrained():
    assert nn.Embedding(4, 2, padding_idx=-1).weight[3].tolist() == [0, 0]
    table = wick.ones(4, 2)
    layer = nn.Embedding.from_pretrained(table, padding_idx=3)
    table += 1
    assert layer(wick.tensor([3])).tolist() == [[2, 2]]
    assert not layer.weight.requires_grad


def test_the_weight_of_a_loss_is_a_buffer():
    loss = nn.CrossEntropyLoss(wick.tensor([1.0, 3]), reduction="sum").double()
    assert list(loss.state_dict()) == ["weight"]
    assert loss(wick.zeros(1, 2).double(), wick.tensor([1])).item() == pytest.approx(3 * math.log(2))


def test_adaptive_softmax_scores_targets_as_its_full_distribution_does():
    layer, x, targets = nn.AdaptiveLogSoftmaxWithLoss(8, 10, [3, 6], 2), wick.randn(4, 8), wick.tensor([0, 9, 3, 6])
    output, loss = layer(x, targets)
    assert_close(layer.log_prob(x).exp().sum(1), wick.ones(4))
    assert_close(output, layer.log_prob(x)[wick.arange(4), targets])
    assert_close(loss, -output.mean())


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (nn.ZeroPad1d((1, 2)), [0, 1, 2, 3, 0, 0]),
        (nn.ConstantPad1d(1, 9), [9, 1, 2, 3, 9]),
        (nn.ReflectionPad1d(1), [2, 1, 2, 3, 2]),
        (nn.ReplicationPad1d(1), [1, 1, 2, 3, 3]),
        (nn.CircularPad1d(1), [3, 1, 2, 3, 1]),
        (nn.MaxPool1d(2, ceil_mode=True), [2, 3]),
        (nn.AvgPool1d(2, padding=1, count_include_pad=False), [1, 2.5]),
        (nn.LPPool1d(1, 2, 1), [3, 5]),
        (nn.AdaptiveAvgPool1d(2), [1.5, 2.5]),
        (nn.Dropout(1), [0, 0, 0]),
        (nn.Dropout(1).eval(), [1, 2, 3]),
    ],
)
def test_layers_without_parameters(layer, expected):
    assert copy.deepcopy(layer)(wick.tensor([[1.0, 2, 3]])).tolist() == [expected]


def test_what_libraries_import_from_utils():
    assert (_pair(3), _pair([1, 2])) == ((3, 3), (1, 2))
    state = nn.ModuleDict({"module": nn.BatchNorm1d(2)}).state_dict()
    consume_prefix_in_state_dict_if_present(state, "module.")
    assert list(state) == list(nn.BatchNorm1d(2).state_dict())
    assert state._metadata == {"": {"version": 2}}


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda: nn.Conv2d(4, 3, 3, groups=2)),
        (ValueError, lambda: nn.Conv2d(4, 3, 3, 2, "same")),
        (ValueError, lambda: nn.ConvTranspose2d(4, 3, 3, padding_mode="reflect")),
        (ValueError, lambda: nn.BatchNorm2d(3)(wick.ones(2, 3))),
        (ValueError, lambda: nn.GroupNorm(3, 4)),
        (ValueError, lambda: nn.Dropout(-1)),
        (ValueError, lambda: nn.FractionalMaxPool2d(2)),
        (ValueError, lambda: nn.AdaptiveLogSoftmaxWithLoss(8, 10, [3, 10])),
        (AssertionError, lambda: nn.Embedding(2, 2, 2)),
        (AssertionError, lambda: nn.MultiheadAttention(4, 3)),
        (TypeError, lambda: nn.Unflatten(1, 3)),
        (ValueError, lambda: nn.GRU(3, 4, proj_size=2)),
        (ValueError, lambda: nn.GRU(3, 4)(wick.ones(2, 3).double())),
        (RuntimeError, lambda: nn.GRU(3, 4)(wick.ones(2, 5, 3), wick.ones(1, 2, 4))),
    ],
)
def test_bad_settings_raise_pytorchs_exceptions(error, call):
    with pytest.raises(error, match=r"^[A-Z]\w+: "):
        call()
