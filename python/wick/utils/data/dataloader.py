"""The loader, which reads a dataset in batches, by itself or through worker processes."""

from __future__ import annotations

import contextlib
import itertools
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import wick
from wick._utils import ExceptionWrapper
from wick.utils.data._utils.collate import default_collate, default_convert
from wick.utils.data._utils.draws import random_seed
from wick.utils.data._utils.fetch import Fetcher
from wick.utils.data._utils.pin_memory import pin_memory
from wick.utils.data._utils.worker import Assignment, EndOfStream, WorkerInfo, get_worker_info
from wick.utils.data.dataset import Dataset, IterableDataset
from wick.utils.data.sampler import BatchSampler, RandomSampler, Sampler, SequentialSampler, batch_count

if TYPE_CHECKING:
    from wick.utils.data._utils.pool import Worker

__all__ = [
    "BatchSampler",
    "DataLoader",
    "Dataset",
    "IterableDataset",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "default_collate",
    "default_convert",
    "get_worker_info",
]

_T_co = TypeVar("_T_co", covariant=True)
_collate_fn_t = Callable[[list[Any]], Any]
_worker_init_fn_t = Callable[[int], None]

_DEFAULT_PREFETCH = 2
# The samplers are built from these, so changing one later would have no effect or half of one.
_FIXED_ATTRIBUTES = frozenset({"dataset", "batch_size", "sampler", "batch_sampler", "drop_last", "persistent_workers"})


class _DatasetKind:
    Map = 0
    Iterable = 1


class _InfiniteConstantSampler(Sampler[None]):
    """The sampler of a stream, whose samples have no keys."""

    def __iter__(self) -> Iterator[None]:
        return itertools.repeat(None)


def _refuse(is_wrong: object, message: str) -> None:
    if is_wrong:
        raise ValueError(f"DataLoader: {message}")


