"""Checks on the small arguments: counts, shapes, shares. None of them needs NumPy."""

from __future__ import annotations

from math import gcd
from operator import index

from gridfast._core.errors import GridError, by, check_cell_count, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_SHARE_SUM = 2**63 - 1


def as_int(value: Any, name: str, *, least: int | None = None) -> int:
    """An integer argument. Booleans and floats are the wrong kind of object."""
    if type(value) is not int:
        if type(value).__name__ in ("bool", "bool_") or not hasattr(value, "__index__"):
            raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
        value = index(value)
    number: int = value
    if least is not None and number < least:
        raise GridError(f"{name} must be at least {least}, not {number}")
    return number


def as_whole(value: Any, name: str) -> int:
    """A share or a size: a whole number from 1, which may be a float as it may in an array."""
    if hasattr(value, "is_integer") and not hasattr(value, "__index__"):
        if not value.is_integer():
            raise GridError(f"{name} is {value}, not a whole number")
        value = int(value)
    return as_int(value, name, least=1)


def as_fraction(value: Any, name: str) -> float:
    if not 0 <= _as_number(value, name) <= 1:
        raise GridError(f"{name} must lie between 0 and 1, not {value}")
    return float(value)


def as_amount(value: Any, name: str) -> float:
    """From 0 to infinity. An integer stays exact."""
    if not _as_number(value, name) >= 0:
        raise GridError(f"{name} must be 0 or more, not {value}")
    return value if isinstance(value, int) else float(value)


def _as_number(value: Any, name: str) -> Any:
    if not hasattr(value, "__float__") or getattr(value, "size", 1) != 1:
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    return value


def as_flag(value: Any, name: str) -> bool:
    """True or False. Text such as "no" would otherwise count as true."""
    if is_sequence(value) or value not in (True, False):
        raise TypeError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


def as_base(base: Any) -> int:
    number = base if type(base) is int else as_int(base, "base")
    if number not in (0, 1):
        raise GridError(f"base is the id of the first piece and must be 0 or 1, not {number}")
    return number


def as_choice(value: Any, name: str, choices: tuple[str, ...]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    *others, last = (f'"{choice}"' for choice in choices)
    kind = GridError if isinstance(value, str) else TypeError
    raise kind(f"{name} must be {', '.join(others)} or {last}, not {value!r:.40}")


def as_shape(shape: Any, name: str = "shape") -> tuple[int, int]:
    """(rows, columns), from a pair or from the side of a square."""
    sides = list(shape) if is_sequence(shape) else [shape, shape]
    if len(sides) != 2:
        raise GridError(f"{name} must be (rows, columns), but has {counted(len(sides), 'number')}")
    rows, cols = (as_int(side, f"each side of {name}", least=1) for side in sides)
    check_cell_count(rows * cols, f"a grid of {by((rows, cols))}")
    return rows, cols


def as_parts(parts: Any, cells: int) -> tuple[int, list[int] | None]:
    """The number of parts and their shares in lowest terms, or None for equal shares."""
    if type(parts) is int and 0 < parts <= cells:
        return parts, None
    listed = is_sequence(parts)
    count = len(parts) if listed else as_int(parts, "parts", least=1)
    if count > cells:
        raise GridError(
            f"{count:,} parts do not fit in {counted(cells, 'cell')}: every part needs a cell"
        )
    if not listed:
        return count, None
    if count == 0:
        raise GridError("parts is empty: give a count, or one share for each part")
    shares = [
        share if type(share) is int and share > 0 else as_whole(share, f"the share of part {part}")
        for part, share in enumerate(parts, 1)
    ]
    divisor = gcd(*shares)
    shares = [share // divisor for share in shares]
    if sum(shares) > MAX_SHARE_SUM:
        raise GridError("the shares in parts sum to more than 2^63 - 1; scale them down")
    return count, shares


def is_sequence(value: Any) -> bool:
    if isinstance(value, str | bytes | dict | set | frozenset):
        return False
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) != 0
