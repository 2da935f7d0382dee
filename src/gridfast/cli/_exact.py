"""The commands of the exact kernels. On text they run without NumPy, which is slow to import."""

from __future__ import annotations

from gridfast._core.errors import GridError, counted
from gridfast._core.scalars import as_parts
from gridfast.cli._streams import read, target, warn
from gridfast.io._memory import shaped, zeros
from gridfast.io._output import DIGITS, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace


def fill(options: Namespace) -> None:
    from gridfast._exact.faults import fill_error
    from gridfast._exact.fill_kernel import fill
    from gridfast.io._triangle import diagonal

    values = read(options.file, diagonal)
    (side,) = values.shape
    board = zeros("i", side, side)
    if fault := fill(values.flat, board, side, 0, side):
        raise values.placed(fault[2], fill_error(fault, side))
    save(target(options.output), board, triangle=True)


def cut(options: Namespace) -> None:
    from gridfast._exact.cut_kernel import cut, weigh_parts
    from gridfast._exact.faults import cut_error
    from gridfast.io._rectangle import weights

    values = read(options.file, weights)
    try:
        count, shares = as_parts(options.parts, len(values.flat))
    except GridError as error:
        raise values.placed(None, error) from None
    labels = zeros("i", *values.shape)
    if fault := cut(values.array, labels, count, shares, 0, 1):
        raise values.placed(fault[2], cut_error(fault, values.shape[1]))
    sums = zeros("q", count)
    weigh_parts(values.flat, labels, sums)
    _warn_if_unequal(sums.tolist(), shares)
    save(target(options.output), labels, alphabet=DIGITS if count <= 9 else b"")


def assemble(options: Namespace) -> None:
    from gridfast._core.links import DIRECTIONS
    from gridfast._exact.assemble_kernel import assemble
    from gridfast._exact.faults import assemble_error
    from gridfast.io._links import links

    table = read(options.file, links, options.base)
    pieces = table.shape[0]
    grid = zeros("i", pieces)
    result = assemble(table.array, grid, options.base, 0, 0, 1)
    if not isinstance(result, int):
        error = assemble_error(result, pieces, options.base)
        entries = [4 * (p - options.base) + DIRECTIONS.index(side) for p, side, _ in error.links]
        raise table.placed(entries[0] if entries else None, error)
    save(target(options.output), shaped(grid, "i", pieces // result, result), blank=())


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
