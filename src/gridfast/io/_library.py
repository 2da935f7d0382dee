"""How a format's library is given a file, and how its failures become messages."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gridfast._core.errors import GridError
from gridfast._core.remedies import option
from gridfast.io._document import Document
from gridfast.io._formats import FORMATS, format_in, module_for, side_file


@contextmanager
def library_for(document: Document) -> Iterator[Any]:
    """A format's module. Each library has errors of its own for a damaged file."""
    name = FORMATS[document.format][0]
    module = module_for(document.format, f"{document.name} is {name}, which")
    try:
        yield module
    except (GridError, MemoryError, ImportError):
        raise
    except Exception as error:
        words = cause_of(error).split()
        detail = " ".join(word for word in words if f"input.{document.format}" not in word)
        raise document.error(
            None, f"this is {name}, but damaged or cut short: {detail:.200}"
        ) from error


def cause_of(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return getattr(error, "strerror", None) or str(error)


def choose(document: Document, names: list[str], wanted: str | None, noun: str) -> str:
    """One of a file's bands, variables or layers."""
    if wanted in names:
        return str(wanted)
    if len(names) == 1:
        return names[0]
    if not names:
        held = "polygons" if noun == "layer" else "numbers in rows and columns"
        raise document.error(None, f"it has no {noun} of {held}")
    problem = f"no {noun} {wanted!r}" if wanted else f"{len(names):,} {noun}s"
    remedy = f"choose among {listed(names)} with {option('variable')}"
    raise document.error(None, f"it has {problem}; {remedy}")


def listed(names: list[str], most: int = 20) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


@contextmanager
def private_copy(
    document: Document, sides: tuple[str, ...] = (), data: memoryview | None = None
) -> Iterator[str]:
    """The file, or `data` in its stead, under a plain name with only the side files listed.

    A library then sees no name that it could take for an address, and no stray file beside it
    that it would open with another format's driver.
    """
    import tempfile  # here, as text has no need of it and it loads three compression modules

    with tempfile.TemporaryDirectory(prefix="gridfast-", ignore_cleanup_errors=True) as folder:
        path = os.path.join(folder, f"input.{document.format}")
        if document.path and data is None:
            _link(document.path, path)
        else:
            with open(path, "wb") as file:
                file.write(document.data if data is None else data)
        for side in sides if document.path else ():
            for own in (side_file(document.path, case) for case in (side, side.upper())):
                if os.path.isfile(own) and (side != "+.msk" or _is_tiff(own)):
                    _link(own, side_file(path, side))
                    break
        yield path


def _is_tiff(path: str) -> bool:
    with open(path, "rb") as file:
        return format_in(file.read(8)) == "tif"


def _link(source: str, target: str) -> None:
    with suppress(OSError):
        os.symlink(os.path.realpath(source), target)
    if not os.path.exists(target):  # on Windows links need a privilege, and Wine only pretends
        import shutil

        shutil.copyfile(source, target)
