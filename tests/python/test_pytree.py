from collections import OrderedDict, defaultdict, deque, namedtuple

import pytest

import wick
from wick.utils import _pytree as pytree

Pair = namedtuple("Pair", "left right")


def test_flattening_is_depth_first_and_reversible():
    tree = {"b": [1, (2, None)], "a": Pair(3, {4}), "c": OrderedDict(x=defaultdict(list, y=deque([5], 3)))}
    leaves, spec = pytree.tree_flatten(tree)
    assert leaves == [1, 2, None, 3, {4}, 5]
    assert repr(pytree.tree_unflatten(leaves, spec)) == repr(tree)
    with pytest.raises(ValueError, match="5 leaves"):
        pytree.tree_unflatten(leaves[1:], spec)


def test_sizes_and_named_results_are_containers():
    size, result = pytree.tree_map(lambda leaf: leaf * 2, (wick.Size([1, 2]), wick.tensor([3, 5]).max(0)))
    assert isinstance(size, wick.Size)
    assert size == (2, 4)
    assert (result.values.item(), result.indices.item()) == (10, 2)


def test_mapping_matches_dictionaries_by_key():
    assert pytree.tree_map(Pair, {"a": 1, "b": 2}, {"b": [3], "a": 4}) == {"a": (1, 4), "b": (2, [3])}
    with pytest.raises(ValueError, match="not nested"):
        pytree.tree_map(Pair, [1], (1,))


@pytest.mark.parametrize("selector", [int, (int, float), int | float, lambda leaf: leaf == 1])
def test_mapping_only_some_leaves(selector):
    assert pytree.tree_map_only(selector, lambda leaf: leaf * 2, [1, "a"]) == [2, "a"]


def test_a_registered_class_is_a_container_unless_declared_a_leaf():
    class Box:
        def __init__(self, content):
            self.content = content

    pytree.register_pytree_node(Box, lambda box: ([box.content], None), lambda children, _: Box(*children))
    box = Box([1, 2])
    assert pytree.tree_map(str, box).content == ["1", "2"]
    assert pytree.tree_leaves([box], is_leaf=lambda node: node is box) == [box]
