"""The door for `units` and `within`, which give an id for each cell."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.types import Array, Grid, Mask
from gridfast._space.rasters import cell_form, check_fits


def admit_ids(value: ArrayLike, name: str, inside: Mask) -> tuple[Grid, Array]:
    """Private numbers from 1 in order of id, with 0 for none and outside; and the ids."""
    form = cell_form(name, inside.shape)
    array, hidden = arrays.admit_masked(value, form)
    check_fits(array, name, inside.shape)
    has_id = inside if hidden is None else inside & ~hidden
    if array.dtype.kind in "OUST":
        array = array.astype(object)
        has_id = has_id & np.vectorize(_is_id, otypes=[bool])(array)
        if any(isinstance(entry, str | bytes) for entry in array[has_id]):
            return _numbered(array.astype(str), has_id)
    elif array.dtype.kind == "f":
        has_id = has_id & ~np.isnan(array)
    if array.dtype.kind not in "iu":
        array = arrays.integers(np.where(has_id, array, 0), form, arrays.INT64, bools=True)
    if array.min() < -1 and (negative := has_id & (array < -1)).any():
        index = arrays.first_index(negative)
        raise form.error(index, f"is {array[index]}, but ids count from 1, with 0 or -1 for none")
    return _numbered(array, has_id & (array > 0))


def _is_id(entry: object) -> bool:
    """Not None, empty text, NaN, or pandas' NA, which is neither equal to itself nor unequal."""
    is_equal = entry == entry
    return isinstance(is_equal, bool | np.bool_) and bool(is_equal) and entry not in (None, "", b"")


def _numbered(array: Array, has_id: Mask) -> tuple[Grid, Array]:
    """By runs, which are far fewer to sort than cells."""
    flat, flags = array.ravel(), has_id.ravel()
    starts = np.append(0, 1 + np.flatnonzero((flat[1:] != flat[:-1]) | (flags[1:] != flags[:-1])))
    ranks, kept = np.zeros(len(starts), np.int32), flags[starts]
    ids, ranks[kept] = np.unique(flat[starts[kept]], return_inverse=True)
    return (ranks + kept).repeat(np.diff(starts, append=flat.size)).reshape(array.shape), ids
