"""METIS's graphs: a header, then a line for each vertex with its weights and its neighbours."""

import re
from typing import NamedTuple

import numpy as np

from gridfast._core.errors import MAX_CELLS, GridError, counted
from gridfast._core.types import Array, Mask
from gridfast._space.network import Network
from gridfast._space.pairs import unless_ones
from gridfast._space.space import Space
from gridfast.io._document import Document
from gridfast.io.text.decode import as_str
from gridfast.io.text.scan_kernel import count_lines, pair_edges, scan_lines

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
    network = Network(header.vertices, *_edges(lines, header, lead))
    weights = several if len(several) > 1 else next(iter(several.values()), None)
    return Space._unarranged(network), weights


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
    promise = f"the header promises {vertices:,} vertices and {counted(edges, 'edge')}"
    if max(vertices, 2 * numbers) > room:
        raise document.error(line.start(1), f"{promise}, but the file has only {room:,} bytes")
    if max(vertices, edges) > MAX_CELLS:
        raise document.error(line.start(1), f"{promise}, but a space holds {MAX_CELLS:,} of each")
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


def _edges(lines: _Lines, header: _Header, lead: int) -> tuple[Array, Array | None]:
    """Each is listed at both its ends, and alike."""
    values, firsts, stride = lines.values, lines.firsts, header.stride
    edges, lengths = np.empty((len(values), 2), np.int32), np.empty(len(values), np.int64)
    zeros = np.zeros((2, len(firsts)), np.int64)
    if fault := pair_edges(values, firsts, lead, stride, zeros, edges, lengths):
        raise _unpaired(lines, lead, stride, *fault)
    if (count := (len(values) - lead * header.vertices) // (2 * stride)) != header.edges:
        promise = f"the header promises {counted(header.edges, 'edge')}"
        raise lines.document.error(header.start, f"{promise}, and the vertices list {count:,}")
    return edges[:count], None if stride == 1 else unless_ones(lengths[:count].astype(float))


def _unpaired(lines: _Lines, lead: int, stride: int, vertex: int, other: int) -> GridError:
    def listings(start: int, end: int) -> Array:
        rows = lines.values[lines.firsts[start] + lead : lines.firsts[start + 1]].reshape(
            -1, stride
        )
        return np.asarray(rows[rows[:, 0] == end + 1])

    if other == vertex or not 0 <= other < len(lines.firsts) - 1:
        complaint = f", but a neighbour is another vertex, from 1 to {len(lines.firsts) - 1:,}"
    elif len(own := listings(vertex, other)) > 1:
        complaint = " twice"
    elif not len(theirs := listings(other, vertex)):
        complaint = f", but {other + 1} does not list {vertex + 1}"
    else:
        complaint = f" with the weight {own[0, 1]}, but {other + 1} gives that edge {theirs[0, 1]}"
    return lines.error(vertex, f"lists {other + 1}{complaint}")
