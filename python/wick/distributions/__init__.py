"""Probability distributions: sampling, densities and divergences, with gradients."""

from wick.distributions import constraints, transforms, utils
from wick.distributions.bernoulli import Bernoulli
from wick.distributions.beta import Beta
from wick.distributions.binomial import Binomial
from wick.distributions.categorical import Categorical
from wick.distributions.cauchy import Cauchy
from wick.distributions.chi2 import Chi2
from wick.distributions.constraint_registry import biject_to, transform_to
from wick.distributions.dirichlet import Dirichlet
from wick.distributions.distribution import Distribution
from wick.distributions.exp_family import ExponentialFamily
from wick.distributions.exponential import Exponential
from wick.distributions.gamma import Gamma
from wick.distributions.geometric import Geometric
from wick.distributions.gumbel import Gumbel
from wick.distributions.half_cauchy import HalfCauchy
from wick.distributions.half_normal import HalfNormal
from wick.distributions.independent import Independent
from wick.distributions.kl import kl_divergence, register_kl
from wick.distributions.laplace import Laplace
from wick.distributions.log_normal import LogNormal
from wick.distributions.mixture_same_family import MixtureSameFamily
from wick.distributions.multinomial import Multinomial
from wick.distributions.multivariate_normal import MultivariateNormal
from wick.distributions.negative_binomial import NegativeBinomial
from wick.distributions.normal import Normal
from wick.distributions.one_hot_categorical import OneHotCategorical, OneHotCategoricalStraightThrough
from wick.distributions.poisson import Poisson
from wick.distributions.relaxed_bernoulli import RelaxedBernoulli
from wick.distributions.relaxed_categorical import RelaxedOneHotCategorical
from wick.distributions.studentT import StudentT
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.transforms import (
    AbsTransform,
    AffineTransform,
    ComposeTransform,
    ExpTransform,
    IndependentTransform,
    LowerCholeskyTransform,
    PowerTransform,
    ReshapeTransform,
    SigmoidTransform,
    SoftmaxTransform,
    SoftplusTransform,
    StickBreakingTransform,
    TanhTransform,
    Transform,
    identity_transform,
)
from wick.distributions.uniform import Uniform
from wick.distributions.weibull import Weibull

__all__ = [
    "AbsTransform",
    "AffineTransform",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Cauchy",
    "Chi2",
    "ComposeTransform",
    "Dirichlet",
    "Distribution",
    "ExpTransform",
    "Exponential",
    "ExponentialFamily",
    "Gamma",
    "Geometric",
    "Gumbel",
    "HalfCauchy",
    "HalfNormal",
    "Independent",
    "IndependentTransform",
    "Laplace",
    "LogNormal",
    "LowerCholeskyTransform",
    "MixtureSameFamily",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "OneHotCategorical",
    "OneHotCategoricalStraightThrough",
    "Poisson",
    "PowerTransform",
    "RelaxedBernoulli",
    "RelaxedOneHotCategorical",
    "ReshapeTransform",
    "SigmoidTransform",
    "SoftmaxTransform",
    "SoftplusTransform",
    "StickBreakingTransform",
    "StudentT",
    "TanhTransform",
    "Transform",
    "TransformedDistribution",
    "Uniform",
    "Weibull",
    "biject_to",
    "constraints",
    "identity_transform",
    "kl_divergence",
    "register_kl",
    "transform_to",
    "transforms",
    "utils",
]
