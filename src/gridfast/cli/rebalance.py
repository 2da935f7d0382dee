"""`gridfast rebalance`."""

from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.errors import GridError, counted
from gridfast._core.types import Array
from gridfast._regions.roughness import looks_round
from gridfast.cli import _options
from gridfast.cli._inputs import Inputs
from gridfast.cli._spaces import read_inputs
from gridfast.cli._streams import tell, warn

SUMMARY = "adjust regions to new weights, moving as little as it can"
EXAMPLE = """\
The input is a raster of labels from 1, with 0 or no data outside. A summary of
the regions, and of what moved, goes to standard error.

  input              --weights          output
  1 1 1 1 2 2 2 2    2 2 2 2 1 1 0 0    1 1 1 2 2 2 2 2

  gridfast rebalance zones.tif --weights population.tif -o new-zones.tif
  gridfast rebalance districts.gpkg --weights POP2030 --parts 41 -o more.gpkg
  gridfast rebalance mesh.graph --labels mesh.part -o new.part
  gridfast rebalance zones.tif --weights population.tif --seeds depots.csv -o new.tif"""


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command, _options.SPACE_FORMATS)
    text = "a raster of the new weights, or a layer's column (default: all cells equal)"
    _options.add_one_weight(command, "NAME", text)
    text = "the column of a layer that holds them (default label), or a file of labels or parts"
    command.add_argument("--labels", metavar="NAME", help=text)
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
    inputs = read_inputs(options)
    seeds = None if options.seeds is None else _seeds(inputs, options)
    weights = np.ones(inputs.shape, bool) if inputs.weights is None else inputs.weights
    with inputs.reporting():
        labels = gridfast.rebalance(
            inputs.labels,
            weights,
            options.parts,
            mask=inputs.mask,
            tolerance=options.tolerance,
            seeds=seeds,
            style=options.style,
            strict=options.strict,
            units=inputs.units,
            within=inputs.within,
            **inputs.touching(on_ground=seeds is not None or _is_round(inputs, options.style)),
        )
        inputs.summarise(labels, options.parts)
        in_pieces = int(np.count_nonzero(inputs.measure(inputs.labels).pieces > 1))
    if in_pieces:
        tell(
            f"the input had {counted(in_pieces, 'region')} in pieces; "
            "if it was made with --bridges or --wrap, give the same here"
        )
    tell(_moves(inputs.labels, labels, np.ma.getdata(weights)))
    inputs.save(labels)


def _is_round(inputs: Inputs, style: str | None) -> bool:
    return style == "round" if style else looks_round(inputs.labels)


def _seeds(inputs: Inputs, options: Namespace) -> Array:
    """The regions share all the weight, so they cannot have the sizes that `grow` takes."""
    cells, sizes = inputs.seeds()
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
