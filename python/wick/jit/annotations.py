"""The types that TorchScript's source names."""

from typing import Any, Dict, List, Optional, Tuple, Union  # noqa: UP035

__all__ = [
    "Any",
    "BroadcastingList1",
    "BroadcastingList2",
    "BroadcastingList3",
    "Dict",
    "List",
    "Optional",
    "Tuple",
    "Union",
]

# A list of so many values, or one value for all.
BroadcastingList1 = BroadcastingList2 = BroadcastingList3 = list
