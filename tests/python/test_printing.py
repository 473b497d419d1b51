"""The text of tensors. PyTorch printed each expected value."""

from math import inf, nan

import pytest

import wick


class Image(wick.Tensor):
    pass


CASES = [
    (lambda: wick.tensor(1.5), ("tensor(1.5000)")),
    (lambda: wick.tensor([1.0, -20.0, 0.0]), ("tensor([  1., -20.,   0.])")),
    (lambda: wick.tensor([0.5, nan, -inf]), ("tensor([0.5000,    nan,   -inf])")),
    (lambda: wick.tensor([1e-5, 1.0]), ("tensor([1.0000e-05, 1.0000e+00])")),
    (lambda: wick.tensor([1.0, 2000.0]), ("tensor([1.0000e+00, 2.0000e+03])")),
    (
        lambda: wick.tensor([[1, -20], [300, 4]], dtype=wick.int32),
        ("tensor([[  1, -20],\n        [300,   4]], dtype=torch.int32)"),
    ),
    (lambda: wick.tensor([True, False]), ("tensor([ True, False])")),
    (lambda: wick.tensor([1 + 2j, -0.5 - 30j]), ("tensor([ 1.0000+2.j, -0.5000-30.j])")),
    (
        lambda: wick.ones(2, 1, 2, dtype=wick.float16),
        ("tensor([[[1., 1.]],\n\n        [[1., 1.]]], dtype=torch.float16)"),
    ),
    (lambda: wick.ones(0, 2, dtype=wick.int64), ("tensor([], size=(0, 2), dtype=torch.int64)")),
    (lambda: wick.ones(2, device="meta"), ("tensor(..., device='meta', size=(2,))")),
    (
        lambda: wick.arange(30),
        (
            "tensor([ 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15, 16, 17,\n"
            "        18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29])"
        ),
    ),
    (
        lambda: wick.arange(2000).view(2, 1000),
        ("tensor([[   0,    1,    2,  ...,  997,  998,  999],\n        [1000, 1001, 1002,  ..., 1997, 1998, 1999]])"),
    ),
    (
        lambda: wick.zeros(600, 2),
        (
            "tensor([[0., 0.],\n"
            "        [0., 0.],\n"
            "        [0., 0.],\n"
            "        ...,\n"
            "        [0., 0.],\n"
            "        [0., 0.],\n"
            "        [0., 0.]])"
        ),
    ),
    (lambda: wick.ones(2, requires_grad=True) * 2, ("tensor([2., 2.], grad_fn=<MulBackward0>)")),
    (
        lambda: wick.ones(14, dtype=wick.float64, requires_grad=True),
        (
            "tensor([1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1., 1.],\n"
            "       dtype=torch.float64, requires_grad=True)"
        ),
    ),
    (lambda: wick.nn.Parameter(wick.ones(1)), ("Parameter containing:\ntensor([1.], requires_grad=True)")),
    (lambda: wick.ones(2, 2).as_subclass(Image), ("Image([[1., 1.],\n       [1., 1.]])")),
]


@pytest.mark.parametrize(("make", "text"), CASES)
def test_a_tensor_prints_as_in_pytorch(make, text):
    assert repr(make()) == text


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({"precision": 1}, "tensor([0.0, 0.5, 1.0])"),
        ({"profile": "short", "sci_mode": True}, "tensor([0.00e+00, 5.00e-01, 1.00e+00])"),
        ({"threshold": 2, "edgeitems": 1}, "tensor([0.,  ..., 1.])"),
        ({"linewidth": 24}, "tensor([0.0000, 0.5000,\n        1.0000])"),
    ],
)
def test_options_change_the_text_while_they_last(options, text):
    tensor = wick.tensor([0, 0.5, 1])
    with wick._tensor_str.printoptions(**options):
        assert repr(tensor) == text
    assert repr(tensor) == "tensor([0.0000, 0.5000, 1.0000])"


def test_a_summary_reads_only_the_edges():
    assert repr(wick.ones(1).expand(10**12)) == "tensor([1., 1., 1.,  ..., 1., 1., 1.])"
