"""Nested containers as a flat list of leaves and a description of the nesting."""

from __future__ import annotations

from collections import OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PyTree = Any
Context = Any
Flatten = Callable[[Any], tuple[list[Any], Context]]
Unflatten = Callable[[Iterable[Any], Context], Any]
IsLeaf = Callable[[PyTree], bool] | None


class NodeDef(NamedTuple):
    """How a container comes apart into its children and a context, and how it is made from them."""

    flatten_fn: Flatten
    unflatten_fn: Unflatten


@dataclass(frozen=True)
class MappingKey:
    """The key of a child in a mapping."""

    key: Any


def _dict_flatten(mapping: dict[Any, Any]) -> tuple[list[Any], Context]:
    return list(mapping.values()), list(mapping)


def _dict_flatten_with_keys(mapping: dict[Any, Any]) -> tuple[list[tuple[MappingKey, Any]], Context]:
    return [(MappingKey(key), value) for key, value in mapping.items()], list(mapping)


def _dict_unflatten(values: Iterable[Any], keys: Context) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


SUPPORTED_NODES: dict[Any, NodeDef] = {
    tuple: NodeDef(lambda node: (list(node), None), lambda values, _: tuple(values)),
    list: NodeDef(lambda node: (list(node), None), lambda values, _: list(values)),
    namedtuple: NodeDef(lambda node: (list(node), type(node)), lambda values, kind: kind(*values)),
    deque: NodeDef(lambda node: (list(node), node.maxlen), deque),
    dict: NodeDef(_dict_flatten, _dict_unflatten),
    OrderedDict: NodeDef(_dict_flatten, lambda values, keys: OrderedDict(_dict_unflatten(values, keys))),
    defaultdict: NodeDef(
        lambda node: (list(node.values()), [node.default_factory, list(node)]),
        lambda values, context: defaultdict(context[0], _dict_unflatten(values, context[1])),
    ),
}
# `Size` and the named results of functions, which are each made from one sequence.
_OWN_TUPLE = NodeDef(lambda node: (list(node), type(node)), lambda values, kind: kind(tuple(values)))


def register_pytree_node(cls: type, flatten_fn: Flatten, unflatten_fn: Unflatten, **for_export: object) -> None:
    """Makes `cls` a container. The keywords serve key paths and serialized specs, which Wick lacks."""
    if cls in SUPPORTED_NODES:
        raise ValueError(f"register_pytree_node: {cls} is registered already")
    SUPPORTED_NODES[cls] = NodeDef(flatten_fn, unflatten_fn)


_register_pytree_node = register_pytree_node


def _get_node_type(tree: PyTree) -> Any:
    """The key of a container in `SUPPORTED_NODES`, or None for a leaf."""
    kind = type(tree)
    if kind in SUPPORTED_NODES:
        return kind
    if isinstance(tree, tuple) and kind.__module__ in ("wick", "wick.return_types"):
        SUPPORTED_NODES[kind] = _OWN_TUPLE
        return kind
    return namedtuple if isinstance(tree, tuple) and hasattr(kind, "_fields") else None


