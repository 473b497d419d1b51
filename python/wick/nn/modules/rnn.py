"""Recurrent networks, and their cells."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick._C import aten
from wick.nn import init
from wick.nn.modules._layer import check_rank, describe, new_parameter
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter
from wick.nn.utils.rnn import PackedSequence
from wick.types import Device

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNBase", "RNNCell", "RNNCellBase"]

_GATES = {"LSTM": 4, "GRU": 3, "RNN_TANH": 1, "RNN_RELU": 1}
_NETWORKS: dict[str, Callable[..., tuple[Tensor, ...]]] = {
    "LSTM": aten.lstm,
    "GRU": aten.gru,
    "RNN_TANH": aten.rnn_tanh,
    "RNN_RELU": aten.rnn_relu,
}

_Sequences = TypeVar("_Sequences", Tensor, PackedSequence)


def _reset_uniform(layer: Module, hidden_size: int) -> None:
    bound = 1 / math.sqrt(hidden_size) if hidden_size > 0 else 0
    for parameter in layer.parameters():
        init.uniform_(parameter, -bound, bound)


def _in_order(state: Tensor, order: Tensor | None) -> Tensor:
    return state if order is None else state.index_select(1, order)


class RNNBase(Module):
    """Layers of recurrent cells over [L, N, F], [L, F] or a `PackedSequence`; with `batch_first`, over [N, L, F].

    Each part of the state is [layers x directions, N, features], and starts as zeros unless it is given. `dropout`
    acts between the layers.
    """

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__()
        self.mode = mode
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.num_layers = num_layers
        self.bias = bias
        self.batch_first = batch_first
        self.dropout = dropout
        self.bidirectional = bidirectional
        self.proj_size = proj_size
        self._check_settings()
        self.dropout = float(dropout)

        rows, outputs = _GATES[mode] * hidden_size, proj_size or hidden_size
        directions = ("", "_reverse") if bidirectional else ("",)
        self._all_weights: list[list[str]] = []
        for layer, direction in itertools.product(range(num_layers), directions):
            inputs = input_size if layer == 0 else outputs * len(directions)
            sizes: dict[str, tuple[int, ...]] = {"weight_ih": (rows, inputs), "weight_hh": (rows, outputs)}
            if bias:
                sizes |= {"bias_ih": (rows,), "bias_hh": (rows,)}
            if proj_size:
                sizes["weight_hr"] = (proj_size, hidden_size)
            cell = {f"{role}_l{layer}{direction}": shape for role, shape in sizes.items()}
            for name, shape in cell.items():
                setattr(self, name, new_parameter(shape, device, dtype))
            self._all_weights.append(list(cell))
        self._flat_weights_names = [name for names in self._all_weights for name in names]
        self.reset_parameters()

    def _check_settings(self) -> None:
        name = type(self).__name__
        if self.mode not in _GATES:
            raise ValueError(f"{name}: the mode {self.mode!r} is unknown; use one of {list(_GATES)}")
        for setting, kind in (("input_size", int), ("hidden_size", int), ("bias", bool), ("batch_first", bool)):
            if not isinstance(getattr(self, setting), kind):
                raise TypeError(f"{name}: {setting} is {getattr(self, setting)!r}; give it the type {kind.__name__}")
        if min(self.input_size, self.hidden_size, self.num_layers) <= 0:
            raise ValueError(f"{name}: {describe(self, 'input_size', 'hidden_size', 'num_layers')}; make them positive")
        if self.proj_size and not (self.mode == "LSTM" and 0 < self.proj_size < self.hidden_size):
            raise ValueError(f"{name}: proj_size is {self.proj_size}; use 0, or in an LSTM less than hidden_size")
        if isinstance(self.dropout, bool) or not 0 <= self.dropout <= 1:
            raise ValueError(f"{name}: dropout is {self.dropout}; a probability lies between 0 and 1")
        if self.dropout > 0 and self.num_layers == 1:
            warnings.warn(
                f"{name}: dropout acts between layers, and there is one; add layers or leave it out", stacklevel=4
            )

    def reset_parameters(self) -> None:
        """Draws the parameters anew, uniformly within 1 / sqrt(hidden_size) of zero."""
        _reset_uniform(self, self.hidden_size)

    def flatten_parameters(self) -> None:
        """Does nothing: Wick's kernels take the weights wherever they lie."""

    @property
    def all_weights(self) -> list[list[Parameter]]:
        """The parameters of each layer and direction."""
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    @property
    def _flat_weights(self) -> list[Tensor]:
        return [getattr(self, name) for name in self._flat_weights_names]

    def __getstate__(self) -> dict[str, Any]:
        # PyTorch keeps this list, and needs it in a pickle.
        return super().__getstate__() | {"_flat_weights": self._flat_weights}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kept = {name: value for name, value in state.items() if name not in ("_flat_weights", "_flat_weight_refs")}
        super().__setstate__({"proj_size": 0} | kept)

    def _state_size(self, input: Tensor, batch_sizes: Tensor | None, features: int) -> tuple[int, ...]:
        cells = len(self._all_weights)
        if batch_sizes is not None:
            return cells, int(batch_sizes[0]), features
        return (cells, input.size(0 if self.batch_first else 1), features) if input.dim() == 3 else (cells, features)

    def get_expected_hidden_size(self, input: Tensor, batch_sizes: Tensor | None) -> tuple[int, ...]:
        """The sizes of the hidden state for this input, which is packed if there are `batch_sizes`."""
        return self._state_size(input, batch_sizes, self.proj_size or self.hidden_size)

    def check_input(self, input: Tensor, batch_sizes: Tensor | None) -> None:
        """Raises unless the network can take this input."""
        check_rank(self, input, (2, 3) if batch_sizes is None else (2,))
        name, dtype = type(self).__name__, self.weight_ih_l0.dtype
        if input.dtype != dtype and not wick.is_autocast_enabled(input.device.type):
            raise ValueError(f"{name}: the input is {input.dtype} and the weights are {dtype}; convert one with .to()")
        if input.size(-1) != self.input_size:
            raise RuntimeError(f"{name}: the input has sizes {list(input.shape)}; pass {self.input_size} features")

    def check_hidden_size(
        self, hx: Tensor, expected_hidden_size: Sequence[int], msg: str = "the state must have sizes {}, not {}"
    ) -> None:
        """Raises unless a part of the state has these sizes."""
        if hx.shape != tuple(expected_hidden_size):
            raise RuntimeError(f"{type(self).__name__}: {msg.format(list(expected_hidden_size), list(hx.shape))}")

    # The state is a tensor, or in an LSTM a pair of them.

    def check_forward_args(self, input: Tensor, hidden: Any, batch_sizes: Tensor | None) -> None:
        """Raises unless the network can take this input and state."""
        self.check_input(input, batch_sizes)
        self.check_hidden_size(hidden, self.get_expected_hidden_size(input, batch_sizes))

    def permute_hidden(self, hx: Any, permutation: Tensor | None) -> Any:
        """The state with its samples in that order."""
        return _in_order(hx, permutation)

    def _zero_state(self, input: Tensor, batch_sizes: Tensor | None) -> Any:
        return input.new_zeros(self.get_expected_hidden_size(input, batch_sizes))

    def _run(self, input: _Sequences, hx: Any) -> tuple[_Sequences, list[Tensor]]:
        data, batch_sizes = (input.data, input.batch_sizes) if isinstance(input, PackedSequence) else (input, None)
        if hx is None:
            hx = self._zero_state(data, batch_sizes)
        self.check_forward_args(data, hx, batch_sizes)
        network = _NETWORKS[self.mode]
        settings = self._flat_weights, self.bias, self.num_layers, self.dropout, self.training, self.bidirectional
        if isinstance(input, PackedSequence):
            output, *last = network(data, batch_sizes, self.permute_hidden(hx, input.sorted_indices), *settings)
            return input._replace(data=output), [_in_order(part, input.unsorted_indices) for part in last]
        output, *last = network(data, hx, *settings, self.batch_first)
        return output, last

    def extra_repr(self) -> str:
        settings = describe(
            self, proj_size=0, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False
        )
        return f"{self.input_size}, {self.hidden_size}{settings and ', '}{settings}"


