import math

import pytest

import wick
from wick import distributions as dist
from wick.distributions import constraints

DRAWS = 20000


def tensor(*values):
    return wick.tensor(values, dtype=wick.float64)


def covariance(x):
    return x.diag() + 0.3


# Each is made from two positive numbers. The second item is a value, and the third PyTorch's `log_prob` of it.
CASES = {
    "Normal": (lambda x: dist.Normal(*x), 0.4, -1.796957467),
    "LogNormal": (lambda x: dist.LogNormal(*x), 0.4, -5.603586022),
    "Laplace": (lambda x: dist.Laplace(*x), 0.4, -1.907900808),
    "Cauchy": (lambda x: dist.Cauchy(*x), 0.4, -2.032033081),
    "Gumbel": (lambda x: dist.Gumbel(*x), 0.4, -2.885416226),
    "Gamma": (lambda x: dist.Gamma(*x), 0.4, -1.152375544),
    "Beta": (lambda x: dist.Beta(*x), 0.4, -0.348035221),
    "Weibull": (lambda x: dist.Weibull(*x), 0.4, -0.762053889),
    "Exponential": (lambda x: dist.Exponential(x[0]), 1, -1.094534892),
    "Chi2": (lambda x: dist.Chi2(x[0]), 1, -1.223141337),
    "HalfNormal": (lambda x: dist.HalfNormal(x[0]), 1, -0.853478683),
    "HalfCauchy": (lambda x: dist.HalfCauchy(x[0]), 1, -1.224772594),
    "Poisson": (lambda x: dist.Poisson(x[0]), 1, -1.094534892),
    "Uniform": (lambda x: dist.Uniform(-x[0], x[1]), 0.4, -0.78845736),
    "StudentT": (lambda x: dist.StudentT(9 * x[0], 1, x[1]), 0.4, -0.964961126),
    "Bernoulli": (lambda x: dist.Bernoulli(logits=x[0]), 0, -1.701413278),
    "Geometric": (lambda x: dist.Geometric(1 / x[0]), 2, -2.602689685),
    "Binomial": (lambda x: dist.Binomial(5, 1 / x[0]), 2, -1.804181989),
    "NegativeBinomial": (lambda x: dist.NegativeBinomial(5, logits=-x[0]), 2, -1.701842745),
    "Categorical": (lambda x: dist.Categorical(x), 1, -1.145132304),
    "OneHotCategorical": (lambda x: dist.OneHotCategorical(logits=x), [0, 1], -1.171100666),
    "Multinomial": (lambda x: dist.Multinomial(5, x), [2, 3], -1.898796324),
    "Dirichlet": (lambda x: dist.Dirichlet(x), [0.4, 0.6], -0.348035221),
    "MultivariateNormal": (lambda x: dist.MultivariateNormal(x, precision_matrix=covariance(x)), [1, 2], -2.444630381),
    "Independent": (lambda x: dist.Independent(dist.Normal(x, x), 1), [1, 2], -3.666712582),
    "MixtureSameFamily": (lambda x: dist.MixtureSameFamily(dist.Categorical(x), dist.Normal(x, x)), 0.4, -1.190698199),
    "TransformedDistribution": (
        lambda x: dist.TransformedDistribution(dist.Normal(*x), dist.AffineTransform(1, -2)),
        0.4,
        -2.724798525,
    ),
    "RelaxedBernoulli": (lambda x: dist.RelaxedBernoulli(x[0], logits=x[1]), 0.4, 0.045866907),
    "RelaxedOneHotCategorical": (lambda x: dist.RelaxedOneHotCategorical(x[0], x), [0.4, 0.6], 0.00953312),
}
PARAMS = (1.5, 0.7)
each_family = pytest.mark.parametrize("make", [case[0] for case in CASES.values()], ids=list(CASES))


def families_with(feature):
    def has_it(distribution):
        try:
            return bool(feature(distribution).isfinite().all())
        except NotImplementedError:
            return False

    names = [name for name, (make, *_) in CASES.items() if has_it(make(tensor(*PARAMS)))]
    return pytest.mark.parametrize("make", [CASES[name][0] for name in names], ids=names)


def assert_mean_is(draws, expected):
    """Allows five standard errors."""
    assert ((draws.mean(0) - expected).abs() <= 5 * draws.std(0) / math.sqrt(len(draws)) + 1e-12).all()


@pytest.fixture(autouse=True)
def seeded():
    wick.manual_seed(0)


@pytest.mark.parametrize(("make", "value", "expected"), CASES.values(), ids=list(CASES))
def test_log_prob_is_pytorchs(make, value, expected):
    value = wick.tensor(value, dtype=wick.float64)
    assert make(tensor(*PARAMS)).log_prob(value).item() == pytest.approx(expected, abs=1e-8)


@families_with(lambda each: each.variance)
def test_draws_have_the_mean_and_the_variance(make):
    distribution = make(tensor(*PARAMS))
    draws = distribution.sample((DRAWS,))
    assert_mean_is(draws, distribution.mean)
    assert_mean_is((draws - distribution.mean).square(), distribution.variance)


@families_with(lambda each: each.entropy())
def test_the_entropy_is_the_mean_surprise(make):
    distribution = make(tensor(*PARAMS))
    assert_mean_is(-distribution.log_prob(distribution.sample((DRAWS,))), distribution.entropy())


@families_with(lambda each: dist.kl_divergence(each, each))
def test_the_divergence_is_the_mean_log_ratio(make):
    p, q = make(tensor(*PARAMS)), make(tensor(1.9, 1.2))
    draws = p.sample((DRAWS,))
    assert_mean_is(p.log_prob(draws) - q.log_prob(draws), dist.kl_divergence(p, q))


