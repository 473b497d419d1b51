"""Ready parametrizations: orthogonal matrices, weight normalization and spectral normalization."""

from __future__ import annotations

import functools
from typing import Any, TypeVar

import wick
from wick import Tensor
from wick.nn.modules.module import Module
from wick.nn.utils.parametrize import register_parametrization
from wick.nn.utils.spectral_norm import _output_dim, _PowerIteration
from wick.nn.utils.weight_norm import _weight_norm, norm_except_dim

__all__ = ["orthogonal", "spectral_norm", "weight_norm"]

M = TypeVar("M", bound=Module)


def _tensor_of(caller: str, module: Module, name: str) -> Tensor:
    tensor = getattr(module, name, None)
    if not isinstance(tensor, Tensor):
        raise ValueError(f"{caller}: {type(module).__name__} has no tensor '{name}'; name a parameter or a buffer")
    return tensor


def _nearby_orthogonal(tall: Tensor) -> Tensor:
    """The orthogonal factor of the QR decomposition whose triangle has a positive diagonal."""
    q, r = wick.linalg.qr(tall)
    signs = r.diagonal(0, -2, -1).sgn()
    orthogonal: Tensor = q * (signs + (signs == 0)).unsqueeze(-2)
    return orthogonal


def _householder_scales(reflectors: Tensor) -> Tensor:
    return 2 / (1 + (reflectors * reflectors).sum(-2))


class _Orthogonal(Module):
    """Maps a matrix to one with orthonormal rows or columns. With a `base`, the result is a rotation of that."""

    def __init__(self, weight: Tensor, orthogonal_map: str, *, use_trivialization: bool = True) -> None:
        super().__init__()
        self.shape = weight.shape
        self.orthogonal_map = orthogonal_map
        if use_trivialization:
            self.register_buffer("base", None)

    def forward(self, X: Tensor) -> Tensor:
        is_wide = X.size(-2) < X.size(-1)
        tall = X.mT if is_wide else X
        rows, columns = tall.shape[-2:]
        q: Tensor
        if self.orthogonal_map == "householder":
            reflectors = tall.tril(-1)
            q = wick.linalg.householder_product(reflectors, _householder_scales(reflectors))
            # The diagonal holds the columns' signs, which do not train.
            q = q * tall.diagonal(0, -2, -1).int().unsqueeze(-2)
        else:
            lower = wick.nn.functional.pad(tall.tril(), (0, rows - columns))
            skew = lower - lower.mH
            if self.orthogonal_map == "matrix_exp":
                q = wick.matrix_exp(skew)
            else:
                identity = wick.eye(rows, dtype=X.dtype, device=X.device)
                q = wick.linalg.solve(identity - skew / 2, identity + skew / 2)
            q = q[..., :columns]
        if "base" in self._buffers:
            q = self.base @ q
        return q.mT if is_wide else q

    def right_inverse(self, Q: Tensor) -> Tensor:
        if Q.shape != self.shape:
            raise ValueError(f"orthogonal: cannot assign {list(Q.shape)} to {list(self.shape)}; keep the shape")
        is_wide = Q.size(-2) < Q.size(-1)
        tall = Q.mT if is_wide else Q
        rows, columns = tall.shape[-2:]
        if "base" in self._buffers:
            filler = tall.new_empty(*tall.shape[:-1], rows - columns).normal_()
            self.base = _nearby_orthogonal(wick.cat([tall, filler], -1))
            # Each map takes this to the identity.
            original = wick.zeros_like(Q)
            original.diagonal(0, -2, -1).fill_(-1)
            return original
        if self.orthogonal_map != "householder":
            raise NotImplementedError(
                f"orthogonal: the {self.orthogonal_map} map has no inverse without trivialization"
            )
        original, scales = wick.geqrf(tall)
        diagonal = original.diagonal(0, -2, -1)
        diagonal.sign_()
        # `geqrf` leaves out a reflection that would only change a sign, and `forward` does not.
        diagonal.mul_(wick.where(scales == 0, -1, 1))
        return original.mT if is_wide else original


