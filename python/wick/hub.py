"""Downloading pretrained weights, into the cache that PyTorch also uses."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.util
import os
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlparse as urlparse

import wick
from wick.serialization import MAP_LOCATION

# The start of a file's SHA-256, in a name such as resnet18-f37072fd.pth.
HASH_REGEX = re.compile(r"-([a-f0-9]*)\.")
READ_DATA_CHUNK = 128 * 1024

_hub_dir: str | None = None


class _PlainProgress:
    """The part of tqdm's interface that a download needs, for when tqdm is not installed."""

    def __init__(self, total: int | None = None, disable: bool = False, **style: object) -> None:
        self.total, self.disable, self.n = total, disable, 0
        self._shown = ""

    def update(self, n: int) -> None:
        self.n += n
        text = f"{self.n / self.total:.0%}" if self.total else f"{self.n >> 20} MiB"
        if not self.disable and text != self._shown:
            self._shown = text
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._shown:
            print(file=sys.stderr)
        self._shown = ""

    def __enter__(self) -> _PlainProgress:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


tqdm: Any = importlib.import_module("tqdm").tqdm if importlib.util.find_spec("tqdm") else _PlainProgress


def _get_torch_home() -> str:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return str(Path(os.environ.get("TORCH_HOME") or cache / "torch").expanduser())


def get_dir() -> str:
    """The cache: what `set_dir` named, or else "hub" in `$TORCH_HOME`, which defaults to ~/.cache/torch."""
    return _hub_dir or str(Path(_get_torch_home(), "hub"))


def set_dir(d: str | os.PathLike[str]) -> None:
    """Names the folder of the cache."""
    global _hub_dir
    _hub_dir = str(Path(d).expanduser())


def download_url_to_file(
    url: str, dst: str | os.PathLike[str], hash_prefix: str | None = None, progress: bool = True
) -> None:
    """Downloads a file. It gets its name only once it is whole, and its SHA-256 starts with `hash_prefix`."""
    from urllib.request import Request, urlopen

    target = Path(dst).expanduser()
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    digest = hashlib.sha256()
    try:
        with urlopen(Request(url, headers={"User-Agent": "wick.hub"})) as response, partial.open("xb") as file:
            length = response.headers.get("Content-Length")
            total = None if length is None else int(length)
            with tqdm(total=total, disable=not progress, unit="B", unit_scale=True, unit_divisor=1024) as bar:
                while piece := response.read(READ_DATA_CHUNK):
                    file.write(piece)
                    digest.update(piece)
                    bar.update(len(piece))
            if total is not None and file.tell() != total:
                raise RuntimeError(f"download_url_to_file: {url} ended after {file.tell()} of {total} bytes; try again")
        if not digest.hexdigest().startswith(hash_prefix or ""):
            raise RuntimeError(
                f"download_url_to_file: invalid hash value: that of {url} is {digest.hexdigest()}, "
                f"which does not start with {hash_prefix}; check the address"
            )
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def load_state_dict_from_url(
    url: str,
    model_dir: str | os.PathLike[str] | None = None,
    map_location: MAP_LOCATION = None,
    progress: bool = True,
    check_hash: bool = False,
    file_name: str | None = None,
    weights_only: bool = True,
) -> Any:
    """Loads a checkpoint, which is downloaded unless it is in `model_dir`, by default "checkpoints" in the cache.

    With `check_hash`, a download must match the hash in its name. Unlike in PyTorch, `weights_only` is the default.
    """
    name = file_name or Path(urlparse(url).path).name
    if not name:
        raise ValueError(f"load_state_dict_from_url: {url} names no file; pass file_name")
    path = Path(Path(get_dir(), "checkpoints") if model_dir is None else model_dir, name)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        print(f'Downloading: "{url}" to {path}', file=sys.stderr)
        found = HASH_REGEX.search(name) if check_hash else None
        download_url_to_file(url, path, found[1] if found else None, progress)
    return wick.load(path, map_location, weights_only=weights_only)


@contextlib.contextmanager
def _importing_from(folder: str) -> Iterator[None]:
    sys.path.insert(0, folder)
    try:
        yield
    finally:
        sys.path.remove(folder)


def load(
    repo_or_dir: str | os.PathLike[str],
    model: str,
    *args: Any,
    source: str = "github",
    trust_repo: bool | str | None = "check",
    force_reload: bool = False,
    verbose: bool = True,
    skip_validation: bool = False,
    **kwargs: Any,
) -> Any:
    """Calls the function `model` of the hubconf.py in a folder. The source must be "local"."""
    if source.lower() != "local":
        raise NotImplementedError(f"hub.load: Wick fetches no code; clone {repo_or_dir}, and pass source='local'")
    with _importing_from(os.fspath(repo_or_dir)):
        path = Path(repo_or_dir, "hubconf.py")
        entries: dict[str, Any] = {"__name__": "hubconf", "__file__": str(path)}
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), entries)
        if not callable(entries.get(model)):
            raise RuntimeError(f"hub.load: the hubconf.py of {repo_or_dir} has no function {model}; check the name")
        return entries[model](*args, **kwargs)
