"""Trains a small network to tell three interleaved spirals apart, saves it, and checks the reloaded copy."""

import math
import sys
import tempfile
from pathlib import Path

import wick
from wick import Tensor, nn
from wick.utils.data import DataLoader, TensorDataset

ARMS = 3
EPOCHS = 30
# Guessing scores a third, and a linear classifier under a half.
LEAST_ACCURACY = 0.95


def spirals(count: int) -> tuple[Tensor, Tensor]:
    """Noisy points in the plane, and the arm that each lies on."""
    arms = wick.randint(ARMS, (count,))
    radii = 0.1 + wick.rand(count)
    angles = 2 * math.pi * (radii + arms / ARMS) + 0.2 * wick.randn(count)
    return wick.stack([radii * angles.cos(), radii * angles.sin()], dim=1), arms


def classifier() -> nn.Module:
    return nn.Sequential(nn.Linear(2, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, ARMS))


def train(model: nn.Module) -> None:
    batches = DataLoader(TensorDataset(*spirals(2000)), batch_size=64, shuffle=True)
    optimizer = wick.optim.AdamW(model.parameters(), lr=0.01)
    schedule = wick.optim.lr_scheduler.CosineAnnealingLR(optimizer, EPOCHS)
    for epoch in range(1, EPOCHS + 1):
        for points, arms in batches:
            loss = nn.functional.cross_entropy(model(points), arms)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        schedule.step()
        if epoch % 5 == 0:
            print(f"epoch {epoch}: loss {loss.item():.4f}")


def main() -> None:
    wick.manual_seed(0)
    trained, reloaded = classifier(), classifier()
    train(trained)
    with tempfile.TemporaryDirectory() as folder:
        wick.save(trained.state_dict(), Path(folder, "spirals.pt"))
        reloaded.load_state_dict(wick.load(Path(folder, "spirals.pt")))

    points, arms = spirals(1000)
    with wick.no_grad():
        accuracy = (reloaded(points).argmax(1) == arms).float().mean().item()
    print(f"accuracy on new points: {accuracy:.1%}")
    if accuracy < LEAST_ACCURACY:
        sys.exit("The network did not learn.")


if __name__ == "__main__":
    main()
