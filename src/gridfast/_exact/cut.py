"""Cut a grid along a snake into connected parts of equal weight."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import BOOL, INT32, INT64, Form, admit, check_out, contiguous, integers
from gridfast._core.scalars import as_parts
from gridfast._core.types import Grid, Parts
from gridfast._core.workers import as_workers
from gridfast._exact import buffers
from gridfast._exact.kernels import quick_entry

_WEIGHTS = Form("weights", batches=True)
_READ_IN_PLACE = (INT32, BOOL, INT64)
_quick = quick_entry("cut")


def snake_cut(
    weights: ArrayLike, parts: Parts = 2, *, out: Grid | None = None, workers: int = 1
) -> Grid:
    """Cut a grid into connected parts whose weights follow the given shares.

    The cut walks row 0 left to right, row 1 right to left, and so on. With total weight W and
    shares summing to S, part j ends at the first cell where the running weight reaches
    ceil(W (s_1 + ... + s_j) / S), moved only as far as leaves every part a cell.

    Parameters
    ----------
    weights : array_like, shape (rows, cols) or (batch, rows, cols)
        Booleans, or integers in 0..2^31 - 1.
    parts : int or sequence of int
        The number of equal parts, or a positive share for each part.
    out : ndarray of int32, optional
        Where to put the result. After an error its contents are unspecified.
    workers : int
        Threads to use; -1 for every core. The result does not depend on it.

    Returns
    -------
    ndarray of int32, the shape of `weights`
        Labels from 1. Equal parts are within the heaviest cell's weight of their target.

    Raises
    ------
    GridError
        If a weight is out of range, or there are more parts than cells.

    See Also
    --------
    partition : compact parts, on any mask.

    Examples
    --------
    >>> snake_cut([[0, 0, 0], [1, 0, 1], [0, 0, 0]])
    array([[1, 1, 1],
           [2, 2, 1],
           [2, 2, 2]], dtype=int32)
    """
    if (labels := _quick(weights, parts, out, workers)) is not None:
        return labels
    source = admit(weights, _WEIGHTS)
    shape = source.shape
    count, shares = as_parts(parts, shape[-2] * shape[-1])
    workers = as_workers(workers)
    if out is None:
        out = np.empty(shape, INT32)
    else:
        check_out(out, shape, source)
    values = contiguous(source) if source.dtype in _READ_IN_PLACE else integers(source, _WEIGHTS)
    buffers.cut(values, out, count, shares, workers)
    return out
