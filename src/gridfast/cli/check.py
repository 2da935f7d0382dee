"""`gridfast check`."""

from argparse import ArgumentParser, Namespace
from functools import partial

import numpy as np

import gridfast
from gridfast._core.errors import GridError
from gridfast.cli._options import EXACT_JOBS, add_base, add_header_and_index, add_parts
from gridfast.cli._progress import step
from gridfast.cli._streams import read
from gridfast.io.text import grids, links, triangle

SUMMARY = "judge anyone's answer by the rules of the problem"
EXAMPLE = """\
Prints OK, or says what is wrong and exits with 1.

  gridfast cut cities.txt | gridfast check cut cities.txt"""


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("job", choices=EXACT_JOBS)
    command.add_argument("file", metavar="INPUT", help="what the job's command reads")
    command.add_argument("answer", nargs="?", default="-", metavar="ANSWER", help="what it writes")
    add_parts(command)
    add_base(command)
    add_header_and_index(command)


def run(options: Namespace) -> None:
    if options.file == options.answer == "-":
        options.refuse("the input and the answer cannot both be standard input")
    if options.job == "fill":
        problem = read(options.file, triangle.diagonal)
        answer = read(options.answer, triangle.board)
        judge = partial(gridfast.check.fill_triangle)
    elif options.job == "cut":
        problem = read(options.file, grids.weights, options.header, options.index)
        answer = read(options.answer, grids.labels, problem.shape[1])
        judge = partial(gridfast.check.snake_cut, parts=options.parts)
    else:
        problem = read(options.file, links.links, options.base)
        answer = read(options.answer, grids.grid)
        judge = partial(gridfast.check.assemble, base=options.base)
    try:
        judge(np.asarray(problem.array), np.asarray(answer.array))
    except GridError as error:
        names = answer.document.name, problem.document.name
        raise GridError("{} does not answer {}: {}".format(*names, error)) from None
    step("")
    print("OK")
