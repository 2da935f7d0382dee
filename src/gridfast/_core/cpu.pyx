"""Chooses between the vector path and the portable one, for all kernels."""

import os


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


use_path(os.environ.get("GRIDFAST_PATH", "").lower() or available_paths()[0])
