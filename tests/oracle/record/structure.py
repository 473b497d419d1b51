"""Operators that make, view, copy, index and reduce tensors."""

import math

import torch
from draw import ANY, FLOATS, INTEGERS
from subjects import function, operators


def with_dim(d, dtypes=ANY, fewest=0):
    x = d.tensor(d.shape(fewest), dtypes)
    return [x, d.dim(x.dim())]


def with_dims(d, dtypes=ANY, fewest=0):
    x = d.tensor(None, dtypes)
    return [x, d.dims(x.dim(), fewest)]


def along(d, fewest=1):
    """A tensor, one of its dimensions, and that one's size."""
    x = d.tensor(d.shape(fewest))
    dim = d.randrange(-max(x.dim(), 1), max(x.dim(), 1))
    return x, dim, x.shape[dim] if x.dim() else 1


def resized(shape, dim, size):
    shape = list(shape)
    if shape:
        shape[dim] = size
    return shape


operators("zeros ones", "")(lambda d: [d.shape(), d.choice(ANY)])
operators("empty.memory_format rand randn", "", is_random=True)(lambda d: [d.shape(), d.choice(FLOATS)])
operators("full", "")(lambda d: [d.shape(), d.number(), d.maybe(d.choice(ANY))])
operators("eye.m", "")(lambda d: [d.size(), d.size(), d.choice(ANY)])
operators("arange.start_step", "")(
    lambda d: [d.randint(0, 3), d.pick(7, 9.5, -4), d.pick(1, 2, -1, 0.5), d.maybe(d.choice(FLOATS))]
)
operators("linspace", "")(lambda d: [d.real(), d.real(), d.randint(0, 9), d.choice(FLOATS)])
operators("randint.low", "", is_random=True)(
    lambda d: [d.randint(0, 3), d.randint(2, 300), d.shape(), d.choice(INTEGERS)]
)
operators("randperm", "", is_random=True)(lambda d: [d.pick(-1, 0, 1, 5, 300), d.choice(INTEGERS)])
operators("zeros_like ones_like clone contiguous detach squeeze t", "")(lambda d: [d.tensor()])
operators("empty_like rand_like randn_like", "", is_random=True)(lambda d: [d.tensor(None, FLOATS)])
operators("full_like fill.Scalar", "_")(lambda d: [d.tensor(), abs(d.number())])
operators("to.dtype", "")(lambda d: [d.tensor(None, ANY, 0, 4, False), d.choice(ANY)])
operators("type_as", "")(lambda d: [d.tensor(None, ANY, 0, 4, False), d.tensor()])
function("copy", lambda x, y: x.clone().copy_(y), in_place=torch.Tensor.copy_)(
    lambda d: [x := d.tensor(), d.beside(x, low=0, specials=False)]
)
operators("bernoulli", "out", is_random=True)(lambda d: [d.finite(None, FLOATS, 0, 1 + d.chance(0.1))])
operators("normal.Tensor_Tensor", "", is_random=True)(lambda d: [x := d.finite(), d.finite(x.shape, x.dtype, 0, 2)])
operators("multinomial", is_random=True)(lambda d: [d.finite(d.shape(1, 2, 1), FLOATS, 0, 2), d.size(0, 3), d.chance()])

# Views.


@operators("view reshape", "")
def reshaping(d):
    x = d.tensor()
    first = d.pick(1, 2, 3)
    return [x, d.pick([-1], [first, -1], [-1, 1, first], list(reversed(x.shape)), [x.numel()])]


