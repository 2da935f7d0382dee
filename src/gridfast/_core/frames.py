"""Data frames, whose columns have names.

None of their libraries is imported. Each is known by its methods.
"""

import warnings
from typing import Any

import numpy as np

from gridfast._core.columns import LINK_COLUMNS, ROW_COUNTER, Columns
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array


def table(frame: Any, columns: Columns, argument: str) -> Array | None:
    """A frame's plain columns, with the rows in the order of any ids. None for no frame."""
    if (found := _named_columns(frame, columns, argument)) is None:
        return None
    wanted = [name for name in columns.plain if name != "size"]
    if missing := [name for name in wanted if name not in found]:
        raise GridError(f"{argument}: no column is named {' or '.join(missing)}", argument=argument)
    rows = np.column_stack([found[name] for name in wanted])
    if "id" not in found:
        return rows
    order = np.argsort(ids := found["id"])
    if ids[order[0]] not in (0, 1) or (np.diff(ids[order]) != 1).any():
        raise GridError(
            f"{argument}: the ids of {counted(len(ids), 'piece')} must count from 0 or 1, each "
            "once; locate takes ids of your own",
            argument=argument,
        )
    return rows[order]


def links_and_ids(links: Any, ids: Any) -> tuple[Any, Any]:
    """The arguments of `locate`, where a frame may lack sides and hold the ids."""
    if (found := _named_columns(links, LINK_COLUMNS, "links", use_index=ids is None)) is None:
        return links, ids
    if ids is not None and "id" in found and not np.array_equal(ids, found["id"]):
        raise GridError("links has an id column, which differs from ids", argument="ids")
    none = np.full(len(links), -1, np.int8)
    sides = np.column_stack([found.get(side, none) for side in LINK_COLUMNS.plain])
    return sides, found.get("id", ids)


def column(frame: Any, columns: Columns, name: str) -> Array | None:
    """One column, such as the sizes beside seeds. None if there is none, or no frame."""
    names = list(map(columns.name_of, _titles(frame) or []))
    return _values(frame, names.index(name), np.nan) if name in names else None


def all_columns(frame: Any, argument: str) -> dict[Any, Array] | None:
    """By their titles, with NaN for each null. None for no frame."""
    if not hasattr(frame, "shape") or (titles := _raw_titles(frame)) is None:
        return None
    if twice := [title for at, title in enumerate(titles) if title in titles[:at]]:
        raise GridError(f"{argument} has two columns named {twice[0]!r}", argument=argument)
    return {title: _values(frame, at, np.nan) for at, title in enumerate(titles)}


def _raw_titles(frame: Any) -> list[Any] | None:
    titles = getattr(
        frame, "column_names" if hasattr(type(frame), "column_names") else "columns", None
    )
    return None if titles is None else list(titles)


def _titles(frame: Any) -> list[str] | None:
    return None if (titles := _raw_titles(frame)) is None else [str(t).strip() for t in titles]


def _named_columns(
    frame: Any, columns: Columns, argument: str, *, use_index: bool = True
) -> dict[str, Array] | None:
    """By the rules for a file's header. Titles that say nothing else go by position."""
    if (titles := _titles(frame)) is None or 0 in frame.shape:
        return None
    names: list[str | None] = [name for name in columns.plain if name != "size"]
    if len(titles) != len(names) or not columns.are_in_place(titles):
        try:
            names, note = columns.resolve(titles)
        except GridError as error:
            raise GridError(
                f"{argument}: {error}; its columns are {titles!s:.200}", argument=argument
            ) from None
        if note:
            warnings.warn(f"{argument}: {note}", stacklevel=2)
    sides = LINK_COLUMNS.plain
    found = {
        name: _values(frame, position, -1 if name in sides else np.nan)
        for position, name in enumerate(names)
        if name
    }
    if ROW_COUNTER in found and not (np.diff(found[ROW_COUNTER]) == 1).all():
        raise GridError(
            f"{argument}: the first column has no name and does not count the rows; name it"
        )
    index = getattr(frame, "index", None)  # pandas may hold the ids there
    if use_index and columns.name_of(str(getattr(index, "name", ""))) == "id":
        found.setdefault("id", np.asarray(index))
    if columns.choices:  # y stands for the row, and x for the column
        chosen = next(choice for choice in columns.choices if set(choice) <= set(found))
        if "lat" in chosen:
            raise GridError(
                f"{argument} has longitudes and latitudes; give rows and columns", argument=argument
            )
        return {plain: found[name] for plain, name in zip(columns.plain, chosen, strict=False)}
    return found


def _values(frame: Any, position: int, missing: float) -> Array:
    """A column, with `missing` for each null or NaN. Integers beside nulls stay exact."""
    if hasattr(frame, "iloc"):
        series = frame.iloc[:, position]
        nulls, present = series.isna(), series.dropna()
    elif hasattr(frame, "to_series"):
        series = frame.to_series(position)
        nulls, present = series.is_null(), series.drop_nulls()
    else:
        series = frame.column(position)
        nulls, present = series.is_null(), series.drop_null()
    nulls, present = np.asarray(nulls, bool), np.asarray(present)
    if not present.size:
        return np.full(len(nulls), missing)
    if present.dtype.kind == "u":
        present = present.astype(np.int64 if present.max() < 2**63 else object)
    elif present.dtype.kind == "f":
        present = np.where(np.isnan(present), missing, present)
    elif present.dtype.kind != "i":
        present = present.astype(object)
    values: Array = present
    if nulls.any():
        values = np.full(len(nulls), missing, np.result_type(present.dtype, missing))
        values[~nulls] = present
    return values
