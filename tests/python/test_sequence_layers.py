"""Recurrent networks, attention and transformers, against their formulas."""

import copy
import math

import pytest

import wick
import wick.nn.functional as F
from wick import nn
from wick.nn.utils.rnn import pack_sequence, unpack_sequence
from wick.testing import assert_close


def test_an_lstm_cell_follows_its_formula():
    cell, x, (hidden, memory) = nn.LSTMCell(3, 4), wick.randn(2, 3), wick.randn(2, 2, 4)
    i, f, g, o = (x @ cell.weight_ih.T + cell.bias_ih + hidden @ cell.weight_hh.T + cell.bias_hh).chunk(4, 1)
    expected = f.sigmoid() * memory + i.sigmoid() * g.tanh()
    assert_close(cell(x, (hidden, memory)), (o.sigmoid() * expected.tanh(), expected))


@pytest.mark.parametrize(
    ("name", "settings"), [("LSTM", {}), ("GRU", {"bias": False}), ("RNN", {}), ("RNN", {"nonlinearity": "relu"})]
)
def test_a_network_is_its_cell_in_a_loop(name, settings):
    network, cell = getattr(nn, name)(3, 4, batch_first=True, **settings), getattr(nn, f"{name}Cell")(3, 4, **settings)
    cell.load_state_dict({key.removesuffix("_l0"): value for key, value in network.state_dict().items()})
    x, state, steps = wick.randn(2, 5, 3), None, []
    for step in x.unbind(1):
        state = cell(step, state)
        steps.append(state[0] if name == "LSTM" else state)
    assert_close(network(x)[0], wick.stack(steps, 1))


def test_packed_sequences_run_as_each_does_alone():
    network = nn.LSTM(3, 4, 2, bidirectional=True, proj_size=2)
    sequences, first = [wick.randn(n, 3) for n in (2, 5, 3)], (wick.randn(4, 3, 2), wick.randn(4, 3, 4))
    packed, last = network(pack_sequence(sequences, enforce_sorted=False), first)
    for index, output in enumerate(unpack_sequence(packed)):
        alone = network(sequences[index], tuple(part[:, index] for part in first))
        assert_close(alone, (output, tuple(part[:, index] for part in last)))


def test_a_network_and_its_copy_use_their_current_weights():
    network = nn.RNN(1, 1, nonlinearity="relu", bias=False)
    network.flatten_parameters()
    twin = copy.deepcopy(network)
    network.weight_ih_l0, twin.weight_ih_l0 = nn.Parameter(wick.tensor([[2.0]])), nn.Parameter(wick.tensor([[3.0]]))
    assert [each(wick.ones(1, 1))[0].item() for each in (network, twin)] == [2, 3]


def attend(layer, x, forbidden):
    """Self-attention of [N, L, E]."""
    parts = F.linear(x, layer.in_proj_weight, layer.in_proj_bias).chunk(3, -1)
    q, k, v = (part.unflatten(2, (layer.num_heads, -1)).transpose(1, 2) for part in parts)
    weights = (q @ k.mT / math.sqrt(layer.head_dim)).masked_fill(forbidden, -math.inf).softmax(-1)
    return layer.out_proj((weights @ v).transpose(1, 2).flatten(2)), weights.mean(1)


@pytest.mark.parametrize("need_weights", [False, True])
@pytest.mark.parametrize("padded", [False, True])
def test_causal_attention_follows_its_formula(need_weights, padded):
    layer, x = nn.MultiheadAttention(8, 2, batch_first=True), wick.randn(2, 3, 8)
    nn.init.normal_(layer.in_proj_bias)
    causal, padding = wick.ones(3, 3).triu(1).bool(), wick.tensor([[False, padded, False], [False, False, padded]])
    result, weights = layer(x, x, x, padding if padded else None, need_weights, causal, is_causal=True)
    expected, expected_weights = attend(layer, x, causal | padding[:, None, None])
    assert_close((result, weights), (expected, expected_weights if need_weights else None))


def test_attention_takes_its_flags_by_their_truth():
    layer, x = nn.MultiheadAttention(4, 2, batch_first=1, add_zero_attn=0), wick.randn(2, 3, 4)
    assert_close(layer(x, x, x, average_attn_weights=1), attend(layer, x, wick.tensor(False)))


def test_attention_takes_the_sequence_first_and_keys_of_another_width():
    layer = nn.MultiheadAttention(4, 2, kdim=3, vdim=5, add_bias_kv=True)
    q, k, v = wick.randn(2, 3, 4), wick.randn(6, 3, 3), wick.randn(6, 3, 5)
    result, weights = layer(q, k, v)
    assert weights.shape == (3, 2, 7)
    assert_close(layer(q[:, 1], k[:, 1], v[:, 1]), (result[:, 1], weights[1]))


def test_the_function_of_attention_is_the_layers():
    layer, x = nn.MultiheadAttention(4, 2), wick.randn(3, 2, 4)
    projections = layer.in_proj_weight, layer.in_proj_bias, None, None, False, 0.0, *layer.out_proj.parameters()
    assert_close(F.multi_head_attention_forward(x, x, x, 4, 2, *projections), layer(x, x, x))
    with pytest.raises(RuntimeError, match="is_causal"):
        layer(x, x, x, is_causal=True)
    with pytest.raises(TypeError, match="attn_mask"):
        layer(x, x, x, attn_mask=[0])


@pytest.mark.parametrize("norm_first", [False, True])
def test_an_encoder_layer_follows_its_formula(norm_first):
    layer = nn.TransformerEncoderLayer(8, 2, 16, 0.0, "gelu", batch_first=True, norm_first=norm_first)
    x = expected = wick.randn(2, 3, 8)
    for norm, block in (
        (layer.norm1, lambda y: attend(layer.self_attn, y, wick.tensor(False))[0]),
        (layer.norm2, lambda y: layer.linear2(F.gelu(layer.linear1(y)))),
    ):
        nn.init.uniform_(norm.weight)
        expected = expected + block(norm(expected)) if norm_first else norm(expected + block(expected))
    assert_close(layer(x), expected)


def test_a_masked_transformer_sees_the_source_but_not_the_future():
    model = nn.Transformer(8, 2, 2, 2, 16, activation="gelu").eval()
    src, tgt = wick.randn(5, 8, requires_grad=True), wick.randn(4, 8, requires_grad=True)
    model(src, tgt, tgt_mask=model.generate_square_subsequent_mask(4))[1, 0].backward()
    assert tgt.grad.any(1).tolist() == [True, True, False, False]
    assert src.grad.any(1).all()
    assert not wick.equal(*(layer.linear1.weight for layer in model.decoder.layers))
