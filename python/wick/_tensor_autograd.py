"""The methods of `Tensor` that reach into the backward graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import wick

if TYPE_CHECKING:
    from collections.abc import Callable

    from wick import Tensor
    from wick.autograd import Tensors
    from wick.autograd.graph import Node
    from wick.utils.hooks import RemovableHandle


class AutogradMethods:
    """A part of `Tensor`."""

    __slots__ = ()

    def backward(
        self: Any,
        gradient: Tensor | None = None,
        retain_graph: bool | None = None,
        create_graph: bool = False,
        inputs: Tensors | None = None,
    ) -> None:
        """Adds this tensor's gradient with respect to each leaf, or to each of `inputs`, to that tensor's `grad`.

        A tensor of more than one element needs `gradient`, the gradient with respect to itself.
        """
        wick.autograd.backward(self, gradient, retain_graph, create_graph, inputs=inputs)

    @property
    def grad_fn(self: Any) -> Node | None:
        """The node that computes the gradients of this tensor's inputs. A leaf has none."""
        return None if self.is_leaf else wick.autograd.graph.get_gradient_edge(self).node

    @property
    def _grad(self: Any) -> Any:
        """Another name for `grad`, through which older programs hand gradients to a shared model."""
        return self.grad

    @_grad.setter
    def _grad(self: Any, gradient: Tensor | None) -> None:
        self.grad = gradient

    def register_hook(self: Any, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle:
        """Calls `hook` with this tensor's gradient in each backward pass. It may return another to use instead."""
        return wick.autograd.graph._add_tensor_hook(self, hook)

    def register_post_accumulate_grad_hook(self: Any, hook: Callable[[Tensor], None]) -> RemovableHandle:
        """Calls `hook` with this leaf each time that a backward pass has updated its `grad`."""
        return wick.autograd.graph._add_leaf_hook(self, hook)

    def record_stream(self: Any, stream: wick.cuda.Stream) -> None:
        """Keeps this tensor's memory, once it is freed, from being reused until `stream` has finished with it."""
        stream._handle.note_use(self)
