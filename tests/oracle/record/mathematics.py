"""Special functions, statistics, arrangements, complex numbers, Fourier transforms and linear algebra.

The layout of their results is left open. scripts/op-db tries many more shapes.
"""

import functools

import torch
from draw import COMPLEX, INTEGERS, WIDE_FLOATS
from subjects import operators

values = functools.partial(operators, forms="", has_any_strides=True)


def real(d, *sizes, low=-2, high=2):
    return d.finite(list(sizes), d.dtype, low, high)


def table(draws, dtypes=WIDE_FLOATS, **traits):
    """Each draw gets a `Draw` whose `dtype` has been chosen."""
    for names, draw in draws.items():

        @values(names, **traits)
        def with_dtype(d, draw=draw):
            d.dtype = d.choice(dtypes)
            return draw(d)


def regular(d, *batch, side=3):
    return real(d, *batch, side, side, low=-1, high=1) + 4 * torch.eye(side)


def spread_out(d, rows, columns):
    """A matrix whose singular values and eigenvalues lie well apart."""
    return real(d, rows, columns, low=-1, high=1) / 4 + torch.eye(rows, columns) * torch.arange(2, 2 * columns + 2, 2)


def norm(d):
    return d.pick(None, "forward", "ortho")


table(
    {
        "asinh frac sgn signbit sinc deg2rad rad2deg erfc i0 special_i0e special_i1 special_i1e special_erfcx "
        "special_ndtr special_log_ndtr special_expit isneginf isposinf mish selu celu hardshrink softshrink "
        "angle": lambda d: [real(d, *d.shape())],
        "acosh lgamma digamma special_entr": lambda d: [real(d, 7, low=1.25, high=4)],
        "atanh erfinv logit special_ndtri": lambda d: [real(d, 7, low=1, high=3) / 4],
        "polygamma": lambda d: [d.randint(0, 3), real(d, 5, low=1)],
        "mvlgamma": lambda d: [real(d, 5, low=2, high=4), d.size(1, 3)],
        "logaddexp logaddexp2 copysign.Tensor fmax fmin": lambda d: [real(d, 2, 3), real(d, 3)],
        "xlogy.Tensor special_xlog1py float_power.Tensor_Tensor": lambda d: [real(d, 2, 3, low=1), real(d, 3, low=1)],
        "median nanmedian nansum nanmean msort trace flipud fliplr ravel diagflat diag_embed cov argwhere pdist": (
            lambda d: [real(d, 3, 4)]
        ),
        "cummax cummin logcumsumexp": lambda d: [real(d, 3, 4), d.dim(2)],
        "quantile.scalar": lambda d: [d.distinct(12, 20).to(d.dtype).view(3, 4), d.real(0, 1), d.dim(2), d.chance()],
        "renorm": lambda d: [real(d, 3, 4), d.pick(1, 2), d.dim(2), 1.5],
        "cdist": lambda d: [real(d, 2, 3, 4), real(d, 2, 4), d.pick(0.0, 1.0, 2.0, 3.0)],
        "scatter_reduce.two": lambda d: [
            *(real(d, 3, 4), 1, d.indices([3, 5], 4), real(d, 3, 5)),
            d.pick("sum", "prod", "mean", "amax", "amin"),
            d.chance(),
        ],
        "linalg_eig": lambda d: [spread_out(d, 2, 2)],
        "complex polar": lambda d: [real(d, 2, 3, low=1), real(d, 3)],
        "fft_rfft fft_ihfft": lambda d: [real(d, 2, d.randint(1, 50)), d.maybe(d.size(1, 9)), -1, norm(d)],
        "fft_rfftn fft_ihfft2": lambda d: [real(d, 2, 3, d.size(1))],
        "stft.center": lambda d: [
            *(real(d, 2, 20), 8, 3, 6, real(d, 6)),
            *(d.chance(), "reflect", d.chance(), d.chance(), True),
        ],
    }
)

