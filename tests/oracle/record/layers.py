"""Modules, `nn::functional`, optimizers and schedulers. Each gets its options by name."""

import torch
from draw import WIDE_FLOATS
from products import EPS, steps
from subjects import function
from torch import nn
from torch.nn import functional
from torch.optim import lr_scheduler


def module(name, build=None):
    """Decorates what draws the options and the inputs. The module's tensors are drawn here, and passed by name."""
    build = build or getattr(nn, name)

    def state_of(layer):
        return dict(layer.named_parameters()) | dict(layer.named_buffers())

    def call(options, state, training, inputs):
        layer = build(**options).train(training)
        buffers = {key: state[key].detach().contiguous().clone() for key, _ in layer.named_buffers()}
        return [torch.func.functional_call(layer, state | buffers, tuple(inputs)), *buffers.values()]

    def register(draw):
        @function(f"nn::{name}", call)
        def with_state(d):
            dtype = d.choice(WIDE_FLOATS)
            options, inputs = draw(d, lambda *sizes, low=-2, high=2: d.finite(list(sizes), dtype, low, high))
            state = {}
            for key, tensor in state_of(build(**options)).items():
                low, high = (1, 2) if key.endswith(("running_var", "tracked")) else (-1, 1)
                state[key] = d.finite(tensor.shape, dtype if tensor.is_floating_point() else tensor.dtype, low, high)
            return [options, state, d.chance(), inputs]

        return draw

    return register


def image(d, real, channels=None, axes=2):
    return real(d.size(1, 2), channels or d.size(1, 2), *steps(d, axes, 3, 5))


for name in ("Identity", "Flatten", "ReLU", "SiLU", "Sigmoid", "Tanh"):
    module(name)(lambda d, real: ({}, [real(*d.shape(2, 3))]))
for name in ("Softmax", "LogSoftmax"):
    module(name)(lambda d, real: ({"dim": d.dim(2)}, [real(*d.shape(2, 3))]))
for name in ("Dropout", "Dropout2d"):
    module(name)(lambda d, real: ({"p": d.pick(0.0, 1.0)}, [image(d, real)]))
module("LeakyReLU")(lambda d, real: ({"negative_slope": d.real()}, [real(*d.shape())]))
module("GELU")(lambda d, real: ({"approximate": d.pick("none", "tanh")}, [real(*d.shape())]))
module("Linear")(
    lambda d, real: (
        {"in_features": (n := d.size(1)), "out_features": d.size(1), "bias": d.chance()},
        [real(*d.shape(0, 2), n)],
    )
)
module("AdaptiveAvgPool2d")(lambda d, real: ({"output_size": [d.maybe(2), d.size(1, 4)]}, [image(d, real)]))


def window(d, axes=2):
    return {"kernel_size": steps(d, axes, 2, 3), "stride": steps(d, axes, 1, 2), "padding": steps(d, axes, 0, 1)}


module("MaxPool2d")(
    lambda d, real: (window(d) | {"dilation": steps(d, 2, 1, 1), "ceil_mode": d.chance()}, [image(d, real)])
)
module("AvgPool2d")(
    lambda d, real: (window(d) | {"ceil_mode": d.chance(), "count_include_pad": d.chance()}, [image(d, real)])
)


def channels(d, axes):
    groups = d.size(1, 2)
    options = {"in_channels": groups * d.size(1, 2), "out_channels": groups * d.size(1, 2), "groups": groups}
    return options | window(d, axes) | {"dilation": steps(d, axes, 1, 2), "bias": d.chance()}


for axes in (1, 2):

    @module(f"Conv{axes}d")
    def convolution(d, real, axes=axes):
        options = channels(d, axes) | {"padding_mode": d.pick("zeros", "reflect", "replicate", "circular")}
        if d.chance(0.3):
            options |= {"padding": d.pick("same", "valid"), "stride": [1] * axes}
        return options, [image(d, real, options["in_channels"], axes)]

    @module(f"BatchNorm{axes}d")
    def batch_norm(d, real, axes=axes):
        options = {"num_features": d.size(1, 3), "eps": EPS, "momentum": d.maybe(0.25), "affine": d.chance()}
        return options | {"track_running_stats": d.chance(0.8)}, [image(d, real, options["num_features"], axes)]


@module("ConvTranspose2d")
def transposed_convolution(d, real):
    options = channels(d, 2) | {"output_padding": steps(d, 2, 0, d.chance())}
    return options, [image(d, real, options["in_channels"])]


