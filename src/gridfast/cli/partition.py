"""`gridfast partition`."""

import dataclasses
from argparse import ArgumentParser, Namespace

import numpy as np

import gridfast
from gridfast._core.errors import GridError, by
from gridfast.cli._options import add_files, add_mask, add_parts, fraction, number
from gridfast.cli._rasters import differs, read_mask, refuse_any, reporting
from gridfast.cli._streams import read, target, tell
from gridfast.io._output import save
from gridfast.io.text import grids

SUMMARY = "cut a raster into compact, connected parts of equal weight"
EXAMPLE = """\
The input is what cut reads; numbers may have fractions. With --nodata nan, empty
cells of CSV are outside too. A summary of the parts goes to standard error.

  input, with --nodata -9     output
  1 1 1 1 -9                  1 1 2 2 0
  1 1 1 1 -9                  1 1 2 2 0"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    add_parts(command)
    add_mask(command)
    add = command.add_argument
    text = "cells with this value, such as -9999 or nan, are outside"
    add("--nodata", type=number, metavar="VALUE", help=text)
    add("--tolerance", type=fraction, default=0.01, metavar="T", help="of balance (default 0.01)")
    add("--wrap", action="store_true", help="join the east and west edges")
    choices = "error", "drop", "attach"
    add("--islands", choices=choices, default="error", help="for a mask in several pieces")


def run(options: Namespace) -> None:
    nodata = options.nodata
    mask = None if options.mask is None else read_mask(options)
    raster = read(options.file, grids.raster, None, None, nodata != nodata)
    weights = np.asarray(raster.array)
    if mask is not None and mask.shape != weights.shape:
        raise GridError(
            f"{options.mask} is {by(mask.shape)}, but {raster.document.name} is {by(weights.shape)}"
        )
    if nodata is not None:
        present = differs(weights, nodata)
        mask = present if mask is None else mask & present
    bad = ~((weights >= 0) & np.isfinite(weights))
    refuse_any(
        raster,
        bad if mask is None else bad & mask,
        "cannot be a weight; if it marks cells with no data, name it with --nodata",
    )

    def blame(error: GridError) -> GridError:
        in_mask = options.mask and error.argument in ("mask", "islands")
        return GridError(f"{options.mask if in_mask else raster.document.name}: {error}")

    with reporting(options, blame):
        labels = gridfast.partition(
            weights,
            options.parts,
            mask=mask,
            tolerance=options.tolerance,
            wrap=options.wrap,
            islands=options.islands,
        )
        tell(_summary(gridfast.measure(labels, weights, wrap=options.wrap), options.parts))
    save(target(options.output), labels)


def _summary(found: gridfast.Measurement, parts: int | list[int]) -> str:
    """With shares, the imbalance is from each part's target and not from the mean."""
    if isinstance(parts, list) and (total := found.weights.sum()):
        targets = np.array(parts, float) * total / float(sum(parts))
        found = dataclasses.replace(found, imbalance=abs(found.weights / targets - 1).max())
    return str(found)
