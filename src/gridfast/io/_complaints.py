"""A scanner's fault in words: what stands there, why it cannot be read, and the remedy."""

from __future__ import annotations

import re

from gridfast._core.errors import counted

_LARGEST = {"i": "2^31 - 1", "q": "2^63 - 1", "d": "the largest float"}
_CYRILLIC_ES = "\N{CYRILLIC CAPITAL LETTER ES}\N{CYRILLIC SMALL LETTER ES}"
_LATIN_C = "; type a Latin C, which looks the same"


def complaint(
    text: memoryview, fault: tuple[str, int, int], delimiter: str, width: int, typecode: str
) -> str:
    name, offset, found = fault
    cell = _cell_at(text, offset, delimiter)
    if name == "short row":
        return f"this row ends after {counted(found, 'value')}, but rows have {width:,}"
    if name == "extra cell":
        return f"{cell!r} is extra: rows have {counted(width, 'value')}"
    if name == "not a letter":
        wanted = "a digit" if typecode == "digit" else "C (a city) or D (empty)"
        return f"expected {wanted}, found {_character_at(text, offset)}"
    if name == "not a number":
        return f"{cell!r} is not a number{_why_not_a_number(text, offset, cell)}"
    return {
        "empty cell": "this cell is empty",
        "open quote": "this quote is not closed on its line",
        "negative": f"{cell} is negative",
        "fraction": f"{cell} is not a whole number",
        "too large": f"{cell} is too large: the most is {_LARGEST.get(typecode)}",
        "abridged": f"{cell} may have been rounded by a spreadsheet; write all its digits",
        "grouped": f"{cell} may be thousands or a fraction; write thousands with no mark, "
        "or a fraction with a fourth decimal",
    }[name]


def _cell_at(text: memoryview, offset: int, delimiter: str) -> str:
    ahead = bytes(text[offset : offset + 160]).decode(errors="replace")
    ends = f"[\r\n{delimiter}]" if delimiter else r"\s"
    found = re.match(r'"[^"\r\n]*"', ahead)
    cell = found[0].strip('"') if found else re.split(ends, ahead)[0].strip()
    return cell if len(cell) <= 40 else cell[:37] + "..."


def _why_not_a_number(text: memoryview, offset: int, cell: str) -> str:
    if re.fullmatch(r"-?\d{1,3}([,.'\s]\d{3})+", cell):
        return "; write it with no thousands separator, and use one separator between cells"
    if re.fullmatch(r"-?\d+,\d+", cell):
        return "; write a decimal point, and use one separator between cells"
    if re.fullmatch(r"[-\d\s,;]*\d[\s,;]+-?\d[-\d\s,;.]*", cell):
        return "; use one separator throughout the file"
    odd = re.search(rb"[^ -~\t\r\n]", bytes(text[offset : offset + len(cell.encode())]))
    if odd and sum(not " " <= character <= "~" for character in cell) == 1:
        return f": it holds {_character_at(text, offset + odd.start())}"
    return ""


def _character_at(text: memoryview, offset: int) -> str:
    import unicodedata

    character = bytes(text[offset : offset + 4]).decode(errors="surrogateescape")[0]
    if " " <= character <= "~":
        return repr(character)
    if "\udc80" <= character <= "\udcff":
        byte = text[offset]
        cyrillic = bytes([byte]).decode("cp1251", "replace") in _CYRILLIC_ES
        meaning = f"a Cyrillic letter in Windows-1251{_LATIN_C}" if cyrillic else "not UTF-8"
        return f"the byte 0x{byte:02X}, which is {meaning}"
    name = unicodedata.name(character, "a control character").title()
    remedy = _LATIN_C if character in _CYRILLIC_ES else ""
    return f"{character!r} (U+{ord(character):04X}, {name}){remedy}"
