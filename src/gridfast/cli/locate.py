"""`gridfast locate`."""

from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.arrays import first_index
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array
from gridfast.cli._options import add_base, add_files, positive
from gridfast.cli._streams import read, target, warn
from gridfast.io._formats import MAPS, PICTURES, format_of
from gridfast.io._output import save
from gridfast.io._read import links_and_ids
from gridfast.io.text.links import pieces

SUMMARY = "place pieces from incomplete links"
EXAMPLE = """\
The input is what assemble reads. With a header, ids may be any numbers and
sides may be left out.

  input             output               with --grid
  id,south,east     id,group,row,col     10 20
  10,,20            10,1,0,0             -1 30
  20,30,            20,1,0,1
  30,,              30,1,1,1"""

_PLACEMENT_COLUMNS = "id", "group", "row", "col"


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    add_base(command)
    add = command.add_argument
    add("--grid", action="store_true", help="write a grid of ids, with -1 in the holes")
    add("--group", type=positive, metavar="G", help="the group for the grid or picture (default 1)")


def run(options: Namespace) -> None:
    table, names = read(options.file, pieces, options.base)
    links, ids = links_and_ids(np.asarray(table.array), names)
    own_ids = np.arange(len(links)) + options.base if ids is None else ids
    try:
        found = gridfast.locate(links, ids=ids, base=options.base)
    except GridError as error:
        raise table.placed(_entry_at_fault(error, own_ids, names), error) from None
    format = format_of(options.output)
    if not (options.grid or options.group or format in (*PICTURES, *MAPS)):
        rows = np.column_stack([own_ids, found.group, found.row, found.col])
        format = "csv" if format == "text" else format
        save(target(options.output), rows, format, header=_PLACEMENT_COLUMNS)
        return
    grid = found.grid(options.group or 1)
    if not options.group and (others := int(found.group.max()) - 1):
        warn(f"this is group 1, which leaves out {counted(others, 'other')}; choose with --group")
    save(target(options.output), grid, blank=(-1,))


def _entry_at_fault(error: GridError, ids: Array, names: list[str]) -> int | None:
    if error.links:
        piece, side, _ = error.links[-1]
        column = names.index(side)
        return first_index(ids == piece)[0] * len(names) + column
    if "id" not in names:
        return None
    # A repeated id is at fault the second time; the only other bad id is a negative one.
    row = np.flatnonzero(ids == error.pieces[0])[1] if error.pieces else ids.argmin()
    return int(row) * len(names) + names.index("id")
