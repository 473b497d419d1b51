"""Logs for TensorBoard, which need not be installed to write them."""

from wick.utils.tensorboard.writer import SummaryWriter

__all__ = ["SummaryWriter"]
