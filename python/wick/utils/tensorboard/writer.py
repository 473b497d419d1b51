"""The writer of scalars, histograms, images, text and hyperparameters."""

from __future__ import annotations

import io
import os
import time
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from wick.utils.tensorboard import _summaries
from wick.utils.tensorboard._events import EventFile


class SummaryWriter:
    """Writes events to `log_dir`, by default a new folder in "runs" whose name ends in `comment`.

    With `purge_step`, TensorBoard hides what earlier runs logged from that step on. Each event is written at once, so
    `max_queue` and `flush_secs` change nothing. Values may be tensors, NumPy's arrays or Python's numbers.
    """

    def __init__(
        self,
        log_dir: str | os.PathLike[str] | None = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        filename_suffix: str = "",
    ) -> None:
        self.log_dir = log_dir or f"runs/{time.strftime('%b%d_%H-%M-%S')}_{os.uname().nodename}{comment}"
        self.purge_step = purge_step
        self.filename_suffix = filename_suffix
        if "://" in os.fspath(self.log_dir):
            raise NotImplementedError(f"SummaryWriter: Wick cannot write to {self.log_dir}; pass a local folder")
        self._folder = Path(self.log_dir).absolute()
        self._files: dict[str, EventFile] = {}
        self._file()

    def _file(self, run: str = "") -> EventFile:
        if run not in self._files:
            self._files[run] = EventFile(self._folder / run, self.filename_suffix, self.purge_step)
        return self._files[run]

    def get_logdir(self) -> str | os.PathLike[str]:
        """The folder."""
        return self.log_dir

    def add_scalar(
        self,
        tag: str,
        scalar_value: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        new_style: bool = False,
        double_precision: bool = False,
    ) -> None:
        """Adds a point to a curve, in float32."""
        if double_precision:
            raise NotImplementedError("add_scalar: Wick logs only float32; leave double_precision out")
        self._file().add(_summaries.scalar(tag, scalar_value), global_step, walltime)

    def add_scalars(
        self,
        main_tag: str,
        tag_scalar_dict: Mapping[str, Any],
        global_step: int | None = None,
        walltime: float | None = None,
    ) -> None:
        """Adds a point to each of several curves in one plot. Each curve is a run, in a folder of its own."""
        for tag, value in tag_scalar_dict.items():
            file = self._file(f"{main_tag.replace('/', '_')}_{tag}")
            file.add(_summaries.scalar(main_tag, value), global_step, walltime)

    def add_histogram(
        self,
        tag: str,
        values: Any,
        global_step: int | None = None,
        bins: Any = "tensorflow",
        walltime: float | None = None,
    ) -> None:
        """Adds a distribution. `bins` is a count, the edges, a rule of NumPy's, or "tensorflow" for widening ones."""
        self._file().add(_summaries.histogram(tag, values, bins), global_step, walltime)

    def add_image(
        self,
        tag: str,
        img_tensor: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        dataformats: str = "CHW",
    ) -> None:
        """Adds an image of bytes, or of numbers from 0 to 1. `dataformats` names its dimensions."""
        self._file().add(_summaries.image(tag, _summaries.png_of(img_tensor, dataformats)), global_step, walltime)

    def add_images(
        self,
        tag: str,
        img_tensor: Any,
        global_step: int | None = None,
        walltime: float | None = None,
        dataformats: str = "NCHW",
    ) -> None:
        """Adds a batch of images, as a grid."""
        self.add_image(tag, img_tensor, global_step, walltime, dataformats)

    def add_figure(
        self, tag: str, figure: Any, global_step: int | None = None, close: bool = True, walltime: float | None = None
    ) -> None:
        """Adds one figure of matplotlib as an image."""
        png = io.BytesIO()
        figure.savefig(png, format="png")
        self._file().add(_summaries.image(tag, png.getvalue()), global_step, walltime)
        if close:
            import_module("matplotlib.pyplot").close(figure)

    def add_text(
        self, tag: str, text_string: str, global_step: int | None = None, walltime: float | None = None
    ) -> None:
        """Adds Markdown."""
        self._file().add(_summaries.text(tag, text_string), global_step, walltime)

    def add_hparams(
        self,
        hparam_dict: Mapping[str, Any],
        metric_dict: Mapping[str, Any],
        *,
        run_name: str | None = None,
        global_step: int | None = None,
    ) -> None:
        """Adds a run, in a folder of its own, with its settings and its results."""
        settings = _summaries.hparams(hparam_dict)
        file = self._file(run_name or str(time.time()))
        file.add(settings, global_step)
        for tag, value in metric_dict.items():
            file.add(_summaries.scalar(tag, value), global_step)

    def flush(self) -> None:
        """Does nothing, since no event waits and no file stays open."""

    close = flush

    def __enter__(self) -> SummaryWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"Wick lacks SummaryWriter.{name}")
