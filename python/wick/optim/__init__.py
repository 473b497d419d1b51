"""Optimizers, and schedules for their learning rates."""

from wick.optim import lr_scheduler, swa_utils
from wick.optim._adafactor import Adafactor
from wick.optim._muon import Muon
from wick.optim.adadelta import Adadelta
from wick.optim.adagrad import Adagrad
from wick.optim.adam import Adam
from wick.optim.adamax import Adamax
from wick.optim.adamw import AdamW
from wick.optim.asgd import ASGD
from wick.optim.lbfgs import LBFGS
from wick.optim.nadam import NAdam
from wick.optim.optimizer import Optimizer
from wick.optim.radam import RAdam
from wick.optim.rmsprop import RMSprop
from wick.optim.rprop import Rprop
from wick.optim.sgd import SGD

__all__ = [
    "ASGD",
    "LBFGS",
    "SGD",
    "Adadelta",
    "Adafactor",
    "Adagrad",
    "Adam",
    "AdamW",
    "Adamax",
    "Muon",
    "NAdam",
    "Optimizer",
    "RAdam",
    "RMSprop",
    "Rprop",
    "lr_scheduler",
    "swa_utils",
]
