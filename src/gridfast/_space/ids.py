"""The door for `units` and `within`, which give an id for each cell."""

from numbers import Number

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays
from gridfast._core.no_data import is_present
from gridfast._core.types import Array, Grid, Mask
from gridfast._space.labels import after_zero
from gridfast._space.rasters import cell_form, check_fits


def admit_ids(value: ArrayLike, name: str, inside: Mask) -> tuple[Grid, Array]:
    """Private numbers from 1 in order of id, with 0 for none and outside; and the ids."""
    form = cell_form(name, inside.shape)
    # As objects, or NumPy would make text of a 0 that stands among names.
    array, hidden = arrays.admit_masked(
        np.array(value, object) if _has_text(value) else value, form
    )
    check_fits(array, name, inside.shape)
    has_id = inside if hidden is None else inside & ~hidden
    if array.dtype.kind in "UST":
        return _numbered(array, has_id & (array != np.zeros((), array.dtype)))
    if array.dtype.kind == "O":
        has_id = has_id & np.vectorize(_is_id, otypes=[bool])(array)
        if not all(isinstance(entry, Number | np.bool_) for entry in array[has_id]):
            return _numbered(np.vectorize(str, otypes=[str])(array), has_id)
    elif array.dtype.kind == "f":
        has_id = has_id & ~np.isnan(array)
    if array.dtype.kind not in "iu":
        known = np.where(has_id, array, np.zeros((), array.dtype))
        array = arrays.integers(known, form, arrays.INT64, bools=True)
    if array.min() < -1:
        form.refuse(has_id & (array < -1), array, "ids count from 1, with 0 or -1 for none")
    return _numbered(array, has_id & (array > 0))


def _has_text(value: ArrayLike) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_text, value))
    return isinstance(value, str)


def _is_id(entry: object) -> bool:
    return is_present(entry) and entry not in (0, -1)


def _numbered(array: Array, has_id: Mask) -> tuple[Grid, Array]:
    """By runs, which are far fewer to sort than cells."""
    flat, flags = array.ravel(), has_id.ravel()
    starts = after_zero(1 + np.flatnonzero((flat[1:] != flat[:-1]) | (flags[1:] != flags[:-1])))
    ranks, kept = np.zeros(len(starts), np.int32), flags[starts]
    ids, ranks[kept] = np.unique(flat[starts[kept]], return_inverse=True)
    return (ranks + kept).repeat(np.diff(starts, append=flat.size)).reshape(array.shape), ids
