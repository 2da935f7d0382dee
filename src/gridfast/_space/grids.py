"""`Space.grid`: a lattice, and its edges for those who ask for a list."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_flag
from gridfast._core.types import Array, Grid, Index, Mask
from gridfast._space import pairs
from gridfast._space.grid_domain import GridDomain
from gridfast._space.network import Lattice, Network
from gridfast._space.rasters import admit_mask, shape_in

_SPACING = arrays.Form("spacing", 1, "a number, or one for each axis")
_EXTREME = 1e100  # the product of three stays a float


def lattice_of(mask_or_shape: Any, wrap: Any, bridges: Any, corners: Any, spacing: Any) -> Lattice:
    shape = shape_in(mask_or_shape)
    inside = admit_mask(mask_or_shape) if shape is None else np.ones(shape, bool)
    if not inside.any():
        raise GridError("every cell is masked out; a mask is true (1) inside", argument="mask")
    corners, sides = as_flag(corners, "corners"), _as_spacing(spacing, inside.ndim)
    if corners and isinstance(bridges, str) and bridges == "auto":
        domain = GridDomain.of(inside, wrap)
        ends = GridDomain(inside, domain.wrap, _corner_contacts(domain)).crossings()
    else:
        domain = GridDomain.of(inside, wrap, bridges)
        ends = domain.bridges
    return Lattice(inside, domain.wrap, ends, corners, sides)


def network_of_lattice(lattice: Lattice) -> Network:
    inside, wrap, bridges, corners, spacing = lattice
    count = sum(np.count_nonzero(inside & far) for _, far in _shifts(inside, wrap, corners))
    pairs.check_edge_count(int(count) + len(bridges), "the grid")
    sides = spacing or (1.0,) * inside.ndim
    faces = face_areas(sides)
    keys, lengths = [pairs.keys_of(*bridges.T)], [geometric_mean(faces)]
    for step, starts, ends in _contacts(inside, wrap, corners):
        keys.append(pairs.keys_of(starts, ends))
        lengths.append(geometric_mean(list(itertools.compress(faces, step))))
    # A bridge counts each time that it is given, and also beside a face, as in `measure`.
    edges, totals = pairs.summed(np.concatenate(keys), np.repeat(lengths, list(map(len, keys))))
    points = np.indices(inside.shape, np.int32).reshape(inside.ndim, -1).T * sides
    return Network(
        inside.size,
        edges,
        pairs.unless_ones(totals),
        points,
        areas=np.full(inside.size, math.prod(sides)),
        is_solid=inside.ndim == 3 and min(inside.shape) > 1,
        has_bridges=len(bridges) > 0 or any(wrap),
    )


def _as_spacing(spacing: Any, ndim: int) -> tuple[float, ...] | None:
    if spacing is None:
        return None
    sides = pairs.as_reals(spacing if np.iterable(spacing) else [spacing] * ndim, _SPACING)
    if len(sides) != ndim:
        message = f"spacing has {counted(len(sides), 'number')}, but the grid has {ndim} axes"
        raise GridError(f"{message}; give one for each, or one alone", argument="spacing")
    is_sound = (sides >= 1 / _EXTREME) & (sides <= _EXTREME)
    _SPACING.refuse(~is_sound, sides, "a cell's size must be positive, from 1e-100 to 1e100")
    return None if (sides == 1).all() else tuple(sides.tolist())


def face_areas(sides: tuple[float, ...]) -> list[float]:
    """Of the faces across each axis."""
    return [math.prod(np.delete(sides, axis)) for axis in range(len(sides))]


def geometric_mean(areas: list[float]) -> float:
    if len(set(areas)) == 1:
        return areas[0]  # exactly
    return math.prod(math.pow(area, 1 / len(areas)) for area in areas)


def _shifts(grid: Array, wrap: tuple[bool, ...], corners: bool) -> Iterator[tuple[Index, Array]]:
    """Each forward step to a neighbour, and what lies there for each cell: 0 beyond the edge."""
    padded = np.pad(grid, [(int(flag),) * 2 for flag in wrap], "wrap")
    padded = np.pad(padded, [(int(not flag),) * 2 for flag in wrap])
    for step in itertools.product((-1, 0, 1), repeat=grid.ndim):
        if step > (0,) * grid.ndim and (corners or np.count_nonzero(step) == 1):
            moves = zip(step, grid.shape, strict=True)
            yield step, padded[tuple(slice(1 + move, 1 + move + side) for move, side in moves)]


def _contacts(
    inside: Mask, wrap: tuple[bool, ...], corners: bool
) -> Iterator[tuple[Index, Array, Array]]:
    """Each forward step, and the flat indices of the inside cells that it joins."""
    numbers = np.arange(1, inside.size + 1, dtype=np.int32).reshape(inside.shape) * inside
    for step, far in _shifts(numbers, wrap, corners):
        is_joined = inside & (far > 0)
        yield step, numbers[is_joined] - 1, far[is_joined] - 1


def _corner_contacts(domain: GridDomain) -> Grid:
    """The pairs of cells by which pieces touch at corners, and so need no bridge."""
    found = [domain.bridges]
    if domain.components is not None:
        piece = domain.components.grid.ravel()
        for _, starts, ends in _contacts(domain.inside, domain.wrap, corners=True):
            found.append(np.column_stack([starts, ends])[piece[starts] != piece[ends]])
    return np.concatenate(found)
