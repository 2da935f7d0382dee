"""The fill's input and answer: a permutation, and a triangle of numbers."""

from gridfast._core.errors import GridError, check_cell_count, counted
from gridfast.io._document import Document, Values
from gridfast.io._memory import zeros
from gridfast.io.text.dialect import head
from gridfast.io.text.scan import Scanner


def diagonal(document: Document) -> Values:
    if stored := document.stored("diagonal"):
        return stored
    lengths = zeros("i", 1)
    numbers = _rows_of_any_length(document, lengths)
    count, first = len(numbers.flat), numbers.flat[0]
    skipped = int(lengths[0] == 1 and _starts_with_size(numbers))
    if skipped and first > count - 1:
        raise numbers.error(
            0, f"the size line promises {first:,} numbers, but the file ends after {count - 1:,}"
        )
    if skipped and first < 1:
        raise numbers.error(0, f"the size must be at least 1, not {first}")
    if skipped and first < count - 1:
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
    if stored := document.stored("board"):
        return stored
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
    if lines := head(document, 2):
        first = lines[0]
        line = first if len(first.cells) > 1 or first.delimiter in ",;" else lines[-1]
        hint = "" if first.is_numeric else "; start a title or a header with #"
        scanner = Scanner(document, first.start, line.delimiter, not_a_number=hint)
        scanner.lengths = lengths
        if (numbers := scanner.read()).flat:
            return numbers
    raise document.error(None, "there are no numbers in it")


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
