"""What a `Space` holds: a lattice, or a network of listed edges."""

from typing import Any, NamedTuple

from gridfast._core.types import Array, Grid, Mask


class Lattice(NamedTuple):
    inside: Mask
    wrap: tuple[bool, ...]  # false along an axis of one or two cells
    bridges: Grid  # m x 2 flat indices
    corners: bool = False
    spacing: tuple[float, ...] | None = None


class Network(NamedTuple):
    size: int  # cells
    edges: Grid  # m x 2: each pair once, the lower cell first, in ascending order
    lengths: Array | None = None  # float64, finite and not negative; None if all are 1
    points: Array | None = None  # float64, n x 2 or n x 3, as the user would plot them
    ground: Array | None = None  # the points to take distances between, if those are others
    areas: Array | None = None  # or volumes, in the units of distances, if they are known
    is_solid: bool = False  # whether the cells fill a volume, and not a plane or a surface
    outlines: Any = None  # for pictures: an array of polygons, or a mesh's (elements, vertices)
    has_bridges: bool = False  # or seams: edges whose ends lie far apart, but count as touching
