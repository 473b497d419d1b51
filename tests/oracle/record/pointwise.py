"""Operators that work element by element, and the losses."""

import torch
from draw import ANY, BITS, FLOATS
from subjects import operators


@operators(
    "abs neg sign reciprocal square sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan "
    "sinh cosh tanh erf sigmoid floor ceil round trunc isnan isinf isfinite nan_to_num logical_not bitwise_not relu "
    "relu6 silu hardsigmoid hardswish log_sigmoid"
)
def unary(d):
    return [d.tensor()]


@operators(
    "mul.Tensor div.Tensor floor_divide remainder.Tensor fmod.Tensor pow.Tensor_Tensor atan2 maximum minimum eq.Tensor "
    "ne.Tensor lt.Tensor le.Tensor gt.Tensor ge.Tensor logical_and logical_or logical_xor clamp_min.Tensor "
    "clamp_max.Tensor hypot"
)
def binary(d):
    x = d.tensor()
    return [x, d.beside(x)] if d.chance(0.8) else [d.beside(x), x]


@operators("isclose equal allclose")
def closeness(d):
    x = d.tensor()
    return [x, d.pick(x.clone(), d.tensor(d.broadcasting(x.shape), x.dtype))]


@operators(
    "mul.Scalar div.Scalar floor_divide.Scalar remainder.Scalar fmod.Scalar pow.Tensor_Scalar eq.Scalar ne.Scalar "
    "lt.Scalar le.Scalar gt.Scalar ge.Scalar clamp_min clamp_max"
)
def with_number(d):
    x = d.tensor()
    return [x, abs(d.number()) if x.dtype == torch.uint8 else d.number()]


operators("add.Tensor sub.Tensor")(lambda d: [*binary(d), d.pick(1, 1, 2, 0.5)])
operators("add.Scalar sub.Scalar")(lambda d: [*with_number(d), d.pick(1, 1, 2, 0.5)])
operators("div.Tensor_mode")(lambda d: [*binary(d), d.pick("floor", "trunc", None)])
operators("pow.Scalar", "out")(lambda d: [d.pick(2, 0.5, 1, 3.0), d.tensor()])
operators("gelu")(lambda d: [d.tensor(None, FLOATS), d.pick("none", "tanh")])
operators("leaky_relu")(lambda d: [d.tensor(None, FLOATS), d.real()])
operators("elu")(lambda d: [d.tensor(None, FLOATS), d.real(), d.real(0.25), d.real(0.25)])
operators("softplus")(lambda d: [d.tensor(None, FLOATS), d.real(0.25), d.pick(20, 1, 2.5)])
operators("hardtanh")(lambda d: [d.tensor(), d.real(0, 1), d.real(1, 3)])
operators("softmax.int log_softmax.int")(lambda d: [x := d.tensor(None, FLOATS), d.dim(x.dim())])
operators("where.self")(lambda d: [d.tensor(d.broadcasting((xy := binary(d))[0].shape), torch.bool), *xy])
operators("clamp")(lambda d: [d.tensor(), d.maybe(d.pick(0, 1, 0.5), 0.8), d.maybe(d.pick(0, 2, 2.5), 0.8)])
operators("clamp.Tensor")(lambda d: [x := d.tensor(), d.maybe(d.beside(x), 0.8), d.maybe(d.beside(x), 0.8)])
operators("lerp.Scalar")(lambda d: [x := d.finite(), d.beside(x, x.dtype, specials=False), d.real()])
operators("lerp.Tensor")(lambda d: [x := d.finite(), *(d.beside(x, x.dtype, specials=False) for _ in range(2))])
operators("addcmul addcdiv")(lambda d: [x := d.tensor(None, ANY), d.beside(x), d.beside(x), d.pick(1, 2, 0.5, 3)])
operators("bitwise_and.Tensor bitwise_or.Tensor bitwise_xor.Tensor")(lambda d: [x := d.tensor(None, BITS), d.beside(x)])


def predictions(d, low=-2, high=2):
    x = d.finite(None, FLOATS, low, high)
    return [x, d.finite(d.spoiled(x.shape), x.dtype, low, high)]


def reduction(d):
    return d.randint(0, 2)


def weight_for(d, x):
    return d.maybe(d.finite(d.broadcasting(x.shape), x.dtype, 1, 2))


operators("mse_loss l1_loss")(lambda d: [*predictions(d), reduction(d)])
operators("huber_loss smooth_l1_loss")(lambda d: [*predictions(d), reduction(d), d.real(0, 2)])
operators("kl_div")(lambda d: [x := d.finite(), d.finite(x.shape, x.dtype, 1 / 32, 1), reduction(d), d.chance()])


@operators("binary_cross_entropy")
def probabilities(d):
    x, target = predictions(d, 0, 1 + d.chance(0.04))
    return [x, target, weight_for(d, x), reduction(d)]


@operators("binary_cross_entropy_with_logits")
def logits(d):
    x = d.finite(None, FLOATS, -6, 6)
    return [x, d.finite(x.shape, x.dtype, 0, 1), weight_for(d, x), weight_for(d, x), reduction(d)]


def classification(d):
    classes = d.size(1)
    batch = d.pick([], [d.size()], [d.size()], [d.size(1), d.size(1, 3), d.size(1, 2)])
    x = d.finite([*batch[:1], classes, *batch[1:]])
    weight = d.maybe(d.finite([classes], x.dtype, 1, 2))
    return [x, d.indices(batch, classes), weight, reduction(d), d.pick(-100, 0, 1)]


operators("nll_loss_nd", "")(classification)


@operators("cross_entropy_loss")
def cross_entropy(d):
    arguments = classification(d)
    if d.chance(0.3):
        arguments[1], arguments[4] = d.finite(arguments[0].shape, arguments[0].dtype, 0, 1), -100
    return [*arguments, d.pick(0.0, 0.25)]
