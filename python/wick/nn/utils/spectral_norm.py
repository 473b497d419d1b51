"""Spectral normalization (Miyato et al., 2018) as a hook: a weight is divided by its largest singular value."""

from __future__ import annotations

from typing import TypeVar

import wick
from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.parameter import Parameter
from wick.nn.utils._computed import parameter_to_replace, remove_hook

__all__ = ["SpectralNorm", "remove_spectral_norm", "spectral_norm"]

M = TypeVar("M", bound=Module)


class _PowerIteration:
    """Estimates the largest singular value of a weight, as the matrix of dimension `dim` by the others."""

    dim: int
    eps: float
    n_power_iterations: int

    def _configure(self, n_power_iterations: int, dim: int, eps: float) -> None:
        if n_power_iterations <= 0:
            raise ValueError(f"spectral_norm: n_power_iterations is {n_power_iterations}; pass a positive number")
        self.n_power_iterations, self.dim, self.eps = n_power_iterations, dim, eps

    def reshape_weight_to_matrix(self, weight: Tensor) -> Tensor:
        """The weight as that matrix."""
        return weight.movedim(self.dim, 0).reshape(weight.size(self.dim), -1)

    def _unit(self, vector: Tensor) -> Tensor:
        return wick.nn.functional.normalize(vector, dim=0, eps=self.eps)

    def _random_vectors(self, weight: Tensor) -> list[Tensor]:
        return [self._unit(weight.new_empty(size).normal_()) for size in self.reshape_weight_to_matrix(weight).shape]

    def _iterate(self, matrix: Tensor, first: Tensor, second: Tensor, count: int) -> None:
        """Improves the left singular vector `first` and then the right one, in place."""
        with wick.no_grad():
            for _ in range(count):
                first.copy_(self._unit(matrix @ second))
                second.copy_(self._unit(matrix.H @ first))

    def _normalized(self, weight: Tensor, u: Tensor, v: Tensor) -> Tensor:
        # The next call changes the vectors, perhaps before the backward pass of this one.
        return weight / wick.vdot(u.clone(), wick.mv(self.reshape_weight_to_matrix(weight), v.clone()))


def _output_dim(module: Module) -> int:
    transposed = (wick.nn.ConvTranspose1d, wick.nn.ConvTranspose2d, wick.nn.ConvTranspose3d)
    return 1 if isinstance(module, transposed) else 0


class SpectralNorm(_PowerIteration):
    """The forward pre-hook that computes the tensor `name` from `name_orig` and the vectors `name_u` and `name_v`."""

    def __init__(self, name: str = "weight", n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12) -> None:
        self.name = name
        self._configure(n_power_iterations, dim, eps)

    def compute_weight(self, module: Module, do_power_iteration: bool) -> Tensor:
        """The normalized weight, after improving the vectors if that is asked for."""
        weight, u, v = (getattr(module, f"{self.name}_{part}") for part in ("orig", "u", "v"))
        if do_power_iteration:
            self._iterate(self.reshape_weight_to_matrix(weight).H, v, u, self.n_power_iterations)
        return self._normalized(weight, u, v)

    def __call__(self, module: Module, inputs: object) -> None:
        setattr(module, self.name, self.compute_weight(module, do_power_iteration=module.training))

    def remove(self, module: Module) -> None:
        """Makes the weight a parameter again."""
        setattr(module, self.name, Parameter(self.compute_weight(module, do_power_iteration=False)))
        for part in ("orig", "u", "v"):
            delattr(module, f"{self.name}_{part}")


class SpectralNormStateDictHook:
    """A hook in modules that PyTorch pickled. It serves the state dicts from before PyTorch 1.0, so here it is idle."""

    def __call__(self, *args: object) -> None:
        pass


SpectralNormLoadStateDictPreHook = SpectralNormStateDictHook


def spectral_norm(
    module: M, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> M:
    """Divides a parameter by its spectral norm before each call. In training, each call improves the estimate."""
    hook = SpectralNorm(name, n_power_iterations, _output_dim(module) if dim is None else dim, eps)
    weight = parameter_to_replace("spectral_norm", module, name)
    u, v = hook._random_vectors(weight)
    module.register_parameter(f"{name}_orig", weight)
    module.register_buffer(f"{name}_u", u)
    module.register_buffer(f"{name}_v", v)
    delattr(module, name)
    # It shares the original's memory, so that code which initializes the layer afterwards reaches that.
    setattr(module, name, weight.data)
    module.register_forward_pre_hook(hook)
    return module


def remove_spectral_norm(module: M, name: str = "weight") -> M:
    """Undoes `spectral_norm`, keeping the weight's normalized value."""
    remove_hook("remove_spectral_norm", module, SpectralNorm, name)
    return module
