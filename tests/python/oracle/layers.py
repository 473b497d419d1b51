"""The subjects that take their options by name: modules, `nn.functional`, optimizers and schedulers."""

from functools import partial

import wick
from wick import nn
from wick.optim import lr_scheduler

# The epsilon that tests/oracle/record gives to every norm.
EPS = 0.125


def encoder(num_layers, norm, **options):
    layer = nn.TransformerEncoderLayer(**options)
    return nn.TransformerEncoder(layer, num_layers, nn.LayerNorm(4, EPS) if norm else None, enable_nested_tensor=False)


def three_phases(optimizer, milestones):
    phases = [
        lr_scheduler.LinearLR(optimizer),
        lr_scheduler.LambdaLR(optimizer, lambda step: 2 / (step + 3)),
        lr_scheduler.CosineAnnealingLR(optimizer, 4),
    ]
    return lr_scheduler.SequentialLR(optimizer, phases, milestones)


BUILDERS = {
    "TransformerEncoder": encoder,
    "Unflatten": lambda dim, sizes: nn.Unflatten(dim, sizes),
    "SequentialLR": three_phases,
}


def as_tuples(options):
    """A case does not tell a tuple from a list, and users write tuples."""
    return {name: tuple(value) if isinstance(value, list) else value for name, value in options.items()}


def run_module(name, options, state, training, inputs):
    """Its outputs, followed by its buffers."""
    module = (BUILDERS.get(name) or getattr(nn, name))(**as_tuples(options)).train(training)
    own = dict(module.named_parameters()) | dict(module.named_buffers())
    assert [(key, each.shape) for key, each in own.items()] == [(key, each.shape) for key, each in state.items()]
    buffers = {key: state[key].detach().contiguous().clone() for key, _ in module.named_buffers()}
    inputs = tuple(tuple(each) if isinstance(each, list) else each for each in inputs)
    return [wick.func.functional_call(module, state | buffers, inputs), *buffers.values()]


def run_optimizer(name, options, parameters, gradients):
    parameters = [parameter.clone().requires_grad_() for parameter in parameters]
    optimizer = getattr(wick.optim, name)(parameters, **as_tuples(options))
    for step in gradients:
        for parameter, gradient in zip(parameters, step, strict=True):
            parameter.grad = gradient
        optimizer.step()
    return parameters


def run_lbfgs(options, start):
    x = start.clone().requires_grad_()
    optimizer = wick.optim.LBFGS([x], **options)

    def closure():
        optimizer.zero_grad()
        loss = x.cosh().log().sum() + (x.diff() - 1).square().sum()
        loss.backward()
        return loss

    for _ in range(2):
        optimizer.step(closure)
    return x.detach().float()


def run_scheduler(name, options, metrics):
    """The rate and the momentum before each step."""
    optimizer = wick.optim.SGD([wick.zeros(1, requires_grad=True)], 0.5, momentum=0.9)
    scheduler = (BUILDERS.get(name) or getattr(lr_scheduler, name))(optimizer, **options)
    seen = []
    for metric in metrics:
        seen.append([optimizer.param_groups[0][key] for key in ("lr", "momentum")])
        optimizer.step()
        scheduler.step(*[metric] * (name == "ReduceLROnPlateau"))
    return wick.tensor(seen, dtype=wick.float64)


def layer_call(subject):
    """What runs a subject such as "nn::Linear", given a case's arguments."""
    family, name = subject.split("::")
    if family == "nn":
        return partial(run_module, name)
    if family == "functional":
        return lambda options, x: getattr(nn.functional, name)(x, **as_tuples(options))
    if name == "LBFGS":
        return run_lbfgs
    return partial(run_scheduler if hasattr(lr_scheduler, name) else run_optimizer, name)
