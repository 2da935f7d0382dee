import io
import os
import stat

import numpy as np
import pytest

import gridfast
from gridfast import GridError, generate
from gridfast.io import write_board, write_grid, write_labels, write_links, write_weights
from gridfast.io.text import format as text_format

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def text_of(write, array, **options):
    write(file := io.StringIO(), array, **options)
    return file.getvalue()


def test_the_contest_formats():
    assert text_of(gridfast.io.write_diagonal, [2, 1]) == "2\n2 1\n"
    assert text_of(write_board, [[2, 0], [2, 1]]) == "2\n2 1\n"
    assert text_of(write_weights, [[True, False]]) == "1 2\nCD\n"
    assert text_of(write_labels, [[1, 9], [9, 9]]) == "19\n99\n"
    assert text_of(write_labels, [[1, 10]]) == "1 10\n"
    assert text_of(write_links, [[-1] * 4]) == "1\n-1 -1 -1 -1\n"
    assert text_of(write_links, [[-1] * 4], format="csv") == "north,south,west,east\n-1,-1,-1,-1\n"


@pytest.mark.parametrize("shape", [(1, 70_001), (70_001, 1), (301, 299)])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_numbers_of_every_length(shape, dtype):
    limits, random = np.iinfo(dtype), np.random.default_rng(0)
    grid = random.integers(limits.min, limits.max, shape, dtype)
    grid >>= random.integers(limits.bits, size=shape, dtype=dtype)
    edges = [limits.min, limits.max, *(10**k + d for k in range(10) for d in (-1, 0))]
    grid.flat[: len(edges)] = edges
    expected = "".join(" ".join(map(str, row)) + "\n" for row in grid.tolist())
    assert text_of(write_grid, grid) == expected


@pytest.mark.parametrize("suffix", ["txt", "csv", "tsv", "npy"])
@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (12, 1), (1, 12), (260, 260)]
)
def test_what_is_written_reads_back(suffix, shape, tmp_path):
    cities = generate.weights(shape, rng=0)
    for kind, array in [
        ("diagonal", generate.diagonal(shape[0], rng=0)),
        ("board", gridfast.fill_triangle(generate.diagonal(shape[0], rng=0))),
        ("weights", cities),
        ("weights", np.full(shape, 2)),
        ("weights", np.full(shape, 10)),
        ("weights", np.ones(shape)),
        ("labels", gridfast.snake_cut(cities, min(cities.size, 9))),
        ("labels", gridfast.snake_cut(cities, min(cities.size, 12))),
        ("links", generate.links(shape, rng=0)),
        ("grid", generate.links(shape, rng=0)),
    ]:
        path = tmp_path / f"{kind}.{suffix}"
        getattr(gridfast.io, f"write_{kind}")(path, array)
        assert np.array_equal(getattr(gridfast.io, f"read_{kind}")(path), array), kind
        if suffix == "npy":
            assert np.array_equal(np.load(path), array)


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(failure, tmp_path, monkeypatch):
    format_cells, path = text_format.format_cells, tmp_path / "grid.txt"

    def fail_after_one_chunk(cells, itemsize, cols, first, *rest):
        if first:
            raise failure
        return format_cells(cells, itemsize, cols, first, *rest)

    path.write_text("old")
    monkeypatch.setattr(text_format, "format_cells", fail_after_one_chunk)
    with pytest.raises(type(failure)):
        write_grid(path, np.ones((300, 300)))
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["grid.txt"])


@posix_only
def test_a_link_and_its_files_mode_survive(tmp_path):
    path, link = tmp_path / "real.txt", tmp_path / "link.txt"
    path.touch(0o600)
    link.symlink_to(path)
    write_grid(link, [[7]])
    assert (link.is_symlink(), path.read_text()) == (True, "7\n")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@posix_only
def test_a_named_pipe_is_written_to_not_replaced(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    write_grid(path, [[7]])
    assert os.read(reader, 9) == b"7\n"
    os.close(reader)


def test_what_cannot_be_written(tmp_path):
    with pytest.raises(GridError, match=r"cannot write \.xlsx"):
        write_grid(tmp_path / "grid.xlsx", [[1]])
    with pytest.raises(GridError, match="a picture shows"):
        write_links(tmp_path / "links.png", [[-1] * 4])
    with pytest.raises(GridError, match="above the diagonal"):
        write_board(tmp_path / "board.txt", [[1, 2], [2, 2]])
    with pytest.raises(GridError, match="negative"):
        write_weights(tmp_path / "weights.txt", [[-1]])
    with pytest.raises(TypeError, match="binary mode"):
        write_grid(io.StringIO(), [[1]], format="npy")
    with pytest.raises(FileNotFoundError, match=r"grid\.txt"):
        write_grid(tmp_path / "missing" / "grid.txt", [[1]])
    assert not os.listdir(tmp_path)
