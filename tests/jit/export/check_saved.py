"""Checks that PyTorch gets the same outputs from the models that Wick has saved again as from their originals.

Usage: check_saved.py ORIGINALS SAVED
"""

import pathlib
import sys
import warnings

import torch
from sample import load, plain

warnings.simplefilter("ignore")
originals, saved = map(pathlib.Path, sys.argv[1:])
paths = sorted(saved.iterdir())
assert paths, f"{saved} is empty"
for path in paths:
    before, after = load(originals / path.name), load(path)
    for call in torch.load(originals / f"{path.name}.calls")["calls"]:
        with torch.no_grad(), torch.jit.optimized_execution(False):
            outputs = [plain(each(*plain(call["inputs"]), **call["keywords"])) for each in (before, after)]
        for old, new in zip(*map(torch.utils._pytree.tree_leaves, outputs), strict=True):
            assert torch.equal(old, new) if isinstance(old, torch.Tensor) else old == new, path
    assert [name for name, _ in before.named_parameters()] == [name for name, _ in after.named_parameters()], path
print(f"PyTorch gets the same outputs from all {len(paths)} files that Wick saved.")