def rows(d, real):
    shape = steps(d, d.size(1, 2), 1, 4)
    return {"normalized_shape": shape, "eps": EPS, "elementwise_affine": d.chance()}, [real(d.size(), *shape)]


module("RMSNorm")(rows)
module("LayerNorm")(lambda d, real: ((drawn := rows(d, real))[0] | {"bias": d.chance()}, drawn[1]))
module("GroupNorm")(
    lambda d, real: (
        {"num_groups": d.pick(1, 2, 4), "num_channels": 4, "eps": EPS, "affine": d.chance()},
        [image(d, real, 4)],
    )
)


@module("Embedding")
def embedding(d, real):
    options = {"num_embeddings": 4, "embedding_dim": d.size(1), "padding_idx": d.maybe(d.randint(-4, 3))}
    options |= {"max_norm": d.maybe(0.7), "norm_type": d.pick(1.0, 2.0), "scale_grad_by_freq": d.chance()}
    return options, [d.indices(d.shape(0, 2), 4)]


def resizing(d, real):
    axes = d.pick(1, 2, 2, 2, 3)
    mode = d.pick("nearest", "nearest-exact", *[["linear", "bilinear", "trilinear"][axes - 1]] * 2)
    options = {
        "size": None,
        "scale_factor": None,
        "mode": mode,
        "align_corners": d.maybe(d.chance()) if "linear" in mode else None,
    }
    options |= d.pick(
        {"size": steps(d, axes, 1, 7)}, {"scale_factor": tuple(d.pick(0.5, 0.7, 1.0, 1.5, 2.0) for _ in range(axes))}
    )
    return options, [real(1, d.size(1, 2), *steps(d, axes, 2, 7 - axes))]


module("Upsample")(resizing)


def mask(d, real, *sizes):
    """A bool one leaves each query its first key, since a query without any is a listed difference."""
    forbidden = d.tensor(list(sizes), torch.bool)
    forbidden[..., 0] = False
    return d.pick(None, forbidden, real(*sizes))


def sequences(batch, batch_first):
    return lambda length, width: [*batch, length, width] if batch_first else [length, *batch, width]


@module("MultiheadAttention")
def attention(d, real):
    heads, batch, queries, keys = d.size(1, 2), d.pick([], [1], [2]), d.size(1, 3), d.size(1, 3)
    width = heads * d.size(1, 2)
    options = {"embed_dim": width, "num_heads": heads, "kdim": d.pick(width, width, 3), "vdim": d.pick(width, width, 2)}
    options |= {key: d.chance() for key in ("bias", "add_bias_kv", "add_zero_attn", "batch_first")}
    sizes = sequences(batch, options["batch_first"])
    inputs = [real(*sizes(queries, width)), real(*sizes(keys, options["kdim"])), real(*sizes(keys, options["vdim"]))]
    pairs = d.pick([queries, keys], [heads * (batch or [1])[0], queries, keys])
    return options, [*inputs, mask(d, real, *batch, keys), d.chance(), mask(d, real, *pairs), d.chance()]


@module("TransformerEncoderLayer")
def encoder_layer(d, real):
    # On a coarse grid, rounding would decide on which side of ReLU's kink some values fall.
    d.grid = 1024
    batch, length = d.pick([], [2]), d.size(1, 3)
    options = {"d_model": 4, "nhead": d.size(1, 2), "dim_feedforward": 3, "dropout": 0.0, "layer_norm_eps": EPS}
    options |= {"activation": d.pick("relu", "gelu")} | {
        key: d.chance() for key in ("batch_first", "norm_first", "bias")
    }
    x = real(*sequences(batch, options["batch_first"])(length, 4))
    return options, [x, mask(d, real, length, length), mask(d, real, *batch, length)]


def encoder(num_layers, norm, **options):
    layer = nn.TransformerEncoderLayer(**options)
    return nn.TransformerEncoder(layer, num_layers, nn.LayerNorm(4, EPS) if norm else None, enable_nested_tensor=False)


@module("TransformerEncoder", encoder)
def encoder_stack(d, real):
    options, inputs = encoder_layer(d, real)
    return options | {"num_layers": d.size(1, 2), "norm": d.chance()}, inputs


def recurrent(d, real, projection):
    options = {"input_size": d.size(1, 3), "hidden_size": 3, "num_layers": d.size(1, 2)}
    options |= {key: d.chance() for key in ("bias", "batch_first", "bidirectional")}
    batch = d.pick([], [1], [2])
    leading = [options["num_layers"] * (1 + options["bidirectional"]), *batch]
    x = real(*sequences(batch, options["batch_first"])(d.size(1, 3), options["input_size"]))
    return options, x, real(*leading, projection or 3), real(*leading, 3)


