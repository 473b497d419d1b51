"""Datasets, samplers, collation, and a loader without workers."""

import collections

import pytest

import wick
from wick.utils import data

Point = collections.namedtuple("Point", ["x", "y"])


class Countdown(data.IterableDataset):
    def __iter__(self):
        return iter(range(5, 0, -1))

    def __len__(self):
        return 5


def lists(loader):
    return [batch.tolist() for batch in loader]


def test_datasets_combine():
    both = data.ConcatDataset([[1], [], [2, 3]])
    assert (list(both), both[-2], both.cumulative_sizes) == ([1, 2, 3], 2, [1, 1, 3])
    assert data.StackDataset(a=both, b="xyz").__getitems__([2]) == [{"a": 3, "b": "z"}]
    assert list(Countdown() + Countdown()) == [5, 4, 3, 2, 1] * 2
    assert data.Subset(both, [2, 0])[0] == 3


def test_a_subset_that_changes_its_samples_is_obeyed():
    class Doubled(data.Subset):
        def __getitem__(self, index):
            return 2 * super().__getitem__(index)

    assert lists(data.DataLoader(Doubled(range(5), [1, 3]), 2)) == [[2, 6]]


def test_random_split_deals_every_sample_once():
    def split():
        return [list(part) for part in data.random_split(range(11), [0.3, 0.3, 0.4], wick.Generator().manual_seed(1))]

    assert [len(part) for part in split()] == [4, 3, 4]
    assert sorted(index for part in split() for index in part) == list(range(11))
    assert split() == split()
    with pytest.raises(ValueError, match="add up"):
        data.random_split(range(5), [2, 2])


def test_random_samplers_draw_what_they_should():
    assert collections.Counter(data.RandomSampler(range(3), num_samples=6)) == {0: 2, 1: 2, 2: 2}
    drawn = list(data.RandomSampler(range(3), replacement=True, num_samples=5000))
    assert (len(drawn), set(drawn)) == (5000, {0, 1, 2})
    assert sorted(data.SubsetRandomSampler([7, 3, 5])) == [3, 5, 7]
    counts = collections.Counter(data.WeightedRandomSampler([1, 0, 3], 4000))
    assert (counts[1], counts[2]) == (0, pytest.approx(3000, abs=150))


@pytest.mark.parametrize(
    ("drop_last", "shares"), [(False, [[0, 3, 6], [1, 4, 0], [2, 5, 1]]), (True, [[0, 3], [1, 4], [2, 5]])]
)
def test_ranks_get_equal_shares(drop_last, shares):
    assert [list(data.DistributedSampler(range(7), 3, rank, False, drop_last=drop_last)) for rank in range(3)] == shares


def test_ranks_agree_on_each_epochs_shuffle():
    samplers = [data.DistributedSampler(range(20), 2, rank) for rank in range(2)]
    first = list(samplers[0])
    for sampler in samplers:
        sampler.set_epoch(1)
    assert list(samplers[0]) != first
    assert sorted([*samplers[0], *samplers[1]]) == list(range(20))


def test_collation_keeps_the_structure_of_a_sample():
    batch = data.default_collate([{"point": Point(i, i / 2), "pair": (wick.ones(3), "text")} for i in range(2)])
    point, (images, texts) = batch["point"], batch["pair"]
    assert (point.x.dtype, point.y.dtype, point.y.tolist()) == (wick.int64, wick.float64, [0, 0.5])
    assert (images.shape, texts) == ((2, 3), ("text", "text"))
    with pytest.raises(RuntimeError, match="equal size"):
        data.default_collate([[1], [1, 2]])
    with pytest.raises(TypeError, match="NoneType"):
        data.default_collate([None])


def test_collation_keeps_numpys_dtypes():
    np = pytest.importorskip("numpy")
    arrays, numbers = data.default_collate([(np.ones(2, "u1"), np.float32(1))] * 3)
    assert (arrays.dtype, arrays.shape, numbers.dtype) == (wick.uint8, (3, 2), wick.float32)


@pytest.mark.parametrize("dataset", [[5, 4, 3, 2, 1], Countdown()])
@pytest.mark.parametrize(
    ("options", "batches"),
    [({"batch_size": 3}, [[5, 4, 3], [2, 1]]), ({"batch_size": 3, "drop_last": True}, [[5, 4, 3]])],
)
def test_a_loader_makes_batches(dataset, options, batches):
    loader = data.DataLoader(dataset, **options)
    assert (lists(loader), len(loader)) == (batches, len(batches))
    assert list(data.DataLoader(dataset, batch_size=None)) == [5, 4, 3, 2, 1]


def test_rows_of_tensors_are_batched_like_any_samples():
    rows = data.Subset(data.TensorDataset(wick.arange(12).view(2, 6).T, wick.arange(6)), [5, -2, 0])
    for gathered, stacked in zip(data.DataLoader(rows, 2), data.DataLoader(list(rows), 2), strict=True):
        assert [(part.tolist(), part.stride()) for part in gathered] == [(p.tolist(), p.stride()) for p in stacked]


def test_a_shuffle_is_new_each_epoch_and_follows_the_seed():
    loader = data.DataLoader(range(20), 20, shuffle=True)
    wick.manual_seed(1)
    [first], [second] = lists(loader), lists(loader)
    wick.manual_seed(1)
    assert lists(loader) == [first] != [second]
    assert sorted(second) == list(range(20))


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 0},
        {"num_workers": -1},
        {"prefetch_factor": 2},
        {"persistent_workers": True},
        {"shuffle": True, "sampler": [0]},
        {"batch_sampler": [[0]], "batch_size": 2},
        {"batch_size": None, "drop_last": True},
    ],
)
def test_options_that_conflict_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        data.DataLoader([1], **options)
