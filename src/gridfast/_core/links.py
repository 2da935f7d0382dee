"""How messages speak of a table of links."""

from gridfast._core.errors import GridError

DIRECTIONS = ("north", "south", "west", "east")

Link = tuple[int, str, int]
"""A piece, a direction, and the neighbour that lies that way."""


def spell_link(link: Link) -> str:
    return f"the {link[1]} link of piece {link[0]} is {link[2]}"


def range_error(link: Link, pieces: int, base: int, *, fits_other_base: bool) -> GridError:
    """For a link to no piece, in a table whose ids count up from `base`."""
    piece, direction, neighbour = link
    message = f"{spell_link(link)}, but ids run from {base} to {base + pieces - 1}"
    if fits_other_base:
        message += f"; the table looks {1 - base}-based, so set base to {1 - base}"
    elif neighbour <= 0:
        message += "; write -1 for no neighbour"
    index = piece - base, DIRECTIONS.index(direction)
    return GridError(message, argument="links", index=index, pieces=(piece,), links=(link,))
