"""The class of tensors. Its operators, and most of its methods, come from the function table through `TensorBase`."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar, cast

import wick
from wick import _C, _types
from wick._C import aten
from wick._compile_state import FULLGRAPH, compiling, refuse_branch
from wick._tensor_autograd import AutogradMethods
from wick._tensor_exchange import ExchangeMethods
from wick._tensor_lacking import mark_lacking_methods

if TYPE_CHECKING:
    from wick.types import Device, Number

_Subclass = TypeVar("_Subclass", bound="Tensor")
_Value = TypeVar("_Value")


def _conversion(dtype: _types.dtype) -> Callable[..., Tensor]:
    def convert(self: Tensor, memory_format: _types.memory_format | None = None) -> Tensor:
        if self.dtype is dtype and memory_format is None:
            return self
        return aten.to(self, dtype, memory_format=memory_format)

    convert.__doc__ = f"This tensor if it is of {dtype}, and otherwise a copy that is."
    return convert


def _property(function: Callable[[Tensor], _Value], doc: str, setter: Callable[..., Any] | None = None) -> _Value:
    """A property that a function of the table computes. To a type checker it is a plain attribute."""
    return cast(_Value, property(function, setter, doc=doc))


def _is_on(kind: str) -> bool:
    return _property(lambda self: self.device.type == kind, f"Whether the elements are on a {kind} device.")


def _function(name: str) -> Callable[..., Any]:
    """The method that calls a function of `wick` which is written in Python."""

    def method(self: Tensor, *args: Any, **kwargs: Any) -> Any:
        return getattr(wick, name)(self, *args, **kwargs)

    method.__doc__ = f"`wick.{name}` of this tensor."
    return method


class Tensor(AutogradMethods, ExchangeMethods, _C.TensorBase):
    """An array of numbers on one device, with the history of its computation if it requires grad.

    `Tensor(2, 3)` is uninitialised, and `Tensor([1, 2])` holds those numbers, both in the default dtype.
    `wick.tensor` and the other factories offer more.
    """

    __module__ = "wick"
    __slots__ = ()

    def __new__(cls: builtins.type[_Subclass], *args: Any, device: Device = None, **kwargs: Any) -> _Subclass:
        if len(args) == 1 and isinstance(args[0], Tensor):
            return args[0].as_subclass(cls)
        if kwargs.keys() - {"size"} and cls is Tensor:
            raise TypeError(f"Tensor: it takes no {', '.join(kwargs)}; use wick.tensor")
        return cls._make_subclass(cls, wick._creation.construct(args, None, device, kwargs.get("size")))

    @staticmethod
    def _make_subclass(cls: builtins.type[_Subclass], data: Tensor, require_grad: builtins.bool = False) -> _Subclass:
        """A leaf of a subclass, on the elements of `data`."""
        made = cast(_Subclass, _C.alias_as(cls, data, detached=True))
        made.requires_grad = builtins.bool(require_grad)
        return made

    def as_subclass(self, cls: builtins.type[_Subclass]) -> _Subclass:
        """A view of this tensor that is of another class."""
        return cast(_Subclass, _C.alias_as(cls, self, detached=False))

    @classmethod
    def __torch_function__(
        cls,
        func: Callable[..., Any],
        types: Sequence[builtins.type],
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        """Calls a function that was given a tensor of a subclass, and gives its results that class too."""
        if not all(issubclass(cls, each) for each in types):
            return NotImplemented
        with wick.overrides.DisableTorchFunctionSubclass():
            return wick.overrides._convert(func(*args, **(kwargs or {})), cls)

    T: Tensor = _property(aten.numpy_T, "A view with the dimensions in reverse order.")
    H: Tensor = _property(aten.matrix_H, "The conjugate transpose of a matrix.")
    mT: Tensor = _property(aten.mT, "A view in which each matrix is transposed.")
    mH: Tensor = _property(aten.mH, "The conjugate of `mT`.")
    real: Tensor = _property(aten.real, "A view of the real parts.", lambda self, value: self.real.copy_(value))
    imag: Tensor = _property(aten.imag, "A view of the imaginary parts.", lambda self, value: self.imag.copy_(value))
    is_leaf = _property(aten.is_leaf, "Whether autograd recorded no function that made this tensor.")
    retains_grad = _property(aten.retains_grad, "Whether `retain_grad` has been called.")
    output_nr = _property(aten.output_nr, "The position of this tensor among the results of its `grad_fn`.")
    _version = _property(aten._version, "The number of writes in place so far.")
    itemsize = _property(aten.element_size, "The bytes of one element.")
    nbytes: builtins.int = _property(lambda self: self.numel() * self.itemsize, "The bytes of all the elements.")
    layout = _property(lambda self: _types.strided, "Every tensor is strided.")
    names: tuple[None, ...] = _property(lambda self: (None,) * self.ndim, "No dimension has a name.")
    is_cpu = _is_on("cpu")
    is_cuda = _is_on("cuda")
    is_meta = _is_on("meta")
    is_mps = is_xpu = is_xla = is_sparse = is_sparse_csr = is_quantized = is_nested = is_mkldnn = False

    ndimension = _C.TensorBase.dim
    nelement = _C.TensorBase.numel

    bool = _conversion(_types.bool)
    byte = _conversion(_types.uint8)
    char = _conversion(_types.int8)
    short = _conversion(_types.int16)
    int = _conversion(_types.int32)
    long = _conversion(_types.int64)
    half = _conversion(_types.float16)
    bfloat16 = _conversion(_types.bfloat16)
    float = _conversion(_types.float32)
    double = _conversion(_types.float64)
    cfloat = _conversion(_types.complex64)
    cdouble = _conversion(_types.complex128)

    norm = _function("norm")
    nonzero = _function("nonzero")
    split = _function("split")
    stft = _function("stft")
    unique = _function("unique")
    unique_consecutive = _function("unique_consecutive")

    def to(self, *args: Any, **kwargs: Any) -> Tensor:
        """This tensor on a device, in a dtype, or like another tensor. It is copied only if need be, or if `copy`."""
        if _C.has_override(self):
            made: Tensor = wick.overrides.handle_torch_function(Tensor.to, (self,), self, *args, **kwargs)
            return made
        if not args or isinstance(args[0], (_types.dtype, Tensor, builtins.type)):
            return aten.to(self, *args, **kwargs)
        if len(args) == 1:
            return aten.to(self, device=args[0], **kwargs)
        return aten.to(self, *args[2:], device=args[0], dtype=args[1], **kwargs)

    def cpu(self, memory_format: _types.memory_format | None = None) -> Tensor:
        """This tensor if it is on the CPU, and otherwise a copy there."""
        return self.to("cpu", memory_format=memory_format)

    def cuda(
        self,
        device: Device = None,
        non_blocking: builtins.bool = False,
        memory_format: _types.memory_format | None = None,
    ) -> Tensor:
        """This tensor on a GPU, which by default is the current one."""
        place = _types.device("cuda" if device is None else device)
        if place.type != "cuda":
            raise RuntimeError(f"cuda: {place} is not a GPU; use .to()")
        return self.to(place, non_blocking=non_blocking, memory_format=memory_format)

    def type(self, dtype: Any = None, non_blocking: builtins.bool = False) -> Any:
        """The name of this tensor's type, such as "torch.FloatTensor", or else the tensor in that type or dtype."""
        if dtype is None:
            return wick._creation.type_name(self.dtype, self.device.type)
        if isinstance(dtype, _types.dtype):
            return self.to(dtype, non_blocking)
        wanted = wick._creation.tensor_type(dtype)
        return self.to(self.device if self.is_cuda == wanted.is_cuda else wanted.place, wanted.dtype, non_blocking)

    def new(self, *args: Any, device: Device = None, size: Sequence[builtins.int] | None = None) -> Tensor:
        """`Tensor(*args)` with this tensor's dtype and device."""
        return wick._creation.construct(args, self.dtype, self.device if device is None else device, size)

    def new_tensor(self, data: Any, dtype: _types.dtype | None = None, device: Device = None, **options: Any) -> Tensor:
        """`wick.tensor` that defaults to this tensor's dtype and device."""
        return wick.tensor(data, dtype=dtype or self.dtype, device=self.device if device is None else device, **options)

    def where(self, condition: Tensor, other: Tensor | Number) -> Tensor:
        """This tensor's elements where the condition holds, and those of `other` elsewhere."""
        return aten.where(condition, self, other)

    def polygamma(self, n: builtins.int) -> Tensor:
        """The n-th derivative of the digamma function."""
        return aten.polygamma(n, self)

    def to_dense(self) -> Tensor:
        """This tensor, since every tensor is dense."""
        return self

    def dim_order(self) -> tuple[builtins.int, ...]:
        """The dimensions from the outermost in memory to the innermost."""
        return tuple(sorted(range(self.ndim), key=lambda dim: -self.stride(dim)))

    def data_ptr(self) -> builtins.int:
        """The address of the first element. `compile` no longer packs or folds a weight whose address is known."""
        return 0 if self.is_meta or self.numel() == 0 else _C.data_pointer(self)

    def tolist(self) -> Any:
        """The elements in nested lists, or the one number of a tensor without dimensions."""
        return _C.to_list(self)

    def apply_(self, callable: Callable[[Any], Number]) -> Tensor:
        """Replaces each element with what a Python function returns for it."""
        return self.copy_(self.new_tensor([callable(each) for each in self.flatten().tolist()]).view(self.shape))

    def __bool__(self) -> builtins.bool:
        if compiling.level == FULLGRAPH:
            refuse_branch()
        return self.is_nonzero()

    def __int__(self) -> builtins.int:
        return builtins.int(self._only_element("int"))

    def __float__(self) -> builtins.float:
        return builtins.float(self._only_element("float"))

    def __complex__(self) -> complex:
        return complex(self._only_element("complex"))

    def _only_element(self, conversion: str) -> Any:
        if self.numel() != 1:
            raise ValueError(f"{conversion}: the tensor has {self.numel()} elements; index one, or use tolist()")
        return self.item()

    def __index__(self) -> builtins.int:
        if self.numel() != 1 or self.is_floating_point() or self.is_complex():
            raise TypeError(
                f"index: a tensor of {self.dtype} and sizes {list(self.shape)} is not one integer; pass one"
            )
        return builtins.int(self)

    def __iter__(self) -> Iterator[Tensor]:
        if self.ndim == 0:
            raise TypeError("iter: the tensor has no dimensions; use item() for its value")
        return iter(self.unbind())

    def __reversed__(self) -> Tensor:
        return self.flip(0) if self.ndim else self

    def __contains__(self, element: Tensor | Number) -> builtins.bool:
        if not isinstance(found := self == element, Tensor):
            raise RuntimeError(f"in: a tensor cannot hold a {builtins.type(element).__name__}; look for a number")
        return builtins.bool(found.any())

    def __repr__(self, *, tensor_contents: str | None = None) -> str:
        return wick._tensor_str.tensor_repr(self, tensor_contents=tensor_contents)

    def __format__(self, format_spec: str) -> str:
        if self.ndim == 0 and not self.is_meta and (format_spec or builtins.type(self) is Tensor):
            return format(self.item(), format_spec)
        return object.__format__(self, format_spec)


mark_lacking_methods(Tensor)
_C.set_tensor_type(Tensor)
