"""Matrix products, convolution, pooling, resizing, norms, attention and recurrence."""

import torch
from draw import FLOATS
from subjects import operators

NUMBERS = [*FLOATS, torch.int32, torch.int64]


def alike(d, *shapes, dtypes=FLOATS):
    dtype = d.choice(dtypes)
    return [None if shape is None else d.finite(d.spoiled(shape), dtype) for shape in shapes]


def product(ranks, adds=False):
    def draw(d):
        batch, rows, inner, columns = (d.size() for _ in range(4))
        left = [batch, rows, inner][3 - ranks[0] :]
        right = [batch, inner, columns][3 - ranks[1] :] if ranks[1] > 1 else [inner]
        if not adds:
            return alike(d, left, right, dtypes=NUMBERS)
        return [
            *alike(d, d.broadcasting([*left[:-1], columns]), left, right, dtypes=NUMBERS),
            d.pick(1, 0, 2),
            d.pick(1, -2, 0),
        ]

    return draw


operators("mm")(product((2, 2)))
operators("bmm")(product((3, 3)))
operators("mv")(product((2, 1)))
operators("dot")(product((1, 1)))
operators("addmm")(product((2, 2), adds=True))
operators("baddbmm")(product((3, 3), adds=True))
operators("matmul")(lambda d: product((d.size(1, 3), d.size(1, 3)))(d))
operators("outer")(lambda d: [d.tensor(d.spoiled([d.size()])), d.tensor([d.size()])])
operators("linear", "")(lambda d: alike(d, x := d.shape(1, 3), [out := d.size(), x[-1]], d.maybe([out])))


@operators("einsum")
def summing(d):
    sizes = {letter: d.size(0, 3) for letter in "abcD"}
    batch = d.shape(2, 2, 1)
    terms, shapes = [], []
    for _ in range(d.size(1, 3)):
        letters = d.choices("abcD", k=d.randint(0, 3))
        leading = batch[d.randint(0, 2) :] if d.chance(0.25) else None
        terms.append(("" if leading is None else "...") + "".join(letters))
        shapes.append([1 if d.chance(0.05) else size for size in (leading or []) + [sizes[each] for each in letters]])
    used = sorted(set("".join(terms)) - {"."})
    result = "->" + d.pick("", "...") + "".join(d.sample(used, d.randint(0, len(used))))
    return [",".join(terms) + d.pick("", result, result), alike(d, *shapes)]


def steps(d, axes, least, most):
    return [d.randint(least, most) for _ in range(axes)]


def convolution(d, axes, transposed=False):
    groups, inputs, outputs = d.size(1, 2), d.size(1, 2), d.size(1, 2)
    x = [*d.pick([], [d.size(0, 2)], [2]), groups * inputs, *steps(d, axes, 2, 5)]
    weight = [groups * inputs, outputs] if transposed else [groups * outputs, inputs]
    return alike(d, x, weight + steps(d, axes, 1, 3), d.maybe([groups * outputs])), groups


for axes in (1, 2):

    @operators(f"conv{axes}d")
    def convolving(d, axes=axes):
        tensors, groups = convolution(d, axes)
        return [*tensors, steps(d, axes, 1, 2), steps(d, axes, 0, 2), steps(d, axes, 1, 2), groups]

    @operators(f"conv{axes}d.padding")
    def convolving_to_size(d, axes=axes):
        tensors, groups = convolution(d, axes)
        return [*tensors, steps(d, axes, 1, 1 + d.chance(0.1)), d.pick("same", "valid"), steps(d, axes, 1, 2), groups]


@operators("conv_transpose2d.input")
def spreading(d):
    tensors, groups = convolution(d, 2, transposed=True)
    return [*tensors, steps(d, 2, 1, 2), steps(d, 2, 0, 1), steps(d, 2, 0, d.chance()), groups, steps(d, 2, 1, 2)]


def images(d, axes):
    return d.tensor([*d.pick([], [d.size(0, 2)]), d.size(1, 2), *steps(d, axes, 2, 6)], FLOATS)


def pooling(d, axes):
    return [images(d, axes), steps(d, axes, 1, 3), d.pick([], steps(d, axes, 1, 3)), steps(d, axes, 0, d.chance())]


operators("max_pool1d")(lambda d: [*pooling(d, 1), steps(d, 1, 1, 2), d.chance()])
operators("max_pool2d")(lambda d: [*pooling(d, 2), steps(d, 2, 1, 2), d.chance()])
operators("avg_pool2d")(lambda d: [*pooling(d, 2), d.chance(), d.chance(), d.maybe(3, 0.2)])
operators("adaptive_avg_pool2d")(lambda d: [images(d, 2), steps(d, 2, 1, 4)])
operators("dropout", "", is_random=True)(lambda d: [d.finite(), d.pick(0.0, 0.5, 1.0, 1.5), d.chance()])


