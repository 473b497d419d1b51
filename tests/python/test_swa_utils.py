import pytest

import wick
from wick.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn, update_bn


@pytest.mark.parametrize(
    ("options", "weight", "running_mean"),
    [({}, 3, 6), ({"use_buffers": True}, 3, 3), ({"multi_avg_fn": get_ema_multi_avg_fn(0.5)}, 3.75, 6)],
)
def test_the_model_holds_the_average(options, weight, running_mean):
    model = wick.nn.BatchNorm1d(1)
    averaged = AveragedModel(model, **options)
    for value in (1, 2, 6):
        model.weight.data.fill_(value)
        model.running_mean.fill_(value)
        averaged.update_parameters(model)
    assert averaged.n_averaged == 3
    assert [averaged.module.weight.item(), averaged.module.running_mean.item()] == pytest.approx([weight, running_mean])


def test_update_bn_averages_the_batches_and_restores_the_settings():
    model = wick.nn.BatchNorm1d(1, momentum=0.3).eval()
    update_bn([wick.tensor([[0.0], [2.0]]), (wick.tensor([[4.0], [6.0]]), "label")], model)
    assert (model.running_mean.item(), model.momentum, model.training) == (3, 0.3, False)
