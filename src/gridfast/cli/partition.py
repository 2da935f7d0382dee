"""`gridfast partition`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

import numpy as np

import gridfast
from gridfast._core.errors import counted
from gridfast.cli import _options
from gridfast.cli._spaces import read_inputs

SUMMARY = "cut a raster, a layer or a graph into compact, connected parts of equal weight"
EXAMPLE = """\
The input is a raster of weights, whose coordinates go with the output. As text it
is what cut reads, and numbers may have fractions. With --nodata nan, empty cells
of CSV are outside too. Without --parts or --limits, there are 2 parts. A summary
of them goes to standard error. Each --weights adds a raster to balance; beside
those, standard input is read only if FILE is -. A polygon layer gains the column
label, and a METIS graph gives a part number from 0 on each line.

  input, with --nodata -9     output
  1 1 1 1 -9                  1 1 2 2 0
  1 1 1 1 -9                  1 1 2 2 0

  gridfast partition population.tif --parts 40 --bridges auto -o zones.geojson
  gridfast partition population.tif --limits 50 none --style round -o areas.tif
  gridfast partition sea.nc --weights levels.nc --parts 512 --no-connected -o ranks.nc
  gridfast partition counties.shp --weights POP --parts 4 --dissolve -o districts.gpkg
  gridfast partition mesh.graph --parts 16 -o mesh.part
  gridfast partition floor.pgm --inside 250 255 --islands drop -o zones.png"""


def add_arguments(command: ArgumentParser) -> None:
    _options.add_files(command, _options.SPACE_FORMATS)
    _options.add_parts(command, fractions=True, default=None)
    _options.add_tolerance(command, several=True)
    command.set_defaults(file=None)
    add = command.add_argument
    text = "a layer's column, or another raster, to balance; give it once for each"
    add("--weights", action="append", metavar="NAME", help=text)
    text = "hard limits on each part's weight, or none; without --parts, they choose the count. "
    text += "Give them once for all the weights, or once for each, in order"
    add("--limits", type=_limit, nargs=2, action="append", metavar=("LOW", "HIGH"), help=text)
    text = "whether each part must be in one piece (default: it must)"
    add("--connected", action=BooleanOptionalAction, default=True, help=text)
    text = "about how many seconds of one core to spend on a better answer (default 0)"
    add("--effort", type=_options.amount_or_zero, default=0, metavar="S", help=text)
    _options.add_rasters(command)
    _options.add_space(command)
    choices = "error", "drop", "attach", "split"
    add("--islands", choices=choices, default="error", help="for a mask in several pieces")
    _options.add_style(command, default="short")
    _options.add_roughness(command)
    text = "threads, or -1 for one a core (default 1)"
    add("--workers", type=int, default=1, metavar="N", help=text)


def _limit(text: str) -> float | None:
    parse = _options.numbers_that(lambda n: n >= 0, "a number from 0 up, or none")
    return None if text.lower() == "none" else parse(text)


def _for_each(options: Namespace, flag: str, values: list[Any], names: list[str]) -> Any:
    """One value for all the weights, or else a mapping."""
    if len(values) not in (1, len(names)):
        given = counted(len(names), "weight")
        options.refuse(f"{flag} has {len(values)} values for {given}; give one, or one for each")
    return values[0] if len(values) == 1 else dict(zip(names, values, strict=True))


def run(options: Namespace) -> None:
    if options.file is None and not options.weights and options.space is None:
        options.file = "-"
    if len({options.file, *options.weights}) <= len(options.weights):
        options.refuse("the same weights are named twice")
    inputs = read_inputs(options)
    names = list(inputs.several) or ["weight"]
    pairs = [
        None if pair == [None, None] and len(names) > 1 else pair
        for pair in options.limits or [None]
    ]
    limits = _for_each(options, "--limits", pairs, names)
    tolerance = _for_each(options, "--tolerance", np.ravel(options.tolerance).tolist(), names)
    parts = options.parts or (None if any(pairs) else 2)
    with inputs.reporting():
        labels = gridfast.partition(
            inputs.several or inputs.weights,
            parts,
            mask=inputs.mask,
            tolerance=tolerance,
            islands=options.islands,
            style=options.style,
            roughness=options.roughness,
            rng=options.seed,
            workers=options.workers,
            strict=options.strict,
            limits=limits,
            effort=options.effort,
            connected=options.connected,
            units=inputs.units,
            within=inputs.within,
            **inputs.touching(on_ground=options.style == "round" or options.roughness > 0),
        )
        is_soft = [parts is not None and pair is None for pair in pairs]
        inputs.summarise(labels, parts, is_soft=is_soft)
    if inputs.within is not None:
        inputs.tell_of_unclaimed(labels)
    inputs.save(labels)