class _SingleStateNetwork(RNNBase):
    def forward(self, input: _Sequences, hx: Tensor | None = None) -> tuple[_Sequences, Tensor]:
        """The last layer's output at each step, and the last state."""
        output, (hidden,) = self._run(input, hx)
        return output, hidden


class RNN(_SingleStateNetwork):
    """An Elman network, whose `nonlinearity` is 'tanh' or 'relu'. `RNNBase` describes the rest."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"RNN: the nonlinearity {nonlinearity!r} is unknown; use 'tanh' or 'relu'")
        settings = num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype
        super().__init__(f"RNN_{nonlinearity.upper()}", input_size, hidden_size, *settings)
        self.nonlinearity = nonlinearity


class GRU(_SingleStateNetwork):
    """A network of gated recurrent units. `RNNBase` describes it."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        settings = num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype
        super().__init__("GRU", input_size, hidden_size, *settings)


class LSTM(RNNBase):
    """A long short-term memory, whose outputs are projected if `proj_size` is set. `RNNBase` describes the rest."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        settings = num_layers, bias, batch_first, dropout, bidirectional, proj_size, device, dtype
        super().__init__("LSTM", input_size, hidden_size, *settings)

    def forward(
        self, input: _Sequences, hx: tuple[Tensor, Tensor] | None = None
    ) -> tuple[_Sequences, tuple[Tensor, Tensor]]:
        """The last layer's output at each step, and the last hidden state and cell state."""
        output, (hidden, cell) = self._run(input, hx)
        return output, (hidden, cell)

    def get_expected_cell_size(self, input: Tensor, batch_sizes: Tensor | None) -> tuple[int, ...]:
        """The sizes of the cell state for this input."""
        return self._state_size(input, batch_sizes, self.hidden_size)

    def check_forward_args(self, input: Tensor, hidden: tuple[Tensor, Tensor], batch_sizes: Tensor | None) -> None:
        super().check_forward_args(input, hidden[0], batch_sizes)
        self.check_hidden_size(hidden[1], self.get_expected_cell_size(input, batch_sizes))

    def permute_hidden(self, hx: tuple[Tensor, Tensor], permutation: Tensor | None) -> tuple[Tensor, Tensor]:
        return _in_order(hx[0], permutation), _in_order(hx[1], permutation)

    def _zero_state(self, input: Tensor, batch_sizes: Tensor | None) -> tuple[Tensor, Tensor]:
        return super()._zero_state(input, batch_sizes), input.new_zeros(self.get_expected_cell_size(input, batch_sizes))


