"""Where a command's input comes from, and where its answer and its messages go."""

from __future__ import annotations

import errno
import os
import sys

from gridfast.cli import _progress
from gridfast.io._document import Document

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")


def tell(message: str) -> None:
    step = _progress.step("")
    try:
        if sys.stderr:
            print(message, file=sys.stderr, flush=True)
    except OSError:  # a message that cannot be shown is no reason to lose the answer
        discard(sys.stderr.fileno())
    _progress.step(step)


def discard(descriptor: int) -> None:
    """Send a failed stream nowhere, or Python would try it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def warn(message: object) -> None:
    tell(f"gridfast: warning: {message}")


def read(name: str, reader: Callable[..., Result], *arguments: Any) -> Result:
    """Pass a file, or standard input for "-", through one of the readers in `gridfast.io`."""
    _progress.step("reading")
    try:
        document = Document(_standard_input(), "<stdin>") if name == "-" else Document(name)
    except OSError as error:
        error.filename = "standard input" if name == "-" else name
        raise
    return read_with(document, reader, *arguments)


def read_with(document: Document, reader: Callable[..., Result], *arguments: Any) -> Result:
    _progress.step("reading")
    try:
        return reader(document, *arguments)
    finally:
        while document.notes:
            warn(document.notes.pop(0))
        _progress.step("working")


def target(name: str) -> Any:
    """What `gridfast.io` writes to: a path, or standard output for "-"."""
    _progress.step("" if name == "-" and sys.stdout and sys.stdout.isatty() else "writing")
    if name != "-":
        return name
    if not sys.stdout:
        raise OSError(errno.EBADF, "it is closed")
    return getattr(sys.stdout, "buffer", sys.stdout)


def _standard_input() -> Any:
    if not sys.stdin:
        raise OSError(errno.EBADF, "it is closed")
    if sys.stdin.isatty():
        _progress.step("")
        end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        tell(
            f"gridfast: waiting for input; type it and end with {end}, or give a file (see --help)"
        )
    return getattr(sys.stdin, "buffer", sys.stdin)
