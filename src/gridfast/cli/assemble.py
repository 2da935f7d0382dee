"""`gridfast assemble`."""

from argparse import ArgumentParser, Namespace

from gridfast._core.errors import GridError, entry_of
from gridfast._exact.buffers import assemble
from gridfast.cli._options import add_base, add_files
from gridfast.cli._streams import read, target
from gridfast.io._memory import shaped, zeros
from gridfast.io._output import save
from gridfast.io.text.links import links

SUMMARY = "rebuild a full rectangle from each piece's neighbours"
EXAMPLE = """\
The input is the side, "rows cols" or the piece count (optional), then the north,
south, west and east neighbours of each piece, with -1 for none. With a header,
columns and rows may come in any order.

  input          or as CSV                     output
  2              id,north,south,west,east      2 1
  -1 3 2 -1      2,,4,,1                       4 3
  -1 4 -1 1      1,,3,2,
  1 -1 4 -1      3,1,,4,
  2 -1 -1 3      4,2,,,3"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    add_base(command)


def run(options: Namespace) -> None:
    table = read(options.file, links, options.base)
    pieces = table.shape[0]
    grid = zeros("i", pieces)
    try:
        cols = assemble(table.array, grid, options.base)
    except GridError as error:
        raise table.placed(entry_of(error, 4), error) from None
    save(target(options.output), shaped(grid, "i", pieces // cols, cols), blank=())
