"""GPUs, and the settings of the backends."""

import pytest

import wick
from wick import _C, backends, cuda


@pytest.mark.skipif(cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_the_usual_calls_change_nothing():
    state = wick.get_rng_state()
    cuda.manual_seed_all(1)
    cuda.empty_cache()
    with cuda.device(-1), cuda.stream(None):
        assert cuda.max_memory_allocated() == cuda.device_count() == 0
    assert wick.equal(wick.get_rng_state(), state)
    assert wick.accelerator.current_accelerator() is None
    for call in (cuda.synchronize, cuda.current_device, cuda.Stream, cuda.get_device_name):
        with pytest.raises(RuntimeError):
            call()
    with pytest.warns(UserWarning), cuda.amp.autocast():
        assert not wick.is_autocast_enabled()


def test_flags_reach_the_library():
    with backends.cudnn.flags(enabled=True, benchmark=True, deterministic=True):
        assert _C.get_cudnn_benchmark()
        wick.use_deterministic_algorithms(False)
        assert _C.get_deterministic()
    assert not (_C.get_cudnn_benchmark() or _C.get_deterministic() or backends.cudnn.allow_tf32)
    wick.set_float32_matmul_precision("medium")
    assert (_C.get_matmul_allow_tf32(), backends.cuda.matmul.fp32_precision) == (True, "tf32")
    backends.cuda.matmul.allow_tf32 = False
    assert wick.get_float32_matmul_precision() == "highest"


@pytest.mark.cuda
def test_streams_are_ordered_by_events():
    side, start, end = cuda.Stream(), cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)
    x = wick.ones(1000, device="cuda")
    side.wait_stream(cuda.current_stream())
    with cuda.stream(side):
        assert cuda.current_stream() == side != cuda.default_stream()
        start.record()
        y = x * 2
        x.record_stream(side)
        end.record()
    assert cuda.current_stream() == cuda.default_stream()
    end.wait()
    assert y.sum().item() == 2000
    assert start.elapsed_time(end) >= 0
    assert end.query()


@pytest.mark.cuda
def test_memory_is_counted():
    before = cuda.memory_allocated()
    x = wick.empty(1 << 18, device="cuda")
    assert cuda.memory_reserved() >= cuda.memory_allocated(x.device) == before + (1 << 20)
    del x
    assert cuda.max_memory_allocated() >= before + (1 << 20)
    cuda.reset_peak_memory_stats()
    assert cuda.max_memory_allocated() == before


@pytest.mark.cuda
def test_the_device_context_restores_the_current_gpu():
    last = cuda.device_count() - 1
    with cuda.device(last):
        assert cuda.FloatTensor([1]).device == wick.device("cuda", last)
    assert cuda.current_device() == 0
    with pytest.raises(RuntimeError):
        cuda.set_device(last + 1)
    with pytest.raises(ValueError):
        cuda.set_device("cpu")


def test_the_older_amp_has_its_modules():
    assert cuda.amp.grad_scaler.GradScaler(enabled=False).get_scale() == 1
    assert cuda.amp.autocast_mode.autocast is cuda.amp.autocast
