"""Place pieces from links that may be incomplete."""

import os

import numpy as np
from numpy.typing import ArrayLike

from gridfast._arrays import INT32, INT64, Form, admit, first_index, integers, links_form
from gridfast._contradictions import Contradictions
from gridfast._errors import GridError, counted
from gridfast._kernels import link_ids
from gridfast._kernels.link_pairs import add_opposites, seems_mutual
from gridfast._kernels.locate import place
from gridfast._placement import Placement
from gridfast._scalars import as_base
from gridfast._types import Array, Grid

_LINKS = links_form()
_IDS = Form("ids", 1, "one id for each row of links")
# Up to this many possible ids for each piece, a plain array is smaller than the hash table.
_DENSE_SPAN = 6


def locate(links: ArrayLike, *, ids: ArrayLike | None = None, base: int = 1) -> Placement:
    """Place whatever the links allow: holes, ragged outlines, one-sided links, separate groups.

    Parameters
    ----------
    links : array_like, shape (N, 4)
        Each piece's north, south, west and east neighbours, with -1 for none or unknown.
    ids : array_like, shape (N,), optional
        Each row's own id: distinct integers in 0..2^63 - 1.
    base : {1, 0}
        Without `ids`, the id of the first row.

    Returns
    -------
    Placement
        The row, column and group of each piece.

    Raises
    ------
    GridError
        If an id is unknown or repeated, or the links put one piece in two cells or two pieces in
        one. Its `pieces` and `links` are those at odds.

    See Also
    --------
    assemble : quicker, for a full rectangle.

    Examples
    --------
    >>> locate([[-1, -1, -1, 20], [-1, 30, -1, -1], [-1, -1, -1, -1]], ids=[10, 20, 30]).grid()
    array([[10, 20],
           [-1, 30]], dtype=int32)
    """
    source = admit(links, _LINKS)
    base = as_base(base)
    names: Array | int
    if ids is None:
        given = table = integers(source, _LINKS)
        names = base
    else:
        own = admit(ids, _IDS)
        if len(own) != len(source):
            raise GridError(
                f"ids has {counted(len(own), 'id')}, but links has {len(source):,} rows"
            )
        dtype = INT32 if source.dtype == INT32 == own.dtype else INT64
        given, names = integers(source, _LINKS, dtype), integers(own, _IDS, dtype).copy()
        table, base = _between_rows(given, names), 0

    out = np.empty((3, len(table)), INT32)
    if not seems_mutual(table, base) or _place(table, base, out):
        table = table.copy() if table is given else table
        if (entry := add_opposites(table, base)) is not None:
            raise Contradictions(given, names, table).bad_link(entry)
        if (pieces := _place(table, base, out)) is not None:
            found = Contradictions(given, names, table)
            raise found.open_loop(pieces[0]) if pieces[1] < 0 else found.shared_cell(*pieces)
    return Placement(out[0], out[1], out[2], names)


def _place(table: Grid, base: int, out: Grid) -> tuple[int, int] | None:
    # From NumPy, which asks for huge pages; those that the search never touches cost nothing.
    return place(table, base, out, np.zeros(3 * len(table) + 4, np.uint64))


def _between_rows(links: Array, ids: Array) -> Grid:
    """The links with each id replaced by its row."""
    least, most = int(ids.min()), int(ids.max())
    if least < 0:
        index = first_index(ids < 0)
        raise _IDS.error(index, f"is {ids[index]}, but ids cannot be negative")
    table = np.empty(links.shape, INT32)
    flat = ids, links.reshape(-1), table.reshape(-1)
    if most - least < _DENSE_SPAN * len(ids):
        rows = np.zeros(most - least + 2, np.uint32)
        repeated, unknown = link_ids.through_array(*flat, rows, least)
    else:
        work = np.zeros(3 * len(ids) + 16, np.uint64)
        repeated, unknown = link_ids.through_hash(*flat, work, int.from_bytes(os.urandom(8)))
    if repeated >= 0:
        piece = int(ids[repeated])
        (earlier,) = first_index(ids == piece)
        raise GridError(
            f"ids: entries {earlier} and {repeated} are both {piece}, but ids must be distinct",
            pieces=(piece,),
        )
    if unknown >= 0:
        raise Contradictions(links, ids, table).unknown_id(unknown)
    return table
