"""A scanner's fault in words: what stands there, why it cannot be read, and the remedy."""

import re
import unicodedata
from enum import Enum

from gridfast._core.errors import counted
from gridfast.io.text.decode import as_str


class Reason(Enum):
    """The names of faults.pxd, to which Cython maps its own."""

    FULL = "there is no room for this cell"
    SHORT_ROW = "this row ends after {values}, but rows have {width}"
    EXTRA_CELL = "{cell!r} is extra: rows have {width}"
    EMPTY_CELL = "this cell is empty"
    OPEN_QUOTE = "this quote is not closed in its row"
    NOT_A_NUMBER = "{cell!r} is not a number"
    NOT_A_LETTER = "expected {wanted}, found {character}"
    NAN_CELL = "{cell} is a missing value, and this cell needs a whole number"
    NEGATIVE = "{cell} is negative, and weights cannot be"
    FRACTION = "{cell} is not a whole number"
    TOO_LARGE = "{cell} is too large: the most is {wanted}"
    ABRIDGED = "{cell} may have been rounded by a spreadsheet; write all its digits"


_WANTED = {
    "i": "2^31 - 1",
    "q": "2^63 - 1",
    "d": "the largest float",
    "B": "C (a city) or D (empty)",
}
_REMEDIES = {
    r"-?\d{1,3}([,.'\s]\d{3})+([.,]\d+)?": (
        "; write it with no thousands separator, and use one separator between cells"
    ),
    r"-?\d+,\d+": "; write a decimal point, and use one separator between cells",
    r"[-\d\s,;]*\d[\s,;]+-?\d[-\d\s,;.]*": "; use one separator throughout the file",
}


def describe(
    reason: Reason, text: memoryview, ends: str, values: int, width: int, kind: str
) -> str:
    """`text` starts at the fault, and its cell ends at one of `ends`. `kind` is the typecode."""
    ahead = as_str(text[:160])
    quoted = re.match(r'"([^"\r\n]*)"', ahead)
    cell = quoted[1] if quoted else re.split(f"[\r\n{ends}]", ahead)[0].strip()
    message = reason.value.format(
        cell=cell if len(cell) <= 40 else cell[:37] + "...",
        values=counted(values, "value"),
        width=f"{width:,}",
        wanted=_WANTED.get(kind, kind),
        character=_named(ahead[:1]) if reason is Reason.NOT_A_LETTER else "",
    )
    if reason is not Reason.NOT_A_NUMBER:
        return message
    odd = re.findall("[^ -~]", cell)
    remedies = (remedy for form, remedy in _REMEDIES.items() if re.fullmatch(form, cell))
    return message + next(remedies, f": it holds {_named(odd[0])}" if len(odd) == 1 else "")


def _named(character: str) -> str:
    if " " <= character <= "~":
        return repr(character)
    if "\udc80" <= character <= "\udcff":
        return f"the byte 0x{ord(character) & 0xFF:02X}, which is not UTF-8; save the file as UTF-8"
    name = unicodedata.name(character, "a control character").title()
    remedy = "; type a Latin C, which looks the same" if name.endswith("Letter Es") else ""
    return f"{character!r} (U+{ord(character):04X}, {name}){remedy}"
