"""Pruning: a hook computes the tensor `name` as the parameter `name_orig` times the buffer `name_mask`.

An `amount` is a number of elements or slices, or as a float their share of those that are not pruned yet.
"""

from __future__ import annotations

import abc
import numbers
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.utils._computed import find_hook, parameter_to_replace, remove_hook
from wick.nn.utils.convert_parameters import parameters_to_vector

M = TypeVar("M", bound=Module)


class BasePruningMethod(abc.ABC):
    """The hook of a pruned tensor. A subclass defines `compute_mask`, and sets `PRUNING_TYPE`.

    That says what it sees of a tensor that is pruned already: a vector of the remaining elements ("unstructured"),
    the remaining slices along its `dim` ("structured"), or all of it ("global").
    """

    PRUNING_TYPE: str
    _tensor_name: str

    @abc.abstractmethod
    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        """`default_mask` with zeros for what to prune, given the importance `t` of each element."""

    def __call__(self, module: Module, inputs: object) -> None:
        setattr(module, self._tensor_name, self.apply_mask(module))

    def apply_mask(self, module: Module) -> Tensor:
        """The module's pruned tensor."""
        original: Tensor = getattr(module, f"{self._tensor_name}_orig")
        mask: Tensor = getattr(module, f"{self._tensor_name}_mask")
        return original * mask.to(original.dtype)

    @classmethod
    def apply(
        cls, module: Module, name: str, *args: Any, importance_scores: Tensor | None = None, **kwargs: Any
    ) -> BasePruningMethod:
        """Prunes a module's tensor by `cls(*args, **kwargs)`, on top of any earlier pruning, and returns the hook."""
        method: BasePruningMethod = cls(*args, **kwargs)
        method._tensor_name = name
        earlier = find_hook(module, BasePruningMethod, name, "_tensor_name")
        tensor = getattr(module, name) if earlier else parameter_to_replace("prune", module, name)
        if earlier:
            method = PruningContainer(
                *(earlier[1] if isinstance(earlier[1], PruningContainer) else earlier[1:]), method
            )
        mask = method.compute_mask(_scores(tensor, importance_scores), _mask_of(module, name).clone())
        if earlier:
            del module._forward_pre_hooks[earlier[0]]
        else:
            module.register_parameter(f"{name}_orig", tensor)
            delattr(module, name)
        module.register_buffer(f"{name}_mask", mask)
        method(module, ())
        module.register_forward_pre_hook(method)
        return method

    def prune(self, t: Tensor, default_mask: Tensor | None = None, importance_scores: Tensor | None = None) -> Tensor:
        """A pruned copy of a tensor."""
        mask = wick.ones_like(t) if default_mask is None else default_mask
        return t * self.compute_mask(_scores(t, importance_scores), mask)

    def remove(self, module: Module) -> None:
        """Makes the pruned tensor a parameter again."""
        name = self._tensor_name
        original = getattr(module, f"{name}_orig")
        original.data = self.apply_mask(module).detach()
        delattr(module, f"{name}_orig")
        delattr(module, f"{name}_mask")
        setattr(module, name, original)


def _scores(tensor: Tensor, importance_scores: Tensor | None) -> Tensor:
    if importance_scores is not None and importance_scores.shape != tensor.shape:
        raise AssertionError(
            f"prune: importance_scores has sizes {list(importance_scores.shape)}; give it {list(tensor.shape)}"
        )
    return (tensor if importance_scores is None else importance_scores).detach()


def _mask_of(module: Module, name: str) -> Tensor:
    mask = module._buffers.get(f"{name}_mask")
    return wick.ones_like(getattr(module, name)) if mask is None else mask


class PruningContainer(BasePruningMethod):
    """The methods that have pruned one tensor, in order. Its mask is that of the last, on what the others left."""

    def __init__(self, *args: BasePruningMethod) -> None:
        self._pruning_methods: tuple[BasePruningMethod, ...] = ()
        for method in args:
            self.add_pruning_method(method)

    def add_pruning_method(self, method: BasePruningMethod) -> None:
        """Adds a method for the same tensor."""
        if vars(self).setdefault("_tensor_name", method._tensor_name) != method._tensor_name:
            raise ValueError(f"PruningContainer: the method is for '{method._tensor_name}', not '{self._tensor_name}'")
        self._pruning_methods += (method,)

    def __len__(self) -> int:
        return len(self._pruning_methods)

    def __iter__(self) -> Iterator[BasePruningMethod]:
        return iter(self._pruning_methods)

    def __getitem__(self, idx: int) -> BasePruningMethod:
        return self._pruning_methods[idx]

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        method: Any = self[-1]
        mask = default_mask.to(t.dtype, copy=True)
        remaining: Any
        if method.PRUNING_TYPE == "unstructured":
            remaining = mask == 1
        elif method.PRUNING_TYPE == "structured":
            remaining = (*[slice(None)] * (method.dim % t.dim()), _slices(mask, method.dim).any(1))
        elif method.PRUNING_TYPE == "global":
            remaining = ...
        else:
            raise ValueError(f"prune: PRUNING_TYPE is '{method.PRUNING_TYPE}'; use unstructured, structured or global")
        mask[remaining] = method.compute_mask(t[remaining], mask[remaining]).to(mask.dtype)
        return mask


def _slices(t: Tensor, dim: int) -> Tensor:
    """A matrix with a row for each slice along `dim`."""
    if t.dim() < 2:
        raise ValueError(f"prune: a tensor {list(t.shape)} has no slices to prune; use an unstructured method")
    return t.movedim(dim, 0).flatten(1)


