"""METIS's graphs, against graphs that the tests write by its manual."""

import numpy as np
import pytest

from gridfast import GridError
from gridfast.io import read_graph

PATH = "3 2\n2\n1 3\n2\n"


def drawn(rng, format, count):
    """The text, each edge's weight, and the vertices' weights."""
    size = int(rng.integers(1, 30))
    ends = np.argwhere(np.triu(rng.random((size, size)) < rng.random() / 2, 1)).tolist()
    lengths = {(a, b): int(rng.integers(1, 10**9)) if format % 10 else 1 for a, b in ends}
    weights = rng.integers(10**12, size=(size, count))
    lines = [f"{size} {len(ends)} {format:03}" + f" {count}" * (count > 1)]
    for vertex in range(size):
        words = [7] * (format // 100) + weights[vertex].tolist()
        for other in rng.permutation(size).tolist():
            if length := lengths.get((min(vertex, other), max(vertex, other))):
                words += [other + 1, length][: 1 + format % 10]
        lines += ["% a comment"] * (rng.random() < 0.1) + [" ".join(map(str, words))]
    return "\n".join(lines) + "\n", lengths, weights


@pytest.mark.parametrize(
    ("format", "count"), [(0, 0), (1, 0), (10, 1), (11, 3), (100, 0), (111, 2)]
)
def test_every_format(format, count):
    rng = np.random.default_rng(format)
    for _ in range(20):
        text, lengths, weights = drawn(rng, format, count)
        space, found = read_graph(text.encode())
        assert space.shape == (len(weights),)
        assert [*map(tuple, space.edges.tolist())] == [*lengths]
        assert space.lengths.tolist() == [*lengths.values()]
        found = [] if found is None else [*found.values()] if count > 1 else [found]
        assert [each.tolist() for each in found] == weights.T.tolist()


@pytest.mark.parametrize(
    "data",
    [
        PATH.replace("\n", "\r\n").encode("utf-8-sig"),
        PATH.replace("\n", "\r").encode(),
        PATH.replace(" ", "\t").encode("utf-16"),
        f"% a path\n\n {PATH}\n\n% the end".encode(),
        PATH.replace("\n", "  \n ").strip().encode(),
        PATH.replace("\n", " % a note\n").encode(),
    ],
)
def test_untidy_text(data):
    assert read_graph(data)[0].edges.tolist() == [[0, 1], [1, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1, .* starts with its counts"),
        ("%\n3\n", "line 2, .* this has '3'"),
        ("3 2 12\n2\n1 3\n2\n", "line 1, .* a format such as 011"),
        ("3 2 1 2\n2\n1 3\n2\n", "gives vertices none"),
        ("2000000000 1\n2\n1\n", "line 1, .* 2,000,000,000 vertices .* only 17 bytes"),
        ("2 2000000000\n2\n1\n", "line 1, .* only 17 bytes"),
        ("2 1 10 999999999999\n2\n1\n", "line 1, .* only 24 bytes"),
        ("3 1\n2\n1 3\n2\n", "line 1, .* promises 1 edge, and the vertices list 2"),
        ("4 2\n2\n1 3\n2\n", "line 5, .* promises 4 vertices, and the file ends after 3"),
        ("3 2\n2\n\n1 3\n2\n", "line 5, .* this is one more"),
        ("3 2\n2\n%\n1 3\n\n", "line 4, .* vertex 2 lists 3, but 3 does not list 2"),
        ("3 2\n2 3\n1 3\n\n", "line 2, .* vertex 1 lists 3, but"),
        ("3 2\n2 2\n1 1\n\n", "line 3, .* vertex 2 lists 1 twice"),
        ("3 2\n2 2\n1\n\n", "line 2, .* vertex 1 lists 2 twice"),
        ("3 1\n2\n1\n1\n", "line 4, .* vertex 3 lists 1, but 1 does not list 3"),
        ("3 2\n2\n1 2\n2\n", "line 3, .* vertex 2 lists 2, but a neighbour is another vertex"),
        ("3 2\n2\n0 2\n1\n", "line 3, .* lists 0, .* from 1 to 3"),
        ("3 2\n2\n1 4294967299\n2\n", "line 3, .* lists 4294967299"),
        ("3 2\n2\n1 three\n2\n", "line 3, column 3: 'three' is not a whole number"),
        ("3 2\n2\n1 3.5\n2\n", "line 3, column 3: '3.5'"),
        ("2 1 10\n-1 2\n1 1\n", "line 2, column 1: '-1'"),
        (f"2 1 10\n{2**64 + 1} 2\n1 1\n", "line 2, column 1: '18446744073709551617'"),
        ("3 1 10\n1 2\n1 1\n\n", "line 4, .* vertex 3 must start with 1 number"),
        ("2 1 1\n2 5\n1\n", "line 3, .* no weight for its edge"),
        ("2 1 1\n2 5\n1 6\n", "line 2, .* vertex 1 lists 2 with the weight 5, but 2 .* 6"),
    ],
)
def test_a_fault_names_its_line(text, message):
    with pytest.raises(GridError, match=message):
        read_graph(text.encode())


def test_damage_gives_an_error_or_a_sound_graph():
    rng, refused = np.random.default_rng(0), 0
    for format, count in [(0, 0), (11, 2)] * 300:
        data = bytearray(drawn(rng, format, count)[0].encode())
        data[rng.integers(len(data))] = rng.choice(list(b"0129 \n\r%-x\xff"))
        try:
            space, _ = read_graph(data)
        except GridError:
            refused += 1
            continue
        assert (np.diff(space.edges) > 0).all()
        assert len(np.unique(space.edges, axis=0)) == int(data.split()[1].partition(b"%")[0])
    assert 200 < refused < 600
