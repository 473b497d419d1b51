"""The model in the sample checkpoints. model.h is the same in C++."""

import torch
from torch import nn


def make_model():
    return nn.Sequential(nn.Conv2d(1, 2, 3, bias=False), nn.BatchNorm2d(2), nn.Tanh(), nn.Flatten(), nn.Linear(8, 3))


def make_input():
    return torch.arange(80.0).square().sin().view(5, 1, 4, 4)


def take_step(model, optimizer):
    model.train()
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(make_input()), torch.arange(5) % 3).backward()
    optimizer.step()


@torch.no_grad()
def evaluate(model):
    return model.eval()(make_input())
