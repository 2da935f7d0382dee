"""Labels on any space, as the kernels take them: a volume, with seams and bridges.

A network's cells lie in every other cell of one row, where no two touch, and its edges are bridges.
So one set of kernels serves all spaces, in time proportional to the cells and edges.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32
from gridfast._core.errors import MAX_CELLS, GridError
from gridfast._core.types import Array, Grid, Index
from gridfast._space.grid_domain import GridDomain
from gridfast._space.grids import face_areas, geometric_mean
from gridfast._space.labels import as_labels
from gridfast._space.network import Lattice
from gridfast._space.rasters import NO_BRIDGES, Bridges, Wrap, as_wrap
from gridfast._space.space import Space

NO_SEAMS = (False, False, False)


class Contacts(NamedTuple):
    """Which cells of the volume touch, and along what length."""

    wrap: tuple[bool, ...]  # for each of three axes
    bridges: Grid  # m x 2 flat indices of labelled cells
    areas: Array | None = None  # of a face across each axis; None if faces and bridges count 1
    lengths: Array | None = None  # of each bridge; None if they count 1


def padded(shape: Index) -> Index:
    return (1, 1, *shape)[-3:]


def lattice_in(space: Space | None) -> Lattice | None:
    return space._given if space is not None and isinstance(space._given, Lattice) else None


def labels_on(space: Space | None, labels: ArrayLike, dtype: np.dtype[Any] = INT32) -> Array:
    """The labels, with 0 outside the space's mask."""
    grid = as_labels(labels, dtype, None if space is None else space.shape)
    lattice = lattice_in(space)
    return grid if lattice is None or lattice.inside.all() else grid * lattice.inside


def as_volume(values: Array) -> Array:
    """A value for each cell, laid out for the kernels."""
    if values.ndim > 1:
        return values.reshape(padded(values.shape))
    if len(values) > MAX_CELLS // 2:
        raise GridError(f"a space that is not a grid can have {MAX_CELLS // 2:,} cells at most")
    row = np.zeros((1, 1, 2 * len(values)), values.dtype)
    row[..., ::2] = values
    return row


def contacts_of(grid: Grid, space: Space | None, wrap: Wrap, bridges: Bridges) -> Contacts:
    if space is not None:
        lattice = lattice_in(space)
        if lattice is None or lattice.corners:
            return _contacts_by_edges(grid, space)
        return contacts_by_faces(grid, lattice)
    if bridges is None and not any(as_wrap(wrap, grid.ndim)):
        return Contacts(NO_SEAMS, NO_BRIDGES)
    # Only bridges look at the inside cells, and finding those is a fifth of `measure`'s time.
    inside = np.broadcast_to(True, grid.shape) if bridges is None else grid > 0
    domain = GridDomain.of(inside, wrap, bridges)
    return Contacts(domain.wrap3, domain.bridges)


def contacts_by_faces(grid: Grid, lattice: Lattice) -> Contacts:
    """Those of a lattice without its corners, which need no list of edges."""
    seams, bridges = (False, *lattice.wrap)[-3:], lattice.bridges[_in_use(grid, lattice.bridges)]
    if lattice.spacing is None:
        return Contacts(seams, bridges)
    areas = face_areas(lattice.spacing)
    lengths = np.full(len(bridges), geometric_mean(areas))
    return Contacts(seams, bridges, np.r_[0, areas][-3:], lengths)


def _contacts_by_edges(grid: Grid, space: Space) -> Contacts:
    network = space._network
    kept = _in_use(grid, network.edges)
    bridges = np.ascontiguousarray(network.edges[kept] * (2 if grid.ndim == 1 else 1))
    lengths = None if network.lengths is None else network.lengths[kept]
    # A grid's faces are among its edges, and must not count twice.
    return Contacts(NO_SEAMS, bridges, np.zeros(3, np.int64), lengths)


def _in_use(grid: Grid, edges: Grid) -> Array | slice:
    """Selects the edges between labelled cells."""
    if len(edges) > grid.size // 2 and grid.min() > 0:  # the cells are quicker to look through
        return slice(None)
    ends = grid.take(edges) > 0
    kept: Array = ends[:, 0] & ends[:, 1]
    return kept
