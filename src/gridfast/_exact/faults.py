"""A kernel's fault, put into words for the library and the command line alike."""

from enum import Enum, auto
from types import SimpleNamespace

from gridfast._core.errors import GridError, by, counted, in_item
from gridfast._core.links import DIRECTIONS, range_error, spell_link

_TRY_LOCATE = "locate places pieces from incomplete links"


class Reason(Enum):
    CHANGED = auto()
    OUT_OF_RANGE = auto()
    REPEATED = auto()
    OTHER_BASE = auto()
    OTHER_SHAPE = auto()
    OWN_NEIGHBOUR = auto()
    NOT_MUTUAL = auto()
    CYCLE = auto()
    HOLE = auto()
    OVERHANG = auto()
    MISPLACED = auto()
    STRAY = auto()


class Fault(SimpleNamespace):
    """The struct of faults.pxd, which says what each field holds."""

    reason: Reason
    item: int
    entry: int
    value: int
    earlier_entry: int
    other_piece: int
    joined: int
    cols: int

    def in_batch(self, error: GridError, batched: bool) -> GridError:
        """An error about one grid, placed in its item if the input was a batch."""
        if batched and error.index is not None:
            error.index = (self.item, *error.index)
        return in_item(error, self.item if batched else None)


def fill_error(fault: Fault, side: int) -> GridError:
    found = f"entry {fault.entry} is"
    if fault.reason is Reason.REPEATED:
        found = f"entries {fault.earlier_entry} and {fault.entry} are both"
    return GridError(
        f"diagonal: {found} {fault.value}, but it must be a permutation of 1..{side}",
        argument="diagonal",
        index=(fault.entry,),
    )


def cut_error(fault: Fault, cols: int) -> GridError:
    if fault.reason is Reason.CHANGED:
        return GridError("weights changed while they were being read", argument="weights")
    cell = divmod(fault.entry, cols)
    return GridError(
        f"weights: cell {cell} is {fault.value}, but weights must lie in 0..2^31 - 1",
        argument="weights",
        index=cell,
    )


def shape_error(fault: Fault, pieces: int, wanted: str, wanted_cols: int) -> GridError:
    return GridError(
        f"the links form a grid of {by((pieces // fault.cols, fault.cols))}, "
        f"but {wanted} is {by((pieces // wanted_cols, wanted_cols))}"
    )


def assemble_error(fault: Fault, pieces: int, base: int) -> GridError:
    if fault.reason is Reason.CHANGED:
        return GridError("links changed while they were being read", argument="links")
    row, side = divmod(fault.entry, 4)
    piece, direction, neighbour = row + base, DIRECTIONS[side], fault.value
    involved = [piece, neighbour]
    links = [(piece, direction, neighbour)]
    link = spell_link(links[0])
    match fault.reason:
        case Reason.OUT_OF_RANGE | Reason.OTHER_BASE:
            other_base = fault.reason is Reason.OTHER_BASE
            return range_error(links[0], pieces, base, fits_other_base=other_base)
        case Reason.OWN_NEIGHBOUR:
            message = f"{link}, the piece itself"
        case Reason.NOT_MUTUAL:
            involved.append(fault.other_piece)
            links.append((neighbour, DIRECTIONS[side ^ 1], fault.other_piece))
            message = f"{link}, but {spell_link(links[1])}"
            if fault.other_piece == -1:
                message += f"; {_TRY_LOCATE}"
        case Reason.CYCLE:
            message = f"{link}, and going on {direction} leads round in a cycle"
        case Reason.HOLE:
            message = f"{link}, which leaves a hole or a ragged edge; {_TRY_LOCATE}"
        case Reason.OVERHANG:
            message = f"{link}, beyond the edge of the rectangle; {_TRY_LOCATE}"
        case Reason.MISPLACED:
            involved.append(fault.other_piece)
            message = f"{link}, but the other links put piece {fault.other_piece} there"
        case _:
            message = (
                f"piece {piece}, whose {direction} link is {neighbour}, is not joined to the "
                f"rectangle of {counted(fault.joined, 'piece')} that holds piece {base}; "
                "locate places separate groups"
            )
    known = tuple(dict.fromkeys(each for each in involved if each != -1))
    return GridError(message, argument="links", index=(row, side), pieces=known, links=tuple(links))
