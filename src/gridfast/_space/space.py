"""The one door for a space: which cells exist, and which of them touch."""

from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core import arrays, frames
from gridfast._core.errors import GridError, by, counted
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space.adjacency import Adjacency, GridAdjacency

Wrap: TypeAlias = bool | ArrayLike
Bridges: TypeAlias = ArrayLike | Literal["auto"] | None

_NO_BRIDGES = np.empty((0, 2), np.int32)


def raster_form(name: str) -> arrays.Form:
    return arrays.Form(name, layout="rows x columns, or layers x rows x columns", volumes=True)


WEIGHTS = raster_form("weights")
MASK = raster_form("mask")


class Components(NamedTuple):
    """The connected pieces of a space that has several."""

    grid: Grid  # from 1 in reading order, and 0 outside
    sizes: Array  # by number, so sizes[0] is 0

    @property
    def largest(self) -> int:
        return int(self.sizes.argmax())

    def mask_of(self, chosen: Mask) -> Mask:
        """The cells of the components that `chosen` has as true."""
        if np.count_nonzero(chosen) == 1:
            return np.equal(self.grid, int(chosen.argmax()))
        return chosen.take(self.grid)


class Space:
    def __init__(
        self,
        inside: Mask,
        wrap: tuple[bool, ...],
        bridges: Grid,
        workers: int = 1,
        *,
        connected: bool = False,
    ) -> None:
        self.inside = inside  # private, so no other thread can change it
        self.wrap = wrap
        self.bridges = bridges  # m x 2 flat indices
        self.workers = workers  # for every job on it
        self._cells = 0
        self._lattice: GridAdjacency | None = None
        self._components: Components | None = None
        self._is_labelled = connected

    @classmethod
    def of(
        cls, inside: Mask, wrap: Wrap = False, bridges: Bridges = None, workers: int = 1
    ) -> "Space":
        flags = (False,) * inside.ndim
        if wrap is not False:
            # Along an axis of one or two cells, a seam joins nothing new.
            given = zip(as_wrap(wrap, inside.ndim), inside.shape, strict=True)
            flags = tuple(flag and side > 2 for flag, side in given)
        if not isinstance(bridges, str):
            ends = _NO_BRIDGES if bridges is None else _as_bridges(bridges, inside)
            return cls(inside, flags, ends, workers)
        if bridges != "auto":
            message = f'bridges must be an array of pairs of cells, or "auto", not {bridges!r:.40}'
            raise GridError(message, argument="bridges")
        space = cls(inside, flags, _NO_BRIDGES, workers)
        ends = space.crossings()
        return cls(inside, flags, ends, workers, connected=True) if len(ends) else space

    @property
    def cells(self) -> int:
        self._cells = self._cells or int(np.count_nonzero(self.inside))
        return self._cells

    @property
    def shape3(self) -> Index:
        return (1, *self.inside.shape)[-3:]

    @property
    def wrap3(self) -> tuple[bool, ...]:
        return (False, *self.wrap)[-3:]

    @property
    def is_open(self) -> bool:
        """Whether the shortest way between any two cells is a straight line."""
        return not len(self.bridges) and self.cells == self.inside.size

    @property
    def adjacency(self) -> Adjacency:
        return self.lattice

    @property
    def lattice(self) -> GridAdjacency:
        if self._lattice is None:
            starts, ends = self.bridges.T.astype(np.int64)
            both_ways = np.sort(np.concatenate([starts << 32 | ends, ends << 32 | starts]))
            mask = self.inside.ravel().view(np.uint8)
            self._lattice = GridAdjacency(mask, self.shape3, self.wrap3, both_ways, self.workers)
        return self._lattice

    @property
    def components(self) -> Components | None:
        """None unless there are several."""
        if not self._is_labelled:
            grid = np.zeros(self.inside.shape, np.int32)
            if (sizes := self.lattice.components(grid.ravel())) is not None:
                self._components = Components(grid, np.frombuffer(sizes, np.int32).astype(np.int64))
            self._is_labelled = True
        return self._components

    def crossings(self) -> Grid:
        """The bridges that would join the components."""
        if (found := self.components) is None:
            return _NO_BRIDGES
        ends = self.lattice.bridges(found.grid.ravel(), found.sizes)
        return np.frombuffer(ends, np.int32).reshape(-1, 2)

    def within(self, inside: Mask) -> "Space":
        """Some of its cells, with the bridges among them."""
        bridges = self.bridges[inside.ravel()[self.bridges].all(axis=1)]
        return Space(inside, self.wrap, bridges, self.workers)


def admit_mask(mask: ArrayLike, form: arrays.Form = MASK) -> Mask:
    """A private mask. The masked cells of a masked array are outside."""
    array, hidden = arrays.admit_masked(mask, form)
    if hidden is not None:
        array = np.where(hidden, np.zeros((), array.dtype), array)
    return arrays.flags(array, form)


def admit_weights(weights: ArrayLike, mask: ArrayLike | None) -> tuple[Array, Mask]:
    """The weights, with their values still unchecked, and a private mask of the inside cells."""
    array, hidden = arrays.admit_masked(weights, WEIGHTS)
    if mask is not None:
        inside = admit_mask(frames.aligned(mask, "mask", weights, "weights"))
        arrays.check_same_shape(inside, "mask", array, "weights")
    elif array.dtype.kind in "fO":
        inside = np.asarray(array == array, bool, order="C")
    else:
        inside = np.ones(array.shape, bool)
    if hidden is not None:
        inside &= ~hidden
    if not inside.any():
        raise GridError(
            "every cell is masked out or NaN; a mask is true (1) for the cells to divide"
        )
    return array, inside


def as_wrap(wrap: Any, ndim: int) -> tuple[bool, ...]:
    """A flag for each axis. One flag alone is for the last."""
    is_one = isinstance(wrap, str | bytes) or not np.iterable(wrap)
    flags = [False] * (ndim - 1) + [wrap] if is_one else list(wrap)
    for flag in flags:
        if np.ndim(flag) or flag not in (0, 1, None):
            raise TypeError(f"wrap must be True or False, or one for each axis, not {wrap!r:.40}")
    if len(flags) != ndim:
        raise GridError(
            f"wrap has {counted(len(flags), 'flag')}, but the grid has {ndim} axes; "
            "give one for each, or a single True for the last"
        )
    return tuple(map(bool, flags))


def _as_bridges(bridges: Any, inside: Mask) -> Grid:
    if hasattr(bridges, "__len__") and not len(bridges):
        return _NO_BRIDGES
    layout = f"m x 2 x {inside.ndim} (the two cells of each bridge)"
    form = arrays.Form(
        "bridges", 3, layout, width=inside.ndim, place=lambda index: f"bridge {index[0]}"
    )
    ends = arrays.integers(arrays.admit(bridges, form), form, arrays.INT64).copy()
    if ends.shape[1] != 2:
        raise GridError(f"bridges must be {layout}, but its shape is {ends.shape}")

    def refuse(faulty: Any, complaint: str) -> None:
        if faulty.any():
            index = arrays.first_index(faulty)
            raise form.error(index, f"ends at {tuple(ends[index].tolist())}, {complaint}")

    refuse(((ends < 0) | (ends >= inside.shape)).any(axis=2), f"off the {by(inside.shape)} grid")
    flat = np.ravel_multi_index(tuple(np.moveaxis(ends, 2, 0)), inside.shape)
    refuse(~inside.ravel()[flat], "which is an outside cell")
    refuse(flat == flat[:, ::-1], "where it also starts")
    return np.ascontiguousarray(flat, np.int32)
