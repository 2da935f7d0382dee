"""The commands around the jobs: check, generate and bench."""

import json
import sys
from argparse import Namespace

import numpy as np

import gridfast
from gridfast import io
from gridfast._core.errors import GridError
from gridfast.cli._streams import read, target
from gridfast.io import _links, _rectangle, _triangle
from gridfast.io._output import format_of
from gridfast.io._replace import replace_file

_JOBS_OF_OPTION = {
    "density": ["cut"],
    "heaviest": ["cut"],
    "missing": ["locate"],
    "base": ["assemble", "locate"],
}


def check(options: Namespace) -> None:
    if options.file == options.answer == "-":
        options.refuse("the input and the answer cannot both be standard input")
    settings: tuple[object, ...]
    if options.job == "fill":
        problem = read(options.file, _triangle.diagonal)
        answer = read(options.answer, _triangle.board)
        judge, settings = "fill_triangle", ()
    elif options.job == "cut":
        problem = read(options.file, _rectangle.weights)
        answer = read(options.answer, _rectangle.labels, problem.shape[1])
        judge, settings = "snake_cut", (options.parts,)
    else:
        problem = read(options.file, _links.links, options.base)
        answer = read(options.answer, _rectangle.grid)
        judge, settings = "assemble", (options.base,)
    try:
        getattr(gridfast.check, judge)(
            np.asarray(problem.array), np.asarray(answer.array), *settings
        )
    except GridError as error:
        names = answer.document.name, problem.document.name
        raise GridError("{} does not answer {}: {}".format(*names, error)) from None
    print("OK")


def generate(options: Namespace) -> None:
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
        io.write_links(out, make.pieces(make.outline(shape, rng=rng), rng=rng, **given))


def bench(options: Namespace) -> None:
    on_terminal = bool(sys.stderr) and sys.stderr.isatty()

    def show(step: str) -> None:
        if on_terminal:
            print(f"\r{step:<60}\r", end="", file=sys.stderr, flush=True)

    jobs = options.jobs or ("fill", "cut", "assemble")
    try:
        report = gridfast.bench.compare(
            jobs, options.cells, repeats=options.repeats, seed=options.seed, progress=show
        )
    finally:
        show("")
    print(json.dumps(report.as_dict(), indent=2) if options.json else report, flush=True)
    if options.plot:
        figure, format = report.figure(), format_of(options.plot)
        replace_file(options.plot, lambda file: figure.savefig(file, format=format))
