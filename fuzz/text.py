"""Fuzzes every reader. Each must give a result or a GridError, and the same on every code path."""

import io
import itertools
import re
import sys
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["gridfast"]):
    from gridfast import GridError, generate
    from gridfast._core import cpu
    from gridfast._core.columns import seed_columns
    from gridfast.io import _read, _write
    from gridfast.io._document import Document
    from gridfast.io.text import grids, points

READERS = [getattr(_read, name) for name in dir(_read) if name.startswith("read_")]
READERS.append(lambda data: np.asarray(points.table(Document(data), seed_columns())[0].array))
for flags in itertools.product([None, True], [None, True], [False, True]):
    READERS.append(lambda data, flags=flags: np.asarray(grids.raster(Document(data), *flags).array))


def edges_in(data):
    """Of a graph that was accepted."""
    lines = re.split("\r\n?|\n", str(Document(data).data, "utf-8", "replace"))
    rows = [re.findall("[0-9]+|%", line) for line in lines]
    rows = [[*map(int, itertools.takewhile(str.isdigit, row))] for row in rows if row[:1] != ["%"]]
    header, *rows = itertools.dropwhile(lambda row: not row, rows)
    format, count = [*header, 0, 0][2:4]
    lead = format // 100 + format // 10 % 10 * max(count, 1)
    pairs = ([at, end - 1] for at, row in enumerate(rows) for end in row[lead :: 1 + format % 10])
    return sorted(pair for pair in pairs if pair[0] < pair[1])


def outcome(read, data):
    try:
        result = read(data)
    except GridError as error:
        return str(error)
    if read is _read.read_graph:
        space, weights = result
        assert space.edges.tolist() == edges_in(data)
        several = weights.values() if isinstance(weights, dict) else [weights]
        result = space.edges, space.lengths, *several
    arrays = result if isinstance(result, tuple) else [result]
    return [(array.shape, array.tobytes()) for array in arrays if array is not None]


def test_one(data):
    # libnetcdf reserves whatever a damaged header declares. It never uses that, but a fuzzer stops.
    if not data or data[1:4] == b"CDF":
        return
    read, text = READERS[data[0] % len(READERS)], data[1:]
    outcomes = []
    for path in cpu.available_paths():
        cpu.use_path(path)
        outcomes.append(outcome(read, text))
    assert outcomes[0] == outcomes[-1]
    # Plain rows of digits have one reading, so Python's own is an oracle.
    if (
        read is _read.read_grid
        and not text.strip(b"0123456789- \r\n")
        and type(outcomes[0]) is list
    ):
        rows = [list(map(int, line.split())) for line in text.splitlines() if line.strip()]
        assert read(text).tolist() == rows


def samples():
    yield b'Title\nid;name;east;south\n1;"a;b";2,0;\n2;;;\n'
    yield "2\n1.5e3 nan\r\n\u22122\xa03 # size\n".encode("utf-16")
    yield b'"","V1","V2"\n"1",NA,7\n"2",3,\n'
    yield b'#,name,row,col\n1,"a\nb",1,2\n#2 c,d,3,1\n'
    yield b"% a path\n4 2 111 2\n1 5 0 2 7\n1 1 1 3 9 1 7\n%\n1 4 4 2 9\n1 0 0\n"
    yield b"4 3\n2 3\n1 3\n2 1\n\n"
    yield b"type octile\nheight 2\nwidth 2\nmap\n.@\nT.\n"
    yield b"ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n1,5 -9\n"
    for format in ("text", "csv", "npy"):
        for write, array in [
            (_write.write_diagonal, generate.diagonal(9, rng=0)),
            (_write.write_weights, generate.weights(5, rng=0)),
            (_write.write_links, generate.links(6, rng=0)),
            (_write.write_grid, generate.weights((40, 5), heaviest=2**31 - 1, rng=0)),
        ]:
            write(file := io.BytesIO(), array, format=format)
            yield file.getvalue()


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    for number, sample in enumerate(samples()):
        for reader in range(len(READERS)):
            Path(sys.argv[1], f"sample-{number}-{reader}").write_bytes(bytes([reader]) + sample)
    atheris.Setup(sys.argv, test_one)
    atheris.Fuzz()
