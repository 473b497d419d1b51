"""The cases of bench/cases/compiled.cpp under Python's torch.compile.

Each line of input names a case and a least time, and gets a line with the seconds of a call and of the first two.
"""

import functools
import sys
import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]
from torch import Tensor, nn

Work = Callable[[], object]


def normalised_convolution(sources: int, targets: int, side: int, stride: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(sources, targets, side, stride, side // 2, bias=False), nn.BatchNorm2d(targets))


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, sources: int, targets: int) -> None:
        super().__init__()
        stride = targets // sources
        self.first = normalised_convolution(sources, targets, 3, stride)
        self.second = normalised_convolution(targets, targets, 3, 1)
        self.shortcut = normalised_convolution(sources, targets, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu()) + self.shortcut(x)).relu()


def resnet18() -> nn.Module:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    stem = [normalised_convolution(3, 64, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(512, 1000)]
    return nn.Sequential(*stem, *map(Block, widths, widths[1:]), *head)


def inference(model: nn.Module, *sizes: int, mode: str = "default") -> Work:
    return functools.partial(torch.compile(model.eval(), mode=mode), torch.randn(sizes))


def resnet18_training() -> Work:
    model = torch.compile(resnet18())
    images, labels = torch.randn(16, 3, 224, 224), torch.randint(1000, (16,))

    def step() -> None:
        model.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()

    return step


def encoder() -> nn.Module:
    layer = nn.TransformerEncoderLayer(384, 6, dim_feedforward=1536, activation="gelu")
    return nn.TransformerEncoder(layer, 4, enable_nested_tensor=False)


def tiny_mlp() -> nn.Module:
    return nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 4))


def varying_lengths() -> Work:
    model = torch.compile(nn.LSTM(32, 64))
    sequence = torch.randn(69, 8, 32)

    def steps() -> None:
        for i in range(60):
            model(sequence[: 10 + i * 7 % 60])[0][-1].sum().backward()

    return steps


def chain(a: Tensor, b: Tensor) -> Tensor:
    return ((a * b + 1).relu() * 0.5 - b).sigmoid() * a + 2


CASES: dict[str, Callable[[], Work]] = {
    "compile/resnet18_inference": lambda: inference(resnet18(), 1, 3, 224, 224),
    "compile/resnet18_training": resnet18_training,
    "compile/encoder_inference": lambda: inference(encoder(), 128, 1, 384),
    "compile/pointwise_chain": lambda: functools.partial(torch.compile(chain), *torch.randn(2, 3000, 3000)),
    "compile/varying_lstm_training": varying_lengths,
    "compile/tiny_mlp_inference": lambda: inference(tiny_mlp(), 1, 16, mode="reduce-overhead"),
}


def seconds_of(work: Work, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return time.perf_counter() - start


@functools.cache
def warmed(make_case: Callable[[str], Work], name: str) -> tuple[Work, float]:
    torch.compiler.reset()
    work = make_case(name)
    return work, seconds_of(work, 2)


def serve(make_case: Callable[[str], Work]) -> None:
    for name, min_time in map(str.split, sys.stdin):
        torch.set_grad_enabled(not name.endswith("inference"))
        work, first_calls = warmed(make_case, name)
        calls = 1
        while (seconds := seconds_of(work, calls)) < float(min_time):
            calls *= 2
        print(seconds / calls, first_calls, flush=True)


if __name__ == "__main__":
    serve(lambda name: CASES[name]())
