"""Cells that hold a value which marks them as having no data."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfast._core.types import Array, Mask

_HUGE = 1e19  # a mark beyond this is often written with fewer digits than its cells have


def equal_to(cells: Array, mark: float) -> Mask:
    if mark != mark:
        return np.isnan(cells)
    if cells.dtype.kind == "f" and _HUGE < abs(mark) < np.inf:
        low, high = np.sort([mark * (1 - 1e-6), mark * (1 + 1e-6)])
        return np.asarray((cells >= low) & (cells <= high))
    with np.errstate(over="ignore"):
        found: Mask = cells == mark
    if cells.dtype == np.float64 and (single := float(np.float32(mark))) != mark:
        found |= cells == single  # as a float32 raster held it
    return found


def with_zeros(labels: Array, missing: Mask | None) -> Array:
    """In place of those that are missing or NaN."""
    if labels.dtype.kind == "f":
        labels = np.where(np.isnan(labels), 0, labels)
    return labels if missing is None else np.where(missing, np.zeros((), labels.dtype), labels)


def marked_by(attrs: Mapping[str, Any], cells: Array) -> Mask | None:
    """By the attributes of the CF conventions. None if they mark no cell."""
    given = (np.ravel(attrs.get(name, ())) for name in ("_FillValue", "missing_value"))
    marks = {mark for each in given if each.dtype.kind in "iuf" for mark in each.tolist()}
    found = [equal_to(cells, mark) for mark in marks if cells.dtype.kind in "iuf"]
    marked: Mask = np.logical_or.reduce(found)
    return marked if marked.any() else None


def is_present(entry: object) -> bool:
    """NaN is not equal to itself, and pandas' NA is neither equal nor unequal."""
    is_equal = entry == entry
    return isinstance(is_equal, bool | np.bool_) and bool(is_equal) and entry not in ("", b"", None)
