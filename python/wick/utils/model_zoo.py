"""Older names for parts of `wick.hub`."""

from wick.hub import load_state_dict_from_url as load_url, tqdm

__all__ = ["load_url", "tqdm"]
