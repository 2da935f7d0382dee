"""The rasters that the commands of the general forms read."""

import re
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Mask
from gridfast.cli._streams import read, warn
from gridfast.io._document import Values
from gridfast.io.text import grids


def differs(weights: Array, nodata: int | float) -> Mask:
    if nodata != nodata:
        return ~np.isnan(weights)
    present: Mask = weights != nodata
    if weights.dtype.kind == "f" and abs(nodata) <= float(np.finfo(np.float32).max):
        present &= weights != float(np.float32(nodata))  # as a float32 raster holds it
    return present


def read_mask(options: Namespace) -> Mask:
    if options.mask == options.file == "-":
        options.refuse("the input and the mask cannot both be standard input")
    values = read(options.mask, grids.raster)
    cells = np.asarray(values.array)
    refuse_any(values, (cells != 0) & (cells != 1), "is in a mask, which holds only 0 and 1")
    return cells.astype(bool)


def refuse_any(values: Values, bad: Mask, complaint: str) -> None:
    if bad.any():
        index = int(bad.argmax())
        raise values.error(index, f"{values.flat[index]} at cell {first_index(bad)} {complaint}")


@contextmanager
def reporting(options: Namespace, blame: Callable[[GridError], GridError]) -> Iterator[None]:
    """Put the file's name before the library's errors, and print its warnings as the command's."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            yield
        except GridError as error:
            error.args = (_with_flags(str(error), options),)
            raise blame(error) from None
    for each in caught:
        warn(_with_flags(str(each.message), options))


def _with_flags(message: str, options: Namespace) -> str:
    """The library's remedies, such as islands="drop" or cost=, as the command's flags."""

    def as_flag(found: re.Match[str]) -> str:
        return f"--{found[1]} {found[2] or ''}".rstrip() if found[1] in options else found[0]

    return re.sub(r'\b([a-z]+)=(?:"(\w+)"|True)?', as_flag, message)