operators("flatten.using_ints transpose.int movedim.int", "")(lambda d: [*(x := with_dim(d)), d.dim(x[0].dim())])
operators("unflatten.int", "")(lambda d: [*with_dim(d, ANY, 1), d.pick([1, -1], [-1, 2], [2, 2])])
operators("squeeze.dim unsqueeze unbind.int", "")(with_dim)
operators("squeeze.dims flip", "")(with_dims)
operators("permute", "")(lambda d: [x := d.tensor(), d.sample(range(x.dim()), x.dim())])
operators("expand broadcast_to", "")(lambda d: [d.tensor(d.broadcasting(shape := d.shape())), shape])
operators("expand_as view_as", "")(lambda d: [d.tensor(d.broadcasting(shape := d.shape())), d.tensor(shape)])
operators("narrow", "")(lambda d: [*with_dim(d, ANY, 1), d.randint(-2, 2), d.randint(0, 2)])
operators("select.int", "")(lambda d: [*with_dim(d), d.randint(-3, 2)])
operators("slice.Tensor", "")(lambda d: [*with_dim(d), *(d.maybe(d.randint(-6, 6)) for _ in "ab"), d.size(0, 3)])
operators("split.Tensor chunk", "")(lambda d: [x := d.tensor(), d.size(0, 4), d.dim(x.dim())])
operators("diagonal", "")(lambda d: [x := d.tensor(d.shape(2)), d.randint(-3, 3), d.dim(x.dim()), d.dim(x.dim())])
operators("unfold", "")(lambda d: [*with_dim(d), d.size(0, 3), d.size(0, 2)])
operators("as_strided", "")(lambda d: [d.finite([12]).clone(), [2, 3], [d.size(), d.size(0, 3)], d.size(0, 3)])


@operators("split_with_sizes", "")
def splitting(d):
    x, dim, size = along(d)
    first = d.randint(0, size)
    return [x, [first, size - first + d.chance(0.05)], dim]


# Copies.


@operators("cat")
def joining(d):
    x, dim, _ = along(d)
    others = [d.tensor(resized(x.shape, dim, d.size()), d.pick(x.dtype, ANY)) for _ in range(d.randint(0, 2))]
    return [[x, *others], dim]


operators("stack")(lambda d: [[x := d.tensor(), d.tensor(d.spoiled(x.shape))], d.dim(x.dim() + 1)])
operators("repeat")(
    lambda d: [x := d.tensor(d.shape(0, 3)), [d.size(0, 2) for _ in range(x.dim() + d.pick(0, 0, 1, -1))]]
)
operators("repeat_interleave.self_int")(lambda d: [x := d.tensor(d.shape(1, 3)), d.size(0, 3), d.maybe(d.dim(x.dim()))])
operators("roll")(lambda d: [*(x := with_dims(d))[:1], [d.randint(-7, 7) for _ in x[1] or [0]], x[1]])
operators("tril triu")(lambda d: [d.tensor(d.shape(1)), d.randint(-3, 3)])
operators("diag")(lambda d: [d.tensor([d.size() for _ in range(d.pick(1, 1, 2, 2, 3))]), d.randint(-3, 3)])
operators("meshgrid.indexing")(
    lambda d: [[d.tensor(d.pick([], [2], [3]), torch.float32) for _ in range(d.size(1, 3))], d.pick("ij", "xy")]
)
operators("constant_pad_nd")(
    lambda d: [d.tensor(d.shape(1)), [d.randint(-1, 2) for _ in range(d.pick(2, 4))], d.randint(0, 3)]
)


@operators("repeat_interleave.self_Tensor")
def interleaving(d):
    x, dim, size = along(d)
    return [x, d.tensor([d.pick(1, size, size)], torch.int64, -d.chance(0.05), 2), dim]


@operators("pad")
def padding(d):
    axes = d.size(1, 2)
    x = d.tensor([d.size(1, 4) for _ in range(axes + d.size(1, 2))], FLOATS)
    return [
        x,
        [d.randint(-d.chance(0.2), 2) for _ in range(2 * axes)],
        d.pick("reflect", "replicate", "circular", "constant"),
    ]


# Indexing.


@operators("index_select")
def selecting(d):
    x, dim, size = along(d, 0)
    return [x, dim, d.indices(d.pick([], [d.size()], [d.size()]), size, dtype=d.pick(torch.int64, torch.int32))]


@operators("index_add")
def adding_slices(d):
    x, dim, size = along(d, 0)
    index = d.indices([d.size() if x.dim() else 1], size)
    return [x, dim, index, d.tensor(d.spoiled(resized(x.shape, dim, len(index))), x.dtype), d.pick(1, 1, 2)]


