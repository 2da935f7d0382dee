"""Lets a library write by name, in a folder of its own, and then replaces the old files whole."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gridfast._core.errors import GridError
from gridfast.io._formats import SIDE_FILES, side_file
from gridfast.io._library import cause_of
from gridfast.io._replace import is_replaceable, replace_file, temporary_in


def write_by_name(target: Any, format: str, write: Callable[[str], object]) -> None:
    path = os.fsdecode(target) if isinstance(target, str | os.PathLike) else ""
    try:
        final = os.path.realpath(path) if path and is_replaceable(path) else ""
        if format == "shp" and not final:
            raise GridError("a Shapefile is several files, and needs a path; use gpkg or fgb")
        # Not a TemporaryDirectory, whose files on Windows stay their owner's alone when they move.
        folder = temporary_in(os.path.dirname(final) or tempfile.gettempdir())
        try:
            os.mkdir(folder, 0o777 if final else 0o700)
            stem = os.path.splitext(os.path.basename(path))[0]  # which names a layer
            made = os.path.join(
                folder, f"{stem if final and stem.isprintable() else 'grid'}.{format}"
            )
            _write_whole(made, write)
            if final:
                _move(made, final, path, SIDE_FILES.get(format, ()))
            else:
                with open(made, "rb") as file:
                    _pour(file, path or target)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except (GridError, TypeError, MemoryError, ImportError, Warning):
        raise
    except Exception as error:  # each library has errors of its own
        number = getattr(error, "errno", None) or errno.EIO
        words = "it could not be written: " * (number == errno.EIO) + cause_of(error)
        raise OSError(number, words, path or None) from error


def _write_whole(made: str, write: Callable[[str], object]) -> None:
    """Libraries garble the cause of a full disk, or only log it. One more byte meets it again."""
    try:
        write(made)
    finally:
        for entry in list(os.scandir(os.path.dirname(made))):
            size = os.path.getsize(entry)
            with open(entry, "ab") as file:
                file.write(b"\0")
            os.truncate(entry, size)


def _move(made: str, final: str, path: str, sides: tuple[str, ...]) -> None:
    """The file and its side files, which stand beside the name given. Stale ones are removed."""
    replaces = os.path.exists(final)
    if replaces:
        shutil.copymode(final, made)
    moves = [(side_file(made, side), side_file(path, side)) for side in sides]
    for _, old in moves:
        if os.path.isdir(old):
            raise OSError(errno.EISDIR, f"its side file {old} is a folder")
    for side in sides if replaces else ():
        for old in side_file(path, side), side_file(path, side.upper()):
            with suppress(FileNotFoundError):
                os.remove(old)
    for new, old in moves:
        if os.path.exists(new):
            shutil.move(new, old)
    os.replace(made, final)


def _pour(file: Any, target: Any) -> None:
    if isinstance(target, str):
        replace_file(target, lambda stream: shutil.copyfileobj(file, stream))
    else:
        shutil.copyfileobj(file, target)
