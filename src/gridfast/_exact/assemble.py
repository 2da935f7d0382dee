"""Rebuild a full rectangle from each piece's neighbours."""

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, admit, check_out, integers, links_form
from gridfast._core.errors import GridError, counted, in_item
from gridfast._core.scalars import as_base
from gridfast._core.types import Grid
from gridfast._core.workers import as_workers, items_per_chunk, run_chunks
from gridfast._exact import assemble_kernel as kernel
from gridfast._exact.faults import Fault, assemble_error, shape_error

_LINKS = links_form(batches=True)
# Below this many pieces for each, starting a thread costs more than it saves.
_PIECES_PER_WORKER = 1 << 18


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
    source = admit(links, _LINKS)
    shape = source.shape
    batch, pieces = shape[:-2], shape[-2]
    base = as_base(base)
    workers = as_workers(workers)
    if out is None:
        grids, cols = np.empty(shape[:-1], INT32), 0
    else:
        check_out(out, None, source)
        if out.ndim != source.ndim or out.shape[:-2] != batch or 4 * out.size != source.size:
            raise GridError(
                f"out has shape {out.shape}, but the result is "
                f"{counted(batch[0], 'grid') if batch else 'a grid'} of {counted(pieces, 'piece')}"
            )
        grids, cols = out, out.shape[-1]
    table = integers(source, _LINKS)

    if batch and batch[0] > 1:
        result = _assemble_batch(table, grids, base, cols, workers)
    else:
        result = 0
        if workers > 1 and (bands := min(workers, pieces // _PIECES_PER_WORKER)) > 1:
            result = _assemble_in_bands(table, grids, base, cols, bands)
        # Bands only accept or refuse, so a refused table goes on to the kernel that says why.
        result = result or kernel.assemble(table, grids, base, cols, 0, 1)
    if isinstance(result, int):
        return grids.reshape((*batch, pieces // result, result)) if out is None else out
    item = result[0] if batch else None
    if result[1] == "other shape":
        wanted = "item 0" if out is None else "out"
        raise in_item(shape_error(pieces, result[2], wanted, result[3]), item)
    raise in_item(assemble_error(result, pieces, base), item)


def _assemble_batch(tables: Grid, grids: Grid, base: int, cols: int, workers: int) -> int | Fault:
    # If item 0 has no width, any will do: that item is about to be refused.
    cols = cols or kernel.frame(tables, grids, base, 1)[0] or 1

    def task(first: int, last: int) -> Fault | None:
        result = kernel.assemble(tables, grids, base, cols, first, last)
        return None if isinstance(result, int) else result

    return run_chunks(task, len(tables), items_per_chunk(tables.shape[1]), workers) or cols


def _assemble_in_bands(table: Grid, grid: Grid, base: int, wanted_cols: int, bands: int) -> int:
    """The number of columns, or 0 if the table is refused."""
    cols, band_rows = kernel.frame(table, grid, base, bands)
    if not cols or wanted_cols not in (0, cols):
        return 0

    def refused(first: int, last: int) -> bool | None:
        return None if kernel.place_band(table, grid, base, cols, first, last) else True

    return 0 if run_chunks(refused, grid.size // cols, band_rows, bands) else cols
