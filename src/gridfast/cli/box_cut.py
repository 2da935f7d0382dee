"""`gridfast box-cut`."""

from argparse import ArgumentParser, Namespace
from math import inf

import gridfast
from gridfast._core.columns import axes_of
from gridfast._core.errors import counted
from gridfast._regions.box_cut import Boxes
from gridfast.cli import _options
from gridfast.cli._inputs import Files
from gridfast.cli._rasters import Rasters
from gridfast.cli._streams import target, tell
from gridfast.io._formats import SEPARATORS, format_of
from gridfast.io._output import save_table

SUMMARY = "cover a raster with rectangles of nearly equal weight"
EXAMPLE = """\
The input is what partition reads. Text, CSV and TSV output is a table of boxes,
whose cells count from 0 and stop short of each stop. Other formats get labels.

  input, with --nodata -9     output
  1 1 1 1 -9                  box,row_start,row_stop,col_start,col_stop,weight
  1 1 1 1 -9                  1,0,2,0,2,4
                              2,0,2,2,4,4

  gridfast box-cut ocean.nc --inside 1 1 --parts 256 --outside 1 -o ranks.csv"""

_weight = _options.numbers_that(lambda n: 0 <= n < inf, "a weight from 0 up")


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command, _options.RASTER_FORMATS)
    add = command.add_argument
    add("--parts", type=_options.positive, default=2, metavar="K", help="boxes (default 2)")
    text = "the weight of an outside cell within a box (default 0)"
    add("--outside", type=_weight, default=0, metavar="W", help=text)
    text = "cut across the whole grid, into at most K boxes that hold an inside cell"
    add("--aligned", action="store_true", help=text)
    add("--grid", action="store_true", help="write labels, also as text, CSV or TSV")
    _options.add_rasters(command)


def run(options: Namespace) -> None:
    as_table = format_of(options.output) in SEPARATORS and not options.grid
    files = Files(options)
    options.weights = [options.file]
    rasters = Rasters(options, files, saves_labels=not as_table)
    with rasters.reporting():
        boxes = gridfast.box_cut(
            rasters.weights,
            options.parts,
            mask=rasters.mask,
            outside=options.outside,
            aligned=options.aligned,
        )
    tell(_summary(boxes))
    if not as_table:
        rasters.save(boxes.grid())
        return
    columns = {"box": list(range(1, len(boxes) + 1))}
    for axis, name in enumerate(axes_of(boxes.start.shape[1])):
        columns[f"{name}_start"] = boxes.start[:, axis].tolist()
        columns[f"{name}_stop"] = boxes.stop[:, axis].tolist()
    columns["weight"] = boxes.weights.tolist()
    save_table(target(options.output), columns)


def _summary(boxes: Boxes) -> str:
    heaviest, mean = boxes.weights.max(), boxes.weights.mean()
    style = ",.6g" if boxes.weights.dtype.kind == "f" else ","
    largest = int((boxes.stop - boxes.start).prod(axis=1).max())
    return (
        f"{len(boxes):,} {'box' if len(boxes) == 1 else 'boxes'}; the heaviest weighs "
        f"{heaviest:{style}}, {max(heaviest / mean - 1, 0) if mean else 0:.2%} above the mean; "
        f"the largest has {counted(largest, 'cell')}"
    )
