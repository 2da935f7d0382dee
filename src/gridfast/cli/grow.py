"""`gridfast grow`."""

from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array, Mask
from gridfast._regions.grow import even_sizes
from gridfast.cli import _options
from gridfast.cli._rasters import Rasters
from gridfast.cli._streams import tell

SUMMARY = "grow connected regions of given sizes or weights from seeds"
EXAMPLE = """\
The input has the row, column and size of one seed on each line, counted from 0.
With a header, the seeds of a georeferenced raster may be lon, lat or x, y.
Without sizes, and without --size, the seeds share the whole space. A summary
of the regions goes to standard error.

  input, with --shape 1 6     or as CSV        output
  0 0 2                       row,col,size     1 1 0 2 2 2
  0 5 3                       0,0,2
                              0,5,3

  gridfast grow depots.csv --weights population.tif --bridges auto -o territories.tif"""


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command)
    add = command.add_argument
    add("--shape", type=_options.positive, nargs=2, metavar=("ROWS", "COLS"), help="an open grid")
    add(
        "--weights",
        action=_options.OneWeight,
        metavar="FILE",
        help="a raster of what each cell weighs",
    )
    add("--cost", metavar="FILE", help="a raster of how slow each cell is to cross")
    _options.add_rasters(command)
    _options.add_space(command)
    text = "the cells of every region; with --weights, its weight"
    add("--size", type=_options.amount, metavar="N", help=text)
    text = "in place of sizes, a share for each seed"
    add("--shares", type=_options.shares, metavar="1,2,1", help=text)
    _options.add_tolerance(command)
    _options.add_roughness(command)


def run(options: Namespace) -> None:
    if options.shape and options.mask is not None:
        options.refuse("give the space with either --shape or --mask")
    if not options.shape and (options.mask, options.weights, options.cost) == (None,) * 3:
        options.refuse("give the space, with --shape, --mask, --weights or --cost")
    if isinstance(options.size, float) and options.weights is None:
        options.refuse("without --weights, --size counts cells, and must be a whole number")
    rasters = Rasters(options, weights=options.weights, cost=options.cost)
    space = rasters.shape if rasters.inside is None else rasters.inside
    seeds, sizes = rasters.seeds(options.file)
    weights = None if rasters.weights is rasters.mask else rasters.weights
    with rasters.reporting():
        if sizes is not None and (options.size or options.shares):
            flag = "--size" if options.size else "--shares"
            raise GridError(f"it gives sizes, and so does {flag}; keep one of them")
        sizes = asked = options.size or sizes
        given = sizes, options.shares, weights, rasters.cost, rasters.bridges, rasters.wrap or None
        if all(option is None for option in given):
            sizes = even_sizes(space, seeds)  # so that no region exceeds its share
        labels = gridfast.grow(
            space,
            seeds,
            sizes,
            shares=options.shares,
            weights=weights,
            tolerance=options.tolerance,
            cost=rasters.cost,
            wrap=rasters.wrap,
            bridges=rasters.bridges,
            roughness=options.roughness,
            rng=options.seed,
            strict=options.strict,
        )
        # Seeds in separate pieces share only their own, so they have no common target.
        has_targets = asked is not None or rasters.measure(labels > 0).pieces.max() == 1
        is_soft = weights is not None and has_targets
        rasters.summarise(labels, options.shares, asked, is_soft=is_soft)
        _tell_of_unclaimed(labels, rasters.inside, weights)
    rasters.save(labels)


def _tell_of_unclaimed(labels: Array, inside: Mask | None, weights: Array | None) -> None:
    space = True if inside is None else inside
    unclaimed = (labels == 0) & space
    if not (cells := int(np.count_nonzero(unclaimed))):
        return
    message = f"in no region: {counted(cells, 'cell')}"
    values = None if weights is None else np.ma.getdata(weights)
    if values is not None and (total := values.sum(dtype=float, where=space)):
        message += f", with {values.sum(dtype=float, where=unclaimed) / total:.2%} of the weight"
    tell(message)
