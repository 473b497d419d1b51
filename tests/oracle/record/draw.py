"""Seeded arguments: dtypes, sizes, layouts and values."""

import math
import random

import torch

FLOATS = [torch.float32] * 4 + [torch.float64] * 2 + [torch.float16, torch.bfloat16]
WIDE_FLOATS = [torch.float32, torch.float64]
INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
BITS = [*INTEGERS, torch.bool]
ANY = FLOATS + BITS
COMPLEX = [torch.complex64, torch.complex128]


class Draw(random.Random):
    """Floats lie on a grid that every dtype holds exactly. It is sometimes so coarse that ties and kinks are hit."""

    def __init__(self, seed):
        super().__init__(seed)
        self.grid = self.choice([1, 2, 16, 32])
        self.has_specials = self.chance(0.15)

    def chance(self, p=0.5):
        return self.random() < p

    def pick(self, *options):
        return self.choice(options)

    def maybe(self, value, p=0.5):
        return value if self.chance(p) else None

    def size(self, least=0, most=5):
        return 0 if least == 0 and self.chance(0.05) else self.randint(max(least, 1), most)

    def shape(self, fewest=0, most=4, least=0):
        rank = self.randint(fewest, most)
        if rank == 1 and self.chance(0.2):
            return [self.randint(17, 70)]
        return [self.size(least, 5 if rank < 3 else 3) for _ in range(rank)]

    def dim(self, rank):
        """A dimension of a tensor of that rank, and now and then one that it lacks."""
        reach = max(rank, 1) + self.chance(0.04)
        return self.randrange(-reach, reach)

    def dims(self, rank, fewest=0):
        chosen = self.sample(range(max(rank, 1)), self.randint(fewest, max(rank, 1)))
        return [dim - max(rank, 1) * self.chance() for dim in chosen]

    def spoiled(self, shape):
        """The same sizes, and now and then others."""
        return self.shape() if self.chance(0.03) else list(shape)

    def broadcasting(self, shape):
        """Sizes that broadcast to `shape`."""
        if self.chance():
            return self.spoiled(shape)
        return [1 if self.chance(0.3) else size for size in shape[self.randint(0, len(shape)) :]]

    def number(self):
        return self.pick(self.randint(-3, 4), self.randint(-6, 8) / 2, self.randint(1, 3), self.chance())

    def real(self, low=-2, high=2):
        return self.randint(int(low * 4), int(high * 4)) / 4

    def values(self, count, dtype, low, high, specials):
        if dtype == torch.bool:
            return [self.chance() for _ in range(count)]
        if not dtype.is_floating_point:
            return [self.randint(math.ceil(low if dtype.is_signed else max(low, 0)), int(high)) for _ in range(count)]
        values = [self.randint(math.ceil(low * self.grid), int(high * self.grid)) / self.grid for _ in range(count)]
        if specials and self.has_specials:
            return [self.pick(math.nan, math.inf, -math.inf) if self.chance(0.15) else value for value in values]
        return values

    def laid_out(self, tensor):
        """The same elements: contiguous, in another order, or with gaps and an offset."""
        kind = self.random()
        order = list(range(tensor.dim()))
        if kind < 0.5 or tensor.numel() == 0:
            return tensor
        if kind < 0.65 and tensor.dim() == 4:
            return tensor.contiguous(memory_format=torch.channels_last)
        self.shuffle(order)
        strides, reach = [0] * tensor.dim(), 1 + (kind > 0.9)
        for dim in order:
            strides[dim] = reach
            reach *= tensor.shape[dim]
        offset = self.randint(0, 2)
        return tensor.new_zeros(reach + offset).as_strided(tensor.shape, strides, offset).copy_(tensor)

    def tensor(self, shape=None, dtype=ANY, low=-4, high=4, specials=True):
        shape = self.shape() if shape is None else shape
        dtype = self.choice(dtype) if isinstance(dtype, list) else dtype
        if dtype.is_complex:
            # Half a step keeps the numbers off the axes, where the sign of a zero would choose a branch.
            parts = [self.finite(shape, dtype.to_real(), low, high) + 0.5 / self.grid for _ in range(2)]
            return self.laid_out(torch.complex(*parts).contiguous())
        values = self.values(math.prod(shape), dtype, low, high, specials)
        return self.laid_out(torch.tensor(values, dtype=dtype).reshape(shape))

    def finite(self, shape=None, dtype=FLOATS, low=-2, high=2):
        return self.tensor(shape, dtype, low, high, specials=False)

    def beside(self, tensor, dtypes=ANY, **bounds):
        """An operand that broadcasts to `tensor`, and often has its dtype."""
        return self.tensor(self.broadcasting(tensor.shape), tensor.dtype if self.chance(0.6) else dtypes, **bounds)

    def indices(self, shape, size, wraps=False, dtype=torch.int64):
        """Positions among `size`, and now and then one beyond."""
        return self.tensor(shape, dtype, -size * wraps, max(size - 1, 0) + self.chance(0.04))

    def distinct(self, count, size):
        return torch.tensor(self.sample(range(size), min(count, size)), dtype=torch.int64)
