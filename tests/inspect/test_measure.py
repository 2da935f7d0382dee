import numpy as np
import pytest
from oracles import pieces_of
from region_checks import boundary

from gridfast import GridError, measure


@pytest.mark.parametrize("seed", range(60))
def test_random_labels_against_scipy(seed):
    random = np.random.default_rng(seed)
    shape = random.integers(1, 30, 2)
    names = np.array([0, 1, 2, 7, 2**31 - 1 if seed % 3 else 9])
    labels = names[random.integers(seed % 2, 2 + seed % 4, shape)]
    weights = [random.random(shape), random.integers(2**40, size=shape), labels > 1][seed % 3]
    found = measure(labels, weights)
    assert dict(zip(found.labels, found.pieces, strict=True)) == pieces_of(labels)
    assert found.cells.tolist() == [np.sum(labels == v) for v in found.labels]
    assert found.weights == pytest.approx([weights[labels == v].sum() for v in found.labels])
    assert found.boundary == boundary(labels)


def test_wrap_joins_the_edges():
    assert measure([[1, 2, 1]]).pieces.tolist() == [2, 1]
    assert measure([[1, 2, 1]], wrap=True).pieces.tolist() == [1, 1]
    assert measure([[1, 1, 2]], wrap=True).boundary == 2
    assert measure([[1, 2]], wrap=True).boundary == 1


def test_cells_of_no_region_may_hold_anything():
    labels = np.ma.masked_equal([[1, 0, 9, 2]], 9)
    found = measure(labels, [[3, np.nan, -1, 1]])
    assert (found.weights.tolist(), found.imbalance) == ([3, 1], 0.5)


def test_the_summary_of_many_regions_shows_the_broken_one():
    labels = np.arange(1, 101).reshape(10, 10)
    labels[9, 9] = 50
    lines = str(measure(labels)).splitlines()
    assert lines[0].startswith("99 regions, 1 not connected")
    assert ["50", "2", "2", "2"] in [line.split() for line in lines]
    assert len(lines) < 20
    assert str(measure([[0]])) == "no regions"


@pytest.mark.parametrize(
    ("labels", "weights", "message"),
    [
        ([[1, -1]], None, r"cell \(0, 1\) is -1"),
        ([[1, 1]], [[1, -1]], "not negative"),
        ([[1, 1]], [[1], [1]], "weights is 2 x 1, but labels is 1 x 2"),
        ([[1, 1]], [[2**62, 2**62]], "scale them down"),
    ],
)
def test_bad_input(labels, weights, message):
    with pytest.raises(GridError, match=message):
        measure(labels, weights)
