"""Kullback-Leibler divergences that have closed forms."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.distributions._probs import BinaryProbsOrLogits
from wick.distributions.bernoulli import Bernoulli
from wick.distributions.beta import Beta
from wick.distributions.binomial import Binomial
from wick.distributions.categorical import Categorical
from wick.distributions.cauchy import Cauchy
from wick.distributions.dirichlet import Dirichlet
from wick.distributions.distribution import Distribution
from wick.distributions.exp_family import ExponentialFamily
from wick.distributions.exponential import Exponential
from wick.distributions.gamma import Gamma
from wick.distributions.geometric import Geometric
from wick.distributions.gumbel import Gumbel
from wick.distributions.independent import Independent
from wick.distributions.laplace import Laplace
from wick.distributions.multivariate_normal import MultivariateNormal, _batch_mahalanobis
from wick.distributions.normal import Normal
from wick.distributions.one_hot_categorical import OneHotCategorical
from wick.distributions.poisson import Poisson
from wick.distributions.transformed_distribution import TransformedDistribution
from wick.distributions.uniform import Uniform
from wick.distributions.utils import _sum_rightmost, euler_constant
from wick.nn.functional import logsigmoid

__all__ = ["kl_divergence", "register_kl"]

Rule = TypeVar("Rule", bound=Callable[..., Tensor])
_KL_REGISTRY: dict[tuple[type, type], Callable[..., Tensor]] = {}


def register_kl(type_p: type[Distribution], type_q: type[Distribution]) -> Callable[[Rule], Rule]:
    """A decorator for the function that computes the divergence between these classes, and their subclasses."""
    for kind in (type_p, type_q):
        if not (isinstance(kind, type) and issubclass(kind, Distribution)):
            raise TypeError(f"register_kl: got {kind!r}; pass subclasses of Distribution")

    def register(rule: Rule) -> Rule:
        _KL_REGISTRY[type_p, type_q] = rule
        return rule

    return register


def kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    """The mean of `p.log_prob(x) - q.log_prob(x)` over draws from `p`, for each pair in the batch."""
    for pair in itertools.product(type(p).__mro__, type(q).__mro__):
        if pair in _KL_REGISTRY:
            return _KL_REGISTRY[pair](p, q)
    raise _no_rule(p, q)


def _no_rule(p: Distribution, q: Distribution) -> NotImplementedError:
    return NotImplementedError(
        f"kl_divergence: there is no rule for this {type(p).__name__} and this {type(q).__name__}; "
        "add one with register_kl"
    )


def _relative_entropy(p_mass: Tensor, q_mass: Tensor, log_ratio: Tensor) -> Tensor:
    """One outcome's share of a divergence."""
    share = p_mass * log_ratio.where(p_mass != 0, 0)
    return share.masked_fill((q_mass == 0) & (p_mass != 0), math.inf)


def _of_one_trial(p: BinaryProbsOrLogits, q: BinaryProbsOrLogits) -> Tensor:
    success = _relative_entropy(p.probs, q.probs, logsigmoid(p.logits) - logsigmoid(q.logits))
    return success + _relative_entropy(1 - p.probs, 1 - q.probs, logsigmoid(-p.logits) - logsigmoid(-q.logits))


@register_kl(Bernoulli, Bernoulli)
def _bernoulli(p: Bernoulli, q: Bernoulli) -> Tensor:
    return _of_one_trial(p, q)


@register_kl(Geometric, Geometric)
def _geometric(p: Geometric, q: Geometric) -> Tensor:
    return _of_one_trial(p, q) / p.probs


@register_kl(Binomial, Binomial)
def _binomial(p: Binomial, q: Binomial) -> Tensor:
    if (p.total_count < q.total_count).any():
        raise _no_rule(p, q)
    return wick.where(p.total_count > q.total_count, math.inf, p.total_count * _of_one_trial(p, q))


@register_kl(Categorical, Categorical)
def _categorical(p: Categorical, q: Categorical) -> Tensor:
    return _relative_entropy(p.probs, q.probs, p.logits - q.logits).sum(-1)


@register_kl(OneHotCategorical, OneHotCategorical)
def _one_hot_categorical(p: OneHotCategorical, q: OneHotCategorical) -> Tensor:
    return _categorical(p._categorical, q._categorical)


@register_kl(Poisson, Poisson)
def _poisson(p: Poisson, q: Poisson) -> Tensor:
    return p.rate.xlogy(p.rate / q.rate) - p.rate + q.rate


@register_kl(Gamma, Gamma)
def _gamma(p: Gamma, q: Gamma) -> Tensor:
    return (
        (p.concentration - q.concentration) * p.concentration.digamma()
        + q.concentration.lgamma()
        - p.concentration.lgamma()
        + q.concentration * (p.rate / q.rate).log()
        + (q.rate - p.rate) * p.mean
    )


