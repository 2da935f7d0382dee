"""`Space.graph`: a list of edges, or another library's graph, known by its attributes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gridfast._core import arrays
from gridfast._core.errors import GridError, by, check_cell_count, counted
from gridfast._core.scalars import as_int
from gridfast._core.types import Array, Grid
from gridfast._space import pairs
from gridfast._space.network import Network

_LENGTHS = arrays.Form(
    "lengths", 1, "a number, or one for each edge", place=lambda index: f"edge {index[0]}"
)
_ROUNDING = 1e-6  # a matrix that was computed is seldom symmetric to the last bit


class _Listing(NamedTuple):
    """A graph's edges as they were given, with repeats and loops."""

    size: int
    starts: Array
    ends: Array
    values: Any = None  # the lengths that the graph itself holds
    is_matrix: bool = False  # whose entries have no order that a caller could follow
    name_of: Callable[[int], Any] = int


def network_of_graph(adjacency: Any, cells: Any, lengths: Any, points: Any) -> Network:
    if cells is not None:
        cells = as_int(cells, "cells", least=1)
        check_cell_count(cells, "the graph")
    listing = _listing_of(adjacency, cells)
    if cells not in (None, listing.size):
        message = f"cells is {cells:,}, but the graph has {counted(listing.size, 'node')}"
        raise GridError(f"{message}; leave cells out", argument="cells")
    if not listing.size:
        message = "adjacency is empty; for cells with no edges, give [] and their number as cells"
        raise GridError(message, argument="adjacency")
    if points is not None:
        points = pairs.as_points(points, "cell", listing.size)
    return Network(listing.size, *_edges_and_lengths(listing, lengths), points)


def _listing_of(adjacency: Any, cells: int | None) -> _Listing:
    if hasattr(type(adjacency), "tocsr"):
        return _listing_of_matrix(adjacency)
    if hasattr(type(adjacency), "is_multigraph"):
        return _listing_of_networkx(adjacency)
    if hasattr(adjacency, "n") and hasattr(adjacency, "sparse"):
        # Spatial weights say how alike neighbours are, and are often scaled by row: no lengths.
        return _listing_of_matrix(adjacency.sparse)._replace(values=None)
    ends = pairs.as_pairs(adjacency, "adjacency", "edge", cells)
    return _Listing(cells or int(ends.max(initial=-1)) + 1, ends[:, 0], ends[:, 1])


def _listing_of_matrix(matrix: Any) -> _Listing:
    size = matrix.shape[0]
    if matrix.shape != (size, size):
        message = f"adjacency must be a square matrix, but is {by(matrix.shape)}"
        raise GridError(message, argument="adjacency")
    check_cell_count(size, "the graph")
    pairs.check_edge_count(matrix.nnz // 2, "adjacency")
    rows = matrix.tocsr()
    # The graph is that of the matrix's values, however they are stored.
    if not (rows.has_canonical_format and rows.data.all()):
        rows = rows.copy()
        rows.sum_duplicates()
        rows.eliminate_zeros()
    starts = np.repeat(np.arange(size, dtype=np.int32), np.diff(rows.indptr))
    values = None if (rows.data == 1).all() else rows.data
    return _Listing(size, starts, rows.indices, values, is_matrix=True)


def _listing_of_networkx(graph: Any) -> _Listing:
    numbers = {node: number for number, node in enumerate(graph)}
    links = list(graph.edges(data="weight", default=1))
    starts, ends = (np.array([numbers[link[end]] for link in links], np.int32) for end in (0, 1))
    values = np.fromiter((link[2] for link in links), object, len(links))
    return _Listing(len(numbers), starts, ends, values, name_of=list(numbers).__getitem__)


def _edges_and_lengths(listing: _Listing, lengths: Any) -> tuple[Grid, Array | None]:
    if lengths is not None and not np.iterable(lengths):
        length = pairs.as_reals([lengths], _LENGTHS)[0]
        if not 0 <= length < np.inf:
            message = f"lengths is {length}, but must be finite and not negative"
            raise GridError(message, argument="lengths")
        edges = pairs.edges_of(pairs.keys_of(listing.starts, listing.ends))
        return edges, pairs.unless_ones(np.full(len(edges), length))
    if lengths is None and listing.values is None:
        return pairs.edges_of(pairs.keys_of(listing.starts, listing.ends)), None
    if lengths is None:
        return _agreed(listing, listing.values, "adjacency")
    if listing.is_matrix:
        raise GridError(
            "the entries of a matrix or of spatial weights have no order for lengths to follow; "
            "give one number, or the space's edges with a length for each",
            argument="lengths",
        )
    return _agreed(listing, lengths, "lengths")


def _agreed(listing: _Listing, lengths: Any, argument: str) -> tuple[Grid, Array | None]:
    """The edges, each with the one length that all its pairs have."""
    form = _LENGTHS if argument == "lengths" else arrays.Form(argument, 1, "one number an edge")
    is_empty = hasattr(lengths, "__len__") and not len(lengths)
    given = np.empty(0) if is_empty else pairs.as_reals(lengths, form)
    if len(given) != len(listing.starts):
        message = f"lengths has {counted(len(given), 'number')}, but adjacency lists"
        raise GridError(f"{message} {counted(len(listing.starts), 'edge')}", argument=argument)
    keys = pairs.keys_of(listing.starts, listing.ends)
    is_faulty = ~((given >= 0) & (given < np.inf)) & (keys >= 0)
    if is_faulty.any():
        position = int(is_faulty.argmax())
        complaint = f"has the length {given[position]}, but it must be finite and not negative"
        raise _edge_error(listing, position, argument, complaint)
    values = given[keys.argsort()]
    keys.sort()
    firsts = np.flatnonzero(pairs.firsts_of(keys))
    longest, shortest = np.maximum.reduceat(values, firsts), np.minimum.reduceat(values, firsts)
    del values  # this and the next keep the peak down
    shortest /= 1 - _ROUNDING
    if (is_faulty := shortest < longest).any():
        key = keys[firsts[is_faulty.argmax()]]
        repeats = np.flatnonzero(pairs.keys_of(listing.starts, listing.ends) == key)
        one, other = sorted(repeats[[given[repeats].argmin(), given[repeats].argmax()]])
        complaint = f"has two lengths, {given[one]} and {given[other]}, but must have one"
        raise _edge_error(listing, int(other), argument, complaint)
    del firsts, shortest
    return pairs.edges_of(keys), pairs.unless_ones(longest)


def _edge_error(listing: _Listing, position: int, argument: str, complaint: str) -> GridError:
    cells = int(listing.starts[position]), int(listing.ends[position])
    start, end = map(listing.name_of, cells)
    remedy = "; lengths=1 sets the graph's own values aside" if argument == "adjacency" else ""
    return GridError(
        f"{argument}: the edge from {start!r:.40} to {end!r:.40} {complaint}{remedy}",
        argument=argument,
        index=cells if listing.is_matrix else (position,),
    )
