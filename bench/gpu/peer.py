"""Times the cases of cases.cpp in Python PyTorch, in the same way, and writes each name with its microseconds.

Usage: peer.py FILE
"""

import contextlib
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import torch  # type: ignore[import-not-found,unused-ignore]

Work = Callable[[], object]
GPU = "cuda"


def time_calls(work: Work, calls: int) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(calls):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def report(name: str, work: Work) -> None:
    time_calls(work, 3)
    calls = int(min(max(50 / (time_calls(work, 3) / 3), 1), 2000))
    print(name, statistics.median(1000 * time_calls(work, calls) / calls for _ in range(5)), flush=True)


def report_memory_cases() -> None:
    a = torch.randn(16384, 4096, device=GPU)
    b = torch.randn_like(a)
    half = a.half()
    report("copy", lambda: b.copy_(a))
    report("add", lambda: a + b)
    report("add_float16", lambda: half + 1)
    report("add_row", lambda: a + b[0])
    report("copy_transposed", lambda: a.t().contiguous())
    report("sum", a.sum)
    report("sum_dim0", lambda: a.sum(0))
    report("sum_dim1", lambda: a.sum(1))
    report("softmax", lambda: a.softmax(1))


def report_product_cases(suffix: str, dtype: torch.dtype, layout: torch.memory_format) -> None:
    matrix = torch.randn(4096, 4096, dtype=dtype, device=GPU)
    report("matmul" + suffix, lambda: matrix.mm(matrix))

    images = torch.randn(64, 128, 28, 28, dtype=dtype, device=GPU).contiguous(memory_format=layout).requires_grad_()
    weight = torch.randn(128, 128, 3, 3, dtype=dtype, device=GPU).contiguous(memory_format=layout).requires_grad_()
    bias = torch.randn(128, dtype=dtype, device=GPU)
    grad = torch.randn_like(torch.conv2d(images, weight, None, 1, 1))
    report("conv2d" + suffix, lambda: torch.conv2d(images, weight, None, 1, 1))
    report("conv2d_bias" + suffix, lambda: torch.conv2d(images, weight, bias, 1, 1))
    report(
        "conv2d_grad" + suffix,
        lambda: torch.autograd.grad(torch.conv2d(images, weight, None, 1, 1), (images, weight), grad),
    )


def report_launch_bound_cases() -> None:
    tiny = torch.randn(2, 2, device=GPU)
    report("add_2x2", lambda: tiny + tiny)

    # The model of examples/fashion_mnist/model.h.
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(1, 16, 3, padding=1, bias=False), nn.BatchNorm2d(16), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(16, 32, 3, padding=1, bias=False), nn.BatchNorm2d(32), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32 * 7 * 7, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 10)),
    ).to(GPU)
    images, labels = torch.randn(64, 1, 28, 28, device=GPU), torch.randint(10, (64,), device=GPU)
    optimizer = torch.optim.Adam(model.parameters())

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()

    report("fashion_mnist_step", step)


def main() -> None:
    if not torch.cuda.is_available():
        print(f"PyTorch {torch.__version__} has no GPU, so there is nothing to compare with.")
        return
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    # Wick's default is full float32 in convolutions too.
    torch.backends.cudnn.allow_tf32 = False
    with Path(sys.argv[1]).open("w") as file, contextlib.redirect_stdout(file):
        report_memory_cases()
        report_product_cases("", torch.float32, torch.contiguous_format)
        report_product_cases("_float16", torch.float16, torch.channels_last)
        report_launch_bound_cases()


if __name__ == "__main__":
    main()