@register_kl(Dirichlet, Dirichlet)
def _dirichlet(p: Dirichlet, q: Dirichlet) -> Tensor:
    return q._log_beta() - p._log_beta() + ((p.concentration - q.concentration) * p._mean_logs()).sum(-1)


@register_kl(Beta, Beta)
def _beta(p: Beta, q: Beta) -> Tensor:
    return _dirichlet(p._dirichlet, q._dirichlet)


@register_kl(Laplace, Laplace)
def _laplace(p: Laplace, q: Laplace) -> Tensor:
    distance, ratio = (p.loc - q.loc).abs(), p.scale / q.scale
    return distance / q.scale + ratio * (-distance / p.scale).exp() - ratio.log() - 1


@register_kl(Cauchy, Cauchy)
def _cauchy(p: Cauchy, q: Cauchy) -> Tensor:
    return ((p.scale + q.scale).square() + (p.loc - q.loc).square()).log() - (4 * p.scale * q.scale).log()


@register_kl(Gumbel, Gumbel)
def _gumbel(p: Gumbel, q: Gumbel) -> Tensor:
    shift, ratio = (p.loc - q.loc) / q.scale, p.scale / q.scale
    return shift + euler_constant * (ratio - 1) - ratio.log() + ((1 + ratio).lgamma() - shift).exp() - 1


def _bounds(p: Distribution) -> tuple[Any, Any]:
    return getattr(p.support, "lower_bound", -math.inf), getattr(p.support, "upper_bound", math.inf)


def _to_normal(p: Distribution, q: Normal) -> Tensor:
    mean_square = (p.variance + (p.mean - q.loc).square()) / q.variance
    return (mean_square - 1) / 2 + (q.entropy() - p.entropy())


def _to_uniform(p: Distribution, q: Uniform) -> Tensor:
    low, high = _bounds(p)
    return wick.where((q.low > low) | (q.high < high), math.inf, q.entropy() - p.entropy())


def _to_exponential(p: Distribution, q: Exponential) -> Tensor:
    is_outside = wick.zeros_like(q.rate) > _bounds(p)[0]
    return wick.where(is_outside, math.inf, q.rate * p.mean - q.rate.log() - p.entropy())


# Those three need only the bounds, the moments and the entropy of `p`.
for _family in (Beta, Exponential, Gamma, Gumbel, Laplace, Normal, Uniform):
    register_kl(_family, Normal)(_to_normal)
    register_kl(_family, Uniform)(_to_uniform)
    register_kl(_family, Exponential)(_to_exponential)


@register_kl(Normal, Laplace)
def _normal_laplace(p: Normal, q: Laplace) -> Tensor:
    offset = (p.loc - q.loc) / (math.sqrt(2) * p.scale)
    mean_distance = math.sqrt(2) * p.scale * ((-offset.square()).exp() / math.sqrt(math.pi) + offset * offset.erf())
    return mean_distance / q.scale + (2 * q.scale).log() - p.entropy()


@register_kl(MultivariateNormal, MultivariateNormal)
def _multivariate_normal(p: MultivariateNormal, q: MultivariateNormal) -> Tensor:
    if p.event_shape != q.event_shape:
        raise ValueError(f"kl_divergence: the vectors have {p.event_shape[0]} and {q.event_shape[0]} elements")
    p_factor, q_factor = p._unbroadcasted_scale_tril, q._unbroadcasted_scale_tril
    trace = wick.linalg.solve_triangular(q_factor, p_factor, upper=False).square().sum((-2, -1))
    distance = _batch_mahalanobis(q_factor, p.loc - q.loc)
    return (trace + distance - p.event_shape[0]) / 2 + (q._log_volume() - p._log_volume())


@register_kl(Independent, Independent)
def _independent(p: Independent, q: Independent) -> Tensor:
    if p.reinterpreted_batch_ndims != q.reinterpreted_batch_ndims:
        raise _no_rule(p, q)
    return _sum_rightmost(kl_divergence(p.base_dist, q.base_dist), p.reinterpreted_batch_ndims)


@register_kl(TransformedDistribution, TransformedDistribution)
def _transformed_distribution(p: TransformedDistribution, q: TransformedDistribution) -> Tensor:
    if p.transforms != q.transforms or p.event_shape != q.event_shape:
        raise _no_rule(p, q)
    return kl_divergence(p.base_dist, q.base_dist)


@register_kl(ExponentialFamily, ExponentialFamily)
def _exponential_family(p: ExponentialFamily, q: ExponentialFamily) -> Tensor:
    if type(p) is not type(q):
        raise _no_rule(p, q)
    return q._log_normalizer(*q._natural_params) - p._tangent_at(q._natural_params)