def orthogonal(
    module: M, name: str = "weight", orthogonal_map: str | None = None, *, use_trivialization: bool = True
) -> M:
    """Keeps a matrix, or each of a batch, orthogonal by the map "matrix_exp", "cayley" or "householder"."""
    weight = _tensor_of("orthogonal", module, name)
    if weight.dim() < 2:
        raise ValueError(f"orthogonal: '{name}' has sizes {list(weight.shape)}; name a matrix or a batch of them")
    if orthogonal_map is None:
        orthogonal_map = "matrix_exp" if weight.size(-2) == weight.size(-1) or weight.is_complex() else "householder"
    maps = ("matrix_exp", "cayley") if weight.is_complex() else ("matrix_exp", "cayley", "householder")
    if orthogonal_map not in maps:
        raise ValueError(f"orthogonal: orthogonal_map is '{orthogonal_map}'; for {weight.dtype}, use one of {maps}")
    parametrization = _Orthogonal(weight, orthogonal_map, use_trivialization=use_trivialization)
    return register_parametrization(module, name, parametrization, unsafe=True)


class _WeightNorm(Module):
    def __init__(self, dim: int | None = 0) -> None:
        super().__init__()
        self.dim = -1 if dim is None else dim

    def forward(self, weight_g: Tensor, weight_v: Tensor) -> Tensor:
        return _weight_norm(weight_v, weight_g, self.dim)

    def right_inverse(self, weight: Tensor) -> tuple[Tensor, Tensor]:
        return norm_except_dim(weight, 2, self.dim), weight


def _rename_keys_of_hook(name: str, state_dict: dict[str, Any], prefix: str, *unused: object) -> None:
    """Lets the state dict of a module with the hook `nn.utils.weight_norm` load."""
    keys = [f"{prefix}{name}_g", f"{prefix}{name}_v"]
    if all(key in state_dict for key in keys):
        for i, key in enumerate(keys):
            state_dict[f"{prefix}parametrizations.{name}.original{i}"] = state_dict.pop(key)


def weight_norm(module: M, name: str = "weight", dim: int | None = 0) -> M:
    """Trains the lengths of a tensor's slices along `dim` apart from their directions."""
    register_parametrization(module, name, _WeightNorm(dim), unsafe=True)
    module._register_load_state_dict_pre_hook(functools.partial(_rename_keys_of_hook, name))
    return module


class _SpectralNorm(Module, _PowerIteration):
    # PyTorch's number of iterations before the first use.
    _FIRST_ITERATIONS = 15

    def __init__(self, weight: Tensor, n_power_iterations: int = 1, dim: int = 0, eps: float = 1e-12) -> None:
        super().__init__()
        self._configure(n_power_iterations, dim, eps)
        if weight.dim() > 1:
            u, v = self._random_vectors(weight)
            self._iterate(self.reshape_weight_to_matrix(weight), u, v, self._FIRST_ITERATIONS)
            self.register_buffer("_u", u)
            self.register_buffer("_v", v)

    def forward(self, weight: Tensor) -> Tensor:
        if weight.dim() == 1:
            return self._unit(weight)
        if self.training:
            self._iterate(self.reshape_weight_to_matrix(weight), self._u, self._v, self.n_power_iterations)
        return self._normalized(weight, self._u, self._v)

    def right_inverse(self, value: Tensor) -> Tensor:
        return value


def spectral_norm(
    module: M, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> M:
    """Divides a tensor by its spectral norm. In training, each reading improves the estimate."""
    weight = _tensor_of("spectral_norm", module, name)
    parametrization = _SpectralNorm(weight, n_power_iterations, _output_dim(module) if dim is None else dim, eps)
    return register_parametrization(module, name, parametrization)
