"""Functions of volumes, grids and bags. The layout of their results is left open."""

from mathematics import real, table
from products import steps


def grid_arguments(d):
    axes = d.pick(2, 3)
    # The shift keeps the points off the pixels' edges, where rounding would choose a side.
    grid = real(d, 2, *[2] * axes, axes) * 0.71 + 0.013
    return [real(d, 2, 2, *steps(d, axes, 1, 4)), grid, d.randint(0, 4 - axes), d.randint(0, 2), d.chance()]


def convolution_arguments(d):
    axes = d.size(1, 3)
    transposed = d.chance()
    weight = real(d, 2, 1 if transposed else 2, *steps(d, axes, 1, 2))
    lists = [steps(d, axes, 1, 2), steps(d, axes, 0, 1), steps(d, axes, 1, 2)]
    return [real(d, 2, 2, *steps(d, axes, 4, 4)), weight, None, *lists, transposed, [0] * axes, 1]


table(
    {
        "grid_sampler": grid_arguments,
        "convolution": convolution_arguments,
        "affine_grid_generator": lambda d: [real(d, 2, 2, 3), [2, 1, *steps(d, 2, 1, 4)], d.chance()],
        "upsample_bicubic2d _upsample_bicubic2d_aa": lambda d: [real(d, 1, 2, 4, 5), steps(d, 2, 2, 7), d.chance()],
        "max_pool3d_with_indices": lambda d: [real(d, 2, 3, 4, 3), steps(d, 3, 1, 3), steps(d, 3, 1, 2)],
        "fractional_max_pool2d": lambda d: [
            *(real(d, 2, 2, 6, 7), [2, 2], steps(d, 2, 1, 4)),
            real(d, 2, 2, 2, low=0, high=3) / 3.1,
        ],
        "channel_shuffle": lambda d: [real(d, 2, 6, 2), d.pick(1, 2, 3)],
        "soft_margin_loss": lambda d: [real(d, 2, 3), real(d, 2, 3), d.randint(0, 2)],
        "native_layer_norm": lambda d: [real(d, 2, 3), [3], real(d, 3), None, 0.25],
    }
)
