"""Times the cases of cases.cpp in Python PyTorch, in the same way, and reports them as wick_gpu_bench does.

Usage: peer.py [--small] --cases=NAME:NAME...

A name is SUBJECT/PRECISION, followed by /compiled for torch.compile. The precision `defaults` is float32 with PyTorch's
own choice of TF32. --small shrinks the tensors, and uses the CPU if there is no GPU.
"""

import argparse
import gc
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass

import torch  # type: ignore[import-not-found,unused-ignore]
from torch import Tensor, nn
from torch.nn import functional  # type: ignore[import-not-found,unused-ignore]

Work = Callable[[], object]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
DEFAULT_TF32 = (torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32)


@dataclass
class Setting:
    precision: str
    is_compiled: bool
    is_small: bool

    @property
    def dtype(self) -> torch.dtype:
        return {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(self.precision, torch.float32)

    @property
    def format(self) -> torch.memory_format:
        return torch.contiguous_format if self.dtype == torch.float32 else torch.channels_last

    def size(self, full: int, small: int) -> int:
        return small if self.is_small else full

    def randn(self, *sizes: int) -> Tensor:
        return torch.randn(sizes, dtype=self.dtype)


Subject = Callable[[Setting], Work]


def normalised_convolution(inputs: int, outputs: int, side: int, stride: int = 1) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, side, stride, side // 2, bias=False), nn.BatchNorm2d(outputs))


class Bottleneck(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(normalised_convolution(inputs, width, 1), nn.ReLU()),
            *(normalised_convolution(width, width, 3, stride), nn.ReLU()),
            normalised_convolution(width, 4 * width, 1),
        )
        keeps_sizes = inputs == 4 * width and stride == 1
        self.shortcut = nn.Identity() if keeps_sizes else normalised_convolution(inputs, 4 * width, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.layers(x) + self.shortcut(x))


def resnet50(width: int, blocks: tuple[int, ...], classes: int) -> nn.Module:
    layers = [normalised_convolution(3, width, 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)]
    inputs = width
    for stage, count in enumerate(blocks):
        for block in range(count):
            layers.append(Bottleneck(inputs, width << stage, 2 if stage > 0 and block == 0 else 1))
            inputs = 4 * width << stage
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, classes))