@module("GRU")
def gru(d, real):
    options, x, hidden, _ = recurrent(d, real, 0)
    return options, [x, d.maybe(hidden)]


@module("LSTM")
def lstm(d, real):
    projection = d.pick(0, 2)
    options, x, *state = recurrent(d, real, projection)
    return options | {"proj_size": projection}, [x, d.maybe(tuple(state))]


@module("LSTMCell")
def lstm_cell(d, real):
    batch = d.pick([], [2])
    return {"input_size": 2, "hidden_size": 3, "bias": d.chance()}, [
        real(*batch, 2),
        d.maybe((real(*batch, 3), real(*batch, 3))),
    ]


def loss(name, extras=lambda d, real: {}, low=-2, high=2):
    @module(name)
    def draw(d, real):
        options = {"reduction": d.pick("none", "mean", "sum")} | extras(d, real)
        classes = d.indices([2], 3) if name in ("NLLLoss", "CrossEntropyLoss") else None
        return options, [real(2, 3, low=low, high=high), real(2, 3, low=1 / 32, high=1) if classes is None else classes]


loss("MSELoss")
loss("L1Loss")
loss("SmoothL1Loss", lambda d, real: {"beta": d.real(0, 2)})
loss("HuberLoss", lambda d, real: {"delta": d.real(0.25, 2)})
loss("KLDivLoss", lambda d, real: {"reduction": d.pick("batchmean", "sum", "none"), "log_target": d.chance()})
loss("BCELoss", lambda d, real: {"weight": d.maybe(real(3))}, 0, 1)
loss("BCEWithLogitsLoss", lambda d, real: {"weight": d.maybe(real(3)), "pos_weight": d.maybe(real(3))})
loss("NLLLoss", lambda d, real: {"weight": d.maybe(real(3)), "ignore_index": d.pick(-100, 1)})
loss(
    "CrossEntropyLoss",
    lambda d, real: {"weight": d.maybe(real(3)), "ignore_index": d.pick(-100, 1), "label_smoothing": d.pick(0.0, 0.25)},
)


def with_options(name, draw):
    function(f"functional::{name}", lambda options, x: getattr(functional, name)(x, **options))(draw)


with_options("elu", lambda d: [{"alpha": d.real()}, d.finite()])
with_options("hardtanh", lambda d: [{"min_val": d.real(), "max_val": d.real(0, 2)}, d.finite()])
with_options("softplus", lambda d: [{"beta": d.real(0.25), "threshold": d.real(1, 3)}, d.finite()])
with_options(
    "normalize",
    lambda d: [{"p": d.pick(1.0, 2.0, 3.0), "dim": d.dim(2), "eps": d.pick(1e-3, 1.3)}, d.finite(d.shape(2))],
)
with_options(
    "pad",
    lambda d: [
        {"pad": steps(d, 4, 0, 2), "mode": d.pick("constant", "reflect", "replicate"), "value": 0.0},
        d.finite([2, 3, 3]),
    ],
)


@function("functional::interpolate", lambda options, x: functional.interpolate(x, **options))
def interpolating(d):
    options, (x,) = resizing(d, lambda *sizes: d.finite(list(sizes)))
    options["recompute_scale_factor"] = d.maybe(d.chance()) if options["scale_factor"] else None
    return [options | {"antialias": options["mode"] == "bilinear" and d.chance()}, x]


def optimizer(name, draw):
    def call(options, parameters, gradients):
        parameters = [parameter.clone().requires_grad_() for parameter in parameters]
        stepper = getattr(torch.optim, name)(parameters, **options)
        for step in gradients:
            for parameter, gradient in zip(parameters, step, strict=True):
                parameter.grad = gradient
            stepper.step()
        return parameters

    @function(f"optim::{name}", call, differentiates=False)
    def with_steps(d):
        parameters = [d.finite(d.shape(0, 2), WIDE_FLOATS) for _ in range(2)]
        gradients = [[d.maybe(d.finite(each.shape, each.dtype), 0.8) for each in parameters] for _ in range(4)]
        return [{"lr": d.pick(0.1, 0.01), "weight_decay": d.pick(0.0, 0.1)} | draw(d), parameters, gradients]