@families_with(lambda each: each.icdf(tensor(0.5)))
def test_icdf_inverts_cdf(make):
    distribution, levels = make(tensor(*PARAMS)), tensor(0.01, 0.3, 0.5, 0.9)
    assert wick.allclose(distribution.cdf(distribution.icdf(levels)), levels)


@each_family
def test_an_expanded_batch_repeats_the_distribution(make):
    one = make(tensor(*PARAMS))
    batch = one.expand((3, 2))
    draws = batch.sample((4,))
    assert draws.shape == (4, 3, 2, *one.event_shape) and batch.support.check(draws).all()
    assert wick.allclose(batch.log_prob(draws), one.log_prob(draws))


@pytest.mark.parametrize("concentration", [0.01, 0.5, 3, 1000])
def test_gamma_gradients_average_to_those_of_the_moments(concentration):
    shapes = tensor(concentration).repeat(DRAWS).requires_grad_()
    draws = dist.Gamma(shapes, 2).rsample()
    assert_mean_is(wick.autograd.grad(draws.sum(), shapes, retain_graph=True)[0], 1 / 2)
    assert_mean_is(wick.autograd.grad(draws.square().sum(), shapes)[0], (2 * concentration + 1) / 4)


def test_beta_gradients_average_to_those_of_the_mean():
    pairs = tensor(2, 3).repeat(DRAWS, 1).requires_grad_()
    dist.Beta(*pairs.unbind(-1)).rsample().sum().backward()
    assert_mean_is(pairs.grad, tensor(3 / 25, -2 / 25))


def test_a_sparse_dirichlet_picks_each_corner_equally():
    draws = dist.Dirichlet(wick.full((4,), 1e-4)).sample((DRAWS,))
    assert constraints.simplex.check(draws).all()
    assert_mean_is(draws, 1 / 4)


def test_masked_logits_leave_the_entropy_and_its_gradient_finite():
    logits = wick.tensor([0.0, -math.inf, 0.0], requires_grad=True)
    entropy = dist.Categorical(logits=logits).entropy()
    entropy.backward()
    assert entropy.item() == pytest.approx(math.log(2)) and logits.grad.tolist() == pytest.approx([0, 0, 0], abs=1e-6)


@pytest.mark.parametrize(
    "transform",
    [
        dist.ExpTransform(),
        dist.SigmoidTransform().inv,
        dist.SoftplusTransform(),
        dist.TanhTransform(),
        dist.PowerTransform(tensor(-2)),
        dist.StickBreakingTransform(),
        dist.ComposeTransform([dist.AffineTransform(1, -2, event_dim=1), dist.SigmoidTransform()]),
        dist.biject_to(constraints.interval(2, 5)),
    ],
)
def test_a_transform_has_its_inverse_and_its_jacobian(transform):
    x = tensor(0.2, 0.5, 0.9)
    y = transform(x)
    jacobian = wick.stack(
        [(transform(x + step) - transform(x - step))[:3] / 2e-6 for step in wick.eye(3).double() * 1e-6]
    )
    assert wick.allclose(transform.inv(y), x) and transform.codomain.check(y).all()
    assert transform.log_abs_det_jacobian(x, y).sum().item() == pytest.approx(jacobian.det().abs().log().item())


def test_a_cache_inverts_a_saturated_tanh():
    transform, x = dist.TanhTransform(cache_size=1), tensor(40)
    assert transform.inv(transform(x)) is x


def test_a_subclass_gets_its_entropy_and_divergence_from_its_normalizer():
    class Wait(dist.ExponentialFamily):
        _mean_carrier_measure = 0

        def __init__(self, rate):
            self.rate = rate
            super().__init__(rate.shape)

        @property
        def _natural_params(self):
            return (-self.rate,)

        def _log_normalizer(self, x):
            return -(-x).log()

    assert Wait(tensor(2)).entropy().item() == pytest.approx(1 - math.log(2))
    assert dist.kl_divergence(Wait(tensor(2)), Wait(tensor(6))).item() == pytest.approx(2 - math.log(3))
    with pytest.raises(NotImplementedError, match="expand"):
        Wait(tensor(2)).expand((3,))


def test_the_most_specific_divergence_rule_wins():
    class Prior(dist.Normal):
        pass

    dist.register_kl(dist.Normal, Prior)(lambda p, q: tensor(7))
    assert dist.kl_divergence(Prior(0, 1), Prior(0, 1)) == 7
    assert dist.kl_divergence(Prior(0, 1), dist.Normal(0, 1)) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dist.Normal(0, -1), "scale must satisfy GreaterThan"),
        (lambda: dist.Categorical(logits=tensor(math.nan, 0)), "logits"),
        (lambda: dist.Bernoulli(0.5, 0.5), "exactly one"),
        (lambda: dist.Uniform(1, 0), "low"),
        (lambda: dist.MultivariateNormal(tensor(0, 0), -covariance(tensor(1, 1))), "PositiveDefinite"),
        (lambda: dist.Poisson(1).log_prob(tensor(0.5)), "the value must"),
        (lambda: dist.Normal(tensor(0, 0), 1).log_prob(tensor(0, 0, 0)), "shape"),
    ],
)
def test_invalid_parameters_and_values_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_without_validation_a_bad_concentration_gives_nan():
    assert dist.Gamma(tensor(-1, math.nan), 1, validate_args=False).sample().isnan().all()