def resizing(axes, blends, by_factors):
    def draw(d):
        x = d.finite([d.size(1, 2), d.size(1, 2), *steps(d, axes, 3, 7 - axes)], [torch.float32, torch.float64])
        factors = [d.pick(0.75, 1.5, 2.0) for _ in range(axes)]
        sizes = [int(size * factor) for size, factor in zip(x.shape[2:], factors, strict=True)]
        corners = [d.chance()] * blends
        if by_factors:
            return d.pick([x, None, *corners, factors], [x, sizes, *corners, None])
        return [x, sizes, *corners, *d.pick(factors, [None] * axes)]

    return draw


for axes, linear in enumerate(["linear1d", "bilinear2d", "trilinear3d"], 1):
    for overload in ("", ".vec"):
        nearest = f"upsample_nearest{axes}d{overload} _upsample_nearest_exact{axes}d{overload}"
        operators(nearest, "")(resizing(axes, False, overload))
        operators(f"upsample_{linear}{overload}", "")(resizing(axes, True, overload))
operators("_upsample_bilinear2d_aa", "")(resizing(2, True, False))
operators("_upsample_bilinear2d_aa.vec", "")(resizing(2, True, True))


def recurrence(gates, is_cell):
    def draw(d):
        dtype = d.pick(torch.float32, torch.float64)
        batch, features, hidden = (d.size(1, 3) for _ in range(3))
        has_biases, layers, directions = d.chance(), d.size(1, 2), d.size(1, 2)

        def cell(inputs):
            shapes = [[gates * hidden, inputs], [gates * hidden, hidden], *[[gates * hidden]] * 2 * has_biases]
            return [d.finite(shape, dtype) for shape in shapes]

        leading = [] if is_cell else [layers * directions]
        state = [d.finite([*leading, batch, hidden], dtype) for _ in range(gates - 2)]
        hx = state if gates == 4 else state[0]
        if is_cell:
            return [d.finite([batch, features], dtype), hx, *cell(features)]
        widths = [features] * directions + [directions * hidden] * directions * (layers - 1)
        weights = [weight for width in widths for weight in cell(width)]
        batch_first = d.chance()
        x = d.finite([batch, 3, features] if batch_first else [3, batch, features], dtype)
        return [x, hx, weights, has_biases, layers, 0.0, d.chance(), directions == 2, batch_first]

    return draw


for name, gates in (("lstm", 4), ("gru", 3)):
    operators(f"{name}.input", "")(recurrence(gates, is_cell=False))
    operators(f"{name}_cell", "")(recurrence(gates, is_cell=True))

# A large eps keeps a nearly constant row from magnifying PyTorch's own rounding.
EPS = 0.125


@operators("batch_norm")
def normalising_channels(d):
    shape = d.shape(2, 4, 1)
    x, weight, bias = alike(d, shape, d.maybe(shape[1:2]), d.maybe(shape[1:2]))
    running = [d.finite(shape[1:2], x.dtype, low, 2) for low in (-2, 1)]
    return [x, weight, bias, *running, d.chance(), 0.25, EPS, False]


@operators("layer_norm")
def normalising_rows(d):
    shape = d.shape(1)
    last = shape[-d.size(1, 2) :]
    x, weight, bias = alike(d, shape, d.maybe(last), d.maybe(last))
    return [x, last, weight, bias, EPS]


operators("rms_norm")(lambda d: [*normalising_rows(d)[:3], EPS])


@operators("group_norm")
def normalising_groups(d):
    groups = d.size(1, 3)
    channels = groups * d.size(1, 2) + d.chance(0.05)
    x, weight, bias = alike(
        d, [d.size(0, 2), channels, *steps(d, d.randint(0, 2), 1, 3)], d.maybe([channels]), d.maybe([channels])
    )
    return [x, groups, weight, bias, EPS]


@operators("scaled_dot_product_attention")
def attending(d):
    queries, keys, width, values = d.size(0, 4), d.size(0, 4), d.size(1, 3), d.size(1, 3)
    batch = d.shape(2, 3, 1)[d.randint(0, 2) :]
    groups = d.size(1, 2) if batch and d.chance(0.3) else 0
    query_batch = [*batch[:-1], batch[-1] * groups] if groups else batch
    if not groups and d.chance(0.2):
        batch = [1 if d.chance() else size for size in batch]
    tensors = alike(d, [*query_batch, queries, width], [*batch, keys, width], [*batch, keys, values])
    sizes = [1 if d.chance(0.3) else size for size in [*query_batch, queries, keys][d.randint(0, len(batch)) :]]
    mask = d.pick(None, None, d.tensor(sizes, torch.bool), d.finite(sizes, tensors[0].dtype))
    return [*tensors, mask, 0.0, mask is None and d.chance(), d.maybe(0.5), groups > 0]
