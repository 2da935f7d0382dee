"""Keeps slow inputs and results in build/sweep, under a digest of what they were made from."""

import hashlib
import inspect
import os
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parents[2] / "build" / "sweep"


def digest(value: Any) -> str:
    """Of arrays, dicts, sequences, and whatever has a faithful `repr`."""
    if isinstance(value, np.ndarray):
        value = value.shape, value.dtype.str, hashlib.sha1(np.ascontiguousarray(value)).hexdigest()
    elif isinstance(value, dict):
        value = [(name, digest(each)) for name, each in value.items()]
    elif isinstance(value, list | tuple):
        value = [digest(each) for each in value]
    return hashlib.sha1(repr(value).encode()).hexdigest()


def load(kind: str, key: Any) -> Any:
    """None if nothing is kept."""
    path = FOLDER / kind / digest(key)
    return pickle.loads(zlib.decompress(path.read_bytes())) if path.exists() else None


def store(kind: str, key: Any, value: Any) -> None:
    path = FOLDER / kind / digest(key)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(zlib.compress(pickle.dumps(value), 1))
    draft.replace(path)


def kept(kind: str, key: Any, make: Callable[[], Any]) -> Any:
    if (value := load(kind, key)) is None:
        store(kind, key, value := make())
    return value


def made(make: Callable[..., Any], *arguments: Any) -> Any:
    """`make(*arguments)`, made again only when the source of `make` itself has changed."""
    return kept("inputs", (inspect.getsource(make), arguments), lambda: make(*arguments))
