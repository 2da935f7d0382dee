"""The commands around the jobs: check, generate and bench."""

import json
import sys
from argparse import Namespace

import numpy as np

import gridfast
from gridfast import io
from gridfast._errors import GridError
from gridfast.cli._streams import read, target
from gridfast.io import _links, _rectangle, _triangle
from gridfast.io._output import format_of
from gridfast.io._replace import replace_file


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
        # In a single column, 12 is a label and not two.
        reader = _rectangle.labels if problem.shape[1] > 1 else _rectangle.grid
        answer = read(options.answer, reader)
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
    if options.job == "fill":
        if options.cols:
            options.refuse("fill takes one size, n")
        io.write_diagonal(out, make.diagonal(options.rows, rng=rng))
    elif options.job == "cut":
        weights = make.weights(shape, density=options.density, heaviest=options.heaviest, rng=rng)
        io.write_weights(out, weights)
    elif options.job == "assemble":
        io.write_links(out, make.links(shape, base=options.base, rng=rng))
    else:
        mask = make.outline(shape, rng=rng)
        io.write_links(out, make.pieces(mask, missing=options.missing, base=options.base, rng=rng))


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
