"""`gridfast rebalance`."""

from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array
from gridfast.cli import _options
from gridfast.cli._rasters import Rasters
from gridfast.cli._streams import tell, warn

SUMMARY = "adjust regions to new weights, moving as little as it can"
EXAMPLE = """\
The input is a raster of labels from 1, with 0 or no data outside. A summary of
the regions, and of what moved, goes to standard error.

  input              --weights          output
  1 1 1 1 2 2 2 2    2 2 2 2 1 1 0 0    1 1 1 2 2 2 2 2

  gridfast rebalance zones.tif --weights population.tif -o new-zones.tif
  gridfast rebalance zones.tif --weights population.tif --parts 41 -o more.tif
  gridfast rebalance zones.tif --weights population.tif --seeds depots.csv -o new.tif"""


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command, _options.RASTER_FORMATS)
    text = "a raster of the new weights (default: all cells equal)"
    command.add_argument("--weights", action=_options.OneWeight, metavar="FILE", help=text)
    _options.add_parts(command, fractions=True, default=None)
    _options.add_tolerance(command)
    _options.add_rasters(command)
    _options.add_space(command)
    text = "a table of seeds, as grow reads; each region keeps its own, and stays near it"
    command.add_argument("--seeds", metavar="FILE", help=text)
    _options.add_style(command, default=None)


def run(options: Namespace) -> None:
    if options.seeds is not None and options.style == "short":
        options.refuse("--seeds keeps regions round; give either --seeds or --style short")
    rasters = Rasters(options, labels=options.file, weights=options.weights)
    seeds = None if options.seeds is None else _seeds(rasters, options)
    weights = np.ones(rasters.shape, bool) if rasters.weights is None else rasters.weights
    with rasters.reporting():
        labels = gridfast.rebalance(
            rasters.labels,
            weights,
            options.parts,
            mask=rasters.mask,
            tolerance=options.tolerance,
            wrap=rasters.wrap,
            bridges=rasters.bridges,
            seeds=seeds,
            style=options.style,
            strict=options.strict,
        )
        rasters.summarise(labels, options.parts)
        in_pieces = int(np.count_nonzero(rasters.measure(rasters.labels).pieces > 1))
    if in_pieces:
        tell(
            f"the input had {counted(in_pieces, 'region')} in pieces; "
            "if it was made with --bridges or --wrap, give the same here"
        )
    tell(_moves(rasters.labels, labels, np.ma.getdata(weights)))
    rasters.save(labels)


def _seeds(rasters: Rasters, options: Namespace) -> Array:
    """The regions share all the weight, so they cannot have the sizes that `grow` takes."""
    cells, sizes = rasters.seeds(options.seeds)
    if sizes is not None:
        if options.parts is None:
            raise GridError(
                "--seeds has a size column, but the regions share all the weight; "
                f"give their shares with --parts, or --parts {len(cells)} for equal ones"
            )
        warn("the size column of --seeds is not used; --parts gives the shares")
    return cells


def _moves(before: Array, after: Array, weights: Array) -> str:
    moved = (before != after) & (before > 0) & (after > 0)
    total = weights.sum(dtype=float, where=after > 0)
    share = weights.sum(dtype=float, where=moved) / total if total else 0
    return f"moved {share:.2%} of the weight, in {np.count_nonzero(moved):,} of the cells"
