"""`gridfast generate`."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from math import prod

import gridfast
from gridfast import io
from gridfast._core.arrays import check_memory
from gridfast._core.scalars import as_shape
from gridfast.cli._options import EXACT_JOBS, add_output, add_seed, fraction, positive
from gridfast.cli._streams import target
from gridfast.io._formats import MAPS, PICTURES, format_of

SUMMARY = "write a random instance"
EXAMPLE = """\
  gridfast generate fill 1414
  gridfast generate cut 1000 --density 0.3 --seed 1
  gridfast generate assemble 200 5000 -o links.csv
  gridfast generate locate 1000 --missing 0.3"""

_JOBS_OF_OPTION = {
    "density": ["cut"],
    "heaviest": ["cut"],
    "missing": ["locate"],
    "base": ["assemble", "locate"],
}


def add_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("job", choices=(*EXACT_JOBS, "locate"))
    add("rows", type=positive, metavar="N", help="the side, or the rows")
    add("cols", type=positive, nargs="?", metavar="COLS", help="the columns (default N)")
    add_output(command)
    add_seed(command)
    # Absent unless given, so that an option for another job can be refused.
    add = command.add_argument_group("for some jobs", argument_default=SUPPRESS).add_argument
    add("--density", type=fraction, metavar="P", help="cut: the share of cities (default 0.3)")
    add("--heaviest", type=positive, metavar="W", help="cut: a city's most weight (default 1)")
    add("--missing", type=fraction, metavar="P", help="locate: the share of links left out")
    add("--base", type=int, choices=(0, 1), help="assemble, locate: the first id (default 1)")


def run(options: Namespace) -> None:
    if format_of(options.output) in (*PICTURES, *MAPS):
        options.refuse("an instance is text, CSV or .npy, not a picture or a map")
    make, out, rng = gridfast.generate, target(options.output), options.seed
    shape = options.rows, options.cols or options.rows
    given = {name: getattr(options, name) for name in _JOBS_OF_OPTION if hasattr(options, name)}
    for name in given:
        if options.job not in _JOBS_OF_OPTION[name]:
            options.refuse(f"--{name} is for {' and '.join(_JOBS_OF_OPTION[name])}")
    if options.job == "fill":
        if options.cols:
            options.refuse("fill takes one size, n")
        io.write_diagonal(out, make.diagonal(options.rows, rng=rng))
    elif options.job == "cut":
        io.write_weights(out, make.weights(shape, rng=rng, **given))
    elif options.job == "assemble":
        io.write_links(out, make.links(shape, rng=rng, **given))
    else:
        check_memory(make._PIECES_BYTES * prod(as_shape(shape)))
        io.write_links(out, make.pieces(make.outline(shape, rng=rng), rng=rng, **given))
