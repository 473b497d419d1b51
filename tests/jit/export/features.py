"""Small modules that use the features of TorchScript and of torch.export one by one."""

import enum
import math
from typing import NamedTuple, Optional

import torch
from sample import BATCH, LENGTH, Sample
from torch import Tensor, nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop
from torch.nn import functional

SCRIPTED = ["scripted.pt", "frozen.pt"]
EXPORTED = ["exported.pt2", "decomposed.pt2"]


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Span(NamedTuple):
    start: int
    values: Tensor


@torch.jit.script
class Counter:
    def __init__(self, step: int):
        self.total = 0
        self.step = step

    def add(self, times: int = 1) -> int:
        self.total += self.step * times
        return self.total


def collatz(number: int) -> int:
    steps = 0
    while True:
        if number == 1:
            break
        steps += 1
        if number % 2 == 0:
            number = number // 2
            continue
        number = 3 * number + 1
    return steps


def first_negative(values: list[float]) -> Optional[int]:  # noqa: UP045
    for position, value in enumerate(values):
        if value < 0:
            return position
    return None


class Language(nn.Module):
    limit: torch.jit.Final[int] = 3
    span: Span

    def __init__(self):
        super().__init__()
        self.colour = Colour.BLUE
        self.names = {"one": 1.0, "two": 2.0}
        self.span = Span(1, torch.ones(2))
        self.sizes = [3, 1, 2]

    def numbers(self, n: int, r: float):
        whole = [-n // 2, -n % 3, n % -3, abs(-n), n << 2, n >> 1, n & 6, n | 8, n ^ 1, min(n, 2), max([n, 9]), int(-r)]
        whole += [math.floor(r), math.ceil(r), sum([n, 1]), collatz(n), math.gcd(n, 6), int("12"), ord("a"), len("ab")]
        real = [n / 2, r**2, float(2**n), -r // 2, -r % 2, math.sqrt(r), math.log(r), math.exp(r), float(round(r))]
        real += [math.log(r, 2), math.atan2(r, n), float("-inf"), math.pi, 1e-05 * n, max(r, 1.0), math.pow(r, n)]
        return whole, real, [n < r, n == 3, not n, n in self.sizes, bool(r), any([False, n > 3])]

    def containers(self, n: int):
        items = [i * i for i in range(n, 0, -2)]
        alias = items
        alias.append(7)
        items.extend(sorted(self.sizes))
        items.insert(1, items.pop())
        items[-1] = items.index(7)
        items.reverse()
        del items[0]
        table = {"n": n}
        for key, value in self.names.items():
            table[key] = int(value) + table.get("absent", 10)
        table.pop("one")
        table.update({"more": items.count(1)})
        return items[1:], items[::-1], items + [0] * 2, table, list(table.keys()), "two" in table, items == alias

    def texts(self, word: str, r: float):
        parts = "a, b,c".split(",")  # noqa: SIM905
        joined = "-".join([part.strip() for part in parts]).upper()
        return joined, f"{word}:{r}:{self.sizes}", word[1:], word.startswith("w"), word.replace("o", "0") + str(3)

    def forward(self, x: Tensor, n: int, scale: Optional[float] = None, word: str = 'wo"rd\n'):  # noqa: UP045
        if n < 0:
            raise ValueError(f"n is {n}")
        if scale is not None:
            x = x * scale
        counter = Counter(n)
        counter.add()
        a, b = x, x + 1
        for _ in range(self.limit):
            a, b = b, a + b
        with torch.no_grad():
            fixed = a * 2
        span = Span(counter.add(times=2) + self.span.start, b[..., 1:] if self.colour == Colour.BLUE else b)
        values: list[float] = x.flatten().tolist()
        facts = [x.dim(), x.numel(), x.size(-1), len(x), int(x.sum() > 0), x.stride(0), x.element_size()]
        checks = [x.dtype == torch.float32, x.is_cuda, x.device.type == "cpu", x.is_contiguous(), isinstance(n, int)]
        made = torch.tensor([[n, 2]]), torch.tensor(1.5), torch.zeros(x.shape, dtype=x.dtype, device=x.device)
        tensors = span, fixed, made, torch.add(a, b, out=torch.empty(0)) if not x.requires_grad else a
        python = self.numbers(n, 2.5), self.containers(n), self.texts(word, 2.0), first_negative(values)
        return tensors, facts, checks, python, self.colour.name


def language():
    inputs = [(torch.randn(2, 3), 3), (torch.randn(1, 2), 6, 0.5, "other")]
    return Sample(Language(), inputs, ways=["scripted.pt"])


class Stream(nn.Module):
    """Keeps state in attributes, and has more methods than `forward`."""

    history: list[Tensor]

    def __init__(self):
        super().__init__()
        self.cell = nn.LSTMCell(3, 4)
        self.state = (torch.zeros(1, 4), torch.zeros(1, 4))
        self.history = []
        self.calls = 0
        self.register_buffer("total", torch.zeros(4))

    @torch.jit.export
    def reset(self, calls: int = 0) -> int:
        before, self.calls = self.calls, calls
        self.state = (torch.zeros(1, 4), torch.zeros(1, 4))
        self.history.clear()
        return before

    def forward(self, x):
        self.state = self.cell(x, self.state)
        self.history.append(self.state[0])
        self.calls += 1
        self.total += self.state[0][0].detach()
        return torch.cat(self.history).sum(0), self.total.clone(), self.calls


def stream():
    return Sample(Stream(), [(torch.randn(1, 3),) for _ in range(4)], ways=SCRIPTED)


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.ReLU(), nn.Dropout(0.5))
        self.head = nn.Linear(6, 3)

    def forward(self, x):
        return self.head(self.features(x))


def classifier():
    return Sample(Classifier(), [(torch.randn(batch, 4),) for batch in (2, 5)], [{0: BATCH}])


class Layers(nn.Module):
    """Layers that are saved as operators of their own."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
        self.attention = nn.MultiheadAttention(4, 2, batch_first=True)
        self.gru = nn.GRU(4, 4, batch_first=True)
        self.cell = nn.GRUCell(4, 4)
        self.convolution = nn.Conv1d(5, 5, 3, padding="same")
        self.norms = nn.Parameter(torch.rand(5, 1, 1))

    def forward(self, x):
        padding = torch.arange(x.size(1)).expand(x.size(0), -1) > 3
        encoded = self.encoder(x, src_key_padding_mask=padding)
        attended, weights = self.attention(encoded, encoded, encoded)
        sequence, last = self.gru(attended)
        weight = torch._weight_norm(self.convolution.weight, self.norms, 0)
        mixed = self.convolution(sequence) + functional.conv1d(sequence, weight, padding=1)
        image = functional.pad(mixed, (1, 1), mode="reflect").unsqueeze(1)
        resized = functional.interpolate(image, scale_factor=1.5, mode="bicubic")
        heads = x.unflatten(2, (2, 2)).transpose(1, 2)
        joined = functional.scaled_dot_product_attention(heads, heads, heads).transpose(1, 2).view(x.shape)
        inverse = torch.linalg.inv(x[:, :4] + 9 * torch.eye(4))
        return resized, weights, self.cell(last[0]), functional.normalize(x, dim=-1), joined, inverse


def layers():
    return Sample(Layers(), [(torch.randn(batch, 5, 4),) for batch in (2, 3)], [{0: BATCH}])


class Promotion(nn.Module):
    """A Python number keeps a tensor's dtype, and a buffer without dimensions does not."""

    def __init__(self):
        super().__init__()
        self.register_buffer("wide", torch.tensor(2.0, dtype=torch.float64))

    def forward(self, x, counts):
        total = x.sum()
        sized = x.reshape(x.size(0) * 2, x.size(1) // 2) / x.size(1)
        masked = x.masked_fill(x < 0, float("-inf"))
        x = x.clone()
        x[:, 0] = 1
        x[x > 1] = 0.5
        return total * 0.5, total * self.wide, counts * 0.5, counts / 2, counts // 2, 1 - x.half(), sized, masked.exp()


def promotion():
    inputs = [(torch.randn(batch, 4), torch.arange(batch) - 1) for batch in (2, 3)]
    # PyTorch's loader takes a trace's numbers for tensors, and a frozen file does not tell them from buffers.
    ways = ["traced.pt", "scripted.pt", *EXPORTED]
    return Sample(Promotion(), inputs, [{0: BATCH}, {0: BATCH}], ways, compares_with_model=True)


class Structured(nn.Module):
    """Nested and keyword inputs, nested outputs, nested graphs and writes."""

    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(3, 3)
        self.tied = nn.Linear(3, 3)
        self.tied.weight = self.linear.weight
        self.register_buffer("steps", torch.zeros((), dtype=torch.long))
        self.register_buffer("scale", torch.full((3,), 2.0), persistent=False)
        self.offset = torch.arange(3.0)

    def forward(self, pair, table, written, *, shift, mode):
        x, y = pair
        self.steps += 1
        written.mul_(2)
        with torch.no_grad():
            fixed = self.linear(x) * self.scale
        with torch.autocast("cpu", enabled=False):
            plain = self.tied(y) + self.offset
        chosen = torch.cond(x.sum() > 0, lambda a: a.sin(), lambda a: a.cos(), (x,))
        rows = x.size(0)
        flat = x.reshape(rows * 3)[: (rows + 1) // 2]
        return {
            "all": [fixed, plain, chosen],
            "flat": (flat, rows, None, len(mode)),
            "sum": table["a"] + shift + written,
            "steps": self.steps.clone(),
            "positive": x[x > 0],
        }


def structured():
    inputs = [
        ((torch.rand(rows, 3) * sign, torch.randn(2, 3)), {"a": torch.randn(2)}, torch.ones(2))
        for rows, sign in [(5, 1), (7, -1), (9, 1)]
    ]
    shapes = {"pair": ({0: LENGTH}, None), "table": {"a": None}, "written": None, "shift": None, "mode": None}
    return Sample(Structured(), inputs, shapes, EXPORTED, {"shift": torch.ones(2), "mode": "fast"})


class Branching(nn.Module):
    def forward(self, *values):
        x, count = values
        return x + count if x.size(0) % 3 == 0 else x - count


def branching():
    inputs = [(torch.randn(size), count) for size, count in [(6, 4), (9, 7), (8, 2)]]
    return Sample(Branching(), inputs, [({0: LENGTH}, LENGTH)], ["exported.pt2"])


def scan_step(total, row):
    return total + row, total * row


class Loops(nn.Module):
    """The other graphs that nest."""

    def forward(self, x):
        count, doubled = while_loop(lambda i, _: i < 3, lambda i, y: (i + 1, y * 2), (torch.tensor(0), x))
        with torch.autocast("cpu"):
            rough = torch.ones(2, 2) @ torch.eye(2)
        return (
            count,
            doubled,
            map_rows(lambda row, y: row.sin() + y, x, x.sum(0)),
            scan(scan_step, x[0].clone(), x),
            rough,
        )


def loops():
    return Sample(Loops(), [(torch.randn(rows, 2),) for rows in (3, 5)], [{0: LENGTH}], ["exported.pt2"])


class Restored(nn.Module):
    """Has its own pickled state, a device, a union and a forked call."""

    def __init__(self):
        super().__init__()
        self.scale = 2.0
        self.device = torch.device("cpu")

    @torch.jit.export
    def __getstate__(self):
        return [self.scale], self.device, self.training

    @torch.jit.export
    def __setstate__(self, state: tuple[list[float], torch.device, bool]):
        self.scale, self.device, self.training = state[0][0], state[1], state[2]
        self._is_full_backward_hook = None

    def forward(self, x: Tensor, shift: int | list[int]):
        future = torch.jit.fork(torch.sin, x)
        total = shift if isinstance(shift, int) else sum(shift)
        return torch.jit.wait(future).to(self.device) * self.scale + total


def restored():
    return Sample(torch.jit.script(Restored()), [(torch.randn(2), 3), (torch.randn(3), [1, 5])], ways=["scripted.pt"])


class Matrices(nn.Module):
    """Their decompositions call private operators."""

    def forward(self, x):
        positive = x @ x.T + torch.eye(3)
        values, vectors = torch.linalg.eigh(positive)
        left, singular, right = torch.linalg.svd(x)
        results = torch.linalg.det(x), torch.logdet(positive), torch.linalg.solve(positive, x), torch.linalg.svdvals(x)
        return *results, torch.linalg.eigvalsh(positive), vectors * values @ vectors.T, left * singular @ right


def matrices():
    return Sample(Matrices(), [(torch.randn(3, 3),) for _ in range(2)], ways=["decomposed.pt2"])


@torch.jit.interface
class Layer(nn.Module):
    def forward(self, input: Tensor) -> Tensor:  # type: ignore[empty-body]
        pass


def double_input(module, inputs: tuple[Tensor]) -> tuple[Tensor]:
    return (2 * inputs[0],)


def negate_output(module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
    return -output


class Indirect(nn.Module):
    """Has layers that a call chooses, hooks, a complex attribute and a region of autocast."""

    def __init__(self):
        super().__init__()
        self.listed = nn.ModuleList([nn.Tanh(), nn.Linear(2, 2)])
        self.named = nn.ModuleDict({"a b": nn.Sigmoid(), "größe": nn.ReLU()})
        self.turn = 1 + 2j
        self.listed[0].register_forward_hook(negate_output)
        self.register_forward_pre_hook(double_input)
        self.register_forward_hook(negate_output)

    def forward(self, x):
        listed: Layer = self.listed[int(x.sum() > 0)]
        named: Layer = self.named["a b" if x.sum() > 0 else "größe"]
        with torch.autocast("cpu", enabled=False), torch.autograd.profiler.record_function("span"):
            total = listed.forward(x) + named.forward(x) + (x * self.turn).abs()
        return total  # noqa: RET504 TorchScript cannot return from within `with`.


def indirect():
    return Sample(Indirect(), [(torch.rand(2),), (-torch.rand(2),)], ways=["scripted.pt"])


FEATURES = [language, stream, classifier, layers, promotion, structured, branching, loops, restored, matrices, indirect]
