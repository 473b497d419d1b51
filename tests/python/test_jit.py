"""Models that PyTorch saved with their code. tests/jit/export has their source."""

import copy
import io
import pickle
from pathlib import Path

import pytest

import wick
from wick import Tensor, jit, nn
from wick.testing import assert_close

FILES = Path(__file__).parents[1] / "jit" / "files"


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.ReLU(), nn.Dropout(0.5))
        self.head = nn.Linear(6, 3)

    def forward(self, x):
        return self.head(self.features(x))


def twin_of(loaded):
    twin = Classifier().eval()
    twin.load_state_dict(loaded.state_dict())
    return twin


@pytest.mark.parametrize("kind", ["scripted.pt", "traced.pt", "exported.pt2"])
def test_a_loaded_model_runs_trains_and_saves_as_its_source_does(kind):
    loaded = jit.load(FILES / f"classifier.{kind}").eval()
    twin, x = twin_of(loaded), wick.randn(5, 4)
    for model in (wick.compile(nn.Sequential(loaded)), twin):
        model(x).square().sum().backward()
        wick.optim.SGD(model.parameters(), lr=0.1).step()
    file = io.BytesIO()
    jit.save(loaded, file, {"labels": "a b c"})
    extra = {"labels": ""}
    assert_close(jit.load(io.BytesIO(file.getvalue()), "cpu", extra)(x=x), twin(x))
    assert extra == {"labels": b"a b c"}


def test_scripted_code_follows_the_mode_and_conversions():
    loaded = jit.load(FILES / "classifier.scripted.pt").train().double()
    twin = copy.deepcopy(loaded)
    name = "features.1.num_batches_tracked"
    assert loaded(wick.randn(5, 4, dtype=wick.float64)).dtype == wick.float64
    assert loaded.state_dict()[name] == twin.state_dict()[name] + 1
    assert (loaded.eval().features.training, twin.features.training) == (False, True)
    assert loaded.head.original_name == "Linear"


def test_methods_and_attributes_share_the_state_of_the_model():
    stream = jit.load(FILES / "stream.scripted.pt")
    stream.calls = 10
    assert stream(wick.ones(1, 3))[2] == stream.calls == 11
    assert stream.reset(calls=2) == 11
    assert (stream.calls, stream.history) == (2, [])


def test_a_tuple_serves_as_a_list():
    loaded = jit.load(FILES / "restored.scripted.pt")
    assert loaded(wick.zeros(1), (1, 2)).item() == loaded(wick.zeros(1), shift=wick.Size([3])).item() == 3


def test_a_frozen_model_gives_the_same_results_without_gradients():
    loaded, x = jit.load(FILES / "classifier.scripted.pt").eval(), wick.randn(5, 4)
    y = jit.freeze(loaded)(x)
    assert_close(y, twin_of(loaded)(x))
    assert not y.requires_grad


def test_export_load_gives_a_program():
    program, x = wick.export.load(FILES / "classifier.exported.pt2"), wick.randn(5, 4)
    assert program.state_dict.keys() == Classifier().state_dict().keys()
    assert_close(program.module()(x), twin_of(program.module())(x))


def test_what_cannot_work_raises():
    loaded, endless = jit.load(FILES / "classifier.scripted.pt"), []
    endless.append(endless)
    for call in (
        lambda: loaded("text"),
        lambda: loaded(object()),
        lambda: setattr(loaded, "head", nn.Identity()),
        lambda: loaded.head.register_forward_hook(print),
        lambda: pickle.dumps(loaded),
        lambda: jit.load(io.BytesIO(b"not a model")),
    ):
        with pytest.raises(RuntimeError):
            call()
    for call in (lambda: loaded(endless), lambda: jit.load(FILES / "none.pt")):
        with pytest.raises(ValueError):
            call()


def test_script_runs_its_argument_but_cannot_save_it():
    model, x = Classifier().eval(), wick.randn(2, 4)
    scripted = jit.script(model)
    assert isinstance(scripted, jit.ScriptModule)
    assert scripted(x).equal(model(x))
    assert copy.deepcopy(scripted)(x).equal(model(x))
    for save in (scripted.save, lambda file: jit.save(scripted, file)):
        with pytest.raises(NotImplementedError, match="TorchScript"):
            save(io.BytesIO())
    assert b"wick.jit" not in pickle.dumps(model)


def test_a_scripted_module_shares_tensors_but_not_the_mode():
    model = Classifier()
    scripted = jit.script(model).eval()
    assert all(module.training for module in model.modules())
    assert list(map(id, scripted.parameters())) == list(map(id, model.parameters()))


@pytest.mark.parametrize("record", [jit.trace, lambda model, x: jit.freeze(model)])
def test_a_trace_keeps_its_mode(record):
    model, x = Classifier().eval(), wick.randn(8, 4)
    traced, expected = record(model, x), model(x)
    nn.Sequential(model, traced).train()
    assert_close(traced(x), expected)


def test_isinstance_looks_into_containers():
    x = wick.ones(1)
    assert jit.isinstance({"a": [x, None]}, dict[str, list[Tensor | None]])
    assert not jit.isinstance((x, 1), tuple[Tensor, Tensor])