optimizer(
    "SGD", lambda d: {"momentum": d.pick(0.0, 0.9, 0.9), "dampening": d.pick(0.0, 0.0, 0.3), "nesterov": d.chance(0.3)}
)
for name in ("Adam", "AdamW"):
    optimizer(
        name, lambda d: {"betas": d.pick((0.9, 0.999), (0.5, 0.8)), "eps": d.pick(1e-3, 0.1), "amsgrad": d.chance()}
    )
optimizer(
    "RMSprop",
    lambda d: {
        "alpha": d.pick(0.99, 0.7),
        "eps": d.pick(1e-3, 0.1),
        "momentum": d.pick(0.0, 0.9),
        "centered": d.chance(),
    },
)
optimizer(
    "Adagrad",
    lambda d: {"lr_decay": d.pick(0.0, 0.2), "initial_accumulator_value": d.pick(0.0, 0.5), "eps": d.pick(1e-3, 0.1)},
)


def scheduler(name, draw, build=None):
    """The result is the rate and the momentum before each step."""

    def call(options, metrics):
        stepper = torch.optim.SGD([torch.zeros(1, requires_grad=True)], 0.5, momentum=0.9)
        schedule = (build or getattr(lr_scheduler, name))(stepper, **options)
        seen = []
        for metric in metrics:
            seen.append([stepper.param_groups[0]["lr"], stepper.param_groups[0]["momentum"]])
            stepper.step()
            schedule.step(*[metric] * (name == "ReduceLROnPlateau"))
        return torch.tensor(seen, dtype=torch.float64)

    function(f"optim::{name}", call)(lambda d: [draw(d), [d.real() for _ in range(12)]])


scheduler("StepLR", lambda d: {"step_size": d.size(1), "gamma": d.real(0.25, 1)})
scheduler("LinearLR", lambda d: {"start_factor": d.real(0, 1), "end_factor": d.real(0, 1), "total_iters": d.size(1, 9)})
scheduler("CosineAnnealingLR", lambda d: {"T_max": d.size(1, 12), "eta_min": d.pick(0.0, 0.1)})
scheduler(
    "OneCycleLR",
    lambda d: {
        "max_lr": d.real(0.25),
        "total_steps": d.randint(11, 15),
        "pct_start": d.pick(0.3, 0.4),
        "anneal_strategy": d.pick("cos", "linear"),
        "cycle_momentum": d.chance(),
        "three_phase": d.chance(),
    },
)
scheduler(
    "ReduceLROnPlateau",
    lambda d: {
        "mode": d.pick("min", "max"),
        "factor": 0.5,
        "patience": d.size(0, 2),
        "threshold": d.pick(1e-4, 0.3),
        "threshold_mode": d.pick("rel", "abs"),
        "cooldown": d.randint(0, 2),
        "min_lr": d.pick(0.0, 0.125),
    },
)
scheduler("MultiStepLR", lambda d: {"milestones": [d.randint(0, 9) for _ in range(3)], "gamma": d.real(0.25, 1)})
scheduler("ExponentialLR", lambda d: {"gamma": d.real(0.25, 1)})
scheduler(
    "CosineAnnealingWarmRestarts", lambda d: {"T_0": d.size(1), "T_mult": d.size(1, 3), "eta_min": d.pick(0.0, 0.1)}
)


def three_phases(stepper, milestones):
    phases = [
        lr_scheduler.LinearLR(stepper),
        lr_scheduler.LambdaLR(stepper, lambda step: 2 / (step + 3)),
        lr_scheduler.CosineAnnealingLR(stepper, 4),
    ]
    return lr_scheduler.SequentialLR(stepper, phases, milestones)


scheduler("SequentialLR", lambda d: {"milestones": [d.randint(1, 4), d.randint(5, 8)]}, three_phases)


def two_lbfgs_steps(options, start):
    x = start.clone().requires_grad_()
    stepper = torch.optim.LBFGS([x], **options)

    def closure():
        stepper.zero_grad()
        loss = x.cosh().log().sum() + (x.diff() - 1).square().sum()
        loss.backward()
        return loss

    for _ in range(2):
        stepper.step(closure)
    return x.detach().float()


@function("optim::LBFGS", two_lbfgs_steps, differentiates=False, has_any_strides=True)
def lbfgs(d):
    options = {"lr": d.pick(1.0, 0.5), "max_iter": d.randint(4, 6), "history_size": d.size(1, 4)}
    return [options | {"line_search_fn": d.maybe("strong_wolfe")}, d.finite([5], torch.float64, -4, 4)]
