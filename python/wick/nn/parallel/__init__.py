"""PyTorch's wrappers for several devices, which here run a module on one."""

from wick.nn.parallel.data_parallel import DataParallel, data_parallel
from wick.nn.parallel.distributed import DistributedDataParallel

__all__ = ["DataParallel", "DistributedDataParallel", "data_parallel"]
