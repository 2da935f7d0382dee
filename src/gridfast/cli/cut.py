"""`gridfast cut`."""

from argparse import ArgumentParser, Namespace

from gridfast._core.errors import GridError, counted, entry_of
from gridfast._core.scalars import as_parts
from gridfast._exact.buffers import cut
from gridfast._exact.kernels import weigh_parts
from gridfast.cli._options import add_files, add_header_and_index, add_parts
from gridfast.cli._streams import read, target, warn
from gridfast.io._memory import zeros
from gridfast.io._output import DIGITS, save
from gridfast.io.text.grids import weights

SUMMARY = "cut a grid along a snake into connected parts of equal weight"
EXAMPLE = """\
The input is N or "rows cols" (optional), then rows of C (city) and D (empty),
or of whole numbers. Above 9 parts the output has spaces.

  input     output        input     output
  3         111           2 3       112
  DDD       221           1 4 0     222
  CDC       222           2 2 1
  DDD"""


def add_arguments(command: ArgumentParser) -> None:
    add_files(command)
    add_parts(command)
    add_header_and_index(command)


def run(options: Namespace) -> None:
    values = read(options.file, weights, options.header, options.index)
    labels = zeros("i", *values.shape)
    try:
        count, shares = as_parts(options.parts, len(values.flat))
        cut(values.array, labels, count, shares)
    except GridError as error:
        raise values.placed(entry_of(error, values.shape[1]), error) from None
    _warn_if_unequal(weigh_parts(values.flat, labels, count), shares)
    save(target(options.output), labels, alphabet=DIGITS if count <= 9 else b"")


def _warn_if_unequal(weights: list[int], shares: list[int] | None) -> None:
    total = sum(weights)
    shares = shares or [1] * len(weights)
    whole = sum(shares)
    if any(weight * whole != total * share for weight, share in zip(weights, shares, strict=True)):
        goal = "equal" if whole == len(shares) else "in proportion to their shares"
        found = f"from {min(weights):,} to {max(weights):,}"
        if len(weights) <= 9:
            found = ", ".join(map(str, weights))
        warn(
            f"the {counted(len(weights), 'part')} are not {goal}: of {total:,}, they weigh {found}"
        )
