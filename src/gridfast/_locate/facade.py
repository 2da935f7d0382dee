"""Place pieces from links that may be incomplete."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gridfast._core.arrays import INT32, INT64, Form, admit, first_index, integers, links_form
from gridfast._core.errors import GridError, counted
from gridfast._core.frames import links_and_ids
from gridfast._core.scalars import as_base, as_choice
from gridfast._core.types import Array, Grid
from gridfast._core.workers import chunks
from gridfast._locate import kernel
from gridfast._locate.faults import Explainer
from gridfast._locate.names import are_names, repeated_id, rows_named
from gridfast._locate.placement import Placement

_LINKS = links_form()
_IDS = Form("ids", 1, "one id for each row of links")
# Up to this many possible ids for each piece, a plain array is quicker than the hash table.
_DENSE_SPAN = 8


def locate(
    links: ArrayLike,
    *,
    ids: ArrayLike | None = None,
    base: int = 1,
    conflicts: Literal["error", "drop"] = "error",
) -> Placement:
    """Place whatever the links allow: holes, ragged outlines, one-sided links, separate groups.

    Parameters
    ----------
    links : array_like, shape (N, 4)
        Each piece's north, south, west and east neighbours, with -1 for none or unknown.
    ids : array_like, shape (N,), optional
        Each row's own id: distinct integers in 0..2^63 - 1, or text such as file names. Links are
        then text too, with "", None or NaN for none.
    base : {1, 0}
        Without `ids`, the id of the first row.
    conflicts : {"error", "drop"}
        What to do where links contradict each other or name no piece. "drop" keeps those that the
        most closed loops confirm, and lists the rest in the result's `dropped`.

    Returns
    -------
    Placement
        The row, column and group of each piece.

    Raises
    ------
    GridError
        If an id is repeated. With ``conflicts="error"``, also if a link names no piece, or the
        links put one piece in two cells or two pieces in one. Its `pieces` and `links` are those
        at odds.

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
    drop = as_choice(conflicts, "conflicts", ("error", "drop")) == "drop"
    out = np.empty((3, len(source)), INT32)
    names: Array | int
    if ids is None:
        names, given = base, _narrowed(source) if drop else integers(source, _LINKS)
        translated = _place_by_index(given, base, out)
    else:
        own = admit(ids, _IDS)
        if len(own) != len(source):
            raise GridError(
                f"ids has {counted(len(own), 'id')}, but links has {len(source):,} rows"
            )
        if are_names(own):
            names, given = own.copy(), rows_named(source, own)
            translated = _place_by_index(given, 0, out)
        else:
            dtype = INT32 if source.dtype == INT32 == own.dtype else INT64
            names, given = np.array(integers(own, _IDS, dtype)), integers(source, _LINKS, dtype)
            translated = _place_by_id(given, names, out)
    if translated is not None:
        if drop:
            dropped = kernel.place_by_vote(translated, out)
            return Placement(out[0], out[1], out[2], names, dropped=dropped)
        # Placed again, since another thread may have changed the user's table in the meantime.
        if fault := kernel.add_opposites(translated) or kernel.place(translated, 0, out):
            raise Explainer(given, source, names, translated).error(fault)
    return Placement(out[0], out[1], out[2], names)


def _narrowed(links: Array) -> Grid:
    """As int32. A link too large for that names no piece, and is dropped like any such link."""
    try:
        return integers(links, _LINKS)
    except GridError:
        wide = integers(links, _LINKS, INT64)
    narrow = np.empty(wide.shape, INT32)
    for chunk in chunks(len(wide)):
        narrow[chunk] = np.where(wide[chunk] == wide[chunk].astype(INT32), wide[chunk], -2)
    return narrow


def _place_by_index(links: Grid, base: int, out: Grid) -> Grid | None:
    """Place a consistent table. For any other, return a copy whose links count from 0."""
    if not kernel.place(links, base, out):
        return None
    translated = np.empty(links.shape, INT32)
    kernel.translate_from_base(links, base, translated)
    return translated


def _place_by_id(links: Array, ids: Array, out: Grid) -> Grid | None:
    """The same for the user's own ids."""
    least, most = int(ids.min()), int(ids.max())
    if least < 0:
        index = first_index(ids < 0)
        raise _IDS.error(index, f"is {ids[index]}, but ids cannot be negative")
    translated = np.empty(links.shape, INT32)
    if (span := most - least + 1) <= _DENSE_SPAN * len(ids):
        _check_not_repeated(ids, kernel.translate_close_ids(ids, links, translated, least, span))
    else:
        hashed = kernel.IdHash(integers(ids, _IDS, INT64))
        _check_not_repeated(ids, hashed.repeated)
        wide = integers(links, _LINKS, INT64)
        if hashed.place(wide, out):
            return None
        hashed.translate(wide, translated)
    return translated if kernel.place(translated, 0, out) else None


def _check_not_repeated(ids: Array, repeated: int) -> None:
    if repeated >= 0:
        raise repeated_id(int(ids[repeated]), first_index(ids == ids[repeated])[0], repeated)
