"""Bytes as UTF-8, which is what the scanners read."""

import codecs
import json

_END_MARK = b"\x1a"  # which Windows' `copy` appends


def as_utf8(data: memoryview) -> memoryview:
    encoding = json.detect_encoding(bytes(data[:4]))
    if encoding == "utf-8-sig":
        data = data[len(codecs.BOM_UTF8) :]
    elif encoding != "utf-8":
        data = memoryview(str(data, encoding, "replace").encode())
    return data[:-1] if bytes(data[-1:]) == _END_MARK else data


def as_str(data: memoryview | bytes) -> str:
    """For judging and quoting a few cells. A byte that is not UTF-8 stays itself."""
    return str(data, "utf-8", "surrogateescape")