class _ByAmount(BasePruningMethod):
    """Prunes the `amount` with the lowest scores."""

    def __init__(self, amount: float) -> None:
        if not isinstance(amount, numbers.Real):
            raise TypeError(f"prune: amount is a {type(amount).__name__}; pass an int or a float")
        if amount < 0 or (amount > 1 and not isinstance(amount, numbers.Integral)):
            raise ValueError(f"prune: amount is {amount}; pass a count, or a share from 0.0 to 1.0")
        self.amount: float = amount

    def _lowest(self, scores: Tensor) -> Tensor:
        total = scores.numel()
        count = int(self.amount) if isinstance(self.amount, numbers.Integral) else round(self.amount * total)
        if count > total:
            raise ValueError(f"prune: amount is {count}, but only {total} are left; pass a smaller one")
        positions: Tensor = scores.flatten().topk(count, largest=False)[1]
        return positions

    def _without_elements(self, mask: Tensor, scores: Tensor) -> Tensor:
        return mask.flatten().index_fill(0, self._lowest(scores), 0).view(mask.shape)


class Identity(BasePruningMethod):
    """Prunes nothing."""

    PRUNING_TYPE = "unstructured"

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask


class RandomUnstructured(_ByAmount):
    """Prunes elements at random."""

    PRUNING_TYPE = "unstructured"

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return self._without_elements(default_mask, wick.rand_like(t))


class L1Unstructured(_ByAmount):
    """Prunes the elements of the least magnitude."""

    PRUNING_TYPE = "unstructured"

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return self._without_elements(default_mask, t.abs())


class RandomStructured(_ByAmount):
    """Prunes slices along `dim` at random."""

    PRUNING_TYPE = "structured"

    def __init__(self, amount: float, dim: int = -1) -> None:
        super().__init__(amount)
        self.dim = dim

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask.index_fill(self.dim, self._lowest(wick.rand_like(_slices(t, self.dim)[:, 0])), 0)


class LnStructured(_ByAmount):
    """Prunes the slices along `dim` of the least `n`-norm."""

    PRUNING_TYPE = "structured"

    def __init__(self, amount: float, n: float | str, dim: int = -1) -> None:
        super().__init__(amount)
        self.n = n
        self.dim = dim

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask.index_fill(self.dim, self._lowest(_slices(t, self.dim).norm(self.n, 1)), 0)


class CustomFromMask(BasePruningMethod):
    """Prunes where `mask` is zero."""

    PRUNING_TYPE = "global"

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask

    def compute_mask(self, t: Tensor, default_mask: Tensor) -> Tensor:
        return default_mask * _scores(default_mask, self.mask).to(default_mask.dtype)


def identity(module: M, name: str) -> M:
    """Gives a tensor a mask of ones."""
    Identity.apply(module, name)
    return module


def random_unstructured(module: M, name: str, amount: float) -> M:
    """Prunes a tensor's elements at random."""
    RandomUnstructured.apply(module, name, amount)
    return module


def l1_unstructured(module: M, name: str, amount: float, importance_scores: Tensor | None = None) -> M:
    """Prunes the elements of the least magnitude, or with the least scores."""
    L1Unstructured.apply(module, name, amount, importance_scores=importance_scores)
    return module


def random_structured(module: M, name: str, amount: float, dim: int) -> M:
    """Prunes a tensor's slices along `dim` at random."""
    RandomStructured.apply(module, name, amount, dim)
    return module


def ln_structured(
    module: M, name: str, amount: float, n: float | str, dim: int, importance_scores: Tensor | None = None
) -> M:
    """Prunes the slices along `dim` whose elements, or scores, have the least `n`-norm."""
    LnStructured.apply(module, name, amount, n, dim, importance_scores=importance_scores)
    return module


def custom_from_mask(module: M, name: str, mask: Tensor) -> M:
    """Prunes a tensor where `mask` is zero."""
    CustomFromMask.apply(module, name, mask)
    return module


def global_unstructured(
    parameters: Iterable[tuple[Module, str]],
    pruning_method: type[BasePruningMethod],
    importance_scores: Mapping[tuple[Module, str], Tensor] | None = None,
    **kwargs: Any,
) -> None:
    """Prunes the tensors, each given by its module and name, as one vector by `pruning_method(**kwargs)`."""
    method = pruning_method(**kwargs)
    if method.PRUNING_TYPE != "unstructured":
        raise TypeError(
            f"global_unstructured: {pruning_method.__name__} is {method.PRUNING_TYPE}; pass an unstructured one"
        )
    method._tensor_name = "vector"
    places = [(module, name) for module, name in parameters]
    scores = [_scores(getattr(*place), (importance_scores or {}).get(place)) for place in places]
    masks = parameters_to_vector(_mask_of(*place) for place in places)
    masks = PruningContainer(method).compute_mask(parameters_to_vector(scores), masks)
    for place, score, mask in zip(places, scores, masks.split([score.numel() for score in scores]), strict=True):
        custom_from_mask(*place, mask.view(score.shape))


def remove(module: M, name: str) -> M:
    """Makes the pruning of a tensor permanent: it is a parameter again, with zeros, and has no mask."""
    remove_hook("prune.remove", module, BasePruningMethod, name, "_tensor_name")
    return module


def is_pruned(module: Module) -> bool:
    """Whether any tensor of the tree has a mask."""
    hooks = (hook for each in module.modules() for hook in each._forward_pre_hooks.values())
    return any(isinstance(hook, BasePruningMethod) for hook in hooks)
