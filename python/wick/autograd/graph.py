"""The backward graph: its nodes, their hooks, and the hooks on what it saves."""

from __future__ import annotations

import functools
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import wick
from wick import _C, Tensor
from wick.utils.hooks import RemovableHandle, _add_hook

__all__ = ["GradientEdge", "Node", "get_gradient_edge", "save_on_cpu", "saved_tensors_hooks"]

Gradients = tuple[Tensor | None, ...]


def _kind(value: object) -> str:
    if isinstance(value, Tensor):
        return f"{value.dtype} {list(value.shape)} on {value.device}"
    return "None" if value is None else f"a {type(value).__name__}"


def _replace(gradients: Gradients, results: Sequence[Tensor | None] | None) -> Gradients:
    """What a hook made of the gradients. Each must keep its dtype, sizes and device, or become None."""
    if results is None:
        return gradients
    if not isinstance(results, tuple | list):
        raise TypeError(f"backward: a hook returned {_kind(results)}; return None or a tuple")
    if len(results) != len(gradients):
        raise RuntimeError(f"backward: a hook turned {len(gradients)} gradients into {len(results)}; return as many")
    for old, new in zip(gradients, results, strict=True):
        if new is not None and _kind(new) != _kind(old):
            raise RuntimeError(f"backward: a hook turned a gradient of {_kind(old)} into {_kind(new)}; keep its kind")
    return tuple(results)


class _TensorHooks(OrderedDict[int, Callable[[Tensor], Tensor | None]]):
    """The hooks of one tensor. The graph calls it with the gradient."""

    def __call__(self, gradient: Tensor) -> Tensor:
        for hook in list(self.values()):
            result = hook(gradient)
            if result is not None and not isinstance(result, Tensor):
                raise TypeError(f"backward: a tensor's hook returned {_kind(result)}; return a tensor or None")
            if result is not None and result is not gradient:
                _replace((gradient,), (result,))
                gradient = result
        return gradient


class _NodeHooks:
    """The hooks of one node. The graph calls `before` and `after` around it; their None leaves the gradients alone."""

    def __init__(self) -> None:
        self.pre_hooks: OrderedDict[int, Callable[..., Any]] = OrderedDict()
        self.hooks: OrderedDict[int, Callable[..., Any]] = OrderedDict()
        self.leaf_hooks: OrderedDict[int, Callable[[Tensor], object]] = OrderedDict()
        self.leaf: Callable[[], Tensor | None] = lambda: None
        self.metadata: dict[Any, Any] = {}

    def before(self, incoming: list[Tensor | None]) -> Gradients | None:
        # A gradient that nothing else holds becomes a leaf's `grad` without a copy.
        if not self.pre_hooks and not self.hooks:
            return None
        gradients = tuple(incoming)
        for hook in list(self.pre_hooks.values()):
            gradients = _replace(gradients, hook(gradients))
        return gradients

    def after(self, outgoing: list[Tensor | None], incoming: list[Tensor | None]) -> Gradients | None:
        if (leaf := self.leaf()) is not None:
            for leaf_hook in list(self.leaf_hooks.values()):
                if (result := leaf_hook(leaf)) is not None:
                    raise RuntimeError(f"backward: a post-accumulate hook returned {_kind(result)}; return None")
        gradients = tuple(outgoing)
        for hook in list(self.hooks.values()):
            gradients = _replace(gradients, hook(gradients, tuple(incoming)))
        return gradients


class Node:
    """A node of the backward graph. Its class is named for its operator, such as `MulBackward0`.

    The node of a custom function also has the attributes of that call's `ctx`.
    """

    __slots__ = ("__weakref__", "_handle")

    def __init__(self, handle: _C.NodeHandle) -> None:
        self._handle = handle

    def __getattr__(self, name: str) -> Any:
        if name != "_handle" and (context := self._handle.context()) is not None:
            return getattr(context, name)
        if name == "variable" and type(self).__name__ == "AccumulateGrad":
            return self._handle.leaf()
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'", name=name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object at {id(self):#x}>"

    def name(self) -> str:
        """The name of its class."""
        return type(self).__name__

    @property
    def next_functions(self) -> tuple[tuple[Node | None, int], ...]:
        """For each tensor among the operator's inputs, the node that gets its gradient and the slot there."""
        return tuple((None if handle is None else _node_of(handle), port) for handle, port in self._handle.edges())

    @property
    def metadata(self) -> dict[Any, Any]:
        """A dictionary that lives as long as the node."""
        return self._hooks().metadata

    def register_prehook(self, fn: Callable[[Gradients], Gradients | None]) -> RemovableHandle:
        """Calls `fn(grad_outputs)` before the node runs. It may return other gradients to use instead."""
        return _add_hook(self._hooks().pre_hooks, fn)

    def register_hook(self, fn: Callable[[Gradients, Gradients], Gradients | None]) -> RemovableHandle:
        """Calls `fn(grad_inputs, grad_outputs)` after the node has run. It may return other `grad_inputs`."""
        return _add_hook(self._hooks().hooks, fn)

    def _hooks(self) -> _NodeHooks:
        return cast(_NodeHooks, self._handle.hooks(_NodeHooks()))


