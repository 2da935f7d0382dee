"""Grids long and thin enough that their edge is ranked, and not walked."""

import numpy as np
import pytest
from oracles import shuffled_picture

from gridfast import GridError, assemble

pytestmark = pytest.mark.usefixtures("code_path")

LONG = 4100


def links_of(picture, base=1):
    padded = np.pad(picture, 1, constant_values=-1)
    sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
    links = np.empty((picture.size, 4), np.int32)
    links[picture - base] = np.stack(sides, axis=-1)
    return links


def both_ways(*widths):
    return [shape for width in widths for shape in ((LONG, width), (width, LONG))]


def numberings(rows, cols):
    """Regular ones too, since splitters are chosen by id."""
    in_order = np.arange(1, rows * cols + 1)
    yield shuffled_picture(rows, cols, 0)
    for ids in (in_order, in_order[::-1], np.roll(in_order, rows * cols // 2)):
        yield ids.reshape(rows, cols)
        yield ids.reshape(cols, rows).T


@pytest.mark.parametrize(
    "shape", [*both_ways(1, 2, 3), (1, 200_001), (11_003, 9), (9, 11_003), (12_001, 80)]
)
def test_the_picture_comes_back_whatever_the_ids(shape):
    for number, picture in enumerate(numberings(*shape)):
        base = number % 2
        picture = picture - 1 + base
        assert np.array_equal(assemble(links_of(picture, base), base=base), picture)


@pytest.mark.parametrize("shape", [(12_001, 8), (300, 450), (1700, 81)])
def test_a_wrong_link_in_a_table_that_is_prefetched_or_sorted_is_refused(shape):
    random = np.random.default_rng(0)
    for picture in list(numberings(*shape))[:2]:
        links = links_of(picture)
        assert np.array_equal(assemble(links), picture)
        for row in (0, *random.integers(len(links), size=3)):
            for side, value in enumerate([-(2**31), 2**31 - 1, 0, row + 1]):
                wrong = links.copy()
                wrong[row, side] = value
                with pytest.raises(GridError, match="link of piece"):
                    assemble(wrong)


@pytest.mark.parametrize("shape", both_ways(1, 2))
def test_any_changed_entry_is_refused(shape):
    picture = shuffled_picture(*shape, 1)
    links, random = links_of(picture), np.random.default_rng(0)
    line = picture.T if shape[0] == LONG else picture
    # Enough of the edge's start to pass its first splitters, and its far end.
    for piece in {1, *line[:, :40].ravel(), *line[:, -3:].ravel(), *line[:, ::401].ravel()}:
        for side, original in enumerate(links[piece - 1].tolist()):
            for value in {-1, -2, len(links) + 1, random.integers(len(links)) + 1} - {original}:
                links[piece - 1, side] = value
                with pytest.raises(GridError, match="link of piece"):
                    assemble(links)
            links[piece - 1, side] = original


@pytest.mark.parametrize("shape", both_ways(1, 2))
@pytest.mark.parametrize("length", [2, 5, 1000, LONG - 1, LONG])
@pytest.mark.parametrize("closed", [True, False])
def test_a_stretch_that_is_cut_off_or_closed_into_a_ring_is_refused(shape, length, closed):
    tall = shape[0] == LONG
    back, on = (0, 1) if tall else (2, 3)
    for seed in range(5):
        picture = shuffled_picture(*shape, seed)
        links, line = links_of(picture), (picture if tall else picture.T)
        if length < LONG:
            links[line[length - 1] - 1, on] = links[line[length] - 1, back] = -1
        elif not closed:
            links[line[-1] - 1, on] = line[LONG // 2]  # a loop with a tail
        if closed:
            links[line[length - 1] - 1, on], links[line[0] - 1, back] = line[0], line[length - 1]
        with pytest.raises(GridError, match="piece"):
            assemble(links)


def test_thin_items_of_a_batch():
    pictures = [shuffled_picture(LONG, 2, seed) for seed in range(3)]
    assert np.array_equal(assemble(np.stack([links_of(each) for each in pictures])), pictures)
