"""The header rules of a table, whether it is a file or a data frame."""

import re
from functools import cache

from gridfast._core.errors import GridError

ROW_COUNTER = "unnamed row counter"

_OTHER_NAMES = {
    "id": "piece tile",
    "north": "n up top above",
    "south": "s down bottom below",
    "west": "w left",
    "east": "e right",
    "layer": "level",
    "row": "r",
    "col": "column c",
    "size": "cells area",
    "lon": "long longitude lng",
    "lat": "latitude",
    "cell": "vertex node feature",
}
_SUFFIXES = ("id", "link", "neighbour", "neighbor", "piece", "coord", "coordinate")


class Columns:
    """The columns of one kind of table.

    `plain` is their order without a header, and `others` may be named too. `choices` are sets of
    columns that stand for one another: the first that a header has in full is read. `text` is the
    title of a column that is read as text, if there is one.
    """

    def __init__(
        self,
        plain: tuple[str, ...],
        others: str = "",
        choices: tuple[tuple[str, ...], ...] = (),
        text: str | None = None,
    ) -> None:
        self.plain, self.choices, self.text = plain, choices, text
        self.known = list(dict.fromkeys([*others.split(), *plain, *sum(choices, ())]))
        self._names = {
            word: name
            for name in self.known
            for word in (name, *_OTHER_NAMES.get(name, "").split())
        }

    def name_of(self, title: str) -> str | None:
        # A byte that is not UTF-8 is some letter.
        words = "".join(c if c.isalnum() or "\udc80" <= c <= "\udcff" else " " for c in title[:200])
        first, *rest = words.lower().split() or [""]
        return self._names.get(first) if not rest or " ".join(rest) in _SUFFIXES else None

    def are_in_place(self, titles: list[str]) -> bool:
        """Whether going by position would contradict none of the titles."""
        names = map(self.name_of, titles)
        return all(name in (None, plain) for name, plain in zip(names, self.plain, strict=False))

    def resolve(self, titles: list[str]) -> tuple[list[str | None], str]:
        """Each column's name, or None for one that is skipped, and any warning about those."""
        names = [self.name_of(title) for title in titles]
        if self.choices:
            chosen = next((choice for choice in self.choices if set(choice) <= set(names)), None)
            if not chosen:
                wanted = "; or ".join(", ".join(c[:-1]) + f" and {c[-1]}" for c in self.choices)
                raise GridError(f"it needs the columns {wanted}")
            unused = set(sum(self.choices, ())) - set(chosen)
            names = [None if name in unused else name for name in names]
        for name in self.known:
            if names.count(name) > 1:
                raise GridError(f"two columns are named {name}")
        skipped = [t for t, name in zip(titles, names, strict=True) if not (name or is_unnamed(t))]
        skipped = [title for title in skipped[titles[0] == "#" :] if title.lower() != self.text]
        listed = ", ".join(f"{title!r:.40}" for title in skipped[:5])
        listed += f" and {len(skipped) - 5:,} more" * (len(skipped) > 5)
        listed += f"; the known ones are {', '.join(self.known)}"
        noun = "columns" if len(skipped) > 1 else "column"
        # Without an id column, another could be the ids, unless it only counts the rows.
        if "id" in self.known and "id" not in names:
            if skipped:
                raise GridError(f"unknown {noun} {listed}")
            names[0] = names[0] or ROW_COUNTER
        return names, f"skipping the {noun} {listed}" if skipped else ""


def is_unnamed(title: str) -> bool:
    """As the row labels of pandas and R are, once saved and perhaps read back."""
    return not title or bool(re.fullmatch(r"Unnamed: \d+|__index_level_\d__", title))


LINK_COLUMNS = Columns(("north", "south", "west", "east"), "id")


def axes_of(ndim: int) -> tuple[str, ...]:
    return ("layer", "row", "col")[-ndim:] if ndim > 1 else ("cell",)


@cache
def seed_columns(ndim: int = 2, *, on_map: bool = False, text: str | None = None) -> Columns:
    """x is the column and y the row, unless the space has map coordinates."""
    cell = axes_of(ndim)
    places = [("y", "x"), ("lat", "lon")] if ndim < 3 else [("z", "y", "x")]
    choices = cell, *(places[::-1] if on_map else places)
    return Columns((*cell, "size"), "", choices, text)
