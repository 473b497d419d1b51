import copy
import pickle

import pytest

import wick
from wick.optim import SGD, Adam
from wick.optim import lr_scheduler as lrs
from wick.optim.swa_utils import SWALR

# Each scheduler, and its first rates for an optimizer whose own is 1.
CASES = [
    (lambda o: lrs.LambdaLR(o, lambda epoch: 1 / (epoch + 1)), [1, 1 / 2, 1 / 3, 1 / 4, 1 / 5]),
    (lambda o: lrs.MultiplicativeLR(o, lambda epoch: epoch), [1, 1, 2, 6, 24]),
    (lambda o: lrs.StepLR(o, 2, 0.5), [1, 1, 0.5, 0.5, 0.25]),
    (lambda o: lrs.MultiStepLR(o, [1, 3, 3], 0.5), [1, 0.5, 0.5, 0.125, 0.125]),
    (lambda o: lrs.ExponentialLR(o, 2), [1, 2, 4, 8, 16]),
    (lambda o: lrs.ConstantLR(o, 0.5, 3), [0.5, 0.5, 0.5, 1, 1]),
    (lambda o: lrs.LinearLR(o, 0.25, 1, 3), [0.25, 0.5, 0.75, 1, 1]),
    (lambda o: lrs.PolynomialLR(o, 3, 2), [1, 4 / 9, 1 / 9, 0, 0]),
    (lambda o: lrs.CosineAnnealingLR(o, 3), [1, 0.75, 0.25, 0, 0.25, 0.75]),
    (lambda o: lrs.CosineAnnealingWarmRestarts(o, 1, 3), [1, 1, 0.75, 0.25, 1]),
    (lambda o: lrs.CyclicLR(o, 1, 3, 2, 1, "triangular2"), [1, 2, 3, 1, 1.5, 2]),
    (lambda o: lrs.OneCycleLR(o, 4, 6, pct_start=0.5, div_factor=2, final_div_factor=2), [2, 3, 4, 3.25, 1.75, 1]),
    (
        lambda o: lrs.SequentialLR(o, [lrs.LinearLR(o, 0.5, 1, 2), lrs.ExponentialLR(o, 0.5)], [3]),
        [0.5, 0.75, 1, 1, 0.5],
    ),
    (lambda o: lrs.ChainedScheduler([lrs.ConstantLR(o, 0.5, 3), lrs.ExponentialLR(o, 2)]), [0.5, 1, 2, 8, 16]),
    (lambda o: SWALR(o, 4, 3, "linear"), [1, 2, 3, 4, 4]),
]


def sgd(lr=1.0):
    return SGD([wick.zeros(1)], lr)


def rates(scheduler, count, *step_args):
    seen = []
    for _ in range(count):
        assert scheduler.get_last_lr() == [scheduler.optimizer.param_groups[0]["lr"]]
        seen.append(float(scheduler.get_last_lr()[0]))
        scheduler.optimizer.step()
        scheduler.step(*step_args)
    return seen


@pytest.mark.parametrize(("make", "expected"), CASES)
def test_rates_follow_the_schedule_across_a_checkpoint(make, expected):
    first, second = make(sgd()), make(sgd())
    seen = rates(first, 2)
    second.optimizer.load_state_dict(copy.deepcopy(first.optimizer.state_dict()))
    second.load_state_dict(pickle.loads(pickle.dumps(first.state_dict())))
    assert seen + rates(second, len(expected) - 2) == pytest.approx(expected)


@pytest.mark.parametrize(("make", "expected"), CASES)
def test_a_tensor_rate_is_changed_in_place(make, expected):
    rate = wick.tensor(1.0, dtype=wick.float64)
    scheduler = make(sgd(rate))
    assert rates(scheduler, len(expected)) == pytest.approx(expected)
    assert scheduler.optimizer.param_groups[0]["lr"] is rate


def test_plateau_waits_cools_down_and_stops_at_the_least_rate():
    scheduler = lrs.ReduceLROnPlateau(sgd(), factor=0.5, patience=1, cooldown=1, min_lr=0.3)
    assert rates(scheduler, 8, wick.tensor(7.0)) == [1, 1, 1, 0.5, 0.5, 0.5, 0.3, 0.3]


def test_one_cycle_lowers_adams_first_beta_at_the_peak_and_refuses_to_overrun():
    optimizer = Adam([wick.zeros(1)])
    scheduler = lrs.OneCycleLR(optimizer, 1, 4, pct_start=0.5)
    rates(scheduler, 1)
    assert optimizer.param_groups[0]["betas"] == pytest.approx((0.85, 0.999))
    with pytest.raises(ValueError, match="step 5 of 4"):
        rates(scheduler, 4)


def test_warm_restarts_take_a_fractional_epoch():
    scheduler = lrs.CosineAnnealingWarmRestarts(sgd(), 1, 3)
    scheduler.step(2.5)
    assert (scheduler.last_epoch, scheduler.get_last_lr()) == (2, [pytest.approx(0.5)])


def test_stepping_before_the_optimizer_warns():
    with pytest.warns(UserWarning, match="before the optimizer"):
        lrs.StepLR(sgd(), 1).step()


def test_resuming_needs_initial_rates():
    with pytest.raises(KeyError, match="initial_lr"):
        lrs.StepLR(sgd(), 1, last_epoch=3)
