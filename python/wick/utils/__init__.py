"""Data loading, activation checkpoints and other tools. Each is imported when it is first used."""

from typing import TYPE_CHECKING

from wick._lazy import lazy_attributes

if TYPE_CHECKING:
    from wick.utils import checkpoint, data, dlpack, hooks, model_zoo

    __all__ = ["checkpoint", "data", "dlpack", "hooks", "model_zoo"]
else:
    __getattr__ = lazy_attributes(globals())
