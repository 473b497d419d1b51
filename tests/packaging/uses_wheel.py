"""Checks an installed package: its version, and that its own LAPACK serves it, in a forked process too."""

import importlib.metadata
import multiprocessing
import sys
from pathlib import Path

import wick


def factorize():
    # The matrix is large enough for LAPACK to use its threads.
    a = wick.randn(300, 300, dtype=wick.float64)
    identity = wick.eye(300, dtype=wick.float64)
    u, s, vh = wick.linalg.svd(a)
    values, vectors = wick.linalg.eigh(a + a.T)
    assert wick.allclose(u * s @ vh, a)
    assert wick.allclose(vectors * values @ vectors.T, a + a.T)
    assert wick.allclose(a @ wick.linalg.solve(a, identity), identity)


def lapack_libraries():
    paths = (Path(line.split()[-1]) for line in Path("/proc/self/maps").read_text().splitlines())
    return {path for path in paths if "lapack" in path.name or "blas" in path.name}


assert importlib.metadata.version("wick-tensor") == wick._C.version
assert not lapack_libraries(), "LAPACK should be loaded on first use"
wick.manual_seed(0)
factorize()
assert lapack_libraries() == {Path(wick.__file__).parent / "lib/libwick_lapack.so"}

child = multiprocessing.get_context("fork").Process(target=factorize, daemon=True)
child.start()
child.join(timeout=300)
assert child.exitcode == 0
factorize()
assert "numpy" not in sys.modules
