"""`gridfast grow`."""

from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.columns import seed_columns
from gridfast._core.errors import GridError
from gridfast._core.scalars import as_shape
from gridfast._regions.grow import even_sizes
from gridfast.cli._options import add_files, add_mask, add_seed, fraction, positive
from gridfast.cli._rasters import read_mask, reporting
from gridfast.cli._streams import read, target
from gridfast.io._document import Values
from gridfast.io._output import save
from gridfast.io.text.seeds import seeds as read_seeds

SUMMARY = "grow connected regions of given sizes from seeds"
EXAMPLE = """\
The input has the row, column and size of one seed on each line, counted from 0.
Without sizes, and without --size, the seeds share the whole space equally.

  input, with --shape 1 6     or as CSV        output
  0 0 2                       row,col,size     1 1 0 2 2 2
  0 5 3                       0,0,2
                              0,5,3"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    space = command.add_mutually_exclusive_group(required=True)
    sides = "ROWS", "COLS"
    space.add_argument("--shape", type=positive, nargs=2, metavar=sides, help="an open grid")
    add_mask(space)
    add = command.add_argument
    add("--size", type=positive, metavar="N", help="the cells of every region")
    add("--roughness", type=fraction, default=0.0, metavar="R", help="0 (compact) to 1 (ragged)")
    add_seed(command)


def run(options: Namespace) -> None:
    space = as_shape(options.shape) if options.mask is None else read_mask(options)
    table, names = read(options.file, read_seeds, seed_columns())
    columns = np.asarray(table.array)
    seeds = columns[:, [names.index("row"), names.index("col")]]
    sizes = options.size
    if "size" in names:
        if sizes:
            raise table.document.error(None, "it gives sizes, and so does --size; keep one of them")
        sizes = columns[:, names.index("size")]
    with reporting(options, lambda error: _blame_seed(error, table)):
        sizes = even_sizes(space, seeds) if sizes is None else sizes
        labels = gridfast.grow(space, seeds, sizes, roughness=options.roughness, rng=options.seed)
    save(target(options.output), labels)


def _blame_seed(error: GridError, table: Values) -> GridError:
    if error.argument in ("seeds", "sizes") and error.index:
        return table.placed(error.index[0] * table.shape[1], error)
    return table.placed(None, error)
