"""The public `Space`, and the one door for arguments that say how cells touch."""

from functools import cached_property
from typing import Any, Literal, final

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.errors import GridError, by, counted
from gridfast._core.extras import require_extra
from gridfast._core.types import Array, Grid, Index, Mask, Shape
from gridfast._space.graph_domain import GraphDomain
from gridfast._space.graphs import network_of_graph
from gridfast._space.grids import lattice_of, network_of_lattice
from gridfast._space.meshes import network_of_mesh
from gridfast._space.network import Lattice, Network
from gridfast._space.rasters import Bridges, Wrap


@final
class Space:
    """Cells, and the edges between those that touch.

    Make one with `grid`, `graph`, `mesh` or `polygons`. It is checked once, never changes, can be
    pickled, and serves any number of calls.
    """

    __module__ = "gridfast"
    _given: Lattice | Network

    def __init__(self, given: Lattice | Network) -> None:
        if not isinstance(given, Lattice | Network):
            raise TypeError(
                "make a Space with Space.grid, Space.graph, Space.mesh or Space.polygons"
            )
        self.__dict__["_given"] = given
        if isinstance(given, Network) or given.corners:
            self._graph(needs_points=False)  # now, so that no call pays for it

    @classmethod
    def _unarranged(cls, network: Network) -> "Space":
        """Its first job arranges it. Measuring labels, or asking for its edges, never does."""
        space = object.__new__(cls)
        space.__dict__["_given"] = network
        return space

    @classmethod
    def grid(
        cls,
        mask_or_shape: Shape | ArrayLike,
        *,
        wrap: Wrap = False,
        bridges: Bridges = None,
        corners: bool = False,
        spacing: ArrayLike | None = None,
    ) -> "Space":
        """The cells of a raster or a volume, which touch through their faces.

        Parameters
        ----------
        mask_or_shape : tuple of int or array_like of bool
            The shape of an open grid, or a mask that is True for the cells inside. 2-D or 3-D.
        wrap, bridges
            As in `partition`.
        corners : bool
            Whether cells also touch at their corners, and in a volume along their edges.
        spacing : float or sequence of float, optional
            A cell's size along each axis. It sets distances, and an edge's length is then the
            area of its face.

        Examples
        --------
        >>> Space.grid((2, 2), spacing=(1, 10)).lengths
        array([ 1., 10., 10.,  1.])
        """
        return cls(lattice_of(mask_or_shape, wrap, bridges, corners, spacing))

    @classmethod
    def graph(
        cls,
        adjacency: Any,
        *,
        cells: int | None = None,
        lengths: ArrayLike | None = None,
        points: ArrayLike | None = None,
    ) -> "Space":
        """The nodes of any graph, as cells 0 to n - 1.

        Parameters
        ----------
        adjacency : array_like of shape (m, 2), sparse matrix, NetworkX graph or libpysal weights
            An edge given twice or both ways is one edge, and a loop is dropped.
        cells : int, optional
            Their number, for an array of edges that does not name the last.
        lengths : array_like, optional
            What it costs to cut each edge; 1 by default.
        points : array_like of shape (n, 2) or (n, 3), optional
            Where each cell lies. Without them, distance is counted in edges.

        Examples
        --------
        >>> Space.graph([(0, 1), (1, 0), (2, 1)]).edges.tolist()
        [[0, 1], [1, 2]]
        """
        return cls(network_of_graph(adjacency, cells, lengths, points))

    @classmethod
    def mesh(cls, elements: ArrayLike, *, points: ArrayLike | None = None) -> "Space":
        """The elements of a mesh, which touch where they share a side, or as solids a face.

        Parameters
        ----------
        elements : array_like of int, shape (n, c)
            The vertices of each element, from 0 and padded with -1.
        points : array_like of shape (v, 2) or (v, 3), optional
            Where each vertex lies.

        Examples
        --------
        >>> Space.mesh([(0, 1, 2), (1, 2, 3), (3, 4, 5)]).edges.tolist()
        [[0, 1]]
        """
        return cls(network_of_mesh(elements, points))

    @classmethod
    def polygons(
        cls,
        shapes: Any,
        *,
        corners: bool = False,
        bridges: ArrayLike | Literal["auto"] | None = None,
    ) -> "Space":
        """Polygons, which touch along their shared borders. Needs the `geo` extra.

        Parameters
        ----------
        shapes : sequence of Shapely polygons, GeoSeries or GeoDataFrame
            Longitudes and latitudes are measured on the ground, in metres.
        corners : bool
            Whether those that share only a point touch too.
        bridges : array_like of int, shape (m, 2), or "auto", optional
            Pairs of rows that count as touching. "auto" joins the pieces by their shortest gaps.
        """
        require_extra("Space.polygons", "geo", "shapely")
        from gridfast._space.polygons import network_of_polygons

        return cls(network_of_polygons(shapes, corners, bridges))

    @property
    def shape(self) -> Index:
        """That of weights and labels: (n,) unless it is a grid."""
        given = self._given
        return given.inside.shape if isinstance(given, Lattice) else (given.size,)

    @property
    def edges(self) -> Grid:
        """m x 2 flat indices of the cells that touch, each pair once."""
        return _read_only(self._network.edges)

    @property
    def lengths(self) -> Array:
        """One for each edge. `boundary` is the sum of those that are cut."""
        edges, lengths = self._network.edges, self._network.lengths
        return np.broadcast_to(1.0, len(edges)) if lengths is None else _read_only(lengths)

    @property
    def points(self) -> Array | None:
        """A row for each cell, or None."""
        points = self._network.points
        return None if points is None else _read_only(points)

    @cached_property
    def _network(self) -> Network:
        given = self._given
        return network_of_lattice(given) if isinstance(given, Lattice) else given

    @property
    def _inside(self) -> Mask:
        given = self._given
        return given.inside if isinstance(given, Lattice) else np.broadcast_to(True, given.size)

    def _graph(self, needs_points: bool) -> GraphDomain:
        return self._sketch if needs_points and self._network.points is None else self._arranged

    @cached_property
    def _arranged(self) -> GraphDomain:
        return GraphDomain.of(self._network)

    @cached_property
    def _sketch(self) -> GraphDomain:
        return self._arranged.sketched()

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Space never changes; make another")

    def __reduce__(self) -> tuple[Any, ...]:
        # As plain fields, so that stored spaces do not depend on private classes.
        return Space._restored, (self._given._asdict(),)

    @classmethod
    def _restored(cls, fields: dict[str, Any]) -> "Space":
        return cls(Lattice(**fields) if "inside" in fields else Network(**fields))

    def __repr__(self) -> str:
        if isinstance(given := self._given, Lattice):
            return f"<Space: a grid of {by(self.shape)}>"
        return f"<Space: {counted(given.size, 'cell')}, {counted(len(given.edges), 'edge')}>"


def _read_only(array: Array) -> Array:
    return np.broadcast_to(array, array.shape)


def as_space(space: Any, wrap: Wrap, bridges: Bridges) -> Space | None:
    """The argument `space`, which leaves `wrap` and `bridges` nothing to say."""
    if space is None:
        return None
    if not isinstance(space, Space):
        raise TypeError(f"space must be a gridfast.Space, not {type(space).__name__}")
    for name, is_given in ("wrap", np.any(wrap)), ("bridges", bridges is not None):
        if is_given:
            raise GridError(
                f"{name} cannot be combined with a Space, which already says which cells touch; "
                f"give {name} to its constructor",
                argument=name,
            )
    return space
