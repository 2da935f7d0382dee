import pickle

import numpy as np
import pytest
from label_graphs import adjacent_cells, random_space
from scipy import ndimage

from gridfast import GridError, halos


def by_dilation(labels, width, corners, wrap, bridges):
    a, b = adjacent_cells(labels > 0, wrap, bridges)
    if corners:
        a, b = np.ravel_multi_index(tuple(bridges.T), labels.shape)
    modes = ["wrap" if flag else "constant" for flag in wrap]
    expected = {}
    for receiver in np.unique(labels[labels > 0]).tolist():
        near = labels == receiver
        for _ in range(width):
            grown = ndimage.maximum_filter(near, 3, mode=modes) if corners else near.copy()
            grown.flat[np.append(a[near.flat[b]], b[near.flat[a]])] = True
            near = grown
        for owner in np.unique(labels[near & (labels > 0) & (labels != receiver)]).tolist():
            expected[owner, receiver] = np.flatnonzero(near & (labels == owner)).tolist()
    return sorted(expected.items())


@pytest.mark.parametrize("seed", range(180))
def test_random_spaces_against_dilation(seed):
    labels, wrap, bridges = random_space(np.random.default_rng(seed))
    width, corners = [1, 2, 5][seed % 3], bool(seed % 2)
    found = halos(labels, width, corners=corners, wrap=wrap, bridges=bridges)
    listed = [(pair, cells.tolist()) for pair, cells in found.items()]
    assert listed == by_dilation(labels, width, corners, wrap, bridges)


def test_steps_go_round_land_and_a_square_stencil_over_it():
    assert halos([[1, 0, 2]], 2) == {}
    assert halos([[1, 0, 2]], 2, corners=True)[2, 1].tolist() == [2]


def test_the_result_reads_like_a_dict():
    found = halos([[1, 2**31 - 1, 3]])
    assert len(found) == len(found.items()) == 4
    assert [cells.tolist() for cells in found.values()] == [[0], [2], [1], [1]]
    assert pickle.loads(pickle.dumps(found))[np.int32(2**31 - 1), np.uint8(3)].tolist() == [1]
    for absent in (1, 3), (2**31 - 1, 4), (0, 2**32 + 2**31 - 1), (1,), 1, "ab", ("a", "b"):
        assert found.get(absent) is None
    assert repr(halos([[1, 2]])).startswith("{(1, 2): array([0]")


def test_a_width_beyond_the_grid_takes_every_cell_in_reach():
    assert halos([[1, 2, 2, 0, 2]], 10**30)[2, 1].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"width": 0}, GridError, "width must be at least 1, not 0"),
        ({"width": 1.5}, TypeError, "width must be an integer"),
        ({"corners": "no"}, TypeError, "corners must be True or False"),
        ({"wrap": [True] * 3}, GridError, "wrap has 3 flags"),
        ({"bridges": [[(0, 0), (0, 1)]]}, GridError, "an outside cell"),
        ({"labels": [[1, -2]]}, GridError, r"cell \(0, 1\) is -2"),
    ],
)
def test_bad_input(arguments, error, message):
    with pytest.raises(error, match=message):
        halos(**{"labels": [[1, -1, 2]], **arguments})
