"""A kernel's status and position, put into words for the library and the command line alike."""

from gridfast._core.errors import GridError, by, counted
from gridfast._core.links import DIRECTIONS, range_error, spell_link

Fault = tuple[int, str, int, int, int, int]
"""The batch item, the name of the fault and four numbers whose meaning depends on that name."""

_TRY_LOCATE = "locate places pieces from incomplete links"


def fill_error(fault: Fault, side: int) -> GridError:
    _, name, entry, value, earlier, _ = fault
    rule = f"it must be a permutation of 1..{side}"
    if name == "repeated":
        return GridError(f"diagonal: entries {earlier} and {entry} are both {value}, but {rule}")
    return GridError(f"diagonal: entry {entry} is {value}, but {rule}")


def cut_error(fault: Fault, cols: int) -> GridError:
    _, name, cell, value, _, _ = fault
    if name == "changed":
        return GridError("weights changed while they were being read")
    return GridError(
        f"weights: cell {divmod(cell, cols)} is {value}, but weights must lie in 0..2^31 - 1"
    )


def shape_error(pieces: int, cols: int, wanted: str, wanted_cols: int) -> GridError:
    return GridError(
        f"the links form a grid of {by((pieces // cols, cols))}, "
        f"but {wanted} is {by((pieces // wanted_cols, wanted_cols))}"
    )


def assemble_error(fault: Fault, pieces: int, base: int) -> GridError:
    _, name, piece, side, target, other = fault
    if name == "changed":
        return GridError("links changed while they were being read")
    direction, opposite = DIRECTIONS[side], DIRECTIONS[side ^ 1]
    involved = [piece, target]
    links = [(piece, direction, target)]
    link = spell_link(links[0])
    if name in ("out of range", "other base"):
        return range_error(links[0], pieces, base, fits_other_base=name == "other base")
    if name == "own neighbour":
        message = f"{link}, the piece itself"
    elif name == "not mutual":
        involved.append(other)
        links.append((target, opposite, other))
        message = f"{link}, but {spell_link(links[1])}"
        if other == -1:
            message += f"; {_TRY_LOCATE}"
    elif name == "cycle":
        message = f"{link}, and going on {direction} leads round in a cycle"
    elif name == "hole":
        message = f"{link}, which leaves a hole or a ragged edge; {_TRY_LOCATE}"
    elif name == "overhang":
        message = f"{link}, beyond the edge of the rectangle; {_TRY_LOCATE}"
    elif name == "misplaced":
        involved.append(other)
        message = f"{link}, but the other links put piece {other} there"
    else:
        message = (
            f"piece {piece}, whose {direction} link is {target}, is not joined to the rectangle "
            f"of {counted(other, 'piece')} that holds piece {base}; locate places separate groups"
        )
    known = tuple(dict.fromkeys(each for each in involved if each != -1))
    return GridError(message, pieces=known, links=tuple(links))
