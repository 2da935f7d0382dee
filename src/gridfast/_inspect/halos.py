"""The cells that each region must send to each other one."""

from collections.abc import ItemsView, Iterator, Mapping
from itertools import pairwise
from numbers import Integral

from numpy.typing import ArrayLike

from gridfast._core.errors import GridError
from gridfast._core.scalars import as_flag, as_int
from gridfast._core.types import Array
from gridfast._inspect import kernel
from gridfast._inspect.contacts import (
    as_volume,
    contacts_by_faces,
    contacts_of,
    labels_on,
    lattice_in,
)
from gridfast._space.labels import negative_label
from gridfast._space.rasters import Bridges, Wrap
from gridfast._space.space import Space, as_space

Pair = tuple[int, int]


class Halos(Mapping[Pair, Array]):
    """Slices of one array, made on demand: a dict of them takes longer than finding the cells."""

    def __init__(self, codes: Array, bounds: Array, cells: Array) -> None:
        self._codes, self._bounds, self._cells = codes, bounds, cells

    def __getitem__(self, pair: Pair) -> Array:
        match pair:
            case (Integral(), Integral()) if 0 < min(pair) <= max(pair) < 2**31:
                code = int(pair[0]) << 32 | int(pair[1])
                at = self._codes.searchsorted(code)
                if at < len(self) and self._codes[at] == code:
                    return self._cells[self._bounds[at] : self._bounds[at + 1]]
        raise KeyError(pair)

    def __iter__(self) -> Iterator[Pair]:
        return (divmod(code, 2**32) for code in self._codes.tolist())

    def __len__(self) -> int:
        return len(self._codes)

    def __repr__(self) -> str:
        return repr(dict(self.items()))

    def items(self) -> ItemsView[Pair, Array]:
        return _Items(self)


class _Items(ItemsView[Pair, Array]):
    """Walks the slices in order, without a search for each."""

    _mapping: Halos

    def __iter__(self) -> Iterator[tuple[Pair, Array]]:
        cells, bounds = self._mapping._cells, self._mapping._bounds.tolist()
        slices = (cells[start:stop] for start, stop in pairwise(bounds))
        return zip(self._mapping, slices, strict=True)


def halos(
    labels: ArrayLike,
    width: int = 1,
    *,
    corners: bool = False,
    wrap: Wrap = False,
    bridges: Bridges = None,
    space: Space | None = None,
) -> Mapping[Pair, Array]:
    """List the cells of each region that lie near each other region.

    Parameters
    ----------
    labels : array_like, 2-D or 3-D, or of the shape of `space`
        Integers up to 2^31 - 1. Cells that are masked, 0 or -1 belong to no region.
    width : int
        How many steps the halo reaches. A step crosses a face, a bridge or an edge of `space`,
        into a labelled cell.
    corners : bool
        Take instead every labelled cell within `width` along each axis, whatever lies between, as
        a square stencil needs. Crossing a bridge uses up one of the `width`. Only for grids.
    wrap : bool, or one bool for each axis
        Whether the two ends of an axis touch. One flag alone is for the last axis.
    bridges : array_like of shape (m, 2, ndim), or "auto", optional
        Pairs of labelled cells that count as adjacent, as in `partition`.
    space : Space, optional
        Which cells touch, in place of `wrap` and `bridges`. Cells outside its mask belong to no
        region, whatever their labels.

    Returns
    -------
    mapping from (owner, receiver) to ndarray of int64
        The ascending flat indices, in C order, of the owner's cells in the receiver's halo. Only
        pairs that have any are listed, in sorted order. No region is in its own halo.

    Examples
    --------
    >>> for pair, cells in halos([[1, 1, 2], [1, 0, 2]]).items():
    ...     print(pair, cells)
    (1, 2) [1]
    (2, 1) [2]
    """
    width, corners = as_int(width, "width", least=1), as_flag(corners, "corners")
    space = as_space(space, wrap, bridges)
    lattice = lattice_in(space)
    if corners and space is not None and lattice is None:
        raise GridError(
            "corners=True takes a square of a grid's cells, but the space is not a grid; leave it "
            "out, and the halo follows the space's edges",
            argument="corners",
        )
    grid = labels_on(space, labels)
    if grid.min() < -1:
        raise negative_label(grid)
    if corners and lattice is not None:
        contacts = contacts_by_faces(grid, lattice)
    else:
        contacts = contacts_of(grid, space, wrap, bridges)
    codes, bounds, cells = kernel.list_halos(
        as_volume(grid), contacts.wrap, contacts.bridges, min(width, grid.size), corners
    )
    return Halos(codes, bounds, cells // 2 if grid.ndim == 1 else cells)
