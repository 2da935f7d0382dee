"""The tables of cells that commands read: seeds and bridges."""

from typing import Any

import numpy as np

from gridfast._core.columns import Columns, seed_columns
from gridfast._core.errors import GridError, by
from gridfast._core.types import Array, Index, Mask
from gridfast.cli._streams import read
from gridfast.io._document import Values
from gridfast.io._georeference import Georeference
from gridfast.io.text import points


def seeds(
    name: str, shape: Index, inside: Mask | None, where: Georeference | None
) -> tuple[Values, Array, Array | None]:
    """The table, the cell of each seed, and any sizes. The job judges what is not refused here."""
    where = where if where and (where.transform is not None or where.centres) else None
    columns = seed_columns(len(shape), on_map=bool(where))
    table, names = read(name, points.table, columns)
    found = dict(zip(names, np.asarray(table.array).T, strict=True))
    chosen = next(choice for choice in columns.choices if set(choice) <= set(found))
    cells = np.column_stack([found[name] for name in chosen])
    kind = chosen[-1]

    def refuse(faulty: Any, complaint: str) -> GridError:
        seed = int(faulty.argmax())
        place = ", ".join(f"{name} {found[name][seed]:.12g}" for name in chosen[::-1])
        at = f"at {place}" if kind != "col" else f"at {tuple(cells[seed].tolist())}"
        return table.error(seed * len(names), f"seed {seed + 1}, {at}, {complaint}")

    if kind == "lon" and not where:
        raise table.document.error(
            None, "seeds in longitude and latitude need a georeferenced raster"
        )
    if where and (
        kind == "lon" or (kind == "x" and (where.transform is not None or "x" in where.centres))
    ):
        if len(shape) == 3:
            raise table.document.error(None, "give the seeds of a volume as layer, row and col")
        y, x = cells.T.astype(float)
        if (bad := ~np.isfinite(x + y) | (kind == "lon") & (abs(y) > 90)).any():
            raise refuse(bad, "is no place on the map")
        try:
            cells = where.cells_at(kind, x, y, shape)
        except GridError as error:
            raise table.placed(None, error) from None
        if (off := ((cells < 0) | (cells >= shape)).any(axis=1)).any():
            raise refuse(off, f"is off the raster{_span(where, shape)}")
    if inside is not None and inside.any() and cells.dtype.kind == "i":
        on_grid: Any = ((cells >= 0) & (cells < shape)).all(axis=1)
        outside = on_grid & ~inside[tuple((cells * on_grid[:, None]).T)]
        if outside.any():
            nearest = _nearest(inside, cells[outside.argmax()], where)
            raise refuse(outside, f"is masked out; the nearest inside cell is {nearest}")
    return table, cells, found.get("size")


def bridges(name: str, ndim: int) -> tuple[Values, Array]:
    """The table, and the two cells of each bridge."""
    plain = tuple(f"{axis}{end}" for end in "12" for axis in ("layer", "row", "col")[-ndim:])
    table, names = read(name, points.table, Columns(plain, choices=(plain,)))
    ends = np.asarray(table.array)[:, list(map(names.index, plain))]
    if (ends != np.floor(ends)).any():
        raise table.error(
            int((ends != np.floor(ends)).any(axis=1).argmax()) * len(names),
            "a bridge joins cells, given as whole numbers",
        )
    return table, ends.clip(-1, 2**31).astype(np.int64).reshape(-1, 2, ndim)


def _span(where: Georeference, shape: Index) -> str:
    if where.transform is None:
        return f" of {by(shape)}"
    x, y = where.corners(shape)
    spans = (f"from {axis.min():.9g} to {axis.max():.9g}" for axis in (x, y))
    return ", where x runs {} and y {}".format(*spans)


def _nearest(inside: Mask, cell: Array, where: Georeference | None) -> str:
    cells = np.argwhere(inside)
    nearest = cells[np.square(cells - cell).sum(axis=1).argmin()].tolist()
    if not where or where.transform is None:
        return str(tuple(nearest))
    x, y = where.transform @ [nearest[-1] + 0.5, nearest[-2] + 0.5, 1]
    return f"{tuple(nearest)}, at x {x:.9g}, y {y:.9g}"
