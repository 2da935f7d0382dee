"""The fill's input and answer: a permutation, and a triangle of numbers."""

from __future__ import annotations

from itertools import islice

from gridfast._core.errors import GridError, check_cell_count, counted
from gridfast.io._head import lines
from gridfast.io._memory import zeros
from gridfast.io._values import Scanner, Values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gridfast.io._document import Document


def diagonal(document: Document) -> Values:
    if document.is_npy:
        from gridfast._core.arrays import diagonal_form
        from gridfast.io._npy import read_integers

        return read_integers(document, diagonal_form())
    lengths = zeros("i", 1)
    numbers = _rows_of_any_length(document, lengths)
    count, first = len(numbers.flat), numbers.flat[0]
    skipped = int(lengths[0] == 1 and _starts_with_size(numbers))
    if skipped and first > count - 1:
        raise numbers.error(
            0, f"the size line promises {first:,} numbers, but the file ends after {count - 1:,}"
        )
    if skipped and first < count - 1:
        if first < 1:
            raise numbers.error(0, f"the size must be at least 1, not {first}")
        raise numbers.error(
            first + 1,
            f"extra data after the end: the size line promises {counted(first, 'number')}",
        )
    side = count - skipped
    try:
        check_cell_count(side * side, f"a diagonal of {side:,} numbers")
    except GridError as error:
        raise numbers.placed(None, error) from None
    return numbers.after(skipped, side)


def board(document: Document) -> Values:
    """Row i holds i numbers, or the whole square with its zeros."""
    if document.is_npy:
        from gridfast._core.arrays import Form
        from gridfast.io._npy import read_integers

        return read_integers(document, Form("board"))
    lengths = zeros("i", 46_340)
    numbers = _rows_of_any_length(document, lengths)
    side = numbers.shape[0]
    check_cell_count(side * side, f"{document.name}, with {side:,} rows,")
    triangular, start = lengths[0] == 1, 0
    for row in range(side):
        wanted = row + 1 if triangular else side
        if lengths[row] != wanted:
            raise numbers.error(
                start + min(wanted, lengths[row] - 1),
                f"this row has {counted(lengths[row], 'number')}, but row {row + 1} of a "
                f"{'triangle' if triangular else f'square of {side:,} rows'} has {wanted:,}",
            )
        start += wanted
    if not triangular:
        return numbers.after(0, side, side)
    square = zeros("i", side * side)
    for row in range(side):
        start = row * (row + 1) // 2
        square[row * side : row * side + row + 1] = numbers.flat[start : start + row + 1]
    return Values(document, square, (side, side))


def _rows_of_any_length(document: Document, lengths: memoryview) -> Values:
    head = list(islice(lines(document), 2))
    if not head:
        raise document.error(None, "there are no numbers in it")
    delimiter = head[0].delimiter or head[-1].delimiter
    if len(head[0].cells) > 1:
        delimiter = head[0].delimiter
    hints = {} if head[0].is_numeric else {"not a number": "; start a title or a header with #"}
    numbers = Scanner(document, head[0].start, delimiter, hints=hints).read("i", lengths)
    if not numbers.flat:
        raise document.error(None, "there are no numbers in it")
    return numbers


def _starts_with_size(numbers: Values) -> bool:
    """Whether a number alone on the first line is the size, or starts a column of numbers."""
    count, first = len(numbers.flat), numbers.flat[0]
    if numbers.shape[0] < count:
        return True
    if first == count > 1 and max(numbers.flat[1:]) < first:
        raise numbers.error(
            0,
            f"{first} may be the size line of a file that is one number short, or start the "
            f"permutation; if it starts the permutation, put a size line, {first}, above it",
        )
    return bool(first > count or (first == count - 1 and count not in numbers.flat))
