import numpy as np
import pytest

import gridfast
from gridfast import generate

Figure = pytest.importorskip("matplotlib.figure").Figure


def drawn(labels):
    ax = Figure().subplots()
    assert gridfast.plot(labels, ax) is ax
    return ax, np.asarray(ax.images[0].get_array()).astype(int)


@pytest.mark.parametrize(
    "labels",
    [
        gridfast.fill_triangle(generate.diagonal(200, rng=0)),
        gridfast.assemble(generate.links(60, rng=0)) * np.int64(2**40),
        gridfast.snake_cut(generate.weights(60, rng=0), 300),
    ],
)
def test_neighbouring_regions_differ_clearly(labels):
    ax, image = drawn(labels)
    assert not ax.texts
    for cells, colours in ((labels, image), (labels.T, image.swapaxes(0, 1))):
        distance = np.linalg.norm(colours[1:] - colours[:-1], axis=-1)
        assert distance[cells[1:] != cells[:-1]].min() > 40
        assert not distance[cells[1:] == cells[:-1]].any()


def test_a_small_grid_shows_its_numbers_and_leaves_holes_white():
    ax, image = drawn([[12, 0], [-1, 3]])
    assert [(t.get_position(), t.get_text()) for t in ax.texts] == [((0, 0), "12"), ((1, 1), "3")]
    assert (image == 255).all(axis=-1).tolist() == [[False, True], [True, False]]


def test_ax_must_be_axes():
    with pytest.raises(TypeError, match="not str"):
        gridfast.plot([[1]], "picture.png")
