"""The cases of python_package.py. PyTorch runs this file as it is, and Wick under `python -m wick`."""

from functools import partial

import torch  # type: ignore[import-not-found]
from compiled_peer import Work, normalised_convolution, resnet18, serve
from torch import Tensor, nn

# The sizes that nanoGPT suggests for a CPU, with an alphabet of characters.
LAYERS, HEADS, WIDTH, CONTEXT, ALPHABET, PASSAGES = 4, 4, 128, 64, 65, 12


class GptBlock(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        linear, norm = partial(nn.Linear, bias=False), partial(nn.LayerNorm, WIDTH, bias=False)
        self.project = nn.Sequential(norm(), linear(WIDTH, 3 * WIDTH))
        self.merge = linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(norm(), linear(WIDTH, 4 * WIDTH), nn.GELU(), linear(4 * WIDTH, WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        heads = [part.unflatten(2, (HEADS, -1)).transpose(1, 2) for part in self.project(x).split(WIDTH, 2)]
        attended = nn.functional.scaled_dot_product_attention(*heads, is_causal=True)
        x = x + self.merge(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Gpt(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Parameter(0.02 * torch.randn(ALPHABET, WIDTH))
        self.positions = nn.Parameter(0.02 * torch.randn(CONTEXT, WIDTH))
        self.blocks = nn.Sequential(*(GptBlock() for _ in range(LAYERS)), nn.LayerNorm(WIDTH, bias=False))

    def forward(self, text: Tensor) -> Tensor:
        x = self.blocks(nn.functional.embedding(text, self.tokens) + self.positions)
        return nn.functional.linear(x, self.tokens).flatten(0, 1)


def cnn() -> nn.Module:
    """The network of examples/fashion_mnist."""
    first = [normalised_convolution(1, 16, 3, 1), nn.ReLU(), nn.MaxPool2d(2)]
    second = [normalised_convolution(16, 32, 3, 1), nn.ReLU(), nn.MaxPool2d(2)]
    head = [nn.Flatten(), nn.Linear(32 * 7 * 7, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 10)]
    return nn.Sequential(*first, *second, *head)


def training(name: str, *, compiled: bool) -> Work:
    if name == "resnet18":
        model, inputs, labels = resnet18(), torch.randn(16, 3, 224, 224), torch.randint(1000, (16,))
        optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    elif name == "cnn":
        model, inputs, labels = cnn(), torch.randn(64, 1, 28, 28), torch.randint(10, (64,))
        optimizer = torch.optim.Adam(model.parameters())
    else:
        text = torch.randint(ALPHABET, (PASSAGES, CONTEXT + 1))
        model, inputs, labels = Gpt(), text[:, :-1].contiguous(), text[:, 1:].flatten()
        optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.99), weight_decay=0.1)
    forward = torch.compile(model) if compiled else model

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(forward(inputs), labels).backward()
        if name == "gpt":
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()

    return step


def tiny(name: str) -> Work:
    a, b, leaf, layer = torch.randn(2, 2), torch.randn(2, 2), torch.randn(2, 2, requires_grad=True), nn.Linear(2, 2)
    operations: dict[str, Work] = {
        "add": lambda: a + b,
        "add_in_place": lambda: a.add_(b),
        "mul_scalar": lambda: a * 2,
        "view": lambda: a.view(4),
        "mm": lambda: a @ b,
        "index_item": lambda: a[1, 0].item(),
        "keywords": lambda: torch.sum(a, dim=1, keepdim=True),
        "linear": lambda: layer(a),
        "backward": lambda: (leaf * leaf + leaf).sum().backward(),
    }
    return operations[name]


def make_case(name: str) -> Work:
    family, _, member = name.partition("/")
    return tiny(member) if family == "tiny" else training(member, compiled=family == "compiled")


if __name__ == "__main__":
    serve(make_case)
