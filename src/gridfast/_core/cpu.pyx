"""The compiled part of `_core`: the choice of path for all kernels, and the door's narrowing."""

import os

from libc.stdint cimport int32_t, int64_t

from gridfast._core.common cimport borrow_pair, release_pair, require
from gridfast._core.narrow cimport narrow_all


cdef extern from "_core/platform.h":
    const char* GF_VECTOR_NAME
    bint gf_has_vectors()


def available_paths():
    """The paths that this CPU can run, fastest first."""
    return (GF_VECTOR_NAME.decode("ascii"), "portable") if gf_has_vectors() else ("portable",)


def current_path():
    return available_paths()[0] if vectorised else "portable"


def use_path(name):
    global vectorised
    if name not in available_paths():
        raise ValueError(
            f"GRIDFAST_PATH is {name!r}, but this CPU runs only: {', '.join(available_paths())}"
        )
    vectorised = name != "portable"


def narrow(wide, out):
    """Copy int64 `wide` into int32 `out`. False if some value does not fit."""
    cdef Py_buffer source, target
    cdef bint fits
    borrow_pair(wide, &source, out, &target)
    try:
        require(source.itemsize == 8 and source.len == 2 * target.len)
        with nogil:
            fits = narrow_all(<const int64_t*>source.buf, <int32_t*>target.buf, target.len // 4)
        return fits
    finally:
        release_pair(&source, &target)


use_path(os.environ.get("GRIDFAST_PATH", "").lower() or available_paths()[0])
