"""The names that Wick lacks, and those that it has only so that libraries import."""

import importlib
import importlib.util
import pkgutil

import pytest

import wick
from wick import _placeholders
from wick.torch_version import TorchVersion


def test_every_public_module_says_that_wick_lacks_a_name():
    names = [module.name for module in pkgutil.walk_packages(wick.__path__, "wick.") if "._" not in module.name]
    assert "wick.nn.functional" in names
    for name in ["wick", "wick._C", "wick.fx", *names]:
        with pytest.raises(AttributeError, match=rf"Wick lacks {name}\.absent"):
            importlib.import_module(name).absent  # noqa: B018


@pytest.mark.parametrize("module", ["wick", "wick.nn", "wick.nn.functional", "wick.onnx"])
def test_importing_a_missing_name_says_that_wick_lacks_it(module):
    with pytest.raises(ImportError, match="Wick lacks"):
        exec(f"from {module} import absent")


def test_a_missing_method_says_that_wick_lacks_it():
    with pytest.raises(AttributeError, match=r"Wick lacks Tensor\.to_sparse"):
        wick.eye(2).to_sparse()


def test_a_missing_module_is_not_found():
    assert importlib.util.find_spec("wick.fx.absent") is None
    with pytest.raises(ModuleNotFoundError, match="Wick lacks") as caught:
        importlib.import_module("wick.fx.absent")
    assert caught.value.name == "wick.fx.absent"


def test_every_placeholder_imports_and_raises_when_called():
    for module, names in _placeholders._UNUSABLE.items():
        for name in names.split():
            with pytest.raises(NotImplementedError, match=rf"Wick lacks {module}\.{name};"):
                getattr(importlib.import_module(module), name)()


def test_a_placeholder_serves_as_a_type():
    class Tracer(wick.fx.Tracer):
        def __init__(self, graph: wick.fx.Graph | None = None):
            self.graph = graph

    assert not isinstance(wick.ones(1), wick.fx.Proxy)
    with pytest.raises(NotImplementedError, match=r"wick\.fx\.Tracer"):
        Tracer()


def test_names_with_nothing_to_do_do_nothing():
    assert wick.fx.wrap(len) is len
    assert wick.library.register_fake("space::name")(len) is len
    assert wick.distributed.is_available() is False
    assert wick.distributed.is_initialized() is False


def test_versions_compare_by_their_numbers():
    version = TorchVersion("2.14.1")
    assert "2.9" < version < "10"
    assert "2.14.1rc1" < version < "2.14.1.post1"
    assert (2, 14) < version <= (2, 14, 1)
    assert version == "2.14.1.0"
    assert version != "nightly"
    assert version in {"2.14.1"}
