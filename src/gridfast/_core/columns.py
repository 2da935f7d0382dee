"""The names that a table's columns may have, in a file's header or in a data frame."""

import re

# Each column's name, and its other spellings.
Spellings = dict[str, str]

LINK_COLUMNS: Spellings = {
    "id": "piece tile",
    "north": "n up top above",
    "south": "s down bottom below",
    "west": "w left",
    "east": "e right",
}
SEED_COLUMNS: Spellings = {"row": "r", "col": "column c", "size": "cells area"}


def column_named(title: str, spellings: Spellings) -> str | None:
    words = re.findall(r"[^\W_]+", title.lower())
    if len(words) == 2 and words[1] in ("id", "link", "neighbour", "neighbor", "piece"):
        words.pop()
    for name, others in spellings.items() if len(words) == 1 else ():
        if words[0] in (name, *others.split()):
            return name
    return None