_nodes: weakref.WeakValueDictionary[int, Node] = weakref.WeakValueDictionary()


@functools.cache
def _node_class(name: str) -> type[Node]:
    return type(name, (Node,), {"__slots__": ()})


def _node_of(handle: _C.NodeHandle) -> Node:
    """The node's one object."""
    return _nodes.setdefault(handle.address(), _node_class(handle.name())(handle))


class GradientEdge(NamedTuple):
    """Where a tensor's gradient goes."""

    node: Node
    output_nr: int


def _edge_of(caller: str, tensor: Tensor) -> tuple[_C.NodeHandle, int]:
    handle, port = _C.gradient_edge(tensor)
    if handle is None:
        raise RuntimeError(f"{caller}: the tensor does not require grad; call requires_grad_() first")
    return handle, port


def get_gradient_edge(tensor: Tensor) -> GradientEdge:
    """The node that gets a tensor's gradient, which for a leaf is its `AccumulateGrad`, and the slot there."""
    handle, port = _edge_of("get_gradient_edge", tensor)
    return GradientEdge(_node_of(handle), port)


def _add_tensor_hook(tensor: Tensor, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle:
    handle, port = _edge_of("register_hook", tensor)
    return _add_hook(cast(_TensorHooks, handle.tensor_hooks(port, _TensorHooks())), hook)


def _add_leaf_hook(leaf: Tensor, hook: Callable[[Tensor], None]) -> RemovableHandle:
    handle, _ = _edge_of("register_post_accumulate_grad_hook", leaf)
    if not leaf.is_leaf:
        raise RuntimeError("register_post_accumulate_grad_hook: the tensor is not a leaf; use register_hook")
    hooks = _node_of(handle)._hooks()
    hooks.leaf = weakref.ref(leaf)
    return _add_hook(hooks.leaf_hooks, hook)


class _OpenHooks(threading.local):
    def __init__(self) -> None:
        #: The contexts that this thread is in, each with whether saved tensors went through hooks before it.
        self.stack: list[tuple[saved_tensors_hooks, bool]] = []


_open_hooks = _OpenHooks()


def _pack(tensor: Tensor) -> Callable[[], Tensor]:
    """The graph calls this for each tensor that it saves, and keeps the result in its place."""
    hooks, _ = _open_hooks.stack[-1]
    packed, unpack_hook = hooks.pack_hook(tensor), hooks.unpack_hook

    def unpack() -> Tensor:
        if not isinstance(result := unpack_hook(packed), Tensor):
            raise TypeError(f"backward: an unpack hook returned {_kind(result)}; return a tensor")
        return result

    return unpack


class saved_tensors_hooks:
    """A context in which the graph saves `pack_hook(tensor)` for backward, and gets it back with `unpack_hook`."""

    def __init__(self, pack_hook: Callable[[Tensor], Any], unpack_hook: Callable[[Any], Tensor]) -> None:
        self.pack_hook = pack_hook
        self.unpack_hook = unpack_hook

    def __enter__(self) -> None:
        _open_hooks.stack.append((self, _C.set_packs_saved_tensors(True)))

    def __exit__(self, *exception: object) -> None:
        _C.set_packs_saved_tensors(_open_hooks.stack.pop()[1])


class save_on_cpu(saved_tensors_hooks):
    """A context in which what is saved for backward waits in the host's memory."""

    def __init__(self, pin_memory: bool = False, device_type: str = "cuda") -> None:
        def pack(tensor: Tensor) -> tuple[Tensor, wick.device]:
            if pin_memory and tensor.is_cuda:
                return wick.empty_like(tensor, device="cpu", pin_memory=True).copy_(tensor), tensor.device
            return tensor.cpu(), tensor.device

        super().__init__(pack, lambda packed: packed[0].to(packed[1], non_blocking=pin_memory))
