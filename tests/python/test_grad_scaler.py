import math

import pytest

import wick
from wick.amp.grad_scaler import GradScaler


def backward(scaler, factor=1.0, dtype=wick.float32):
    param = wick.ones(1, dtype=dtype, requires_grad=True)
    scaler.scale((param * factor).sum()).backward()
    return param, wick.optim.SGD([param], 0.25)


def test_the_scale_grows_and_an_overflow_skips_the_step():
    scaler, seen = GradScaler("cpu", init_scale=8, growth_interval=2), []
    for factor in (1, 1, math.inf, 1, math.nan):
        param, optimizer = backward(scaler, factor)
        scaler.step(optimizer)
        scaler.update()
        seen.append((param.item(), scaler.get_scale()))
    assert seen == [(0.75, 8), (0.75, 16), (1, 8), (0.75, 8), (1, 4)]


def test_gradients_are_unscaled_once():
    scaler = GradScaler("cpu", init_scale=8)
    param, optimizer = backward(scaler)
    assert param.grad == 8
    scaler.unscale_(optimizer)
    with pytest.raises(RuntimeError, match="already"):
        scaler.unscale_(optimizer)
    scaler.step(optimizer)
    assert param.grad == 1


def test_float16_parameters_are_refused():
    scaler = GradScaler("cpu")
    with pytest.raises(ValueError, match="float16"):
        scaler.step(backward(scaler, dtype=wick.float16)[1])


def test_the_state_has_pytorchs_keys():
    state = {"scale": 4.0, "growth_factor": 3.0, "backoff_factor": 0.25, "growth_interval": 9, "_growth_tracker": 5}
    scaler = GradScaler("cpu")
    scaler.load_state_dict(state)
    assert scaler.state_dict() == state and scaler.scale(wick.tensor(1.0)) == 4


def test_a_disabled_scaler_passes_everything_through():
    scaler = GradScaler(enabled=False)
    param, optimizer = backward(scaler)
    scaler.step(optimizer)
    scaler.update()
    assert (param.item(), scaler.get_scale(), scaler.state_dict()) == (0.75, 1, {})
