import copy
import json
from pathlib import Path

import pytest

import wick
from wick import nn
from wick.testing import assert_close

SAMPLES = Path(__file__).parent.parent / "io" / "files"


class TiedModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(21, 32)
        self.hidden = nn.Linear(32, 32)
        self.head = nn.Linear(32, 21, bias=False)
        self.head.weight = self.table.weight

    def forward(self, ids):
        return self.head(self.hidden(self.table(ids)).tanh())


def quantized(bits, **options):
    model = TiedModel()
    wick.quantize(model, bits, **options)
    return model


def read_safetensors(path):
    contents = path.read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    del header["__metadata__"]
    return {
        key: wick.tensor(list(contents[start:][slice(*entry["data_offsets"])]), dtype=wick.uint8)
        .view({"U8": wick.uint8, "F32": wick.float32}[entry["dtype"]])
        .view(entry["shape"])
        for key, entry in header.items()
    }


def relative_error(actual, expected):
    return ((actual - expected).norm() / expected.norm()).item()


@pytest.mark.parametrize(("bits", "error"), [(8, 0.015), (4, 0.15)])
def test_a_quantized_model_stays_close_and_keeps_its_ties(bits, error):
    model, ids = TiedModel(), wick.arange(21)
    expected = model(ids)
    report = wick.quantize(model, bits=bits)
    assert report.quantized == ["table", "hidden", "head"] and report.skipped == []
    assert (report.bytes_before, report.bytes_after) == (53 * 32 * 4, 21 * 34 + 32 * (2 + 4 * bits))
    assert model.head.weight is model.table.weight and f"bits={bits}" in repr(model.hidden)
    assert relative_error(model(ids), expected) < error
    assert_close(copy.deepcopy(model)(ids), model(ids))
    model(ids).sum().backward()
    assert model.hidden.weight.grad is None and model.hidden.bias.grad.abs().sum() > 0
    assert model.double()(ids).dtype == wick.float64


def test_layers_that_cannot_be_quantized_are_left_and_reported():
    model = nn.ModuleDict({"odd": nn.Linear(5, 2), "bounded": nn.Embedding(2, 32, max_norm=1), "tied": TiedModel()})
    report = wick.quantize(model, skip=["tied.head"])
    assert report.quantized == ["tied.hidden"] and str(report).startswith("1 of 5 layers quantised")
    assert "shares memory with tied.head.weight" in dict(report.skipped)["tied.table"]
    assert model.odd.weight.dtype == wick.float32 and "odd.quantized_version" not in model.state_dict()
    assert wick.quantize(model.tied.hidden).skipped == [("", "it already has 8 bits")]


def test_a_weight_that_is_not_finite_changes_nothing():
    model = TiedModel()
    model.hidden.weight.data[0, 0] = wick.inf
    with pytest.raises(RuntimeError, match=r"hidden\.weight"):
        wick.quantize(model)
    assert model.table.weight.dtype == wick.float32


def test_the_files_of_the_cpp_library_load_into_a_model_on_the_meta_device():
    results = []
    for bits in (8, 4):
        with wick.device("meta"):
            model = quantized(bits, tied_bits=bits)
        model.load_state_dict(read_safetensors(SAMPLES / f"wick-1.quantized{bits}.safetensors"), assign=True)
        results.append(model(wick.arange(21)))
    # Both files hold the same weights.
    assert 0 < relative_error(*results) < 0.15


def test_a_state_dict_with_other_bits_or_another_version_is_refused():
    state = quantized(4).state_dict()
    newer = state | {"hidden.quantized_version": wick.tensor(2.0)}
    for model, weights, message in [
        (TiedModel(), state, "quantised to 4 bits; call quantize"),
        (quantized(8), state, "quantised to 4 bits; call quantize"),
        (quantized(4), newer, "version 2"),
        (quantized(4), TiedModel().state_dict(), "load it before you call quantize"),
    ]:
        with pytest.raises(RuntimeError, match=message):
            model.load_state_dict(weights, strict=False)


def test_a_layer_with_its_own_forward_is_left_as_it_is():
    class Doubled(nn.Linear):
        def forward(self, x):
            return nn.functional.linear(x, self.weight * 2)

    model, x = nn.Sequential(Doubled(32, 32), nn.Linear(32, 32)), wick.randn(4, 32)
    expected = model(x)
    with pytest.warns(UserWarning, match="Doubled"):
        assert wick.quantize(model).quantized == ["1"]
    assert relative_error(model(x), expected) < 0.015
