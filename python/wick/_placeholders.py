"""The names that exist only so that a library can be imported. They raise when used, unless they have nothing to do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from wick._lazy import is_within

T = TypeVar("T")


class _Placeholder(type):
    """A class, so that it can be subclassed and be named in an annotation or in `isinstance`, which is false."""

    _path: str

    def __call__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"Wick lacks {cls._path}; the name exists only so that libraries can be imported")

    def __getattr__(cls, name: str) -> NoReturn:
        raise AttributeError(f"Wick lacks {cls._path}.{name}")

    def __getitem__(cls, parameters: object) -> type:
        return cls


def placeholder(path: str, **members: object) -> Any:
    """A class named `path` that raises `NotImplementedError` when it or a subclass is called."""
    module, _, name = path.rpartition(".")
    members |= {"_path": path, "__module__": module, "__doc__": "Wick lacks this. Calling it raises."}
    return _Placeholder(name, (), members)


def _enumeration(path: str, members: str) -> Any:
    return placeholder(path, **{member: f"{path}.{member}" for member in members.split()})


def _returns(value: T) -> Callable[..., T]:
    return lambda *args, **kwargs: value


def _unchanged(function: T) -> T:
    return function


_ignored = _returns(None)
_false = _returns(False)
_decorator = _returns(_unchanged)


# For each module, the names that raise.
_UNUSABLE = {
    "wick": """
        PyTorchFileReader ScriptFunction ScriptModule Stream SymBool SymFloat SymInt sparse_coo_tensor
        sparse_csr_tensor""",
    "wick._C": "Graph Value _TensorMeta",
    "wick._custom_ops": "",
    "wick._dynamo._trace_wrapped_higher_order_op": "TransformGetItemToIndex",
    "wick._subclasses": "FakeTensor FakeTensorMode",
    "wick._subclasses.fake_tensor": "FakeTensor FakeTensorMode",
    "wick.ao.quantization": "DeQuantStub QuantStub convert fuse_modules fuse_modules_qat prepare quantize_dynamic",
    "wick.autograd.profiler": "emit_nvtx",
    "wick.distributed": """
        DeviceMesh ProcessGroup all_gather all_gather_into_tensor all_gather_object all_reduce barrier broadcast
        broadcast_object_list destroy_process_group gather get_backend get_rank get_world_size init_process_group
        new_group recv reduce reduce_scatter scatter send""",
    "wick.distributed.device_mesh": "DeviceMesh init_device_mesh",
    "wick.distributed.fsdp": "CPUOffload FSDPModule FullyShardedDataParallel ShardingStrategy fully_shard",
    "wick.distributed.tensor": "DTensor Replicate Shard",
    "wick.distributions.wishart": "Wishart",
    "wick.export": "Dim export",
    "wick.fx": "Graph GraphModule Interpreter Node Proxy Tracer symbolic_trace",
    "wick.fx.graph_module": "GraphModule _CodeOnlyModule _USER_PRESERVED_ATTRIBUTES_KEY _copy_attr",
    "wick.fx.node": "Node Target",
    "wick.fx.proxy": "Proxy",
    "wick.jit": "CompilationUnit ScriptFunction TopLevelTracedModule TracedModule",
    "wick.library": "Library",
    "wick.nn.attention.flex_attention": """
        AuxRequest BlockMask _DEFAULT_SPARSE_BLOCK_SIZE create_block_mask flex_attention""",
    "wick.onnx": "export",
    "wick.onnx.symbolic_opset11": "",
    "wick.overrides": "TorchFunctionMode",
    "wick.quantization": "DeQuantStub QuantStub quantize_dynamic",
    "wick.sparse": "addmm mm sum",
    "wick.utils.checkpoint": "get_device_states set_device_states",
    "wick.utils.cpp_extension": "BuildExtension CUDAExtension CppExtension load load_inline",
    "wick.utils.flop_counter": "FlopCounterMode",
}

# For each module, the names that work by doing nothing: they ask about or register with a part that never runs.
_INERT: dict[str, dict[str, object]] = {
    # In PyTorch too, false says that the setting is not supported.
    "wick": {"set_flush_denormal": _false},
    "wick._C": {
        "DispatchKey": _enumeration("wick._C.DispatchKey", "AutocastCPU AutocastCUDA AutocastXPU"),
        "DispatchKeySet": lambda key: frozenset([key]),
        "_get_privateuse1_backend_name": _returns("privateuseone"),
        "_get_tracing_state": _ignored,
        "_jit_set_profiling_executor": _false,
        "_jit_set_profiling_mode": _false,
        "_log_api_usage_once": _ignored,
    },
    "wick._dynamo.utils": {"is_compile_supported": _false},
    "wick._subclasses.fake_tensor": {"is_fake": _false},
    "wick.backends.mha": {"get_fastpath_enabled": _false, "set_fastpath_enabled": _ignored},
    "wick.distributed": {
        "ReduceOp": _enumeration("wick.distributed.ReduceOp", "AVG MAX MIN PRODUCT SUM"),
        "is_available": _false,
        "is_gloo_available": _false,
        "is_initialized": _false,
        "is_mpi_available": _false,
        "is_nccl_available": _false,
    },
    "wick.fx": {"wrap": _unchanged},
    "wick.library": {"register_fake": _decorator},
    "wick.onnx": {"is_in_onnx_export": _false, "register_custom_op_symbolic": _ignored},
    "wick.onnx.symbolic_helper": {"parse_args": _decorator},
    "wick.profiler": {"kineto_available": _false},
    "wick.utils._python_dispatch": {"is_traceable_wrapper_subclass": _false},
}


def has_module(name: str) -> bool:
    """Whether the lists name this module or one inside it."""
    return any(is_within(module, name) for module in (*_UNUSABLE, *_INERT))


def find(module: str, name: str) -> object | None:
    """What the lists have for a name in a module."""
    if name in _UNUSABLE.get(module, "").split():
        made: type = placeholder(f"{module}.{name}")
        return made
    return _INERT.get(module, {}).get(name)
