"""What `measure` returns, and the attributes that it works out on first use."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridfast._core.errors import GridError, counted
from gridfast._core.tables import tabulated
from gridfast._core.types import Array, Grid, Index
from gridfast._core.workers import chunks
from gridfast._inspect import kernel
from gridfast._inspect.contacts import padded
from gridfast._space import pairs
from gridfast._space.rasters import NO_BRIDGES

_ROWS_SHOWN = 20
_CHUNK = 1 << 16  # regions in one call to NumPy, which Ctrl-C cannot stop


class Snapshot(NamedTuple):
    """The labels as they were measured, by runs, which for most grids is far less than a copy."""

    shape: Index
    wrap: tuple[bool, ...]
    bridges: Grid
    starts: Grid  # each run's first cell, and then the number of cells
    slots: Grid  # each run's row in the kernels' tables: its label, or its rank if they are sparse
    largest: int  # of the slots
    moments: Array | None  # by slot: the weight, and then its moments; None without weights
    # Pickles of 0.2.0 end here.
    areas: Array | None = None  # as in `Contacts`
    lengths: Array | None = None  # given whenever `areas` is
    spacing: tuple[float, ...] | None = None
    centres: Array | None = None  # by region, on a space that has points but is not a grid

    def grid(self) -> Grid:
        return np.repeat(self.slots, np.diff(self.starts)).reshape(*padded(self.shape)[:2], -1)

    def borders(self) -> Array:
        """A row (a, b, length) for each two slots that touch, sorted."""
        grid = self.grid()
        if self.areas is None:
            return kernel.list_neighbours(grid, self.wrap, self.bridges)
        rows = [np.c_[np.sort(grid.take(self.bridges)), self.lengths]]
        for axis in np.flatnonzero(self.areas).tolist():
            faces = kernel.list_neighbours(grid, self.wrap, NO_BRIDGES, axis)
            rows.append(faces * [1, 1, self.areas[axis]])
        low, high, lengths = np.concatenate(rows).T
        keys = pairs.keys_of(low.astype(np.int32), high.astype(np.int32))
        return np.column_stack(pairs.summed(keys, lengths))


@dataclass(frozen=True, eq=False)
class Measurement:
    """What `measure` found. Printing it gives a summary.

    The attributes from `ghosts` to `neighbours` are computed on first use. They describe the labels
    and weights as they were at the call, also after pickling.

    Attributes
    ----------
    labels : ndarray
        The k labels that occur, ascending. The arrays down to `centres` have a row for each.
    cells : ndarray
        The cells in each region.
    weights : ndarray, or a dict of them
        The weight of each region: its cells, if no weights were given. Several come by name.
    pieces : ndarray
        The connected pieces of each region: 1 for a connected one.
    ghosts : ndarray
        The cells of other regions that touch each region: the size of its halo of width 1.
    degrees : ndarray
        The number of regions that each region touches.
    start, stop : ndarray, shape (k, ndim)
        Each region's bounding box, as the bounds of slices. It never wraps round a seam. Only
        a grid has boxes.
    centres : ndarray, shape (k, ndim)
        Each region's centre of weight, not wrapped. Cells count equally in a region of no weight,
        and with several weights. On a grid it is an index, times any `spacing`; on other spaces,
        a mean of their `points`.
    neighbours : ndarray, shape (pairs, 3)
        A row (a, b, length) for each two labels a < b that touch, sorted. Floats if
        `boundary` is one.
    boundary : int or float
        The pairs of adjacent cells, bridges included, that lie in different regions. On a space
        whose edges are not all of length 1, the sum of those edges' lengths, as a float.
    imbalance : float
        How far the furthest region's weight is from the mean, above or below, over that mean.
        Of several weights, the worst.
    """

    __module__ = "gridfast"

    labels: Grid
    cells: Array
    weights: Any  # so that callers with one weight need not tell a type checker which it is
    pieces: Array
    boundary: float
    imbalance: float
    _starts: object = field(default=None, repr=False)  # unused, but part of the 0.1.0 constructor
    # A Snapshot as a plain tuple, so that pickles name no private class. Those of 0.1.0 lack it.
    _runs: tuple[Any, ...] | None = field(default=None, repr=False)

    @property
    def start(self) -> Array:
        return self._geometry[0]

    @property
    def stop(self) -> Array:
        return self._geometry[1]

    @property
    def centres(self) -> Array:
        if len(self._snapshot().shape) > 1:
            return self._geometry[2]
        if (centres := self._snapshot().centres) is None:
            raise GridError("the space has no points, so regions have no centres; give it points")
        return centres

    @property
    def ghosts(self) -> Array:
        return self._halo_sizes[0]

    @property
    def degrees(self) -> Array:
        return self._halo_sizes[1]

    @cached_property
    def neighbours(self) -> Array:
        runs = self._snapshot()
        rows = runs.borders()
        if len(rows) and runs.largest != self.labels[-1]:
            for chunk in chunks(len(rows), _CHUNK):
                rows[chunk, :2] = self.labels[rows[chunk, :2].astype(np.intp) - 1]
        return rows

    @cached_property
    def _halo_sizes(self) -> tuple[Array, Array]:
        runs = self._snapshot()
        codes, bounds, _ = kernel.list_halos(runs.grid(), runs.wrap, runs.bridges, 1, False)
        ghosts, degrees = np.zeros((2, runs.largest + 1), np.int64)
        for chunk in chunks(len(codes)):
            receivers = codes[chunk] % 2**32
            np.add.at(ghosts, receivers, bounds[1:][chunk] - bounds[:-1][chunk])
            np.add.at(degrees, receivers, 1)
        slots = slice(1, None) if runs.largest == len(self.labels) else self.labels
        return ghosts[slots], degrees[slots]

    @cached_property
    def _geometry(self) -> tuple[Array, Array, Array]:
        runs = self._snapshot()
        if len(runs.shape) == 1:
            raise GridError(
                "start and stop bound a region's rows and columns, but the space is not a grid"
            )
        bounds, sums = kernel.bound_regions(
            runs.starts, runs.slots, padded(runs.shape), runs.largest
        )
        count = len(self.labels)
        shape, axes = (count, len(runs.shape)), slice(-len(runs.shape), None)
        start, stop, centres = np.empty(shape, np.int64), np.empty(shape, np.int64), np.empty(shape)
        for chunk in chunks(count, _CHUNK):
            slots = _places(count, chunk) + 1 if runs.largest == count else self.labels[chunk]
            start[chunk], stop[chunk] = bounds.take(slots, 0)[..., axes].swapaxes(0, 1)
            centres[chunk] = sums.take(slots, 0)[:, axes] / self.cells[chunk, None]
            if runs.moments is not None:
                moments = runs.moments.take(slots, 0)
                weight = moments[:, :1]
                np.divide(moments[:, axes], weight, out=centres[chunk], where=weight > 0)
            if runs.spacing is not None:
                centres[chunk] *= runs.spacing
        return start, stop, centres

    def _snapshot(self) -> Snapshot:
        if self._runs is None:
            raise GridError(
                "this Measurement was stored by gridfast 0.1.0, which kept no boxes, centres or "
                "neighbours; measure the labels again"
            )
        return Snapshot(*self._runs)

    def __str__(self) -> str:
        return summary(self)


def summary(found: Measurement, *, islets: bool = False, names: list[str] | None = None) -> str:
    """A line and a table. With `islets`, a region's further pieces are islets attached to it.

    `names` are those of labels 1, 2 and so on.
    """
    count, in_pieces = len(found.labels), np.flatnonzero(found.pieces > 1)
    if not count:
        return "no regions"
    state, heading, column = "all connected", "pieces", found.pieces
    if len(in_pieces) and islets:
        heading, column = "islets", found.pieces - 1
        attached = counted(int(column.sum()), "islet")
        state += f" apart from {attached} attached to {len(in_pieces):,} of them"
    elif len(in_pieces):
        state = f"{len(in_pieces):,} not connected"
    named = found.weights if isinstance(found.weights, dict) else {"weight": found.weights}
    shown = np.arange(min(count, _ROWS_SHOWN))
    if count > _ROWS_SHOWN:
        # The regions that a reader would look for: those in pieces, then the extremes.
        shown = np.union1d(in_pieces[:10], np.concatenate([*map(_extremes, named.values())]))
    rows = [
        [
            str(found.labels[i]),
            *([repr(names[found.labels[i] - 1])[1:-1]] if names else []),
            f"{found.cells[i]:,}",
            *(f"{each[i]:{',.6g' if each.dtype.kind == 'f' else ','}}" for each in named.values()),
            f"{column[i]:,}",
        ]
        for i in shown
    ]
    lines = [
        f"{counted(count, 'region')}, {state}; "
        f"boundary {found.boundary:,.10g}; imbalance {found.imbalance:.2%}",
        tabulated(["region", *["name"] * bool(names), "cells", *map(str, named), heading], rows),
    ]
    if len(shown) < count:
        lines.append(f"and {count - len(shown):,} more, of weights between these")
    return "\n".join(lines)


def _extremes(weights: Array) -> Array:
    """Where the three least and the three greatest stand. Ctrl-C gets through between chunks."""

    def ends(places: Array) -> Array:
        in_order = places[np.argsort(weights[places], kind="stable")]
        return np.unique(np.append(in_order[:3], in_order[-3:]))

    count = len(weights)
    return ends(np.concatenate([ends(_places(count, chunk)) for chunk in chunks(count, _CHUNK)]))


def _places(count: int, chunk: slice) -> Array:
    return np.arange(*chunk.indices(count))
