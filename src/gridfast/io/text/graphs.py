"""METIS's graphs: a header, then a line for each vertex with its weights and its neighbours."""

import re
from typing import NamedTuple

import numpy as np

from gridfast._core.errors import MAX_CELLS, GridError, counted
from gridfast._core.types import Array, Mask
from gridfast._space import pairs
from gridfast._space.network import Network
from gridfast._space.space import Space
from gridfast.io._document import Document
from gridfast.io.text.decode import as_str
from gridfast.io.text.scan_kernel import count_lines, scan_lines

_HEADER = rb"(?>(?:\s+|%[^\r\n]*)*)([^\r\n%]*)[^\r\n]*(?:\r\n?|\n)?"
_FIELDS = rb"\s*(\d{1,18})\s+(\d{1,18})(?:\s+([01]{1,3})(?:\s+(\d{1,18}))?)?\s*"


class _Header(NamedTuple):
    start: int
    end: int
    vertices: int
    edges: int
    sizes: int  # before the weights of a vertex; only METIS's volume of communication uses them
    weights: int
    stride: int  # numbers for each neighbour


class _Lines(NamedTuple):
    document: Document
    values: Array
    firsts: Array  # of each line among the values, and the end of the last
    offsets: Array  # of each line in the text

    def error(self, vertex: int, complaint: str) -> GridError:
        return self.document.error(int(self.offsets[vertex]), f"vertex {vertex + 1} {complaint}")

    def refuse(self, faulty: Mask, complaint: str) -> None:
        if faulty.any():
            raise self.error(int(faulty.argmax()), complaint)


def graph(document: Document) -> tuple[Space, Array | dict[str, Array] | None]:
    if document.format != "text":
        raise document.error(None, "this is not text, as a METIS graph is")
    header = _header(document)
    lines = _lines(document, header)
    values, firsts, lead = lines.values, lines.firsts, header.sizes + header.weights
    listed = np.diff(firsts) - lead
    lines.refuse(listed < 0, f"must start with {counted(lead, 'number')}, as the header says")
    lines.refuse(listed % header.stride > 0, "has a neighbour with no weight for its edge")
    leading = firsts[:-1] + np.arange(lead)[:, None]
    several = {f"weight {at}": each for at, each in enumerate(values[leading[header.sizes :]], 1)}
    entries = (np.delete(values, leading.ravel()) if lead else values).reshape(-1, header.stride)
    edges, lengths = _edges(lines, entries, listed // header.stride)
    if len(edges) != header.edges:
        promise = f"the header promises {counted(header.edges, 'edge')}"
        raise document.error(header.start, f"{promise}, and the vertices list {len(edges):,}")
    weights = several if len(several) > 1 else next(iter(several.values()), None)
    return Space(Network(header.vertices, edges, lengths)), weights


def _header(document: Document) -> _Header:
    line = re.match(_HEADER, document.data)
    assert line
    if not (fields := re.fullmatch(_FIELDS, line[1])) or not int(fields[1]):
        raise document.error(
            line.start(1),
            "a METIS graph starts with its counts of vertices and edges, then perhaps a format "
            f"such as 011 and a count of weights; this has {as_str(line[1][:60])!r}",
        )
    vertices, edges, format, count = (int(each or 0) for each in fields.groups())
    sizes, has_weights, has_lengths = map(int, f"{format:03}")
    if count and not has_weights:
        message = (
            f"the header counts {counted(count, 'weight')}, but its format gives vertices none"
        )
        raise document.error(line.start(1), message)
    weights, stride = has_weights * max(count, 1), 1 + has_lengths
    numbers, room = vertices * (sizes + weights) + 2 * edges * stride, len(document.data)
    if max(vertices, 2 * numbers) > room or max(vertices, edges) > MAX_CELLS:
        promise = f"the header promises {vertices:,} vertices and {counted(edges, 'edge')}"
        limit = f"a space holds {MAX_CELLS:,}" if numbers < room / 2 > vertices else ""
        raise document.error(
            line.start(1), f"{promise}, but {limit or f'the file has only {room:,} bytes'}"
        )
    return _Header(line.start(1), line.end(), vertices, edges, sizes, weights, stride)


def _lines(document: Document, header: _Header) -> _Lines:
    """An empty line is a vertex with no neighbour, except after the last."""
    text, count = document.data[header.end :], header.vertices
    values = np.empty(len(text) // 2 + 1, np.int64)
    firsts, offsets = np.zeros((2, count_lines(text) + 1), np.int64)
    found, stop = scan_lines(text, values, firsts, offsets)
    if stop < len(text):
        word = as_str(re.split(rb"[ \t\r\n]", text[stop : stop + 40])[0])
        complaint = "is not a whole number from 0 to 10^18; a comment starts with %"
        raise document.error(header.end + stop, f"{word!r} {complaint}")
    offsets += header.end
    promise = f"the header promises {count:,} vertices"
    if found < count:
        raise document.error(len(document.data), f"{promise}, and the file ends after {found:,}")
    if firsts[found] > firsts[count]:
        extra = offsets[firsts[: found + 1].searchsorted(firsts[count], "right") - 1]
        raise document.error(
            int(extra), f"{promise}, and this is one more; an empty line is one too"
        )
    return _Lines(document, values[: firsts[count]], firsts[: count + 1], offsets)


def _edges(lines: _Lines, entries: Array, degrees: Array) -> tuple[Array, Array | None]:
    """Each is listed at both its ends, and alike."""
    starts, ends = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees), entries[:, 0] - 1
    if (is_bad := (ends.view(np.uint64) >= len(degrees)) | (ends == starts)).any():
        at = is_bad.argmax()
        rule = f"a neighbour is another vertex, from 1 to {len(degrees):,}"
        raise lines.error(int(starts[at]), f"lists {ends[at] + 1}, but {rule}")
    # Once they are sorted, an edge's two listings stand side by side, the lower vertex's first.
    keys = pairs.keys_of(starts, ends).view(np.uint64)
    keys <<= 1
    keys |= starts > ends
    lengths = entries[keys.argsort(), 1] if entries.shape[1] > 1 else None
    keys.sort()
    lower, upper = keys[::2], keys[1::2]
    if len(keys) % 2 or (lower ^ upper != 1).any():
        raise _unpaired(lines, keys)
    if lengths is not None and (differ := lengths[::2] != lengths[1::2]).any():
        at = 2 * differ.argmax()
        vertex, other = _ends_of(keys[at + 1])
        complaint = f"gives its edge to {other + 1} the weight {lengths[at + 1]}"
        raise lines.error(vertex, f"{complaint}, but {other + 1} gives it {lengths[at]}")
    edges = np.empty((len(lower), 2), np.int32)
    edges[:, 0], edges[:, 1] = lower >> 33, lower >> 1 & MAX_CELLS
    return edges, None if lengths is None else pairs.unless_ones(lengths[::2].astype(float))


def _unpaired(lines: _Lines, keys: Array) -> GridError:
    if (is_repeat := keys[1:] == keys[:-1]).any():
        vertex, other = _ends_of(keys[is_repeat.argmax()])
        return lines.error(vertex, f"lists {other + 1} twice")
    vertex, other = _ends_of(keys[np.isin(keys ^ 1, keys).argmin()])
    return lines.error(vertex, f"lists {other + 1}, but {other + 1} does not list {vertex + 1}")


def _ends_of(key: int) -> tuple[int, int]:
    """The vertex that lists it, and the other."""
    lower, upper = int(key) >> 33, int(key) >> 1 & MAX_CELLS
    return (upper, lower) if int(key) & 1 else (lower, upper)
