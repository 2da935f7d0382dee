import itertools
import math

import numpy as np
import pytest

import gridfast
from gridfast import GridError, Space


def walked(mask, wrap, corners, spacing):
    """Each edge's length, by a visit to every neighbour of every cell."""
    found = {}
    for cell in np.argwhere(mask):
        for step in itertools.product((-1, 0, 1), repeat=mask.ndim):
            far = np.where(wrap, (cell + step) % mask.shape, cell + step)
            faces = [math.prod(spacing) / spacing[axis] for axis in np.flatnonzero(step)]
            is_inside = ((far >= 0) & (far < mask.shape)).all() and mask[tuple(far)]
            if is_inside and faces and (corners or len(faces) == 1):
                pair = sorted(np.ravel_multi_index(tuple(end), mask.shape) for end in (cell, far))
                found[tuple(pair)] = math.prod(faces) ** (1 / len(faces))
    return dict(sorted(found.items()))


@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_edges_are_those_of_a_walk(seed, corners):
    rng = np.random.default_rng(seed)
    shape = rng.integers(3, 6, 2 + seed % 2)
    mask, wrap = rng.random(shape) < 0.7, rng.random(len(shape)) < 0.5
    spacing = rng.uniform(0.5, 4, len(shape))
    space = Space.grid(mask, wrap=wrap, corners=corners, spacing=spacing)
    expected = walked(mask, wrap, corners, spacing)
    assert list(map(tuple, space.edges)) == list(expected)
    assert space.lengths == pytest.approx(list(expected.values()))
    assert np.array_equal(space.points, np.argwhere(np.ones(shape)) * spacing)


@pytest.mark.parametrize("shape", [(2, 5), (4, 4), (1, 3)])
def test_cut_lengths_sum_to_the_measured_boundary(shape):
    labels = np.arange(1, math.prod(shape) + 1).reshape(shape)
    bridges = [((0, 0), (0, 1)), ((0, 1), (0, 0)), ((0, 0), (0, 2))]
    space = Space.grid(shape, wrap=(True, True), bridges=bridges)
    measured = gridfast.measure(labels, wrap=(True, True), bridges=bridges)
    assert space.lengths.sum() == measured.boundary


def test_a_bridge_has_the_mean_area_of_the_faces():
    space = Space.grid([[1, 0, 1]], bridges="auto", spacing=(2, 8))
    assert space.edges.tolist() == [[0, 2]]
    assert space.lengths == pytest.approx([4])


@pytest.mark.parametrize("seed", range(10))
def test_pieces_that_touch_at_corners_get_no_bridge(seed):
    ndimage = pytest.importorskip("scipy.ndimage")
    mask = np.random.default_rng(seed).random((12, 12)) < 0.3
    piece, count = ndimage.label(mask, np.ones((3, 3)))
    bridges = Space.grid(mask, corners=True, bridges="auto")._given.bridges
    assert len(np.unique(piece.ravel()[bridges])) == count
    assert np.diff(piece.ravel()[bridges]).all()


def test_a_plain_grid_keeps_no_lengths():
    space = Space.grid((3, 4), spacing=1, corners=True)
    assert space._given.spacing is None
    assert space._network.lengths is None
    assert Space.grid((1, 1)).edges.shape == (0, 2)


@pytest.mark.parametrize("spacing", [0, -1, np.nan, np.inf, (1, 0), (1, 2, 3), [[1, 2]]])
def test_bad_spacing_is_refused(spacing):
    with pytest.raises(GridError, match="spacing"):
        Space.grid((3, 3), spacing=spacing)


def test_other_bad_grids_are_refused():
    with pytest.raises(GridError, match="masked out"):
        Space.grid(np.zeros((2, 2), bool))
    with pytest.raises(GridError, match="at most"):
        Space.grid((2**16, 2**16))
    for options in {"corners": "no"}, {"spacing": "12"}:
        with pytest.raises(TypeError):
            Space.grid((2, 2), **options)
