"""`gridfast locate`."""

import dataclasses
import os
from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.errors import GridError, counted
from gridfast._core.links import DIRECTIONS
from gridfast._core.types import Array
from gridfast.cli._options import add_base, add_files, positive
from gridfast.cli._streams import read, target, tell, warn
from gridfast.io._formats import MAPS, PICTURES, SEPARATORS, format_of
from gridfast.io._output import save, save_rows
from gridfast.io.text.pieces import links_and_ids, pieces

SUMMARY = "place pieces from incomplete links"
EXAMPLE = """\
The input is what assemble reads. With a header, ids may be any numbers, or text
such as file names, and sides may be left out.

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
    text = "stop at links that contradict each other (the default), or drop the least confirmed"
    add("--conflicts", choices=("error", "drop"), default="error", help=text)
    add("--dropped", metavar="FILE", help="list the dropped links there, as CSV or .tsv")


def run(options: Namespace) -> None:
    if options.dropped is not None:
        _check_dropped(options)
    cells, table, names = read(options.file, pieces, options.base)
    links, ids = links_and_ids(cells, names)
    are_names = links.dtype == object
    own_ids = np.arange(len(links)) + options.base if ids is None else ids
    format = format_of(options.output)
    if are_names and format not in (*SEPARATORS, *PICTURES):
        raise table.document.error(None, f"its ids are text, which .{format} cannot hold; use .csv")
    try:
        found = gridfast.locate(links, ids=ids, base=options.base, conflicts=options.conflicts)
    except GridError as error:
        raise table.placed(_entry_at_fault(error, names), error) from None
    if options.conflicts == "drop":
        _tell_dropped(len(found.dropped), int(np.count_nonzero(links != ("" if are_names else -1))))
    if options.dropped is not None:
        rows, sides = found.dropped.T
        columns = own_ids[rows], np.array(DIRECTIONS)[sides], links[rows, sides]
        _save(options.dropped, ("id", "side", "neighbour"), columns)
    if not (options.grid or options.group or format in (*PICTURES, *MAPS)):
        _save(options.output, _PLACEMENT_COLUMNS, (own_ids, found.group, found.row, found.col))
        return
    if are_names and format not in SEPARATORS:  # which shows the pieces' rows, from 1
        found = dataclasses.replace(found, _ids=1)
    grid = found.grid(options.group or 1)
    if not options.group and (others := int(found.group.max()) - 1):
        warn(f"this is group 1, which leaves out {counted(others, 'other')}; choose with --group")
    if grid.dtype == object:
        save_rows(target(options.output), grid.tolist())
    else:
        save(target(options.output), grid, blank=(-1,))


def _entry_at_fault(error: GridError, names: list[str]) -> int | None:
    if error.index is None:
        return None
    column = DIRECTIONS[error.index[1]] if error.argument == "links" else "id"
    return error.index[0] * len(names) + names.index(column)


def _check_dropped(options: Namespace) -> None:
    if options.conflicts != "drop":
        options.refuse("--dropped needs --conflicts drop")
    if format_of(options.dropped) not in SEPARATORS:
        options.refuse("--dropped writes text; name a .csv or .tsv file")
    in_use = [options.output] if options.file == "-" else [options.output, options.file]
    if os.path.realpath(options.dropped) in map(os.path.realpath, in_use):
        options.refuse("--dropped needs a file of its own, not the input or the output")


def _tell_dropped(dropped: int, links: int) -> None:
    tell(f"dropped {dropped:,} of {counted(links, 'link')}")
    if 2 * dropped > links:
        warn("most links were dropped; check --base, the ids and the order of the columns")


def _save(name: str, titles: tuple[str, ...], columns: tuple[Array, ...]) -> None:
    if all(each.dtype.kind == "i" for each in columns):  # which a kernel prints
        format = "csv" if format_of(name) == "text" else None
        save(target(name), np.column_stack(columns), format, header=titles)
    else:
        save_rows(target(name), [titles, *zip(*(each.tolist() for each in columns), strict=True)])