class RNNCellBase(Module):
    """One step of a recurrent network, for an input [N, F] or [F]. The state starts as zeros unless it is given."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool,
        num_chunks: int,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__()
        self.input_size = input_size
        self.hidden_size = hidden_size
        self.bias = bias
        rows = num_chunks * hidden_size
        self.weight_ih = new_parameter((rows, input_size), device, dtype)
        self.weight_hh = new_parameter((rows, hidden_size), device, dtype)
        for name in ("bias_ih", "bias_hh"):
            self.register_parameter(name, new_parameter((rows,), device, dtype) if bias else None)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws the parameters anew, uniformly within 1 / sqrt(hidden_size) of zero."""
        _reset_uniform(self, self.hidden_size)

    def _start(self, input: Tensor, state: Tensor | None) -> Tensor:
        """Checks the input and a part of the state, or makes that part."""
        check_rank(self, input, (1, 2))
        if state is None:
            return input.new_zeros((*input.shape[:-1], self.hidden_size))
        if state.dim() not in (1, 2):
            raise ValueError(f"{type(self).__name__}: the state has sizes {list(state.shape)}; pass 1 or 2 dimensions")
        return state

    def extra_repr(self) -> str:
        return f"{self.input_size}, {self.hidden_size}{'' if self.bias else ', bias=False'}"


class RNNCell(RNNCellBase):
    """One step of an `RNN`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        if self.nonlinearity not in ("tanh", "relu"):
            raise RuntimeError(f"RNNCell: the nonlinearity {self.nonlinearity!r} is unknown; use 'tanh' or 'relu'")
        step = aten.rnn_tanh_cell if self.nonlinearity == "tanh" else aten.rnn_relu_cell
        return step(input, self._start(input, hx), self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)

    def extra_repr(self) -> str:
        return ", ".join(filter(None, (super().extra_repr(), describe(self, nonlinearity="tanh"))))


class GRUCell(RNNCellBase):
    """One step of a `GRU`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, _GATES["GRU"], device, dtype)

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return aten.gru_cell(input, self._start(input, hx), self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)


class LSTMCell(RNNCellBase):
    """One step of an `LSTM`. Its state is the hidden state and the cell state."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        device: Device = None,
        dtype: wick.dtype | None = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, _GATES["LSTM"], device, dtype)

    def forward(self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, Tensor]:
        state = [self._start(input, part) for part in ((None, None) if hx is None else hx)]
        return aten.lstm_cell(input, state, self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)
