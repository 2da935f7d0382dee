"""Fill a triangular board with connected regions of sizes 1..n."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, admit, check_out, diagonal_form, integers
from gridfast._core.types import Grid
from gridfast._core.workers import as_workers
from gridfast._exact import buffers
from gridfast._exact.kernels import quick_entry

_DIAGONAL = diagonal_form(batches=True)
_quick = quick_entry("fill")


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
    if (board := _quick(diagonal, out, workers)) is not None:
        return board
    source = admit(diagonal, _DIAGONAL)
    shape = *source.shape, source.shape[-1]
    workers = as_workers(workers)
    if out is None:
        out = np.empty(shape, INT32)
    else:
        check_out(out, shape, source)
    buffers.fill(integers(source, _DIAGONAL), out, workers)
    return out
