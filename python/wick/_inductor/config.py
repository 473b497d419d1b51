"""Wick's compiler has none of these settings, so they only hold their values. Any other may be added."""

from types import SimpleNamespace

coordinate_descent_tuning = fx_graph_cache = max_autotune = False
cpp = SimpleNamespace()
triton = SimpleNamespace()