@dataclass(frozen=True)
class TreeSpec:
    """The nesting of a tree. A leaf's `type` is None."""

    type: Any = None
    context: Context = field(default=None, hash=False)
    children_specs: list[TreeSpec] = field(default_factory=list, hash=False)

    @property
    def num_children(self) -> int:
        """How many children the root has."""
        return len(self.children_specs)

    @property
    def num_leaves(self) -> int:
        """How many leaves the tree has."""
        return 1 if self.is_leaf() else sum(child.num_leaves for child in self.children_specs)

    def is_leaf(self) -> bool:
        """Whether the root is no container."""
        return self.type is None

    def unflatten(self, leaves: Iterable[Any]) -> PyTree:
        """The tree of this nesting that has these leaves."""
        leaves = list(leaves)
        if len(leaves) != self.num_leaves:
            raise ValueError(f"tree_unflatten: got {len(leaves)} leaves for a tree that has {self.num_leaves}")
        return self._build(iter(leaves))

    def _build(self, leaves: Iterator[Any]) -> PyTree:
        if self.is_leaf():
            return next(leaves)
        children = [child._build(leaves) for child in self.children_specs]
        return SUPPORTED_NODES[self.type].unflatten_fn(children, self.context)

    def flatten_up_to(self, tree: PyTree) -> list[PyTree]:
        """The subtrees of `tree` that lie where this nesting has leaves. Dictionaries match by key, in any order."""
        if self.is_leaf():
            return [tree]
        kind = _get_node_type(tree)
        children, context = SUPPORTED_NODES[kind].flatten_fn(tree) if kind else ([], None)
        if {kind, self.type} <= {dict, OrderedDict} and set(context or ()) == set(self.context):
            children = [tree[key] for key in self.context]
        elif (kind, context, len(children)) != (self.type, self.context, self.num_children):
            raise ValueError(f"flatten_up_to: {tree!r} is not nested as {self} is")
        pairs = zip(self.children_specs, children, strict=True)
        return [subtree for spec, child in pairs for subtree in spec.flatten_up_to(child)]


def LeafSpec() -> TreeSpec:
    """The nesting of a leaf."""
    return TreeSpec()


def _flatten(tree: PyTree, is_leaf: IsLeaf, leaves: list[Any]) -> TreeSpec:
    kind = _get_node_type(tree)
    if kind is None or (is_leaf and is_leaf(tree)):
        leaves.append(tree)
        return TreeSpec()
    children, context = SUPPORTED_NODES[kind].flatten_fn(tree)
    return TreeSpec(kind, context, [_flatten(child, is_leaf, leaves) for child in children])


def tree_flatten(tree: PyTree, is_leaf: IsLeaf = None) -> tuple[list[Any], TreeSpec]:
    """The leaves of a tree, depth first, and its nesting."""
    leaves: list[Any] = []
    return leaves, _flatten(tree, is_leaf, leaves)


def tree_unflatten(leaves: Iterable[Any], treespec: TreeSpec) -> PyTree:
    """The inverse of `tree_flatten`."""
    if not isinstance(treespec, TreeSpec):
        raise TypeError(f"tree_unflatten: treespec is a {type(treespec).__name__}; pass the leaves, then the TreeSpec")
    return treespec.unflatten(leaves)


def tree_leaves(tree: PyTree, is_leaf: IsLeaf = None) -> list[Any]:
    """The leaves of a tree, depth first."""
    return tree_flatten(tree, is_leaf)[0]


def tree_structure(tree: PyTree, is_leaf: IsLeaf = None) -> TreeSpec:
    """The nesting of a tree."""
    return tree_flatten(tree, is_leaf)[1]


def tree_map(func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """A tree with `func`'s result for each leaf, which it gets with the matching parts of `rests`."""
    leaves, spec = tree_flatten(tree, is_leaf)
    return spec.unflatten(map(func, leaves, *map(spec.flatten_up_to, rests)))


def tree_map_(func: Callable[..., Any], tree: PyTree, *rests: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """Calls `func` as `tree_map` does, for its effects, and returns `tree`."""
    leaves, spec = tree_flatten(tree, is_leaf)
    list(map(func, leaves, *map(spec.flatten_up_to, rests)))
    return tree


def tree_map_only(selector: Any, /, func: Callable[[Any], Any], tree: PyTree, is_leaf: IsLeaf = None) -> PyTree:
    """`tree_map` for the leaves that are of a type, or of one of several, or that meet a predicate."""

    def is_selected(leaf: object) -> bool:
        return isinstance(leaf, selector) if isinstance(selector, type) or not callable(selector) else selector(leaf)

    return tree_map(lambda leaf: func(leaf) if is_selected(leaf) else leaf, tree, is_leaf=is_leaf)


def tree_all(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Whether every leaf meets `pred`."""
    return all(map(pred, tree_leaves(tree, is_leaf)))


def tree_any(pred: Callable[[Any], bool], tree: PyTree, is_leaf: IsLeaf = None) -> bool:
    """Whether some leaf meets `pred`."""
    return any(map(pred, tree_leaves(tree, is_leaf)))
