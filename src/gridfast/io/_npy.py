"""Arrays from .npy files. Pickles are refused, and a header is never trusted for its size."""

import io
import math
import tokenize
import warnings
from typing import Any

import numpy as np
from numpy.lib import format as npy

from gridfast._core import arrays
from gridfast._core.arrays import INT32, INT64, Form
from gridfast._core.errors import GridError
from gridfast._core.types import Array, Index

_HEADER_BYTES = 1 << 16


def read(data: memoryview, name: str, typecode: str) -> "tuple[memoryview[Any], Index]":
    """The flat array and its shape, checked as the argument of that name.

    As int32 (i) or int64 (q). With d, floats come as float64, and anything else as int64.
    """
    special = {"diagonal": arrays.diagonal_form(), "links": arrays.links_form()}
    special["column"] = Form("column", 1, "a number for each cell")
    form = special.get(name, Form(name, volumes=name in ("raster", "grid", "table")))
    array = arrays.admit(_load(data), form)
    if typecode == "d" and array.dtype.kind == "f":
        array = arrays.contiguous(array.astype(np.float64, copy=False))
    else:
        array = arrays.integers(array, form, INT32 if typecode == "i" else INT64, bools=True)
    array = array if array.flags.writeable else array.copy()
    typecode = {"int32": "i", "int64": "q", "float64": "d"}[array.dtype.name]
    flat = array.reshape(-1).view(np.uint8).data.cast(typecode)  # type: ignore[call-overload]
    return flat, array.shape


def _load(data: memoryview) -> Array:
    file = io.BytesIO(data[:_HEADER_BYTES])
    try:
        with warnings.catch_warnings(action="ignore"):
            first_version = npy.read_magic(file) == (1, 0)
            read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
            shape, fortran_order, dtype = read_header(file)
    except (ValueError, TypeError, SyntaxError, IndexError, RecursionError, tokenize.TokenError):
        raise GridError("the header of this .npy file is damaged") from None
    if dtype.hasobject:
        raise GridError("this .npy file holds pickled objects, which are never opened")
    if dtype.kind not in "biuf":
        raise GridError(f"this .npy file holds {dtype}, not numbers")
    promised, present = math.prod(shape) * dtype.itemsize, len(data) - file.tell()
    if promised != present or not promised or min(shape, default=1) < 0 or len(shape) > 8:
        raise GridError(
            f"the header promises {promised:,} bytes of shape {shape}, and {present:,} follow"
        )
    flat = np.frombuffer(data, dtype, offset=file.tell())
    return flat.reshape(tuple(map(int, shape)), order="F" if fortran_order else "C")