table(
    {
        "heaviside nextafter igamma igammac special_zeta": lambda d: [real(d, 5, low=2, high=4), real(d, 5, low=1)],
        "median.dim nanmedian.dim": lambda d: [d.distinct(12, 20).to(d.dtype).view(3, 4), d.dim(2), d.chance()],
        "kthvalue": lambda d: [d.distinct(12, 20).to(d.dtype).view(3, 4), d.size(1, 3), d.dim(2)],
        "aminmax frexp.Tensor unique_consecutive": lambda d: [real(d, 9)],
        "bucketize.Tensor isin.Tensor_Tensor": lambda d: [real(d, 2, 3), real(d, 4).sort().values],
    },
    differentiates=False,
)

table(
    {
        "gcd lcm bitwise_left_shift.Tensor bitwise_right_shift.Tensor": lambda d: [
            d.tensor([2, 3], d.dtype, -9, 9),
            d.tensor([3], d.dtype, 0, 6),
        ]
    },
    INTEGERS,
)

table(
    {
        "view_as_real real imag conj_physical": lambda d: [real(d, 2, 3)],
        "fft_irfft fft_hfft": lambda d: [real(d, 2, d.randint(2, 26)), d.maybe(d.size(1, 9)), -1, norm(d)],
        "fft_irfftn fft_hfft2": lambda d: [real(d, 2, 3, d.size(2))],
        "istft": lambda d: [real(d, 2, 5, 4), 8, 2, 8, real(d, 8, low=1).real, d.chance(), d.chance()],
    },
    COMPLEX,
)

# These have subjects for real numbers elsewhere too.
table(
    {
        "abs neg reciprocal sqrt rsqrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh "
        "asinh acosh atanh sigmoid sgn angle sum mean prod var.correction": lambda d: [real(d, 2, 3, low=-1, high=1)],
        "add.Tensor sub.Tensor mul.Tensor div.Tensor pow.Tensor_Tensor eq.Tensor matmul": lambda d: [
            real(d, 3, 3),
            real(d, *d.pick([3], [3, 3])),
        ],
        "cumsum cumprod": lambda d: [real(d, 2, 5), d.dim(2)],
        "gather": lambda d: [real(d, 3, 4), 1, d.indices([3, 5], 4)],
    },
    COMPLEX,
)

table(
    {
        "fft_fft fft_ifft": lambda d: [real(d, d.randint(1, 50), 2), d.maybe(d.size(1, 9)), 0, norm(d)],
        "fft_fftn fft_ifft2 fft_fftshift fft_ifftshift": lambda d: [real(d, 2, 3, d.size(1))],
        "kron inner linalg_cross linalg_vecdot": lambda d: [real(d, 2, 3), real(d, 2, 3)],
        "linalg_inv linalg_det linalg_slogdet linalg_lu linalg_lu_factor linalg_cond": lambda d: [regular(d, 2)],
        "linalg_matrix_exp": lambda d: [real(d, 2, 3, 3)],
        "linalg_matrix_power": lambda d: [regular(d, 2), d.randint(-2, 3)],
        "linalg_cholesky": lambda d: [regular(d, 2), d.chance()],
        "linalg_solve": lambda d: [regular(d, 2), real(d, 3, 3), d.chance()],
        "linalg_solve_triangular": lambda d: [regular(d), real(d, 2, 3, 3), d.chance(), d.chance(), d.chance()],
        "cholesky_solve": lambda d: [real(d, 3, 2), regular(d), d.chance()],
        "linalg_qr linalg_lu linalg_svdvals linalg_pinv.atol_rtol_float linalg_matrix_rank.atol_rtol_float": (
            lambda d: [spread_out(d, d.size(1, 4), d.size(1, 4))]
        ),
        "linalg_svd": lambda d: [spread_out(d, d.size(1, 4), d.size(1, 4)), False],
        "linalg_eigh linalg_eigvalsh": lambda d: [spread_out(d, 3, 3)],
        "linalg_lstsq": lambda d: [
            (a := spread_out(d, d.size(2), 3)),
            real(d, len(a), 2),
            None,
            d.pick("gelsd", "gels"),
        ],
        "linalg_householder_product": lambda d: [real(d, 4, 3), real(d, 2)],
    },
    WIDE_FLOATS + COMPLEX,
)