class DataLoader(Generic[_T_co]):
    """Iterates over a dataset in batches.

    The keys come from `sampler` in lists of `batch_size`, or from `batch_sampler`, and `collate_fn` makes a batch of
    their samples. With `batch_size=None`, samples come one by one.

    Each of `num_workers` processes prepares up to `prefetch_factor` batches ahead. It seeds `random`, NumPy and Wick
    from `generator`, and then calls `worker_init_fn` with its id. Workers last for one epoch, unless they are
    persistent. `timeout` limits the seconds to wait for a batch, and without `in_order` batches come as they are ready.
    """

    __initialized = False

    def __init__(
        self,
        dataset: Dataset[_T_co],
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Sampler[Any] | Iterable[Any] | None = None,
        batch_sampler: Sampler[list[Any]] | Iterable[list[Any]] | None = None,
        num_workers: int = 0,
        collate_fn: _collate_fn_t | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0,
        worker_init_fn: _worker_init_fn_t | None = None,
        multiprocessing_context: Any = None,
        generator: wick.Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        pin_memory_device: str = "",
        in_order: bool = True,
    ) -> None:
        is_stream = isinstance(dataset, IterableDataset)
        has_order = shuffle or sampler is not None
        _refuse(num_workers < 0, f"num_workers is {num_workers}; pass 0 or more")
        _refuse(timeout < 0, f"timeout is {timeout}; pass 0 or more")
        _refuse(num_workers == 0 and prefetch_factor is not None, "prefetch_factor needs workers; set num_workers")
        _refuse(num_workers == 0 and persistent_workers, "persistent_workers needs workers; set num_workers")
        _refuse(prefetch_factor is not None and prefetch_factor < 1, "prefetch_factor is too small; pass 1 or more")
        _refuse(shuffle and sampler is not None, "sampler and shuffle are mutually exclusive; pass one")
        _refuse(batch_size is None and drop_last, "batch_size=None makes no batches to drop; leave drop_last out")
        _refuse(
            is_stream and (has_order or batch_sampler is not None),
            "an IterableDataset has its own order; leave out shuffle, sampler and batch_sampler",
        )
        _refuse(
            batch_sampler is not None and (has_order or batch_size != 1 or drop_last),
            "batch_sampler is mutually exclusive with batch_size, shuffle, sampler and drop_last; leave those out",
        )

        sized: Any = dataset
        if is_stream:
            sampler = _InfiniteConstantSampler()
        elif sampler is None:
            sampler = RandomSampler(sized, generator=generator) if shuffle else SequentialSampler(sized)
        if batch_sampler is not None:
            batch_size = None
        elif batch_size is not None:
            batch_sampler = BatchSampler(sampler, batch_size, drop_last)
        if collate_fn is None:
            collate_fn = default_convert if batch_sampler is None else default_collate

        self.dataset = dataset
        self.batch_size = batch_size
        self.sampler = sampler
        self.batch_sampler = batch_sampler
        self.num_workers = num_workers
        self.collate_fn = collate_fn
        self.pin_memory = pin_memory
        self.drop_last = drop_last
        self.timeout = timeout
        self.worker_init_fn = worker_init_fn
        self.multiprocessing_context = multiprocessing_context
        self.generator = generator
        self.prefetch_factor = prefetch_factor or (_DEFAULT_PREFETCH if num_workers else None)
        self.persistent_workers = persistent_workers
        self.pin_memory_device = pin_memory_device
        self.in_order = in_order
        self._dataset_kind = _DatasetKind.Iterable if is_stream else _DatasetKind.Map
        self._iterator: _BaseDataLoaderIter | None = None
        self.__initialized = True

    @property
    def multiprocessing_context(self) -> Any:
        """What starts the workers, or None for Python's default. It may be set to a start method's name."""
        return self.__multiprocessing_context

    @multiprocessing_context.setter
    def multiprocessing_context(self, context: Any) -> None:
        if context is not None:
            import multiprocessing.context

            _refuse(self.num_workers == 0, "multiprocessing_context needs workers; set num_workers")
            if isinstance(context, str):
                context = multiprocessing.get_context(context)
            if not isinstance(context, multiprocessing.context.BaseContext):
                raise TypeError(f"DataLoader: multiprocessing_context is {context!r}; pass a context or its name")
        self.__multiprocessing_context = context

    def __setattr__(self, name: str, value: object) -> None:
        _refuse(self.__initialized and name in _FIXED_ATTRIBUTES, f"{name} cannot be changed; make another loader")
        super().__setattr__(name, value)

    @property
    def _auto_collation(self) -> bool:
        return self.batch_sampler is not None

    @property
    def _index_sampler(self) -> Any:
        return self.batch_sampler if self._auto_collation else self.sampler

    def _get_iterator(self) -> _BaseDataLoaderIter:
        return _MultiProcessingDataLoaderIter(self) if self.num_workers else _SingleProcessDataLoaderIter(self)

    def __iter__(self) -> _BaseDataLoaderIter:
        if not self.persistent_workers:
            return self._get_iterator()
        if self._iterator is not None and self._iterator._can_reset():
            self._iterator._reset(self)
        else:
            self._iterator = self._get_iterator()
        return self._iterator

    def __len__(self) -> int:
        if self._dataset_kind == _DatasetKind.Map:
            return len(self._index_sampler)
        return batch_count(len(self.dataset), self.batch_size or 1, self.drop_last)  # type: ignore[arg-type]


class _BaseDataLoaderIter:
    """One pass over a loader."""

    def __init__(self, loader: DataLoader[Any]) -> None:
        self._dataset = loader.dataset
        self._index_sampler = loader._index_sampler
        self._sampler_iter = iter(self._index_sampler)
        self._fetcher = Fetcher(loader.dataset, loader._auto_collation, loader.collate_fn, loader.drop_last)
        # It is drawn with no workers too, so that their number does not change what the program draws afterwards.
        self._base_seed = random_seed(loader.generator)
        self._num_yielded = 0
        self._pin_memory = loader.pin_memory and wick.cuda.is_available()
        if loader.pin_memory and not self._pin_memory:
            warnings.warn("DataLoader: pin_memory has no effect, since there is no GPU", stacklevel=5)

    def _can_reset(self) -> bool:
        return False

    def _reset(self, loader: DataLoader[Any]) -> None:
        self._sampler_iter = iter(self._index_sampler)
        self._num_yielded = 0

    def _next_data(self) -> Any:
        raise NotImplementedError

    def __iter__(self) -> _BaseDataLoaderIter:
        return self

    def __next__(self) -> Any:
        batch = self._next_data()
        self._num_yielded += 1
        return pin_memory(batch) if self._pin_memory else batch

    def __len__(self) -> int:
        return len(self._index_sampler)

    def __getstate__(self) -> object:
        raise NotImplementedError("DataLoader: an iterator cannot be pickled; pickle the loader before it is used")


