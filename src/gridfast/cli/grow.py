"""`gridfast grow`."""

from argparse import ArgumentParser, Namespace

import gridfast
from gridfast._core.errors import GridError
from gridfast._regions.grow import even_sizes
from gridfast.cli._options import add_files, add_rasters, add_seed, fraction, positive
from gridfast.cli._rasters import Rasters

SUMMARY = "grow connected regions of given sizes from seeds"
EXAMPLE = """\
The input has the row, column and size of one seed on each line, counted from 0.
With a header, the seeds of a georeferenced raster may be lon, lat or x, y.
Without sizes, and without --size, the seeds share the whole space equally.

  input, with --shape 1 6     or as CSV        output
  0 0 2                       row,col,size     1 1 0 2 2 2
  0 5 3                       0,0,2
                              0,5,3"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    add = command.add_argument
    add("--shape", type=positive, nargs=2, metavar=("ROWS", "COLS"), help="an open grid")
    add_rasters(command)
    add("--size", type=positive, metavar="N", help="the cells of every region")
    add("--roughness", type=fraction, default=0.0, metavar="R", help="0 (compact) to 1 (ragged)")
    add_seed(command)


def run(options: Namespace) -> None:
    if bool(options.shape) == (options.mask is not None):
        options.refuse("give the space, with either --shape or --mask")
    rasters = Rasters(options)
    space = rasters.shape if rasters.inside is None else rasters.inside
    seeds, sizes = rasters.seeds(options.file)
    with rasters.reporting():
        if sizes is not None and options.size:
            raise GridError("it gives sizes, and so does --size; keep one of them")
        sizes = options.size or (even_sizes(space, seeds) if sizes is None else sizes)
        labels = gridfast.grow(space, seeds, sizes, roughness=options.roughness, rng=options.seed)
    rasters.save(labels)
