"""Each job on C-ordered buffers, for the facades and the commands alike. It imports no NumPy.

An input may have a batch axis. The output is int32, of the right size in any shape.
"""

from __future__ import annotations

from functools import partial
from math import isqrt

from gridfast._core.workers import items_per_chunk, run_chunks
from gridfast._exact import faults, kernels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast._core.types import Buffer


def fill(diagonals: Buffer, boards: Buffer, workers: int = 1) -> None:
    items, (side,) = _split(diagonals, 1)
    rows = partial(kernels.fill, diagonals, boards, side)
    workers = _worthwhile(workers, "fill", items * side * side)
    if items > 1:
        fault = run_chunks(rows, items * side, side * items_per_chunk(side * side), workers)
    else:
        # Row r costs in proportion to r.
        tops = [isqrt(side * side * band // workers) for band in range(workers + 1)]
        fault = run_chunks(lambda first, last: rows(tops[first], tops[last]), workers, 1, workers)
    if fault:
        raise fault.in_batch(faults.fill_error(fault, side), diagonals.ndim == 2)


def cut(
    weights: Buffer, labels: Buffer, parts: int, shares: list[int] | None, workers: int = 1
) -> None:
    """`weights` are bool, int32 or int64. `shares` are those of `as_parts`."""
    items, (rows, cols) = _split(weights, 2)
    task = partial(kernels.cut, weights, labels, parts, shares)
    workers = _worthwhile(workers, "cut", items * rows * cols)
    if fault := run_chunks(task, items, items_per_chunk(rows * cols), workers):
        raise fault.in_batch(faults.cut_error(fault, cols), weights.ndim == 3)


def assemble(links: Buffer, grids: Buffer, base: int, out_cols: int = 0, workers: int = 1) -> int:
    """Return the grids' width. `out_cols` is what it must be, where the user gave `out=`."""
    items, (pieces, _) = _split(links, 2)
    workers = _worthwhile(workers, "assemble", items * pieces)
    bands = workers if items == 1 else 1
    found_cols, band_rows = kernels.frame(links, grids, base, bands)
    cols = out_cols or found_cols

    def refused(first: int, last: int) -> bool | None:
        return None if kernels.place_band(links, grids, base, cols, first, last) else True

    # Bands only accept or refuse, so a refused table goes on to the kernel that says why.
    banded = band_rows and cols == found_cols
    if banded and not run_chunks(refused, pieces // cols, band_rows, bands):
        return cols
    task = partial(kernels.assemble, links, grids, base, cols)
    fault = run_chunks(task, items, items_per_chunk(pieces), workers)
    if not fault:
        return cols
    if fault.reason is faults.Reason.OTHER_SHAPE:
        wanted = "out" if out_cols else "item 0"
        raise fault.in_batch(faults.shape_error(fault, pieces, wanted, cols), links.ndim == 3)
    raise fault.in_batch(faults.assemble_error(fault, pieces, base), links.ndim == 3)


def _worthwhile(workers: int, job: str, cells: int) -> int:
    return max(1, min(workers, cells // kernels.CELLS_PER_WORKER[job]))


def _split(source: Buffer, ndim: int) -> tuple[int, tuple[int, ...]]:
    """The number of items, and the shape of each."""
    shape = source.shape or ()
    return (shape[0] if len(shape) > ndim else 1), shape[-ndim:]