@operators("index_copy")
def copying_slices(d):
    x, dim, size = along(d, 0)
    index = d.distinct(d.size(), size)
    return [x, dim, index, d.tensor(d.spoiled(resized(x.shape, dim, len(index))), x.dtype)]


@operators("gather")
def gathering(d):
    x, dim, size = along(d, 0)
    sizes = resized([d.randint(min(size, 1), size) for size in x.shape], dim, d.size())
    return [x, dim, d.indices(d.spoiled(sizes), size), False]


@operators("scatter_add")
def adding_elements(d):
    x, dim, index, _ = gathering(d)
    return [x, dim, index, d.tensor([size + d.chance(0.2) for size in index.shape], x.dtype)]


@operators("scatter.src")
def scattering(d):
    x, dim, size = along(d)
    index = torch.rand(x.shape).argsort(dim).narrow(dim, 0, d.randint(0, size))
    return [x, dim, index, d.tensor(index.shape, x.dtype)]


operators("scatter.value")(lambda d: [*gathering(d)[:3], d.randint(0, 3)])
operators("scatter.reduce", differentiates=False)(lambda d: [*adding_elements(d), d.pick("add", "multiply")])
operators("masked_select")(lambda d: [x := d.tensor(), d.tensor(d.broadcasting(x.shape), torch.bool)])
operators("masked_fill.Scalar")(lambda d: [x := d.tensor(), d.tensor(d.broadcasting(x.shape), torch.bool), d.number()])
operators("masked_fill.Tensor")(
    lambda d: [x := d.tensor(), d.tensor(d.broadcasting(x.shape), torch.bool), d.tensor([], x.dtype)]
)
operators("nonzero where")(lambda d: [d.tensor(None, ANY, -1, 1)])
operators("one_hot")(lambda d: [d.indices(d.shape(0, 2), 4), d.pick(-1, 4, 6)])
operators("bincount", differentiates=False)(
    lambda d: [x := d.tensor([d.size()], INTEGERS, -d.chance(0.1)), d.maybe(d.tensor(x.shape)), d.size()]
)
operators("histc")(
    lambda d: [d.tensor(None, FLOATS), d.size(0, 12), *d.pick([0, 0], [d.real(-3, 0.5), d.real(-0.5, 3)], [-0.3, 2.1])]
)
operators("embedding")(
    lambda d: [x := d.tensor(d.shape(2, 2)), d.indices(d.shape(0, 2), len(x)), d.randint(-1, 1), d.chance()]
)


@operators("diag_embed")
def embedded_diagonals(d):
    x = d.tensor(d.shape(0, 3))
    rank = x.dim() + 1
    dims = d.dims(rank, 2)[:2] if rank > 1 and d.chance(0.8) else [d.dim(rank), d.dim(rank)]
    return [x, d.randint(-2, 2), *dims]


@operators("searchsorted.Tensor")
def searching(d):
    sequence = d.finite(d.shape(1, 2), FLOATS + INTEGERS).sort().values
    return [
        sequence,
        d.tensor([*sequence.shape[:-1], d.size()], d.pick(sequence.dtype, FLOATS)),
        d.chance(),
        d.chance(),
    ]


def subscript(d, x, distinct):
    """With `distinct`, it selects no element twice."""
    indices: list = []
    dim, count = 0, d.size(0, 3)
    while dim < x.dim() and d.chance(0.8):
        size, kind = x.shape[dim], d.pick("number", "slice", "slice", "tensor", "tensor", "mask", "new", "rest")
        if kind == "rest" and not any(index is ... for index in indices):
            indices.append(...)
            dim = d.randint(dim, x.dim() - 1)
            return indices + [slice(d.maybe(1), None)] * (x.dim() - dim - 1) + [d.distinct(count, x.shape[-1])]
        if kind == "new":
            indices.append(d.pick(None, None, d.chance(0.8)))
            continue
        if kind == "mask":
            indices.append(d.tensor(x.shape[dim : dim + d.size(1, 2)], torch.bool))
            dim += indices[-1].dim() - 1
        elif kind == "tensor":
            shape = d.pick([count], [count], [2, 1], [])
            indices.append(d.distinct(count, size) if distinct else d.indices(shape, size, wraps=True))
        elif kind == "number":
            indices.append(d.randint(-size, max(size - 1, 0)))
        else:
            indices.append(slice(d.maybe(d.randint(-3, 3)), d.maybe(d.randint(-3, 5)), d.maybe(2)))
        dim += 1
    return indices


