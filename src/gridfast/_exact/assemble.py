"""Rebuild a full rectangle from each piece's neighbours."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, admit, check_out, integers, links_form
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_base
from gridfast._core.types import Grid
from gridfast._core.workers import as_workers
from gridfast._exact import buffers
from gridfast._exact.kernels import quick_entry

_LINKS = links_form(batches=True)
_quick = quick_entry("assemble")


def assemble(links: ArrayLike, *, base: int = 1, out: Grid | None = None, workers: int = 1) -> Grid:
    """Rebuild a rectangle of pieces from their neighbour table. All 4N links are checked.

    Parameters
    ----------
    links : array_like, shape (N, 4) or (batch, N, 4)
        Row i lists the north, south, west and east neighbours of piece i + `base`, -1 for none.
        The items of a batch must form grids of one shape.
    base : {1, 0}
        The id of the first piece.
    out : ndarray of int32, optional
        Where to put the result. After an error its contents are unspecified.
    workers : int
        Threads to use; -1 for every core. The result does not depend on it.

    Returns
    -------
    ndarray of int32, shape (rows, cols) or (batch, rows, cols)
        Each piece's id at its place.

    Raises
    ------
    GridError
        If the table is not that of a full rectangle. It names a piece and a direction.

    See Also
    --------
    locate : holes, ragged outlines, one-sided links and ids of your own.

    Examples
    --------
    >>> assemble([[-1, 3, 2, -1], [-1, 4, -1, 1], [1, -1, 4, -1], [2, -1, -1, 3]])
    array([[2, 1],
           [4, 3]], dtype=int32)
    """
    if (grid := _quick(links, base, out, workers)) is not None:
        return grid
    source = admit(links, _LINKS)
    batch, pieces = source.shape[:-2], source.shape[-2]
    base = as_base(base)
    workers = as_workers(workers)
    if out is None:
        grids = np.empty((*batch, pieces), INT32)
        cols = buffers.assemble(integers(source, _LINKS), grids, base, 0, workers)
        return grids.reshape((*batch, pieces // cols, cols))
    check_out(out, None, source)
    if out.ndim != source.ndim or out.shape[:-2] != batch or 4 * out.size != source.size:
        raise GridError(
            f"out has shape {out.shape}, but the result is "
            f"{counted(batch[0], 'grid') if batch else 'a grid'} of {counted(pieces, 'piece')}"
        )
    buffers.assemble(integers(source, _LINKS), out, base, out.shape[-1], workers)
    return out