class Gpt2Block(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.projection = nn.Sequential(nn.Linear(width, width), nn.Dropout(dropout))
        self.mlp = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 4 * width),
            nn.GELU(),
            nn.Linear(4 * width, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor) -> Tensor:
        parts = [part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in self.qkv(x).split(x.size(2), 2)]
        attended = functional.scaled_dot_product_attention(*parts, dropout_p=self.dropout, is_causal=True)
        x = x + self.projection(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Gpt2(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, vocabulary: int, length: int, layers: int, heads: int, width: int, dropout: float = 0.1) -> None:
        super().__init__()
        self.tokens, self.positions = nn.Embedding(vocabulary, width), nn.Embedding(length, width)
        for embedding in (self.tokens, self.positions):
            nn.init.normal_(embedding.weight, 0, 0.02)
        blocks = [Gpt2Block(width, heads, dropout) for _ in range(layers)]
        self.layers = nn.Sequential(nn.Dropout(dropout), *blocks, nn.LayerNorm(width))

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.tokens(tokens) + self.positions(torch.arange(tokens.size(1), device=tokens.device))
        return functional.linear(self.layers(x), self.tokens.weight)


class Forecaster(nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm, self.head = nn.LSTM(width, width, 2), nn.Linear(width, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.head(self.lstm(x)[0])


def training_step(
    s: Setting,
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    batch: tuple[Tensor, Tensor],
) -> Work:
    forward = torch.compile(model) if s.is_compiled else model

    def compute_loss() -> Tensor:
        return loss_of(forward(batch[0]), batch[1])

    if s.dtype != torch.float32:
        compute_loss = torch.autocast(DEVICE, s.dtype)(compute_loss)

    def step() -> None:
        optimizer.zero_grad()
        compute_loss().backward()
        optimizer.step()

    return step


def gpt2_step(s: Setting) -> Work:
    vocabulary, length = s.size(50304, 32), s.size(1024, 8)
    model = Gpt2(vocabulary, length, s.size(12, 1), s.size(12, 2), s.size(768, 16))
    tokens, targets = torch.randint(vocabulary, (2, s.size(8, 2), length))

    def next_token_loss(scores: Tensor, expected: Tensor) -> Tensor:
        return functional.cross_entropy(scores.flatten(0, 1), expected.flatten())

    return training_step(s, model, torch.optim.AdamW(model.parameters(), 1e-4), next_token_loss, (tokens, targets))


def resnet50_step(s: Setting) -> Work:
    classes, side = s.size(1000, 8), s.size(224, 16)
    model = resnet50(s.size(64, 2), (1, 1) if s.is_small else (3, 4, 6, 3), classes).to(memory_format=s.format)
    images = torch.randn(s.size(64, 2), 3, side, side).contiguous(memory_format=s.format)
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    return training_step(
        s, model, optimizer, functional.cross_entropy, (images, torch.randint(classes, (len(images),)))
    )


def lstm_step(s: Setting) -> Work:
    steps, samples, width = s.size(100, 3), s.size(64, 2), s.size(512, 8)
    model = Forecaster(width)
    batch = (torch.randn(steps, samples, width), torch.randn(steps, samples, 1))
    return training_step(s, model, torch.optim.Adam(model.parameters()), functional.mse_loss, batch)


def classifier_step(s: Setting, model: nn.Module, inputs: Tensor) -> Work:
    batch = (inputs, torch.randint(10, (len(inputs),)))
    return training_step(s, model, torch.optim.Adam(model.parameters()), functional.cross_entropy, batch)


def fashion_mnist_step(s: Setting) -> Work:
    model = nn.Sequential(
        *(*normalised_convolution(1, 16, 3).children(), nn.ReLU(), nn.MaxPool2d(2)),
        *(*normalised_convolution(16, 32, 3).children(), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(32 * 7 * 7, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 10)),
    )
    return classifier_step(s, model, torch.randn(s.size(64, 1), 1, 28, 28))


def mlp_step(s: Setting) -> Work:
    width = s.size(256, 4)
    model = nn.Sequential(nn.Linear(784, width), nn.ReLU(), nn.Linear(width, 10))
    return classifier_step(s, model, torch.randn(s.size(64, 2), 784))


def add_2x2(s: Setting) -> Work:
    tiny = s.randn(2, 2)
    return lambda: tiny + tiny


# An operator, and the tensors that it can be differentiated by.
Layer = tuple[Callable[..., Tensor], list[Tensor]]


def forward_of(make: Callable[[Setting], Layer]) -> Subject:
    def prepare(s: Setting) -> Work:
        apply, leaves = make(s)
        return lambda: apply(*leaves)

    return prepare


def gradients_of(make: Callable[[Setting], Layer]) -> Subject:
    def prepare(s: Setting) -> Work:
        apply, leaves = make(s)
        grad = torch.randn_like(apply(*(leaf.requires_grad_() for leaf in leaves)))
        return lambda: torch.autograd.grad(apply(*leaves), leaves, grad)

    return prepare


def attention(s: Setting) -> Layer:
    heads = [s.randn(s.size(8, 2), s.size(1024, 8), s.size(12, 2), s.size(64, 8)).transpose(1, 2) for _ in range(3)]
    return lambda q, k, v: functional.scaled_dot_product_attention(q, k, v, is_causal=True), heads


def layer_norm(s: Setting) -> Layer:
    width = s.size(768, 16)
    leaves = [s.randn(s.size(65536, 4), width), s.randn(width), s.randn(width)]
    return lambda x, weight, bias: torch.layer_norm(x, (width,), weight, bias), leaves


def batch_norm(s: Setting) -> Layer:
    channels, side = s.size(256, 8), s.size(56, 3)
    images = s.randn(s.size(64, 2), channels, side, side).contiguous(memory_format=s.format)
    mean, variance, *parameters = (torch.ones(channels) for _ in range(4))
    return lambda x, weight, bias: functional.batch_norm(x, mean, variance, weight, bias, True), [images, *parameters]


def matmul(s: Setting) -> Layer:
    side = s.size(4096, 16)
    return torch.mm, [s.randn(side, side), s.randn(side, side)]


def linear(s: Setting) -> Layer:
    width = s.size(768, 8)
    return functional.linear, [s.randn(s.size(8192, 4), width), s.randn(4 * width, width), s.randn(4 * width)]


def conv2d(s: Setting) -> Layer:
    channels, side = s.size(128, 8), s.size(28, 3)
    images = s.randn(s.size(64, 1), channels, side, side).contiguous(memory_format=s.format)
    filters = s.randn(channels, channels, 3, 3).contiguous(memory_format=s.format)
    return lambda x, weight, bias: torch.conv2d(x, weight, bias, 1, 1), [images, filters, s.randn(channels)]


def memory_bound(apply: Callable[[Tensor, Tensor], Tensor]) -> Subject:
    return forward_of(lambda s: (apply, [s.randn(s.size(16384, 32), s.size(4096, 32)) for _ in range(2)]))


LAYERS = (attention, layer_norm, batch_norm, matmul, linear, conv2d)
SUBJECTS: dict[str, Subject] = {
    **{each.__name__: each for each in (gpt2_step, resnet50_step, lstm_step, fashion_mnist_step, mlp_step, add_2x2)},
    **{layer.__name__: forward_of(layer) for layer in LAYERS},
    **{layer.__name__ + "_grad": gradients_of(layer) for layer in LAYERS},
    "copy": memory_bound(lambda a, b: b.copy_(a)),
    "add": memory_bound(lambda a, b: a + b),
    "add_row": memory_bound(lambda a, b: a + b[0]),
    "gelu": memory_bound(lambda a, _: functional.gelu(a)),
    "copy_transposed": memory_bound(lambda a, _: a.t().contiguous()),
    "sum": memory_bound(lambda a, _: a.sum()),
    "sum_dim0": memory_bound(lambda a, _: a.sum(0)),
    "sum_dim1": memory_bound(lambda a, _: a.sum(1)),
    "softmax": memory_bound(lambda a, _: a.softmax(1)),
}


def time_calls(work: Work, calls: int) -> float:
    """In milliseconds."""
    if DEVICE == "cpu":
        began = time.perf_counter()
        for _ in range(calls):
            work()
        return 1000 * (time.perf_counter() - began)
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    for _ in range(calls):
        work()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end))


def microseconds_per_call(work: Work) -> float:
    time_calls(work, 5)
    calls = int(min(max(50 / (time_calls(work, 2) / 2), 2), 2000))
    return statistics.median(1000 * time_calls(work, calls) / calls for _ in range(5))


def measure(name: str, is_small: bool) -> str:
    subject, precision, *mode = name.split("/")
    tf32 = DEFAULT_TF32 if precision == "defaults" else (precision == "tf32",) * 2
    torch.backends.cuda.matmul.allow_tf32, torch.backends.cudnn.allow_tf32 = tf32
    if DEVICE == "cuda":
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    # While it is in force, this scope adds to the time of every call, so it ends before the timing.
    with torch.device(DEVICE):
        work = SUBJECTS[subject](Setting(precision, bool(mode), is_small))
    microseconds = microseconds_per_call(work)
    return f"{microseconds:f} 0 {torch.cuda.max_memory_allocated() if DEVICE == 'cuda' else 0}"


def report(name: str, is_small: bool) -> bool:
    print("[ RUN      ]", name, flush=True)
    try:
        print("[       OK ]", name, measure(name, is_small), flush=True)
    except Exception:
        print(f"{traceback.format_exc()}[  FAILED  ] {name}", flush=True)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--cases", required=True)
    options = parser.parse_args()
    if DEVICE == "cpu" and not options.small:
        sys.exit(f"PyTorch {torch.__version__} has no GPU, so there is nothing to compare with.")
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if DEVICE == 'cuda' else 'the CPU'}")
    results = [report(name, options.small) for name in options.cases.split(":")]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
