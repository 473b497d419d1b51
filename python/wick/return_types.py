"""The tuples with named fields that functions such as `max` and `linalg.svd` return. Each has its function's name."""

from __future__ import annotations

from typing import Any

from wick import _C


def _describe(result: Any) -> str:
    fields = ",\n".join(f"{name}={value!r}" for name, value in zip(result.__match_args__, result, strict=True))
    return f"torch.return_types.{type(result).__name__}(\n{fields})"


def __getattr__(name: str) -> Any:
    if (result_type := _C.named_result_type(name)) is None:
        raise AttributeError(f"Wick lacks {__name__}.{name}")
    return result_type