function("subscript", lambda x, indices: x[tuple(indices)])(
    lambda d: [x := d.tensor(d.shape(1)), subscript(d, x, False)]
)


def assigned(x, indices, values):
    result = x.clone()
    result[tuple(indices)] = values
    return result


@function("assign", assigned)
def assigning(d):
    x = d.tensor(d.shape(1))
    indices = subscript(d, x, True)
    try:
        selected = x[tuple(indices)].shape
    except IndexError:
        selected = torch.Size()
    return [x, indices, d.pick(d.randint(0, 3), d.tensor(d.broadcasting(selected), x.dtype))]


@operators("index_put")
def accumulating(d):
    x = d.tensor(d.shape(1, 4, 1))
    indices = [d.indices([3], size, wraps=True) for size in x.shape[: d.randint(1, x.dim())]]
    return [x, indices, d.tensor(d.broadcasting([3, *x.shape[len(indices) :]]), x.dtype), True]


operators("index.Tensor")(lambda d: accumulating(d)[:2])

# Reductions.

operators("sum mean prod max min all any")(lambda d: [d.tensor(None, ANY, -2, 2)])
operators("sum.dim_IntList mean.dim")(lambda d: [*with_dims(d), d.chance(), d.maybe(torch.float64, 0.2)])
operators("amax amin")(lambda d: [*with_dims(d), d.chance()])
operators("all.dims any.dims")(lambda d: [x := d.tensor(), d.maybe(d.dims(x.dim()), 0.8), d.chance()])
operators("logsumexp")(lambda d: [*with_dims(d, ANY, 1), d.chance()])
operators("count_nonzero.dim_IntList")(with_dims)
operators("max.dim min.dim argmax argmin all.dim any.dim")(lambda d: [*with_dim(d), d.chance()])
operators("prod.dim_int")(lambda d: [x := d.finite(None, ANY), d.dim(x.dim()), d.chance()])
operators("cumsum cumprod")(lambda d: [x := d.finite(None, ANY), d.dim(x.dim()), d.maybe(torch.float64, 0.2)])
operators("var.dim std.dim")(lambda d: [*with_dims(d, FLOATS, 1), d.chance(), d.chance()])
operators("var.correction std.correction var_mean.correction")(
    lambda d: [*with_dims(d, FLOATS, 1), d.pick(None, 0, 2, 0.5), d.chance()]
)
operators("sort.stable")(lambda d: [x := d.tensor(), True, d.dim(x.dim()), d.chance()])
operators("argsort.stable")(lambda d: [x := d.tensor(), True, d.dim(x.dim()), d.chance()])
operators("cosine_similarity")(
    lambda d: [
        x := d.finite(d.shape(1)),
        d.finite(d.broadcasting(x.shape), x.dtype),
        d.dim(x.dim()),
        d.pick(1e-4, 1.25),
    ]
)


@operators("norm.ScalarOpt_dim")
def norms(d):
    x = d.finite()
    return [x, d.pick(None, 0, 1, 2, 3, 0.5, 1.5, -1, math.inf, -math.inf), d.dims(x.dim()), d.chance()]


@operators("topk")
def ranking(d):
    """PyTorch leaves the order of ties open, so there are none."""
    shape = d.shape()
    x = d.laid_out(torch.randperm(math.prod(shape)).to(d.choice(FLOATS + INTEGERS)).reshape(shape))
    return [x, d.size(0, 3), d.dim(x.dim()), d.chance()]
