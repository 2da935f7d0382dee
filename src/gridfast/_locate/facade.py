"""Place pieces from links that may be incomplete."""

import os

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, INT64, Form, admit, first_index, integers, links_form
from gridfast._core.errors import GridError, counted
from gridfast._core.frames import links_and_ids
from gridfast._core.scalars import as_base
from gridfast._core.types import Array, Grid
from gridfast._locate import link_ids
from gridfast._locate.contradictions import Contradictions
from gridfast._locate.kernel import place, place_by_id
from gridfast._locate.link_pairs import add_opposites, seems_mutual
from gridfast._locate.placement import Placement

_LINKS = links_form()
_IDS = Form("ids", 1, "one id for each row of links")
# Up to this many possible ids for each piece, a plain array is quicker than the hash table.
_DENSE_SPAN = 8
_SLOTS_PER_ID = 3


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
    links, ids = links_and_ids(links, ids)
    source = admit(links, _LINKS)
    base = as_base(base)
    out = np.empty((3, len(source)), INT32)
    names: Array | int
    if ids is None:
        names, table = base, integers(source, _LINKS)
        _place_rows(table, base, table, out)
    else:
        own = admit(ids, _IDS)
        if len(own) != len(source):
            raise GridError(
                f"ids has {counted(len(own), 'id')}, but links has {len(source):,} rows"
            )
        dtype = INT32 if source.dtype == INT32 == own.dtype else INT64
        names = np.array(integers(own, _IDS, dtype))
        _place_ids(integers(source, _LINKS, dtype), names, out)
    return Placement(out[0], out[1], out[2], names)


def _place_rows(given: Array, ids: Array | int, table: Grid, out: Grid) -> None:
    """Place a table of links between rows, which is `given` itself or a private translation."""
    base = ids if isinstance(ids, int) else 0
    if seems_mutual(table, base) and not place(table, base, out, _work(table)):
        return
    table = table.copy() if table is given else table
    contradictions = Contradictions(given, ids, table)
    if (entry := add_opposites(table, base)) is not None:
        raise contradictions.bad_link(entry)
    if pieces := place(table, base, out, _work(table)):
        if pieces[1] < 0:
            raise contradictions.open_loop(pieces[0])
        raise contradictions.shared_cell(*pieces)


def _place_ids(links: Array, ids: Array, out: Grid) -> None:
    least, most = int(ids.min()), int(ids.max())
    if least < 0:
        index = first_index(ids < 0)
        raise _IDS.error(index, f"is {ids[index]}, but ids cannot be negative")
    table = np.empty(links.shape, INT32)
    if most - least < _DENSE_SPAN * len(ids):
        rows = np.zeros(most - least + 2, np.uint32)
        repeated, unknown = link_ids.through_array(ids, links.ravel(), table.ravel(), rows, least)
        _check_not_repeated(ids, repeated)
    else:
        wide, wide_ids = links.astype(INT64, copy=False), ids.astype(INT64, copy=False)
        words = np.empty(_SLOTS_PER_ID * len(ids) + 2, np.uint32)
        words[:2] = np.frombuffer(os.urandom(8), np.uint32)
        _check_not_repeated(ids, link_ids.fill_hash(wide_ids, words))
        if place_by_id(wide_ids, wide, words, out, _work(wide)):
            return
        unknown = link_ids.through_hash(wide_ids, wide.ravel(), table.ravel(), words)
    if unknown >= 0:
        raise Contradictions(links, ids, table).unknown_id(unknown)
    _place_rows(links, ids, table, out)


def _check_not_repeated(ids: Array, repeated: int) -> None:
    if repeated >= 0:
        piece = int(ids[repeated])
        (earlier,) = first_index(ids == piece)
        raise GridError(
            f"ids: entries {earlier} and {repeated} are both {piece}, but ids must be distinct",
            pieces=(piece,),
        )


def _work(links: Array) -> Array:
    # From NumPy, which asks for huge pages; those that the search never touches cost nothing.
    return np.empty(3 * len(links) + 4, np.uint64)
