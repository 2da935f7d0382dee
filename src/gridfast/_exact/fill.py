"""Fill a triangular board with connected regions of sizes 1..n."""

from functools import partial
from math import isqrt

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, admit, check_out, diagonal_form, integers
from gridfast._core.errors import in_item
from gridfast._core.types import Grid
from gridfast._core.workers import as_workers, items_per_chunk, run_chunks
from gridfast._exact.faults import Fault, fill_error
from gridfast._exact.fill_kernel import fill

_DIAGONAL = diagonal_form(batches=True)
# Below this many cells for each, starting a thread costs more than it saves.
_CELLS_PER_WORKER = 1 << 21


def fill_triangle(diagonal: ArrayLike, *, out: Grid | None = None, workers: int = 1) -> Grid:
    """Fill the lower triangle so that the cells holding v are connected and number v.

    Parameters
    ----------
    diagonal : array_like, shape (n,) or (batch, n)
        A permutation of 1..n.
    out : ndarray of int32, optional
        Where to put the result. After an error its contents are unspecified.
    workers : int
        Threads to use; -1 for every core. The result does not depend on it.

    Returns
    -------
    ndarray of int32, shape (n, n) or (batch, n, n)
        The one valid board: `diagonal` on the main diagonal and zero above it.

    Raises
    ------
    GridError
        If `diagonal` is not a permutation of 1..n, or n is above 46,340.

    See Also
    --------
    grow : regions of given sizes on any mask.

    Examples
    --------
    >>> fill_triangle([3, 1, 4, 2])
    array([[3, 0, 0, 0],
           [3, 1, 0, 0],
           [3, 4, 4, 0],
           [4, 4, 2, 2]], dtype=int32)
    """
    source = admit(diagonal, _DIAGONAL)
    side = source.shape[-1]
    workers = as_workers(workers)
    if out is None:
        out = np.empty((*source.shape, side), INT32)
    else:
        check_out(out, (*source.shape, side), source)
    values = integers(source, _DIAGONAL)

    if values.size > side:
        task = partial(fill, values, out, side)
        fault = run_chunks(task, values.size, side * items_per_chunk(side * side), workers)
    elif workers > 1 and (bands := min(workers, side * side // _CELLS_PER_WORKER)) > 1:
        fault = _fill_in_bands(values, out, side, bands)
    else:
        fault = fill(values, out, side, 0, side)
    if fault:
        raise in_item(fill_error(fault, side), fault[0] if source.ndim == 2 else None)
    return out


def _fill_in_bands(values: Grid, board: Grid, side: int, bands: int) -> Fault | None:
    # Row r costs in proportion to r.
    tops = [isqrt(side * side * band // bands) for band in range(bands + 1)]
    return run_chunks(
        lambda first, last: fill(values, board, side, tops[first], tops[last]), bands, 1, bands
    )
