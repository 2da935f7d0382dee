"""`gridfast fill`."""

from argparse import ArgumentParser, Namespace

from gridfast._core.errors import GridError, entry_of
from gridfast._exact.buffers import fill
from gridfast.cli._options import add_files
from gridfast.cli._streams import read, target
from gridfast.io._memory import zeros
from gridfast.io._output import save
from gridfast.io.text.triangle import diagonal

SUMMARY = "fill a triangle with connected regions of sizes 1..n"
EXAMPLE = """\
The input is n (optional), then a permutation of 1..n.

  input       output
  4           3
  3 1 4 2     3 1
              3 4 4
              4 4 2 2"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)


def run(options: Namespace) -> None:
    values = read(options.file, diagonal)
    (side,) = values.shape
    board = zeros("i", side, side)
    try:
        fill(values.flat, board)
    except GridError as error:
        raise values.placed(entry_of(error, side), error) from None
    save(target(options.output), board, triangle=True)