class _SingleProcessDataLoaderIter(_BaseDataLoaderIter):
    def __init__(self, loader: DataLoader[Any]) -> None:
        if loader.timeout:
            raise AssertionError("DataLoader: a timeout needs workers; set num_workers")
        super().__init__(loader)
        self._fetcher.start_epoch()

    def _next_data(self) -> Any:
        return self._fetcher.fetch(next(self._sampler_iter))


class _MultiProcessingDataLoaderIter(_BaseDataLoaderIter):
    def __init__(self, loader: DataLoader[Any]) -> None:
        import multiprocessing

        from wick.utils.data._utils.pool import WorkerPool

        super().__init__(loader)
        self._depth = loader.prefetch_factor or _DEFAULT_PREFETCH
        self._timeout, self._in_order, self._is_persistent = loader.timeout, loader.in_order, loader.persistent_workers
        count = loader.num_workers
        infos = [WorkerInfo(index, count, self._base_seed + index, loader.dataset) for index in range(count)]
        assignments = [Assignment(info, self._fetcher, loader.worker_init_fn) for info in infos]
        self._pool = WorkerPool(loader.multiprocessing_context or multiprocessing, assignments, self._depth)
        # The worker of each request that is still unanswered, oldest first.
        self._pending: deque[Worker] = deque()
        self._is_broken = False
        self._start_epoch()

    @property
    def _workers(self) -> list[Any]:
        return [worker.process for worker in self._pool.workers]

    def _shutdown_workers(self) -> None:
        self._is_broken |= bool(self._pending)
        self._pool.close()

    @contextlib.contextmanager
    def _stopping_on_failure(self) -> Iterator[None]:
        """A failure here may lose a batch, and the epoch must not go on as if it were whole."""
        try:
            yield
        except BaseException:
            self._is_broken = True
            self._pool.close()
            raise

    def _start_epoch(self) -> None:
        with self._stopping_on_failure():
            for worker in self._pool.workers:
                worker.start_epoch()
            for worker in self._pool.workers * self._depth:
                self._ask(worker)

    def _can_reset(self) -> bool:
        return self._pool.is_usable()

    def _reset(self, loader: DataLoader[Any]) -> None:
        while self._pending:
            self._receive(wants_more=False)
        super()._reset(loader)
        self._start_epoch()

    def _ask(self, worker: Worker) -> None:
        for keys in itertools.islice(self._sampler_iter, 1):
            worker.ask(keys)
            self._pending.append(worker)

    def _receive(self, wants_more: bool = True) -> Any:
        worker = self._pool.first_ready([self._pending[0]] if self._in_order else self._pending, self._timeout)
        with self._stopping_on_failure():
            mailbox = worker.answer()
            self._pending.remove(worker)
            answer = mailbox.take(self._pin_memory) if wants_more else None
            if wants_more and not isinstance(answer, EndOfStream):
                self._ask(worker)
        return answer

    def _next_data(self) -> Any:
        if self._is_broken:
            raise RuntimeError("DataLoader: this iterator's workers have been stopped; iterate over the loader again")
        while self._pending:
            answer = self._receive()
            if isinstance(answer, ExceptionWrapper):
                answer.reraise()
            if not isinstance(answer, EndOfStream):
                return answer
        if not self._is_persistent:
            self._pool.close()
        raise StopIteration
