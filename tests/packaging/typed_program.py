"""A user's program, for `mypy --strict` to check against the installed stubs.

That mode refuses to return `Any`, and reports a `type: ignore` on a line that has no error.
"""

import wick
import wick.nn.functional as F
from wick import Tensor, nn


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(wick.randn(3, 4, dtype=wick.float32))

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x.view(-1, 4) @ self.weight.T + 1)


def step(model: Classifier, x: Tensor, labels: Tensor) -> Tensor:
    optimizer = wick.optim.AdamW(model.parameters(), lr=1e-3)
    loss = F.cross_entropy(model(x), labels)
    loss.backward()
    optimizer.step()
    return loss.detach()


def predictions(logits: Tensor) -> Tensor:
    return wick.max(logits[1:], dim=-1, keepdim=True).indices


def rows(x: Tensor) -> int:
    return wick.add(input=x, other=2, out=wick.zeros((2, 2), requires_grad=False)).shape[0]


def singular_values(x: Tensor) -> Tensor:
    return wick.linalg.svd(x).S


def mistakes(x: Tensor) -> None:
    wick.zeros(2, dtype="float32")  # type: ignore[call-overload]
    x.transpose(0)  # type: ignore[call-arg]
    x.no_such_method()  # type: ignore[attr-defined]
